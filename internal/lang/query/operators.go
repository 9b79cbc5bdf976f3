package query

import (
	"math"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/latebrake-tools/modelcheck/internal/lang/syntax"
	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
	"github.com/latebrake-tools/modelcheck/model"
)

func condition(holds func(e *env) bool) term {
	return term{sample: model.Bool(false), eval: func(e *env) model.Value { return model.Bool(holds(e)) }}
}

func (c *compiler) unary(n *ast.UnaryNode) term {
	if n.Operator == "!" {
		t := c.operand(n.Node, aCondition)
		return condition(func(e *env) bool { return !e.get(t, aCondition).Bool })
	}
	return arithmetic(n, n.Operator, constant(model.Int(0)), c.operand(n.Node, aNumber))
}

func (c *compiler) binary(n *ast.BinaryNode) term {
	switch op := n.Operator; op {
	case "&&", "||":
		left, right, decisive := c.operand(n.Left, aCondition), c.operand(n.Right, aCondition), op == "||"
		return condition(func(e *env) bool {
			if e.get(left, aCondition).Bool == decisive {
				return decisive
			}
			return e.get(right, aCondition).Bool
		})
	case "==", "!=":
		first, second := n.Left, n.Right
		if c.isLiteral(first) && !c.isLiteral(second) {
			first, second = second, first
		}
		left := c.compile(first)
		right := c.beside(left, second)
		return condition(func(e *env) bool { return e.same(right, left.eval(e), right.eval(e)) == (op == "==") })
	case "in":
		return c.membership(n)
	case "<", "<=", ">", ">=":
		left, right := c.operand(n.Left, aNumber), c.operand(n.Right, aNumber)
		return condition(func(e *env) bool {
			sign, ordered := compareNumbers(e.get(left, aNumber), e.get(right, aNumber))
			return ordered && (sign < 0 && op[0] == '<' || sign > 0 && op[0] == '>' || sign == 0 && len(op) == 2)
		})
	case "+", "-", "*", "/", "%":
		return arithmetic(n, op, c.operand(n.Left, aNumber), c.operand(n.Right, aNumber))
	}
	return c.fail(n, "the operator %s is not supported", n.Operator)
}

// bareWord matches text as traces show it without quotes, hyphens included.
var bareWord = regexp.MustCompile(`^[\pL_][\pL\pN_-]*$`)

// isLiteral reports whether node is text: in quotes, or a word that is no field
// and no subtraction from one.
func (c *compiler) isLiteral(node ast.Node) bool {
	switch node.(type) {
	case *ast.StringNode:
		return true
	case *ast.IdentifierNode, *ast.BinaryNode:
		first, _, _ := strings.Cut(c.source(node), "-")
		return bareWord.MatchString(c.source(node)) && c.fieldIndex(first) < 0 && first != actionName
	}
	return false
}

// beside compiles a node that is compared with other. If other has choices, one
// of them may stand without quotes, as traces show it.
func (c *compiler) beside(other term, node ast.Node) term {
	text := c.source(node)
	quoted, inQuotes := node.(*ast.StringNode)
	if inQuotes {
		text = quoted.Value
	}
	switch field := c.fieldIndex(text); {
	case slices.Contains(other.choices, text):
		if !inQuotes && field >= 0 && c.scope.Sample[field].Kind == model.TextValue {
			return c.fail(node, "%s is both a field and a value of %s; write %q or field(%q)", text, other.source, text, text)
		}
		return c.placed(node, constant(model.Text(text)))
	case len(other.choices) > 0 && (c.isLiteral(node) || bareWord.MatchString(text) && strings.Contains(text, "-")):
		return c.fail(node, "%s is never %q; %s", other.source, text, suggest.Hint(text, other.choices))
	case c.isLiteral(node) && !inQuotes && other.sample.Kind == model.TextValue:
		return c.fail(node, "unknown field %q; if it is text, put it in quotes", text)
	}
	t := c.compile(node)
	c.check(mismatch(t, other.sample, t.sample))
	return t
}

// mismatch returns an error if b, the value of t, cannot be compared with a.
func mismatch(t term, a, b model.Value) *syntax.Error {
	if a.Kind == model.NoValue || b.Kind == model.NoValue || classOf(a).has(b) {
		return nil
	}
	return syntax.Errorf(t.node, "%s is %s, but it is compared with %s", t.source, classOf(b).name, classOf(a).name)
}

