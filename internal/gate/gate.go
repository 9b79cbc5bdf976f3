// Package gate decides whether a change to a policy may merge, and explains it.
//
// The decision rests on two things only: the full check of the candidate, and
// the weakenings that [diff] finds in the two policies as they are written. The
// other searches explain, and no limit on them can turn a refusal into a pass.
package gate

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/lockstep"
	"github.com/latebrake-tools/modelcheck/internal/models"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/diff"
	"github.com/latebrake-tools/modelcheck/report"
)

// A Base is what a candidate replaces. With neither Policy nor Fault, the
// candidate is new.
type Base struct {
	Name   string
	Policy *policy.Policy
	Fault  error // why it cannot be loaded
}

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
	candidate *policy.Policy
	r         *report.Report
	left      []string // the models that were not checked
	// alreadyBroken counts the properties that both policies break.
	alreadyBroken int
	// alike: no run tells the two policies apart. unfinished names the searches
	// that were to explain the change and were cut short.
	alike      bool
	unfinished []string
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
	if j.r, err = s.Check(ctx, subject.Plan{Models: o.Models, Options: o.Search}); err != nil {
		return nil, err
	}
	if o.Search.Strict {
		j.r.Strict()
	}
	j.left = slices.DeleteFunc(s.ModelNames(), func(name string) bool { return len(o.Models) == 0 || slices.Contains(o.Models, name) })

	change := &report.Change{Base: base.Name, Edits: []report.Finding{}}
	j.r.Change = change
	var written *diff.Comparison
	if base.Policy != nil {
		written = diff.Compare(base.Policy, candidate)
		change.Edits = findings(written.Edits())
	} else {
		change.Edits = append(change.Edits, report.Finding{Kind: "file", Subject: candidate.Name, Message: j.noBase()})
	}
	sortWeakenings(change, j.weakenings(written, candidate), accepted)
	change.Allowed = j.r.Verdict.Passed() && len(change.Weakenings) == 0
	if written != nil && len(change.Edits) > 0 {
		if err := j.explain(ctx); err != nil {
			return nil, err
		}
	}
	change.Summary, j.r.Elapsed = j.summary(), time.Since(started)
	return j.r, nil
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
	if j.base.Fault != nil {
		return "The earlier policy cannot be loaded, so there is nothing to compare with."
	}
	return j.candidate.Name + " is new, so there is nothing to compare with."
}

// weakenings returns those of the files, which written compares unless it is
// nil, and those of the command line.
func (j *judge) weakenings(written *diff.Comparison, candidate *policy.Policy) []diff.Edit {
	var list []diff.Edit
	if written != nil {
		list = written.Weakenings()
	}
	if j.base.Fault != nil {
		list = append(list, diff.Edit{
			Kind: "file", Subject: baseKey, Details: strings.Split(j.base.Fault.Error(), "\n"),
			Message: "What " + j.base.Name + " assumed and promised is unknown, because it cannot be loaded.",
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
func (j *judge) explain(ctx context.Context) error {
	base, err := assuming(j.base.Policy, j.Assume)
	if err != nil {
		return err
	}
	c := diff.Compare(base, j.candidate)
	if j.alike = c.SameRules(); !j.alike {
		compared, err := lockstep.Compare(ctx, base, j.candidate, lockstep.Options{Models: j.Models, Search: j.bounded()})
		if err == nil {
			j.r.Change.Differences, j.alike = compared.Traces(), compared.Verdict == lockstep.Alike
		}
		if err != nil || slices.ContainsFunc(compared.Models, func(m lockstep.Outcome) bool { return m.Verdict == lockstep.Undecided }) {
			j.cutShort("the comparison of behaviour")
		}
	}
	before := j.check(ctx, base, nil, false)
	if before == nil || !complete(before) {
		j.cutShort("the check of the base")
	}
	if before != nil {
		j.r.Change.Fixed = j.fixed(ctx, c.Patch(), before)
		j.blame(ctx, c.Patch(), before)
	}
	return nil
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
