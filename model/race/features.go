package race

// This file joins a policy's own events, variables and promises to the race. The policy keeps
// those itself, and a state has only their number: see package packed.

import (
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/bdd"
	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/environment"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/internal/machine/narrate"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/policy"
)

// features is what a [Model] needs of a policy that has some.
type features struct {
	*policy.Features
	// These read just the facts that the world's steps need, and those that settling a step does.
	world, after, before func(*State) policy.Facts
	// forgetsFocus: see [Options.Anonymous]. Two policies in lockstep forget it too, if neither asks.
	forgetsFocus bool
}

func newFeatures(p *policy.Policy, o Options) *features {
	f := p.Features
	if f == nil {
		return nil
	}
	return &features{
		Features: f, world: ExactReader(f.WorldReads), after: ExactReader(f.SettleReads), before: ExactReader(f.SettleReads.Before()),
		forgetsFocus: !readsAnywhere(f, policy.Focused) &&
			(o.Anonymous || o.Beside != nil && o.Beside.Features != nil && !readsAnywhere(o.Beside.Features, policy.Focused)),
	}
}

// readsAnywhere reports whether any part of the whole policy reads the fact.
func readsAnywhere(f *policy.Features, fact policy.Fact) bool {
	var gates []*lang.Expr
	for _, gate := range f.Machine.Gates {
		gates = append(gates, gate.Expr)
	}
	return slices.ContainsFunc([]policy.Facts{f.DesignReads, f.WorldReads, f.SpecReads, packed.FactsOf(gates...)}, func(read policy.Facts) bool { return read.Has(fact) })
}

// settle runs the policy's watches on a step from a state that had the given memory and facts.
func (m *Model) settle(a *move, s *State, from packed.Memory, before policy.Facts) {
	f := m.features
	facts := f.after(s).WithBefore(before)
	if a.visit != nil {
		f.Watch(from, a.response.draft, facts, a.visit)
	}
	s.Own, s.Effects.Own = f.Settle(from, a.response.draft, facts)
	if f.WatchMovesGates {
		s.Gates = m.gatesIn(&s.gameState)
	}
	if s.Truth.Followed != 0 && (game.Waived(m.policy, from) | game.Waived(m.policy, s.Own)).Open(policy.CheckpointGate) {
		s.Truth.Followed = 0
	}
	s.Focused = s.Focused || f.forgetsFocus
}

// With returns s with other values of the policy's own variables. It is for this module's searches.
func (m *Model) With(s State, own packed.State) State {
	s.Own = m.features.Remember(own, m.features.after(&s))
	s.Gates = m.gatesIn(&s.gameState)
	return s
}

// Own returns what stands for the variables and the effects of a policy with features.
func Own(s *State) (packed.Memory, packed.Effects) { return s.Own, s.Effects.Own }

// pressed gives the events that each key of a press step can be.
var pressed = map[policy.Event][]Event{policy.OnRestart: {Restart, AbortedRestart}, policy.OnRecover: {Recover}, policy.OnPauseKey: {PauseKey}}

// ownVariants is [Model.variants] for the policy's own events and late results. One that can
// press a key has that key's event and variants.
func (m *Model) ownVariants() (all []choice) {
	if m.features == nil {
		return nil
	}
	for _, t := range m.features.Triggers {
		for _, e := range m.eventsOf(t) {
			for _, c := range m.variants(e) {
				c.own = t
				all = append(all, c)
			}
		}
	}
	return all
}

func (m *Model) eventsOf(t *packed.Trigger) []Event {
	if key, presses := game.Presses(m.features.Own[t.Label.Name]); presses {
		return pressed[key]
	}
	return []Event{OwnEvent}
}

// withAnswers returns each choice with each way to answer the calls that it can lead to.
func (m *Model) withAnswers(choices []choice) (all []choice) {
	if m.features == nil {
		return choices
	}
	type kind struct {
		event  Event
		own    *packed.Trigger
		result flags
	}
	known := map[kind][]packed.Answers{}
	for _, c := range choices {
		k := kind{c.event, c.own, c.result | c.kind&(placement|recovery)}
		if known[k] == nil {
			known[k] = m.scripts(&c)
		}
		all = append(all, c)
		for i := range known[k][1:] {
			c.answers = &known[k][i+1]
			all = append(all, c)
		}
	}
	return all
}

func (m *Model) scripts(c *choice) []packed.Answers {
	if c.own != nil {
		return m.features.Scripts(c.own)
	}
	return environment.Scripts(m.features.Features, handled(m.policy, c), c.event != Tick)
}

// ownNamed returns the choice of the policy's own event or result that written begins with, or
// nil, and the arguments that are left.
func (m *Model) ownNamed(written model.Event) (*choice, []model.Argument) {
	t, rest := environment.TriggerNamed(m.features.Features, written)
	if t == nil {
		return nil, nil
	}
	return &choice{event: m.eventsOf(t)[0], own: t}, rest
}

var ownGroups = map[string]string{
	narrate.BeliefGroup: believes, narrate.StateGroup: believes, narrate.TruthGroup: environment.TruthGroup, narrate.WorldGroup: environment.TruthGroup,
	narrate.GateGroup: decides, narrate.EffectGroup: environment.EffectsGroup,
}

// addOwnFields adds the policy's variables, its pending results, and the gates that have a value in a state.
func (m *Model) addOwnFields(l *environment.FieldList[State]) {
	f, read := m.features, Reader(bdd.Vars{0, ^uint64(0)})
	for _, field := range narrate.Fields(f.Program) {
		l.Group, l.Quiet = ownGroups[field.Group], field.Gate != nil && field.Name != policy.WarningGate.String()
		if field.Gate != nil && environment.LocalRead(field.Gate.Expr) != nil {
			continue
		}
		l.Add(field.Name, field.Meaning, field.Choices, func(s *State) model.Value {
			_, words := f.StatesOf(0, s.Own, s.Effects.Own, read(s))
			return field.Get(words)
		})
	}
}
