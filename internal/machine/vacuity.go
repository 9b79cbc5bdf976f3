package machine

// This file says what never happened in a complete search.

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/report"
)

type findings []report.Finding

func (f *findings) add(kind, subject string, at model.Span, format string, args ...any) {
	*f = append(*f, report.Finding{Kind: kind, Subject: subject, Message: fmt.Sprintf(format, args...), At: &at})
}

func (s *Source) vacuity(_ context.Context, r *report.Report) []report.Finding {
	// Many actions are for answers that no state allows. A file has events.
	r.Vacuity = slices.DeleteFunc(r.Vacuity, func(f report.Finding) bool { return f.Kind == "action" })
	ran, fired := s.program.Coverage()
	return Vacuity(s.program, r, ran, fired)
}

// Vacuity lists what the complete searches of r never used of a machine or a policy. ran is
// by a step's Index, and fired by event.
func Vacuity(program *packed.Program, r *report.Report, ran, fired []bool) []report.Finding {
	m, found := program.Machine, findings(nil)
	written := map[*lang.Variable]bool{}
	lang.InspectSteps(func(step *lang.Statement) {
		if ran[step.Index] && step.Place != nil {
			written[step.Place.Root()] = true
		}
	}, m.Procedures()...)
	for _, p := range program.Properties {
		if slices.ContainsFunc(r.Properties, func(q report.Property) bool { return q.Name == p.Name && q.Verdict == invariants.Proved }) {
			found.untested(p, written, m.Host != nil)
		}
	}
	silent := map[*lang.Procedure]bool{} // an event that never fired speaks for its own steps
	for i, e := range m.Events {
		if !fired[i] {
			silent[e.Do] = true
			found.add("event", e.Key(), e.At, "Event %s never fired: its when, %s, is never true.", e.Name, e.When.Written())
		}
	}
	found.unrun(slices.DeleteFunc(m.Procedures(), func(p *lang.Procedure) bool { return silent[p] }), ran)
	for _, e := range m.Unreached {
		_, name := e.Split()
		found.add("step", e.Key, e.At, "Handler %s never ran: nothing runs it.", name)
	}
	for _, d := range m.Unnamed() {
		if d.Table == lang.GateTable {
			found.add("gate", d.Key(), d.At, "Gate %s has no effect: nothing reads it.", d.Name)
		} else {
			found.add("declaration", d.Key(), d.At, "%s has no effect: nothing uses it.", d.Key())
		}
	}
	return found
}

func (f *findings) unrun(procedures []*lang.Procedure, ran []bool) {
	told := map[int]bool{} // a handler may be there several times
	for _, p := range procedures {
		if len(p.Steps) == 0 || told[p.Steps[0].Index] {
			continue
		}
		told[p.Steps[0].Index] = true
		if len(p.Steps) > 1 && !slices.ContainsFunc(p.Steps, func(step lang.Statement) bool { return ran[step.Index] }) {
			f.add("step", p.Key, p.Steps[0].Text.Span(), "None of the %d steps of %s ever ran.", len(p.Steps), p.Key)
			continue
		}
		for _, step := range p.Steps {
			if !ran[step.Index] {
				f.add("step", p.Key, step.Text.Span(), "Step %q of %s never ran.", step.Text, p.Key)
			}
		}
	}
}

// untested reports a promise that holds because what it is about never happens.
func (f *findings) untested(p *packed.Property, written map[*lang.Variable]bool, inHost bool) {
	if p.Promise.Table == lang.NoDeadlockTable && inHost {
		f.add(report.KindPremise, p.Name, p.Promise.At, "Promise %s was never put to the test: a frame can always pass. For a state that must stay within reach, use [always_possible].", p.Name)
	}
	if p.Kind.IsWitness() || p.Promise.Table == lang.NoDeadlockTable {
		return
	}
	for _, premise := range p.Premises {
		if premise.Met() || premise.Outer != nil && !premise.Outer.Met() {
			continue
		}
		why := fmt.Sprintf("%s is never %t", premise.Expr.Written(), premise.Value)
		if premise.Outer != nil {
			why += fmt.Sprintf(" while %s is %t", premise.Outer.Expr.Written(), premise.Outer.Value)
		}
		if p.Promise.Table == lang.DenialTable {
			if premise.Outer == nil {
				f.add(report.KindPremise, p.Name, p.Promise.At, "Denial %s was never put to the test: its must, %s, is never true.", p.Name, premise.Expr.Args[0].Written())
			}
			return // the other premises are not the file's own
		}
		if premise.Whole && premise.Outer == nil {
			f.add(report.KindPremise, p.Name, p.Promise.At, "Promise %s was never put to the test: %s.", p.Name, why)
			return
		}
		f.add("promise", p.Promise.Key(), premise.Expr.Text.Span(), "A part of promise %s was never put to the test: %s.", p.Name, why)
	}
	var names []string
	changes := false
	lang.InspectThrough(func(e *lang.Expr) {
		changes = changes || written[e.Variable] || e.Variable != nil && e.Variable.Fact != nil || e.Kind == lang.CallExpr && e.Name == "did"
		if e.Variable != nil && !slices.Contains(names, e.Name) {
			names = append(names, e.Name)
		}
	}, p.Promise.Holds, p.Promise.To)
	if !changes && names == nil {
		f.add(report.KindPremise, p.Name, p.Promise.At, "Promise %s was never put to the test: it reads no variable.", p.Name)
	} else if !changes {
		f.add(report.KindPremise, p.Name, p.Promise.At, "Promise %s was never put to the test: no step that ran writes %s.", p.Name, strings.Join(names, " or "))
	}
}
