// Package gate decides whether a change to a policy may merge, and explains it.
//
// The decision rests on the full check of the candidate, on the weakenings that
// [diff] finds in the two policies as they are written, and on the probes of their
// invariants. The other searches explain. No limit can turn a refusal into a pass.
package gate

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/cli/console"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/models"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/probe"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/internal/tools/lockstep"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/diff"
	"github.com/latebrake-tools/modelcheck/report"
)

// Options adjust [Run].
type Options struct {
	Accept []string // keys whose weakening is allowed
	// Assume has key=value overrides for both policies. They never hide what the
	// files say, and one that is narrower than the candidate is a weakening.
	Assume []string
	Models []string // none: all
	Search explore.Options
}

// A judge holds one run of the gate.
type judge struct {
	Options
	base      Base
	candidate *policy.Policy // under Assume
	assumed   *policy.Policy // the base, under Assume
	r         *report.Report
	left      []string // the models that were not checked
	// alreadyBroken counts the properties that both policies break.
	alreadyBroken int
	// alike: no run tells the two policies apart. unfinished names the searches
	// that were to explain the change and were cut short.
	alike      bool
	unfinished []string
	// unprobed: a limit left it open whether an invariant is starved.
	unprobed bool
}

// Run checks the candidate, and returns its report with the Change filled in.
func Run(ctx context.Context, base Base, candidate *policy.Policy, o Options) (*report.Report, error) {
	started := time.Now()
	accepted, err := fullKeys(o.Accept, Keys(base.Policy, candidate))
	if err != nil {
		return nil, err
	}
	j := &judge{Options: o, base: base}
	if j.candidate, err = assuming(candidate, o.Assume); err != nil {
		return nil, err
	}
	s, err := models.Subject(j.candidate)
	if err != nil {
		return nil, err
	}
	var written *comparison
	if base.Policy != nil {
		if j.assumed, err = assuming(base.Policy, o.Assume); err != nil {
			return nil, err
		}
		if written, err = unlessDone(ctx, func() *comparison { return compare(base.Policy, candidate) }); err != nil {
			return nil, console.Fail(console.Undecided, fmt.Errorf("the two policies were not compared: %w", err))
		}
	}
	if j.r, err = s.Check(ctx, subject.Plan{Models: o.Models, Options: o.Search}); err != nil {
		return nil, err
	}
	if o.Search.Strict {
		j.r.Strict()
	}
	j.left = slices.DeleteFunc(s.ModelNames(), func(name string) bool { return len(o.Models) == 0 || slices.Contains(o.Models, name) })

	change := &report.Change{Base: base.Name, Edits: []report.Finding{}}
	j.r.Change = change
	weakenings := j.weakenings(written, candidate)
	if written == nil {
		change.Edits = append(change.Edits, report.Finding{Kind: "file", Subject: candidate.Name, Message: j.noBase()})
	} else {
		change.Edits = findings(written.edits)
	}
	if written != nil && !written.sameRules {
		renamed, err := assuming(written.base, o.Assume)
		if err != nil {
			return nil, err
		}
		weakenings = append(weakenings, j.starved(ctx, renamed, written.probes, weakenings, accepted)...)
	}
	sortWeakenings(change, weakenings, accepted)
	change.Allowed = j.r.Verdict.Passed() && len(change.Weakenings) == 0
	if written != nil && len(change.Edits) > 0 {
		j.explain(ctx, written.sameRules)
	}
	change.Summary, j.r.Elapsed = j.summary(), time.Since(started)
	return j.r, nil
}

// A comparison is what [diff] finds in two policies as they are written.
type comparison struct {
	edits, weakenings []diff.Edit
	sameRules         bool
	// base has the candidate's names for its latches, as probes do.
	base   *policy.Policy
	probes []probe.Probe
}

func compare(base, candidate *policy.Policy) *comparison {
	c := diff.Compare(base, candidate)
	return &comparison{c.Edits(), c.Weakenings(), c.SameRules(), c.Base(), probesOf(c)}
}

// unlessDone returns the result of work, which cannot be stopped and must have no
// effects, or leaves it behind when ctx ends.
func unlessDone[T any](ctx context.Context, work func() T) (result T, err error) {
	finished := make(chan T, 1)
	go func() { finished <- work() }()
	select {
	case result = <-finished:
		return result, nil
	case <-ctx.Done():
		return result, context.Cause(ctx)
	}
}

func assuming(p *policy.Policy, overrides []string) (*policy.Policy, error) {
	if len(overrides) == 0 {
		return p, nil
	}
	d, err := p.Assuming(overrides...)
	if err != nil {
		return nil, err
	}
	return policy.Compile(d)
}

func findings(edits []diff.Edit) []report.Finding {
	list := make([]report.Finding, len(edits))
	for i, e := range edits {
		list[i] = report.Finding(e)
	}
	return list
}

func (j *judge) noBase() string {
	switch {
	case j.base.Fault != nil:
		return "The earlier policy cannot be loaded, so there is nothing to compare with."
	case j.base.Doubts != nil:
		return "The earlier policy cannot be found, so there is nothing to compare with."
	}
	return j.candidate.Name + " is new, so there is nothing to compare with."
}

