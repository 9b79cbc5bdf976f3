package gate

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/latebrake/models"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/probe"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/diff"
)

// mostCases is how many of the cases that one invariant forbids are probed one by one.
const mostCases = 64

// probesOf returns the probes of all the base's invariants.
func probesOf(c *diff.Comparison) []probe.Probe {
	var probes []probe.Probe
	for _, old := range c.Base().Invariants {
		probes = append(probes, probe.Of(old, c.Forbidden(old.Name, mostCases))...)
	}
	return probes
}

// starved returns a weakening for each invariant that holds, and no longer meets a
// case in which it judges something that the game does. "!(guard_rejected && scored)"
// is starved by a change after which the guard never rejects. known has the
// weakenings so far. A limit that leaves the answer open makes the run undecided.
func (j *judge) starved(ctx context.Context, base *policy.Policy, probes []probe.Probe, known []diff.Edit, accepted []string) []diff.Edit {
	probes = slices.DeleteFunc(slices.Clone(probes), func(p probe.Probe) bool {
		key := policy.InvariantTable + "." + p.Invariant
		return !outcome(j.r, p.Invariant).Verdict.Passed() || slices.ContainsFunc(known, func(e diff.Edit) bool { return e.Subject == key })
	})
	now := j.judges(ctx, j.candidate, probes)
	probes = slices.DeleteFunc(probes, func(p probe.Probe) bool { return now[p] == invariants.Violated })
	before := j.judges(ctx, base, probes)

	var list []diff.Edit
	for _, p := range probes {
		entry, _ := j.candidate.Find(policy.InvariantTable + "." + p.Invariant)
		if before[p].Passed() || slices.ContainsFunc(list, func(e diff.Edit) bool { return e.Subject == entry.Key }) {
			continue
		}
		message := "Invariant %s no longer judges %s: no run now meets a case in which that matters to it."
		if !now[p].Passed() || before[p] != invariants.Violated {
			message = "Invariant %s may no longer judge %s: that could not be worked out."
		}
		if (now[p] == invariants.Undecided || before[p] == invariants.Undecided) && !slices.Contains(accepted, entry.Key) {
			j.r.Verdict, j.unprobed = j.r.Verdict.And(invariants.Undecided), true
			continue
		}
		e := diff.Edit{Kind: "invariant", Subject: entry.Key, Message: fmt.Sprintf(message, p.Invariant, p.Negated), At: &entry.At}
		if p.Where != "" {
			e.Message = fmt.Sprintf(message, p.Invariant, p.Negated+" where "+p.Where)
		}
		list = append(list, e)
	}
	return list
}

// judges returns the verdict on each probe under p. Violated means that the
// invariant does judge what the probe negates.
func (j *judge) judges(ctx context.Context, p *policy.Policy, probes []probe.Probe) map[probe.Probe]invariants.Verdict {
	verdicts := map[probe.Probe]invariants.Verdict{}
	if len(probes) == 0 || ctx.Err() != nil {
		return verdicts
	}
	probed, err := probe.Policy(p, probes)
	if err != nil && len(probes) == 1 {
		return map[probe.Probe]invariants.Verdict{probes[0]: invariants.Error}
	}
	if err != nil { // too many for one policy
		half := len(probes) / 2
		maps.Copy(verdicts, j.judges(ctx, p, probes[:half]))
		maps.Copy(verdicts, j.judges(ctx, p, probes[half:]))
		return verdicts
	}
	plan := subject.Plan{Options: j.Search}
	plan.Options.Strict = false
	for i := range probes {
		plan.Properties = append(plan.Properties, probe.Name(i))
	}
	r, _ := models.Bare(probed).Check(ctx, plan) // with no report, each is undecided
	for i, p := range probes {
		verdicts[p] = outcome(r, probe.Name(i)).Verdict
	}
	return verdicts
}
