package explore

import (
	"fmt"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/explore/internal/search"
	"github.com/latebrake-tools/modelcheck/internal/imposed"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

// This file says what a verdict rests on, and where it says less than it seems to.

// fairnessOf returns the fairness that m's liveness properties rest on, if any.
func fairnessOf[S any](m model.Machine[S], props []invariants.Property[S]) []model.Assumption {
	if !slices.ContainsFunc(props, func(p invariants.Property[S]) bool { return p.Info().Kind.IsLiveness() }) {
		return nil
	}
	var assumed []model.Assumption
	for _, strength := range []string{"weak", "strong"} {
		var groups []string
		for _, a := range m.Actions {
			group, fair := a.Fair.Group()
			if a.Fair.IsPerArgument() {
				group += " (for each argument)"
			}
			if fair && a.Fair.IsStrong() == (strength == "strong") && !slices.Contains(groups, group) {
				groups = append(groups, group)
			}
		}
		if groups != nil {
			assumed = append(assumed, model.Assumption{Name: strength + " fairness", Value: strings.Join(groups, ", ")})
		}
	}
	return assumed
}

func constraintAssumption(value string) model.Assumption {
	return model.Assumption{Name: imposed.Constraint, Value: value, Meaning: "a state outside the machine's Constraint is checked, but no step is taken from it"}
}

// vacuityOf lists what a pass of props would not really show.
func vacuityOf[S any](props []invariants.Property[S], sum *search.Summary) (empty []Vacuity) {
	switch promised := func(p invariants.Property[S]) bool { return !p.Info().NotPromised }; {
	case len(props) == 0:
		empty = append(empty, Vacuity{Message: "no properties were given, so the run proves nothing"})
	case !slices.ContainsFunc(props, promised):
		empty = append(empty, Vacuity{Message: "none of the properties is promised, so the run proves nothing"})
	}
	if sum.Cut > 0 && sum.Cut == sum.States && sum.Stopped == "" {
		empty = append(empty, Vacuity{Message: "every initial state is outside the Constraint, so the run proves nothing"})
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
