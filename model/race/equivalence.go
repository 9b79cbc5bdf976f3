package race

import (
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/latebrake/environment"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/policy"
)

// Same reports whether two policies mean the same to the race: they differ only in
// how they are written, or in the brakes. Each property then has the same verdict
// under both. It is quick, and false where it cannot tell.
func Same(a, b *policy.Policy) bool {
	for e := Tick; e < eventCount; e++ {
		if !sameOn(e, a, b) {
			return false
		}
	}
	return sameWorld(a, b) && sameGates(a, b)
}

// sameWorld reports whether states and properties mean the same under a and b.
func sameWorld(a, b *policy.Policy) bool {
	return a.Features == nil && b.Features == nil && a.Assume == b.Assume && a.Promises == b.Promises && slices.Equal(a.Latches, b.Latches) &&
		slices.EqualFunc(a.Invariants, b.Invariants, func(x, y *policy.Gate) bool {
			return x.Name == y.Name && x.Expr.Cond.Equal(y.Expr.Cond) && x.Expr.OfState() == y.Expr.OfState()
		})
}

func sameGates(a, b *policy.Policy) bool {
	for gate := range policy.CheckpointGate + 1 {
		if !a.Output(gate).Expr.Cond.Equal(b.Output(gate).Expr.Cond) {
			return false
		}
	}
	return true
}

// sameOn reports whether a and b go through the same steps for e.
func sameOn(e Event, a, b *policy.Policy) bool {
	same := func(on policy.Event) bool { return sameSteps(a.On(on), b.On(on)) }
	switch on := kinds[e].handler; {
	case a.Fee() != b.Fee():
		return false
	case e == Deliver:
		return same(policy.OnPlacementResult) && same(policy.OnRecoveryResult)
	case e == AbortedRestart && (game.ActsUnsaved(a) || game.ActsUnsaved(b)): // a step on the brakes counts there
		return false
	case on == policy.OnRestart:
		return same(on) && same(policy.OnPlacementResult) && a.Verifier() == b.Verifier()
	case on == policy.OnRecover:
		return same(on) && same(policy.OnRecoveryResult) && a.Verifier() == b.Verifier()
	default:
		return on == environment.NoHandler || same(on)
	}
}

func sameSteps(a, b *policy.Handler) bool {
	return slices.EqualFunc(raceSteps(a), raceSteps(b), func(x, y policy.Step) bool {
		return environment.SameStep(x, y) && (x.Target == nil || sameSteps(x.Target, y.Target))
	})
}

// raceSteps returns the steps of h without those that touch only the brakes.
func raceSteps(h *policy.Handler) []policy.Step {
	return slices.DeleteFunc(slices.Clone(h.Steps), func(step policy.Step) bool {
		switch step.Op {
		case policy.SuspendHeat, policy.ResetHeat, policy.ClearEstimate, policy.SuspendRivalHeat, policy.ResetRivalHeat:
			return true
		case policy.Run:
			return len(raceSteps(step.Target)) == 0
		}
		return false
	})
}

// Retraces reports whether p, in place of m's policy, would respond just as that did
// in every game state that a search of m has met. If the search was complete, p then
// has the very same states and steps, the brakes aside: it behaves alike, and gets the
// same verdicts. That takes far less than a search. It is false where it cannot tell.
//
// No search of m may be running.
func (m *Model) Retraces(p *policy.Policy) bool {
	if !m.recordsEnoughFor(p) || !sameWorld(m.policy, p) {
		return false
	}
	// Both need every choice that matters to either, and the same forgetting.
	own := New(m.policy, Options{Beside: p})
	other := own.Beside()
	own.deadVars, other.deadVars = m.deadVars, m.deadVars
	if !slices.Equal(own.initial(), other.initial()) {
		return false
	}
	var doubtful []int // the choices to try
	gatesAgree, listed := sameGates(m.policy, p), map[choice]bool{}
	for i, a := range own.actions {
		if c := a.asTheGameSees(); !listed[c] && !(gatesAgree && sameOn(c.event, m.policy, p)) {
			doubtful, listed[c] = append(doubtful, i), true
		}
	}
	for _, row := range m.responses.rows {
		var met [eventCount]bool
		for i := range m.actions {
			if row.cached(&m.actions[i]) != nil {
				met[m.actions[i].event] = true
			}
		}
		for _, i := range doubtful {
			if !met[own.actions[i].event] {
				continue
			}
			was := own.respond(&action{choice: own.actions[i].choice}, &row.gameState, row.input)
			is := other.respond(&action{choice: other.actions[i].choice}, &row.gameState, row.input)
			is.effects.Wiring, is.effects.binding = was.effects.Wiring, was.effects.binding
			if is != was {
				return false
			}
		}
	}
	return true
}

// recordsEnoughFor reports whether m's responses are all there, and forget nothing that p needs.
func (m *Model) recordsEnoughFor(p *policy.Policy) bool {
	return !m.options.Unreduced && !m.responses.full.Load() && findDeadVars(p).covers(m.deadVars) && feeFloor(p) >= m.minFeeGap
}

// asTheGameSees returns c without the parts that reach the game only through its
// game state and its input.
func (c choice) asTheGameSees() choice {
	c.pawn, c.addressOf, c.result, c.stale, c.time, c.fees = 0, 0, 0, 0, gapChoice{}, gapChoice{}
	c.options &^= again | sameAddress | broken
	return c
}
