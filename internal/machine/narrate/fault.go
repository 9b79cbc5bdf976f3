package narrate

// This file points at the run-time error in which a path ends.

import (
	"errors"
	"fmt"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/model"
)

// faultyAction finds the first action that fails in the last state, as the search did.
func (r *run) faultyAction() (summary string, causes []model.Note) {
	n := len(r.states)
	for _, a := range r.program.Actions {
		if !a.Enabled(r.states[n-1]) {
			continue
		}
		_, err := a.Apply(r.states[n-1])
		fault, failed := errors.AsType[*packed.Fault](err)
		if !failed {
			continue
		}
		var reads []read
		from := len(r.records)
		if _, err := r.program.Allowed(a.Trigger, r.states[n-1]); err != nil {
			reads = grounds(r.program.View(nil, r.states[n-1]).OfTrigger(a.Trigger), a.Event.When)
		} else if r.tell(n, a); len(r.records) > from && r.records[len(r.records)-1].note.Line == fault.At.Line {
			from = len(r.records) - 1
			reads = slices.Concat(r.records[from].operands, r.records[from].condition)
		}
		return fmt.Sprintf("Step %d, %s, then fails: %s.", n, a.Name, fault.Message), r.fault(fault, fmt.Sprintf("step %d, %s, fails here", n, a.Name), reads, from, n)
	}
	return "", nil
}

func (r *run) faultyPromise(p *packed.Property) []model.Note {
	last := len(r.states) - 1
	v := r.view(last, p)
	for _, e := range slices.DeleteFunc([]*lang.Expr{p.Promise.Holds, p.Promise.To}, func(e *lang.Expr) bool { return e == nil }) {
		_, err := v.Value(e)
		if fault, failed := errors.AsType[*packed.Fault](err); failed {
			return r.fault(fault, "the promise has no value here", grounds(v, e), len(r.records), last)
		}
	}
	return nil
}

func (r *run) fault(fault *packed.Fault, words string, reads []read, from, step int) []model.Note {
	if facts := list(reads); facts != "" {
		words += ", where " + facts
	}
	others := slices.DeleteFunc(r.causes(reads, from, step), func(n model.Note) bool { return n.Span == fault.At })
	return append([]model.Note{{Span: fault.At, Role: model.Decided, Text: words}}, others[:min(len(others), 2)]...)
}
