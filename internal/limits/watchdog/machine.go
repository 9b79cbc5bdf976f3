package watchdog

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/each/instance"
	"github.com/latebrake-tools/modelcheck/internal/hidden"
	"github.com/latebrake-tools/modelcheck/internal/values/deep"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

// Machine returns m with every function but its Symmetries watched by w. They
// may then be called only by work that w runs.
func Machine[S any](w *Watchdog, m model.Machine[S]) model.Machine[S] {
	m.Actions = slices.Clone(m.Actions)
	for i, a := range m.Actions {
		m.Actions[i] = action(w, a)
	}
	m.Fields = slices.Clone(m.Fields)
	if typ, err := deep.For[S](); m.Fields == nil && err == nil {
		m.Fields = typ.Fields() // they call the state's String methods
	}
	for i, f := range m.Fields {
		m.Fields[i].Get = watch(w, fmt.Sprintf("Get or String of field %q", f.Name), f.Get)
	}
	m.Narrate, m.Constraint = watch(w, "Narrate", m.Narrate), watch(w, "Constraint", m.Constraint)
	if resolve := m.Resolve; resolve != nil {
		m.Resolve = func(name string) (model.Action[S], bool) {
			defer w.Leave(w.Enter(fmt.Sprintf("Resolve of %q", name)))
			a, found := resolve(name)
			a.Name = cmp.Or(a.Name, name)
			return action(w, a), found
		}
	}
	return m
}

func action[S any](w *Watchdog, a model.Action[S]) model.Action[S] {
	of := fmt.Sprintf(" of action %q", a.Name)
	a.When = watch(w, "When"+of, a.When)
	if do, function := a.Do, "Do"+of; do != nil {
		a.Do = func(s *S) { w.Call(function, func() { do(s) }) }
	}
	return instance.Watched(a, w.Call)
}

func watch[In, Out any](w *Watchdog, function string, f func(In) Out) func(In) Out {
	if f == nil {
		return nil
	}
	return func(in In) Out {
		defer w.Leave(w.Enter(function))
		return f(in)
	}
}

// Properties is [Machine] for properties.
func Properties[S any](w *Watchdog, props []invariants.Property[S]) []invariants.Property[S] {
	watched := make([]invariants.Property[S], len(props))
	for i, p := range props {
		function := fmt.Sprintf("property %q", p.Info().Name)
		state, step, goal := p.Funcs()
		if plain := step; plain != nil {
			step = func(before *S, action string, after *S) bool {
				defer w.Leave(w.Enter(function))
				return plain(before, action, after)
			}
		}
		watched[i] = p.WithFuncs(watch(w, function, state), step, watch(w, function, goal))
		if typed := hidden.In(&p); typed != nil {
			dup := *typed
			dup.Holds = func(before *S, action string, arg any, after *S) bool {
				defer w.Leave(w.Enter(function))
				return typed.Holds(before, action, arg, after)
			}
			hidden.Put(&watched[i], dup)
		}
	}
	return watched
}
