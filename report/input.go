package report

import (
	"errors"

	"github.com/latebrake-tools/modelcheck/internal/files/textfile"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

// OfErrors returns the report of a run that failed on its input, and so checked
// nothing. name is what was to be checked. Written over an earlier run's report,
// it keeps that from being taken for this one's. For a run that a limit stopped
// while it read its input, set the verdict to undecided.
func OfErrors(name string, errs []error) *Report {
	r := &Report{Format: Format, Verdict: invariants.Error, Policy: name, Models: []Model{}, Properties: []Property{}}
	for _, err := range errs {
		f := Finding{Kind: "input", Subject: name, Message: err.Error()}
		if fault, ok := errors.AsType[*textfile.Error](err); ok {
			f.Subject = fault.File
			if fault.Line > 0 {
				column := max(fault.Column, 1)
				f.At = &model.Span{File: fault.File, Line: fault.Line, Column: column, EndColumn: column}
			}
		}
		r.InputErrors = append(r.InputErrors, f)
	}
	return r
}
