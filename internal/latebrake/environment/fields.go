package environment

import (
	"cmp"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/policy"
)

// The groups of fields that both models have.
const (
	TruthGroup   = "what is true"
	EffectsGroup = "effects"
)

// A FieldList gathers a machine's fields. Group and Quiet apply to those added next.
type FieldList[S any] struct {
	All   []model.Field[S]
	Group string
	Quiet bool
}

// Add adds a field, whose choices may be nil.
func (l *FieldList[S]) Add(name, meaning string, choices []string, get func(*S) model.Value) {
	info := model.FieldInfo{Name: name, Meaning: meaning, Group: l.Group, Quiet: l.Quiet, Effect: l.Group == EffectsGroup, Choices: choices}
	l.All = append(l.All, model.Field[S]{FieldInfo: info, Get: get})
}

// Bool adds a field that is true or false.
func (l *FieldList[S]) Bool(name, meaning string, get func(*S) bool) {
	l.Add(name, meaning, nil, func(s *S) model.Value { return model.Bool(get(s)) })
}

// Text adds a field that is text, whose choices may be nil.
func (l *FieldList[S]) Text(name, meaning string, choices []string, get func(*S) string) {
	l.Add(name, meaning, choices, func(s *S) model.Value { return model.Text(get(s)) })
}

// Sorted returns the fields in the order of their groups.
func (l *FieldList[S]) Sorted(groups ...string) []model.Field[S] {
	slices.SortStableFunc(l.All, func(a, b model.Field[S]) int { return slices.Index(groups, a.Group) - slices.Index(groups, b.Group) })
	return l.All
}

// LocalRead returns a part of e that reads a fact which exists only within some handler or gate,
// or nil. With one, e has no value in a state or a step.
func LocalRead(e *lang.Expr) (found *lang.Expr) {
	lang.InspectReads(func(read *lang.Expr) {
		if fact := read.Variable.Fact; fact != nil && slices.ContainsFunc(facts, func(f policy.FactInfo) bool { return f.Fact == fact.Var && f.Kind == policy.Local }) {
			found = cmp.Or(found, read)
		}
	}, e)
	return found
}

var facts = policy.Vocabulary().Facts
