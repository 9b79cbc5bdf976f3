package game

import (
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/cone"
	"github.com/latebrake-tools/modelcheck/policy"
)

// RaceCone returns the part of a policy with features that can affect the race and its built-in promises.
func RaceCone(p *policy.Policy) *cone.Cone {
	m := p.Features.Machine
	roots := gameRoots(p, policy.CheckpointGate, func(op policy.Op) bool { return op < policy.SuspendHeat || op > policy.LimitReverse })
	for _, denial := range m.Host.Denials {
		roots.Reads = append(roots.Reads, denial.May)
	}
	if ActsUnsaved(p) { // then any step of a restart can break a promise, by running at all
		lang.InspectSteps(func(step *lang.Statement) { roots.Steps = append(roots.Steps, step) }, m.Host.Handlers[policy.OnRestart])
	}
	return cone.Of(m, roots)
}

// BrakingCone is [RaceCone] for the brakes.
func BrakingCone(p *policy.Policy) *cone.Cone {
	return cone.Of(p.Features.Machine, gameRoots(p, policy.ReadoutGate, func(policy.Op) bool { return true }))
}

// gameRoots returns the gates up to the last, and the game's steps that matter. A penalty matters
// only to a fee or a copy of the race: one in the same event, or a late copy.
func gameRoots(p *policy.Policy, last policy.Output, matters func(policy.Op) bool) (roots cone.Roots) {
	m := p.Features.Machine
	for _, gate := range m.Host.Gates[:last+1] {
		roots.Reads = append(roots.Reads, gate.Expr)
	}
	addEvent := func(lists ...*lang.Procedure) {
		var penalties []*lang.Statement
		met := CommitsLate(p)
		lang.InspectSteps(func(step *lang.Statement) {
			switch op := policy.Op(step.Op); {
			case !step.IsHostStep() || !matters(op):
			case op == policy.AddPenalty:
				penalties = append(penalties, step)
			default:
				roots.Steps, met = append(roots.Steps, step), met || op >= policy.StageFee && op <= policy.ChargeFee
			}
		}, lists...)
		if met {
			roots.Steps = append(roots.Steps, penalties...)
		}
	}
	for _, h := range m.Host.Handlers {
		addEvent(h)
	}
	addEvent(append(slices.Clip(m.Host.Handlers[policy.OnGateScored:]), m.Host.Handlers[policy.OnDriveDenied])...)
	for _, e := range m.Events {
		addEvent(e.Do, e.Handler)
	}
	for _, call := range m.Calls {
		addEvent(call.Handler)
	}
	return roots
}

// Restricted returns p, which has features, with only one cone of those. Only the records for
// observers can take it past a limit, which is the error.
func Restricted(p *policy.Policy, kept *cone.Cone, observers ...*cone.Cone) (_ *policy.Policy, err error) {
	part, features := *p, *p.Features
	part.Features = &features
	features.Guest, err = features.Restricted(kept, observers...)
	return &part, err
}
