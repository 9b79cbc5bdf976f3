package gate

import (
	"context"
	"slices"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/hidden"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/report"
)

// explain finds a run on which the two sources differ, the edits to blame, and
// what the change fixed.
func (g *run) explain(ctx context.Context, sameDesign bool) {
	if shortcutting, has := g.original.(subject.Shortcutting); has {
		g.shortcuts = shortcutting.Shortcuts()
	} else {
		g.shortcuts.Original = g.original.Bare()
	}
	g.before, g.alike = g.check(ctx, g.shortcuts.Original, nil, false), sameDesign
	if !sameDesign {
		g.compareBehaviour(ctx)
	}
	if g.before == nil || slices.ContainsFunc(g.before.Models, func(m report.Model) bool { return !m.Complete }) {
		g.cutShort("the check of the base")
	}
	if g.before == nil || len(g.before.Violations())+len(g.report.Violations()) == 0 {
		return
	}
	patch, err := unlessDone(ctx, func() subject.Patch { return g.candidate.Patch(g.original) })
	if err != nil {
		g.cutShort("the search for blame")
		return
	}
	g.report.Change.Fixed = g.fixed(ctx, patch)
	g.blame(ctx, patch)
}

// compareBehaviour runs the two sources in lockstep, in each model that was checked.
func (g *run) compareBehaviour(ctx context.Context) {
	g.alike = true
	for _, m := range g.report.Models {
		if g.unchanged(m.Name, g.candidate) {
			continue
		}
		compared, err := g.candidate.Compare(ctx, g.original, m.Name, g.bounded())
		g.alike = g.alike && err == nil && compared.Verdict == invariants.Proved
		if compared.Trace != nil {
			compared.Trace.Origin = g.candidate.Origin()
			g.report.Change.Differences = append(g.report.Change.Differences, compared.Trace)
		} else if err != nil || compared.Verdict == invariants.Undecided {
			g.cutShort("the comparison of behaviour")
		}
	}
}

// unchanged reports, without a search, that a source is the base as far as the named model goes. It is false when in doubt.
func (g *run) unchanged(model string, source subject.Source) bool {
	edited, isEditable := source.(subject.Editable)
	searched := g.before != nil && slices.ContainsFunc(g.before.Models, func(m report.Model) bool { return m.Name == model && m.Complete })
	return isEditable && searched && g.shortcuts.Unchanged != nil && g.shortcuts.Unchanged(model, edited)
}

func (g *run) cutShort(what string) {
	if !slices.Contains(g.unfinished, what) {
		g.unfinished = append(g.unfinished, what)
	}
}

// A search that only explains stops at this many times the candidate's states,
// or at leastStates if that is more.
const (
	growth      = 8
	leastStates = 2_000_000
)

func (g *run) bounded() explore.Options {
	o := g.Search
	o.Strict = false
	hidden.Put(&o, hidden.Audited{}) // the candidate's check has tested the models' functions
	if o.MaxStates == 0 {
		o.MaxStates = leastStates
		for _, m := range g.report.Models {
			o.MaxStates = max(o.MaxStates, growth*m.States)
		}
	}
	return o
}

// check searches a subject other than the candidate's for the named properties, or
// for all. It returns nil if that cannot be done.
func (g *run) check(ctx context.Context, s *subject.Subject, properties []string, failFast bool) *report.Report {
	if s == nil {
		return nil
	}
	plan := subject.Plan{Models: g.Models, Properties: properties, Options: g.bounded()}
	plan.Options.FailFast = failFast
	r, _ := s.Check(ctx, plan)
	return r
}

// fixed returns the properties that the base broke and the candidate keeps. One
// that passes only because the check was weakened is not fixed.
func (g *run) fixed(ctx context.Context, patch subject.Patch) []string {
	weakenings := slices.Concat(g.report.Change.Weakenings, g.report.Change.Accepted)
	var names []string
	for _, p := range g.before.Violations() {
		if outcome(g.report, p.Name).Verdict.Passed() && !hasKey(weakenings, g.declaration(p.Name).Key) {
			names = append(names, p.Name)
		}
	}
	var loosened []int // the weakenings that bear on every property
	for i, e := range patch.Edits {
		isProperty := slices.ContainsFunc(g.declared, func(d subject.Declaration) bool { return d.Key == e.Subject && d.Property != "" })
		if hasKey(weakenings, e.Subject) && !isProperty {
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
	still := g.check(ctx, loose.Bare(), names, false)
	return slices.DeleteFunc(names, func(name string) bool { return outcome(still, name).Verdict != invariants.Violated })
}
