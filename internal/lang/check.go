package lang

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/latebrake-tools/modelcheck/internal/lang/syntax"
	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
	"github.com/latebrake-tools/modelcheck/model"
)

// A checker turns the text of one expression into an [Expr]. It records each error
// in its environment, and goes on.
type checker struct {
	*environment
	text    Text
	before  bool         // inside a query's before(...)
	element *model.Value // a sample of #, inside any, all, none or count
}

// check parses and checks an expression.
func (env *environment) check(text Text) *Expr {
	if env.errors.full() {
		return &Expr{}
	}
	tree, err := syntax.Parse(text.String())
	if problem, failed := errors.AsType[*syntax.Error](err); failed {
		env.failf(text.Slice(problem.Offset, problem.Offset+1).Span(), "%s", problem.Message)
		return &Expr{}
	}
	return (&checker{environment: env, text: text}).expr(tree)
}

func (c *checker) source(node ast.Node) Text { return c.text.Slice(syntax.Range(node)) }

// constant returns a value that is written as node.
func (c *checker) constant(node ast.Node, v model.Value) *Expr {
	return &Expr{Text: c.source(node), sample: v, scope: Anywhere}
}

// apply returns the operation that is written as node, whose type is that of sample.
func (c *checker) apply(node ast.Node, kind ExprKind, name string, sample model.Value, args ...*Expr) *Expr {
	e := c.constant(node, sample)
	e.Kind, e.Name, e.Args = kind, name, args
	for _, arg := range args {
		e.scope &= arg.scope
	}
	return e
}

// invalid records an error, and returns what stands in for node.
func (c *checker) invalid(node ast.Node, format string, args ...any) *Expr {
	c.failf(c.source(node).Span(), format, args...)
	return c.constant(node, model.Value{})
}

// operand checks a node that must be of a type.
func (c *checker) operand(node ast.Node, want *valueType) *Expr {
	e := c.expr(node)
	c.report(e.mustBe(want, e.sample))
	return e
}

// Samples of the types that operators give.
var someBool, someNumber = model.Bool(false), model.Int(0)

func (c *checker) expr(node ast.Node) *Expr {
	if c.boolean && !isBoolean(node) {
		return c.invalid(node, "%q is not true or false: an expression has only facts, latches, gates, true, false, !, &&, ||, ==, != and ? :", c.source(node))
	}
	switch n := node.(type) {
	case *ast.NilNode:
		return c.constant(n, model.Value{})
	case *ast.BoolNode:
		return c.apply(n, ConstExpr, strconv.FormatBool(n.Value), model.Bool(n.Value))
	case *ast.IntegerNode:
		return c.constant(n, model.Int(int64(n.Value)))
	case *ast.FloatNode:
		return c.constant(n, model.Float(n.Value))
	case *ast.StringNode:
		return c.constant(n, model.Text(n.Value))
	case *ast.IdentifierNode:
		return c.name(n, n.Value)
	case *ast.MemberNode:
		return c.member(n)
	case *ast.ArrayNode:
		return c.list(n, c.expr)
	case *ast.UnaryNode:
		if n.Operator == "!" {
			return c.apply(n, NotExpr, "", someBool, c.operand(n.Node, boolType))
		}
		return c.apply(n, ArithmeticExpr, n.Operator, someNumber, c.constant(n, model.Int(0)), c.operand(n.Node, numberType))
	case *ast.BinaryNode:
		return c.binary(n)
	case *ast.BuiltinNode:
		return c.call(n, n.Name, n.Arguments)
	case *ast.CallNode:
		return c.call(n, c.source(n.Callee).String(), n.Arguments)
	case *ast.ConditionalNode:
		if c.boolean {
			return c.apply(n, ChoiceExpr, "", someBool, c.expr(n.Cond), c.expr(n.Exp1), c.expr(n.Exp2))
		}
	case *ast.PointerNode:
		if c.element != nil && n.Name == "" {
			return c.apply(n, elementExpr, "", *c.element)
		}
	}
	return c.invalid(node, "this kind of expression is not supported; use fields, comparisons, arithmetic, &&, || and !")
}

