// Package diff compares two policies by what they mean, not by how they are
// written, and gives a policy a digest that a refactoring keeps.
//
// It only reads the policies. Where it finds no edit, the two behave alike. The
// reverse does not hold: an edit may concern a state that cannot be reached.
//
// Gates and conditions are compared as decision diagrams, and handlers by the normal form
// of form.go. steps.go and cases.go put the differences into words. weaken.go picks those
// that loosen the check, and proxy.go the changes that get round an invariant. patch.go
// cuts the text of a change into edits that can be tried one without another. features.go
// is for policies that have features.
package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/policy"
)

// An Edit is one difference between two policies.
type Edit struct {
	Kind    string // "number", "gate", "step", "invariant" or "waiver"; with features, also "type", "variable", "event", "call", "order", "excuse" or "file"
	Subject string // a key, such as "gates.motor"
	Message string // a sentence that stands alone
	Details []string
	At      *model.Span // in the candidate; nil if nothing there stands for it
}

// A Comparison is a base policy and a candidate that is to replace it.
type Comparison struct {
	old, new *side
	// The gates that the game reads, and the events, whose meaning differs.
	outputs []policy.Output
	events  []policy.Event
	// The candidate's decisions, and the base's in terms of each proxy, once needed.
	decided          decisions
	decisionsByProxy map[string]decisions
	// features is nil unless one of the two has some. The sides then have only their Policy.
	features *features
}

// Compare returns the comparison of two policies. It is for one goroutine.
func Compare(base, candidate *policy.Policy) *Comparison {
	if base.Features != nil || candidate.Features != nil {
		return compareFeatures(base, candidate)
	}
	c := &Comparison{old: newSide(renameLatches(base, candidate), candidate.Latches), new: newSide(candidate, candidate.Latches)}
	for i := range words.Outputs {
		if o := policy.Output(i); !c.sameCondition(c.old.Output(o).Expr, c.new.Output(o).Expr) {
			c.outputs = append(c.outputs, o)
		}
	}
	for i := range words.Events {
		if e := policy.Event(i); !c.sameHandler(c.old.On(e), c.new.On(e)) {
			c.events = append(c.events, e)
		}
	}
	return c
}

func (c *Comparison) sameCondition(old, new *policy.Expr) bool {
	return old != nil && new != nil && c.old.cond(old.Cond).Equal(new.Cond) || c.old.when(old).Equal(c.new.when(new))
}

func (c *Comparison) sameHandler(old, new *policy.Handler) bool {
	if c.old.outline(old) == c.new.outline(new) {
		return true
	}
	before, _ := c.old.fingerprint(old, nil)
	after, _ := c.new.fingerprint(new, nil)
	return before == after
}

// Edits returns all that differs in meaning: nothing for a pure refactoring.
func (c *Comparison) Edits() []Edit {
	if c.features != nil {
		return slices.Concat(c.numbers(), c.checks(), c.features.edits())
	}
	edits := slices.Concat(c.numbers(), c.checks(), c.gates())
	for _, e := range c.events {
		edits = append(edits, c.steps(e)...)
	}
	return append(edits, c.invariants()...)
}

// SameRules reports whether the two give the game the same numbers, gates and
// steps. They may still differ in what they assume and promise.
func (c *Comparison) SameRules() bool {
	if f := c.features; f != nil && (f.fault != nil || !f.SameBehaviour()) {
		return false
	}
	return len(c.outputs)+len(c.events)+len(c.checks()) == 0 &&
		!slices.ContainsFunc(c.numbers(), func(e Edit) bool { return !judges(e.Subject) })
}

// judges reports whether a setting belongs to the check and not to the game.
func judges(key string) bool {
	return tableOf(key) == policy.AssumeTable || tableOf(key) == policy.PromiseTable
}

func (c *Comparison) numbers() []Edit {
	var edits []Edit
	for _, s := range words.Settings {
		if before, after := s.Value(c.old.Policy), s.Value(c.new.Policy); before != after {
			edits = append(edits, c.edit("number", s.Key, "%s goes from %s to %s.", s.Key, before, after))
		}
	}
	return edits
}

func (c *Comparison) checks() []Edit {
	var edits []Edit
	before, after := checks(c.old.Policy), checks(c.new.Policy)
	for _, check := range words.Checks {
		if was, is := slices.Contains(before, check.Name), slices.Contains(after, check.Name); was && !is {
			edits = append(edits, c.edit("number", checksKey, "The verifier drops its %s check: %s.", check.Name, check.Meaning))
		} else if is && !was {
			edits = append(edits, c.edit("number", checksKey, "The verifier gains the %s check: %s.", check.Name, check.Meaning))
		}
	}
	return edits
}

