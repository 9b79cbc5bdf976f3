package search

import (
	"errors"
	"fmt"

	"github.com/latebrake-tools/modelcheck/internal/each/instance"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

// validateMachine returns an error if m is incomplete or ambiguous.
func validateMachine[S any](m model.Machine[S]) error {
	if len(m.Init) == 0 {
		return errors.New("the machine has no initial state; put at least one in Init")
	}
	for i, rename := range m.Symmetries {
		if rename == nil {
			return fmt.Errorf("symmetry %d is nil", i)
		}
	}
	names := make(map[string]bool, len(m.Actions))
	for i, a := range m.Actions {
		switch {
		case a.Name == "":
			return fmt.Errorf("action %d has no name", i)
		case names[a.Name]:
			return fmt.Errorf("two actions are named %q; put their arguments in the names", a.Name)
		case a.Do == nil && !instance.IsFamily(&m.Actions[i]):
			return fmt.Errorf("action %q has no Do", a.Name)
		}
		names[a.Name] = true
	}
	return instance.Validate(m.Actions)
}

func validateProperties[S any](props []invariants.Property[S], actions []model.Action[S]) error {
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
		if err := new(instance.TestOf(&p, nil)).Validate(info.Name, actions); err != nil {
			return err
		}
		names[info.Name] = true
	}
	return nil
}
