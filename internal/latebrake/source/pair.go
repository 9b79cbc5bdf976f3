package source

import (
	"context"
	"fmt"
	"slices"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/internal/tools/lockstep"
	"github.com/latebrake-tools/modelcheck/model/braking"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
)

// Compare runs both policies in the world that p's [assume] and [promises] describe.
func (p Policy) Compare(ctx context.Context, base subject.Editable, model string, o explore.Options) (subject.Comparison, error) {
	old, err := inWorldOf(p.Policy, base.(Policy).Policy)
	switch {
	case err != nil:
		return subject.Comparison{}, err
	case (old.Features != nil || p.Features != nil) && versions[model] != 0:
		return compareFeatures(ctx, old, p.Policy, model, o)
	case model == race.Name:
		return pairRace(old, p.Policy, false).Compare(ctx, o)
	case model == braking.Name:
		return pairBraking(old, p.Policy).Compare(ctx, o)
	}
	return subject.Comparison{}, fmt.Errorf("unknown model %q", model)
}

// inWorldOf returns p with the assumptions and promises of world.
func inWorldOf(world, p *policy.Policy) (*policy.Policy, error) {
	if p.Assume == world.Assume && p.Promises == world.Promises {
		return p, nil
	}
	d := p.Document
	d.Entries = slices.DeleteFunc(slices.Clone(d.Entries), describesWorld)
	for _, e := range world.Entries {
		if describesWorld(e) {
			d.Entries = append(d.Entries, e)
		}
	}
	return policy.Compile(d)
}

func describesWorld(e policy.Entry) bool {
	table, _ := e.Split()
	return table == policy.AssumeTable || table == policy.PromiseTable
}

func pairRace(base, candidate *policy.Policy, unreduced bool) *lockstep.Pair[race.State] {
	lead := race.New(candidate, race.Options{Beside: base, Unreduced: unreduced})
	return &lockstep.Pair[race.State]{
		Candidate: lead.Machine(), Base: lead.Beside().Machine(),
		Behaviour: race.Behaviour(), Alike: race.Alike,
		Relative: byHandle(lead.ByHandle()), MayDiverge: race.HandlesMayDiffer,
	}
}

func pairBraking(base, candidate *policy.Policy) *lockstep.Pair[braking.State] {
	return pairOfBrakes(braking.New(base, braking.Options{Beside: candidate}), braking.New(candidate, braking.Options{Beside: base}))
}

func pairOfBrakes(base, lead *braking.Model) *lockstep.Pair[braking.State] {
	return &lockstep.Pair[braking.State]{
		Candidate: lead.Machine(), Base: base.Machine(),
		Behaviour: braking.Behaviour(), Alike: braking.Alike, InScope: braking.Together,
		Relative: byHandle(lead.ByHandle()), MayDiverge: braking.HandlesMayDiffer,
	}
}

// byHandle converts the events that speak of the pawn which each policy has bound.
func byHandle(events [][2]string) []lockstep.Step {
	var steps []lockstep.Step
	for _, names := range events {
		steps = append(steps, lockstep.Step{Candidate: names[0], Base: names[1]})
	}
	return steps
}
