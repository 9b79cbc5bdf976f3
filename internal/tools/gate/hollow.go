package gate

// This file finds the weakenings that take a search: a promise that keeps its meaning, and
// yet loses its hold on the design. A limit that leaves the answer open makes the run
// undecided.

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/report"
)

// hollowed returns the weakenings that a search finds, beside the known ones.
func (g *run) hollowed(ctx context.Context, diff subject.Diff, known []report.Finding, accepted []string) ([]report.Finding, error) {
	if diff.SameDesign || diff.Base == nil {
		return nil, nil
	}
	base, _, err := diff.Base.Assuming(g.Assume...)
	if err != nil {
		return nil, err
	}
	h := hollowing{run: g, known: known, accepted: accepted, earlier: base, unaided: g.candidate, additions: diff.Additions}
	if diff.Unaided != nil {
		h.unaided, _, err = diff.Unaided.Assuming(g.Assume...)
		if err != nil {
			return nil, err
		}
		h.checkUnaided(ctx)
	}
	h.probe(ctx, diff.Probes)
	return h.found, nil
}

// A hollowing is one call of hollowed. Its sources are under Assume.
type hollowing struct {
	*run
	known, found     []report.Finding
	accepted         []string
	earlier, unaided subject.Editable
	additions        []report.Finding
}

// stands reports whether the candidate keeps a property, and is not known to have weakened it.
func (h *hollowing) stands(property string) bool {
	return outcome(h.report, property).Verdict.Passed() && !hasKey(h.known, h.declaration(property).Key)
}

func (h *hollowing) add(f report.Finding) {
	if !hasKey(h.known, f.Subject) && !hasKey(h.found, f.Subject) {
		h.found = append(h.found, f)
	}
}

// leaveOpen makes the run undecided.
func (h *hollowing) leaveOpen() {
	h.report.Verdict, h.unprobed = h.report.Verdict.And(invariants.Undecided), true
}

// needed makes each addition a weakening, for a reason.
func (h *hollowing) needed(reason string) {
	for _, f := range h.additions {
		f.Details = []string{reason}
		h.add(f)
	}
}

// checkUnaided checks, without the additions, the earlier promises that more runs can help to keep.
func (h *hollowing) checkUnaided(ctx context.Context) {
	plan := subject.Plan{Options: h.Search}
	plan.Options.Strict = false
	for _, d := range h.earlier.Declarations() {
		if d.Possibility && h.stands(d.Property) {
			plan.Properties = append(plan.Properties, d.Property)
		}
	}
	if plan.Properties == nil {
		return
	}
	r, _ := h.unaided.Bare().Check(ctx, plan) // with no report, each is undecided
	for _, name := range plan.Properties {
		switch verdict := outcome(r, name).Verdict; {
		case verdict.Passed():
		case verdict != invariants.Undecided:
			h.needed("Without what is new, " + name + " fails.")
		case slices.ContainsFunc(h.additions, func(f report.Finding) bool { return !slices.Contains(h.accepted, f.Subject) }):
			h.leaveOpen()
		default:
			h.needed("A limit left it open whether " + name + " holds without what is new.")
		}
	}
}

// probe finds each promise that holds, but no longer meets a case in which it constrains
// the design: one of its probes is violated in the base and holds in the candidate. A
// change after which the door never locks does that to "!(locked && opened)".
func (h *hollowing) probe(ctx context.Context, probes []subject.Probe) {
	probes = slices.DeleteFunc(slices.Clone(probes), func(p subject.Probe) bool { return !h.stands(p.Invariant) })
	now := h.checkProbes(ctx, h.unaided, probes)
	probes = slices.DeleteFunc(probes, func(p subject.Probe) bool { return now[p] == invariants.Violated })
	before := h.checkProbes(ctx, h.earlier, probes)
	probes = slices.DeleteFunc(probes, func(p subject.Probe) bool { return before[p].Passed() })
	if h.additions != nil {
		unaided := now
		now = h.checkProbes(ctx, h.candidate, probes)
		for p, verdict := range unaided {
			if now[p] == invariants.Violated && (!verdict.Passed() || before[p] != invariants.Violated) {
				now[p] = invariants.Undecided
			}
		}
	}
	for _, p := range probes {
		declared := h.declaration(p.Invariant)
		switch {
		case hasKey(h.found, declared.Key):
		case now[p] == invariants.Violated:
			h.needed(fmt.Sprintf("Without what is new, %s has less to judge: %s.", p.Invariant, p.Lost))
		case (now[p] == invariants.Undecided || before[p] == invariants.Undecided) && !slices.Contains(h.accepted, declared.Key):
			h.leaveOpen()
		default:
			certain := now[p].Passed() && before[p] == invariants.Violated
			h.add(report.Finding{Kind: "invariant", Subject: declared.Key, Message: lost(p, declared.Key, certain), At: &declared.At})
		}
	}
}

// lost says what it means that a probe of the promise with a key now holds.
func lost(p subject.Probe, key string, certain bool) string {
	output := p.Negated
	if p.Where != "" {
		output += " where " + p.Where
	}
	switch {
	case p.Lost != "" && certain:
		return fmt.Sprintf("%s has less to judge than it had: %s.", key, p.Lost)
	case p.Lost != "":
		return fmt.Sprintf("%s may have less to judge than it had: it could not be worked out whether %s.", key, p.Lost)
	case certain:
		return fmt.Sprintf("Invariant %s no longer judges %s: no run now meets a case in which that matters to it.", p.Invariant, output)
	}
	return fmt.Sprintf("Invariant %s may no longer judge %s: that could not be worked out.", p.Invariant, output)
}

// checkProbes returns the verdict on each probe under a source.
func (g *run) checkProbes(ctx context.Context, source subject.Editable, probes []subject.Probe) map[subject.Probe]invariants.Verdict {
	verdicts := map[subject.Probe]invariants.Verdict{}
	if len(probes) == 0 || ctx.Err() != nil {
		return verdicts
	}
	probed, properties, err := source.Probed(probes)
	switch half := len(probes) / 2; {
	case err == nil:
		plan := subject.Plan{Properties: properties, Options: g.Search}
		plan.Options.Strict = false
		r, _ := probed.Check(ctx, plan) // with no report, each is undecided
		for i, p := range probes {
			verdicts[p] = outcome(r, properties[i]).Verdict
		}
	case half == 0:
		verdicts[probes[0]] = invariants.Error
	default: // too many for one subject
		maps.Copy(verdicts, g.checkProbes(ctx, source, probes[:half]))
		maps.Copy(verdicts, g.checkProbes(ctx, source, probes[half:]))
	}
	return verdicts
}
