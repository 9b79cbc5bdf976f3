package packed

// This file turns a checked expression into nodes.

import (
	"fmt"
	"strconv"

	"github.com/latebrake-tools/modelcheck/internal/lang"
)

// An env is what an expression is compiled in. The zero env has no locals, and reads the
// present state.
type env struct {
	locals *binding
	when   uint8
	rounds int // of the quantifiers and loops around, multiplied; 0 for none
}

// A binding gives a local its value, which is constant unless it is a call's argument.
type binding struct {
	lang.Local
	value *node
	outer *binding
}

func (in env) with(local lang.Local, value *node) env {
	in.locals = &binding{local, value, in.locals}
	return in
}

// withOrdinals gives each local the value that has its ordinal.
func (l *lowerer) withOrdinals(in env, locals []lang.Local, ordinals []uint64) env {
	for i, local := range locals {
		in = in.with(local, constant(l.codecOf(local.Type).decode(ordinals[i])))
	}
	return in
}

// each returns in with each combination of values of the locals, in order.
func (l *lowerer) each(in env, locals ...lang.Local) []env {
	types := typesOf(locals)
	n, fits := combinations(types, MaxOperations/max(1, in.rounds))
	if !fits {
		l.tooLarge()
	}
	in.rounds = n * max(1, in.rounds)
	l.spend(int64(n))
	all := make([]env, n)
	for i := range all {
		all[i] = l.withOrdinals(in, locals, ordinals(types, i))
	}
	return all
}

func (l *lowerer) address(b *block, in env) *node {
	return constant(int64(b.first + int(in.when)*len(l.cells)))
}

// plain is expr for a place where none is an error.
func (l *lowerer) plain(e *lang.Expr, in env) *node {
	n := l.expr(e, in)
	if e.Type.Kind != lang.Optional {
		return n
	}
	return l.make(node{kind: plainNode, a: n, site: &site{e.Text, func(int64) string {
		return fmt.Sprintf("%s is none, but a value is needed here; test %[1]s != none first", e.Written())
	}}})
}

// expr gives the value of a scalar, or the address of an array.
func (l *lowerer) expr(e *lang.Expr, in env) *node {
	switch e.Kind {
	case lang.ConstExpr:
		return l.literal(e)
	case lang.LocalExpr:
		b := in.locals
		for b.Name != e.Name {
			b = b.outer
		}
		return b.value
	case lang.FactExpr, lang.IndexExpr:
		if e.Type.Kind == lang.Array {
			return l.place(e, in)
		}
		return l.load(l.place(e, in), e.Type)
	case lang.GateExpr:
		key := gateRead{e.Gate, in.when}
		if l.gates[key] == nil {
			l.gates[key] = l.expr(e.Gate.Expr, env{when: in.when})
		}
		return l.gates[key]
	case lang.NotExpr:
		return l.not(l.plain(e.Args[0], in))
	case lang.AndExpr, lang.OrExpr:
		return l.connective(e, in)
	case lang.EqualExpr:
		return l.same(e.Args[0], e.Args[1], in)
	case lang.UnequalExpr:
		return l.not(l.same(e.Args[0], e.Args[1], in))
	case lang.OrderExpr:
		return l.order(e.Name, l.plain(e.Args[0], in), l.plain(e.Args[1], in))
	case lang.InExpr:
		return l.membership(e.Args[0], e.Args[1], in)
	case lang.ArithmeticExpr:
		return l.arithmetic(e, in)
	case lang.QuantifierExpr:
		return l.quantifier(e, in)
	case lang.ChoiceExpr:
		test := l.plain(e.Args[0], in)
		if test.isConst() {
			return l.expr(e.Args[2-test.k], in)
		}
		return l.make(node{kind: choiceNode, a: test, b: l.expr(e.Args[1], in), c: l.expr(e.Args[2], in)})
	}
	return l.function(e, in)
}

func (l *lowerer) literal(e *lang.Expr) *node {
	switch e.Type.Kind {
	case lang.Boolean:
		return constant(bit(e.Name == "true"))
	case lang.Enumeration:
		return constant(l.numbers[e.Name])
	case lang.Optional:
		return constant(none)
	case lang.Interchangeable: // only in a query
		number, _ := strconv.ParseInt(e.Name, 10, 64)
		return constant(number)
	}
	return constant(e.Type.Lo)
}

