package liveness

import (
	"math"
	"slices"
)

// The marks of a state in tarjan.order, beside its number in the walk.
const (
	unvisited = 0
	excluded  = math.MaxUint32 // has q, or its component is complete
)

// tarjan is Tarjan's algorithm with its own stack of calls.
type tarjan struct {
	*search
	order, low []uint32
	count      uint32
	stack      []uint32 // visited states whose component is not yet complete
	calls      []call
	// toSplit holds what is left of components after the states that starve a
	// strong group are removed. A fair cycle may still lie within each.
	toSplit [][]uint32
	tally   tally
	fair    uint32 // how many fair components have been found
}

type call struct {
	state uint32
	edge  uint32 // how many of its edges have been followed
}

// findFairComponents fills s.component and reports whether any is fair.
func (s *search) findFairComponents() bool {
	n := s.states()
	s.component = make([]uint32, n)
	t := &tarjan{search: s, order: make([]uint32, n), low: make([]uint32, n), tally: newTally(len(s.strong))}
	for state := range uint32(n) {
		if s.interrupted() || s.Q(state) {
			t.order[state] = excluded
		}
	}
	for state := range uint32(n) {
		if t.order[state] == unvisited && s.P(state) {
			t.findComponents(state)
		}
	}
	for state, mark := range t.order {
		if mark == unvisited {
			t.order[state] = excluded
		}
	}
	for len(t.toSplit) > 0 {
		rest := t.toSplit[len(t.toSplit)-1]
		t.toSplit, t.count = t.toSplit[:len(t.toSplit)-1], 0
		for _, state := range rest {
			t.order[state] = unvisited
		}
		for _, state := range rest {
			if t.order[state] == unvisited {
				t.findComponents(state)
			}
		}
	}
	return t.fair > 0
}

// findComponents classifies every component that can be reached from root.
func (t *tarjan) findComponents(root uint32) {
	t.enter(root)
	for len(t.calls) > 0 && !t.interrupted() {
		top := &t.calls[len(t.calls)-1]
		e := t.First[top.state] + int64(top.edge)
		if e == t.First[top.state+1] {
			t.leave(top.state)
			continue
		}
		top.edge++
		if next := t.To[e]; t.order[next] == unvisited {
			t.enter(next)
		} else {
			t.low[top.state] = min(t.low[top.state], t.order[next])
		}
	}
}

func (t *tarjan) enter(state uint32) {
	t.count++
	t.order[state], t.low[state] = t.count, t.count
	t.stack, t.calls = append(t.stack, state), append(t.calls, call{state: state})
}

func (t *tarjan) leave(state uint32) {
	t.calls = t.calls[:len(t.calls)-1]
	if t.low[state] < t.order[state] {
		caller := t.calls[len(t.calls)-1].state
		t.low[caller] = min(t.low[caller], t.low[state])
		return
	}
	start := len(t.stack) - 1
	for t.stack[start] != state {
		start--
	}
	members := t.stack[start:]
	t.classify(members)
	for _, member := range members {
		t.order[member] = excluded
	}
	t.stack = t.stack[:start]
}

// classify keeps a component, drops it, or queues a part of it to be split again.
// A single state is treated like any other component: a run may stand still in it.
func (t *tarjan) classify(members []uint32) {
	t.tally.reset()
	for _, state := range members {
		t.tally.visit(t.search, state)
		for e := t.First[state]; e < t.First[state+1]; e++ {
			// An edge to a state that is still on the stack stays inside the component.
			if t.order[t.To[e]] != excluded {
				t.tally.take(t.groupOfEdge(state, e))
			}
		}
	}
	starved := t.tally.starved(t.strong)
	switch {
	case !slices.ContainsFunc(members, t.Recurs): // nor does it in any part
	case len(starved) == 0:
		t.fair++
		for _, state := range members {
			t.component[state] = t.fair
		}
	case slices.ContainsFunc(starved, func(group int32) bool { return !t.strong[group] }):
		// A weak group is enabled throughout and never taken, in every part too.
	default:
		rest := slices.DeleteFunc(slices.Clone(members), t.enablesStarvedGroup)
		if len(rest) > 0 {
			t.toSplit = append(t.toSplit, rest)
		}
	}
}

func (t *tarjan) enablesStarvedGroup(state uint32) bool {
	for e := t.First[state]; e < t.First[state+1]; e++ {
		if group := t.groupOfEdge(state, e); group != noGroup && t.tally.starves(group, t.strong) {
			return true
		}
	}
	return false
}
