package rules

import "math"

// Sample says under which circumstances a checkpoint last saw the car. Two
// positions may be joined into a crossing only if all three numbers are still
// the same. The zero value is no sample, and matches nothing.
type Sample struct {
	Taken    bool
	Pawn     uint64 // the pawn's identity
	Revision uint64 // that pawn's count of teleport attempts
	Epoch    uint64 // the session's count of interruptions
}

// SamePawn reports whether the sample was taken of this pawn.
func (s Sample) SamePawn(id uint64) bool { return s.Taken && s.Pawn == id }

// SameRevision reports whether the sample was taken at this teleport revision.
func (s Sample) SameRevision(revision uint64) bool { return s.Taken && s.Revision == revision }

// SameEpoch reports whether the sample was taken in this epoch.
func (s Sample) SameEpoch(epoch uint64) bool { return s.Taken && s.Epoch == epoch }

// Crossing holds the limits on a pass through a checkpoint. Positions are in
// the checkpoint's frame: x through its plane, y across it, z up.
type Crossing struct {
	MinSpeedCMS  float64 // through the plane
	MaxTravelCM  float64 // between two samples, in 3D
	HalfWidthCM  float64
	CentreZCM    float64
	HalfHeightCM float64
}

// GameCrossing returns the game's own limits.
func GameCrossing() Crossing {
	return Crossing{MinSpeedCMS: 150, MaxTravelCM: 1200, HalfWidthCM: 500, CentreZCM: 38, HalfHeightCM: 380}
}

// Crossed reports whether a car went from strictly before the plane to on or
// past it, fast enough, without a jump, and through the opening.
func (c Crossing) Crossed(previous, current [3]float64, speedThrough float64) bool {
	forwards := previous[0] < 0 && current[0] >= 0 && finite(speedThrough) && speedThrough >= c.MinSpeedCMS
	if !forwards || !within(distance(current, previous), c.MaxTravelCM) {
		return false
	}
	share := previous[0] / (previous[0] - current[0])
	y := previous[1] + float64(share*(current[1]-previous[1]))
	z := previous[2] + float64(share*(current[2]-previous[2]))
	return within(math.Abs(y), c.HalfWidthCM) && within(math.Abs(z-c.CentreZCM), c.HalfHeightCM)
}

// Sighting is what a checkpoint sees of the player's car on one tick.
type Sighting struct {
	// Active is false with no pawn, broken physics, an unready circuit, or an inactive game.
	Active                bool
	Pawn, Revision, Epoch uint64
	Position              [3]float64 // in the checkpoint's frame
	Velocity              [2]float64 // through the plane, and across it
}

// Checkpoint is one gate's memory from tick to tick.
type Checkpoint struct {
	Sample   Sample
	Position [3]float64
}

// Observe takes one tick's sighting and reports whether it completes a
// crossing. A sighting that is inactive or not finite forgets the sample, and
// one of another pawn, revision or epoch only replaces it. Whether a crossing
// scores is for the caller to decide.
func (c *Checkpoint) Observe(limits Crossing, s Sighting) bool {
	if !s.Active || !allFinite(s.Position) || !finite(s.Velocity[0]) || !finite(s.Velocity[1]) {
		*c = Checkpoint{}
		return false
	}
	previous := *c
	*c = Checkpoint{Sample{Taken: true, Pawn: s.Pawn, Revision: s.Revision, Epoch: s.Epoch}, s.Position}
	return previous.Sample == c.Sample && limits.Crossed(previous.Position, s.Position, s.Velocity[0])
}
