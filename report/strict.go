package report

import (
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/invariants"
)

// The kinds of [Finding] that [Report.Caveats] returns.
const (
	// KindPremise: a property's premise is never true. The subject is its name, or
	// for an entry of a policy, "invariants." and its name.
	KindPremise = "premise"
	// KindNoProperties: a model, which is the subject, has no promise to check.
	KindNoProperties = "no-properties"
	// KindStorage: a model acts otherwise in plain Go than in the search.
	KindStorage = "storage"
)

// Caveats returns what makes a pass show less than it seems to: the empty proofs
// in r.Vacuity, and each model's storage assumptions.
func (r *Report) Caveats() []Finding {
	var caveats []Finding
	for _, f := range r.Vacuity {
		if f.Kind == KindPremise || f.Kind == KindNoProperties {
			caveats = append(caveats, f)
		}
	}
	for _, m := range r.Models {
		for _, a := range m.Storage {
			caveats = append(caveats, Finding{Kind: KindStorage, Subject: a.Value, Message: inModel(m.Name, a.Meaning)})
		}
	}
	return caveats
}

// Strict makes the run fail if it has a caveat, other than on a property that is
// not promised. Call it once r.Vacuity is whole. Each property keeps its verdict.
func (r *Report) Strict() {
	r.StrictFailures = slices.DeleteFunc(r.Caveats(), func(f Finding) bool {
		return slices.ContainsFunc(r.Properties, func(p Property) bool { return p.NotPromised && f.Empties(p) })
	})
	if len(r.StrictFailures) > 0 {
		r.Verdict = r.Verdict.And(invariants.Violated)
	}
}

// Empties reports whether f says that the premise of p is never true.
func (f Finding) Empties(p Property) bool {
	return f.Kind == KindPremise && (f.Subject == p.Name || f.Subject == "invariants."+p.Name)
}

func inModel(name, phrase string) string {
	return "In model " + name + ", " + strings.TrimSuffix(phrase, ".") + "."
}
