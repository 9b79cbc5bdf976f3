package race

import (
	"slices"

	"github.com/latebrake-tools/modelcheck/policy"
)

// choices returns all that the environment can do, the plainest first: an event
// in which everything goes well comes before the same one with a fault.
func (m *Model) choices() []choice {
	var all []choice
	for e := Tick; e < eventCount; e++ {
		for _, c := range m.variants(e) {
			for _, fee := range m.feeOptions(&c) {
				for _, refusals := range m.refusalsOf(&c) {
					c := c
					c.options, c.refusals = c.options|fee, refusals
					all = append(all, c)
				}
			}
		}
	}
	slices.SortStableFunc(all, func(a, b choice) int { return a.faults() - b.faults() })
	return all
}

// faults counts the oddities that c adds to its event, so that a trace has none
// that it does not need.
func (c *choice) faults() int {
	n := 0
	for _, odd := range []bool{c.refusals != 0, c.has(counterFull | rounding), c.has(twice | again)} {
		if odd {
			n++
		}
	}
	return n
}

// variants returns the choices of an event, leaving out fees and pause calls.
func (m *Model) variants(e Event) []choice {
	assume := m.policy.Assume
	plain := []choice{{event: e}}
	switch e {
	case Cross, Finish:
		return withOptions(plain, otherRevision)
	case Restart, Recover:
		var moves []choice
		for _, o := range m.searched {
			moves = append(moves, choice{event: e, outcome: o})
		}
		if m.mayBeLate(e) {
			return withOptions(moves, late, twice)
		}
		return moves
	case Deliver:
		return withOptions(slices.DeleteFunc(deliveries(assume.Callbacks), func(c choice) bool { return handlers(m.policy, &c) == nil }), again)
	case Spawn, Possess, Destroy:
		var each []choice
		for p := Pawn(1); int(p) <= assume.Pawns; p++ {
			each = append(each, choice{event: e, pawn: p})
		}
		if e == Spawn {
			return withOptions(each, sameAddress)
		}
		if e == Possess && m.triesBroken() {
			return withOptions(each, broken)
		}
		return each
	}
	return plain
}

// triesBroken reports whether a pawn may be broken when it is possessed. Physics can
// break right after a possession, so only a handler can tell the difference.
func (m *Model) triesBroken() bool {
	return slices.ContainsFunc(m.served, func(p *policy.Policy) bool { return len(p.On(policy.OnPawnChanged).Steps) > 0 })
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
	return e == Restart && m.policy.Assume.LatePlacement || e == Recover && m.policy.Assume.LateRecovery
}

// handlers returns those of p that c can start.
func handlers(p *policy.Policy, c *choice) []*policy.Handler {
	if c.event != Deliver {
		if kinds[c.event].handler == noHandler {
			return nil
		}
		return []*policy.Handler{p.On(kinds[c.event].handler)}
	}
	var all []*policy.Handler
	if p.Assume.LatePlacement && c.result != recovery {
		all = append(all, p.On(policy.OnPlacementResult))
	}
	if p.Assume.LateRecovery && c.result != placement {
		all = append(all, p.On(policy.OnRecoveryResult))
	}
	return all
}

// feeOptions returns no option, and the ways to refuse a fee if they can matter.
func (m *Model) feeOptions(c *choice) []option {
	var started []*policy.Handler
	for _, p := range m.served {
		if started = append(started, handlers(p, c)...); c.event == Restart || c.event == AbortedRestart {
			started = append(started, p.On(policy.OnPlacementResult))
		}
	}
	charges := func(h *policy.Handler) bool { return h.Reaches(policy.StageFee, policy.ChargeFee, policy.SettleFee) }
	switch {
	case c.event != Recover && !slices.ContainsFunc(started, charges):
		return []option{0}
	case c.result == recovery: // a second RECOVER waits, so the counter cannot fill meanwhile
		return []option{0, rounding}
	}
	return []option{0, counterFull, rounding}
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

// An exchange is how far an event has got with the engine's pause.
type exchange struct {
	paused          bool
	calls, refusals uint8
}

// refusalsFrom follows c's handlers with each condition both true and false, so
// it may list a set that no state brings about, but misses none.
func (m *Model) refusalsFrom(c *choice, paused bool) []uint8 {
	var sets []uint8
	for _, p := range m.served {
		for _, h := range handlers(p, c) {
			for _, end := range exchanges(p, h, []exchange{{paused: paused}}) {
				sets = append(sets, end.refusals)
			}
		}
	}
	return sets
}

func exchanges(p *policy.Policy, h *policy.Handler, now []exchange) []exchange {
	var ended []exchange
	for _, step := range h.Steps {
		after := now
		switch result, moves := step.Op.Result(); {
		case moves:
			after = union(now, exchanges(p, p.On(result), now))
		case step.Op == policy.Run:
			after = exchanges(p, step.Target, now)
		case step.Op == policy.SwitchTo:
			after, ended = nil, union(ended, exchanges(p, step.Target, now))
		case step.Op == policy.Require || step.Op == policy.StageFee || step.Op == policy.ChargeFee:
			ended = union(ended, now)
		case step.Op == policy.PauseWorld || step.Op == policy.UnpauseWorld:
			after = ask(now, step.Op == policy.PauseWorld)
		}
		if step.When != nil {
			after = union(after, now)
		}
		now = after
	}
	return union(ended, now)
}

func ask(now []exchange, pause bool) []exchange {
	var after []exchange
	for _, x := range now {
		if x.paused == pause {
			after = append(after, x)
		} else {
			after = append(after, exchange{pause, x.calls + 1, x.refusals}, exchange{x.paused, x.calls + 1, x.refusals | 1<<x.calls})
		}
	}
	return after
}

func union(a, b []exchange) []exchange {
	all := slices.Clone(a)
	for _, x := range b {
		if !slices.Contains(all, x) {
			all = append(all, x)
		}
	}
	return all
}
