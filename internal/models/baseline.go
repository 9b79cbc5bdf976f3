package models

import (
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/invariants/latebrake"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/model/braking"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
)

// Bare is [Subject] for a check whose traces nobody reads. It does not explain
// them, which can take longer than the search.
func Bare(p *policy.Policy) *subject.Subject {
	return bare(p, func() *race.Model { return race.New(p, race.Options{}) })
}

func bare(p *policy.Policy, world func() *race.Model) *subject.Subject {
	return &subject.Subject{Origin: Origin(p), Models: []subject.Model{
		subject.NewModel(race.Name, func() (model.Machine[race.State], []invariants.Property[race.State], error) {
			return world().Machine(), latebrake.Race(p), nil
		}),
		subject.NewModel(braking.Name, func() (model.Machine[braking.State], []invariants.Property[braking.State], error) {
			m, props := buildBraking(p)
			return m, props, nil
		}),
	}}
}

// A Baseline is a [Bare] subject that many small edits are compared with.
type Baseline struct {
	*subject.Subject
	world *race.Model
}

// NewBaseline returns the baseline of p.
func NewBaseline(p *policy.Policy) *Baseline {
	world := race.New(p, race.Options{})
	return &Baseline{bare(p, func() *race.Model { return world }), world}
}

// Covers reports whether the named model has the same states, steps and verdicts
// under an edited policy. It needs no search, and is false where it cannot tell.
// The baseline's own check must have been complete.
func (b *Baseline) Covers(name string, edited *policy.Policy) bool {
	return name == race.Name && (race.Same(b.world.Policy(), edited) || b.world.Retraces(edited))
}
