package braking

import (
	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

// A State is the world between two events. It holds no number.
type State struct {
	// The engine.
	CircuitReady, WorldPaused bool
	Pawn                      Pawn
	Healthy                   bool

	// What the game believes.
	Latches            uint16
	Guard              rules.Guard
	MenuOpen, Finished bool
	hasHandle          bool
	Cars               [2]Brakes // indexed by [Driver]
	// Own stands for those variables of a policy with features that can affect the game.
	Own packed.Memory `lasting:"no"`
	// Gates and HUD follow from the fields above.
	Gates game.Gates
	HUD   HUD

	Truth Truth

	Effects Effects `model:"effect"`
}

// A Driver names one of the two cars.
type Driver uint8

// The drivers.
const (
	Player Driver = iota
	Rival
)

// A Pawn says how the possessed pawn stands to the weak handle, which is all that
// a policy can tell of it.
type Pawn uint8

// NoPawn means that the player possesses none.
const NoPawn Pawn = 0

const (
	otherPawn Pawn = iota + 1
	sameAddressPawn
	boundPawn
)

var pawnNames = [...]string{"none", "other", "same_address", "bound"}

// Brakes are what one car remembers, as classes. The HUD shows nothing of the
// rival, so its heat is [Cool] until it is [Fading], and it keeps no estimate.
type Brakes struct {
	Heat     Heat
	Sampling bool // heat counts: the latest frame was valid, and nothing has suspended it
	Estimate Estimate
}

// Truth is what really happened. The environment alone writes it, and no policy
// can read it.
type Truth struct {
	InMenu bool
	// Sampling: the car's latest frame was valid, and nothing has interrupted it.
	Sampling [2]bool
	// Estimate is the most that the player's braking since the latest interruption bears out.
	Estimate Estimate
}

// Effects say what one step did.
type Effects struct {
	Event     Event
	Restarted bool // the step was a restart that got past its career save
	// HeatBefore and HeatAfter are each car's heat around the step, or around its
	// last frame, with a class standing at [Heat.Level]. They are not set by [Drive].
	HeatBefore, HeatAfter [2]float64
	// Driver is the car that a frame was for. Drove: its gate was open.
	Driver Driver
	Drove  bool
	// HookReset: after that, a hook changed a car's heat.
	HookReset bool `lasting:"no"`
	// HookCleared: a run of frames ends with a live estimate, which a hook of one of them would have cleared.
	HookCleared bool `lasting:"no"`

	// The rest is set only by a [Frame] that drove, and is of its last frame.
	Input Input
	// Got is what the policy made of it, and Promised what the game's rules do in
	// their documented order with the promised numbers.
	Got, Promised Outcome

	binding policy.Op // as in game.Turn
}

// An Input is the environment's side of a frame. It has no NaN: see [Motion].
type Input struct {
	DT, ForwardSpeed, Boost float64
	Motion
	Mode                    rules.Handling
	ServiceBrake, Handbrake bool
	// Bad: the velocity is not finite, the heading gives no direction, or the
	// upgrades give no cap.
	Bad bool
	// Earned: the brakes began cold, so all their heat comes from this run of frames.
	Earned bool
}

// Motion is a velocity in cm/s, as seen from the car. A part that is not finite
// is +Inf, so that equal steps have equal effects.
type Motion struct{ Forward, Sideways, Vertical float64 }

// An Outcome is a car after a frame.
type Outcome struct {
	Heat, Multiplier, Resistance float64
	DistanceM                    float64 // the estimate's, if it is live
	Motion
	Sampling, Neutralised bool
	Warns                 bool // the heat is sampled and high enough for the warning
	Estimate              Estimate
}
