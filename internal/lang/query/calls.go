package query

import (
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/latebrake-tools/modelcheck/internal/lang/syntax"
	"github.com/latebrake-tools/modelcheck/model"
)

// functions maps each function's name to an example of its use.
var functions = map[string]string{
	"before": "before(owner)",
	"field":  `field("an odd name")`,
	"len":    "len(queue)",
	"all":    "all(queue, # > 0)",
	"any":    "any(queue, # > 0)",
	"none":   "none(queue, # > 0)",
	"count":  "count(queue, # > 0)",
}

func (c *compiler) call(node ast.Node, name string, args []ast.Node) term {
	example, known := functions[name]
	switch {
	case !known:
		return c.fail(node, "unknown function %s; there are before, field, len, all, any, none and count", name)
	case len(args) != strings.Count(example, ",")+1:
	case name == "before":
		outer := c.before
		c.before, c.query.OnStep = true, true
		defer func() { c.before = outer }()
		return c.compile(args[0])
	case name == "field":
		if quoted, ok := args[0].(*ast.StringNode); ok {
			return c.named(quoted, quoted.Value)
		}
	case name == "len":
		items := c.operand(args[0], aCollection)
		return term{sample: model.Int(0), eval: func(e *env) model.Value {
			return model.Int(int64(len(e.get(items, aCollection).Items)))
		}}
	default:
		if test, ok := args[1].(*ast.PredicateNode); ok {
			return c.quantifier(name, c.operand(args[0], aCollection), test.Node)
		}
	}
	return c.fail(node, "write %s as in %s", name, example)
}

// quantifier compiles all, any, none or count over a list's or a map's values.
func (c *compiler) quantifier(name string, items term, node ast.Node) term {
	outer := c.element
	if c.element = new(model.Value); len(items.sample.Items) > 0 {
		c.element = &items.sample.Items[0]
	}
	test := c.operand(node, aCondition)
	c.element = outer

	count := func(e *env) (passed, total int) {
		defer func(outer model.Value) { e.element = outer }(e.element)
		values := e.get(items, aCollection).Items
		for _, v := range values {
			if e.elements++; e.elements > mostElements {
				e.fail(syntax.Errorf(items.node, "the expression looks at more than a million elements of one state"))
				break
			}
			if e.element = v; e.get(test, aCondition).Bool {
				passed++
			}
		}
		return passed, len(values)
	}
	if name == "count" {
		return term{sample: model.Int(0), eval: func(e *env) model.Value {
			passed, _ := count(e)
			return model.Int(int64(passed))
		}}
	}
	return condition(func(e *env) bool {
		passed, total := count(e)
		return name == "all" && passed == total || name == "any" && passed > 0 || name == "none" && passed == 0
	})
}
