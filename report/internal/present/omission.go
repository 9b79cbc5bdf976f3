package present

import (
	"strings"

	"github.com/latebrake-tools/modelcheck/report"
)

// omissions returns a caveat for each thing that the run left out. They fail no run, not even
// a strict one, since the user chose the flags and the program's answers.
func omissions(r *report.Report) (entries []Entry) {
	add := func(name, label, summary string) {
		entries = append(entries, Entry{Name: name, Topic: Omission, Standing: Caveat, Label: label, Summary: summary})
	}
	if r.Partial != "" {
		add("partial-check", "not all was checked", r.Partial)
	}
	if !showsCoverage(r) {
		return entries
	}
	if names := r.Lockstep.NeverCompared; len(names) > 0 {
		add("never-compared", strings.ToLower(neverCompared), "The run shows nothing of "+strings.Join(names, ", ")+".")
	}
	if names := r.Lockstep.PartlyCompared; len(names) > 0 {
		add("partly-compared", strings.ToLower(partlyCompared), "Only some steps compared "+strings.Join(names, ", ")+".")
	}
	return entries
}
