package scenario

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/traces"
)

// Run runs the scenario that s was started for, and stops at the first line that
// fails. It returns a [*Failure], an error in the scenario's text, or ctx's. If a
// function of the machine is stuck when ctx ends, that error is wrapped in one
// that names the function and the events before.
func (s *Session) Run(ctx context.Context, sc *Scenario) error {
	for _, line := range sc.Lines {
		if err := cmp.Or(s.checkText(line), ctx.Err()); err != nil {
			return err
		}
	}
	first := slices.IndexFunc(sc.Lines, func(l Line) bool { return !l.Kind.inHeader() })
	if first < 0 {
		return nil
	}
	at := sc.Lines[first]
	return s.within(ctx, &at, func() error { return s.run(ctx, sc.Lines[first:], &at) })
}

func (s *Session) run(ctx context.Context, body []Line, at *Line) error {
	err := s.watch(body[0], body)
	for i := 0; err == nil && i < len(body); i++ {
		*at = body[i]
		err = s.Do(body[i])
		if err == nil && body[i].Kind == Event {
			err = s.watch(body[i], body[i+1:])
		}
		if err == nil {
			err = ctx.Err()
		}
	}
	return err
}

// checkText finds what is wrong with a line in any state.
func (s *Session) checkText(line Line) error {
	switch line.Kind {
	case Expect:
		_, err := s.compile(line, true)
		return err
	case Violated, Reached:
		return s.checkProperty(line)
	}
	return nil
}

// watch fails, at line, if the last step broke a promise that the lines before
// the next event do not expect it to.
func (s *Session) watch(line Line, rest []Line) error {
	if len(s.NewFindings()) == 0 {
		return nil
	}
	if next := slices.IndexFunc(rest, func(l Line) bool { return l.Kind == Event }); next >= 0 {
		rest = rest[:next]
	}
	var broken []invariants.Info
	for _, f := range s.NewFindings() {
		expected := slices.ContainsFunc(rest, func(l Line) bool { return l.Kind == Violated && l.Text == f.Name })
		if f.Verdict == invariants.Error {
			return line.modelError(f.Reason)
		} else if breaksPromise(f) && !expected {
			broken = append(broken, f.Info)
		}
	}
	if len(broken) == 0 {
		return nil
	}
	culprit := "this event"
	if s.Steps() == 0 {
		culprit = "the initial state"
	}
	failure := line.failf("%s breaks %s", culprit, strings.Join(namesOf(broken), ", "))
	failure.Property = &broken[max(slices.IndexFunc(broken, func(p invariants.Info) bool { return !p.Symptom }), 0)]
	return failure
}

func breaksPromise(f traces.Finding) bool { return f.Verdict == invariants.Violated && !f.NotPromised }

// Header returns the lines that load what t was recorded on and start where it does.
func Header(t *traces.Trace) []Line {
	var lines []Line
	if t.Origin != nil && t.Origin.Name != "" {
		lines = append(lines, Line{Kind: Policy, Text: t.Origin.Name})
		for _, override := range t.Origin.Assume {
			lines = append(lines, Line{Kind: Assume, Text: override})
		}
	}
	lines = append(lines, Line{Kind: Model, Text: t.Model})
	if t.Init != 0 {
		lines = append(lines, Line{Kind: Init, Text: strconv.Itoa(t.Init)})
	}
	return lines
}

// Expectations returns the lines that a scenario needs after the last step to
// pass: one for each promise that the step broke.
func (s *Session) Expectations() []Line {
	var lines []Line
	for _, f := range s.NewFindings() {
		if breaksPromise(f) {
			lines = append(lines, Line{Kind: Violated, Text: f.Name})
		}
	}
	return lines
}

// Transcribe runs t on a session that was started for [Header] of t. It returns
// a scenario that passes for as long as the events show what t shows.
func (s *Session) Transcribe(t *traces.Trace) (*Scenario, error) {
	sc := &Scenario{Lines: Header(t)}
	add := func(kind Kind, text string) { sc.Lines = append(sc.Lines, Line{Kind: kind, Text: text}) }
	if t.Summary != "" {
		add(Comment, t.Summary)
	}
	sc.Lines = append(sc.Lines, s.Expectations()...)
	for i, step := range t.Steps {
		if t.Loop != nil && *t.Loop == i {
			add(Comment, "The events from here on can repeat forever.")
		}
		if err := s.advance(step.Action); err != nil {
			return nil, err
		}
		add(Event, step.Action)
		sc.Lines = append(sc.Lines, s.Expectations()...)
	}
	switch p := t.Property; {
	case p == nil || t.Purpose == traces.ModelError || t.Mismatch != nil:
	case !oneRunDecides(p.Kind):
		add(Comment, "This run breaks "+p.Name+", which only a search can decide.")
	case p.Kind.IsWitness():
		add(Reached, p.Name)
	case !slices.Contains(sc.Lines, Line{Kind: Violated, Text: p.Name}):
		add(Violated, p.Name)
	}
	return sc, nil
}
