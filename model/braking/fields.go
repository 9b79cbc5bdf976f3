package braking

import (
	"slices"

	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

// The groups of fields.
const (
	ofBrakes = "the brakes"
	ofGame   = "the game"
	isTrue   = "what is true"
	effects  = "effects"
)

var layoutPrefixes = [Layouts]string{Short: "short_", Compact: "compact_", Short | Compact: "short_compact_"}

// A fieldList gathers the fields of one group after another.
type fieldList struct {
	all   []model.Field[State]
	group string
	quiet bool
}

// add leaves out a latch or a gate whose name is taken.
func (l *fieldList) add(name, meaning string, choices []string, get func(*State) model.Value) {
	if !slices.ContainsFunc(l.all, func(f model.Field[State]) bool { return f.Name == name }) {
		info := model.FieldInfo{Name: name, Meaning: meaning, Group: l.group, Quiet: l.quiet, Effect: l.group == effects, Choices: choices}
		l.all = append(l.all, model.Field[State]{FieldInfo: info, Get: get})
	}
}

func (l *fieldList) flag(name, meaning string, get func(*State) bool) {
	l.add(name, meaning, nil, func(s *State) model.Value { return model.Bool(get(s)) })
}

func (l *fieldList) class(name, meaning string, choices []string, get func(*State) uint8) {
	l.add(name, meaning, choices, func(s *State) model.Value { return model.Text(choices[get(s)]) })
}

func (l *fieldList) measure(name, meaning string, get func(*Outcome) float64) {
	l.add(name, meaning+"; 0 unless the step is a frame(...) that drove", nil, func(s *State) model.Value { return model.Float(get(&s.Effects.Got)) })
}

func (m *Model) fields() []model.Field[State] {
	l := &fieldList{group: ofBrakes}
	l.class("heat", "the class of the player's brake heat", heatNames[:], func(s *State) uint8 { return uint8(s.Cars[Player].Heat) })
	l.flag("heat_sampled", "that heat counts: its latest frame was valid, and nothing has suspended it", func(s *State) bool { return s.Cars[Player].Sampling })
	l.class("estimate", "the class of the player's braking estimate", estimateNames[:], func(s *State) uint8 { return uint8(s.Cars[Player].Estimate) })
	l.class("rival_heat", "the class of the rival's brake heat, which is cool until it fades", heatNames[:], func(s *State) uint8 { return uint8(s.Cars[Rival].Heat) })
	l.flag("rival_heat_sampled", "that heat counts", func(s *State) bool { return s.Cars[Rival].Sampling })
	for _, on := range []Layout{Desktop, Short, Compact} {
		l.quiet = on != Desktop
		l.flag(layoutPrefixes[on]+"heat_warning", on.String()+" shows the heat warning", func(s *State) bool { return s.HUD.Warns(on) })
		l.flag(layoutPrefixes[on]+"estimate_readout", on.String()+" shows the braking distance", func(s *State) bool { return s.HUD.Reads(on) })
	}

	l.group, l.quiet = isTrue, false
	l.class("true_estimate", "the most that the braking since the latest interruption bears out", estimateNames[:], func(s *State) uint8 { return uint8(s.Truth.Estimate) })
	l.quiet = true
	l.flag("unbroken", "the player's latest frame was valid for heat, and nothing has interrupted it", func(s *State) bool { return s.Truth.Sampling[Player] })
	l.flag("rival_unbroken", "the same, for the rival", func(s *State) bool { return s.Truth.Sampling[Rival] })
	l.flag("in_menu", "the player opened the menu and has not left it", func(s *State) bool { return s.Truth.InMenu })

	l.group = effects
	l.flag("drove", "the step drove a car", func(s *State) bool { return s.Effects.Drove })
	l.outcomeFields()

	l.group = ofGame
	m.gameFields(l)
	order := []string{ofBrakes, isTrue, ofGame, effects}
	slices.SortStableFunc(l.all, func(a, b model.Field[State]) int { return slices.Index(order, a.Group) - slices.Index(order, b.Group) })
	return l.all
}

// outcomeFields adds what a frame made of its car.
func (l *fieldList) outcomeFields() {
	l.measure("resistance", "the share of its forward speed that the car loses per second", func(o *Outcome) float64 { return o.Resistance })
	l.measure("sideways_cm_s", "its speed across its heading after the caps", func(o *Outcome) float64 { return o.Sideways })
	l.measure("vertical_cm_s", "its vertical speed after the caps", func(o *Outcome) float64 { return o.Vertical })
	l.quiet = false
	l.measure("heat_level", "the car's heat after a frame, from 0 to 1", func(o *Outcome) float64 { return o.Heat })
	l.measure("multiplier", "what is left of its service brake", func(o *Outcome) float64 { return o.Multiplier })
	l.measure("distance_m", "the live estimate", func(o *Outcome) float64 { return o.DistanceM })
	l.measure("forward_cm_s", "the car's speed along its heading after the caps; negative in reverse", func(o *Outcome) float64 { return o.Forward })
	l.flag("neutralised", "a cap met bad input and stopped the car", func(s *State) bool { return s.Effects.Got.Neutralised })
}

// gameFields adds the game's view, under its names in the policy language.
func (m *Model) gameFields(l *fieldList) {
	var guards []string
	for g := range 1 + max(rules.InitialSpawn, rules.AwaitingPlacement, rules.RejectedPlacement, rules.VerifiedPlacement) {
		guards = append(guards, g.String())
	}
	l.class("guard", "the restart guard's state", guards, func(s *State) uint8 { return uint8(s.Guard) })
	l.quiet = true
	l.class("pawn", "how the possessed pawn stands to the one that the game has bound", pawnNames[:], func(s *State) uint8 { return uint8(s.Pawn) })
	holds := func(name, meaning string, quiet bool, c policy.Cond) {
		l.quiet = quiet
		l.flag(name, meaning, func(s *State) bool {
			facts := s.Facts()
			return c.Holds(&facts)
		})
	}
	for _, f := range policy.Vocabulary().Facts {
		if f.Kind == policy.Observed {
			holds(f.Name, f.Meaning, f.Fact < policy.ChassisReady, policy.Is(f.Fact))
		}
	}
	for i, name := range m.policy.Latches {
		holds(name, "a latch of the policy", false, policy.Is(policy.FirstLatch+policy.Fact(i)))
	}
	for _, gate := range m.policy.Gates {
		if gate.Expr.OfView() {
			holds(gate.Name, gate.Expr.String(), true, gate.Expr.Cond)
		}
	}
}
