package race

import (
	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/internal/values/memo"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

// A State is the world between two events. It has no clock and no counters:
// time and fees appear only as [Effects], and tags, epochs and revisions only as
// "current or not".
type State struct {
	gameState
	Focused bool
	alive   uint8 // bit p for each living pawn p

	Truth    Truth
	inFlight [policy.MaxCallbacks]callback // placements first, then oldest first, with no gaps
	// untracked has the other results in flight, in the abstraction alone.
	untracked kindSet `lasting:"no"`

	Effects Effects `model:"effect"`
}

// A gameState is the part of a [State] that the game can see.
type gameState struct {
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
	// Own stands for the variables of a policy with features, its latches among them.
	Own packed.Memory `lasting:"no"`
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
	// Followed is the pawn that the last frame saw racing with no recovery pending, or none if there has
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
	ClockRan, TimeLost bool // driving time, which leaves fees out, went up; went down or was reset, other than by a restart
	// WentAhead: the career save failed, and the restart wrote a latch or acted all the same.
	WentAhead           bool
	CarMoved, CarLanded bool // what this step's teleport truly did

	// The rest is the environment's side of the step.
	BadTarget  bool // the teleport's target was not finite
	FeeRefused bool // the counter was full, or the clock could not take the fee exactly
	Stale      bool // nothing was waiting for the result delivered
	Recovered  bool // the step makes or reports a recovery that truly landed
	FeeDue     bool // and this is the step on which it owes its fee

	// Rebound: another living pawn, or none, is bound. Only the abstraction sets it, since its pawns change places.
	Rebound bool `lasting:"no"`

	// Own stands for the effects of a policy with features.
	Own packed.Effects `lasting:"no"`

	binding policy.Op // as in game.Turn
	calls   uint32    `lasting:"no"` // their number among [Model.logs]
}

// A sample is the checkpoint's last position sample.
type sample struct {
	pawn                  Pawn // none if there is no sample
	oldRevision, oldEpoch bool
}

// A callback is a teleport's result on its way to the game.
type callback struct {
	flags flags
	pawn  Pawn // that a placement was about
	// How its staged copy can stand to the live race. They are empty if nothing reads them.
	time, fees gapSet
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
	hasRoom // truth: the counter had room when this awaited recovery began, and has not changed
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

// latest returns the index of the newest result of a kind that is awaited, or -1.
func (s *State) latest(kind flags) int {
	for i := len(s.pending()) - 1; i >= 0; i-- {
		if s.inFlight[i].is(kind | awaited) {
			return i
		}
	}
	return -1
}

// findStale returns the index of the nth result that is not the latest of its kind, or -1.
func (s *State) findStale(n int) int {
	for i := 0; i < len(s.inFlight) && s.inFlight[i].flags != 0; i++ {
		if c := s.inFlight[i]; !c.is(awaited) || c.is(recovery) && i != s.latest(recovery) {
			n--
			if n == 0 {
				return i
			}
		}
	}
	return -1
}

// putInFlight puts a result in flight. There must be room for it.
func (s *State) putInFlight(c callback) {
	i := s.placeFor(c.is(recovery))
	copy(s.inFlight[i+1:], s.inFlight[i:])
	s.inFlight[i] = c
}

// takeOutOfFlight removes the result with an index, and returns it.
func (s *State) takeOutOfFlight(i int) callback {
	c := s.inFlight[i]
	copy(s.inFlight[i:], s.inFlight[i+1:])
	s.inFlight[len(s.inFlight)-1] = callback{}
	return c
}

// placeFor returns the index that a new result takes. Any result can be delivered
// next, so keeping the kinds apart loses no order of events.
func (s *State) placeFor(isRecovery bool) int {
	if i := s.find(recovery); i >= 0 && !isRecovery {
		return i
	}
	return len(s.pending())
}

// SameState reports whether a and b differ at most in their effects.
func SameState(a, b *State) bool {
	return a.gameState == b.gameState && a.Focused == b.Focused && a.alive == b.alive && a.Truth == b.Truth && a.inFlight == b.inFlight && a.untracked == b.untracked
}

// Hash is equal for two states if they are [SameState].
func Hash(s *State) uint64 {
	t := &s.Truth
	h := uint64(s.alive) | uint64(t.Landed)<<8 | uint64(t.Sampled)<<16 | uint64(t.Followed)<<24
	for i, on := range [...]bool{s.Focused, t.Restarted, t.Held, t.FocusHold, t.InMenu, t.Finished, t.UnheardPause} {
		if on {
			h |= 1 << (32 + i)
		}
	}
	h = memo.Mix(s.gameState.hash(input{}), h^uint64(s.untracked)*0x9E3779B97F4A7C15)
	for _, c := range s.pending() {
		h = memo.Mix(h, uint64(c.flags)|uint64(c.pawn)<<8|uint64(c.time)<<16|uint64(c.fees)<<24)
	}
	return h
}