// weakenings returns those of the files, which written compares unless it is
// nil, and those of the command line.
func (j *judge) weakenings(written *comparison, candidate *policy.Policy) []diff.Edit {
	var list []diff.Edit
	if written != nil {
		list = written.weakenings
	}
	if j.base.Fault != nil {
		list = append(list, diff.Edit{
			Kind: "file", Subject: baseKey, Details: strings.Split(j.base.Fault.Error(), "\n"),
			Message: "What " + j.base.Name + " assumed and promised is unknown, because it cannot be loaded.",
		})
	}
	if doubts := j.base.Doubts; doubts != nil {
		const most = 10
		if len(doubts) > most+1 {
			doubts = append(doubts[:most:most], fmt.Sprintf("There are %d more.", len(doubts)-most))
		}
		list = append(list, diff.Edit{
			Kind: "file", Subject: baseKey, Details: doubts,
			Message: candidate.Name + " may replace a policy that it was not compared with. `gate BASE CANDIDATE` compares any two files.",
		})
	}
	for _, e := range diff.Narrowed(candidate, j.candidate) {
		if !slices.ContainsFunc(list, func(other diff.Edit) bool { return other.Subject == e.Subject }) {
			e.Message = "With --assume, " + e.Message
			list = append(list, e)
		}
	}
	return list
}

// explain finds a run on which the two policies differ, the edits to blame, and
// what the change fixed.
func (j *judge) explain(ctx context.Context, sameRules bool) {
	if j.alike = sameRules; !j.alike {
		compared, err := lockstep.Compare(ctx, j.assumed, j.candidate, lockstep.Options{Models: j.Models, Search: j.bounded()})
		if err == nil {
			j.r.Change.Differences, j.alike = compared.Traces(), compared.Verdict == lockstep.Alike
		}
		if err != nil || slices.ContainsFunc(compared.Models, func(m lockstep.Outcome) bool { return m.Verdict == lockstep.Undecided }) {
			j.cutShort("the comparison of behaviour")
		}
	}
	before := j.check(ctx, j.assumed, nil, false)
	if before == nil || !complete(before) {
		j.cutShort("the check of the base")
	}
	if before == nil || len(before.Violations())+len(j.r.Violations()) == 0 {
		return
	}
	patch, err := unlessDone(ctx, func() *diff.Patch { return diff.Compare(j.assumed, j.candidate).Patch() })
	if err != nil {
		j.cutShort("the search for blame")
		return
	}
	j.r.Change.Fixed = j.fixed(ctx, patch, before)
	j.blame(ctx, patch, before)
}

func (j *judge) cutShort(what string) {
	if !slices.Contains(j.unfinished, what) {
		j.unfinished = append(j.unfinished, what)
	}
}

// A search that only explains stops at this many times the candidate's states,
// or at leastStates if that is more.
const (
	growth      = 8
	leastStates = 2_000_000
)

func (j *judge) bounded() explore.Options {
	o := j.Search
	o.Strict = false
	if o.MaxStates == 0 {
		o.MaxStates = leastStates
		for _, m := range j.r.Models {
			o.MaxStates = max(o.MaxStates, growth*m.States)
		}
	}
	return o
}

// check searches a policy other than the candidate for the named properties, or
// for all. It returns nil if that cannot be done.
func (j *judge) check(ctx context.Context, p *policy.Policy, properties []string, failFast bool) *report.Report {
	plan := subject.Plan{Models: j.Models, Properties: properties, Options: j.bounded()}
	plan.Options.FailFast = failFast
	r, _ := models.Bare(p).Check(ctx, plan)
	return r
}

func complete(r *report.Report) bool {
	return !slices.ContainsFunc(r.Models, func(m report.Model) bool { return !m.Complete })
}

// outcome returns what r says of a property: undecided if r is nil or lacks it.
func outcome(r *report.Report, name string) report.Property {
	for i := 0; r != nil && i < len(r.Properties); i++ {
		if r.Properties[i].Name == name {
			return r.Properties[i]
		}
	}
	return report.Property{}
}

// fixed returns the properties that the base broke and the candidate keeps. One
// that passes only because the check was weakened is not fixed.
func (j *judge) fixed(ctx context.Context, patch *diff.Patch, before *report.Report) []string {
	weakened := func(key string) bool {
		return slices.ContainsFunc(slices.Concat(j.r.Change.Weakenings, j.r.Change.Accepted), func(f report.Finding) bool { return f.Subject == key })
	}
	var names []string
	for _, p := range before.Violations() {
		if outcome(j.r, p.Name).Verdict.Passed() && !weakened(policy.InvariantTable+"."+p.Name) {
			names = append(names, p.Name)
		}
	}
	var loosened []int
	for i, e := range patch.Edits {
		if e.Kind == "number" && weakened(e.Subject) {
			loosened = append(loosened, i)
		}
	}
	if names == nil || loosened == nil {
		return names
	}
	loose, err := patch.Apply(loosened)
	if err != nil || len(loosened) == len(patch.Edits) {
		return nil
	}
	still := j.check(ctx, loose, names, false)
	return slices.DeleteFunc(names, func(name string) bool { return outcome(still, name).Verdict != invariants.Violated })
}
