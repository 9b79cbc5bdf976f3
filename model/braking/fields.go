package braking

import (
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/latebrake/environment"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

// The groups of fields that only this model has.
const (
	ofBrakes = "the brakes"
	ofGame   = "the game"
)

var layoutPrefixes = [Layouts]string{Short: "short_", Compact: "compact_", Short | Compact: "short_compact_"}

type fieldList struct{ environment.FieldList[State] }

func (l *fieldList) has(name string) bool {
	return slices.ContainsFunc(l.All, func(f model.Field[State]) bool { return f.Name == name })
}

func (l *fieldList) measure(name, meaning string, get func(*Outcome) float64) {
	l.Add(name, meaning+"; 0 unless the step is a frame(...) that drove", nil, func(s *State) model.Value { return model.Float(get(&s.Effects.Got)) })
}

func (m *Model) fields() []model.Field[State] {
	l := &fieldList{}
	l.Group = ofBrakes
	l.Text("heat", "the class of the player's brake heat", heatNames[:], func(s *State) string { return s.Cars[Player].Heat.String() })
	l.Bool("heat_sampled", "that heat counts: its latest frame was valid, and nothing has suspended it", func(s *State) bool { return s.Cars[Player].Sampling })
	l.Text("estimate", "the class of the player's braking estimate", estimateNames[:], func(s *State) string { return s.Cars[Player].Estimate.String() })
	l.Text("rival_heat", "the class of the rival's brake heat, which is cool until it fades", heatNames[:], func(s *State) string { return s.Cars[Rival].Heat.String() })
	l.Bool("rival_heat_sampled", "that heat counts", func(s *State) bool { return s.Cars[Rival].Sampling })
	for _, on := range []Layout{Desktop, Short, Compact} {
		l.Quiet = on != Desktop
		l.Bool(layoutPrefixes[on]+"heat_warning", on.String()+" shows the heat warning", func(s *State) bool { return s.HUD.Warns(on) })
		l.Bool(layoutPrefixes[on]+"estimate_readout", on.String()+" shows the braking distance", func(s *State) bool { return s.HUD.Reads(on) })
	}

	l.Group, l.Quiet = environment.TruthGroup, false
	l.Text("true_estimate", "the most that the braking since the latest interruption bears out", estimateNames[:], func(s *State) string { return s.Truth.Estimate.String() })
	l.Quiet = true
	l.Bool("unbroken", "the player's latest frame was valid for heat, and nothing has interrupted it", func(s *State) bool { return s.Truth.Sampling[Player] })
	l.Bool("rival_unbroken", "the same, for the rival", func(s *State) bool { return s.Truth.Sampling[Rival] })
	l.Bool("in_menu", "the player opened the menu and has not left it", func(s *State) bool { return s.Truth.InMenu })

	l.Group = environment.EffectsGroup
	l.Bool("drove", "the step drove a car", func(s *State) bool { return s.Effects.Drove })
	l.outcomeFields()

	l.Group = ofGame
	m.gameFields(l)
	return l.Sorted(ofBrakes, environment.TruthGroup, ofGame, environment.EffectsGroup)
}

// outcomeFields adds what a frame made of its car.
func (l *fieldList) outcomeFields() {
	l.measure("resistance", "the share of its forward speed that the car loses per second", func(o *Outcome) float64 { return o.Resistance })
	l.measure("sideways_cm_s", "its speed across its heading after the caps", func(o *Outcome) float64 { return o.Sideways })
	l.measure("vertical_cm_s", "its vertical speed after the caps", func(o *Outcome) float64 { return o.Vertical })
	l.Quiet = false
	if !l.has("heat_level") { // Behaviour has one for each car
		l.measure("heat_level", "the car's heat after a frame, from 0 to 1", func(o *Outcome) float64 { return o.Heat })
	}
	l.measure("multiplier", "what is left of its service brake", func(o *Outcome) float64 { return o.Multiplier })
	l.measure("distance_m", "the live estimate", func(o *Outcome) float64 { return o.DistanceM })
	l.measure("forward_cm_s", "the car's speed along its heading after the caps; negative in reverse", func(o *Outcome) float64 { return o.Forward })
	l.Bool("neutralised", "a cap met bad input and stopped the car", func(s *State) bool { return s.Effects.Got.Neutralised })
}

// gameFields adds the game's view, under its names in the policy language.
func (m *Model) gameFields(l *fieldList) {
	guards := []string{rules.RejectedPlacement.String(), rules.InitialSpawn.String(), rules.AwaitingPlacement.String(), rules.VerifiedPlacement.String()}
	l.Text("guard", "the restart guard's state", guards, func(s *State) string { return s.Guard.String() })
	l.Quiet = true
	l.Text("pawn", "how the possessed pawn stands to the one that the game has bound", pawnNames[:], func(s *State) string { return pawnNames[s.Pawn] })
	holds := func(name, meaning string, quiet bool, c policy.Cond) {
		l.Quiet = quiet
		// A latch or a gate whose name is taken is left out.
		if !l.has(name) {
			l.Bool(name, meaning, func(s *State) bool { return c.Holds(new(s.Facts())) })
		}
	}
	for _, f := range policy.Vocabulary().Facts {
		if f.Kind == policy.Observed {
			holds(f.Name, f.Meaning, f.Fact < policy.ChassisReady, policy.Is(f.Fact))
		}
	}
	for i, name := range m.policy.Latches {
		holds(name, "a latch of the policy", false, policy.Is(policy.FirstLatch+policy.Fact(i)))
	}
	if m.features != nil {
		m.addOwnFields(l)
		return
	}
	for _, gate := range m.policy.Gates {
		if gate.Expr.OfView() {
			holds(gate.Name, gate.Expr.String(), true, gate.Expr.Cond)
		}
	}
}
