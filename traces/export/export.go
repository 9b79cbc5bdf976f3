// Package export writes a trace for other tools and for people: as ITF, as a
// Mermaid diagram and as a tester's checklist. None of them can be read back;
// keep the trace's own JSON for replay.
package export

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/latebrake-tools/modelcheck/internal/values/change"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/traces"
)

// title names a trace by what it shows.
func title(t *traces.Trace) string {
	switch {
	case t.Mismatch != nil && t.Purpose == traces.Counterexample:
		return "The program differs from the design of " + t.Model
	case t.Purpose == traces.ModelError:
		return "Path to an error in " + t.Model
	case t.Property != nil && t.Purpose == traces.Counterexample:
		return "Counterexample to " + t.Property.Name
	case t.Property != nil && t.Purpose == traces.Witness:
		return "Witness of " + t.Property.Name
	}
	return "A run of " + t.Model
}

// sentence says what a step is, for a place that does not show its action. A description
// that begins in lower case only goes on from the action's name.
func sentence(step traces.Step) string {
	if first, _ := utf8.DecodeRuneInString(step.Description); unicode.IsLower(first) && !strings.HasPrefix(step.Description, step.Action) {
		return step.Action + ": " + step.Description
	}
	return cmp.Or(step.Description, step.Action)
}

// loopsAt reports whether t is a lasso whose cycle begins after this many steps.
func loopsAt(t *traces.Trace, steps int) bool { return t.Loop != nil && *t.Loop == steps }

// isLateAnswer reports whether step, at index i, answers an earlier one.
func isLateAnswer(step traces.Step, i int) bool { return step.Answers > 0 && step.Answers <= i }

func fieldsByName(t *traces.Trace) map[string]model.FieldInfo {
	fields := map[string]model.FieldInfo{}
	for _, field := range t.Fields {
		fields[field.Name] = field
	}
	return fields
}

// outcomes returns each step's effects and then its changes, without quiet fields. A value
// of more than longest bytes gives way to the parts that changed, which shortening it would hide.
func outcomes(t *traces.Trace, longest int) [][]traces.Binding {
	all, fields, values := make([][]traces.Binding, len(t.Steps)), fieldsByName(t), map[string]model.Value{}
	for _, b := range t.Start {
		values[b.Field] = b.Value
	}
	for i, step := range t.Steps {
		shown := slices.Clone(step.Effects)
		for _, b := range step.Changes {
			old := values[b.Field]
			values[b.Field] = b.Value
			if fields[b.Field].Quiet || len(b.Value.String()) <= longest {
				shown = append(shown, b)
				continue
			}
			for _, part := range change.Parts(b.Field, old, b.Value) {
				switch {
				case part.InSet && part.Kind == change.Added:
					part.Path, part.New = part.Path+"["+part.New.String()+"]", model.Text("added")
				case part.InSet:
					part.Path, part.New = part.Path+"["+part.Old.String()+"]", model.Text("removed")
				case part.Kind == change.Removed || part.Kind == change.RemovedElement:
					part.New = model.Text("removed")
				}
				shown = append(shown, traces.Binding{Field: part.Path, Value: part.New})
			}
		}
		all[i] = slices.DeleteFunc(shown, func(b traces.Binding) bool { return fields[b.Field].Quiet })
	}
	return all
}
