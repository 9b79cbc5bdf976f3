package runlog

// This file decides a session of a machine file.

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/files/jsonfile"
	"github.com/latebrake-tools/modelcheck/internal/files/jsonline"
	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/internal/tools/audit"
	"github.com/latebrake-tools/modelcheck/traces/history"
)

// Subject returns a machine file as something to audit logs against.
func Subject(p *packed.Program) (*audit.Subject[*Details], error) {
	w, name := NewWords(p, Host{}), p.Machine.Name
	if len(p.Machine.Events) == 0 {
		return nil, fmt.Errorf("machine %s has no [events], so no log can be a run of it", name)
	}
	actions := map[*packed.Trigger][]*packed.Action{}
	for _, a := range p.Actions {
		actions[a.Trigger] = append(actions[a.Trigger], a)
	}
	return &audit.Subject[*Details]{
		Model: name, Name: name, Calls: w.Calls, Fields: w.Fields, Advice: w.Advice,
		Conclusions: map[audit.Verdict]string{
			audit.Legal:   "some order of the calls is a run of machine " + name + ".",
			audit.Illegal: "the program did what machine " + name + " does not.",
			audit.Outside: "the proof of machine " + name + " does not cover what happened.",
		},
		NewChecker: func() audit.Checker[*Details] { return &checker{reader: w.NewReader(), actions: actions} },
	}, nil
}

// A checker is the [audit.Checker] of one run of a program.
type checker struct {
	*Session // once it is whole
	reader   *Reader
	actions  map[*packed.Trigger][]*packed.Action
}

type call = audit.Operation[*Details]

// A world is a state of the machine between two calls.
type world struct {
	State   packed.State // with no effects
	Pending []Late
}

func (c *checker) Bytes() int64 { return c.reader.Bytes() }

func (c *checker) Read(line *jsonline.Line, kind audit.RecordKind, call int, values []jsonfile.Value) *Details {
	if kind == audit.BeginRecord {
		return c.reader.Read(line, kind, -1, "begin", values)
	}
	return c.reader.Read(line, kind, call, c.reader.Calls[call], values)
}

func (c *checker) Join(call **Details, returned *Details) (conflict string) {
	return (*call).Join(returned)
}

// Decide first lets nothing happen unlogged unless a call would show it. Only if that fails
// does it search with all that may have, so that the finding can say so.
func (c *checker) Decide(ctx context.Context, whole *audit.Session[*Details]) (*audit.Finding, error) {
	details := func(d **Details) *Details { return *d }
	c.Session = c.reader.NewSession()
	Fold(c.Session, whole, details, func(**Details) []*lang.Procedure { return nil })
	Link(c.Session, whole, details)
	c.Bind(c.program.Triggers)
	spec := history.Spec[world, *Details, audit.Origin]{
		Step: c.stepAfterShown, DescribeCall: describe,
		DescribeState: func(w world) string { return strings.Join(c.DescribeState(w.State), ", ") },
	}
	for _, state := range c.Starts(whole.Begin) {
		spec.Init = append(spec.Init, world{State: state})
	}
	if spec.Init == nil {
		f := whole.Totals()
		c.ExplainStart(f, whole.Begin)
		return f, nil
	}
	options := history.Options{MaxMemory: whole.SearchMemory()}
	first, err := history.Check(ctx, spec, whole.Calls, options)
	last := first
	if unlogged := c.Unlogged(); err == nil && unlogged != nil && first.Verdict != history.Legal && first.Verdict != history.Error {
		spec.Step, spec.Internal = c.step, func(w world) []world { return c.happen(w, unlogged) }
		last, err = history.Check(ctx, spec, whole.Calls, options)
	}
	if err != nil {
		return nil, err
	}
	return c.finding(whole, first, last), nil
}

func describe(c call) string {
	return strings.Join(append([]string{c.In.Name()}, c.In.Describe()...), " ")
}

