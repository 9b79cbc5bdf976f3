// Package latebrake holds the game's promises as properties.
//
// They judge what the game did against ground truth, which only the environment
// writes. The promised numbers come from [policy.Promises], never from the
// limits that a policy gives its own rules.
package latebrake

import (
	"slices"

	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
)

type (
	state    = race.State
	property = invariants.Property[race.State]
)

// Race returns the properties of the race model under p: the game's promises,
// the policy's own invariants, the witnesses, and what is not promised.
//
// Where several break in equally few steps, the earlier tells more of the cause.
func Race(p *policy.Policy) []invariants.Property[race.State] {
	return excused(p, slices.Concat(recoveryPromises(p.Promises), authorityPromises(), servicePromises(p), ownInvariants(p), ownPromises(p), witnesses(p), nonPromises()))
}

// step makes a promise about every transition.
func step(name, promise string, holds func(before, after *state, e *race.Effects) bool) property {
	return invariants.Step(name, func(before *state, _ string, after *state) bool {
		return holds(before, after, &after.Effects)
	}).Means(promise)
}

// ownInvariants returns the policy's [invariants] table as properties.
func ownInvariants(p *policy.Policy) []property {
	var all []property
	for _, own := range p.Invariants {
		cond, read := own.Expr.Cond, stepFacts(own.Expr.Cond)
		holds := func(before *state, _ string, after *state) bool {
			facts := read(before, after)
			return cond.Holds(&facts)
		}
		made := invariants.Step(own.Name, holds)
		if own.Expr.OfState() { // then the initial states count too
			made = invariants.Always(own.Name, func(s *state) bool { return holds(s, "", s) })
		}
		all = append(all, made.Means("Always "+own.Expr.String()+"."))
	}
	return all
}

// stepFacts returns a function that reads what c needs of a transition.
func stepFacts(c policy.Cond) func(before, after *state) policy.Facts {
	readAfter, readBefore := race.Reader(c.Support()), race.Reader(c.Support().Before())
	return func(before, after *state) policy.Facts { return readAfter(after).WithBefore(readBefore(before)) }
}
