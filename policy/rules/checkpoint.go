package rules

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
