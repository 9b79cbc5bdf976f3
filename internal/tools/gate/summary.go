package gate

import (
	"fmt"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/internal/text/wording"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/report"
)

// summary says in a line why the change is allowed or refused.
func (j *judge) summary() string {
	change := j.r.Change
	clauses := []string{j.verdict()}
	if len(change.Weakenings) > 0 {
		clauses = append(clauses, "the change weakens its own check in "+subjects(change.Weakenings))
	}
	if len(change.Accepted) > 0 {
		clauses = append(clauses, "accepted: "+subjects(change.Accepted))
	}
	switch {
	case j.base.isNew():
		clauses = append(clauses, "it is a new file")
	case len(change.Edits) == 0, j.alike && change.Allowed && len(change.Accepted) == 0:
		clauses = append(clauses, "no change in behaviour")
	}
	if len(j.left) > 0 {
		clauses = append(clauses, "--model left "+strings.Join(j.left, " and ")+" unchecked")
	}
	if len(j.unfinished) > 0 && j.r.Verdict != invariants.Undecided {
		clauses = append(clauses, strings.Join(j.unfinished, " and ")+" did not finish")
	}
	return strings.Join(clauses, "; ") + "."
}

func (j *judge) verdict() string {
	name, counts := j.r.Policy, j.r.Counts()
	switch j.r.Verdict {
	case invariants.Error:
		return "the check of " + name + " hit a fault in the model itself"
	case invariants.Violated:
		return name + " " + wording.Broken(j.r) + j.inherited()
	case invariants.Undecided:
		if j.unprobed && counts.Undecided == 0 {
			return "a limit left it undecided whether the invariants of " + name + " still judge the game, which is no pass"
		}
		return fmt.Sprintf("%s is undecided, with %d of %s still open, which is no pass", name, counts.Undecided, style.Count(counts.Total(), "property"))
	}
	if caveats := wording.Caveats(j.r.Caveats()); caveats != "" {
		return name + " keeps " + wording.Kept(counts) + ", but has " + caveats
	}
	return name + " keeps " + wording.Kept(counts)
}

// inherited says how many of the broken properties the base broke too.
func (j *judge) inherited() string {
	if j.alreadyBroken == 0 {
		return ""
	}
	if len(j.r.StrictFailures)+j.r.Counts().Undecided > 0 { // other words stand after the count
		return fmt.Sprintf("; the base already broke %d", j.alreadyBroken)
	}
	return fmt.Sprintf(", of which the base already broke %d", j.alreadyBroken)
}

func subjects(list []report.Finding) string {
	var keys []string
	for _, f := range list {
		keys = append(keys, f.Subject)
	}
	return strings.Join(keys, ", ")
}
