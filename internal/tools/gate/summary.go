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
func (g *run) summary() string {
	change := g.report.Change
	clauses := []string{g.verdict()}
	if len(change.Weakenings) > 0 {
		clauses = append(clauses, "the change weakens its own check in "+subjects(change.Weakenings))
	}
	if len(change.Accepted) > 0 {
		clauses = append(clauses, "accepted: "+subjects(change.Accepted))
	}
	switch {
	case g.base.isNew():
		clauses = append(clauses, "it is a new file")
	case len(change.Edits) == 0, g.alike && change.Allowed && len(change.Accepted) == 0 && len(g.unchecked) == 0:
		clauses = append(clauses, "no change in behaviour")
	}
	if len(g.unchecked) > 0 {
		clauses = append(clauses, "--model left "+strings.Join(g.unchecked, " and ")+" unchecked")
	}
	if len(g.unfinished) > 0 && g.report.Verdict != invariants.Undecided {
		clauses = append(clauses, strings.Join(g.unfinished, " and ")+" did not finish")
	}
	return strings.Join(clauses, "; ") + "."
}

func (g *run) verdict() string {
	name, counts := g.report.Policy, g.report.Counts()
	switch g.report.Verdict {
	case invariants.Error:
		return "the check of " + name + " hit " + wording.Fault(g.report)
	case invariants.Violated:
		return name + " " + wording.Broken(g.report) + g.inherited()
	case invariants.Undecided:
		if g.unprobed && counts.Undecided == 0 {
			return "a limit left it undecided whether the invariants of " + name + " still judge " + g.kind.Design + ", which is no pass"
		}
		return fmt.Sprintf("%s is undecided, with %d of %s still open, which is no pass", name, counts.Undecided, style.Count(counts.Total(), "property"))
	}
	if caveats := wording.Caveats(g.report.Caveats()); caveats != "" {
		return name + " keeps " + wording.Kept(counts) + ", but has " + caveats
	}
	return name + " keeps " + wording.Kept(counts)
}

// inherited says how many of the broken properties the base broke too.
func (g *run) inherited() string {
	if g.alreadyBroken == 0 {
		return ""
	}
	if len(g.report.StrictFailures)+g.report.Counts().Undecided > 0 { // other words stand after the count
		return fmt.Sprintf("; the base already broke %d", g.alreadyBroken)
	}
	return fmt.Sprintf(", of which the base already broke %d", g.alreadyBroken)
}

func subjects(list []report.Finding) string {
	var keys []string
	for _, f := range list {
		keys = append(keys, f.Subject)
	}
	return strings.Join(keys, ", ")
}
