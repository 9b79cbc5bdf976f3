package packed

// This file finds what must happen for an invariant to be put to the test: the a of
// implies(a, b), of !a || b and of !(a && b), also under &&, all and gates.

import (
	"sync/atomic"

	"github.com/latebrake-tools/modelcheck/internal/lang"
)

// A Premise is a part of an invariant that must have a value for the rest to matter.
type Premise struct {
	Expr  *lang.Expr
	Value bool
	// Outer is the premise under which this one stands, or nil.
	Outer *Premise
	// Whole: all of the invariant depends on it, not just one side of an &&.
	Whole bool

	cases []*node // one for each value of the quantifiers around it
	graph *op
	met   atomic.Bool
}

// Met reports whether any check of the invariant so far has met the premise.
func (p *Premise) Met() bool { return p.met.Load() }

type premiseKey struct {
	e     *lang.Expr
	outer *Premise
}

type premiseFinder struct {
	*lowerer
	found []*Premise
	known map[premiseKey]*Premise
}

// A context is what is given at some part of an invariant.
type context struct {
	in    env
	given *node
	outer *Premise
	whole bool
}

func (l *lowerer) premises(invariant *lang.Expr) []*Premise {
	f := premiseFinder{lowerer: l, known: map[premiseKey]*Premise{}}
	f.demand(invariant, true, context{given: yes, whole: true})
	for _, p := range f.found {
		p.graph, p.cases = l.predicate(l.or(p.cases...)), nil
	}
	return f.found
}

// demand finds the premises of the claim that e has a value.
func (f *premiseFinder) demand(e *lang.Expr, value bool, c context) {
	f.spend(1)
	switch {
	case c.given.isConst() && c.given.k == 0:
	case e.Kind == lang.GateExpr:
		c.in = env{}
		f.demand(e.Gate.Expr, value, c)
	case e.Kind == lang.NotExpr:
		f.demand(e.Args[0], !value, c)
	case e.Kind == lang.AndExpr && value, e.Kind == lang.OrExpr && !value:
		c.whole = false
		f.demand(e.Args[0], value, c)
		f.demand(e.Args[1], value, c)
	case e.Kind == lang.AndExpr:
		if f.assume(e.Args[0], true, c); !f.plain(e.Args[1], c.in).fallible {
			f.assume(e.Args[1], true, c)
		}
	case e.Kind == lang.OrExpr:
		f.demand(e.Args[1], true, f.assume(e.Args[0], false, c))
	case e.Kind == lang.CallExpr && e.Name == "implies" && value:
		f.demand(e.Args[1], true, f.assume(e.Args[0], true, c))
	case e.Kind == lang.QuantifierExpr && value == (e.Name == "all"):
		for _, inner := range f.each(c.in, e.Bound) {
			f.demand(e.Args[0], value, context{inner, c.given, c.outer, c.whole})
		}
	}
}

// assume records a premise, and returns the context in which it is met.
func (f *premiseFinder) assume(e *lang.Expr, value bool, c context) context {
	for e.Kind == lang.NotExpr {
		e, value = e.Args[0], !value
	}
	test := f.plain(e, c.in)
	if !value {
		test = f.not(test)
	}
	key := premiseKey{e, c.outer}
	if f.known[key] == nil {
		f.known[key] = &Premise{Expr: e, Value: value, Outer: c.outer, Whole: c.whole}
		f.found = append(f.found, f.known[key])
	}
	c.given, c.outer = f.and(c.given, test), f.known[key]
	c.outer.cases = append(c.outer.cases, c.given)
	return c
}

// watchPremises looks for those of p that have not been met. It returns false once all have.
func (l *layout) watchPremises(p *Property, before, after State) (left bool) {
	for _, premise := range p.Premises {
		if premise.Met() {
			continue
		}
		f := frame{states: [2]State{after, before}, layout: l}
		if f.run(premise.graph) == accept {
			premise.met.Store(true)
		} else {
			left = true
		}
	}
	return left
}
