package mutate

import (
	"fmt"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/traces"
)

// Format is the version of a [Report]'s JSON form.
const Format = 1

// A Status is what became of a mutant.
type Status string

// The statuses.
const (
	Killed     Status = "killed"     // it breaks a property
	Equivalent Status = "equivalent" // no order of events tells it from the policy
	Survived   Status = "survived"   // it behaves otherwise, and breaks nothing
	Waived     Status = "waived"     // it survived, and the policy says why it may
	Invalid    Status = "invalid"    // it does not compile
	Undecided  Status = "undecided"
	Error      Status = "error"
)

// A Report is the outcome of [Run].
type Report struct {
	Format int    `json:"format"`
	Policy string `json:"policy"`
	Shard  string `json:"shard,omitempty"`

	Killed     int `json:"killed"`
	Equivalent int `json:"equivalent"`
	Survived   int `json:"survived"`
	Waived     int `json:"waived"`
	Invalid    int `json:"invalid"`
	Undecided  int `json:"undecided"`
	Errors     int `json:"errors"`

	// Idle names the promises that kill no mutant. Only a run that judged every
	// mutant has it.
	Idle []string `json:"kills_nothing,omitzero"`
	// UnusedWaivers excuse nothing.
	UnusedWaivers []UnusedWaiver `json:"unused_waivers,omitempty"`
	Mutants       []Result       `json:"mutants"`
}

// A Result is the judgement of one mutant.
type Result struct {
	Name   string     `json:"name"`
	At     model.Span `json:"at"`
	Value  string     `json:"value"` // of the edited key, as TOML
	Status Status     `json:"status"`
	// Reason is a waiver's, or says why the mutant was not judged.
	Reason string `json:"reason,omitempty"`

	Model    string `json:"model,omitempty"`
	Property string `json:"property,omitempty"`
	// Steps is the length of the violation; a witness that is lost has none.
	Steps *int `json:"steps,omitempty"`
	// Trace is a shortest run on which a survivor differs.
	Trace *traces.Trace `json:"trace,omitempty"`

	killers []string // all that it breaks in as few steps
}

func (r Result) with(status Status, reason string) Result {
	r.Status, r.Reason = status, reason
	return r
}

// An UnusedWaiver is a waiver whose mutant does not survive, or does not exist.
type UnusedWaiver struct {
	Mutant string     `json:"mutant"`
	At     model.Span `json:"at"`
	Reason string     `json:"reason"`
}

func newReport(p *policy.Policy, o Options, all []mutant, results []Result) *Report {
	r := &Report{Format: Format, Policy: p.Name, Mutants: results}
	if o.Shard.Count > 0 {
		r.Shard = fmt.Sprintf("%d/%d", o.Shard.Index, o.Shard.Count)
	}
	var names []string
	for _, m := range all {
		names = append(names, m.name)
	}
	for _, w := range p.Waivers {
		i := slices.IndexFunc(results, func(r Result) bool { return r.Name == w.Mutant })
		switch {
		case i >= 0 && results[i].Status == Survived:
			results[i] = results[i].with(Waived, w.Reason)
		case w.At.File != p.Sources[0].Name && isBuiltin(p, w.At.File):
			// The user cannot take it out.
		case !slices.Contains(names, w.Mutant):
			r.UnusedWaivers = append(r.UnusedWaivers, UnusedWaiver{w.Mutant, w.At, "there is no such mutant; " + suggest.Hint(w.Mutant, names)})
		case i >= 0 && (results[i].Status == Killed || results[i].Status == Equivalent && len(o.Models) == 0):
			r.UnusedWaivers = append(r.UnusedWaivers, UnusedWaiver{w.Mutant, w.At, "the mutant is " + string(results[i].Status)})
		}
	}
	counts := map[Status]*int{
		Killed: &r.Killed, Equivalent: &r.Equivalent, Survived: &r.Survived, Waived: &r.Waived,
		Invalid: &r.Invalid, Undecided: &r.Undecided, Error: &r.Errors,
	}
	for _, result := range results {
		*counts[result.Status]++
	}
	return r
}

func isBuiltin(p *policy.Policy, file string) bool {
	return slices.ContainsFunc(p.Sources, func(s policy.Source) bool { return s.Name == file && s.Builtin })
}

// Verdict returns Proved if no mutant survives and all were judged.
func (r *Report) Verdict() invariants.Verdict {
	switch {
	case r.Errors > 0:
		return invariants.Error
	case r.Survived > 0:
		return invariants.Violated
	case r.Undecided > 0:
		return invariants.Undecided
	}
	return invariants.Proved
}
