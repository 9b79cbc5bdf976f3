package reference

import (
	"cmp"
	"maps"
	"slices"
)

// A Fault is a run-time error. The empty one is no fault.
type Fault string

// The run-time errors.
const (
	OutOfRange   Fault = "a value is out of range"
	BadArgument  Fault = "an argument is out of range"
	BadIndex     Fault = "an index is out of range"
	UsedNone     Fault = "none is used as a plain value"
	ModuloZero   Fault = "% by 0"
	NestsTooDeep Fault = "calls nest too deep"
)

// names gives names their values.
type names map[string]Value

func (n names) with(name string, v Value) names {
	more := names{}
	maps.Copy(more, n)
	more[name] = v
	return more
}

func bind(parameters []Parameter, values []Value) names {
	bound := names{}
	for i, p := range parameters {
		bound[p.Name] = values[i]
	}
	return bound
}

// An evaluator gives expressions their values in one state, or during one step. After a
// fault it goes on with values that mean nothing, and keeps the first fault.
type evaluator struct {
	*Machine
	now, before names
	did         map[string]bool
	fault       Fault
}

func (ev *evaluator) fail(f Fault) { ev.fault = cmp.Or(ev.fault, f) }

// plain evaluates an expression that must not be none.
func plain[T Value](ev *evaluator, e *Expr, local names) T {
	v, ok := ev.eval(e, local).(T)
	if !ok {
		ev.fail(UsedNone)
	}
	return v
}

// holds evaluates a condition. One that is left out holds.
func (ev *evaluator) holds(e *Expr, local names) bool {
	return e == nil || bool(plain[Bool](ev, e, local))
}

func (ev *evaluator) eval(e *Expr, local names) Value {
	truth := func(i int) Bool { return plain[Bool](ev, e.Args[i], local) }
	amount := func(i int) Number { return plain[Number](ev, e.Args[i], local) }
	switch e.Op {
	case "literal", "quoted":
		return e.Value
	case "name":
		return ev.lookUp(e.Name, local)
	case "index":
		a := plain[Array](ev, e.Args[0], local)
		if i := ev.position(a, e.Args[1], local); i >= 0 {
			return a.Items[i]
		}
		return None{}
	case "before":
		earlier := evaluator{Machine: ev.Machine, now: ev.before}
		v := earlier.eval(e.Args[0], local)
		ev.fail(earlier.fault)
		return v
	case "did":
		return Bool(ev.did[e.Name])
	case "!":
		return !truth(0)
	case "&&":
		return truth(0) && truth(1)
	case "||":
		return truth(0) || truth(1)
	case "implies":
		return !truth(0) || truth(1)
	case "?:":
		if truth(0) {
			return ev.eval(e.Args[1], local)
		}
		return ev.eval(e.Args[2], local)
	case "==", "!=":
		return Bool(equal(ev.eval(e.Args[0], local), ev.eval(e.Args[1], local)) == (e.Op == "=="))
	case "in list":
		v := ev.eval(e.Args[0], local)
		return Bool(slices.ContainsFunc(e.Args[1:], func(item *Expr) bool { return equal(v, ev.eval(item, local)) }))
	case "in range":
		n, low, high := amount(0), amount(1), amount(2)
		return Bool(low <= n && n <= high)
	case "all", "any", "count":
		return ev.quantifier(e, local)
	case "negate":
		return -amount(0)
	}
	return ev.arithmetic(e.Op, amount(0), amount(1))
}

func (ev *evaluator) lookUp(name string, local names) Value {
	if v, ok := local[name]; ok {
		return v
	}
	if v, ok := ev.now[name]; ok {
		return v
	}
	if g := ev.gate(name); g != nil {
		return ev.eval(g.Value, nil)
	}
	for _, c := range ev.Constants {
		if c.Name == name {
			return Number(c.Value)
		}
	}
	panic("nothing is called " + name)
}

// position returns where in a the index points, or -1 after a fault.
func (ev *evaluator) position(a Array, index *Expr, local names) int {
	v := ev.eval(index, local)
	if v == (None{}) {
		ev.fail(UsedNone)
	}
	if ev.fault != "" {
		return -1
	}
	i := slices.Index(a.Index.values(), v)
	if i < 0 {
		ev.fail(BadIndex)
	}
	return i
}

func (ev *evaluator) quantifier(e *Expr, local names) Value {
	var count int64
	for _, v := range e.Over.values() {
		if ev.holds(e.Args[0], local.with(e.Name, v)) {
			count++
		}
	}
	switch e.Op {
	case "all":
		return Bool(count == e.Over.size())
	case "any":
		return Bool(count > 0)
	}
	return Number(count)
}

func (ev *evaluator) arithmetic(op string, a, b Number) Value {
	switch op {
	case "+":
		return a + b
	case "-":
		return a - b
	case "*":
		return a * b
	case "%":
		if b == 0 {
			ev.fail(ModuloZero)
			return b
		}
		return a % b
	case "min":
		return min(a, b)
	case "max":
		return max(a, b)
	case "<":
		return Bool(a < b)
	case "<=":
		return Bool(a <= b)
	case ">":
		return Bool(a > b)
	case ">=":
		return Bool(a >= b)
	}
	panic("there is no operator " + op)
}

// Three-valued truth, in an order in which "and" is min, "or" is max and "not" is minus.
const no, maybe, yes = -1, 0, 1

// foresee evaluates a condition in a state that no step led to. What it says of a step, and
// whatever fails, is unknown.
func (m *Machine) foresee(e *Expr, state, local names) int {
	if !m.isAboutSteps(e) {
		ev := evaluator{Machine: m, now: state}
		switch holds := ev.holds(e, local); {
		case ev.fault != "":
			return maybe
		case holds:
			return yes
		}
		return no
	}
	arg := func(i int) int { return m.foresee(e.Args[i], state, local) }
	switch e.Op {
	case "name":
		if g := m.gate(e.Name); g != nil {
			return m.foresee(g.Value, state, nil)
		}
	case "!":
		return -arg(0)
	case "&&":
		return min(arg(0), arg(1))
	case "||":
		return max(arg(0), arg(1))
	case "implies":
		return max(-arg(0), arg(1))
	case "?:":
		switch condition, then, otherwise := arg(0), arg(1), arg(2); {
		case condition == no:
			return otherwise
		case condition == yes || then == otherwise:
			return then
		}
	case "all", "any":
		cases := each(e.Over.values(), func(v Value) int { return m.foresee(e.Args[0], state, local.with(e.Name, v)) })
		if e.Op == "all" {
			return slices.Min(cases)
		}
		return slices.Max(cases)
	}
	return maybe
}
