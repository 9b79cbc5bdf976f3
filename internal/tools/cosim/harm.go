package cosim

// This file finds the promises that the program's own behaviour breaks. The world is the
// design's, so it can follow the program only while the two make the same calls.

import (
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/subject/design"
	"github.com/latebrake-tools/modelcheck/traces"
)

// A reach is how far the world could follow a program after a mismatch.
type reach int

const (
	nowhere reach = iota
	thisStep
	nextStep // whichever that is
)

// harm returns those that a mismatch of the exact graph breaks, and then those that one further step does.
func (s *session) harm(m *mismatch) (all []traces.Breach, _ reach) {
	want := &s.graph.Label(m.Label).Want
	got := m.got.spelled(want)
	if !sameCalls(want.Calls, got.Calls) {
		return nil, nowhere
	}
	if m.before != nil {
		agreed := &s.graph.Label(m.before.Label).Want
		broken, followed := newlyBroken(runOf(s.graph, m.before), m.Edge, agreed, agreed, want, got)
		for _, name := range broken {
			all = append(all, traces.Breach{Property: name})
		}
		if !followed {
			return nil, nowhere
		}
	}
	return s.laterHarm(all, m, want, got)
}

// laterHarm tries each step after a mismatch, since a wrong gate or variable does its harm only then.
func (s *session) laterHarm(all []traces.Breach, m *mismatch, wanted, had *design.Answer) ([]traces.Breach, reach) {
	last := s.play(m.sequence())
	s.drain()
	s.resume()
	edges, err := s.graph.AppendEdges(nil, last.state())
	judged := 0
	for _, e := range edges {
		r := s.ask(last, step{Edge: e})
		s.drain()
		want := &s.graph.Label(e.Label).Want
		got := want
		if s.mismatch != nil {
			got = s.mismatch.got.spelled(want)
		}
		if s.resume(); s.err != nil {
			break
		}
		if s.drop(r.id); !sameCalls(want.Calls, got.Calls) {
			continue
		}
		broken, followed := newlyBroken(last.run, e, wanted, had, want, got)
		if followed {
			judged++
		}
		for _, name := range broken {
			if !slices.ContainsFunc(all, func(b traces.Breach) bool { return b.Property == name }) {
				all = append(all, traces.Breach{Property: name, After: last.run.Action(e)})
			}
		}
	}
	if s.drop(last.id); err != nil || judged < len(edges) {
		return all, thisStep
	}
	return all, nextStep
}

// newlyBroken returns the promises that the program breaks in a step, and the design does not.
func newlyBroken(run design.Run, e design.Edge, wanted, had, want, got *design.Answer) (broken []string, followed bool) {
	own, _ := run.Breaks(e, wanted, want)
	broken, followed = run.Breaks(e, had, got)
	return slices.DeleteFunc(broken, func(name string) bool { return slices.Contains(own, name) }), followed
}

// mostVariants is how many runs [session.worst] tries.
const mostVariants = 200

// worst returns m if it does harm. Otherwise it looks for a mismatch that does, from another start or
// with another outcome in one step.
func (s *session) worst(m *mismatch) *mismatch {
	if breaches, _ := s.harm(m); breaches != nil {
		return m
	}
	moves, tried := m.sequence().moves(s.graph), 0
	for start := range min(len(s.graph.Outline().Starts), mostVariants) {
		if found := s.harmful(start, moves); found != nil {
			return found
		}
	}
	for i, p := len(moves)-1, m.path; i >= 0; i, p = i-1, p.before {
		edges, _ := s.graph.AppendEdges(nil, p.before.To) // as above
		run := runOf(s.graph, p.before)
		for _, e := range edges {
			if s.graph.Label(e.Label).Event != s.graph.Label(p.Label).Event || e == p.Edge {
				continue
			} else if tried++; tried > mostVariants || s.stopped() {
				return m
			}
			varied := slices.Clone(moves)
			varied[i].action = run.Action(e)
			if found := s.harmful(m.sequence().start, varied); found != nil {
				return found
			}
		}
	}
	return m
}

// harmful returns the first mismatch of a run if it does harm, or else nil.
func (s *session) harmful(start int, moves []move) *mismatch {
	q, blocked, err := follow(s.graph, start, moves)
	if err != nil || blocked >= 0 || s.stopped() {
		return nil
	}
	if found := s.test(q); found != nil {
		if breaches, _ := s.harm(found); breaches != nil {
			return found
		}
	}
	return nil
}
