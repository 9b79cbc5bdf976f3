package gate

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/report"
)

// madeVacuous returns a weakening for each invariant that holds, but no longer meets a
// case in which it constrains the design: one of its probes is violated in the base and
// holds in the candidate. A change after which the door never locks does that to
// "!(locked && opened)". known has the weakenings so far. A limit that leaves the
// answer open makes the run undecided.
func (g *run) madeVacuous(ctx context.Context, diff subject.Diff, known []report.Finding, accepted []string) ([]report.Finding, error) {
	if diff.SameDesign || diff.Probes == nil {
		return nil, nil
	}
	base, _, err := diff.Base.Assuming(g.Assume...)
	if err != nil {
		return nil, err
	}
	probes := slices.DeleteFunc(slices.Clone(diff.Probes), func(p subject.Probe) bool {
		return !outcome(g.report, p.Invariant).Verdict.Passed() || hasKey(known, g.declaration(p.Invariant).Key)
	})
	now := g.checkProbes(ctx, g.candidate, probes)
	probes = slices.DeleteFunc(probes, func(p subject.Probe) bool { return now[p] == invariants.Violated })
	before := g.checkProbes(ctx, base, probes)

	var list []report.Finding
	for _, p := range probes {
		declared := g.declaration(p.Invariant)
		if before[p].Passed() || hasKey(list, declared.Key) {
			continue
		}
		if (now[p] == invariants.Undecided || before[p] == invariants.Undecided) && !slices.Contains(accepted, declared.Key) {
			g.report.Verdict, g.unprobed = g.report.Verdict.And(invariants.Undecided), true
			continue
		}
		message := "Invariant %s no longer judges %s: no run now meets a case in which that matters to it."
		if !now[p].Passed() || before[p] != invariants.Violated {
			message = "Invariant %s may no longer judge %s: that could not be worked out."
		}
		output := p.Negated
		if p.Where != "" {
			output += " where " + p.Where
		}
		list = append(list, report.Finding{Kind: "invariant", Subject: declared.Key, Message: fmt.Sprintf(message, p.Invariant, output), At: &declared.At})
	}
	return list, nil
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
