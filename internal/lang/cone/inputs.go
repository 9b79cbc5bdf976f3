package cone

// This file finds what an observer takes from the core. Its own steps and promises are a
// function of those values and of its own variables.

import (
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang"
)

// An Input is an expression that the core alone can evaluate.
type Input struct {
	*lang.Expr
	Before bool // it stands within before()
}

// Knows reports whether the cone has all that e reads.
func (c *Cone) Knows(e *lang.Expr) bool {
	return c == nil || (&inputFinder{core: c, gates: map[*lang.Gate]bool{}}).knows(e, locals{})
}

// A Site is a step that an observer has and the core lacks, with the list that it is in.
type Site struct {
	List *lang.Procedure
	Step *lang.Statement
}

// Sites returns those of all the observers, in an order that the core's own steps do not affect.
func Sites(core *Cone, observers ...*Cone) (all []Site) {
	for _, list := range core.machine.Procedures() {
		for i := range list.Steps {
			if step := &list.Steps[i]; !core.steps[step] && slices.ContainsFunc(observers, func(c *Cone) bool { return c.steps[step] }) {
				all = append(all, Site{list, step})
			}
		}
	}
	return all
}

// StepInputs returns those of a step that the observer has and the core lacks, with all that
// the step can run. The locals that are in scope at the step count as the core's.
func StepInputs(core, observer *Cone, step *lang.Statement) []Input {
	f := newInputFinder(core, observer)
	f.step(step, locals{})
	return f.found
}

// Inputs returns those of some expressions and lists of steps, whose locals are the observer's.
func Inputs(core, observer *Cone, expressions []*lang.Expr, lists []*lang.Procedure) []Input {
	f := newInputFinder(core, observer)
	for _, e := range expressions {
		f.expr(e, false, locals{all: true})
	}
	for _, p := range lists {
		f.procedure(p, locals{all: true})
	}
	return f.found
}

type inputFinder struct {
	core, observer *Cone
	found          []Input
	gates          map[*lang.Gate]bool // whether the core knows each
	entered        map[Input]bool      // the expressions of gates
	visited        map[*lang.Procedure]bool
}

func newInputFinder(core, observer *Cone) *inputFinder {
	return &inputFinder{core: core, observer: observer, gates: map[*lang.Gate]bool{}, entered: map[Input]bool{}, visited: map[*lang.Procedure]bool{}}
}

// locals says which of those in scope the core does not know: the innermost of a name counts.
type locals struct {
	all   bool
	names []string
	known []bool
}

func (l locals) with(known bool, more ...lang.Local) locals {
	for _, local := range more {
		l.names, l.known = append(slices.Clip(l.names), local.Name), append(slices.Clip(l.known), known)
	}
	return l
}

func (l locals) knows(name string) bool {
	for i, other := range slices.Backward(l.names) {
		if other == name {
			return l.known[i]
		}
	}
	return !l.all
}

// procedure looks into a list once, since one that is checked for other locals is another.
func (f *inputFinder) procedure(p *lang.Procedure, in locals) {
	if p == nil || f.visited[p] && in.all {
		return
	}
	f.visited[p] = f.visited[p] || in.all
	for i := range p.Steps {
		if f.observer.steps[&p.Steps[i]] {
			f.step(&p.Steps[i], in)
		}
	}
}

func (f *inputFinder) step(step *lang.Statement, in locals) {
	in = in.with(false, step.Each...)
	for _, e := range step.Operands() {
		f.expr(e, false, in)
	}
	if f.procedure(step.Target, in); step.Op == lang.MakeCall {
		for _, p := range step.Call.Procedures() {
			f.procedure(p, locals{all: true})
		}
	}
}

// expr adds the largest parts of e that the core knows.
func (f *inputFinder) expr(e *lang.Expr, before bool, in locals) {
	switch {
	case e == nil, e.Kind == lang.ConstExpr:
	case e.Kind != lang.ListExpr && e.Kind != lang.RangeExpr && f.knows(e, in):
		f.found = append(f.found, Input{e, before})
	case e.Gate != nil:
		if body := (Input{e.Gate.Expr, before}); !f.entered[body] {
			f.entered[body] = true
			f.expr(body.Expr, before, locals{})
		}
	case e.Kind == lang.QuantifierExpr:
		f.expr(e.Args[0], before, in.with(false, e.Bound))
	default:
		for _, arg := range e.Args {
			f.expr(arg, before || e.Kind == lang.CallExpr && e.Name == "before", in)
		}
	}
}

func (f *inputFinder) knows(e *lang.Expr, in locals) bool {
	switch {
	case e.Variable != nil:
		return f.core.HasVariable(e.Variable)
	case e.Kind == lang.LocalExpr:
		return in.knows(e.Name)
	case e.Kind == lang.CallExpr && e.Name == "did":
		return f.core.HasHappening(e.Args[0].Name)
	case e.Gate != nil:
		if _, settled := f.gates[e.Gate]; !settled {
			f.gates[e.Gate] = f.knows(e.Gate.Expr, locals{})
		}
		return f.gates[e.Gate]
	case e.Kind == lang.QuantifierExpr:
		in = in.with(true, e.Bound)
	}
	return !slices.ContainsFunc(e.Args, func(arg *lang.Expr) bool { return !f.knows(arg, in) })
}
