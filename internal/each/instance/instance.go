// Package instance turns a family of actions, which model.Each makes, into the ordinary
// actions that it stands for in one state: its instances.
package instance

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/each/family"
	"github.com/latebrake-tools/modelcheck/internal/hidden"
	"github.com/latebrake-tools/modelcheck/internal/values/deep"
	"github.com/latebrake-tools/modelcheck/model"
)

func insideOf[S any](a *model.Action[S]) *family.Action[S] { return hidden.In(a) }

// IsFamily reports whether Each made a.
func IsFamily[S any](a *model.Action[S]) bool {
	inside := insideOf(a)
	return inside != nil && inside.Arg == nil
}

// Takes reports whether a is a family or an instance with arguments of type t.
func Takes[S any](a *model.Action[S], t reflect.Type) bool {
	return insideOf(a) != nil && insideOf(a).Type == t
}

// Function names the function that gives a family's arguments.
func Function(action string) string { return fmt.Sprintf("args of action %q", action) }

// Enabled returns what a stands for in s: nothing, a itself, or its instances.
func Enabled[S any](a *model.Action[S], s *S) []model.Action[S] {
	switch {
	case a.When != nil && !a.When(s):
		return nil
	case IsFamily(a):
		return NewList(a).Instances(s)
	}
	return []model.Action[S]{*a}
}

// Watched returns a with its functions called by way of watch, if it is a family.
func Watched[S any](a model.Action[S], watch func(function string, call func())) model.Action[S] {
	if IsFamily(&a) {
		inside := *insideOf(&a)
		inside.Watch = watch
		hidden.Put(&a, inside)
	}
	return a
}

// Families is the names of a machine's families.
type Families []string

// FamiliesOf returns those among actions.
func FamiliesOf[S any](actions []model.Action[S]) (names Families) {
	for i := range actions {
		if IsFamily(&actions[i]) {
			names = append(names, actions[i].Name)
		}
	}
	return names
}

// Bare returns the name of the family that could have an instance with the given name, or else that name.
func (names Families) Bare(name string) string {
	if i := slices.IndexFunc(names, func(bare string) bool {
		return strings.HasPrefix(name, bare) && strings.HasPrefix(name[len(bare):], "(") && strings.HasSuffix(name, ")")
	}); i >= 0 {
		return names[i]
	}
	return name
}

// A Group is the actions that are fair together.
type Group struct {
	Name string
	// The argument, if the group is fair for each.
	Type reflect.Type
	key  string
}

// GroupOf returns the fairness group of an ordinary action or an instance, if it has one.
func GroupOf[S any](a *model.Action[S]) (g Group, fair bool) {
	g.Name, fair = a.Fair.Group()
	if inside := insideOf(a); inside != nil && a.Fair.IsPerArgument() {
		g.Type, g.key = inside.Type, inside.Key
	}
	return g, fair
}

const pointerCure = ", which would not point into the step's own copy of the state; yield a value or an index"

// Validate returns an error for a family that is incomplete, or whose instances could have another action's name.
func Validate[S any](actions []model.Action[S]) error {
	families := FamiliesOf(actions)
	for i := range actions {
		a := &actions[i]
		if bare := families.Bare(a.Name); bare != a.Name {
			return fmt.Errorf("action %q is named like the steps of %q, which Each made; rename one of them", a.Name, bare)
		}
		if !IsFamily(a) {
			if a.Fair.IsPerArgument() && insideOf(a) == nil {
				return fmt.Errorf("action %q is fair per argument, but has none; make it with Each, or drop PerArgument", a.Name)
			}
			continue
		}
		switch shape, err := deep.ShapeOf(insideOf(a).Type); {
		case insideOf(a).NewBatch == nil:
			return fmt.Errorf("action %q was given a nil function", a.Name)
		case a.Do != nil:
			return fmt.Errorf("action %q was made by Each, so its Do must stay nil; wrap the function that Each is given", a.Name)
		case err != nil:
			return fmt.Errorf("the argument of action %q: %w", a.Name, err)
		case shape.Pointers:
			return fmt.Errorf("action %q has an argument with a pointer in it%s", a.Name, pointerCure)
		}
	}
	return nil
}