// place gives the address of a variable or an element.
func (l *lowerer) place(e *lang.Expr, in env) *node {
	if e.Kind == lang.FactExpr {
		return l.address(l.variables[e.Variable], in)
	}
	whole, key := e.Args[0], e.Args[1]
	n := node{kind: elementNode, a: l.expr(whole, in), b: l.expr(key, in), k: int64(e.Type.Cells()), codec: l.codecOf(whole.Type.Index)}
	if key.Type.Kind == lang.Optional || !key.Type.Within(whole.Type.Index) {
		n.site = &site{key.Text, func(found int64) string {
			if found == none {
				return fmt.Sprintf("%s is none, so %s has no such element; test %[1]s != none first", key.Written(), whole.Written())
			}
			return fmt.Sprintf("%s is %d, but the indexes of %s are %s; test it first, or wrap it with %%", key.Written(), found, whole.Written(), whole.Type.Index)
		}}
	}
	return l.make(n)
}

// connective compiles a chain of && or of ||, as far as a constant lets it matter.
func (l *lowerer) connective(e *lang.Expr, in env) *node {
	var parts []*node
	settles := bit(e.Kind == lang.OrExpr)
	for rest := []*lang.Expr{e}; len(rest) > 0; {
		next := rest[len(rest)-1]
		if rest = rest[:len(rest)-1]; next.Kind == e.Kind {
			rest = append(rest, next.Args[1], next.Args[0])
			continue
		}
		part := l.plain(next, in)
		if parts = append(parts, part); part.isConst() && part.k == settles {
			break
		}
	}
	if e.Kind == lang.OrExpr {
		return l.or(parts...)
	}
	return l.and(parts...)
}

func (l *lowerer) same(a, b *lang.Expr, in env) *node {
	left, right := l.expr(a, in), l.expr(b, in)
	if a.Type.Kind != lang.Array {
		return l.equal(left, right)
	}
	parts := make([]*node, a.Type.Cells())
	for i := range parts {
		element := func(array *node) *node { return l.load(l.binary(addNode, array, constant(int64(i))), a.Type.Scalar()) }
		parts[i] = l.equal(element(left), element(right))
	}
	return l.and(parts...)
}

func (l *lowerer) order(op string, a, b *node) *node {
	if op == ">" || op == "<=" {
		a, b = b, a
	}
	less := l.binary(lessNode, a, b)
	if op == "<" || op == ">" {
		return less
	}
	return l.not(less)
}

func (l *lowerer) membership(x, among *lang.Expr, in env) *node {
	if among.Kind == lang.RangeExpr {
		value := l.plain(x, in)
		return l.every([]*node{l.order(">=", value, l.plain(among.Args[0], in)), l.order("<=", value, l.plain(among.Args[1], in))})
	}
	parts := make([]*node, len(among.Args))
	for i, item := range among.Args {
		parts[i] = l.same(x, item, in)
	}
	return l.or(parts...)
}

var operators = map[string]nodeKind{"+": addNode, "-": subtractNode, "*": multiplyNode, "min": minNode, "max": maxNode}

func (l *lowerer) arithmetic(e *lang.Expr, in env) *node {
	a := l.plain(e.Args[0], in)
	if len(e.Args) == 1 {
		return l.binary(operators[e.Name], no, a)
	}
	b := l.plain(e.Args[1], in)
	if e.Name != "%" {
		return l.binary(operators[e.Name], a, b)
	}
	if b.isConst() && b.k > 0 && b.k&(b.k-1) == 0 && e.Args[0].Type.Plain().Lo >= 0 {
		return l.make(node{kind: maskNode, a: a, mask: uint64(b.k - 1)})
	}
	n := node{kind: remainderNode, a: a, b: b}
	if t := e.Args[1].Type.Plain(); t.Lo <= 0 && t.Hi >= 0 {
		n.site = &site{e.Args[1].Text, func(int64) string {
			return fmt.Sprintf("%s is 0, and nothing can be divided by it; test it first", e.Args[1].Written())
		}}
	}
	return l.make(n)
}

func (l *lowerer) quantifier(e *lang.Expr, in env) *node {
	var parts []*node
	for _, inner := range l.each(in, e.Bound) {
		part := l.plain(e.Args[0], inner)
		if e.Name == "any" {
			part = l.not(part)
		}
		parts = append(parts, part)
	}
	switch e.Name {
	case "all":
		return l.every(parts)
	case "any":
		return l.not(l.every(parts))
	}
	return l.count(parts)
}

func (l *lowerer) function(e *lang.Expr, in env) *node {
	if e.HostFunction() != nil {
		return l.hostFunction(e, in)
	}
	switch e.Name {
	case "before":
		l.needsScratch, in.when = true, earlier
		return l.expr(e.Args[0], in)
	case "did":
		return l.load(l.address(l.did[e.Args[0].Name], in), boolType)
	case "implies":
		premise := l.plain(e.Args[0], in)
		if premise.isConst() && premise.k == 0 {
			return yes
		}
		return l.or(l.not(premise), l.plain(e.Args[1], in))
	}
	n := l.plain(e.Args[0], in)
	for _, arg := range e.Args[1:] {
		n = l.binary(operators[e.Name], n, l.plain(arg, in))
	}
	return n
}
