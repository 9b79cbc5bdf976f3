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
		return r.faultyStep(a.Name, a.Trigger, fault, func(visit func(packed.Visit)) {
			_ = r.program.Replay(a, r.states[n-1], visit) // it meets that fault again
		})
	}
	return "", nil
}

// faultyStep tells the step after the last, which take follows up to its fault.
func (r *run) faultyStep(action string, t *packed.Trigger, fault *packed.Fault, take func(visit func(packed.Visit))) (summary string, causes []model.Note) {
	n, from := r.last+1, len(r.records)
	var reads []read
	if v := r.viewAt(r.last); t != nil && t.Event != nil && fails(v.OfTrigger(t), t.Event.When) {
		reads = grounds(v.OfTrigger(t), t.Event.When)
	} else if r.account(n, t, take); len(r.records) > from && r.records[len(r.records)-1].note.Line == fault.At.Line {
		from = len(r.records) - 1
		reads = slices.Concat(r.records[from].operands, r.records[from].condition)
	}
	return fmt.Sprintf("Step %d, %s, then fails: %s.", n, action, fault.Message), r.fault(fault, fmt.Sprintf("step %d, %s, fails here", n, action), reads, from, n)
}

// fails reports whether e, which may be nil, has no value.
func fails(v packed.View, e *lang.Expr) bool {
	if e == nil {
		return false
	}
	_, err := v.Value(e)
	return err != nil
}

func (r *run) faultyPromise(p *packed.Property) []model.Note {
	last := r.last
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
