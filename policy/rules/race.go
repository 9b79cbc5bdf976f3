package rules

import "math"

// MaxGates is the most checkpoints that a lap can have.
const MaxGates = 256

// Race is the clock, the penalty audit, the recovery counter and the progress
// round the circuit. The zero value is a finished race, which refuses everything.
type Race struct {
	Elapsed      float64 // the clock, penalties included
	PenaltyTotal float64 // the part of Elapsed that penalties added

	PenaltyCount int32
	Recoveries   int32
	NextGate     int32
	Laps         int32 // completed
	GateCount    int32
	RequiredLaps int32

	Running bool
}

// NewRace returns a running race at time zero. It clamps gates to 1..MaxGates
// and laps to at least 1.
func NewRace(gates, laps int) Race {
	return Race{
		GateCount:    int32(min(max(gates, 1), MaxGates)),
		RequiredLaps: int32(min(max(laps, 1), math.MaxInt32)),
		Running:      true,
	}
}

// Finished reports whether the race is over. Only Reset changes it then.
func (r Race) Finished() bool { return !r.Running }

// Reset starts the same race again, with the clock and all counts at zero.
func (r *Race) Reset() { *r = NewRace(int(r.GateCount), int(r.RequiredLaps)) }

// Advance adds a frame to the clock of a running race. It ignores a dt that is
// not finite and positive, or that would overflow the clock.
func (r *Race) Advance(dt float64) {
	if r.Running && dt > 0 && dt <= math.MaxFloat64-r.Elapsed {
		r.Elapsed += dt
	}
}

// PassGate scores gate i if it is the next one of a running race. The last gate
// completes a lap, and the last lap finishes the race.
func (r *Race) PassGate(i int) bool {
	if !r.Running || i != int(r.NextGate) {
		return false
	}
	r.NextGate++
	if r.NextGate >= r.GateCount {
		r.NextGate = 0
		r.Laps++
		r.Running = r.Laps < r.RequiredLaps
	}
	return true
}
