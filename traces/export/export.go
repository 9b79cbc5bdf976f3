// Package export writes a trace for other tools and for people: as ITF, as a
// Mermaid diagram and as a tester's checklist. None of them can be read back;
// keep the trace's own JSON for replay.
package export

import (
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
