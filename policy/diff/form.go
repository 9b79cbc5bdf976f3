package diff

import (
	"fmt"
	"slices"

	"github.com/latebrake-tools/modelcheck/policy"
)

var (
	guardFacts  = []policy.Fact{policy.GuardInitial, policy.GuardAwaiting, policy.GuardRejected, policy.GuardVerified}
	handleFacts = []policy.Fact{policy.SameAddress, policy.SamePawn}
)

// changes lists the facts that each step can change for the steps after it. A
// step that is not listed, such as a move with its result, can change them all.
var changes = map[policy.Op][]policy.Fact{
	policy.RequestPlacement: append([]policy.Fact{policy.CurrentAttempt}, guardFacts...),
	policy.Acknowledge:      guardFacts, policy.AssumePlaced: guardFacts, policy.ResetGuard: guardFacts,
	policy.ForgetPawn: handleFacts, policy.BindMovedPawn: handleFacts, policy.BindPossessedPawn: handleFacts,
	policy.ResetRace: {policy.Finished}, policy.CommitStaged: {policy.Finished},
	policy.StageFee: {feeRefused}, policy.ChargeFee: {feeRefused},
	policy.NewRecoveryTag: {policy.CurrentAttempt},
	policy.PauseWorld:     {policy.WorldPaused}, policy.UnpauseWorld: {policy.WorldPaused},
	policy.OpenMenu: {policy.MenuOpen}, policy.CloseMenu: {policy.MenuOpen},

	policy.Set: nil, policy.Clear: nil, // their latch has a known value afterwards
	policy.SettleFee: nil, policy.MoveRival: nil, policy.NewEpoch: nil, policy.NewRevision: nil,
	policy.ForgetSample: nil, policy.Neutralise: nil,
	policy.SuspendHeat: nil, policy.ResetHeat: nil, policy.ClearEstimate: nil,
	policy.SuspendRivalHeat: nil, policy.ResetRivalHeat: nil,
	policy.SampleHeat: nil, policy.SampleEstimate: nil, policy.CapSpeed: nil, policy.LimitReverse: nil,
}

// A former works out the normal form of handlers: which steps run, in which
// order, under which facts. Each fact is decided as early as it is known, so the
// form does not show how a handler was divided, nor where a condition was written.
type former struct {
	*diagram
	side     *side
	possible ref
	// only, if set, keeps just the steps for which it is true, and those that
	// change a fact on which such a step depends.
	only func(*policy.Step) bool
}

// form returns h's normal form. ok is false if that is too large to work out.
func (d *diagram) form(s *side, h *policy.Handler, only func(*policy.Step) bool) (form ref, ok bool) {
	d.work = 0
	f := former{d, s, yes, only}
	if only == nil { // otherwise every kept step would seem to depend on the facts in it
		f.possible = d.test(possible, s.variable)
	}
	form = d.choose(f.possible, f.handler(h, done), no)
	return form, !d.spent()
}

// handler returns the form of running h and then after.
func (f *former) handler(h *policy.Handler, after ref) ref {
	next := after
	for i := len(h.Steps) - 1; i >= 0 && !f.spent(); i-- {
		step, when := &h.Steps[i], yes
		if step.When != nil {
			when = f.test(step.When.Cond, f.side.variable)
		}
		switch step.Op {
		case policy.Require:
			next = f.choose(when, next, after)
		case policy.Run:
			next = f.choose(when, f.handler(step.Target, next), next)
		case policy.SwitchTo:
			next = f.choose(when, f.handler(step.Target, after), next)
		case policy.StageFee, policy.ChargeFee:
			refused := f.add(node{fact: feeRefused, low: no, high: yes})
			next = f.choose(when, f.perform(step, f.choose(refused, after, next)), next)
		default:
			next = f.choose(when, f.perform(step, next), next)
		}
	}
	return next
}

// perform returns the form of doing one step and then next.
func (f *former) perform(step *policy.Step, next ref) ref {
	listed, known := changes[step.Op]
	changed := func(v policy.Fact) bool { return !known || slices.Contains(listed, v) }
	if step.Op == policy.Set || step.Op == policy.Clear {
		next = f.given(next, f.side.variable(step.Latch), step.Op == policy.Set)
	}
	if f.only != nil && !f.only(step) && first(f.reads(next, false), changed) == last {
		return next
	}
	if first(possible.Support(), changed) != last {
		next = f.choose(f.possible, next, no)
	}
	return memoized(f.diagram, func(r ref, recurse func(ref) ref) ref {
		v := f.nodes[r].fact
		if v != last && changed(v) {
			v = first(f.reads(r, false), func(v policy.Fact) bool { return !changed(v) })
		}
		switch {
		case r == no || f.spent():
			return no
		case v == last:
			return f.add(node{fact: last, action: step.Action, high: r})
		}
		return f.add(node{fact: v, low: recurse(f.given(r, v, false)), high: recurse(f.given(r, v, true))})
	})(next)
}

// first returns the lowest of facts that is wanted, or last.
func first(facts policy.Facts, wanted func(policy.Fact) bool) policy.Fact {
	for v := range last {
		if facts.Has(v) && wanted(v) {
			return v
		}
	}
	return last
}

// fingerprint returns text that two handlers share only if they mean the same:
// the digest of the normal form or, if that is too large, of the steps as they
// are nested. With only, it also returns the facts on which the kept steps depend.
func (s *side) fingerprint(h *policy.Handler, only func(*policy.Step) bool) (string, policy.Facts) {
	d := newDiagram()
	form, ok := d.form(s, h, only)
	if !ok {
		return s.outline(h), policy.Facts{^uint64(0), ^uint64(0)}
	}
	return memoized(d, func(r ref, recurse func(ref) string) string {
		n := d.nodes[r]
		switch {
		case r <= done:
			return fmt.Sprint(r)
		case n.fact == last:
			return hash(n.action, recurse(n.high))
		}
		return hash(s.name(n.fact), recurse(n.low), recurse(n.high))
	})(form), d.reads(form, true)
}

func (s *side) outline(h *policy.Handler) string {
	var parts []string
	for _, step := range h.Steps {
		action := step.Action
		if step.Target != nil {
			action = hash(step.Op.String(), s.outline(step.Target))
		}
		if parts = append(parts, action); step.When != nil {
			parts = append(parts, "if", s.digest(s.cond(step.When.Cond)))
		}
	}
	return hash(parts...)
}
