package present

import (
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/traces"
)

// A Coverage is a line on what a lockstep run has shown, or has not.
type Coverage struct{ Label, Text string }

// The labels of a [Coverage]. Each but the first is also an entry of the topic [Omission].
const (
	Covered        = "Covered"
	partlyCompared = "Not in every answer"
	neverCompared  = "Never compared"
)

// showsCoverage reports whether r is of a lockstep run that found no fault.
func showsCoverage(r *report.Report) bool {
	return r.Lockstep != nil && (r.Verdict.Passed() || r.Verdict == invariants.Undecided)
}

// CoverageOf returns the lines of a run that found no fault.
func CoverageOf(r *report.Report) (lines []Coverage) {
	if !showsCoverage(r) {
		return nil
	}
	l := r.Lockstep
	for _, covered := range l.Covered {
		lines = append(lines, Coverage{Covered, covered})
	}
	if len(l.PartlyCompared) > 0 {
		lines = append(lines, Coverage{partlyCompared, strings.Join(l.PartlyCompared, ", ")})
	}
	if len(l.NeverCompared) > 0 {
		lines = append(lines, Coverage{neverCompared, strings.Join(l.NeverCompared, ", ")})
	}
	return lines
}

// Compared is the result of a lockstep run, as a sentence with no capital.
func Compared(r *report.Report) string {
	switch steps := style.Count(r.Lockstep.Steps, "step"); r.Verdict {
	case invariants.Proved:
		return "the program answers as " + r.Policy + " does in every order of events, under the assumptions and in all that was compared."
	case invariants.Tested:
		return "the program answers as " + r.Policy + " does in " + steps + ", in all that was compared. That is no proof."
	case invariants.Violated:
		return "the program does not answer as " + r.Policy + " does."
	case invariants.Undecided:
		return "the comparison with " + r.Policy + " stopped early, with no mismatch in " + steps + ". This is not a pass."
	}
	return "the comparison with " + r.Policy + " failed, so nothing is shown."
}

// LockstepCommand returns the shell command that runs a program again, with further flags.
func LockstepCommand(tool string, origin *traces.Origin, program []string, flags ...string) string {
	if tool == "" {
		return ""
	}
	return Shell(slices.Concat([]string{tool, "lockstep"}, originWords(origin), flags, []string{"--"}, program)...)
}
