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
	if steps := m.policy.On(policy.OnRecover).Steps; c.event == Recover && len(steps) > 0 && steps[0].Op == policy.Require &&
		*c != (choice{event: Recover, outcome: m.searched[0]}) {
		entry = &steps[0].When.Cond
	}
	byGate := entry != nil && entry.Equal(m.policy.Output(policy.RecoverGate).Expr.Cond) // already worked out
	return func(s *State) bool {
		switch {
		case s.WorldPaused && !ifPaused, !s.WorldPaused && !ifRunning, needsPawn && s.Possessed == 0:
			return false
		case c.has(otherRevision) && (s.sample.pawn == 0 || s.sample.pawn == s.Possessed):
			return false
		case byGate && !s.Gates.Open(policy.RecoverGate), !byGate && entry != nil && !entry.Holds(&policy.Facts{uint64(s.view())}):
			return false
		}
		return m.possible(c, s)
	}
}
