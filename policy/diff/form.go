package diff

import (
	"fmt"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/bdd"
	"github.com/latebrake-tools/modelcheck/policy"
)

// This file gives a handler a normal form: which steps run, in which order, under which
// facts. Two handlers with the same form do the same.
//
// The form is a decision diagram whose terminals are actions, each with the form of what
// comes after it. It is built from the end of the handler's code to its start. When a step
// is put in front of a form, every test of a fact that the step cannot change is moved
// before it. So each fact is tested as early as it is known, and the form shows neither how
// a handler was divided nor where a condition was written. A latch that the step writes
// has a known value, and is not tested at all. Facts that cannot be lead to bdd.False.

// maxWork bounds the nodes visited for one handler.
const maxWork = 1 << 18

// A normaliser builds the forms of one policy's handlers.
type normaliser struct {
	*bdd.Manager
	side     *side
	possible bdd.Node
	// only, if set, keeps just the steps for which it is true, and those that
	// change a fact on which such a step depends.
	only func(*policy.Step) bool

	done      bdd.Node // the terminal at which a handler ends
	actions   map[bdd.Node]action
	terminals map[action]bdd.Node
}

// An action is a terminal of a form: a step, and what follows it.
type action struct {
	step string
	next bdd.Node
}

// noFact is above every variable of a form.
const noFact = policy.Fact(bdd.Before)

// normalise returns h's form, which means nothing if the normaliser is exhausted.
func (s *side) normalise(h *policy.Handler, only func(*policy.Step) bool) (*normaliser, bdd.Node) {
	n := &normaliser{Manager: bdd.NewManager(maxWork), side: s, possible: bdd.True, only: only, actions: map[bdd.Node]action{}, terminals: map[action]bdd.Node{}}
	n.done = n.NewTerminal()
	if only == nil { // otherwise every kept step would seem to depend on the facts in it
		n.possible = n.Import(possible, s.variable)
	}
	code := lang.CodeOf(h)
	from := make([]bdd.Node, len(code)+1) // the form from each instruction on
	from[len(code)] = n.done
	for i := len(code) - 1; i >= 0 && !n.Exhausted(); i-- {
		in, when := &code[i], bdd.True
		if in.When != nil {
			when = n.Import(in.When.Cond, s.variable)
		}
		then := from[in.Then]
		if !in.Steers() {
			then = n.perform(in.Step, n.If(n.Branch(feeRefused, bdd.False, bdd.True), from[in.Failed], then))
		}
		from[i] = n.If(when, then, from[in.Else])
	}
	return n, n.If(n.possible, from[0], bdd.False)
}

// perform returns the form of doing one step and then next.
func (n *normaliser) perform(step *policy.Step, next bdd.Node) bdd.Node {
	changes := step.Op.Changes()
	changes.Add(feeRefused, step.Op.CanFail())
	if step.Op == policy.Set || step.Op == policy.Clear {
		next = n.Restrict(next, n.side.variable(step.Latch), step.Op == policy.Set)
	}
	if n.only != nil && !n.only(step) && first(n.tested(next, false), changes.Has) == noFact {
		return next
	}
	if first(possible.Support(), changes.Has) != noFact {
		next = n.If(n.possible, next, bdd.False)
	}
	return bdd.Walk(n.Manager, next, func(form bdd.Node, recurse func(bdd.Node) bdd.Node) bdd.Node {
		v, _, _, isTest := n.Top(form)
		if !isTest {
			v = noFact
		} else if changes.Has(v) {
			v = first(n.tested(form, false), func(v policy.Fact) bool { return !changes.Has(v) })
		}
		switch {
		case form == bdd.False || n.Exhausted():
			return bdd.False
		case v == noFact:
			return n.terminal(action{step.Action, form})
		}
		return n.Branch(v, recurse(n.Restrict(form, v, false)), recurse(n.Restrict(form, v, true)))
	})
}

func (n *normaliser) terminal(a action) bdd.Node {
	t, known := n.terminals[a]
	if !known {
		t = n.NewTerminal()
		n.terminals[a], n.actions[t] = t, a
	}
	return t
}

// tested returns the facts that a form tests before its first action or, if deep, anywhere.
func (n *normaliser) tested(form bdd.Node, deep bool) (facts policy.Facts) {
	bdd.Walk(n.Manager, form, func(form bdd.Node, recurse func(bdd.Node) struct{}) (visited struct{}) {
		if v, low, high, isTest := n.Top(form); isTest {
			facts.Add(v, true)
			recurse(low)
			recurse(high)
		} else if a, isAction := n.actions[form]; isAction && deep {
			recurse(a.next)
		}
		return visited
	})
	return facts
}

// first returns the lowest of facts that is wanted, or noFact.
func first(facts policy.Facts, wanted func(policy.Fact) bool) policy.Fact {
	for v := range noFact {
		if facts.Has(v) && wanted(v) {
			return v
		}
	}
	return noFact
}

// fingerprint returns text that two handlers share only if they mean the same:
// the digest of the normal form or, if that is too large, of the steps as they
// are nested. With only, it also returns the facts on which the kept steps depend.
func (s *side) fingerprint(h *policy.Handler, only func(*policy.Step) bool) (string, policy.Facts) {
	n, form := s.normalise(h, only)
	if n.Exhausted() {
		return s.outline(h), allFacts
	}
	return bdd.Walk(n.Manager, form, func(form bdd.Node, recurse func(bdd.Node) string) string {
		if v, low, high, isTest := n.Top(form); isTest {
			return hash(s.name(v), recurse(low), recurse(high))
		}
		if a, isAction := n.actions[form]; isAction {
			return hash(a.step, recurse(a.next))
		}
		return fmt.Sprint(form)
	}), n.tested(form, true)
}

func (s *side) outline(h *policy.Handler) string {
	var parts []string
	for _, step := range h.Steps {
		text := step.Action
		if step.Target != nil {
			text = hash(step.Op.String(), s.outline(step.Target))
		}
		parts = append(parts, text)
		if step.When != nil {
			parts = append(parts, "if", s.digest(s.cond(step.When.Cond)))
		}
	}
	return hash(parts...)
}
