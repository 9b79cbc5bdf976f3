// Package game runs a policy's handlers on the game's real rules.
//
// It is the one interpreter of the game's steps. Its world is concrete, with
// a real clock and real counters, and whoever drives it supplies the engine's
// answers: a proof tries them all, and an audit looks for those that explain a log.
package game

import (
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

// A Game is all that a policy can read or change.
type Game struct {
	Guard    rules.Guard
	Latches  uint16 // bit i is the policy's latch i
	MenuOpen bool
	Handle   Pawn // the weak handle
	Race     rules.Race
	Sample   rules.Sample

	// These are only ever compared for equality.
	PlacementTag, RecoveryTag, Epoch uint64

	// The rest belongs to the engine.
	CircuitReady, WorldPaused bool
	Player                    Pawn   // the possessed pawn
	Healthy                   bool   // its physics
	Revision                  uint64 // its teleport revision
}

// A Pawn identifies a car. An ID is never used again, but an Address may be.
// The zero Pawn is none.
type Pawn struct{ ID, Address uint32 }

// Exists reports whether p is a pawn and not none.
func (p Pawn) Exists() bool { return p.ID != 0 }

// A Result reports how a teleport ended.
type Result struct {
	Event    policy.Event // the handler that takes it
	Tag      uint64       // the attempt's, when the move was made
	Verified bool
	Pawn     Pawn // the one that was to move
	// Staged is the copy of the race that was staged before the move, if HasStaged.
	Staged    rules.Race
	HasStaged bool
	penalties int // those of this event that the copy has
}

// Answers are the world's choices during one event. The zero value is a
// teleport that fails and an engine that honours every pause call.
type Answers struct {
	// Refusals has bit i set if the engine refuses the event's pause or unpause
	// call number i. A call that would change nothing is not made.
	Refusals   uint8
	SaveFailed bool // the career save before a restart fails
	Move       Move
	// Late keeps a teleport's result from being handled inside the call.
	Late bool
	// Rounding is for a caller that does not know the clock to its last bit.
	Rounding Rounding
	// Obstacles refuse a fee, whatever the race holds.
	Obstacles Obstacles
}

// Rounding says whether the clock's last bits refuse a fee.
type Rounding uint8

// The answers for Rounding.
const (
	RoundsByClock Rounding = iota // as the rule finds on Game.Race
	RoundsUp                      // they never do
	RoundsDown                    // they do
)

func (r Rounding) charge(race *rules.Race, fee float64) bool {
	if r == RoundsUp {
		return race.Settle(fee)
	}
	return r == RoundsByClock && race.Charge(fee)
}

// A Move is how a teleport goes, if the event makes one.
type Move struct {
	BadTarget    bool // the target is not finite, so the engine is not asked
	Verified     bool // by the policy's verifier
	LosesPhysics bool
}

// Effects say what one event did.
type Effects struct {
	MotorDrove, RivalDrove bool
	Scored                 bool
	Sampled                bool // the checkpoint took a sample
	Neutralised            bool
	Teleported             bool // the engine was asked to move the player's car
	RivalMoved             bool
	RaceReset              bool
	AskedPause             bool
	AskedUnpause           bool
	Refused                bool   // the engine refused a pause or unpause call
	Wiring                 Wiring // what it did to the brakes
}
