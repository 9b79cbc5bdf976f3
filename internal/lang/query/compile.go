package query

import (
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/latebrake-tools/modelcheck/internal/lang/syntax"
	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
	"github.com/latebrake-tools/modelcheck/model"
)

// A compiler turns a tree into closures. It keeps the first error and goes on
// with a harmless term, so that its callers need no checks.
type compiler struct {
	text    []rune
	scope   Scope
	query   *Query
	before  bool         // inside before(...)
	element *model.Value // a sample of #, inside any, all, none or count
	err     *syntax.Error
}

func (c *compiler) check(problem *syntax.Error) {
	if c.err == nil {
		c.err = problem
	}
}

func (c *compiler) fail(node ast.Node, format string, args ...any) term {
	c.check(syntax.Errorf(node, format, args...))
	return constant(model.Value{})
}

func (c *compiler) source(node ast.Node) string {
	from, to := syntax.Range(node)
	return string(c.text[from:to])
}

func constant(v model.Value) term {
	return term{sample: v, eval: func(*env) model.Value { return v }}
}

func (c *compiler) compile(node ast.Node) term { return c.placed(node, c.bare(node)) }

func (c *compiler) placed(node ast.Node, t term) term {
	// Messages quote only the start of a long node, which also keeps this linear.
	from, to := syntax.Range(node)
	t.node, t.source = node, string(c.text[from:min(to, from+60)])
	if to > from+60 {
		t.source += "…"
	}
	return t
}

// operand compiles a node that must be of a class.
func (c *compiler) operand(node ast.Node, want class) term {
	t := c.compile(node)
	c.check(t.mustBe(want, t.sample))
	return t
}

func (c *compiler) bare(node ast.Node) term {
	switch n := node.(type) {
	case *ast.NilNode:
		return constant(model.Value{})
	case *ast.BoolNode:
		return constant(model.Bool(n.Value))
	case *ast.IntegerNode:
		return constant(model.Int(int64(n.Value)))
	case *ast.FloatNode:
		return constant(model.Float(n.Value))
	case *ast.StringNode:
		return constant(model.Text(n.Value))
	case *ast.IdentifierNode:
		return c.named(n, n.Value)
	case *ast.MemberNode:
		return c.member(n)
	case *ast.ArrayNode:
		return c.list(n, c.compile)
	case *ast.UnaryNode:
		return c.unary(n)
	case *ast.BinaryNode:
		return c.binary(n)
	case *ast.BuiltinNode:
		return c.call(n, n.Name, n.Arguments)
	case *ast.CallNode:
		return c.call(n, c.source(n.Callee), n.Arguments)
	case *ast.PointerNode:
		if c.element != nil && n.Name == "" {
			return term{sample: *c.element, eval: func(e *env) model.Value { return e.element }}
		}
	}
	return c.fail(node, "this kind of expression is not supported; use fields, comparisons, arithmetic, &&, || and !")
}

func (c *compiler) fieldIndex(name string) int {
	return slices.IndexFunc(c.scope.Fields, func(f model.FieldInfo) bool { return f.Name == name })
}

const actionName = "action"

func (c *compiler) named(node ast.Node, name string) term {
	var t term
	label, before := name, c.before
	switch i := c.fieldIndex(name); {
	case i >= 0:
		field := c.scope.Fields[i]
		if field.Effect && before {
			return c.fail(node, "%s is an effect of the step, so it has no value before it", name)
		}
		t = term{sample: c.scope.Sample[i], choices: field.Choices, eval: func(e *env) model.Value { return e.step.Field(i, before) }}
		c.query.OnStep = c.query.OnStep || field.Effect
	case name == actionName && !before:
		t = term{sample: model.Text(""), choices: c.scope.Actions, eval: func(e *env) model.Value { return model.Text(e.step.Action()) }}
		c.query.OnStep = true
	default:
		return c.unknown(node, name)
	}
	if before {
		label = "before(" + name + ")"
	}
	if !slices.ContainsFunc(c.query.reads, func(r reading) bool { return r.label == label }) {
		c.query.reads = append(c.query.reads, reading{label, t.eval})
	}
	return t
}

