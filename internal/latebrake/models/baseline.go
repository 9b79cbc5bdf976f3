package models

import (
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/model/braking"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
)

// Bare is [Subject] for a check whose traces nobody reads. It does not explain
// them, which can take longer than the search.
func Bare(p *policy.Policy) *subject.Subject {
	return bare(p, func() model.Machine[race.State] { return race.New(p, race.Options{}).Machine() })
}

func bare(p *policy.Policy, world func() model.Machine[race.State]) *subject.Subject {
	return assemble(p, world, func() model.Machine[braking.State] { return braking.New(p, braking.Options{}).Machine() })
}

// A Baseline is a [Bare] subject that many small edits are compared with.
type Baseline struct {
	*subject.Subject
	world *race.Model
}

// NewBaseline returns the baseline of p, or the error that [Subject] would.
func NewBaseline(p *policy.Policy) (*Baseline, error) {
	world := race.New(p, race.Options{})
	s := bare(p, world.Machine)
	return &Baseline{s, world}, checkNames(p, s)
}

// Covers reports whether the named model has the same states, steps and verdicts
// under an edited policy. It needs no search, and is false where it cannot tell.
// The baseline's own check must have been complete.
func (b *Baseline) Covers(name string, edited *policy.Policy) bool {
	return name == race.Name && (race.Same(b.world.Policy(), edited) || b.world.Retraces(edited))
}
