package lang

import (
	"maps"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/latebrake-tools/modelcheck/internal/lang/bdd"
	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
	"github.com/latebrake-tools/modelcheck/model"
)

// An environment is what the names mean in the expressions of one policy, or in a query.
type environment struct {
	// boolean: every value is true or false, as in a policy.
	boolean   bool
	variables map[string]*variable
	fields    []model.FieldInfo // a query's variables, in order
	gates     map[string]*gateDefinition
	functions []Function // a policy's; a query has the built-in ones
	effects   bdd.Vars
	// needsFormat2 is a policy's [Vocabulary.needsFormat2].
	needsFormat2 func(name string) string

	open []string // the gates being checked, outermost first
	work int      // the size of all conditions so far

	errors  errorList
	errorAt func(at model.Span, format string, args ...any) error
}

// A variable is a fact, a latch or a field.
type variable struct {
	index   int // a [bdd.Var] in a policy; in a query, the field's place or actionIndex
	sample  model.Value
	choices []string
	scope   Scope
	effect  bool
}

// A gateDefinition is a gate whose Expr is nil until its text has been compiled.
type gateDefinition struct {
	*Gate
	text Text
}

func (env *environment) failf(at model.Span, format string, args ...any) {
	env.errors.add(env.errorAt(at, format, args...))
}

func (env *environment) report(problem *typeError) {
	if problem != nil {
		env.failf(problem.at.Text.Span(), "%s", problem.message)
	}
}

func (env *environment) isField(name string) bool {
	return env.variables[name] != nil && env.variables[name].index != actionIndex
}

func (env *environment) function(name string) *Function {
	if i := slices.IndexFunc(env.functions, func(f Function) bool { return f.Name == name }); i >= 0 {
		return &env.functions[i]
	}
	return nil
}

// define compiles a gate once, however often it is used.
func (env *environment) define(g *gateDefinition, usedAt model.Span) *Expr {
	if g.Expr != nil {
		return g.Expr
	}
	if i := slices.Index(env.open, g.Name); i >= 0 {
		env.failf(usedAt, "gates depend on each other in a cycle: %s -> %s; write one of them in terms of facts", strings.Join(env.open[i:], " -> "), g.Name)
		return &Expr{}
	}
	env.open = append(env.open, g.Name)
	g.Expr = env.condition(g.text)
	env.open = env.open[:len(env.open)-1]
	return g.Expr
}

// name binds the name that is written as node.
func (c *checker) name(node ast.Node, name string) *Expr {
	v, gate := c.variables[name], c.gates[name]
	switch {
	case gate != nil:
		e := c.apply(node, GateExpr, name, someBool)
		body := c.define(gate, e.Text.Span())
		e.Gate, e.Cond, e.scope = gate.Gate, body.Cond, body.scope
		return e
	case v == nil, c.before && v.index == actionIndex:
		return c.unknown(node, name)
	case c.before && v.effect:
		return c.invalid(node, "%s is an effect of the step, so it has no value before it", name)
	}
	e := c.apply(node, FactExpr, name, v.sample)
	e.variable, e.before, e.choices, e.scope = v.index, c.before, v.choices, v.scope
	return e
}

func (c *checker) unknown(node ast.Node, name string) *Expr {
	switch f := c.function(name); {
	case c.errors.full():
		return &Expr{}
	case f != nil:
		return c.invalid(node, "%s is a function: write %s", name, f.Signature())
	case c.boolean && c.needsFormat2(name) != "":
		return c.invalid(node, "%s", c.needsFormat2(name))
	case c.boolean:
		known := slices.Concat(slices.Sorted(maps.Keys(c.variables)), slices.Sorted(maps.Keys(c.gates)), []string{"true", "false"})
		return c.invalid(node, "unknown fact or gate %q; %s", name, suggest.HintOr(name, known, "`modelcheck list facts` names the facts, and a new latch goes in the latches list"))
	}
	var known []string
	for _, f := range c.fields {
		if slices.Contains(f.Choices, name) {
			return c.invalid(node, "%s is not a field but a value of %s; write %s == %s", name, f.Name, f.Name, name)
		}
		known = append(known, f.Name)
	}
	return c.invalid(node, "unknown field %q; %s", name, suggest.ListOr(name, append(known, actionName), "`show` in an interactive `run` lists the fields"))
}

