package braking

import (
	"slices"

	"github.com/latebrake-tools/modelcheck/policy"
)

// choices returns all that the search tries, the plainest first.
func (m *Model) choices() []*choice {
	var all, odd []*choice
	for e := Frame; e < eventCount; e++ {
		for _, c := range m.variants(e) {
			all = append(all, c)
			if e == Drive || e == Frame && c.name() != "frame" { // a denied frame goes one way only
				continue
			}
			for refusals := 1; refusals < 1<<m.pauseCalls(c, policy.PauseWorld, policy.UnpauseWorld); refusals++ {
				refused := *c
				refused.refusals = uint8(refusals)
				odd = append(odd, &refused)
			}
		}
	}
	return append(all, odd...)
}

func (m *Model) variants(e Event) []*choice {
	sets := []word{0}
	switch e {
	case Frame:
		return samples(m.sampled())
	case Drive:
		sets = slices.Concat(product(heats, estimates), product(rival, cool|fading))
	case Restart:
		sets = append(product(outcomes), saveFailed)
		if m.policy.Assume.LatePlacement { // a refused move then differs in nothing from one that lands
			sets = append(sets, product(outcomes&^refused, late)...)
		}
	case Recover:
		sets = append(product(outcomes), landed|counterFull)
		if m.policy.Assume.LateRecovery {
			sets = append(sets, product(outcomes&^refused, late)...)
		}
	case Deliver:
		sets = nil
		for _, w := range []word{0, failed, stale, failed | stale} {
			if m.policy.Assume.LatePlacement {
				sets = append(sets, placement|w, placement|elsewhere|w)
			}
			if m.policy.Assume.LateRecovery {
				sets = append(sets, recovery|w)
			}
		}
	case Possess:
		sets = append(product(pawns), product(pawns, broken)...)
	}
	all := make([]*choice, len(sets))
	for i, w := range sets {
		all[i] = newChoice(e, w)
	}
	return all
}

// product returns every way to take one word of each group.
func product(groups ...word) []word {
	sets := []word{0}
	for _, group := range groups {
		var longer []word
		for _, set := range sets {
			for rest := group; rest != 0; rest &= rest - 1 {
				longer = append(longer, set|rest&-rest)
			}
		}
		sets = longer
	}
	return sets
}

// handler returns the event that the game makes of c, or noHandler.
func (c *choice) handler() policy.Event {
	switch {
	case c.has(placement):
		return policy.OnPlacementResult
	case c.has(recovery):
		return policy.OnRecoveryResult
	case c.has(rival):
		return noHandler
	}
	return kinds[c.event].handler
}

// pauseCalls returns the most steps with one of ops that c can go through.
func (m *Model) pauseCalls(c *choice, ops ...policy.Op) (most int) {
	for _, p := range []*policy.Policy{m.policy, m.options.Beside} {
		if p != nil && c.handler() != noHandler {
			most = max(most, mostCalls(p, p.On(c.handler()).Steps, ops))
		}
	}
	return most
}

func mostCalls(p *policy.Policy, steps []policy.Step, ops []policy.Op) (calls int) {
	for i, step := range steps {
		switch result, moves := step.Op.Result(); {
		case moves:
			calls += mostCalls(p, p.On(result).Steps, ops)
		case step.Op == policy.Run:
			calls += mostCalls(p, step.Target.Steps, ops)
		case step.Op == policy.SwitchTo:
			return calls + max(mostCalls(p, step.Target.Steps, ops), mostCalls(p, steps[i+1:], ops))
		case slices.Contains(ops, step.Op):
			calls++
		}
	}
	return calls
}

// possible reports whether the environment can make choice c.
func (m *Model) possible(c *choice, s *State) bool {
	assume := &m.policy.Assume
	switch c.event {
	case Restart:
		return (assume.LatePlacement || !c.has(late)) && (s.Finished || !c.has(saveFailed))
	case Recover:
		return assume.LateRecovery || !c.has(late)
	case Deliver:
		return c.has(placement) && assume.LatePlacement || c.has(recovery) && assume.LateRecovery
	case OpenMenu:
		return !s.Truth.InMenu
	case CloseMenu:
		return s.Truth.InMenu
	case Unpossess, Finish:
		return s.Pawn != NoPawn
	case BreakPhysics:
		return s.Healthy
	case MendPhysics:
		return s.Pawn != NoPawn && !s.Healthy
	case EnginePause:
		return !s.WorldPaused
	case EngineUnpause:
		return s.WorldPaused
	}
	return true
}

// worthTrying returns the guard of c in the search. A frame's numbers are read
// only if it drives the car. A boundary sample brings its own heat and history,
// so it is tried once for each view of the game: on cold, idle brakes.
func (m *Model) worthTrying(c *choice) func(*State) bool {
	driver := c.driver()
	if c.refusals != 0 {
		// A refusal needs a call, and only one that would change something is made.
		plain := *c
		plain.refusals = 0
		worth, pauses, unpauses := m.worthTrying(&plain), m.pauseCalls(c, policy.PauseWorld) > 0, m.pauseCalls(c, policy.UnpauseWorld) > 0
		return func(s *State) bool { return (s.WorldPaused && unpauses || !s.WorldPaused && pauses) && worth(s) }
	}
	switch {
	case c.boundary:
		return func(s *State) bool { return s.Cars == [2]Brakes{} && s.drives(driver) }
	case c.event == Drive, c.event == Frame && (c.words&^rival != 0 || c.numbers != newChoice(Frame, 0).numbers):
		return func(s *State) bool { return s.drives(driver) }
	case m.options.Beside != nil: // the rest reads what only this policy believes
	case c.has(sameAddress | bound): // with no handle, every pawn is another
		return func(s *State) bool { return s.hasHandle }
	case c.event == Recover && c.words != landed:
		// A RECOVER that its handler turns down at once goes one way only.
		if steps := m.policy.On(policy.OnRecover).Steps; len(steps) > 0 && steps[0].Op == policy.Require &&
			steps[0].When.Cond.Equal(m.policy.Output(policy.RecoverGate).Expr.Cond) {
			return func(s *State) bool { return s.Gates.Open(policy.RecoverGate) }
		}
	}
	return func(s *State) bool { return m.possible(c, s) }
}
