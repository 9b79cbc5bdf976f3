// Package gate decides whether a change to a source may merge, and explains it.
//
// The decision rests on the full check of the candidate, on the weakenings that the
// source finds in the two files as they are written, and on the probes of their
// invariants. The other searches explain. No limit can turn a refusal into a pass.
package gate

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/internal/text/wording"
	"github.com/latebrake-tools/modelcheck/report"
)

// Options adjust [Run].
type Options struct {
	Accept []string // keys whose weakening is allowed
	// Assume has key=value overrides for both sources. They never hide what the
	// files say, and one that is narrower than the candidate is a weakening.
	Assume []string
	Models []string // none: all
	Search explore.Options
}

// An UndecidedError says that the context ended before there was anything to report.
type UndecidedError struct{ error }

// A run is one call of [Run].
type run struct {
	Options
	kind *subject.Kind
	base Base
	// original is the base's source, or nil. Both are under Assume.
	original, candidate subject.Editable
	declared            []subject.Declaration // the base's, then the candidate's
	report              *report.Report        // of the candidate's check
	// These two are the base's, and are set only to explain a change. before is its check, or nil.
	shortcuts subject.Shortcuts
	before    *report.Report

	// The rest is for the summary.
	unchecked     []string // the models that were left out
	alreadyBroken int      // the properties that both sources break
	alike         bool     // no run tells the two sources apart
	unfinished    []string // the explaining searches that were cut short
	unprobed      bool     // a limit left a probe undecided
}

// Run checks the candidate, and returns its report with the Change filled in.
func Run(ctx context.Context, base Base, candidate subject.Editable, o Options) (*report.Report, error) {
	started := time.Now()
	g := &run{Options: o, kind: candidate.Kind(), base: base, declared: candidate.Declarations()}
	if base.Source != nil {
		if other := base.Source.Kind(); other != g.kind {
			return nil, fmt.Errorf("%s is a %s, which cannot be compared with a %s", base.Name, other.Noun, g.kind.Noun)
		}
		g.declared = slices.Concat(base.Source.Declarations(), g.declared)
	}
	accepted, err := fullKeys(o.Accept, g.kind, g.declared)
	if err != nil {
		return nil, err
	}
	var narrowed []report.Finding
	g.candidate, narrowed, err = candidate.Assuming(o.Assume...)
	if err != nil {
		return nil, err
	}
	s, err := g.candidate.Subject()
	if err != nil {
		return nil, err
	}
	diff, narrowedBase, err := g.compare(ctx, candidate)
	if err != nil {
		return nil, err
	}
	g.report, err = s.Check(ctx, subject.Plan{Models: o.Models, Options: o.Search})
	if err != nil {
		return nil, err
	}
	g.unchecked = slices.DeleteFunc(s.ModelNames(), func(name string) bool { return len(o.Models) == 0 || slices.Contains(o.Models, name) })
	if len(g.unchecked) > 0 {
		g.report.Partial = wording.Partial("--model")
	}

	weakenings := g.weakenings(diff.Weakenings, append(narrowed, narrowedBase...))
	vacuous, err := g.hollowed(ctx, diff, weakenings, accepted)
	if err != nil {
		return nil, err
	}
	change := &report.Change{Base: base.Name, Edits: append([]report.Finding{}, diff.Edits...)}
	sortWeakenings(change, append(weakenings, vacuous...), accepted)
	change.Allowed = g.report.Verdict.Passed() && len(change.Weakenings) == 0
	g.report.Change = change
	if base.Source != nil && len(change.Edits) > 0 {
		g.explain(ctx, diff.SameDesign)
	}
	change.Summary, g.report.Elapsed = g.summary(), time.Since(started)
	return g.report, nil
}

// compare sets g.original, and returns how the candidate differs from the base, as both are
// written or under the overrides. It also returns those that narrow the base. With no base,
// its one edit says so.
func (g *run) compare(ctx context.Context, candidate subject.Editable) (diff subject.Diff, narrowed []report.Finding, err error) {
	if g.base.Source == nil {
		name := candidate.Origin().Name
		why := name + " is new"
		if g.base.Fault != nil {
			why = "The earlier " + g.kind.Noun + " cannot be loaded"
		} else if g.base.Doubts != nil {
			why = "The earlier " + g.kind.Noun + " cannot be found"
		}
		diff.Edits = []report.Finding{{Kind: "file", Subject: name, Message: why + ", so there is nothing to compare with."}}
		return diff, nil, nil
	}
	g.original, narrowed, err = g.base.Source.Assuming(g.Assume...)
	if err != nil {
		return diff, nil, err
	}
	diff, err = unlessDone(ctx, func() subject.Diff {
		if len(g.Assume) == 0 {
			return candidate.Diff(g.base.Source)
		}
		return merged(candidate.Diff(g.base.Source), g.candidate.Diff(g.original))
	})
	if err != nil {
		return diff, nil, UndecidedError{fmt.Errorf("the two %s were not compared: %w", english.PluralWord(2, g.kind.Noun, ""), err)}
	}
	return diff, narrowed, nil
}

// merged adds to the diff of two files what shows only under overrides, such as a 2 in the
// place of a constant that is 2 in the file.
func merged(written, overridden subject.Diff) subject.Diff {
	both := written
	if !overridden.SameDesign {
		both = overridden
	}
	both.Edits, both.Weakenings = written.Edits, slices.Clip(written.Weakenings)
	if len(both.Edits) == 0 {
		both.Edits = overridden.Edits
	}
	for _, f := range overridden.Weakenings {
		if !hasKey(both.Weakenings, f.Subject) {
			both.Weakenings = append(both.Weakenings, f)
		}
	}
	return both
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

// declaration returns where the candidate declares a property, or else the base. It is
// zero for a built-in one.
func (g *run) declaration(property string) subject.Declaration {
	for _, d := range slices.Backward(g.declared) {
		if d.Property == property {
			return d
		}
	}
	return subject.Declaration{}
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