// edit returns an Edit that points at the candidate's entry with the given key.
func (c *Comparison) edit(kind, key, format string, args ...any) Edit {
	e := Edit{Kind: kind, Subject: key, Message: fmt.Sprintf(format, args...)}
	if entry, ok := c.new.Find(key); ok && entry.At.Line > 0 {
		e.At = &entry.At
	}
	return e
}

// gates describes the edited helpers behind a change, and then each gate that
// the game reads.
func (c *Comparison) gates() []Edit {
	read := nameSet{}
	for _, o := range c.outputs {
		read.expr(c.new.Output(o).Expr, anyGate)
	}
	for _, e := range c.events {
		for _, step := range flatten(c.new.On(e)) {
			read.expr(step.When, anyGate)
		}
	}
	var edits []Edit
	for _, g := range c.edited(read) {
		if !c.new.isOutput(g.Name) {
			edits = append(edits, c.gate(find(c.old.Gates, g.Name), g))
		}
	}
	for _, o := range c.outputs {
		edits = append(edits, c.gate(c.old.Output(o), c.new.Output(o)))
	}
	return edits
}

func (c *Comparison) gate(old, new *policy.Gate) Edit {
	s := deltaOf(c.old.when(old.Expr), c.new.when(new.Expr))
	e := c.edit("gate", policy.GateTable+"."+new.Name, "Gate %s %s", new.Name, s.words("allows more", "allows less", "allows other cases"))
	if causes := c.edited(namesIn(new.Expr)); old.Expr.String() == new.Expr.String() && causes != nil {
		e.Message, e.At = e.Message+", through "+namesOf(causes), &causes[0].At // which have the cases
	} else {
		e.Details = c.explain(s)
	}
	e.Message += "."
	return e
}

// edited returns the candidate's gates, among those read, that differ from the
// base's both in words and in meaning.
func (c *Comparison) edited(read nameSet) []*policy.Gate {
	var gates []*policy.Gate
	for _, g := range c.new.Gates {
		if old := find(c.old.Gates, g.Name); read[g.Name] && old != nil && old.Expr.String() != g.Expr.String() && !c.sameCondition(old.Expr, g.Expr) {
			gates = append(gates, g)
		}
	}
	return gates
}

func namesOf(gates []*policy.Gate) string {
	var names []string
	for _, g := range gates {
		names = append(names, g.Name)
	}
	return strings.Join(names, " and ")
}

func (c *Comparison) invariants() []Edit {
	var edits []Edit
	for _, old := range c.old.Invariants {
		if find(c.new.Invariants, old.Name) == nil {
			edits = append(edits, c.invariant(old, "is removed. It was %q.", old.Expr))
		}
	}
	for _, new := range c.new.Invariants {
		switch old := find(c.old.Invariants, new.Name); {
		case old == nil:
			edits = append(edits, c.invariant(new, "is added: %q.", new.Expr))
		case !c.sameClaim(old, new):
			e := c.invariant(new, "is edited. It was %q.", old.Expr)
			if old.Expr.String() == new.Expr.String() {
				e = c.invariant(new, "says something else, through a helper gate that it reads.")
			}
			e.Details = c.explain(deltaOf(c.old.claim(old), c.new.claim(new)))
			edits = append(edits, e)
		}
	}
	return edits
}

func (c *Comparison) sameClaim(old, new *policy.Gate) bool {
	before, after := c.old.claim(old), c.new.claim(new)
	if before.TooLarge() && after.TooLarge() {
		return old.Expr.String() == new.Expr.String() && c.old.cond(old.Expr.Cond).Equal(new.Expr.Cond)
	}
	return before.Equal(after) && keepsStart(old, new)
}

// keepsStart is false if an invariant begins to read an effect or an earlier state,
// since it then no longer judges the initial states.
func keepsStart(old, new *policy.Gate) bool { return new.Expr.OfState() || !old.Expr.OfState() }

func (c *Comparison) invariant(g *policy.Gate, format string, args ...any) Edit {
	return c.edit("invariant", policy.InvariantTable+"."+g.Name, "Invariant %s %s", g.Name, fmt.Sprintf(format, args...))
}
