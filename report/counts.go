package report

import (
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
}

// Counts counts r's properties. One that is not promised counts only if it is in error.
func (r *Report) Counts() Counts {
	var c Counts
	for _, p := range r.Properties {
		switch {
		case p.Verdict == invariants.Error:
			c.Errors++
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
