package search

import (
	"errors"
	"fmt"

	"github.com/latebrake-tools/modelcheck/explore/internal/liveness"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

// Validate returns an error if a machine or a property is incomplete or
// ambiguous. It does not look at the type of the states.
func Validate[S any](m model.Machine[S], props []invariants.Property[S]) error {
	if len(m.Init) == 0 {
		return errors.New("the machine has no initial state; put at least one in Init")
	}
	for i, rename := range m.Symmetries {
		if rename == nil {
			return fmt.Errorf("symmetry %d is nil", i)
		}
	}
	if err := validateActions(m.Actions); err != nil {
		return err
	}
	return validateProperties(props)
}

func validateActions[S any](actions []model.Action[S]) error {
	names := make(map[string]bool, len(actions))
	for i, a := range actions {
		switch {
		case a.Name == "":
			return fmt.Errorf("action %d has no name", i)
		case names[a.Name]:
			return fmt.Errorf("two actions are named %q; put their arguments in the names", a.Name)
		case a.Do == nil:
			return fmt.Errorf("action %q has no Do", a.Name)
		}
		names[a.Name] = true
	}
	_, err := liveness.NewFairness(actions)
	return err
}

func validateProperties[S any](props []invariants.Property[S]) error {
	names := make(map[string]bool, len(props))
	for i, p := range props {
		info := p.Info()
		state, step, goal := p.Funcs()
		switch {
		case info.Kind == "":
			return fmt.Errorf("property %d is empty; make it with a function of package invariants", i)
		case info.Name == "":
			return fmt.Errorf("property %d has no name", i)
		case names[info.Name]:
			return fmt.Errorf("two properties are named %q", info.Name)
		case info.Kind != invariants.KindNoDeadlock && state == nil && step == nil,
			info.Kind == invariants.KindLeadsTo && goal == nil:
			return fmt.Errorf("property %q was given a nil function", info.Name)
		}
		names[info.Name] = true
	}
	return nil
}
