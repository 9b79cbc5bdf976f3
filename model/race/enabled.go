package race

import (
	"math/bits"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/policy"
)

// possible reports whether the environment can make choice c. Each condition is a
// bound or a fact about the engine that prints beside the verdict, or says only that
// the event's object exists. None holds an event back for the policy's sake.
func (m *Model) possible(c *choice, s *State) bool {
	if c.has(late|twice) && (!m.mayBeLate(c.event) || s.inFlight[m.callbacks-1].flags != 0 && !m.anyResults) {
		return false
	}
	if c.own != nil && !m.features.Allows(c.own, s.Own, m.features.world(s)) {
		return false
	}
	switch c.event {
	case Cross, Finish:
		return s.Possessed != 0
	case AbortedRestart:
		return s.Finished
	case Deliver:
		result := m.resultOf(c, s)
		return result.flags != 0 && !(result.is(hasRoom) && c.Obstacles[0] == game.CounterFull) && (!m.abstract || s.allowsGuess(c, result))
	case OpenMenu: // closed to the player, or to the game
		return !s.Truth.InMenu || !s.MenuOpen
	case CloseMenu:
		return s.Truth.InMenu || s.MenuOpen
	case Spawn:
		return !s.isAlive(c.pawn) && (m.anyPawns || bits.OnesCount8(s.alive) < m.pawns) && (c.addressOf == 0 || s.hasSpareAddress(c.addressOf))
	case Possess:
		return s.isAlive(c.pawn) && s.Possessed != c.pawn && (!c.has(more) || s.inCrowd(c.pawn))
	case Unpossess:
		return s.Possessed != 0
	case Destroy:
		return s.isAlive(c.pawn) && (!c.has(more) || s.inCrowd(c.pawn))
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

// searchGuard returns the guard of a in the search. Beyond possible, it leaves a
// out only where an earlier choice does exactly the same.
func (m *Model) searchGuard(a *action) func(*State) bool {
	if m.options.Unreduced || m.options.EveryAction {
		return func(s *State) bool { return m.possible(&a.choice, s) }
	}
	worthTrying := m.worthTrying(&a.choice)
	if a.answers == nil || m.options.Beside != nil {
		return worthTrying
	}
	return func(s *State) bool {
		if !worthTrying(s) {
			return false
		}
		trial, after := move{action: a, truth: m.features.world(s)[1]}, *s
		m.play(&trial, &after)
		return !trial.response.surplus
	}
}

// worthTrying is searchGuard, but for the answers to the policy's calls.
func (m *Model) worthTrying(c *choice) func(*State) bool {
	// A refusal needs a call, and a call depends on whether the world is paused.
	ifRunning := c.Refusals == 0 || slices.Contains(m.refusalsFrom(c, false), c.Refusals)
	ifPaused := c.Refusals == 0 || slices.Contains(m.refusalsFrom(c, true), c.Refusals)
	// With no pawn, the engine is not asked to move anything.
	needsPawn := c.outcome != nil && c.outcome != m.searched[0]
	// Of a RECOVER that its handler turns down at once, the promises see only
	// whether its fee would have been refused.
	var entry *policy.Cond
	var byGate bool // the entry is a gate that is already worked out
	plain := choice{event: Recover, outcome: m.searched[0]}
	refused := plain
	refused.Obstacles[0] = game.CounterFull
	if c.event == Recover && c.own == nil && *c != plain && *c != refused {
		entry, byGate = m.recoverEntry()
	}
	// The policy beside this one has a sample of its own.
	needsSample := c.has(otherRevision) && m.options.Beside == nil
	if (c.time.stated || c.fees.stated) && m.options.Beside == nil { // and gaps of its own
		return func(s *State) bool { return m.possible(c, s) && c.choosesUnusualGaps(m.resultOf(c, s)) }
	}
	return func(s *State) bool {
		switch {
		case s.WorldPaused && !ifPaused, !s.WorldPaused && !ifRunning, needsPawn && s.Possessed == 0:
			return false
		case needsSample && (s.sample.pawn == 0 || s.sample.pawn == s.Possessed):
			return false
		case byGate && !s.Gates.Open(policy.RecoverGate), !byGate && entry != nil && !entry.Holds(new(s.view().Facts())):
			return false
		}
		return m.possible(c, s)
	}
}

// recoverEntry returns what the recover handler requires first, or nil. A policy
// in lockstep may believe other things, and is only known to have the same gates:
// so then both must require their recover gate.
func (m *Model) recoverEntry() (entry *policy.Cond, isGate bool) {
	for _, p := range m.policies {
		if entry, isGate := game.RecoverEntry(p); entry == nil || m.options.Beside != nil && !isGate {
			return nil, false
		}
	}
	return game.RecoverEntry(m.policy)
}
