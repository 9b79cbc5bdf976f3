package game

import "github.com/latebrake-tools/modelcheck/policy"

// This file answers, without running them, what handlers can do.

// EachStep visits, in order, every step that an event could reach if no condition
// were false and nothing ended a handler. Any real run is a subsequence of those.
func EachStep(p *policy.Policy, event policy.Event, visit func(policy.Op)) {
	var walk func(h *policy.Handler)
	walk = func(h *policy.Handler) {
		for _, step := range h.Steps {
			visit(step.Op)
			if result, moves := step.Op.Result(); moves {
				walk(p.On(result))
			} else if step.Target != nil {
				walk(step.Target)
			}
		}
	}
	walk(p.On(event))
}

// Needs reports whether c is false whenever the fact is.
func Needs(c policy.Cond, fact policy.Fact) bool { return c.And(policy.Is(fact).Not()).Never() }

// OnlyIf reports whether h performs none of the chosen steps while the fact is false.
func OnlyIf(fact policy.Fact, h *policy.Handler, chosen func(policy.Op) bool) bool {
	for _, step := range h.Steps {
		guarded := step.When != nil && Needs(step.When.Cond, fact)
		switch {
		case step.Op == policy.Require && guarded:
			return true
		case step.Op == policy.Require || guarded:
		case step.Target != nil && !OnlyIf(fact, step.Target, chosen), step.Target == nil && chosen(step.Op):
			return false
		}
	}
	return true
}

// MovesUnsaved reports whether p might move the car although the career save failed.
func MovesUnsaved(p *policy.Policy) bool {
	return !OnlyIf(policy.CareerSaved, p.On(policy.OnRestart), func(op policy.Op) bool { return op == policy.MoveToGrid })
}

// HandlesMayDiffer reports whether two policies may hold different pawns after an event
// in which each last wrote its handle by the given step: see [Turn.Binding].
func HandlesMayDiffer(a, b policy.Op, before bool) bool { return a != b || a == 0 && before }

// CommitsLate reports whether p can replace the race by a copy from an earlier event.
func CommitsLate(p *policy.Policy) bool {
	return p.Assume.LateRecovery && p.On(policy.OnRecoveryResult).Reaches(policy.CommitStaged)
}
