package game

import (
	"maps"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/policy"
)

// This file answers, without running them, what handlers can do.

// EachStep visits, in order, every step that the handler h of an event could reach if no condition
// were false and nothing ended a handler. Any real run is a subsequence of those.
func EachStep(p *policy.Policy, h *policy.Handler, visit func(policy.Op)) {
	for _, in := range lang.CodeOf(h) {
		visit(in.Op)
		if result, moves := in.Op.Result(); moves {
			EachStep(p, p.On(result), visit)
		}
	}
}

// Needs reports whether c is false whenever the fact is.
func Needs(c policy.Cond, fact policy.Fact) bool { return c.And(policy.Is(fact).Not()).Never() }

// OnlyIf reports whether h performs none of the chosen steps while the fact is false.
func OnlyIf(fact policy.Fact, h *policy.Handler, chosen func(policy.Op) bool) bool {
	code := lang.CodeOf(h)
	reached := make([]bool, len(code)+1)
	reached[0] = true
	for i, in := range code {
		runs := reached[i] && (in.When == nil || !Needs(in.When.Cond, fact))
		if runs && !in.Steers() && chosen(in.Op) {
			return false
		}
		reached[in.Then] = reached[in.Then] || runs
		reached[in.Else] = reached[in.Else] || reached[i]
	}
	return true
}

// Reads reports whether a condition in h, or in a handler that it runs, depends on the fact.
func Reads(h *policy.Handler, fact policy.Fact) bool {
	return slices.ContainsFunc(lang.CodeOf(h), func(in lang.Instruction[policy.Op]) bool { return in.When != nil && DependsOn(in.When, fact) })
}

// DependsOn reports whether e depends on the fact, after a step or before it.
func DependsOn(e *policy.Expr, fact policy.Fact) bool {
	if e.Kind == lang.OutlineExpr {
		return slices.ContainsFunc(e.Args, func(read *policy.Expr) bool { return DependsOn(read, fact) })
	}
	after := e.Cond.Support()
	before := after.Before()
	return after.Has(fact) || before.Has(fact)
}

// MostSteps returns the most steps with one of ops that an event can go through.
func MostSteps(p *policy.Policy, h *policy.Handler, ops ...policy.Op) int {
	code := lang.CodeOf(h)
	most := make([]int, len(code)+1) // from each instruction on
	for i, in := range slices.Backward(code) {
		own := 0
		if result, moves := in.Op.Result(); moves {
			own = MostSteps(p, p.On(result), ops...)
		} else if slices.Contains(ops, in.Op) {
			own = 1
		}
		most[i] = max(own+most[in.Then], most[in.Else])
	}
	return most[0]
}

// Refusals returns the values of [Answers.Refusals] that an event can use up, from a world
// that is paused or not. It takes each condition as both true and false, so it may list a
// value that no state brings about, but misses none.
func Refusals(p *policy.Policy, h *policy.Handler, paused bool) (sets []uint8) {
	for end := range pauseStates(p, h, pauseSet{{paused: paused}: true}) {
		sets = append(sets, end.refusals)
	}
	slices.Sort(sets)
	return slices.Compact(sets)
}

// A pauseState is how far an event has got with the engine's pause.
type pauseState struct {
	paused          bool
	calls, refusals uint8
}

type pauseSet map[pauseState]bool

// pauseStates returns those in which an event can end, given those in which it begins.
func pauseStates(p *policy.Policy, h *policy.Handler, start pauseSet) pauseSet {
	code := lang.CodeOf(h)
	at := make([]pauseSet, len(code)+1)
	for i := range at {
		at[i] = pauseSet{}
	}
	maps.Copy(at[0], start)
	for i, in := range code {
		if in.When != nil {
			maps.Copy(at[in.Else], at[i])
		}
		if result, moves := in.Op.Result(); moves { // the result may also come later
			maps.Copy(at[in.Then], pauseStates(p, p.On(result), at[i]))
		}
		for s := range at[i] {
			if in.Op == policy.PauseWorld && !s.paused || in.Op == policy.UnpauseWorld && s.paused {
				at[in.Then][pauseState{!s.paused, s.calls + 1, s.refusals}] = true
				s = pauseState{s.paused, s.calls + 1, s.refusals | 1<<s.calls}
			}
			at[in.Then][s], at[in.Failed][s] = true, true
		}
	}
	return at[len(code)]
}

// ActsUnsaved reports whether p might carry out a step although the career save failed.
func ActsUnsaved(p *policy.Policy) bool {
	return !OnlyIf(policy.CareerSaved, p.On(policy.OnRestart), func(policy.Op) bool { return true })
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
