package instance

import (
	"fmt"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/each/family"
	"github.com/latebrake-tools/modelcheck/internal/hidden"
	"github.com/latebrake-tools/modelcheck/internal/panics"
	"github.com/latebrake-tools/modelcheck/model"
)

// A Test is a property's function over a transition. Its zero value is none.
type Test[S any] struct {
	// ByName is given the name of the step's action, and Typed its argument. One of them is set.
	ByName func(before *S, action string, after *S) bool
	Typed  *family.Property[S]
}

// Exists reports whether the property is about steps.
func (t *Test[S]) Exists() bool { return t.ByName != nil || t.Typed != nil }

// Holds asks t about a step of a, which is an ordinary action or an instance.
func (t *Test[S]) Holds(before *S, a *model.Action[S], after *S) bool {
	switch {
	case t.Typed == nil:
		return t.ByName(before, a.Name, after)
	case Takes(a, t.Typed.Type):
		return t.Typed.Holds(before, a.Event.Name, insideOf(a).Arg(), after)
	}
	return t.Typed.Otherwise
}

// Validate returns an error if t, of the named property, is about no action at all.
func (t *Test[S]) Validate(property string, actions []model.Action[S]) error {
	if t.Typed != nil && !slices.ContainsFunc(actions, func(a model.Action[S]) bool { return Takes(&a, t.Typed.Type) }) {
		return fmt.Errorf("property %q is about steps whose argument is a %v, but Each made no action with exactly that type", property, t.Typed.Type)
	}
	return nil
}

// A stepProperty is an invariants.Property, which itself imports this package.
type stepProperty[S any] interface {
	hidden.Holder[family.Property[S]]
	Funcs() (state func(*S) bool, step func(*S, string, *S) bool, goal func(*S) bool)
}

// TestOf returns the function over a transition that p, a pointer to a property, has, for a machine with those families.
func TestOf[S any](p stepProperty[S], families Families) Test[S] {
	if typed := hidden.In(p); typed != nil {
		return Test[S]{Typed: typed}
	}
	start, step, _ := p.Funcs()
	if step == nil || families == nil || start != nil { // the last is a refinement, which reads no name
		return Test[S]{ByName: step}
	}
	return Test[S]{ByName: func(before *S, action string, after *S) bool {
		holds := step(before, action, after)
		if bare := families.Bare(action); bare != action && awaits(step, before, bare, after, holds) {
			panic(panics.Misuse(fmt.Sprintf("compares the action with %q, but the steps of Each have their argument in their name, as %s has; "+
				"use StepWith or SometimesStepWith, which give the two apart", bare, action)))
		}
		return holds
	}}
}

// awaits reports whether a property would judge a step otherwise under its family's bare name, and for just that name:
// one that tests a prefix, cuts the name at its bracket or counts the arguments treats a longer name as it does the bare one.
func awaits[S any](step func(*S, string, *S) bool, before *S, bare string, after *S, holds bool) bool {
	defer func() { _ = recover() }() // it may well expect an argument
	return step(before, bare, after) != holds &&
		!slices.ContainsFunc([]string{"?", "()", "(?,?)"}, func(more string) bool { return step(before, bare+more, after) != holds })
}
