package report

import (
	"errors"
	"fmt"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/files/textfile"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

// ModelOf returns the extent of the named model's search.
func ModelOf(name string, result *explore.Result) Model {
	return Model{
		Name: name, States: result.States, Transitions: result.Transitions, Depth: result.Depth,
		Complete: result.Complete, Stopped: result.Stopped,
		Assumptions: result.Assumptions, Failure: result.Failure, Spread: result.Spread, Storage: result.Storage,
	}
}

// Add puts the named model's result into r. The first sets r's verdict, and
// later ones can only make it worse.
func (r *Report) Add(name string, result *explore.Result) {
	if len(r.Models) == 0 {
		r.Verdict = result.Verdict
	}
	r.Verdict, r.Models = r.Verdict.And(result.Verdict), append(r.Models, ModelOf(name, result))
	for _, outcome := range result.Properties {
		r.Properties = append(r.Properties, Property{Outcome: outcome, Model: name})
	}
	for _, action := range result.Unfired {
		r.Vacuity = append(r.Vacuity, Finding{
			Kind: "action", Subject: action,
			Message: fmt.Sprintf("The action %s of model %s never fired.", action, name),
		})
	}
	for _, empty := range result.Vacuity {
		f := Finding{Kind: KindPremise, Subject: empty.Property, Message: inModel(name, empty.Message)}
		if empty.Property == "" {
			f.Kind, f.Subject = KindNoProperties, name
		}
		r.Vacuity = append(r.Vacuity, f)
	}
	if len(result.StrictFailures) > 0 {
		r.Strict()
	}
}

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
