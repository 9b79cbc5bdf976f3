package cosim

// This file takes the first events in every order. A search goes on from one copy in each state, and so
// misses what a program keeps where the design forgets it, if that shows only some steps later.

import (
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/subject/design"
)

const longestOrder = 8

// orders are the runs of a complete chart in which each event takes its plainest edge, and only the
// last step may stay in its state. Cycles repeat the steps that do.
type orders struct {
	*chart
	plain map[uint32][]design.Edge // by state
}

func (o orders) from(state uint32) []design.Edge {
	edges, known := o.plain[state]
	if !known {
		for _, e := range o.at(state) {
			if !slices.ContainsFunc(edges, func(other design.Edge) bool { return o.Label(other.Label).Event == o.Label(e.Label).Event }) {
				edges = append(edges, e)
			}
		}
		o.plain[state] = edges
	}
	return edges
}

// length returns the greatest at which they cost about half as much as the search did, or less.
func (o orders) length() int {
	budget, runs := min(max(o.transitions/2, 1_000), 1_000_000), map[uint32]int64{} // by last state
	for _, start := range o.Outline().Starts {
		runs[start.To]++
	}
	for length := range longestOrder {
		longer := map[uint32]int64{}
		for state, n := range runs {
			for _, e := range o.from(state) {
				if budget -= n; e.To != state {
					longer[e.To] += n
				}
			}
		}
		if runs = longer; budget < 0 {
			return length
		} else if len(runs) == 0 { // no run is longer
			return length + 1
		}
	}
	return longestOrder
}

// take goes on from a copy for so many steps, and drops it.
func (o orders) take(s *session, from *replica, steps int) {
	for _, e := range o.from(from.state()) {
		switch {
		case s.stopped():
		case steps == 1 || e.To == from.state():
			s.try(from, step{Edge: e})
		default:
			r := s.ask(from, step{Edge: e})
			o.take(s, r.replica(), steps-1)
		}
	}
	s.drop(from.id)
}
