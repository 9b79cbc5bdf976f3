package race

import (
	"slices"

	"github.com/latebrake-tools/modelcheck/policy"
)

// possible reports whether the environment can make choice c. It reads only the
// engine, the results in flight and ground truth, never what the game believes.
func (m *Model) possible(c *choice, s *State) bool {
	if c.has(late|twice) && (!m.mayBeLate(c.event) || s.inFlight[m.policy.Assume.Callbacks-1].flags != 0) {
		return false
	}
	switch c.event {
	case Cross:
		return s.Possessed != 0
	case Finish:
		return s.Possessed != 0 && !s.RecoveryPending()
	case AbortedRestart: // only a finished career race is saved
		return s.Truth.Finished
	case Recover:
		return !s.RecoveryPending()
	case Deliver:
		return c.slot(s) >= 0 && !(c.result == recovery && c.has(counterFull))
	case OpenMenu:
		return !s.Truth.InMenu
	case CloseMenu:
		return s.Truth.InMenu
	case GainFocus: // lost focus can be reported twice, as each pawn hears of it
		return !s.Focused
	case Spawn:
		return !s.isAlive(c.pawn)
	case Possess:
		return s.isAlive(c.pawn) && s.Possessed != c.pawn
	case Unpossess:
		return s.Possessed != 0
	case Destroy:
		return s.isAlive(c.pawn)
	case BreakPhysics:
		return s.Healthy
	case MendPhysics:
		return s.Possessed != 0 && !s.Healthy
	case EnginePause:
		return !s.WorldPaused
	case EngineUnpause:
		return s.WorldPaused
	}
	return true
}

// worthTrying returns the guard of c in the search. Beyond possible, it leaves c
// out only where an earlier choice does exactly the same.
func (m *Model) worthTrying(c *choice) func(*State) bool {
	if m.options.Unreduced {
		return func(s *State) bool { return m.possible(c, s) }
	}
	// A refusal needs a call, and a call depends on whether the world is paused.
	ifRunning := c.refusals == 0 || slices.Contains(m.refusalsFrom(c, false), c.refusals)
	ifPaused := c.refusals == 0 || slices.Contains(m.refusalsFrom(c, true), c.refusals)
	// With no pawn, the engine is not asked to move anything.
	needsPawn := c.outcome != nil && c.outcome != m.searched[0]
	// A RECOVER that its handler turns down at once goes one way only.
	var entry *policy.Cond
	if c.event == Recover && *c != (choice{event: Recover, outcome: m.searched[0]}) {
		entry = m.recoverEntry()
	}
	byGate := entry != nil && entry.Equal(m.policy.Output(policy.RecoverGate).Expr.Cond) // already worked out
	// The policy beside this one has a sample of its own.
	needsSample := c.has(otherRevision) && m.options.Beside == nil
	return func(s *State) bool {
		switch {
		case s.WorldPaused && !ifPaused, !s.WorldPaused && !ifRunning, needsPawn && s.Possessed == 0:
			return false
		case needsSample && (s.sample.pawn == 0 || s.sample.pawn == s.Possessed):
			return false
		case byGate && !s.Gates.Open(policy.RecoverGate), !byGate && entry != nil && !entry.Holds(&policy.Facts{uint64(s.view())}):
			return false
		}
		return m.possible(c, s)
	}
}

// recoverEntry returns what the recover handler requires first, or nil. A policy
// in lockstep may believe other things, and is only known to have the same gates:
// so then both must require their recover gate.
func (m *Model) recoverEntry() *policy.Cond {
	for _, p := range m.served {
		steps := p.On(policy.OnRecover).Steps
		if len(steps) == 0 || steps[0].Op != policy.Require ||
			m.options.Beside != nil && !steps[0].When.Cond.Equal(p.Output(policy.RecoverGate).Expr.Cond) {
			return nil
		}
	}
	return &m.policy.On(policy.OnRecover).Steps[0].When.Cond
}
