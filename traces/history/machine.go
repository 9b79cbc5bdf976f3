package history

import (
	"fmt"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
	"github.com/latebrake-tools/modelcheck/internal/values/deep"
	"github.com/latebrake-tools/modelcheck/model"
)

// FromMachine returns the Spec in which each call is one enabled action of m.
// explains says whether a step accounts for call; after has the step's effects,
// which is where a machine puts what a call returns. For a Pending call it must
// ignore the output.
//
// The actions named in internal belong to no call and may happen at any time,
// as a timeout does.
func FromMachine[S, I, O any](m model.Machine[S], explains func(call Call[I, O], action string, after *S) bool, internal ...string) (Spec[S, I, O], error) {
	typ, err := deep.For[S]()
	if err != nil {
		return Spec[S, I, O]{}, err
	}
	var names []string
	var called, hidden []model.Action[S]
	for _, a := range m.Actions {
		names = append(names, a.Name)
		if slices.Contains(internal, a.Name) {
			hidden = append(hidden, a)
		} else {
			called = append(called, a)
		}
	}
	for _, name := range internal {
		if !slices.Contains(names, name) {
			return Spec[S, I, O]{}, fmt.Errorf("the machine has no action %q; %s", name, suggest.Hint(name, names))
		}
	}
	spec := Spec[S, I, O]{Init: m.Init, Step: func(s S, call Call[I, O]) []S {
		return successors(typ, called, s, func(action string, after *S) bool { return explains(call, action, after) })
	}}
	if len(hidden) > 0 {
		spec.Internal = func(s S) []S { return successors(typ, hidden, s, func(string, *S) bool { return true }) }
	}
	return spec, nil
}

func successors[S any](typ *deep.Type[S], actions []model.Action[S], s S, keep func(action string, after *S) bool) []S {
	var next []S
	for _, a := range actions {
		after, _ := typ.Copy(&s) // Check has copied s, so it has no cycle
		if a.When != nil && !a.When(&after) {
			continue
		}
		a.Do(&after)
		if keep(a.Name, &after) {
			next = append(next, after)
		}
	}
	return next
}
