package gate

import (
	"fmt"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/style"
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
	case j.base.Policy == nil && j.base.Fault == nil:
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
	total, counts := 0, map[invariants.Verdict]int{}
	for _, p := range j.r.Properties {
		if !p.NotPromised {
			total++
			counts[p.Verdict]++
		}
	}
	name, all := j.r.Policy, style.Count(total, "property")
	switch j.r.Verdict {
	case invariants.Error:
		return "the check of " + name + " hit a fault in the model itself"
	case invariants.Violated:
		return fmt.Sprintf("%s breaks %d of %s%s", name, counts[invariants.Violated], all, j.inherited())
	case invariants.Undecided:
		return fmt.Sprintf("%s is undecided, with %d of %s still open, which is no pass", name, counts[invariants.Undecided], all)
	}
	if tested := counts[invariants.Tested]; tested > 0 {
		all += fmt.Sprintf(" (%d tested on samples)", tested)
	}
	return name + " keeps " + all
}

// inherited says how many of the broken properties the base broke too.
func (j *judge) inherited() string {
	if j.alreadyBroken == 0 {
		return ""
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
