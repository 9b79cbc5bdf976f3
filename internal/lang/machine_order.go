package lang

// This file refuses a "for" over interchangeable values if their order could matter, since
// the search treats them as alike. The order cannot matter if each variable that the
// loop writes is used in one of three ways:
//
//   - always with the loop's variable as its index, at one position, so that no two
//     rounds touch the same element;
//   - never read, and given one and the same constant;
//   - never read, and only raised or only lowered.
//
// A late call adds to a set, which has no order, unless it matters which call is the
// latest, or the loop also changes the tag.

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A use sums up how one loop uses a variable.
type use struct {
	own     uint // a bit for each position at which the index is always the loop's variable
	read    bool
	written *Statement
	// update says how every write changes the variable, or is "" if they may not commute.
	update string
}

// A loopAnalysis collects the uses in the body of one loop.
type loopAnalysis struct {
	uses          map[*Variable]*use
	called, fresh map[*Call]bool // by call, and by new_tag
	gates         map[*Gate]bool
	visited       map[string]bool
	hostStep      *Statement
}

// aliases holds the locals that have the value of the loop's variable.
type aliases map[string]bool

func (a aliases) without(locals ...Local) aliases {
	a = maps.Clone(a)
	for _, l := range locals {
		delete(a, l.Name)
	}
	return a
}

func (a aliases) has(e *Expr) bool { return e.Kind == LocalExpr && a[e.Name] }

func (c *machineChecker) checkOrder() {
	InspectSteps(func(step *Statement) {
		for i, l := range step.Each {
			if !l.Type.Plain().is(Interchangeable) || !c.afford(step.Text) {
				continue
			}
			a := loopAnalysis{map[*Variable]*use{}, map[*Call]bool{}, map[*Call]bool{}, map[*Gate]bool{}, map[string]bool{}, nil}
			a.body(step, aliases{l.Name: true}.without(step.Each[i+1:]...))
			c.work += 8 * len(a.visited)
			if reason := a.conflict(c.Machine, l.Name); reason != "" {
				c.failf(step.Text.Span(), "the order of \"for %s in %s\" could tell interchangeable values apart, since %s; "+
					"to pick one, give the event an argument, or make the type a range", l.Name, l.Type, reason)
			}
		}
	}, c.Procedures()...)
}

func (a *loopAnalysis) conflict(m *Machine, name string) string {
	if a.hostStep != nil {
		return a.hostStep.Action + " changes the game, which every round shares"
	}
	for _, v := range m.Variables {
		if u := a.uses[v]; u != nil && u.written != nil && u.own == 0 && u.read {
			return fmt.Sprintf("one round can read the %s that another wrote", v.Name)
		} else if u != nil && u.written != nil && u.own == 0 && u.update == "" {
			return fmt.Sprintf("the last %s decides %s", name, v.Name)
		}
	}
	for _, call := range m.Calls {
		if a.called[call] && call.TracksLatest {
			return fmt.Sprintf("the last %s makes the latest call of %s", name, call.Name)
		} else if a.called[call] && call.Late && a.fresh[call] {
			return fmt.Sprintf("the last %s has the current tag of %s", name, call.Name)
		}
	}
	return ""
}

// body takes in one step, whose own loops are already out of same.
func (a *loopAnalysis) body(step *Statement, same aliases) {
	for _, e := range append([]*Expr{step.When, step.Value}, step.Args...) {
		a.reads(e, same)
	}
	switch {
	case step.IsHostStep():
		a.hostStep = step
	case step.Place != nil && step.Place.Root() != nil:
		u, update := a.access(step.Place, same), updateOf(step)
		if u.written != nil && u.update != update {
			update = ""
		}
		u.written, u.update = step, update
	case step.Target != nil:
		a.procedure(step.Target, same)
	case step.Call != nil && step.Op == NewTag:
		a.fresh[step.Call] = true
	case step.Call != nil:
		a.called[step.Call] = true
		passed := aliases{}
		for i, arg := range step.Args {
			if same.has(arg) {
				passed[step.Call.Args[i].Name] = true
			}
		}
		for _, p := range step.Call.Procedures() {
			a.procedure(p, passed)
		}
	}
}

func (a *loopAnalysis) procedure(p *Procedure, same aliases) {
	key := fmt.Sprintf("%p %s", p, strings.Join(slices.Sorted(maps.Keys(same)), " "))
	if p == nil || a.visited[key] {
		return
	}
	a.visited[key] = true
	for i := range p.Steps {
		a.body(&p.Steps[i], same.without(p.Steps[i].Each...))
	}
}

// updateOf names a write that commutes with others of that name, or returns "".
func updateOf(step *Statement) string {
	switch v, t := step.Value, step.Value.Type; {
	case t == nil:
		return "faulty"
	case step.Operator == "=" && t.Kind == Range && t.Lo == t.Hi:
		return fmt.Sprint("= ", t.Lo)
	case step.Operator == "=" && v.Kind == ConstExpr:
		return "= " + v.Name
	case step.Operator == "=":
	case t.Plain().Lo >= 0:
		return step.Operator
	case t.Plain().Hi <= 0:
		return "reversed " + step.Operator
	}
	return ""
}

// access takes in a variable or an element of one, and what its indexes read.
func (a *loopAnalysis) access(e *Expr, same aliases) *use {
	own := uint(0)
	for ; e.Kind == IndexExpr; e = e.Args[0] {
		if own <<= 1; same.has(e.Args[1]) {
			own |= 1
		}
		a.reads(e.Args[1], same)
	}
	if a.uses[e.Variable] == nil {
		a.uses[e.Variable] = &use{own: own}
	}
	a.uses[e.Variable].own &= own
	return a.uses[e.Variable]
}

func (a *loopAnalysis) reads(e *Expr, same aliases) {
	switch {
	case e == nil, e.Kind == CallExpr && e.Name == "before":
	case e.Root() != nil:
		a.access(e, same).read = true
	case e.Gate != nil:
		if !a.gates[e.Gate] {
			a.gates[e.Gate] = true
			a.reads(e.Gate.Expr, nil)
		}
	case e.Kind == QuantifierExpr:
		a.reads(e.Args[0], same.without(e.Bound))
	default:
		for _, arg := range e.Args {
			a.reads(arg, same)
		}
	}
}
