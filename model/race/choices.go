package race

import (
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/latebrake/environment"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/policy"
)

// choices returns all that the environment can do, the plainest first: an event
// in which everything goes well comes before the same one with a fault.
func (m *Model) choices() []choice {
	var plain, all []choice
	for e := Tick; e < eventCount; e++ {
		plain = append(plain, m.variants(e)...)
	}
	for _, c := range m.withAnswers(append(plain, m.ownVariants()...)) {
		refusalSets := m.refusalsOf(&c)
		for _, obstacles := range game.AllObstacles(m.feeRounds(&c)) {
			for _, refusals := range refusalSets {
				c.Obstacles, c.Refusals = obstacles, refusals
				all = append(all, c)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b choice) int { return a.faults() - b.faults() })
	return all
}

// faults counts the modifiers that c adds to its event, so that a trace has none
// that it does not need.
func (c *choice) faults() int {
	n := len(c.given())
	for _, odd := range []bool{c.Refusals != 0, c.Obstacles != game.Obstacles{}, c.has(twice | again | more), c.addressOf != 0, c.time.stated, c.fees.stated} {
		if odd {
			n++
		}
	}
	return n
}

// variants returns the choices of an event, leaving out fees and pause calls.
func (m *Model) variants(e Event) []choice {
	plain := []choice{{event: e}}
	switch e {
	case Cross, Finish:
		return withOptions(plain, otherRevision)
	case AbortedRestart:
		if slices.ContainsFunc(m.policies, game.MovesUnsaved) {
			return append(plain, m.moves(e)[1:]...)
		}
	case Restart, Recover:
		return m.moves(e)
	case Deliver:
		results := slices.DeleteFunc(deliveries(m.callbacks), func(c choice) bool { return handled(m.policy, &c) == nil })
		if m.abstract {
			return m.abstractDeliveries(results)
		}
		return withOptions(m.withGaps(results), again)
	case Spawn, Possess, Destroy:
		if m.abstract && e == Spawn { // in the first free place
			return append(plain, m.withSpareAddresses(plain)...)
		}
		var each []choice
		for p := Pawn(1); int(p) <= m.pawns; p++ {
			each = append(each, choice{event: e, pawn: p})
		}
		if e == Spawn {
			return append(withOptions(each, sameAddress), m.withSpareAddresses(each)...)
		}
		if m.anyPawns {
			each = withOptions(each, more)
		}
		if e == Possess {
			return withOptions(each, broken)
		}
		return each
	}
	return plain
}

func (m *Model) moves(e Event) []choice {
	var moves []choice
	for _, o := range m.searched {
		moves = append(moves, choice{event: e, outcome: o})
	}
	if m.mayBeLate(e) {
		return withOptions(moves, late, twice)
	}
	return moves
}

// withGaps returns the deliveries, and then each again with every choice of its
// copy's gaps, if a policy can tell those apart.
func (m *Model) withGaps(results []choice) []choice {
	if !slices.ContainsFunc(m.policies, game.CommitsLate) {
		return results
	}
	times, fees := []gapChoice{{}, {level, true}, {ahead, true}}, []gapChoice{{}}
	for gap := m.minFeeGap + 1; gap <= maxFeeGap; gap++ {
		fees = append(fees, gapChoice{gap, true})
	}
	var all []choice
	for _, time := range times {
		for _, fee := range fees {
			for _, c := range results {
				c.time, c.fees = time, fee
				if c.result != placement || !time.stated && !fee.stated {
					all = append(all, c)
				}
			}
		}
	}
	return all
}

// withSpareAddresses returns each spawn at the spare address of each reference. The
// address of another free place needs no choice, as the pawn can spawn there instead.
func (m *Model) withSpareAddresses(spawns []choice) []choice {
	last := ofPlaced
	if !m.deadVars.addresses {
		last = ofHandle
		if m.policy.Assume.LatePlacement {
			last += pawnRef(m.callbacks)
		}
	}
	var all []choice
	for h := ofPlaced; h <= last; h++ {
		for _, c := range spawns {
			c.addressOf = h
			all = append(all, c)
		}
	}
	return all
}

// withOptions returns choices, then all of them again with each option in turn.
func withOptions(choices []choice, options ...option) []choice {
	all := slices.Clone(choices)
	for _, o := range options {
		for _, c := range choices {
			c.options |= o
			all = append(all, c)
		}
	}
	return all
}

func (m *Model) mayBeLate(e Event) bool {
	return (e == Restart || e == AbortedRestart) && m.policy.Assume.LatePlacement || e == Recover && m.policy.Assume.LateRecovery
}

// handled returns the events of p that c can be to the game.
func handled(p *policy.Policy, c *choice) []policy.Event {
	if c.event != Deliver {
		if kinds[c.event].handler == environment.NoHandler {
			return nil
		}
		return []policy.Event{kinds[c.event].handler}
	}
	var all []policy.Event
	if p.Assume.LatePlacement && (c.result|c.kind)&recovery == 0 {
		all = append(all, policy.OnPlacementResult)
	}
	if p.Assume.LateRecovery && (c.result|c.kind)&placement == 0 {
		all = append(all, policy.OnRecoveryResult)
	}
	return all
}

// outlines returns the handlers of p that c can start.
func outlines(p *policy.Policy, c *choice) (all []*policy.Handler) {
	if c.own == nil {
		for _, event := range handled(p, c) {
			all = append(all, game.Outline(p, event))
		}
	} else if p.Features != nil && p.Features.Own[c.own.Label.Name] != nil {
		all = append(all, p.Features.Own[c.own.Label.Name])
	}
	return all
}

// feeRounds returns how many rounds of fees can matter in c.
func (m *Model) feeRounds(c *choice) (rounds int) {
	if c.event == Recover { // the promises ask whether its fee would be accepted
		rounds = 1
	}
	for _, p := range m.policies {
		for _, h := range outlines(p, c) {
			rounds = max(rounds, game.FeeRounds(p, h))
		}
	}
	return rounds
}

// refusalsOf returns no refusal, and each set of c's pause calls that the engine
// could refuse.
func (m *Model) refusalsOf(c *choice) []uint8 {
	sets := []uint8{0}
	for _, paused := range []bool{false, true} {
		sets = append(sets, m.refusalsFrom(c, paused)...)
	}
	slices.Sort(sets)
	return slices.Compact(sets)
}

// refusalsFrom returns those sets for a world that is paused or not.
func (m *Model) refusalsFrom(c *choice, paused bool) []uint8 {
	var sets []uint8
	for _, p := range m.policies {
		for _, h := range outlines(p, c) {
			sets = append(sets, game.Refusals(p, h, paused)...)
		}
	}
	return sets
}
