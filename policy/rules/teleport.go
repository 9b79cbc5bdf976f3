package rules

import "math"

// Teleport is what the game reads back after it has asked the engine to move a car.
type Teleport struct {
	EngineAccepted bool // the engine's own answer
	ChassisReady   bool // physics is healthy after the move

	TargetPosition, ActualPosition [3]float64 // x, y, z
	TargetRotation, ActualRotation [3]float64 // yaw, pitch, roll

	LinearVelocity, AngularVelocity [3]float64
}

// TeleportDecision is TeleportVerified or the first check that a move failed.
type TeleportDecision uint8

// The teleport decisions, in their order of precedence. Each refusal belongs to
// the check whose bit has the same number.
const (
	TeleportEngineRejected TeleportDecision = iota
	TeleportNonfinitePose
	TeleportPositionMismatch
	TeleportHeadingMismatch
	TeleportOrientationMismatch
	TeleportPhysicsUnavailable
	TeleportNonfiniteMotion
	TeleportResidualMotion
	TeleportVerified
)

var teleportNames = [...]string{
	"engine-rejected", "nonfinite-pose", "position-mismatch", "heading-mismatch", "orientation-mismatch",
	"post-move-physics-unavailable", "nonfinite-post-move-motion", "residual-motion", "verified",
}

// String returns the decision's name in recorded calls, such as "residual-motion".
func (d TeleportDecision) String() string { return nameOf(teleportNames[:], d) }

// TeleportChecks is a set of the verifier's checks.
type TeleportChecks uint8

// The verifier's checks, in the order in which it makes them.
const (
	CheckEngine       TeleportChecks = 1 << iota // the engine accepted the move
	CheckFinitePose                              // the target and the actual pose are finite
	CheckPosition                                // the 3D distance from the target
	CheckHeading                                 // the yaw error
	CheckTilt                                    // the pitch and roll errors
	CheckPhysics                                 // the chassis is ready
	CheckFiniteMotion                            // both velocities are finite
	CheckMotion                                  // the 3D lengths of both velocities
)

// Verifier judges whether a car really landed. Its limits are inclusive, and
// one that is NaN or negative passes nothing.
type Verifier struct {
	PositionCM  float64
	HeadingDeg  float64
	TiltDeg     float64
	LinearCMS   float64
	AngularDegS float64

	// Skip lists checks to leave out, as the game's first verifier did.
	Skip TeleportChecks
}

// GameVerifier returns the verifier with the game's own limits.
func GameVerifier() Verifier {
	return Verifier{PositionCM: 5, HeadingDeg: 2, TiltDeg: 2, LinearCMS: 1, AngularDegS: 1}
}

// Evaluate returns the first check that t fails, or TeleportVerified. Angles
// are compared axis by axis, modulo 360, so two different Euler triples for one
// orientation do not match. A difference or length that overflows fails.
func (v Verifier) Evaluate(t Teleport) TeleportDecision {
	const yaw, pitch, roll = 0, 1, 2
	checks := ^v.Skip
	switch {
	case checks&CheckEngine != 0 && !t.EngineAccepted:
		return TeleportEngineRejected
	case checks&CheckFinitePose != 0 && !t.finitePose():
		return TeleportNonfinitePose
	case checks&CheckPosition != 0 && !within(distance(t.ActualPosition, t.TargetPosition), v.PositionCM):
		return TeleportPositionMismatch
	case checks&CheckHeading != 0 && !t.aligned(yaw, v.HeadingDeg):
		return TeleportHeadingMismatch
	case checks&CheckTilt != 0 && !(t.aligned(pitch, v.TiltDeg) && t.aligned(roll, v.TiltDeg)):
		return TeleportOrientationMismatch
	case checks&CheckPhysics != 0 && !t.ChassisReady:
		return TeleportPhysicsUnavailable
	case checks&CheckFiniteMotion != 0 && !(allFinite(t.LinearVelocity) && allFinite(t.AngularVelocity)):
		return TeleportNonfiniteMotion
	case checks&CheckMotion != 0 && !t.atRest(v.LinearCMS, v.AngularDegS):
		return TeleportResidualMotion
	}
	return TeleportVerified
}

func (t *Teleport) finitePose() bool {
	return allFinite(t.TargetPosition) && allFinite(t.ActualPosition) &&
		allFinite(t.TargetRotation) && allFinite(t.ActualRotation)
}

func (t *Teleport) aligned(axis int, limit float64) bool {
	return within(math.Abs(math.Remainder(t.ActualRotation[axis]-t.TargetRotation[axis], 360)), limit)
}

func (t *Teleport) atRest(linear, angular float64) bool {
	return within(length(t.LinearVelocity), linear) && within(length(t.AngularVelocity), angular)
}
