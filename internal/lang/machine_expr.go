package lang

// This file gives each node of a machine's expression a type. A number's type is the
// range that it can have, so an expression of constants has a range of one value.

import (
	"errors"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"

	"github.com/latebrake-tools/modelcheck/internal/lang/syntax"
	"github.com/latebrake-tools/modelcheck/internal/lang/tomldoc"
)

// maxChecked bounds the characters that are checked in one machine. Those of a handler
// count once for each distinct list of arguments that it can read.
const maxChecked = 4 * MaxFileSize

// A reader says which names an expression can read, beside those of the whole machine.
type reader struct {
	locals        []Local // outermost first
	constantsOnly bool
	inGate        bool
}

func (r reader) with(locals ...Local) reader {
	r.locals = slices.Concat(r.locals, locals)
	return r
}

// A typer checks one expression.
type typer struct {
	*machineChecker
	reader
	text Text
	// inBranch: within a ? :, whose value need not be one of the enumeration that is expected.
	inBranch bool
}

// typedAdvice rewords the parser's advice on a symbol, for what a machine has.
var typedAdvice = map[string]string{
	"=>":      `=> is not an operator: write implies(a, b), or >= for "at least"`,
	"->":      "-> is not an operator: write implies(a, b)",
	"implies": "implies is a function: write implies(a, b)",
	"if":      `"if" cannot be part of an expression: write CONDITION ? A : B`,
	"else":    `"else" cannot be part of an expression: write CONDITION ? A : B`,
	"for":     `"for" cannot be part of an expression: write all(x in TYPE, EXPR), or any or count`,
	"is":      "is is not an operator: write ==",
	"mod":     "mod is not an operator: write %",
}

// expressionSlips are those that the parser would take for something else. A machine's
// quoted words cannot have them.
var expressionSlips = []struct {
	form   *regexp.Regexp
	advice string
}{
	{regexp.MustCompile(`//|/\*`), "an expression has neither comments nor division; a comment starts with #, outside the quotes"},
	{regexp.MustCompile(`\.\.[.=<]`), "a range has two dots, and includes its end; write one such as 1..3"},
	{regexp.MustCompile(`:=`), ":= is not an operator; write == to compare"},
	{regexp.MustCompile(`\?\s*:`), "a value is missing between ? and :; write CONDITION ? A : B"},
}

// value is expression for the value of a key.
func (c *machineChecker) value(key string, v Value, r reader, hint *Type) *Expr {
	text, ok := expressionText(v)
	if ok {
		return c.expression(text, r, hint)
	}
	if v.Kind != tomldoc.Faulty {
		c.failf(v.At, "%s must be one expression in quotes, not %s; join conditions with &&", key, v.Kind)
	}
	return &Expr{scope: Anywhere}
}

// expression parses and checks one. A hint, which may be nil, is the type that is
// expected, and only settles what a word means.
func (c *machineChecker) expression(text Text, r reader, hint *Type) *Expr {
	faulty := &Expr{Text: text, scope: Anywhere}
	if !c.afford(text) {
		return faulty
	}
	for _, slip := range expressionSlips {
		if at := slip.form.FindStringIndex(text.String()); at != nil {
			from := utf8.RuneCountInString(text.String()[:at[0]])
			c.failf(text.Slice(from, from+1).Span(), "%s", slip.advice)
			return faulty
		}
	}
	tree, err := syntax.Parse(text.String())
	if problem, failed := errors.AsType[*syntax.Error](err); failed {
		if advice, has := typedAdvice[problem.Symbol]; has {
			problem.Message = advice
		}
		c.failf(text.Slice(problem.Offset, problem.Offset+1).Span(), "%s", problem.Message)
		return faulty
	}
	return typer{c, r, text, false}.expr(tree, hint)
}

// afford counts text against [maxChecked].
func (c *machineChecker) afford(text Text) bool {
	if c.work > maxChecked || c.full() {
		return false
	}
	if c.work += text.Len() + 8; c.work > maxChecked {
		c.failf(text.Span(), "the machine is too large to check, counting a handler once for each list of arguments that it can read; give the same argument the same name everywhere")
	}
	return c.work <= maxChecked
}

// node returns the operation that is written as n. It is faulty if an operand is.
func (t typer) node(n ast.Node, kind ExprKind, name string, result *Type, args ...*Expr) *Expr {
	e := &Expr{Kind: kind, Name: name, Args: args, Text: t.text.Slice(syntax.Range(n)), Type: result, scope: Anywhere}
	for _, arg := range args {
		if e.scope &= arg.scope; arg.Type == nil {
			e.Type = nil
		}
	}
	return e
}

