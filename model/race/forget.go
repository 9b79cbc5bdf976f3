package race

import (
	"github.com/latebrake-tools/modelcheck/policy"
)

// unread lists the parts of a state that a policy provably never reads again.
// Forgetting them merges states that have the same future, and changes no verdict
// and no trace's length.
type unread struct {
	// oldResults has placement or recovery if that handler does nothing with a
	// result whose tag is not current. A tag never becomes current again.
	oldResults flags
	// copies: no step commits a staged copy that came with a result.
	copies bool
	// The checkpoint gate is shut for a sample of an old epoch, of a dead pawn,
	// or of an old revision. Only that gate reads samples.
	oldEpoch, deadPawn, oldRevision bool
}

func findUnread(p *policy.Policy) unread {
	checkpoint := p.Output(policy.CheckpointGate).Expr.Cond
	u := unread{
		copies:   !p.On(policy.OnRecoveryResult).Reaches(policy.CommitStaged),
		oldEpoch: needs(checkpoint, policy.SampleSameEpoch),
		deadPawn: needs(checkpoint, policy.SampleSamePawn),
	}
	// Another pawn's revision could coincide with the old one.
	u.oldRevision = u.deadPawn && needs(checkpoint, policy.SampleSameRevision)
	if ignoresOld(p.On(policy.OnPlacementResult)) {
		u.oldResults |= placement
	}
	if ignoresOld(p.On(policy.OnRecoveryResult)) {
		u.oldResults |= recovery
	}
	return u
}

// needs reports whether c is false whenever the fact is.
func needs(c policy.Cond, fact policy.Fact) bool { return c.And(policy.Is(fact).Not()).Never() }

// ignoresOld reports whether h performs no step unless current_attempt holds.
func ignoresOld(h *policy.Handler) bool {
	for _, step := range h.Steps {
		guarded := step.When != nil && needs(step.When.Cond, policy.CurrentAttempt)
		switch {
		case step.Op == policy.Require && guarded:
			return true
		case step.Op != policy.Require && !guarded:
			return false
		}
	}
	return true
}

func (m *Model) forget(s *State) {
	u := &m.unread
	if at := s.sample; at.oldEpoch && u.oldEpoch || at.pawn == dead && u.deadPawn || at.oldRevision && u.oldRevision {
		s.sample = sample{}
	}
	for i := range s.pending() {
		c := &s.inFlight[i]
		if c.flags&u.oldResults != 0 && c.flags&(current|awaited) == 0 {
			*c = callback{flags: c.flags & (placement | recovery)}
		} else if u.copies {
			c.time, c.fees = 0, 0
		}
	}
}
