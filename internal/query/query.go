// Package query compiles the expressions of find and of scenarios for a machine that has a
// language of its own: see [model.Machine.Expression].
//
// To that language it adds action == "NAME" and action != "NAME". For any one action each
// of those is a constant, so the expression is compiled once for each action that it
// names, and once for all others, with true or false in their places.
package query

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/syntax"
	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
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

	named  map[string]model.Expression[S] // by action
	others model.Expression[S]
}

// New compiles an expression of any type for m, which must have an Expression. A fault in
// the text is a [*syntax.Error].
func New[S any](m model.Machine[S], text string) (*Query[S], error) {
	plain, err := m.Expression(text)
	hidden := slices.ContainsFunc(m.Fields, func(f model.Field[S]) bool { return f.Name == "action" })
	if err == nil || hidden || !lang.ReadsAction(text) {
		return &Query[S]{OnStep: plain.OnStep, others: plain}, err
	}
	tests := actionTests(text)
	q := &Query[S]{OnStep: true, named: map[string]model.Expression[S]{}}
	q.others, err = m.Expression(decided(text, tests, ""))
	if problem, is := errors.AsType[*syntax.Error](err); is && actionWord.MatchString(from(text, problem.Offset)) {
		problem.Message = `action can only be compared with a name in quotes, as in action == "NAME"; did(EVENT) asks about an event with any arguments`
	}
	for _, test := range tests {
		if _, done := q.named[test.name]; done || err != nil {
			continue
		}
		if err = checkName(m, text, test); err == nil {
			q.named[test.name], err = m.Expression(decided(text, tests, test.name))
		}
	}
	return q, err
}

// NewCondition is [New] for an expression that must be true or false.
func NewCondition[S any](m model.Machine[S], text string) (*Query[S], error) {
	q, err := New(m, text)
	if err == nil && !q.others.Condition {
		err = &syntax.Error{Message: "this is a value, not a condition; compare it with something"}
	}
	return q, err
}

func (q *Query[S]) form(action string) model.Expression[S] {
	if e, named := q.named[action]; named {
		return e
	}
	return q.others
}

// Eval returns the expression's value.
func (q *Query[S]) Eval(at Step[S]) (model.Value, error) {
	return q.form(at.Action).Eval(at.Before, at.After)
}

// Explain returns the value of each variable that the expression names.
func (q *Query[S]) Explain(at Step[S]) string {
	values := q.form(at.Action).Reads(at.Before, at.After)
	if len(q.named) == 0 {
		return values
	}
	return strings.TrimSuffix(fmt.Sprintf("action = %q, %s", at.Action, values), ", ")
}

// from returns text without its first n characters.
func from(text string, n int) string {
	letters := []rune(text)
	return string(letters[max(0, min(n, len(letters))):])
}

// An actionTest compares the action with a name.
type actionTest struct {
	from, to int // in bytes
	name     string
	equal    bool
}

var (
	actionWord       = regexp.MustCompile(`^action\b`)
	actionComparison = regexp.MustCompile(`\baction\s*([=!]=)\s*("[^"]+"|'[^']+')|("[^"]+"|'[^']+')\s*([=!]=)\s*action\b`)
)

func actionTests(text string) (tests []actionTest) {
	for _, at := range actionComparison.FindAllStringIndex(text, -1) {
		match := actionComparison.FindStringSubmatch(text[at[0]:at[1]])
		quoted := match[2] + match[3]
		name := strings.Join(strings.Fields(quoted[1:len(quoted)-1]), "")
		tests = append(tests, actionTest{at[0], at[1], name, match[1]+match[4] == "=="})
	}
	return tests
}

// decided returns text with the outcome of each test for one action. Every other
// character keeps its place, so that errors point rightly.
func decided(text string, tests []actionTest, action string) string {
	for _, test := range slices.Backward(tests) {
		outcome := fmt.Sprintf("%-*t", utf8.RuneCountInString(text[test.from:test.to]), (test.name == action) == test.equal)
		text = text[:test.from] + outcome + text[test.to:]
	}
	return text
}

// checkName refuses a name that no action has, since a search for it would end in a false "never".
func checkName[S any](m model.Machine[S], text string, test actionTest) error {
	names := make([]string, len(m.Actions))
	for i, a := range m.Actions {
		names[i] = a.Name
	}
	if slices.Contains(names, test.name) {
		return nil
	}
	message := fmt.Sprintf("no action is named %q; %s", test.name, suggest.Hint(test.name, names))
	return &syntax.Error{Offset: utf8.RuneCountInString(text[:test.from]), Message: strings.TrimSuffix(message, "; ")}
}
