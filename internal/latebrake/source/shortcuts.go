package source

// This file judges an edit of a policy without features by less than a search of its own.

import (
	"context"
	"sync"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/compose"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/invariants/latebrake"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/model/braking"
	"github.com/latebrake-tools/modelcheck/model/race"
)

// Shortcuts implements [subject.Shortcutting].
func (p Policy) Shortcuts() subject.Shortcuts {
	if p.Features != nil {
		return subject.Shortcuts{Original: p.Bare()}
	}
	world := race.New(p.Policy, race.Options{Abstract: true})
	original := p.assemble(world.Machine, p.braking(braking.Options{}))
	if world.Abstract() {
		plan := compose.Undivided(world)
		original = p.assembleWith(func() *compose.Plan { return plan }, p.race(race.Options{}), p.braking(braking.Options{}))
	}
	original.Models[0] = together(original.Models[0], p.Policy, nil)
	brakingStates := sync.OnceValue(p.brakingStates)
	return subject.Shortcuts{
		Original: original,
		Unchanged: func(model string, edited subject.Editable) bool {
			q := edited.(Policy).Policy
			if model == race.Name {
				return race.Same(p.Policy, q) || world.Retraces(q)
			}
			return braking.Retraces(p.Policy, q, brakingStates)
		},
		Reduced: func(edited subject.Source) *subject.Subject { return edited.(Policy).anonymous() },
	}
}

// brakingStates returns all that the braking model can reach, or nil if those are too many to keep.
func (p Policy) brakingStates() (states []braking.State) {
	const most = 100_000
	m := braking.New(p.Policy, braking.Options{}).Machine()
	r, err := explore.Visit(context.Background(), m, nil, explore.Options{MaxStates: most}, func(s *braking.State) { states = append(states, *s) })
	if err != nil || !r.Complete {
		return nil
	}
	return states
}

// anonymous is Bare with a race that does not tell the pawns' places apart.
func (p Policy) anonymous() *subject.Subject {
	s := p.Bare()
	if p.Features == nil && !p.Assume.Unbounded() { // otherwise it is that already
		s.Models[0] = together(subject.NewModel(race.Name, func() (model.Machine[race.State], []invariants.Property[race.State], error) {
			return race.New(p.Policy, race.Options{Anonymous: true}).Machine(), latebrake.Race(p.Policy), nil
		}), p.Policy, nil)
	}
	return s
}
