package compose

// This file keeps the graph of a race with many pawns out of memory.
//
// AlwaysPossible and liveness need every edge, and a state of the race has some forty, which take ten times
// the room that it does. But no promise tells which pawn is which. So those properties are decided on
// the anonymous race, which is smaller by nearly the factorial of the pawns, and the whole is searched for the rest.

import (
	"context"
	"slices"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
)

// leanPawns is the fewest with which the further search is small beside the whole.
const leanPawns = 3

func needsGraph(p property) bool { return isPossibility(p) || p.Info().Kind.IsLiveness() }

// Lean returns [explore.Check] for the race of a policy that has bounds and no features. The counts are the whole race's.
func Lean(p *policy.Policy) func(context.Context, model.Machine[race.State], []property, explore.Options) (*explore.Result, error) {
	return func(ctx context.Context, whole model.Machine[race.State], props []property, o explore.Options) (*explore.Result, error) {
		if p.Assume.Pawns < leanPawns || !slices.ContainsFunc(props, needsGraph) {
			return explore.Check(ctx, whole, props, o)
		}
		o.Strict = false // the report applies it
		// This goes first, so that its memory is free for the other. It has every property in case the time runs out.
		first, err := Undivided(race.New(p, race.Options{Anonymous: true})).Check(ctx, Job{Whole: whole, Properties: props, Options: o})
		switch {
		case err != nil || ctx.Err() != nil:
			return first, err
		case !first.Complete:
			return explore.Check(ctx, whole, props, o)
		}
		r, err := explore.Check(ctx, whole, slices.DeleteFunc(slices.Clone(props), needsGraph), o)
		if err != nil {
			return nil, err
		}
		for i, each := range props {
			if needsGraph(each) {
				r.Properties = slices.Insert(r.Properties, i, first.Properties[i])
			}
		}
		r.Assumptions, r.Vacuity = first.Assumptions, first.Vacuity
		sumUp(r)
		return r, nil
	}
}
