package race

// This file judges a step on the word of a program that stands in for the policy.

import (
	"github.com/latebrake-tools/modelcheck/internal/machine/narrate"
	"github.com/latebrake-tools/modelcheck/internal/subject/design"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/policy"
)

// claim gives s the effects and the gates that a program has answered.
func (d *standIn) claim(s *State, values []string) {
	for i, output := range d.outline.Outputs {
		if values[i] == "" {
			continue
		}
		if i < len(d.shown) && d.shown[i].claim != nil {
			d.shown[i].claim(s, design.Value(values[i]))
		}
		for gate := range policy.CheckpointGate {
			if output.Section == design.Gates && output.Name == gate.String() && s.Gates.Open(gate) != isTrue(design.Value(values[i])) {
				s.Gates ^= 1 << gate
			}
		}
	}
}

func (r *run) Breaks(e design.Edge, before, got *design.Answer) (broken []string, followed bool) {
	narrate.FaultOf(func() { broken, followed = r.judge(e, before, got) }) // a value that leads to a fault is not judged
	return broken, followed
}

func (r *run) judge(e design.Edge, before, got *design.Answer) (broken []string, followed bool) {
	d, from := r.d, *r.d.states.at(r.state)
	taken, s := move{action: d.Details[e.Label].action}, from
	if d.half != nil {
		taken.truth = d.features.world(&s)[1]
	}
	d.play(&taken, &s)
	teleported := s.Effects.Teleported
	if d.claim(&s, got.Values); s.Effects.Teleported != teleported {
		return nil, false // the model does not know where the car is
	}
	if d.half != nil {
		response := *taken.response
		response.draft, taken.response = d.features.Redraft(response.draft, d.half.Claims(got.Values[len(d.shown):])), &response
		d.settle(&taken, &s, from.Own, d.features.before(&from))
	}
	d.claim(&from, before.Values)
	from.Effects = Effects{}
	stored := s
	stored.Effects = Effects{}
	for _, promise := range d.promises {
		state, step, _ := promise.Funcs()
		switch info := promise.Info(); {
		case info.NotPromised:
		case info.Kind == invariants.KindAlways && !state(&stored), info.Kind == invariants.KindStep && !step(&from, taken.name(), &s):
			broken = append(broken, info.Name)
		}
	}
	return broken, true
}