func (c *compiler) unknown(node ast.Node, name string) term {
	var names []string
	for _, f := range c.scope.Fields {
		if slices.Contains(f.Choices, name) {
			return c.fail(node, "%s is not a field but a value of %s; write %s == %s", name, f.Name, f.Name, name)
		}
		names = append(names, f.Name)
	}
	return c.fail(node, "unknown field %q; %s", name, suggest.Hint(name, append(names, actionName)))
}

// member compiles a.b or a[b], which may also be the whole name of a field.
func (c *compiler) member(n *ast.MemberNode) term {
	if c.element == nil || !strings.ContainsAny(c.source(n)[:1], "#.") {
		name := strings.ReplaceAll(c.source(n), " ", "")
		if c.fieldIndex(name) >= 0 || c.isPath(n) && !c.startsWithField(n.Node) {
			return c.named(n, name)
		}
	}
	whole, key := c.compile(n.Node), c.compile(n.Property)
	sample, problem := pick(whole, key, whole.sample, key.sample)
	c.check(problem)
	if aCollection.has(whole.sample) && len(whole.sample.Items) > 0 {
		sample = whole.sample.Items[0]
	}
	return term{sample: sample, eval: func(e *env) model.Value {
		v, problem := pick(whole, key, whole.eval(e), key.eval(e))
		e.fail(problem)
		return v
	}}
}

// isPath reports whether node is a name and nothing but members of it.
func (c *compiler) isPath(node ast.Node) bool {
	if member, ok := node.(*ast.MemberNode); ok {
		return c.isPath(member.Node)
	}
	_, ok := node.(*ast.IdentifierNode)
	return ok
}

func (c *compiler) startsWithField(node ast.Node) bool {
	member, ok := node.(*ast.MemberNode)
	return c.fieldIndex(strings.ReplaceAll(c.source(node), " ", "")) >= 0 || ok && c.startsWithField(member.Node)
}

// pick returns the part of v, the value of whole, that has the key k.
func pick(whole, key term, v, k model.Value) (model.Value, *syntax.Error) {
	switch {
	case v.Kind == model.NoValue || k.Kind == model.NoValue:
		return model.Value{}, nil
	case v.Kind == model.ListValue:
		if k.Kind != model.IntValue {
			return model.Value{}, syntax.Errorf(key.node, "%s is a list, so its index must be a whole number", whole.source)
		}
		if k.Int < 0 {
			k.Int += int64(len(v.Items))
		}
		if k.Int < 0 || k.Int >= int64(len(v.Items)) {
			return model.Value{}, nil
		}
		return v.Items[k.Int], nil
	case v.Kind != model.MapValue && v.Kind != model.RecordValue:
		return model.Value{}, syntax.Errorf(whole.node, "%s is %s, which has no parts", whole.source, classOf(v).name)
	}
	if i := slices.IndexFunc(v.Keys, func(have model.Value) bool { return equal(have, k) }); i >= 0 {
		return v.Items[i], nil
	}
	if v.Kind == model.MapValue {
		if len(v.Keys) == 0 {
			return model.Value{}, nil
		}
		return model.Value{}, key.mustBe(classOf(v.Keys[0]), k)
	}
	var names []string
	for _, name := range v.Keys {
		names = append(names, name.Text)
	}
	return model.Value{}, syntax.Errorf(key.node, "%s has no part %s; %s", whole.source, k, suggest.Hint(k.Text, names))
}

func (c *compiler) list(n *ast.ArrayNode, compile func(ast.Node) term) term {
	items := make([]term, len(n.Nodes))
	for i, node := range n.Nodes {
		items[i] = compile(node)
	}
	gather := func(value func(term) model.Value) model.Value {
		values := make([]model.Value, len(items))
		for i, item := range items {
			values[i] = value(item)
		}
		return model.List(values...)
	}
	return term{
		sample: gather(func(t term) model.Value { return t.sample }),
		eval:   func(e *env) model.Value { return gather(func(t term) model.Value { return t.eval(e) }) },
	}
}
