package explore

import (
	"fmt"
	"slices"

	"github.com/latebrake-tools/modelcheck/explore/internal/search"
	"github.com/latebrake-tools/modelcheck/invariants"
)

// vacuityOf lists what a pass of props would not really show.
func vacuityOf[S any](props []invariants.Property[S], sum *search.Summary) (empty []Vacuity) {
	switch promised := func(p invariants.Property[S]) bool { return !p.Info().NotPromised }; {
	case len(props) == 0:
		empty = append(empty, Vacuity{Message: "no properties were given, so the run proves nothing"})
	case !slices.ContainsFunc(props, promised):
		empty = append(empty, Vacuity{Message: "none of the properties is promised, so the run proves nothing"})
	}
	for _, name := range sum.Vacuous {
		empty = append(empty, Vacuity{
			Property: name,
			Message:  fmt.Sprintf("the premise of %q is true in no reachable state, so it proves nothing", name),
		})
	}
	return empty
}

// failStrictly applies [Options.Strict]. A property that is not promised fails
// no run, whether it is false or empty.
func (r *Result) failStrictly() {
	for _, v := range r.Vacuity {
		remark := slices.ContainsFunc(r.Properties, func(o Outcome) bool { return o.Name == v.Property && o.NotPromised })
		if !remark {
			r.StrictFailures = append(r.StrictFailures, v.Message)
		}
	}
	for _, a := range r.Storage {
		r.StrictFailures = append(r.StrictFailures, a.Meaning)
	}
	if len(r.StrictFailures) > 0 {
		r.Verdict = r.Verdict.And(invariants.Violated)
	}
}
