// Package probe lists what a machine's runs give its promises to judge.
//
// A probe is a claim that something never happens. If a run of the base refutes it and no
// run of the candidate does, the change has hollowed the promise out. There are probes for
//
//   - each variable, event and call that bears on the promise: it never changes, or never happens;
//   - each condition in the promise: it is never true, or never false;
//   - each condition in an invariant: the invariant would hold with that one negated;
//   - any other promise as a whole: no run reaches a state in which it asks for something.
//
// A witness has none, since it fails by itself where there is nothing to judge.
package probe

import (
	"slices"
	"strconv"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/machine/meaning"
)

// A Probe claims that Holds always does, or else that Variable never changes.
type Probe struct {
	Promise *lang.Promise
	// ID is the same for probes that mean the same, in any machine.
	ID string
	// Lost says what it means if the claim has become true.
	Lost string

	Holds    *lang.Expr
	Variable *lang.Variable
	// Unguarded: Holds is a condition without those that guard it, so where it has a
	// run-time error it says nothing.
	Unguarded bool
	// Asks names an event or a call that Holds asks about, and the machine may not.
	Asks string
}

// maxConditions is how many of one promise's conditions are probed.
const maxConditions = 64

// Of returns the probes of a machine, the most telling of each promise first.
func Of(m *lang.Machine) []Probe { return of(m, maxConditions) }

// ByID returns every probe that a machine can answer, which is more than its own: another
// machine may ask about what no longer bears on a promise here.
func ByID(m *lang.Machine) map[string]Probe {
	all, anyPromise := map[string]Probe{}, &lang.Promise{Declaration: m.Events[0].Declaration}
	add := func(p Probe) { all[p.ID] = p }
	for _, c := range m.Calls {
		add(called(anyPromise, c))
	}
	for _, v := range m.Variables {
		add(changed(anyPromise, v))
	}
	for _, e := range m.Events {
		add(fired(anyPromise, e))
	}
	for _, p := range of(m, 4*maxConditions) {
		add(p)
	}
	return all
}

func called(p *lang.Promise, c *lang.Call) Probe { return never(p, c.Name, "no run now calls ") }

func fired(p *lang.Promise, e *lang.Event) Probe {
	return never(p, e.Name, "no run now has the event ")
}

func changed(p *lang.Promise, v *lang.Variable) Probe {
	return Probe{Promise: p, ID: "changed " + v.Name, Lost: "no run now changes " + v.Name, Variable: v}
}

func of(m *lang.Machine, maxConditions int) (all []Probe) {
	conditions := meaning.ConditionsOf(m)
	for i, cone := range meaning.Cones(m) {
		p := m.Promises[i]
		if p.Table == lang.WitnessTable {
			continue
		}
		add := func(id, lost string, holds *lang.Expr) {
			all = append(all, Probe{Promise: p, ID: id, Lost: lost, Holds: holds})
		}
		for _, c := range cone.Calls {
			all = append(all, called(p, c))
		}
		for _, v := range cone.Variables {
			all = append(all, changed(p, v))
		}
		for _, e := range cone.Events {
			if e.When != nil {
				all = append(all, fired(p, e))
			}
		}

		whole := p.Holds
		switch p.Table {
		case lang.LeadsToTable:
			whole = condition(lang.OrExpr, "", not(p.Holds), p.To)
			add(p.Name, "no run now waits for "+p.To.Written()+" after "+p.Holds.Written(), forAll(p.Each, whole))
			for _, is := range eachValue(p.Each) {
				value := is.Args[1].Name
				add(p.Name+" for "+value, "no run now waits for "+p.To.Written()+" for "+p.Each[0].Name+" = "+value, forAll(p.Each, condition(lang.OrExpr, "", not(is), whole)))
			}
		case lang.PossibleTable, lang.NoDeadlockTable:
			add(p.Name, whole.Written()+" is now always true", whole)
		}
		found := conditions.In(whole, p.Each)
		for _, c := range found[:min(len(found), maxConditions)] {
			add(p.Name+" always "+c.Sum.String(), c.Expr.Written()+" is now always true", forAll(c.Bound, c.Expr))
			add(p.Name+" always "+c.Opposite.String(), c.Expr.Written()+" is now never true", forAll(c.Bound, not(c.Expr)))
			all[len(all)-2].Unguarded, all[len(all)-1].Unguarded = true, true
			if p.Table == lang.InvariantTable {
				id := p.Name + " negating " + min(c.Sum.String(), c.Opposite.String())
				add(id, "no run now meets a case in which "+c.Expr.Written()+" matters to it", conditions.Negating(whole, nil, c.Sum))
			}
		}
	}
	return all
}

func condition(kind lang.ExprKind, name string, args ...*lang.Expr) *lang.Expr {
	return &lang.Expr{Kind: kind, Name: name, Args: args, Type: &lang.Type{Kind: lang.Boolean}}
}

func not(e *lang.Expr) *lang.Expr { return condition(lang.NotExpr, "", e) }

// never returns the probe of an event or a call.
func never(p *lang.Promise, name, lost string) Probe {
	symbol := &lang.Expr{Kind: lang.ConstExpr, Name: name, Type: &lang.Type{Kind: lang.Enumeration, Values: []string{name}}}
	return Probe{Promise: p, ID: "did " + name, Lost: lost + name, Holds: not(condition(lang.CallExpr, "did", symbol)), Asks: name}
}

// eachValue returns "x == VALUE" for the first values of a leads_to's variable, if it has
// one. Interchangeable values have none, since they all fare alike.
func eachValue(locals []lang.Local) (all []*lang.Expr) {
	for _, local := range locals {
		t := local.Type.Plain()
		for i := int64(0); i < min(t.Size(), maxConditions) && t.Kind != lang.Interchangeable; i++ {
			value := &lang.Expr{Name: strconv.FormatBool(i == 1), Type: t}
			if t.Kind == lang.Range {
				value.Name, value.Type = strconv.FormatInt(t.Lo+i, 10), &lang.Type{Kind: lang.Range, Lo: t.Lo + i, Hi: t.Lo + i}
			} else if t.Kind == lang.Enumeration {
				value.Name = t.Values[i]
			}
			all = append(all, condition(lang.EqualExpr, "", &lang.Expr{Kind: lang.LocalExpr, Name: local.Name, Type: local.Type}, value))
		}
	}
	return all
}

func forAll(locals []lang.Local, e *lang.Expr) *lang.Expr {
	for _, local := range slices.Backward(locals) {
		e = condition(lang.QuantifierExpr, "all", e)
		e.Bound = local
	}
	return e
}