// steps yields each way in which one of the triggers can go.
func (c *checker) steps(w world, triggers []*packed.Trigger, d *Details, yield func(*Step)) {
	for _, t := range triggers {
		if !c.allows(w, t) || !c.Delivers(w.Pending, t, d) {
			continue
		}
		for _, a := range c.actions[t] {
			if !a.Enabled(w.State) {
				continue
			}
			step := c.Begin(t)
			after, err := a.Apply(w.State)
			if err == nil {
				err = c.program.Replay(a, w.State, step.Visit)
			}
			if c.Fault = cmp.Or(c.Fault, err); err == nil {
				step.Settle(after)
				yield(step)
			}
		}
	}
}

func (c *checker) allows(w world, t *packed.Trigger) bool {
	allowed, err := c.program.Allowed(t, w.State)
	c.Fault = cmp.Or(c.Fault, err)
	return allowed
}

func (c *checker) after(step *Step, pending []Late) world {
	state := slices.Clone(step.settled)
	clear(state[len(c.program.Stored(state)):])
	return world{state, pending}
}

// step returns the worlds that a call can lead to, given all that the log says of it.
func (c *checker) step(w world, of call) (next []world) {
	c.steps(w, c.Triggers(of.In), of.In, func(step *Step) {
		if step.Against(of.In) == nil {
			next = append(next, c.after(step, c.Pending(w.Pending, step, of.In, of.Start)))
		}
	})
	return next
}

func (c *checker) stepAfterShown(from world, of call) (next []world) {
	shown := c.Shown(of.In)
	if shown == nil {
		return c.step(from, of)
	}
	for _, w := range Closure(from, func(w world) []world { return c.happen(w, shown) }, func(w world) string { return fmt.Sprint(w) }) {
		next = append(next, c.step(w, of)...)
	}
	return next
}

// happen returns the worlds that one unlogged step leads to.
func (c *checker) happen(w world, triggers []*packed.Trigger) (next []world) {
	c.steps(w, triggers, &Details{}, func(step *Step) { next = append(next, c.after(step, c.Retagged(w.Pending, step))) })
	return next
}

func (c *checker) finding(whole *audit.Session[*Details], first, last *history.Result[world]) *audit.Finding {
	f := audit.NewFinding(whole, last)
	switch last.Verdict {
	case history.Legal:
		f.Verdict = audit.Legal
	case history.Illegal:
		culprit := &whole.Calls[last.Culprit]
		whole.PointAt(f, culprit, describe)
		c.explain(f, culprit.In, last.Before)
	case history.Error:
		f.Verdict, f.Reason = audit.Error, last.Reason
	default:
		f.Verdict, f.Reason = audit.Undecided, last.Reason
		f.Notef("The search grows with the calls that overlap and with what the log leaves out.")
	}
	if f.Verdict != audit.Legal && f.Verdict != audit.Undecided {
		return f
	}
	if !c.Observes() {
		f.NoteEmpty("program")
	}
	c.NoteLimits(f)
	if first.Verdict == history.Illegal {
		f.Notef("The %s is explained only if something happened that the log does not show: %s. Log those, or the inputs that they write, to rule that out.",
			whole.Mention(&whole.Calls[first.Culprit]), c.UnloggedNames())
	}
	return f
}

// explain gives the verdict on a call that no world before it can lead to.
func (c *checker) explain(f *audit.Finding, d *Details, before []world) {
	if c.Faulted(f) {
		return
	}
	f.Verdict, f.Reason = audit.Illegal, "no order of the calls explains this "+d.Name()
	why := c.Impossible(d, func(t *packed.Trigger) bool {
		return len(before) == history.MaxBefore || slices.ContainsFunc(before, func(w world) bool { return c.allows(w, t) })
	})
	switch {
	case why != "" && !c.hasDesign && len(c.Triggers(d)) > 0: // a plain protocol's conditions are the program's own
		f.Notef("It cannot happen, since %s.", why)
		return
	case why != "":
		f.Verdict, f.Reason = audit.Outside, fmt.Sprintf("the machine never has this %s, since %s", d.Name(), why)
		return
	}
	var nearest misses
	for _, w := range before {
		c.steps(w, c.Candidates(d), d, func(step *Step) { nearest.add(step, d) })
	}
	if nearest.steps == nil {
		NoteNothingPending(f, d)
		return
	}
	nearest.wrong.Explain(f, d, nearest.steps)
}
