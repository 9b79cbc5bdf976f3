package report

import (
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/invariants"
)

// Counts sorts the properties that decide a run by what was found of them.
type Counts struct {
	Proved    int `json:"proved,omitzero"`  // true in every reachable state
	Tested    int `json:"tested,omitzero"`  // true on every sample
	Reached   int `json:"reached,omitzero"` // witnesses that some run reaches
	Violated  int `json:"violated,omitzero"`
	Undecided int `json:"undecided,omitzero"`
	Errors    int `json:"errors,omitzero"`
	// Excused counts the promises that are set aside, whatever was found of them. They are no part of the total.
	Excused int `json:"excused,omitzero"`
}

// Counts counts r's properties. One that is not promised counts only if it is in error.
func (r *Report) Counts() Counts {
	var c Counts
	for _, p := range r.Properties {
		switch {
		case p.Verdict == invariants.Error:
			c.Errors++
		case p.IsExcused():
			c.Excused++
		case p.NotPromised:
		case p.Verdict == invariants.Violated:
			c.Violated++
		case !p.Verdict.Passed():
			c.Undecided++
		case p.Kind.IsWitness():
			c.Reached++
		case p.Verdict == invariants.Tested:
			c.Tested++
		default:
			c.Proved++
		}
	}
	return c
}

// Total returns the number of properties counted.
func (c Counts) Total() int {
	return c.Proved + c.Tested + c.Reached + c.Violated + c.Undecided + c.Errors
}

// String lists the counts that are not zero: "21 proved, 7 tested, 7 reached".
func (c Counts) String() string {
	var parts []string
	add := func(n int, words string) {
		if n > 0 {
			parts = append(parts, style.Number(n)+" "+words)
		}
	}
	add(c.Errors, "in error")
	add(c.Violated, "violated")
	add(c.Undecided, "undecided")
	add(c.Proved, "proved")
	add(c.Tested, "tested")
	add(c.Reached, "reached")
	return strings.Join(parts, ", ")
}

// Failed reports whether p keeps the run from passing.
func (p Property) Failed() bool {
	return p.Verdict == invariants.Error || !p.Verdict.Passed() && !p.NotPromised
}

// IsExcused reports whether p is a promise that its owner has set aside. An error is never excused.
func (p Property) IsExcused() bool { return p.Excuse != "" && p.Verdict != invariants.Error }

// Violations returns the broken promises, the most telling first: those with a
// trace before those without, causes before symptoms, short before long, and
// otherwise in the order in which they were given.
func (r *Report) Violations() []Property {
	var broken []Property
	for _, p := range r.Properties {
		if p.Verdict == invariants.Violated && p.Failed() {
			broken = append(broken, p)
		}
	}
	rank := func(p Property) []int {
		switch {
		case p.Trace == nil:
			return []int{2}
		case p.Symptom:
			return []int{1, len(p.Trace.Steps)}
		}
		return []int{0, len(p.Trace.Steps)}
	}
	slices.SortStableFunc(broken, func(a, b Property) int { return slices.Compare(rank(a), rank(b)) })
	return broken
}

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
