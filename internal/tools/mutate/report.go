package mutate

import (
	"fmt"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/traces"
)

// Format is the version of a [Report]'s JSON form.
const Format = 1

// A Status is what became of a mutant.
type Status string

// The statuses.
const (
	Killed     Status = "killed"     // it breaks a property
	Equivalent Status = "equivalent" // no order of events tells it from the source
	Survived   Status = "survived"   // it behaves otherwise, and breaks nothing
	Waived     Status = "waived"     // it survived, and the source says why it may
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

	advice string // on a survivor
}

// A Result is the judgement of one mutant.
type Result struct {
	Name   string     `json:"name"`
	At     model.Span `json:"at"`
	Value  string     `json:"value"` // of the edited key, as the file would spell it
	Status Status     `json:"status"`
	// Reason is a waiver's, or says why the mutant was not judged.
	Reason string `json:"reason,omitempty"`

	Model    string `json:"model,omitempty"`
	Property string `json:"property,omitempty"`
	// Steps is the length of the violation; a witness that is lost has none.
	Steps *int `json:"steps,omitempty"`
	// Trace is a shortest run on which a survivor differs.
	Trace *traces.Trace `json:"trace,omitempty"`

	key     string   // of the edited entry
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

// report applies the waivers to the results, and counts them.
func (t *run) report(o Options, results []Result) *Report {
	r := &Report{Format: Format, Policy: t.source.Origin().Name, Mutants: results, advice: t.source.Kind().SurvivorAdvice}
	if o.Shard.Count > 0 {
		r.Shard = fmt.Sprintf("%d/%d", o.Shard.Index, o.Shard.Count)
	}
	var names []string
	for _, m := range t.Mutants {
		names = append(names, m.Name)
	}
	for _, w := range t.Waivers {
		i := slices.IndexFunc(results, func(r Result) bool { return r.Name == w.Mutant })
		switch {
		case i >= 0 && results[i].Status == Survived:
			results[i] = results[i].with(Waived, w.Reason)
		case w.Inherited:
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