// member checks a.b or a[b], which may also be the whole name of a field.
func (c *checker) member(n *ast.MemberNode) *Expr {
	if c.isField(c.path(n)) || c.isUnknownPath(n) {
		return c.name(n, c.path(n))
	}
	whole, key := c.expr(n.Node), c.expr(n.Property)
	e := c.apply(n, IndexExpr, "", model.Value{}, whole, key)
	sample, problem := e.index(whole.sample, key.sample)
	c.report(problem)
	if collectionType.has(whole.sample) && len(whole.sample.Items) > 0 {
		sample = whole.sample.Items[0]
	}
	e.sample = sample
	return e
}

func (c *checker) path(node ast.Node) string {
	return strings.ReplaceAll(c.source(node).String(), " ", "")
}

// isUnknownPath reports whether node is a name and members of it, and no start of it is a field.
func (c *checker) isUnknownPath(node ast.Node) bool {
	switch n := node.(type) {
	case *ast.IdentifierNode:
		return !c.isField(n.Value)
	case *ast.MemberNode:
		return !c.isField(c.path(n)) && c.isUnknownPath(n.Node)
	}
	return false
}

// builtins maps each function of a query to an example of its use.
var builtins = map[string]string{
	"before": "before(owner)",
	"field":  `field("an odd name")`,
	"len":    "len(queue)",
	"all":    "all(queue, # > 0)",
	"any":    "any(queue, # > 0)",
	"none":   "none(queue, # > 0)",
	"count":  "count(queue, # > 0)",
}

func (c *checker) call(node ast.Node, name string, args []ast.Node) *Expr {
	example, known := builtins[name]
	switch {
	case c.boolean:
		return c.booleanCall(node, name, args)
	case !known:
		return c.invalid(node, "unknown function %s; there are before, field, len, all, any, none and count", name)
	case len(args) != strings.Count(example, ",")+1:
	case name == "before":
		earlier := *c
		earlier.before = true
		arg := earlier.expr(args[0])
		e := c.apply(node, CallExpr, name, arg.sample, arg)
		e.choices = arg.choices
		return e
	case name == "field":
		if quoted, ok := args[0].(*ast.StringNode); ok {
			e := c.name(quoted, quoted.Value)
			e.Text = c.source(node)
			return e
		}
	case name == "len":
		return c.apply(node, CallExpr, name, someNumber, c.operand(args[0], collectionType))
	default:
		if test, ok := args[1].(*ast.PredicateNode); ok {
			return c.quantifier(node, name, c.operand(args[0], collectionType), test.Node)
		}
	}
	return c.invalid(node, "write %s as in %s", name, example)
}

// quantifier checks all, any, none or count over a list's or a map's values.
func (c *checker) quantifier(node ast.Node, name string, items *Expr, test ast.Node) *Expr {
	inner, result := *c, someBool
	inner.element = new(model.Value)
	if len(items.sample.Items) > 0 {
		inner.element = &items.sample.Items[0]
	}
	if name == "count" {
		result = someNumber
	}
	return c.apply(node, CallExpr, name, result, items, inner.operand(test, boolType))
}

func (c *checker) booleanCall(node ast.Node, name string, nodes []ast.Node) *Expr {
	args, f := mapped(nodes, c.expr), c.function(name)
	switch {
	case f == nil && c.needsFormat2(name) != "":
		return c.invalid(node, "%s", c.needsFormat2(name))
	case f == nil:
		known := mapped(c.functions, func(f Function) string { return f.Name })
		return c.invalid(node, "unknown function %q; %s", name, suggest.Hint(name, known))
	case len(args) != len(f.Parameters):
		return c.invalid(node, "%s needs all of its %d arguments and has %d: write %s", name, len(f.Parameters), len(args), f.Signature())
	}
	e := c.apply(node, CallExpr, name, someBool, args...)
	e.function, e.scope = f, e.scope&f.Scope
	return e
}
