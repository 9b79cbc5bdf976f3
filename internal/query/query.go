// Package query compiles the expressions of find and of scenarios for a machine that has a
// language of its own: see [model.Machine.Expression].
//
// To that language it adds questions about a step's action, which no state records. For
// any one action each of those is a constant. So the expression is compiled once for each
// combination of answers that some action gives, with true or false in their places.
package query

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/lang/syntax"
	"github.com/latebrake-tools/modelcheck/model"
)

// A Step is where a query is evaluated. For a state by itself, Before is After and
// Action is empty.
type Step[S any] struct {
	Before, After *S
	Action        string
}

// A Query is a compiled expression. It may be evaluated concurrently.
type Query[S any] struct {
	OnStep bool // it is about a step, not a state

	byAction map[string]*model.Expression[S] // nil if it asks nothing about the action
	plain    *model.Expression[S]            // for no action
	forms    []*model.Expression[S]          // all of those, each once
}

// New compiles an expression of any type for m, which must have an Expression. A fault in
// the text is a [*syntax.Error].
func New[S any](m model.Machine[S], text string) (*Query[S], error) {
	plain, err := m.Expression(text)
	if err == nil {
		return &Query[S]{OnStep: plain.OnStep, plain: &plain, forms: []*model.Expression[S]{&plain}}, nil
	}
	hidden := hasAction(m.Fields)
	events := m.Events()
	questions, err := questionsIn(text, events, hidden)
	if err != nil {
		return nil, err
	}
	questions = slices.DeleteFunc(questions, func(q question) bool { // the machine knows best what it did
		_, err := m.Expression(text[q.from:q.to])
		return err == nil && !hidden
	})
	compiled := map[string]*model.Expression[S]{}
	compile := func(e model.Event) (_ *model.Expression[S], err error) {
		form := answered(text, questions, e)
		if compiled[form] == nil {
			compiled[form] = new(model.Expression[S])
			*compiled[form], err = m.Expression(form)
		}
		return compiled[form], err
	}
	q := &Query[S]{OnStep: true, byAction: map[string]*model.Expression[S]{}}
	q.plain, err = compile(model.Event{})
	for i := 0; err == nil && i < len(m.Actions); i++ {
		name := m.Actions[i].Name
		q.byAction[name], err = compile(events[name])
	}
	q.forms = slices.Collect(maps.Values(compiled))
	if problem, is := errors.AsType[*syntax.Error](err); is && !hidden && namesAction(text, problem.Offset) {
		problem.Message = `action can only be compared with a name in quotes, as in action == "NAME"`
	}
	return q, err
}

// NewCondition is [New] for an expression that must be true or false.
func NewCondition[S any](m model.Machine[S], text string) (*Query[S], error) {
	q, err := New(m, text)
	if err == nil && !q.plain.Condition {
		err = &syntax.Error{Message: "this is a value, not a condition; compare it with something"}
	}
	return q, err
}

func (q *Query[S]) form(action string) *model.Expression[S] {
	if e, known := q.byAction[action]; known {
		return e
	}
	return q.plain
}

// Eval returns the expression's value.
func (q *Query[S]) Eval(at Step[S]) (model.Value, error) {
	return q.form(at.Action).Eval(at.Before, at.After)
}

// Regardless reports whether a condition is true in s whatever the step and its action.
func (q *Query[S]) Regardless(s *S) bool {
	sure := func(e *model.Expression[S]) bool {
		if e.OnStep {
			return e.Regardless != nil && e.Regardless(s)
		}
		v, err := e.Eval(nil, s)
		return err == nil && v.Bool
	}
	return !slices.ContainsFunc(q.forms, func(e *model.Expression[S]) bool { return !sure(e) })
}

// Explain returns the value of each variable that the expression names.
func (q *Query[S]) Explain(at Step[S]) string {
	values := q.form(at.Action).Reads(at.Before, at.After)
	if q.byAction == nil {
		return values
	}
	return strings.TrimSuffix(fmt.Sprintf("%s = %q, %s", actionName, at.Action, values), ", ")
}
