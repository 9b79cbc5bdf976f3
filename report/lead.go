package report

import (
	"cmp"
	"slices"

	"github.com/latebrake-tools/modelcheck/invariants"
)

// Failed reports whether p keeps the run from passing.
func (p Property) Failed() bool {
	return p.Verdict == invariants.Error || !p.Verdict.Passed() && !p.NotPromised
}

// Violations returns the broken promises, the most telling first: those with a
// trace before those without, causes before symptoms, short before long, and
// otherwise in the order in which they were given.
func (r *Report) Violations() []Property {
	var broken []Property
	for _, p := range r.Properties {
		if p.Verdict == invariants.Violated && p.Failed() {
			broken = append(broken, p)
		}
	}
	rank := func(p Property) (tier, steps int) {
		switch {
		case p.Trace == nil:
			return 2, 0
		case p.Symptom:
			return 1, len(p.Trace.Steps)
		}
		return 0, len(p.Trace.Steps)
	}
	slices.SortStableFunc(broken, func(a, b Property) int {
		tierA, stepsA := rank(a)
		tierB, stepsB := rank(b)
		return cmp.Or(tierA-tierB, stepsA-stepsB)
	})
	return broken
}
