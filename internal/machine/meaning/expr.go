package meaning

import (
	"fmt"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang"
)

// A scope has the locals that can be read, the innermost last.
type scope []lang.Local

func (s scope) with(locals ...lang.Local) scope { return slices.Concat(s, locals) }

// local returns the term of a name, which counts the locals that are bound after it.
func (s scope) local(name string) *term {
	for i, local := range slices.Backward(s) {
		if local.Name == name {
			return newTerm("local", fmt.Sprint(len(s)-i))
		}
	}
	return newTerm("given", name) // by a call: outcome, for one
}

// values names the set of a type's values, in no order.
func values(t *lang.Type) string {
	switch t.Kind {
	case lang.Enumeration:
		return fmt.Sprintf("%q", slices.Sorted(slices.Values(t.Values)))
	case lang.Interchangeable:
		return fmt.Sprint("interchangeable ", t.Size())
	case lang.Optional:
		return values(t.Elem) + "?"
	case lang.Array:
		return "[" + values(t.Index) + "]" + values(t.Elem)
	}
	return t.String()
}

// sequence names a type's values in their order.
func sequence(t *lang.Type) string { return fmt.Sprintf("%s %q", values(t), t.Plain().Values) }

// plain returns the term of an expression that stands where none cannot.
func (n *normaliser) plain(e *lang.Expr, s scope) *term {
	if e.Type.Kind == lang.Optional {
		return newTerm("held", "", n.expr(e, s)).failingIf(true)
	}
	return n.expr(e, s)
}

// condition is plain, and true for nil.
func (n *normaliser) condition(e *lang.Expr, s scope) *term {
	if e == nil {
		return truth(true)
	}
	return n.plain(e, s)
}

func (n *normaliser) expr(e *lang.Expr, s scope) *term {
	operands := func() []*term { return mapped(e.Args, func(arg *lang.Expr) *term { return n.plain(arg, s) }) }
	switch e.Kind {
	case lang.ConstExpr:
		return literal(e)
	case lang.FactExpr:
		return n.variables[e.Variable]
	case lang.LocalExpr:
		return s.local(e.Name)
	case lang.GateExpr:
		return n.gate(e.Gate)
	case lang.NotExpr:
		return not(n.plain(e.Args[0], s))
	case lang.AndExpr, lang.OrExpr:
		return junction(e.Kind == lang.AndExpr, operands()...)
	case lang.EqualExpr:
		return n.equal(e.Args[0], e.Args[1], s)
	case lang.UnequalExpr:
		return not(n.equal(e.Args[0], e.Args[1], s))
	case lang.ChoiceExpr:
		return choice("choice", n.plain(e.Args[0], s), n.expr(e.Args[1], s), n.expr(e.Args[2], s))
	case lang.OrderExpr:
		return order(e.Name, operands())
	case lang.ArithmeticExpr:
		return arithmetic(e, operands())
	case lang.IndexExpr:
		return newTerm("element", "", operands()...).failingIf(!e.Args[1].Type.Within(e.Args[0].Type.Index))
	case lang.InExpr:
		return n.member(e, s)
	case lang.QuantifierExpr:
		body := n.plain(e.Args[0], s.with(e.Bound))
		if e.Name == "any" {
			return not(newTerm("all", values(e.Bound.Type), not(body)))
		}
		return newTerm(e.Name, values(e.Bound.Type), body)
	case lang.CallExpr:
		if e.HostFunction() != nil {
			return newTerm("function", e.Name, operands()...)
		}
		switch e.Name {
		case "implies":
			return or(not(n.plain(e.Args[0], s)), n.plain(e.Args[1], s))
		case "min", "max":
			return newTerm(e.Name, "", sorted(operands()...)...)
		case "did":
			return newTerm(e.Name, e.Args[0].Name)
		case "before":
			return newTerm(e.Name, "", n.expr(e.Args[0], s))
		}
	}
	// The rest keeps the shape that it was written in.
	args := mapped(e.Args, func(arg *lang.Expr) *term { return n.expr(arg, s) })
	return newTerm(fmt.Sprint("kind ", e.Kind), e.Name, args...).failingIf(true)
}

