package race

import (
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/policy"
)

// deadVars lists the dead variables: the parts of a state that a policy provably never
// reads again. They are found from the policy's conditions, before the search, and cleared
// in each step. That merges states with the same future, so it changes no verdict and no
// trace's length. No field shows a part that may have been cleared.
type deadVars struct {
	placement, recovery deadResultVars
	// addresses: nothing depends on same_address, so a dead pawn is as good as none.
	addresses bool
	// The checkpoint gate is shut for a sample of an old epoch, of a dead pawn,
	// or of an old revision. Only that gate reads samples.
	oldEpoch, deadPawn, oldRevision bool
}

// deadResultVars is what the handler of one kind of result does not read.
type deadResultVars struct {
	old     bool // it does nothing unless the tag is current, which an old one never is again
	failure bool // it does nothing unless the move was verified
	tag     bool // no condition reads current_attempt
	// The payload is a placement's pawn, or the way in which a recovery's staged
	// copy differs from the live race.
	payload, payloadOfFailure bool
}

func findDeadVars(p *policy.Policy) deadVars {
	checkpoint := p.Output(policy.CheckpointGate).Expr.Cond
	u := deadVars{
		placement: findDeadResultVars(p.On(policy.OnPlacementResult), policy.BindMovedPawn),
		recovery:  findDeadResultVars(p.On(policy.OnRecoveryResult), policy.CommitStaged),
		addresses: !slices.ContainsFunc(p.Handlers, func(h *policy.Handler) bool { return game.Reads(h, policy.SameAddress) }) &&
			!slices.ContainsFunc(slices.Concat(p.Gates, p.Invariants), func(g *policy.Gate) bool { return mentions(g.Expr, policy.SameAddress) }),
		oldEpoch: game.Needs(checkpoint, policy.SampleSameEpoch),
		deadPawn: game.Needs(checkpoint, policy.SampleSamePawn),
	}
	if p.Features != nil {
		u.addresses = !readsAnywhere(p.Features, policy.SameAddress)
	}
	// Another pawn's revision could coincide with the old one.
	u.oldRevision = u.deadPawn && game.Needs(checkpoint, policy.SampleSameRevision)
	return u
}

func findDeadResultVars(h *policy.Handler, readsPayload policy.Op) deadResultVars {
	anyStep := func(policy.Op) bool { return true }
	return deadResultVars{
		old:              game.OnlyIf(policy.CurrentAttempt, h, anyStep),
		failure:          game.OnlyIf(policy.Verified, h, anyStep),
		tag:              !game.Reads(h, policy.CurrentAttempt),
		payload:          !h.Reaches(readsPayload),
		payloadOfFailure: game.OnlyIf(policy.Verified, h, func(op policy.Op) bool { return op == readsPayload }),
	}
}

// keepAddresses forgets no pawn, so that two policies in lockstep know the same addresses.
func (u *deadVars) keepAddresses() { u.addresses, u.placement = false, deadResultVars{} }

// covers reports whether u forgets all that v does.
func (u deadVars) covers(v deadVars) bool {
	own, theirs := u.list(), v.list()
	for i := range own {
		if theirs[i] && !own[i] {
			return false
		}
	}
	return true
}

func (u deadVars) list() []bool {
	all := []bool{u.addresses, u.oldEpoch, u.deadPawn, u.oldRevision}
	for _, r := range []deadResultVars{u.placement, u.recovery} {
		all = append(all, r.old, r.failure, r.tag, r.payload, r.payloadOfFailure)
	}
	return all
}

// mentions reports whether e or a part of it depends on the fact. The whole may not
// where an invariant's premise does.
func mentions(e *policy.Expr, fact policy.Fact) bool {
	return game.DependsOn(e, fact) || slices.ContainsFunc(e.Args, func(part *policy.Expr) bool { return mentions(part, fact) })
}

func (u *deadVars) clearGame(s *gameState) {
	if at := s.sample; at.oldEpoch && u.oldEpoch || at.pawn == dead && u.deadPawn || at.oldRevision && u.oldRevision {
		s.sample = sample{}
	}
	if u.addresses && s.Handle&dead != 0 {
		s.Handle = 0
	}
}

func (u *deadVars) clearResults(s *State) {
	for i := range s.pending() {
		u.clearResult(&s.inFlight[i])
	}
}

func (u *deadVars) clearResult(c *callback) {
	r := &u.placement
	if c.is(recovery) {
		r = &u.recovery
	}
	if r.old && !c.is(current) || r.failure && !c.is(verified) {
		*c = callback{flags: c.flags & (placement | recovery | awaited | landed | hasRoom)}
		if !c.is(awaited) { // nothing can come of it, so it is not judged either
			c.flags &^= landed
		}
	}
	if r.payload || r.payloadOfFailure && !c.is(verified) || u.addresses && c.pawn&dead != 0 {
		c.pawn, c.time, c.fees = 0, 0, 0
	}
	if r.tag {
		c.flags &^= current
	}
}