// faulty reports a mistake in n, and returns what stands in for it.
func (t typer) faulty(n ast.Node, format string, args ...any) *Expr {
	e := t.node(n, ConstExpr, "", nil)
	t.failf(e.Text.Span(), format, args...)
	return e
}

var someRange = between(0, 0)

func (t typer) condition(n ast.Node) *Expr { return t.mustBe(t.expr(n, boolean), Boolean) }
func (t typer) number(n ast.Node) *Expr    { return t.mustBe(t.expr(n, someRange), Range) }

// numbers checks the operands of one operator, which is one mistake if both are no numbers.
func (t typer) numbers(a, b ast.Node) []*Expr {
	left := t.number(a)
	if left.Type == nil {
		return []*Expr{left, t.expr(b, nil)}
	}
	return []*Expr{left, t.number(b)}
}

// mustBe returns e, which becomes faulty unless it is a [Boolean] or a [Range], as wanted.
func (c *machineChecker) mustBe(e *Expr, want TypeKind) *Expr {
	if e.Type == nil || e.Type.Plain().Kind == want {
		return e
	}
	needed, advice := "a number", "only numbers have an order and arithmetic"
	switch plain := e.Type.Plain(); {
	case plain.Kind == Array:
		advice = "give it an index, or use all, any or count"
	case want == Range && plain.Kind == Interchangeable:
		advice = "interchangeable values can only be compared with == and !=, so make the type a range if you need their order"
	case want == Range && plain.Kind == Boolean:
		advice = "write (" + e.quote() + " ? 1 : 0) to count it"
	case want == Range:
	case e.Type.Kind == Optional && e.Kind != ConstExpr:
		advice = "compare it, as in " + e.quote() + " != none"
	case plain.Kind == Enumeration && e.Kind != ConstExpr:
		advice = "compare it, as in " + e.quote() + " == " + plain.Values[0]
	case plain.Kind == Range && e.Kind != ConstExpr:
		advice = "compare it, as in " + e.quote() + " > 0"
	default:
		advice = "write a comparison, or true or false"
	}
	if want == Boolean {
		needed = "true or false"
	}
	c.failf(e.Text.Span(), "%s is %s, but %s is needed here; %s", e.quote(), e.Type.words(), needed, advice)
	e.Type = nil
	return e
}

// mustFit checks that e can be stored in, or be the index of, what target names.
func (c *machineChecker) mustFit(e *Expr, want *Type, target string) {
	if e.Type == nil || want == nil {
		return
	}
	switch have, plain := e.Type.Plain(), want.Plain(); {
	case e.Type == noneType && want.Kind != Optional:
		c.failf(e.Text.Span(), "%s cannot be none; make its type optional with a question mark, or give a value", target)
	case !want.accepts(e.Type):
		c.failf(e.Text.Span(), "%s, but %s is %s; %s", e.is(), target, want.words(), mismatchAdvice(have, plain))
	case plain.Kind == Range && e.Type.Kind == Range && (have.Hi < plain.Lo || have.Lo > plain.Hi):
		c.failf(e.Text.Span(), "%s is never within %s, the range of %s; change it, or widen the range", e.quote(), plain, target)
	}
}

// is begins a message on e's type.
func (e *Expr) is() string { return e.quote() + " is " + e.Type.words() }

func mismatchAdvice(a, b *Type) string {
	switch {
	case a.Kind == Array && b.Kind == Array:
		return "give both one type, or take them element by element"
	case a.Kind == Array || b.Kind == Array:
		return "give the array an index, with for, all or any if you mean each element"
	case a.Kind == Range && b.Kind == Interchangeable, b.Kind == Range && a.Kind == Interchangeable:
		return "an interchangeable value has no literal, so take it from an argument, a variable or a quantifier"
	case a.Kind == Range && b.Kind == Boolean, b.Kind == Range && a.Kind == Boolean:
		return "a bool is true or false, never 1 or 0"
	}
	return "use a value of that type"
}

