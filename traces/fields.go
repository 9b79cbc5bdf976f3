package traces

import (
	"fmt"
	"iter"

	"github.com/latebrake-tools/modelcheck/internal/values/deep"
	"github.com/latebrake-tools/modelcheck/model"
)

// FieldsOf returns what traces show of m's states: m.Fields, or else every
// field of S by its Go name, with dots for nested structs. It returns nil for a
// state type that no search accepts; [Start] says why.
func FieldsOf[S any](m model.Machine[S]) []model.Field[S] {
	if m.Fields != nil {
		return m.Fields
	}
	typ, err := deep.For[S]()
	if err != nil {
		return nil
	}
	return typ.Fields()
}

// read returns f's value in s. A view that panics shows as text that says so:
// a fault in how a state is shown must not cost the user the trace.
func read[S any](f model.Field[S], s *S) (v model.Value) {
	defer func() {
		if cause := recover(); cause != nil {
			v = model.Text(fmt.Sprintf("panic in Get: %v", cause))
		}
	}()
	return f.Get(s)
}

// States yields the value of every field, in the order of t.Fields, at the
// start (0) and after each step (1 to len(t.Steps)). Each slice is the caller's
// to keep. An effect that a step did not set is the zero of the kind that it
// has elsewhere in t, or [model.NoValue] if t never sets it.
func (t *Trace) States() iter.Seq2[int, []model.Value] {
	return func(yield func(int, []model.Value) bool) {
		column := make(map[string]int, len(t.Fields))
		for i, f := range t.Fields {
			column[f.Name] = i
		}
		bind := func(values []model.Value, bindings []Binding) {
			for _, b := range bindings {
				if i, ok := column[b.Field]; ok {
					values[i] = b.Value
				}
			}
		}
		stored := make([]model.Value, len(t.Fields))
		for _, step := range t.Steps {
			bind(stored, step.Effects)
		}
		for i, v := range stored {
			stored[i] = zeroLike(v)
		}
		for n := 0; n <= len(t.Steps); n++ {
			bind(stored, t.step(n).Changes)
			values := append([]model.Value(nil), stored...)
			bind(values, t.step(n).Effects)
			if !yield(n, values) {
				return
			}
		}
	}
}

// step returns step n, from 1. Step 0 sets the first state.
func (t *Trace) step(n int) Step {
	if n == 0 {
		return Step{Changes: t.Start}
	}
	return t.Steps[n-1]
}

func zeroLike(v model.Value) model.Value {
	if v.Kind == model.UintValue {
		return model.Int(0)
	}
	zero := model.Value{Kind: v.Kind}
	if v.Kind == model.RecordValue {
		zero.Keys = v.Keys
		for _, item := range v.Items {
			zero.Items = append(zero.Items, zeroLike(item))
		}
	}
	return zero
}

// Actions returns the name of each step's action.
func (t *Trace) Actions() []string {
	names := make([]string, len(t.Steps))
	for i, step := range t.Steps {
		names[i] = step.Action
	}
	return names
}
