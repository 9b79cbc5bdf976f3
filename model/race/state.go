package race

import (
	"github.com/latebrake-tools/modelcheck/internal/game"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

// A State is the world between two events. It has no clock and no counters:
// time and fees appear only as [Effects], and tags, epochs and revisions only as
// "current or not".
type State struct {
	situation
	Focused bool
	alive   uint8 // bit p for each living pawn p

	Truth    Truth
	inFlight [policy.MaxCallbacks]callback // placements first, then oldest first, with no gaps

	Effects Effects `model:"effect"`
}

// A situation is the part of a [State] that the game can see.
type situation struct {
	// The engine.
	CircuitReady, WorldPaused bool
	Possessed                 Pawn
	Healthy                   bool // the possessed pawn's physics

	// What the game believes.
	Latches            uint16
	Guard              rules.Guard
	MenuOpen, Finished bool
	Handle             Pawn
	sample             sample
	// Gates follows from the fields above.
	Gates game.Gates
}

// Truth is what really happened. The environment alone writes it, and no policy
// can read it.
type Truth struct {
	Restarted bool
	// Landed is the pawn that the latest restart truly put on the grid, or none.
	// Before any restart it is the pawn that the game began with.
	Landed Pawn
	// Held begins with a pause press in a running race or with lost focus, and
	// ends with the next pause press, closing the menu or a restart.
	Held bool
	// FocusHold begins with lost focus. It outlasts Held if the engine refuses
	// to resume.
	FocusHold        bool
	InMenu, Finished bool
	// Sampled is the pawn of the checkpoint's last sample, or none if there has
	// been an interruption since.
	Sampled Pawn
	// Followed is the pawn that the last frame saw racing, or none if there has
	// been an interruption since. Its next crossing must score.
	Followed Pawn
	// UnheardPause: since that sample, the engine has paused without being asked.
	UnheardPause bool
}

// Effects say what one step did.
type Effects struct {
	// FeeS, Fees and Recoveries are the changes to the penalty audit's total and
	// count and to the recovery count, not counting a reset.
	FeeS             float64
	Fees, Recoveries int8

	Event Event
	game.Effects
	ClockRan, TimeLost  bool // driving time, which leaves fees out, went up, or down other than by a restart
	CarMoved, CarLanded bool // what this step's teleport truly did

	// The rest is the environment's side of the step.
	BadTarget  bool // the teleport's target was not finite
	FeeRefused bool // the counter was full, or the clock could not take the fee exactly
	Stale      bool // the result delivered was not the first of the pending attempt
	Recovered  bool // the step makes or reports a recovery that truly landed
	FeeDue     bool // and this is the step on which it owes its fee
}

// A Pawn names a car by its place: 1 is A, 2 is B. Each place has one address.
// When a pawn dies, what named it keeps its address and no longer equals any
// living pawn. The zero Pawn is none.
type Pawn uint8

// dead marks a pawn that was destroyed. Alone, it is one whose address will not
// be used again.
const dead Pawn = 8

func (p Pawn) address() Pawn { return p &^ dead }

func (p Pawn) String() string {
	switch {
	case p == 0:
		return "none"
	case p == dead:
		return "destroyed"
	case p&dead != 0:
		return "destroyed " + p.address().String()
	}
	return string(rune('A' + p - 1))
}

func (p Pawn) concrete() game.Pawn { return game.Pawn{ID: uint32(p), Address: uint32(p.address())} }

// A sample is the checkpoint's last position sample.
type sample struct {
	pawn                  Pawn // none if there is no sample
	oldRevision, oldEpoch bool
}

// A callback is a teleport's result on its way to the game.
type callback struct {
	flags flags
	pawn  Pawn // that a placement was about
	// How a staged copy of the race stands to the live one: its driving time is
	// behind, level or ahead, and it has a fee fewer, as many or one more.
	time, fees int8
}

type flags uint8

const (
	placement flags = 1 << iota
	recovery
	current // it carries the game's latest tag
	verified
	staged
	awaited // truth: it answers the pending attempt and has not been delivered
	landed  // truth, of a recovery
)

func (c callback) is(f flags) bool { return c.flags&f == f }

func (c *callback) set(f flags, on bool) {
	if on {
		c.flags |= f
	}
}

func (c callback) event() policy.Event {
	if c.is(recovery) {
		return policy.OnRecoveryResult
	}
	return policy.OnPlacementResult
}

// pending returns the results in flight.
func (s *State) pending() []callback {
	n := 0
	for n < len(s.inFlight) && s.inFlight[n].flags != 0 {
		n++
	}
	return s.inFlight[:n]
}

// find returns the index of the first result in flight with all of f, or -1.
func (s *State) find(f flags) int {
	for i := 0; i < len(s.inFlight) && s.inFlight[i].flags != 0; i++ {
		if s.inFlight[i].is(f) {
			return i
		}
	}
	return -1
}

// findStale returns the index of the nth result that nothing waits for, or -1.
func (s *State) findStale(n int) int {
	for i, c := range s.pending() {
		if !c.is(awaited) {
			if n--; n == 0 {
				return i
			}
		}
	}
	return -1
}

// post puts a result in flight. There must be room for it.
func (s *State) post(c callback) {
	i := s.placeFor(c.is(recovery))
	copy(s.inFlight[i+1:], s.inFlight[i:])
	s.inFlight[i] = c
}

// placeFor returns the index that a new result takes. Any result can be delivered
// next, so keeping the kinds apart loses no order of events.
func (s *State) placeFor(isRecovery bool) int {
	if i := s.find(recovery); i >= 0 && !isRecovery {
		return i
	}
	return len(s.pending())
}

func (s *State) isAlive(p Pawn) bool { return s.alive>>p&1 != 0 }