func (t typer) expr(node ast.Node, hint *Type) *Expr {
	switch n := node.(type) {
	case *ast.BoolNode:
		return t.node(n, ConstExpr, strconv.FormatBool(n.Value), boolean)
	case *ast.IntegerNode:
		if v := int64(n.Value); t.inQuery() && hint.Plain().is(Interchangeable) && v <= hint.Plain().Hi {
			return t.node(n, ConstExpr, strconv.Itoa(n.Value), hint.Plain())
		} else if t.inQuery() && hint.Plain().is(Interchangeable) {
			return t.faulty(n, "there is no %s %d; they are numbered from 0 to %d", hint.Plain(), v, hint.Plain().Hi)
		} else if v <= MaxNumber {
			return t.node(n, ConstExpr, strconv.Itoa(n.Value), between(v, v))
		}
		return t.faulty(n, "this number is too large; the limit is %d", MaxNumber)
	case *ast.FloatNode:
		if n.Value > MaxNumber {
			return t.faulty(n, "this number is too large; the limit is %d", MaxNumber)
		}
		return t.faulty(n, "a machine has only whole numbers; count in a smaller unit, such as tenths")
	case *ast.NilNode:
		return t.faulty(n, "nil is not a value; write none")
	case *ast.StringNode:
		return t.quoted(n, hint)
	case *ast.IdentifierNode:
		return t.name(n, hint)
	case *ast.MemberNode:
		return t.index(n)
	case *ast.UnaryNode:
		if n.Operator == "!" {
			return t.node(n, NotExpr, "", boolean, t.condition(n.Node))
		}
		return t.arithmetic(n, n.Operator, t.number(n.Node))
	case *ast.BinaryNode:
		return t.binary(n)
	case *ast.ConditionalNode:
		return t.choice(n, hint)
	case *ast.BuiltinNode:
		return t.call(n, n.Name, n.Arguments, hint)
	case *ast.CallNode:
		return t.call(n, t.text.Slice(syntax.Range(n.Callee)).String(), n.Arguments, hint)
	case *ast.ArrayNode:
		return t.faulty(n, "a list can stand only after in; assign an array element by element, as in \"a[i] = 0 for i in TYPE\"")
	}
	return t.faulty(node, "this kind of expression is not supported; use variables, comparisons, + - * %%, &&, || and !")
}

func (t typer) index(n *ast.MemberNode) *Expr {
	whole := t.expr(n.Node, nil)
	if from, _ := syntax.Range(n.Property); t.text.Slice(from-1, from).String() == "." {
		return t.faulty(n, "a machine has no records; write an element of an array as a[i]")
	}
	if !whole.Type.is(Array) {
		if whole.Type != nil {
			t.failf(whole.Text.Span(), "%s, not an array; remove the index, or give it a type such as \"[0..2]bool\"", whole.is())
		}
		return t.node(n, IndexExpr, "", nil, whole, t.expr(n.Property, nil))
	}
	key := t.expr(n.Property, whole.Type.Index)
	t.mustFit(key, whole.Type.Index, "an index of "+whole.quote())
	return t.node(n, IndexExpr, "", whole.Type.Elem, whole, key)
}

func (t typer) binary(n *ast.BinaryNode) *Expr {
	switch op := n.Operator; op {
	case "&&", "||":
		return t.node(n, booleanOperators[op], "", boolean, t.condition(n.Left), t.condition(n.Right))
	case "==", "!=":
		left, right := t.pair(n.Left, n.Right, nil)
		t.mustCompare(left, right)
		return t.node(n, booleanOperators[op], "", boolean, left, right)
	case "<", "<=", ">", ">=":
		return t.node(n, OrderExpr, op, boolean, t.numbers(n.Left, n.Right)...)
	case "+", "-", "*", "%":
		return t.arithmetic(n, op, t.numbers(n.Left, n.Right)...)
	case "in":
		return t.membership(n)
	case "/":
		return t.faulty(n, "a machine has no division; multiply the other side, or use %%")
	case "..":
		return t.faulty(n, "a range can stand only after in; for a choice among values, give the event an argument")
	}
	return t.faulty(n, "the operator %s is not supported; there are + - * %%, comparisons, &&, || and !", n.Operator)
}

// pair checks two nodes that should have like types. One that may be an enumeration's
// value goes second, so that the other can settle it.
func (t typer) pair(a, b ast.Node, hint *Type) (left, right *Expr) {
	after := func(first *Expr) *Type {
		if hint != nil {
			return hint
		}
		return first.Type
	}
	if t.certainty(a) < t.certainty(b) {
		right = t.expr(b, hint)
		return t.expr(a, after(right)), right
	}
	left = t.expr(a, hint)
	return left, t.expr(b, after(left))
}

