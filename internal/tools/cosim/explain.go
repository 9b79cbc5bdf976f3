package cosim

// This file makes a path into a trace, and says what a mismatch comes to.

import (
	"context"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/internal/subject/design"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/traces"
	"github.com/latebrake-tools/modelcheck/traces/text"
)

func bareTrace(g design.Graph, q sequence) *traces.Trace {
	t := &traces.Trace{Format: traces.Format, Model: g.Outline().Model, Purpose: traces.Run, Init: q.start}
	for _, m := range q.moves(g) {
		t.Steps = append(t.Steps, traces.Step{Action: m.action})
	}
	return t
}

func brief(g design.Graph, p *path) string { return text.Brief(bareTrace(g, p.sequence())) }

// trace returns the design's own run along a path.
func (t *trial) trace(g design.Graph, p *path, purpose traces.Purpose) (*traces.Trace, error) {
	built, err := t.source.Subject()
	if err != nil {
		return nil, err
	}
	q := p.sequence()
	replayed, err := subject.Replay(context.WithoutCancel(t.ctx), built, bareTrace(g, q))
	if err != nil {
		return nil, err
	}
	made := replayed.Trace
	if len(made.Steps) != len(q.steps) || made.Init != q.start {
		return nil, fmt.Errorf("the model cannot take the steps %s again (%s); please report this", brief(g, p), replayed.Reason)
	}
	made.Purpose, made.Property, made.Summary = purpose, new(property), ""
	made.Mismatch = &traces.Mismatch{Command: t.Command}
	run := g.Outline().Starts[q.start].Run
	var callers []int // the step that made each late call
	for i, s := range q.steps {
		if results := run.Results(s.Edge); len(results) > 1 {
			redirect(&made.Steps[i].Telling, callers[results[s.way]])
		}
		if s.way != 0 {
			made.Mismatch.Older = append(append(made.Mismatch.Older, make([]int, i-len(made.Mismatch.Older))...), int(s.way))
		}
		made.Mismatch.Request, run = "{"+string(run.AppendRequest(nil, s.Edge, int(s.way)))+"}", run.After(s.Edge)
		for len(callers) < run.LateCalls() {
			callers = append(callers, i+1)
		}
	}
	return made, nil
}

// redirect has a result answer another step, which made a call that the design does not tell from the one it names.
func redirect(t *model.Telling, step int) {
	named := strings.NewReplacer(fmt.Sprint("step ", t.Answers), fmt.Sprint("step ", step))
	t.Description, t.Perform, t.Answers = named.Replace(t.Description), named.Replace(t.Perform), step
}

// explain plays a mismatch of the exact graph in a fresh process, and returns its trace.
func (t *trial) explain(q sequence) (*traces.Trace, error) {
	s, err := start(context.WithoutCancel(t.ctx), t.Options, t.reader, t.exact)
	if err != nil {
		return nil, err
	}
	defer s.program.Stop()
	m := s.test(q)
	if m == nil {
		return nil, errNotAgain
	}
	made, err := t.trace(t.exact, m.path, traces.Counterexample)
	if err != nil {
		return nil, err
	}
	want := &t.exact.Label(m.Label).Want
	breaches, followed := s.harm(m)
	made.Mismatch.Answers, made.Mismatch.Breaks = t.rows(want, m.got.spelled(want)), breaches
	made.Summary = summary(made, followed)
	return made, nil
}

// rows has the calls, each effect that either has, and all else that differs.
func (t *trial) rows(want, got *design.Answer) (rows []traces.Answers) {
	if len(want.Calls)+len(got.Calls) > 0 {
		rows = append(rows, traces.Answers{Name: "calls", Design: shownCalls(want.Calls), Program: shownCalls(got.Calls)})
	}
	for i, o := range t.reader.outputs {
		if a, b := want.Values[i], got.Values[i]; b != "" && (a != b || o.Section == design.Effects && a != o.Start) {
			rows = append(rows, traces.Answers{Name: o.String(), Design: design.Value(a).String(), Program: design.Value(b).String()})
			if row := &rows[len(rows)-1]; a != b && row.Design == row.Program { // as "true" and true do
				row.Design, row.Program = a, b
			}
		}
	}
	return rows
}

func shownCalls(calls []design.Call) string {
	if len(calls) == 0 {
		return "none"
	}
	shown := make([]string, len(calls))
	for i, call := range calls {
		var args []string
		for _, arg := range call.Args {
			args = append(args, arg.Name+"="+arg.Value)
		}
		if shown[i] = call.Name; args != nil {
			shown[i] += "(" + strings.Join(args, ", ") + ")"
		}
	}
	return strings.Join(shown, ", ")
}

// mostSaid is the most differences that a summary names.
const mostSaid = 3

func summary(t *traces.Trace, followed reach) string {
	var clauses, now, later []string
	for _, row := range t.Mismatch.Answers {
		if row.Differs() {
			clauses = append(clauses, fmt.Sprintf("%s: %s instead of %s", row.Name, row.Program, row.Design))
		}
	}
	if more := len(clauses) - mostSaid; more > 1 {
		clauses = append(clauses[:mostSaid], fmt.Sprintf("and %d more", more))
	}
	when := "From the start"
	if len(t.Steps) > 0 {
		when = fmt.Sprintf("At step %d", len(t.Steps))
	}
	for _, b := range t.Mismatch.Breaks {
		if b.After == "" {
			now = append(now, b.Property)
		} else {
			later = append(later, fmt.Sprintf("%s if %s comes next", b.Property, b.After))
		}
	}
	harm := "That breaks no invariant in this step or the next, but the proof does not cover it."
	switch {
	case now != nil && later != nil:
		harm = "That breaks " + english.WordSeries(now, "and") + ". It then breaks " + english.WordSeries(later[:min(len(later), mostSaid)], "and") + "."
	case now != nil:
		harm = "That breaks " + english.WordSeries(now, "and") + "."
	case later != nil:
		harm = "It then breaks " + english.WordSeries(later, "and") + "."
	case followed == thisStep:
		harm = "That breaks no invariant in this step. The world's answers do not fit all that it does next, so that was not judged."
	case followed == nowhere:
		harm = "The world's answers do not fit what it did, so no promise was judged."
	}
	return fmt.Sprintf("%s the program has %s. %s", when, strings.Join(clauses, "; "), harm)
}
