package lang

import (
	"fmt"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/latebrake-tools/modelcheck/internal/lang/syntax"
	"github.com/latebrake-tools/modelcheck/internal/lang/tomldoc"
	"github.com/latebrake-tools/modelcheck/model"
)

// A QueryScope is what the names in a query can mean.
type QueryScope struct {
	Fields []model.FieldInfo
	// Sample holds one state's value of each field, to tell their types.
	Sample []model.Value
	// Actions are the values that the name "action" can have.
	Actions []string
}

// ScopeOf returns the scope of a machine's actions and fields, with one state's values as its sample.
func ScopeOf[S any](actions []model.Action[S], fields []model.Field[S], sample []model.Value) QueryScope {
	return QueryScope{
		Fields:  mapped(fields, func(f model.Field[S]) model.FieldInfo { return f.FieldInfo }),
		Sample:  sample,
		Actions: mapped(actions, func(a model.Action[S]) string { return a.Name }),
	}
}

// The variable for the name of a step's action. A field of that name hides it.
const (
	actionName  = "action"
	actionIndex = -1
)

// A Transition is where a query is evaluated: the last step of a run, or just a
// state if the query is not [Query.OnStep].
type Transition interface {
	// Field returns the value of the scope's i-th field, after the step or before.
	Field(i int, before bool) model.Value
	Action() string
}

// A Query is an expression over the fields of a state. It may be evaluated concurrently.
//
// A search for a misspelt name would end in a false "never", so whatever can be known
// beforehand is checked then: names, a text field's choices, and that like is compared
// with like. What only a state can reveal is an error of [Query.Eval]. An element that
// a list or a map lacks is nil, which is false as a condition and in every ordering.
type Query struct {
	// OnStep is set if the expression reads an effect, the action or the state
	// before it, and so is about a transition rather than a state.
	OnStep bool

	root *Expr
}

// NewQuery returns the query for an expression of any type, or a [*syntax.Error].
func NewQuery(text string, scope QueryScope) (*Query, error) {
	env := &environment{fields: scope.Fields, errorAt: queryError, variables: map[string]*variable{
		actionName: {index: actionIndex, sample: model.Text(""), choices: scope.Actions, effect: true},
	}}
	for i, f := range slices.Backward(scope.Fields) {
		env.variables[f.Name] = &variable{index: i, sample: scope.Sample[i], choices: f.Choices, effect: f.Effect}
	}
	q := &Query{root: env.check(tomldoc.OneLine(text))}
	if env.errors != nil {
		return nil, env.errors[0]
	}
	Inspect(q.root, func(e *Expr) {
		q.OnStep = q.OnStep || e.Kind == CallExpr && e.Name == "before" || e.Kind == FactExpr && env.variables[e.Name].effect
	})
	return q, nil
}

// NewCondition is [NewQuery] for an expression that must be true or false.
func NewCondition(text string, scope QueryScope) (*Query, error) {
	q, err := NewQuery(text, scope)
	if err != nil {
		return nil, err
	}
	if err := q.root.mustBe(boolType, q.root.sample).inQuery(); err != nil {
		return nil, err
	}
	return q, nil
}

func queryError(at model.Span, format string, args ...any) error {
	return &syntax.Error{Offset: at.Column - 1, Message: fmt.Sprintf(format, args...)}
}

func (e *typeError) inQuery() error {
	if e == nil {
		return nil
	}
	return queryError(e.at.Text.Span(), "%s", e.message)
}

// ReadsAction reports whether a query may read the name of a step's action.
func ReadsAction(text string) bool { return Reads(text, actionName) }

// Reads reports whether a query may read a field, by its name or through field("NAME").
func Reads(text, field string) bool {
	tree, err := syntax.Parse(text)
	return err == nil && ast.Find(tree, func(node ast.Node) bool {
		name, isName := node.(*ast.IdentifierNode)
		quoted, isQuoted := node.(*ast.StringNode)
		return isName && name.Value == field || isQuoted && quoted.Value == field
	}) != nil
}

// Eval returns the expression's value, or a [*syntax.Error].
func (q *Query) Eval(at Transition) (model.Value, error) { return evaluate(q.root, at, nil) }

// Holds is [Query.Eval] for a condition.
func (q *Query) Holds(at Transition) (bool, error) {
	v, err := evaluate(q.root, at, boolType)
	return v.Bool, err
}

// Explain returns the value of each field that the expression names, such as
// "guard = rejected, motor = false".
func (q *Query) Explain(at Transition) string {
	var parts []string
	Inspect(q.root, func(e *Expr) {
		if e.Kind != FactExpr {
			return
		}
		label := e.Name
		if e.before {
			label = "before(" + label + ")"
		}
		if part := label + " = " + e.read(at).String(); !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	})
	return strings.Join(parts, ", ")
}
