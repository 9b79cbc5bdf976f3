package rules

import "math"

const (
	metresPerCM  = 0.01
	feetPerMetre = 3.280839895
	// maxConfirmedS bounds the confirmed time of a very long braking run.
	maxConfirmedS = 300
)

// EstimateModel holds the numbers of the braking-distance estimate. Every range
// is inclusive.
type EstimateModel struct {
	MinFrameS, MaxFrameS     float64
	MinSpeedCMS, MaxSpeedCMS float64 // planar speed

	MinForwardShare float64 // of the planar speed; less is a slide or reverse
	ForwardSlackCMS float64 // how far the forward speed may read above the planar speed

	MinDecelerationCMS2, MaxDecelerationCMS2 float64 // outside them it is no plausible braking
	SmoothingS                               float64 // the time constant of the deceleration's filter

	MinPairs      int32   // plausible pairs of frames in a row before an estimate shows
	MinConfirmedS float64 // and the time that they must cover
	MaxDistanceM  float64
}

// GameEstimate returns the game's own numbers.
func GameEstimate() EstimateModel {
	return EstimateModel{
		MinFrameS: 0.001, MaxFrameS: 0.25, MinSpeedCMS: 900, MaxSpeedCMS: 10000,
		MinForwardShare: 0.88, ForwardSlackCMS: 5,
		MinDecelerationCMS2: 75, MaxDecelerationCMS2: 2000, SmoothingS: 0.22,
		MinPairs: 3, MinConfirmedS: 0.12, MaxDistanceM: 2000,
	}
}

// EstimateFrame is one frame's reading.
type EstimateFrame struct {
	DT           float64
	PlanarSpeed  float64
	ForwardSpeed float64 // negative in reverse
	Braking      bool    // the service brake or the handbrake is held
}

// BrakeEstimate projects the stopping distance from the deceleration just
// observed. The zero value has no baseline and shows nothing.
type BrakeEstimate struct {
	Speed     float64 // the latest planar speed
	Smoothed  float64 // the filtered deceleration, in cm/s²
	Confirmed float64 // the time that the pairs cover
	Pairs     int32

	HasBaseline bool
	Live        bool // there is an estimate to show
}

// Clear forgets everything, the baseline too. Suspending and resetting are both this.
func (e *BrakeEstimate) Clear() { *e = BrakeEstimate{} }

// Observe takes one frame and reports whether it made a plausible pair with the
// frame before. The first plausible frame only sets the baseline. An implausible
// frame, pair or distance clears, and does not itself become the baseline.
func (e *BrakeEstimate) Observe(m EstimateModel, f EstimateFrame) bool {
	if !m.plausible(f) {
		e.Clear()
		return false
	}
	if !e.HasBaseline {
		*e = BrakeEstimate{Speed: f.PlanarSpeed, HasBaseline: true}
		return false
	}
	deceleration := (e.Speed - f.PlanarSpeed) / f.DT
	e.Speed = f.PlanarSpeed
	if e.Pairs == 0 {
		e.Smoothed = deceleration
	} else {
		e.Smoothed += float64(f.DT / (m.SmoothingS + f.DT) * (deceleration - e.Smoothed))
	}
	if !between(deceleration, m.MinDecelerationCMS2, m.MaxDecelerationCMS2) || !between(e.projection(), 0, m.MaxDistanceM) {
		e.Clear()
		return false
	}
	e.Pairs = min(e.Pairs, math.MaxInt32-1) + 1
	e.Confirmed = min(maxConfirmedS, e.Confirmed+f.DT)
	e.Live = e.Pairs >= m.MinPairs && e.Confirmed >= m.MinConfirmedS
	return true
}

func (m *EstimateModel) plausible(f EstimateFrame) bool {
	return f.Braking && f.DT > 0 &&
		between(f.DT, m.MinFrameS, m.MaxFrameS) &&
		between(f.PlanarSpeed, m.MinSpeedCMS, m.MaxSpeedCMS) &&
		between(f.ForwardSpeed, f.PlanarSpeed*m.MinForwardShare, f.PlanarSpeed+m.ForwardSlackCMS)
}

func between(x, low, high float64) bool { return x >= low && within(x, high) }

func (e BrakeEstimate) projection() float64 {
	return metresPerCM * e.Speed * e.Speed / (2 * e.Smoothed)
}

// DistanceM returns the stopping distance at the current rate, or 0 unless live.
func (e BrakeEstimate) DistanceM() float64 {
	if !e.Live {
		return 0
	}
	return e.projection()
}

// DecelerationMS2 returns the filtered deceleration in m/s², or 0 unless live.
func (e BrakeEstimate) DecelerationMS2() float64 {
	if !e.Live {
		return 0
	}
	return e.Smoothed * metresPerCM
}

// Readout returns the distance that the HUD shows, in feet for a player who
// chose mph and otherwise in metres, and whether it shows one at all.
func (e BrakeEstimate) Readout(h HUD) (distance float64, shown bool) {
	switch {
	case !e.Live || h.Compact:
		return 0, false
	case h.MPH:
		return e.DistanceM() * feetPerMetre, true
	}
	return e.DistanceM(), true
}
