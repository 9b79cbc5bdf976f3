package cosim

// This file takes every transition of a graph, breadth first, so that a mismatch has a shortest path.

import (
	"fmt"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/subject/design"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
)

// An extent is how far a search went.
type extent struct {
	states, transitions int64
	depth               int
	stopped             string // by which limit
}

type search struct {
	*session
	extent
	limits explore.Options
	// expand returns the edges at the end of a path, which are valid until its next call.
	expand   func(*path) ([]design.Edge, error)
	queue    []*replica
	progress func(extent)
	retold   int // runs that gave a late result another answer
}

// admit queues a copy that is in a new state, unless it is past a limit.
func (s *search) admit(c *replica) {
	switch {
	case s.limits.MaxStates > 0 && s.states >= int64(s.limits.MaxStates):
		s.extent.stopped = "the limit of " + style.Count(s.limits.MaxStates, "state") + " was reached"
	case s.limits.MaxDepth > 0 && int(c.depth) > s.limits.MaxDepth:
		s.extent.stopped = fmt.Sprintf("the depth limit of %d was reached", s.limits.MaxDepth)
	default:
		s.states, s.depth, s.queue = s.states+1, max(s.depth, int(c.depth)), append(s.queue, c)
		return
	}
	s.drop(c.id)
}

// run calls take for each way of each edge of each copy that is queued.
func (s *search) run(take func(*replica, step)) {
	for n := 1; !s.session.stopped() && (len(s.queue) > 0 || s.waiting()); n++ {
		if len(s.queue) == 0 {
			s.receive()
			continue
		}
		c := s.queue[0]
		s.queue[0], s.queue = nil, s.queue[1:]
		edges, err := s.expand(c.path)
		if err != nil {
			if s.drain(); !s.session.stopped() { // a mismatch on the way there comes first
				s.err = err
			}
			return
		}
		s.transitions += int64(len(edges))
		for _, e := range edges {
			for way := range max(1, len(c.run.Results(e))) {
				take(c, step{e, int32(way)})
			}
		}
		s.makeRoom() // a state with no edges has made none
		if s.drop(c.id); n%4096 == 0 {
			s.progress(s.extent)
		}
	}
}

// complete reports whether nothing has cut the search short.
func (s *search) complete() bool { return !s.session.stopped() && s.extent.stopped == "" }

// eachTransition takes each transition once, from the copy that first reached its state.
func (s *search) eachTransition() {
	var seen []bool
	isNew := func(state uint32) (isNew bool) {
		for len(seen) <= int(state) {
			seen = append(seen, false)
		}
		isNew, seen[state] = !seen[state], true
		return isNew
	}
	for i, start := range s.graph.Outline().Starts {
		if isNew(start.To) {
			s.admit(s.begin(i))
		}
	}
	s.run(func(from *replica, next step) {
		if r := s.ask(from, next); isNew(next.To) {
			s.admit(r.replica())
		} else {
			s.drop(r.id)
		}
	})
}

// unkept returns an expand that keeps nothing.
func unkept(g design.Graph) func(*path) ([]design.Edge, error) {
	var edges []design.Edge
	return func(p *path) (_ []design.Edge, err error) {
		edges, err = edgesAfter(g, p, edges)
		return edges, err
	}
}
