// Package query evaluates expressions over the fields of a state.
//
// A search for a misspelt name would end in a false "never", so whatever can be
// known beforehand is checked by [Compile]: names, a text field's choices, and
// that like is compared with like. What only a state can reveal is an error of
// [Query.Eval]. An element that a list or a map lacks is nil, which is false as
// a condition and in every ordering.
package query

import (
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/latebrake-tools/modelcheck/internal/lang/syntax"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/traces"
)

// A Scope is what the names in an expression can mean.
type Scope struct {
	Fields []model.FieldInfo
	// Sample holds one state's value of each field, to tell their kinds.
	Sample []model.Value
	// Actions are the values that the name "action" can have.
	Actions []string
}

// ScopeOf returns the scope of a machine, with p's state as its sample.
func ScopeOf[S any](m model.Machine[S], p *traces.Player[S]) Scope {
	scope := Scope{Sample: p.Values()}
	for _, f := range p.Fields() {
		scope.Fields = append(scope.Fields, f.FieldInfo)
	}
	for _, a := range m.Actions {
		scope.Actions = append(scope.Actions, a.Name)
	}
	return scope
}

// A Step is where an expression is evaluated: the last step of a run, or just a
// state if the expression is not [Query.OnStep].
type Step interface {
	// Field returns the value of the scope's i-th field, after the step or before.
	Field(i int, before bool) model.Value
	Action() string
}

// A Query is a compiled expression. It may be evaluated concurrently.
type Query struct {
	// OnStep is set if the expression reads an effect, the action or the state
	// before it, and so is about a transition rather than a state.
	OnStep bool

	root  term
	reads []reading
}

// A reading is a name in the expression, to explain a result with.
type reading struct {
	label string
	eval  func(e *env) model.Value
}

// Compile returns the query for an expression of any kind, or a [*syntax.Error].
func Compile(text string, scope Scope) (*Query, error) {
	tree, err := syntax.Parse(text)
	if err != nil {
		return nil, err
	}
	c := compiler{text: []rune(text), scope: scope, query: &Query{}}
	c.query.root = c.compile(tree)
	if c.err != nil {
		return nil, c.err
	}
	return c.query, nil
}

// CompileCondition is [Compile] for an expression that must be true or false.
func CompileCondition(text string, scope Scope) (*Query, error) {
	q, err := Compile(text, scope)
	if err != nil {
		return nil, err
	}
	if problem := q.root.mustBe(aCondition, q.root.sample); problem != nil {
		return nil, problem
	}
	return q, nil
}

// ReadsAction reports whether an expression may read the name of a step's action.
func ReadsAction(text string) bool { return Reads(text, actionName) }

// Reads reports whether an expression names a field.
func Reads(text, field string) bool {
	tree, err := syntax.Parse(text)
	return err == nil && ast.Find(tree, func(node ast.Node) bool {
		name, is := node.(*ast.IdentifierNode)
		return is && name.Value == field
	}) != nil
}

// Eval returns the expression's value, or a [*syntax.Error].
func (q *Query) Eval(step Step) (model.Value, error) {
	e := env{step: step}
	if v := q.root.eval(&e); e.err == nil {
		return v, nil
	}
	return model.Value{}, e.err
}

// Holds is [Query.Eval] for a condition.
func (q *Query) Holds(step Step) (bool, error) {
	e := env{step: step}
	if v := e.get(q.root, aCondition); e.err == nil {
		return v.Bool, nil
	}
	return false, e.err
}

// Explain returns the value of each field that the expression names, such as
// "guard = rejected, motor = false".
func (q *Query) Explain(step Step) string {
	parts := make([]string, len(q.reads))
	for i, r := range q.reads {
		parts[i] = r.label + " = " + r.eval(&env{step: step}).String()
	}
	return strings.Join(parts, ", ")
}

// mostElements bounds the work of one evaluation, which nested any and all
// would otherwise raise to a power.
const mostElements = 1_000_000

// env is the state of one evaluation. After an error, values mean nothing.
type env struct {
	step     Step
	element  model.Value // the # of the innermost any, all, none or count
	elements int
	err      *syntax.Error
}

func (e *env) fail(problem *syntax.Error) {
	if e.err == nil {
		e.err = problem
	}
}

// get evaluates t, which must give nil or a value of the wanted class.
func (e *env) get(t term, want class) model.Value {
	v := t.eval(e)
	e.fail(t.mustBe(want, v))
	return v
}

// A term is a compiled node, with what is known of it beforehand.
type term struct {
	node    ast.Node
	source  string
	eval    func(e *env) model.Value
	sample  model.Value // of the kind that it gives; nil if that is not known
	choices []string
}

// A class is the kinds of value that an operator takes.
type class struct {
	name  string
	kinds []model.ValueKind
}

var (
	aCondition  = class{"true or false", []model.ValueKind{model.BoolValue}}
	aNumber     = class{"a number", []model.ValueKind{model.IntValue, model.UintValue, model.FloatValue}}
	aText       = class{"text", []model.ValueKind{model.TextValue}}
	aList       = class{"a list", []model.ValueKind{model.ListValue}}
	aMap        = class{"a map", []model.ValueKind{model.MapValue}}
	aRecord     = class{"a record", []model.ValueKind{model.RecordValue}}
	aCollection = class{"a list or a map", []model.ValueKind{model.ListValue, model.MapValue}}
)

func (c class) has(v model.Value) bool { return slices.Contains(c.kinds, v.Kind) }

func classOf(v model.Value) class {
	for _, c := range [...]*class{&aCondition, &aNumber, &aText, &aList, &aMap, &aRecord} {
		if c.has(v) {
			return *c
		}
	}
	return class{name: "nil"}
}

// mustBe returns an error if v, which t gave or may give, is not of a class.
func (t term) mustBe(want class, v model.Value) *syntax.Error {
	if v.Kind == model.NoValue || want.has(v) {
		return nil
	}
	advice := ""
	switch {
	case want.name != aCondition.name:
	case len(t.choices) > 0:
		advice = "; compare it, as in " + t.source + " == " + model.Text(t.choices[0]).String()
	default:
		advice = "; compare it with a value"
	}
	return syntax.Errorf(t.node, "%s is %s, but %s is needed here%s", t.source, classOf(v).name, want.name, advice)
}