func (t typer) mustCompare(a, b *Expr) {
	if a.Type.accepts(b.Type) || b.Type.accepts(a.Type) {
		return
	}
	if a.Kind == ConstExpr {
		a, b = b, a
	}
	if b.Type == noneType {
		t.failf(b.Text.Span(), "%s is never none; make its type optional with a question mark", a.quote())
		return
	}
	t.failf(b.Text.Span(), "%s, but %s; %s", b.is(), a.is(), mismatchAdvice(a.Type.Plain(), b.Type.Plain()))
}

var literalRange = regexp.MustCompile(`^-?\d+\s*\.\.\s*-?\d+$`)

func (t typer) membership(n *ast.BinaryNode) *Expr {
	switch among := n.Right.(type) {
	case *ast.ArrayNode:
		left := t.expr(n.Left, nil)
		items := mapped(among.Nodes, func(item ast.Node) *Expr {
			e := t.expr(item, left.Type)
			t.mustCompare(left, e)
			return e
		})
		return t.node(n, InExpr, "", boolean, left, t.node(among, ListExpr, "", boolean, items...))
	case *ast.BinaryNode:
		if among.Operator == ".." {
			left, lo, hi := t.number(n.Left), t.number(among.Left), t.number(among.Right)
			// One with a name in it may be empty for some values of the constants only.
			if literalRange.MatchString(t.text.Slice(syntax.Range(among)).String()) && lo.Type != nil && hi.Type != nil && lo.Type.Lo > hi.Type.Hi {
				return t.faulty(among, "this range is empty; its lowest value comes first")
			}
			return t.node(n, InExpr, "", boolean, left, t.node(among, RangeExpr, "", boolean, lo, hi))
		}
	}
	return t.faulty(n.Right, "in takes a list such as [a, b] or a range such as 1..3; for an array, write any(i in TYPE, a[i] == x)")
}

func (t typer) choice(n *ast.ConditionalNode, hint *Type) *Expr {
	test := t.condition(n.Cond)
	t.inBranch = true
	a, b := t.pair(n.Exp1, n.Exp2, hint)
	either, alike := join(a.Type, b.Type)
	if !alike {
		return t.faulty(n.Exp2, "%s, but %s; give both branches one type", b.is(), a.is())
	}
	return t.node(n, ChoiceExpr, "", either, test, a, b)
}

// arithmetic applies an operator, min or max to numbers.
func (t typer) arithmetic(n ast.Node, op string, args ...*Expr) *Expr {
	e := t.node(n, ArithmeticExpr, op, someRange, args...)
	if e.Type == nil {
		return e
	}
	a, b := someRange, args[len(args)-1].Type.Plain()
	if len(args) > 1 {
		a = args[0].Type.Plain()
	}
	if op == "%" && b.Lo == 0 && b.Hi == 0 {
		return t.faulty(n, "%s is 0, and nothing can be divided by it; use another number", args[1].quote())
	}
	if e.Type = interval(op, a, b); e.Type == nil {
		t.failf(e.Text.Span(), "%s could need more than 62 bits; use smaller ranges", e.quote())
	}
	return e
}

// interval returns a range that holds every a OP b, or nil if that needs more than 62
// bits. The operators are + - * %, min and max.
func interval(op string, a, b *Type) *Type {
	switch op {
	case "min":
		return between(min(a.Lo, b.Lo), min(a.Hi, b.Hi))
	case "max":
		return between(max(a.Lo, b.Lo), max(a.Hi, b.Hi))
	case "%":
		if a.Lo == a.Hi && b.Lo == b.Hi && b.Lo != 0 {
			return between(a.Lo%b.Lo, a.Lo%b.Lo)
		}
		most := max(-b.Lo, b.Hi, 1) - 1
		return between(max(min(a.Lo, 0), -most), min(max(a.Hi, 0), most))
	}
	var corners []int64
	for _, x := range []int64{a.Lo, a.Hi} {
		for _, y := range []int64{b.Lo, b.Hi} {
			exact := wholeOperators[op](new(big.Int), big.NewInt(x), big.NewInt(y))
			if exact.BitLen() > 62 {
				return nil
			}
			corners = append(corners, exact.Int64())
		}
	}
	return between(slices.Min(corners), slices.Max(corners))
}
