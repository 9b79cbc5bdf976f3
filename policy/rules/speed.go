package rules

const (
	// MinHeading is the shortest planar heading that still gives a direction.
	MinHeading = 0.01
	// ReverseSlack is how far past its cap a reverse speed may be and stay
	// unchanged, so that rounding does not limit a limited velocity again.
	ReverseSlack = 1e-7
)

// Handling is the player's choice of driving model. The zero value is the stricter one.
type Handling uint8

// The handling modes.
const (
	Simulation Handling = iota
	Arcade
)

var handlingNames = [...]string{"simulation", "arcade"}

// String returns "simulation" or "arcade".
func (h Handling) String() string { return nameOf(handlingNames[:], h) }

// SpeedLimits holds the speed caps of both handling modes.
type SpeedLimits struct {
	ArcadeForwardCMS, SimulationForwardCMS float64 // before upgrades and nitro
	ArcadeReverseCMS, SimulationReverseCMS float64 // whatever the upgrades
}

// GameSpeedLimits returns the game's own caps.
func GameSpeedLimits() SpeedLimits {
	return SpeedLimits{
		ArcadeForwardCMS: 6500, SimulationForwardCMS: 5400,
		ArcadeReverseCMS: 1350, SimulationReverseCMS: 1000,
	}
}

// Forward returns the overall speed cap of a mode, before upgrades and nitro.
func (l SpeedLimits) Forward(mode Handling) float64 {
	if mode == Arcade {
		return l.ArcadeForwardCMS
	}
	return l.SimulationForwardCMS
}

// Reverse returns the cap on the backward speed in a mode.
func (l SpeedLimits) Reverse(mode Handling) float64 {
	if mode == Arcade {
		return l.ArcadeReverseCMS
	}
	return l.SimulationReverseCMS
}

// Limited is a velocity after a speed limit. The zero value is the answer to
// bad input: not valid and at rest, and the pawn then neutralises the car.
type Limited struct {
	Velocity [3]float64
	Valid    bool
	Limited  bool // the limit changed the velocity
}

// Apply limits a velocity as the end of a pawn's tick does: CapForward, then
// LimitReverse.
func (l SpeedLimits) Apply(mode Handling, boost float64, velocity [3]float64, heading [2]float64) Limited {
	capped := l.CapForward(mode, boost, velocity)
	if !capped.Valid {
		return Limited{}
	}
	result := l.LimitReverse(mode, capped.Velocity, heading)
	result.Limited = result.Valid && (result.Limited || capped.Limited)
	return result
}

// CapForward shortens the planar velocity to the mode's overall cap times
// boost, which stands for upgrades and nitro and is 1 for a stock car. It keeps
// the direction and the vertical velocity.
func (l SpeedLimits) CapForward(mode Handling, boost float64, velocity [3]float64) Limited {
	limit, speed := l.Forward(mode)*boost, Hypot(velocity[0], velocity[1])
	if !(boost > 0 && limit > 0 && finite(limit) && finite(speed) && finite(velocity[2])) {
		return Limited{}
	}
	if speed <= limit {
		return Limited{Velocity: velocity, Valid: true}
	}
	velocity[0] = velocity[0] / speed * limit
	velocity[1] = velocity[1] / speed * limit
	return Limited{Velocity: velocity, Valid: true, Limited: true}
}

// LimitReverse caps the part of a velocity that points against the heading,
// whatever caused it, and keeps the sideways and vertical parts. The heading
// may have any length from 0.01 up.
func (l SpeedLimits) LimitReverse(mode Handling, velocity [3]float64, heading [2]float64) Limited {
	limit, size := l.Reverse(mode), Hypot(heading[0], heading[1])
	if !(limit >= 0 && size >= MinHeading && finite(size) && finite(Hypot(velocity[0], velocity[1])) && finite(velocity[2])) {
		return Limited{}
	}
	x, y := heading[0]/size, heading[1]/size
	along := float64(velocity[0]*x) + float64(velocity[1]*y)
	if !finite(along) {
		return Limited{}
	}
	if along >= -limit-ReverseSlack {
		return Limited{Velocity: velocity, Valid: true}
	}
	excess := -limit - along
	velocity[0] += float64(x * excess)
	velocity[1] += float64(y * excess)
	if !allFinite(velocity) {
		return Limited{}
	}
	return Limited{Velocity: velocity, Valid: true, Limited: true}
}
