// Package export writes a trace for other tools and for people: as ITF, as a
// Mermaid diagram and as a tester's checklist. None of them can be read back;
// keep the trace's own JSON for replay.
package export

import (
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/values/change"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/traces"
)

// title names a trace by what it shows.
func title(t *traces.Trace) string {
	switch {
	case t.Purpose == traces.ModelError:
		return "Path to an error in " + t.Model
	case t.Property != nil && t.Purpose == traces.Counterexample:
		return "Counterexample to " + t.Property.Name
	case t.Property != nil && t.Purpose == traces.Witness:
		return "Witness of " + t.Property.Name
	}
	return "A run of " + t.Model
}

// fieldsByName indexes the descriptions of a trace's fields.
type fieldsByName map[string]model.FieldInfo

func fieldsOf(t *traces.Trace) fieldsByName {
	fields := fieldsByName{}
	for _, field := range t.Fields {
		fields[field.Name] = field
	}
	return fields
}

// outcome returns a step's effects and then its changes, without quiet fields.
func (f fieldsByName) outcome(step traces.Step) []traces.Binding {
	var shown []traces.Binding
	for _, bindings := range [][]traces.Binding{step.Effects, step.Changes} {
		for _, b := range bindings {
			if !f[b.Field].Quiet {
				shown = append(shown, b)
			}
		}
	}
	return shown
}

// loopsAt reports whether t is a lasso whose cycle begins after this many steps.
func loopsAt(t *traces.Trace, steps int) bool { return t.Loop != nil && *t.Loop == steps }

// isLateAnswer reports whether step, at index i, answers an earlier one.
func isLateAnswer(step traces.Step, i int) bool { return step.Answers > 0 && step.Answers <= i }

// narrowed returns t with each change to a value of more than longest bytes cut
// down to the parts that changed, which shortening the value would hide.
func narrowed(t *traces.Trace, longest int) *traces.Trace {
	short, fields, values := *t, fieldsOf(t), map[string]model.Value{}
	for _, b := range t.Start {
		values[b.Field] = b.Value
	}
	short.Steps = slices.Clone(t.Steps)
	for i, step := range t.Steps {
		var changes []traces.Binding
		for _, b := range step.Changes {
			old := values[b.Field]
			values[b.Field] = b.Value
			if fields[b.Field].Quiet || len(b.Value.String()) <= longest {
				changes = append(changes, b)
				continue
			}
			for _, part := range change.Parts(b.Field, old, b.Value) {
				if part.Kind == change.Removed || part.Kind == change.RemovedElement {
					part.New = model.Text("removed")
				}
				changes = append(changes, traces.Binding{Field: part.Path, Value: part.New})
			}
		}
		short.Steps[i].Changes = changes
	}
	return &short
}
