package cosim

// This file gives the verdict.

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/subject/design"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/traces"
)

// property is the one that a report has.
var property = invariants.Info{Name: "lockstep", Kind: invariants.KindStep, Promise: "The program answers each step as the design does."}

// Properties returns those of a report.
func Properties() []invariants.Info { return []invariants.Info{property} }

// keyAssumptions returns what a search of all pairs takes on trust. A pair has neither the order of the
// late calls nor more of their answers than the design reads, so a true key is not all.
func (t *trial) keyAssumptions() []model.Assumption {
	all := []model.Assumption{{Name: "key", Value: "true", Meaning: "copies of the program with one key behave alike from then on; nothing that was run showed a lie"}}
	if t.late {
		all = append(all, model.Assumption{Name: "late_calls", Value: "in the key", Meaning: "such copies also take the results of the same call, arguments and outcome alike, in whatever order their calls were made"})
	}
	if t.retold {
		all = append(all, model.Assumption{Name: "late_answers", Value: "alike", Meaning: "beyond the runs that tried each, the program takes alike the late answers that the design does"})
	}
	return all
}

// conclude reports on a session that has ended. It leaves a mismatch as it is unless shrinks.
func (t *trial) conclude(s *session, shrinks bool) (*report.Report, error) {
	outline := t.exact.Outline()
	o := explore.Outcome{Info: property}
	if err := t.judge(s, &o, shrinks); err != nil {
		return nil, err
	}
	m := report.Model{
		Name: outline.Model, States: t.extent.states, Transitions: t.extent.transitions, Depth: t.extent.depth,
		Complete: o.Verdict.Passed(), Assumptions: slices.Clone(outline.Assumptions),
	}
	switch o.Verdict {
	case invariants.Undecided:
		m.Stopped = o.Reason
	case invariants.Proved:
		m.Assumptions = append(m.Assumptions, t.keyAssumptions()...)
	case invariants.Tested:
		o.Samples = style.Count(s.steps, "step")
	}
	l := &report.Lockstep{Command: t.Command, Steps: s.steps, Covered: append([]string{}, t.covered...), NeverCompared: []string{}}
	for i, output := range outline.Outputs {
		if !t.reader.compared[i] {
			l.NeverCompared = append(l.NeverCompared, output.String())
		} else if t.reader.omitted[i] {
			l.PartlyCompared = append(l.PartlyCompared, output.String())
		}
	}
	l.NeverCompared = append(l.NeverCompared, outline.Unseen...)
	origin := t.source.Origin()
	return &report.Report{
		Format: report.Format, Verdict: o.Verdict, Policy: origin.Name, Origin: origin, Lockstep: l,
		Models: []report.Model{m}, Properties: []report.Property{{Outcome: o, Model: m.Name}},
	}, nil
}

func (t *trial) judge(s *session, o *explore.Outcome, shrinks bool) (err error) {
	fail := func(g design.Graph, p *path, reason string) {
		if o.Verdict, o.Reason = invariants.Error, reason; p != nil {
			o.Trace, err = t.trace(g, p, traces.ModelError)
		}
		if o.Trace != nil { // so that it says what happened once it is saved
			o.Trace.Summary, _, _ = strings.Cut(reason, "\n")
		}
	}
	lied, _ := errors.AsType[*lie](s.err)
	faulty, _ := errors.AsType[*designError](s.err)
	switch {
	case s.mismatch != nil:
		return t.judgeMismatch(s, o, shrinks)
	case lied != nil:
		fail(lied.graph, lied.path, lied.why)
	case faulty != nil:
		fail(faulty.graph, faulty.path, "The design itself fails in the next step, as `check` shows: "+faulty.Error())
	case t.ctx.Err() != nil:
		o.Verdict, o.Reason = invariants.Undecided, context.Cause(t.ctx).Error()
	case s.err != nil:
		p, cause := t.culprit(s)
		fail(s.graph, p, cause.Error())
	case t.extent.stopped != "":
		o.Verdict, o.Reason = invariants.Undecided, t.extent.stopped
	case !t.reader.telling && shrinks:
		fail(nil, nil, "Nothing was compared: no step of the design makes a call or sets an effect, and the program shows no gate and no variable. Give some in its answers.")
	case t.proved:
		o.Verdict = invariants.Proved
	default:
		o.Verdict = invariants.Tested
	}
	return err
}

func (t *trial) judgeMismatch(s *session, o *explore.Outcome, shrinks bool) error {
	found := s.mismatch
	q, err := t.exactly(s.graph, found.path)
	if err != nil {
		return err
	}
	if shrinks {
		q, err = t.shrink(q)
	}
	if err == nil {
		o.Trace, err = t.explain(q)
	}
	switch {
	case errors.Is(err, errNotAgain) && t.ctx.Err() != nil:
		o.Verdict, o.Reason = invariants.Undecided, context.Cause(t.ctx).Error()+", before a mismatch could be confirmed"
	case errors.Is(err, errNotAgain):
		want := &s.graph.Label(found.Label).Want
		o.Verdict, o.Reason = invariants.Error, "The program gave a wrong answer after these steps, but not when a fresh process took them alone. "+
			"So its copies share something, such as a static variable or a pointer, or it depends on chance or the time."
		if o.Trace, err = t.trace(s.graph, found.path, traces.ModelError); err == nil {
			o.Trace.Mismatch.Answers = t.rows(want, found.got.spelled(want))
		}
		return err
	case err != nil:
		return err
	case t.proved:
		o.Verdict, o.Reason = invariants.Error, "The key lies: no pair of a state and a key had a mismatch, yet this run does. Put what it depends on into the key"+t.lateAdvice()+". "+o.Trace.Summary
	default:
		o.Verdict = invariants.Violated
	}
	return nil
}

func (t *trial) lateAdvice() string {
	if !t.late {
		return ""
	}
	return ", which may be the arguments and the answer of each late call"
}

// describeCycles has a line for the lengths of which every cycle was repeated, and one for each other.
func describeCycles(all []census) (lines []string) {
	whole, count := 0, 0
	for ; whole < len(all) && len(all[whole].chosen) == all[whole].all; whole++ {
		count += all[whole].all
	}
	if whole > 0 {
		lines = append(lines, fmt.Sprintf("every cycle of up to %s, %d times round: %s", style.Count(whole, "step"), repeats, style.Count(count, "cycle")))
	}
	var parts []string
	for _, n := range all[whole:] {
		if n.all > 0 {
			parts = append(parts, fmt.Sprintf("%s of the %s with %s", style.Number(len(n.chosen)), style.Number(n.all), style.Count(n.length, "step")))
		}
	}
	if parts != nil {
		lines = append(lines, fmt.Sprintf("each kind of cycle, %d times round, but not in every state: %s", repeats, strings.Join(parts, ", and ")))
	}
	return lines
}
