package query

import (
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/syntax"
	"github.com/latebrake-tools/modelcheck/model"
)

var bareAction = regexp.MustCompile(`\baction\b`)

// hasAction reports whether a field hides the word action.
func hasAction[S any](fields []model.Field[S]) bool {
	return slices.ContainsFunc(fields, func(f model.Field[S]) bool { return f.Name == actionName })
}

// OverFields returns a [model.Machine.Expression] for queries over fields. sample is any state.
func OverFields[S any](fields []model.Field[S], sample *S) func(text string) (model.Expression[S], error) {
	return func(text string) (model.Expression[S], error) {
		values := make([]model.Value, len(fields))
		for i, f := range fields {
			values[i] = f.Get(sample)
		}
		scope := lang.ScopeOf(nil, fields, values)
		if at := bareAction.FindStringIndex(text); at != nil && lang.ReadsAction(text) && !hasAction(fields) { // [New] answers the questions on it
			return model.Expression[S]{}, &syntax.Error{Offset: utf8.RuneCountInString(text[:at[0]]), Message: "there is no action here"}
		}
		q, err := lang.NewQuery(text, scope)
		if err != nil {
			return model.Expression[S]{}, err
		}
		_, notCondition := lang.NewCondition(text, scope)
		return model.Expression[S]{
			OnStep: q.OnStep, Condition: notCondition == nil,
			Eval:  func(before, after *S) (model.Value, error) { return q.Eval(transition[S]{fields, before, after}) },
			Reads: func(before, after *S) string { return q.Explain(transition[S]{fields, before, after}) },
		}, nil
	}
}

type transition[S any] struct {
	fields        []model.Field[S]
	before, after *S
}

func (transition[S]) Action() string { return "" }

func (t transition[S]) Field(i int, before bool) model.Value {
	if before {
		return t.fields[i].Get(t.before)
	}
	return t.fields[i].Get(t.after)
}
