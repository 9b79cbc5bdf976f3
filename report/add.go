package report

import (
	"fmt"

	"github.com/latebrake-tools/modelcheck/explore"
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