var booleanOperators = map[string]ExprKind{"&&": AndExpr, "||": OrExpr, "==": EqualExpr, "!=": UnequalExpr}

// isBoolean reports whether a node is of a form that a policy can have.
func isBoolean(node ast.Node) (is bool) {
	switch n := node.(type) {
	case *ast.BoolNode, *ast.IdentifierNode, *ast.ConditionalNode:
		is = true
	case *ast.UnaryNode:
		is = n.Operator == "!"
	case *ast.BinaryNode:
		_, is = booleanOperators[n.Operator]
	case *ast.CallNode:
		_, is = n.Callee.(*ast.IdentifierNode)
	}
	return is
}

func (c *checker) binary(n *ast.BinaryNode) *Expr {
	switch op := n.Operator; op {
	case "&&", "||":
		return c.apply(n, booleanOperators[op], "", someBool, c.operand(n.Left, boolType), c.operand(n.Right, boolType))
	case "==", "!=":
		first, second := n.Left, n.Right
		if c.isText(first) && !c.isText(second) {
			first, second = second, first
		}
		left := c.expr(first)
		return c.apply(n, booleanOperators[op], "", someBool, left, c.comparand(left, second))
	case "in":
		left := c.expr(n.Left)
		if items, ok := n.Right.(*ast.ArrayNode); ok {
			return c.apply(n, InExpr, "", someBool, left, c.list(items, func(item ast.Node) *Expr { return c.comparand(left, item) }))
		}
		return c.apply(n, InExpr, "", someBool, left, c.operand(n.Right, collectionType))
	case "<", "<=", ">", ">=":
		return c.apply(n, OrderExpr, op, someBool, c.operand(n.Left, numberType), c.operand(n.Right, numberType))
	case "+", "-", "*", "/", "%":
		return c.apply(n, ArithmeticExpr, op, someNumber, c.operand(n.Left, numberType), c.operand(n.Right, numberType))
	}
	return c.invalid(n, "the operator %s is not supported", n.Operator)
}

func (c *checker) list(n *ast.ArrayNode, check func(ast.Node) *Expr) *Expr {
	items := mapped(n.Nodes, check)
	return c.apply(n, ListExpr, "", model.List(mapped(items, func(item *Expr) model.Value { return item.sample })...), items...)
}

// bareWord matches text as traces show it without quotes, hyphens included.
var bareWord = regexp.MustCompile(`^[\pL_][\pL\pN_-]*$`)

// isText reports whether node is text: in quotes, or a word that is no variable
// and no subtraction from one.
func (c *checker) isText(node ast.Node) bool {
	if c.boolean {
		return false
	}
	switch node.(type) {
	case *ast.StringNode:
		return true
	case *ast.IdentifierNode, *ast.BinaryNode:
		word := c.source(node).String()
		first, _, _ := strings.Cut(word, "-")
		return bareWord.MatchString(word) && c.variables[first] == nil
	}
	return false
}

// comparand checks a node that is compared with other. If other has choices, one
// of them may stand without quotes, as traces show it.
func (c *checker) comparand(other *Expr, node ast.Node) *Expr {
	text := c.source(node).String()
	quoted, inQuotes := node.(*ast.StringNode)
	if inQuotes {
		text = quoted.Value
	}
	switch {
	case slices.Contains(other.choices, text):
		if !inQuotes && c.isField(text) && textType.has(c.variables[text].sample) {
			return c.invalid(node, "%s is both a field and a value of %s; write %q or field(%q)", text, other.quote(), text, text)
		}
		return c.constant(node, model.Text(text))
	case len(other.choices) > 0 && (c.isText(node) || bareWord.MatchString(text) && strings.Contains(text, "-")):
		return c.invalid(node, "%s is never %q; %s", other.quote(), text, suggest.Hint(text, other.choices))
	case c.isText(node) && !inQuotes && textType.has(other.sample):
		return c.invalid(node, "unknown field %q; if it is text, put it in quotes", text)
	}
	e := c.expr(node)
	c.report(e.mustMatch(other.sample, e.sample))
	return e
}
