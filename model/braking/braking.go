// Package braking is the world around a policy's brake heat, speed caps and
// braking estimate: frames for the player and the rival, interleaved with all
// that can interrupt them.
//
// A state keeps heat and the estimate only as classes, and driving can lead from
// any class to any other, so what holds of the classes holds for any numbers.
// Frames with concrete numbers run the real rules on samples of their ranges.
//
// So there are two kinds of driving. [Drive] is the over-approximation: it moves each rule
// that the policy runs to any class, and what is proved rests on it. [Frame] gives the same
// numbers to the policy's car and to one that keeps every promise, and what compares the two
// is only tested (drive.go, samples.go). For any other event, each class is replaced by a
// representative value, the real rules run, and the result is classified again (classes.go).
package braking

import (
	"fmt"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

const (
	// Name is the machine's name.
	Name = "braking"
	// Version changes whenever the same policy would give other states or verdicts.
	Version = 2
)

// A Model is the world running one policy.
type Model struct {
	policy   *policy.Policy
	features *features // nil if the policy has none
	promised *policy.Braking
	options  Options
	list     *choiceList
	coverage Coverage
	displays game.ViewCache[display]
}

// Options adjust a [Model].
type Options struct {
	// Beside is a policy that will run in lockstep with this one. The search then
	// also samples the bounds of both policies' own numbers, and lets the engine
	// refuse the pause calls of either.
	Beside *policy.Policy
	// EveryAction tries each action wherever it is possible. It is slower, and is for a
	// question that reads the names of actions.
	EveryAction bool
}

// New returns the world for a policy.
func New(p *policy.Policy, o Options) *Model {
	p, features := restricted(p)
	return &Model{policy: p, features: features, promised: &p.Promises.Braking, options: o, list: new(choiceList), coverage: newCoverage(p)}
}

// Policy returns the policy that m runs. Of its features, that has only what can affect the game.
func (m *Model) Policy() *policy.Policy { return m.policy }

// Coverage returns the record of what m's machines have used of the policy.
func (m *Model) Coverage() *Coverage { return &m.coverage }

// Machine returns the world as a machine. It starts with a healthy pawn and cold
// brakes: first on a ready circuit, then on one that failed its audit.
//
// Its Resolve takes any well-formed action name, with any numbers, and enables it
// wherever the environment could do it. So a run under one policy can be repeated
// under another.
func (m *Model) Machine() model.Machine[State] {
	machine := model.Machine[State]{
		Name:        Name,
		Assumptions: m.assumptions(),
		Fields:      m.fields(),
		Narrate:     m.narrate,
		Resolve: func(name string) (model.Action[State], bool) {
			c, ok := m.choiceNamed(name)
			if !ok {
				return model.Action[State]{}, false
			}
			return m.action(c, m.guarded(c, func(s *State) bool { return m.possible(c, s) }, false)), true
		},
	}
	for _, ready := range []bool{true, false} {
		s := State{CircuitReady: ready, Pawn: otherPawn, Healthy: true, Guard: rules.InitialSpawn}
		for _, s.Own = range m.starts() {
			m.updateGates(&s)
			machine.Init = append(machine.Init, s)
		}
	}
	for _, c := range m.listed().all {
		machine.Actions = append(machine.Actions, m.action(c, m.guarded(c, m.searchGuard(c), true)))
	}
	return machine
}

// starts returns the distinct values with which the policy's own variables can begin.
func (m *Model) starts() []packed.Memory {
	if m.features == nil {
		return []packed.Memory{0}
	}
	var all []packed.Memory
	for _, words := range m.features.Initial() {
		if own := m.features.Remember(m.features.Within(words), policy.Facts{}); !slices.Contains(all, own) {
			all = append(all, own)
		}
	}
	return all
}

func (m *Model) action(c *choice, when func(*State) bool) model.Action[State] {
	event := c.modelEvent()
	return model.Action[State]{
		Name:        event.String(),
		Event:       event,
		Actor:       c.actor(),
		Description: c.describe(),
		When:        when,
		Do:          func(s *State) { m.apply(c, s, nil) },
	}
}

// sampled returns each set of numbers whose bounds the frames sample.
func (m *Model) sampled() []policy.Braking {
	all := []policy.Braking{*m.promised}
	if other := m.options.Beside; other != nil {
		for _, numbers := range []policy.Braking{other.Promises.Braking, *m.policy.Braking(), *other.Braking()} {
			if !slices.Contains(all, numbers) {
				all = append(all, numbers)
			}
		}
	}
	return all
}

func (m *Model) assumptions() []model.Assumption {
	heat := m.promised.Heat
	classes := fmt.Sprintf("a warning from %s, fading above %s", Percent(heat.WarnAt), Percent(heat.FadeAbove))
	if heat.WarnAt > heat.FadeAbove {
		classes += "; the middle class is the heat between the two"
	}
	all := []model.Assumption{
		{Name: "heat", Value: "cool|warning|fading", Meaning: "heat is kept as a class (" + classes + "), and driving can lead from any class to any other"},
		{Name: "estimate", Value: "no-baseline|counting|live", Meaning: "so is the braking estimate"},
		{Name: "numbers", Value: "sampled", Meaning: "where the classes begin, and every other number, is tested on cold, idle brakes at and just past its bound, not proved"},
		{Name: "brakes", Value: "the player's", Meaning: "one heat and one estimate, whichever pawn is possessed"},
	}
	if m.features != nil {
		all = append(all, model.Assumption{Name: "features", Value: "as they affect the game",
			Meaning: "ground truth that the race alone keeps can be anything, and run-time errors in handlers are left to the race model"})
	}
	all = append(all, game.Assumptions(m.policy)...)
	for _, s := range policy.Vocabulary().Settings {
		if s.Default != nil && s.IsBraking() && s.Number(m.policy) != *s.Default {
			all = append(all, model.Assumption{Name: s.Key, Value: s.Value(m.policy), Meaning: s.Meaning + ", as the policy overrides it"})
		}
	}
	return all
}
