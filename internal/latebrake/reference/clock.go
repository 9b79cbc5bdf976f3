package reference

import (
	"slices"

	"github.com/latebrake-tools/modelcheck/policy/rules"
)

// A clock is the race, or a staged copy of it, with the penalties that add_penalty has put
// into its Elapsed. They are not in the audit of recoveries.
type clock struct {
	rules.Race
	penalties []*penalty
}

type penalty struct{ seconds float64 }

func (c clock) with(p *penalty) clock {
	c.Elapsed += p.seconds
	c.penalties = append(slices.Clip(c.penalties), p)
	return c
}

func (c *clock) reset() {
	c.Reset()
	c.penalties = nil
}

// kept returns the time that only a restart may take off the clock, leaving out some penalties.
func (c clock) kept(without []*penalty) float64 {
	seconds := c.Elapsed - c.PenaltyTotal
	for _, p := range without {
		if slices.Contains(c.penalties, p) {
			seconds -= p.seconds
		}
	}
	return seconds
}

// addPenalty reports whether the penalty was accepted.
func (t *turn) addPenalty() bool {
	if t.did["add_penalty"] = true; t.race.Finished() {
		return false
	}
	if t.oneIn(4) {
		t.answered("add_penalty", "refused", false, false)
		return false
	}
	t.answered("add_penalty", "accepted", false, true)
	p := &penalty{oneOf(t.random, 0.01, 0.3, 2, 10)}
	t.race, t.added, t.acted = t.race.with(p), append(t.added, p), true
	if !t.askedForFee {
		t.beforeFees = t.beforeFees.with(p)
	}
	return true
}

// commit replaces the race with the staged copy.
func (t *turn) commit() {
	t.race, t.Effects["race_reset"] = *t.staged, t.stagedAfterReset
	t.penaltyLost = t.penaltyLost || slices.ContainsFunc(t.added, func(p *penalty) bool { return !slices.Contains(t.race.penalties, p) })
}
