package lockstep

import (
	"context"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/model/braking"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
)

// A comparison is a [pairing] without its type parameter.
type comparison interface {
	compare(ctx context.Context, o explore.Options) (Outcome, error)
}

var worlds = []struct {
	name string
	pair func(base, candidate *policy.Policy) comparison
}{
	{race.Name, func(base, candidate *policy.Policy) comparison { return pairRace(base, candidate, false) }},
	{braking.Name, pairBraking},
}

func pairRace(base, candidate *policy.Policy, unreduced bool) *pairing[race.State] {
	lead := race.New(candidate, race.Options{Beside: base, Unreduced: unreduced})
	return &pairing[race.State]{
		policy: candidate, candidate: lead.Machine(), base: lead.Beside().Machine(),
		alike: race.Alike, behaviour: race.Behaviour(),
		byHandle: lead.ByHandle(), handlesMayDiffer: race.HandlesMayDiffer,
	}
}

func pairBraking(base, candidate *policy.Policy) comparison {
	lead := braking.New(candidate, braking.Options{Beside: base})
	return &pairing[braking.State]{
		policy:    candidate,
		candidate: lead.Machine(),
		base:      braking.New(base, braking.Options{Beside: candidate}).Machine(),
		alike:     braking.Alike, behaviour: braking.Behaviour(), together: braking.Together,
		byHandle: lead.ByHandle(), handlesMayDiffer: braking.HandlesMayDiffer,
	}
}