func (n *normaliser) gate(g *lang.Gate) *term {
	if n.gates[g] == nil {
		n.gates[g] = n.expr(g.Expr, nil)
	}
	return n.gates[g]
}

func literal(e *lang.Expr) *term {
	switch e.Type.Kind {
	case lang.Range:
		return number(e.Type.Lo)
	case lang.Enumeration:
		return newTerm("symbol", e.Name)
	case lang.Boolean:
		return truth(e.Name == "true")
	}
	return newTerm("none", "")
}

func (n *normaliser) equal(left, right *lang.Expr, s scope) *term {
	a, b := n.expr(left, s), n.expr(right, s)
	if left.Type.Kind == lang.Range && right.Type.Kind == lang.Range {
		return sameNumber(a, b)
	}
	// An initial state is judged by the parts of an invariant that are not about a step,
	// but not by those inside a comparison.
	whole := func(e *lang.Expr) bool {
		return e.Type.Kind == lang.Boolean && (!e.OnStep() || e.Kind == lang.FactExpr)
	}
	if whole(left) && whole(right) {
		switch {
		case a.op == "literal":
			return equalTo(a, b)
		case b.op == "literal":
			return equalTo(b, a)
		}
	}
	return newTerm("equal", "", sorted(a, b)...)
}

// equalTo returns c == value, for true or false.
func equalTo(value, c *term) *term {
	if value.is(true) {
		return c
	}
	return not(c)
}

func order(operator string, operands []*term) *term {
	a, b := operands[0], operands[1]
	switch operator {
	case "<":
		return less(a, b)
	case ">":
		return less(b, a)
	case "<=":
		return not(less(b, a))
	}
	return not(less(a, b))
}

func arithmetic(e *lang.Expr, operands []*term) *term {
	if len(operands) == 1 {
		operands = []*term{number(0), operands[0]}
	}
	switch a, b := operands[0], operands[1]; {
	case e.Name == "+":
		return add(a, b, 1)
	case e.Name == "-":
		return add(a, b, -1)
	case e.Name == "%":
		divisor := e.Args[1].Type.Plain()
		return newTerm("remainder", "", a, b).failingIf(divisor.Lo <= 0 && 0 <= divisor.Hi)
	case a.isNumber():
		return add(number(0), b, a.offset)
	case b.isNumber():
		return add(number(0), a, b.offset)
	}
	return newTerm("product", "", sorted(operands...)...)
}

// member spells out "x in [a, b]" and "x in a..b", unless a part of it can fail or is about a step.
func (n *normaliser) member(e *lang.Expr, s scope) *term {
	x, set := e.Args[0], e.Args[1]
	var spelt *term
	items := mapped(set.Args, func(item *lang.Expr) *term { return n.expr(item, s) })
	switch {
	case set.Kind == lang.ListExpr:
		spelt = or(mapped(set.Args, func(item *lang.Expr) *term { return n.equal(x, item, s) })...)
	case set.Kind == lang.RangeExpr:
		spelt = and(not(less(n.plain(x, s), n.plain(set.Args[0], s))), not(less(n.plain(set.Args[1], s), n.plain(x, s))))
	default:
		items = []*term{n.expr(set, s)}
	}
	written := newTerm("in", fmt.Sprint(set.Kind), append(items, n.expr(x, s))...)
	mayBeNone := set.Kind == lang.RangeExpr && slices.ContainsFunc(append([]*lang.Expr{x}, set.Args...), func(e *lang.Expr) bool { return e.Type.Kind == lang.Optional })
	if spelt == nil || mayBeNone || spelt.partial || written.partial || e.OnStep() {
		return written.failingIf(true)
	}
	return spelt
}