// same compares a with b, the value of t.
func (e *env) same(t term, a, b model.Value) bool {
	e.fail(mismatch(t, a, b))
	return equal(a, b)
}

// equal is [model.Value.Equal], except that 5 equals 5.0.
func equal(a, b model.Value) bool {
	if sign, ordered := compareNumbers(a, b); ordered {
		return sign == 0
	}
	if aList.has(a) && aList.has(b) {
		return slices.EqualFunc(a.Items, b.Items, equal)
	}
	return a.Equal(b)
}

// membership compiles "x in list", and "key in map".
func (c *compiler) membership(n *ast.BinaryNode) term {
	left := c.compile(n.Left)
	var right term
	if literal, ok := n.Right.(*ast.ArrayNode); ok {
		right = c.placed(literal, c.list(literal, func(node ast.Node) term { return c.beside(left, node) }))
	} else {
		right = c.operand(n.Right, aCollection)
	}
	return condition(func(e *env) bool {
		wanted, among := left.eval(e), e.get(right, aCollection)
		if among.Kind == model.MapValue {
			among.Items = among.Keys
		}
		return slices.ContainsFunc(among.Items, func(item model.Value) bool { return e.same(left, item, wanted) })
	})
}

func toFloat(v model.Value) float64 {
	switch v.Kind {
	case model.IntValue:
		return float64(v.Int)
	case model.UintValue:
		return float64(v.Uint)
	}
	return v.Float
}

func isWhole(v model.Value) bool { return v.Kind == model.IntValue || v.Kind == model.UintValue }

func toBig(v model.Value) *big.Int {
	if v.Kind == model.UintValue {
		return new(big.Int).SetUint64(v.Uint)
	}
	return big.NewInt(v.Int)
}

// compareNumbers returns the sign of a-b, unless one is NaN or no number.
func compareNumbers(a, b model.Value) (sign int, ordered bool) {
	x, y := toFloat(a), toFloat(b)
	whole := a.Kind == model.IntValue && b.Kind == model.IntValue
	switch {
	case !aNumber.has(a) || !aNumber.has(b):
		return 0, false
	case !whole && isWhole(a) && isWhole(b):
		return toBig(a).Cmp(toBig(b)), true
	case x < y || whole && a.Int < b.Int:
		return -1, true
	case x > y || whole && a.Int > b.Int:
		return 1, true
	}
	return 0, x == y
}

// arithmetic keeps whole numbers exact, except under /, which gives a fraction.
func arithmetic(node ast.Node, op string, left, right term) term {
	return term{sample: model.Int(0), eval: func(e *env) model.Value {
		a, b := e.get(left, aNumber), e.get(right, aNumber)
		x, y := toFloat(a), toFloat(b)
		switch {
		case !aNumber.has(a) || !aNumber.has(b):
			return model.Value{}
		case y == 0 && (op == "/" || op == "%"):
			e.fail(syntax.Errorf(right.node, "%s is 0, and nothing can be divided by it", right.source))
			return model.Value{}
		case isWhole(a) && isWhole(b) && op != "/":
			exact := wholeOperators[op](new(big.Int), toBig(a), toBig(b))
			if exact.IsUint64() && (a.Kind == model.UintValue || b.Kind == model.UintValue) {
				return model.Uint(exact.Uint64())
			}
			if !exact.IsInt64() {
				e.fail(syntax.Errorf(node, "the result, %s, does not fit in 64 bits", exact))
			}
			return model.Int(exact.Int64())
		}
		return model.Float(floatOperators[op](x, y))
	}}
}

var wholeOperators = map[string]func(z, x, y *big.Int) *big.Int{
	"+": (*big.Int).Add, "-": (*big.Int).Sub, "*": (*big.Int).Mul, "%": (*big.Int).Rem,
}

var floatOperators = map[string]func(x, y float64) float64{
	"+": func(x, y float64) float64 { return x + y },
	"-": func(x, y float64) float64 { return x - y },
	"*": func(x, y float64) float64 { return x * y },
	"/": func(x, y float64) float64 { return x / y },
	"%": math.Mod,
}
