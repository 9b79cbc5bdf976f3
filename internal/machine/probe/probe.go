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
	all, anyPromise := map[string]Probe{}, new(lang.Promise)
	if len(m.Events) > 0 {
		anyPromise.Declaration = m.Events[0].Declaration
	}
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
			always := func(sum meaning.Sum, lost string, e *lang.Expr) {
				all = append(all, Probe{Promise: p, ID: p.Name + " always " + sum.String(), Lost: c.Expr.Written() + lost, Holds: forAll(c.Bound, e), Unguarded: true})
			}
			if c.Expr != whole || m.Host == nil || !isInvariant(p) { // otherwise only a search to the end can show that it holds, as it must
				always(c.Sum, " is now always true", c.Expr)
			}
			always(c.Opposite, " is now never true", not(c.Expr))
			if isInvariant(p) {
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
			all = append(all, condition(lang.EqualExpr, "", &lang.Expr{Kind: lang.LocalExpr, Name: local.Name, Type: local.Type}, valueAt(t, i)))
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

// Claim returns the probe as one expression. A step that breaks the promise, if that is an invariant,
// does not refute it: a repair would be refused for no longer doing that wrong.
func (p Probe) Claim(of *lang.Promise) *lang.Expr {
	claim := p.Holds
	if v := p.Variable; v != nil {
		claim = unchanged(&lang.Expr{Kind: lang.FactExpr, Name: v.Name, Variable: v, Type: v.Type}, v.Start)
	}
	if !isInvariant(of) {
		return claim
	}
	kept := of.Holds
	if !kept.OnStep() {
		kept = condition(lang.AndExpr, "", kept, condition(lang.CallExpr, "before", kept))
	}
	return condition(lang.OrExpr, "", claim, not(kept))
}

func isInvariant(p *lang.Promise) bool {
	return p.Table == lang.InvariantTable || p.Table == lang.DenialTable
}

// unchanged compares a variable, or an element of it, with its earlier value. That of an effect is its start.
func unchanged(place *lang.Expr, start lang.Start) *lang.Expr {
	t := place.Type
	if t.Kind == lang.Array {
		index := lang.Local{Name: place.Name + "'", Type: t.Index}
		element := &lang.Expr{Kind: lang.IndexExpr, Name: index.Name, Type: t.Elem, Args: []*lang.Expr{place, {Kind: lang.LocalExpr, Name: index.Name, Type: t.Index}}}
		if start.Items == nil || place.Root().Table != lang.EffectTable {
			return forAll([]lang.Local{index}, unchanged(element, start))
		}
		all := &lang.Expr{Name: "true", Type: &lang.Type{Kind: lang.Boolean}}
		for i, item := range start.Items {
			each := *element
			each.Args = []*lang.Expr{place, valueAt(t.Index, int64(i))}
			all = condition(lang.AndExpr, "", all, unchanged(&each, item))
		}
		return all
	}
	earlier := &lang.Expr{Kind: lang.CallExpr, Name: "before", Args: []*lang.Expr{place}, Type: t}
	switch {
	case place.Root().Table != lang.EffectTable:
	case start.Value != nil:
		earlier = start.Value
	case t.Kind == lang.Optional:
		earlier = &lang.Expr{Name: "none", Type: &lang.Type{Kind: lang.Optional}}
	default:
		earlier = valueAt(t, 0)
	}
	return condition(lang.EqualExpr, "", place, earlier)
}

// valueAt returns the literal of a plain type's value.
func valueAt(t *lang.Type, i int64) *lang.Expr {
	value := &lang.Expr{Name: strconv.FormatBool(i == 1), Type: t}
	if t.Kind == lang.Range {
		value.Name, value.Type = strconv.FormatInt(t.Lo+i, 10), &lang.Type{Kind: lang.Range, Lo: t.Lo + i, Hi: t.Lo + i}
	} else if t.Kind == lang.Enumeration {
		value.Name = t.Values[i]
	}
	return value
}
