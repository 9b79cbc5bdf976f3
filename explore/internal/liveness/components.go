package liveness

import (
	"errors"
	"math"
	"math/bits"
	"slices"

	"github.com/latebrake-tools/modelcheck/explore/internal/raw"
)

// A depth-first walk meets the states in no order, so in a large graph each costs several cache
// misses. To keep those few, the walk steers by one bit a state, its arrays lie in huge pages, and a
// large component is judged in the order of its states.

// excluded is the order of a state that has q, or whose component is complete.
const excluded = math.MaxUint32

// tarjan is Tarjan's algorithm with its own stack of calls.
type tarjan struct {
	*search
	visited bitset
	order   []uint32 // of a visited state: its number in the walk, or excluded
	count   uint32
	stack   []uint32 // visited states whose component is not yet complete
	// calls has three numbers for each open call. See [tarjan.findComponents].
	calls  []uint32
	sorter bitset // empty between uses
	// toSplit holds what is left of components after the states that starve a
	// strong group are removed. A fair cycle may still lie within each.
	toSplit [][]uint32
	tally   tally
	fair    uint32 // how many fair components have been found
}

type bitset []uint64

func (b bitset) has(i uint32) bool { return b[i/64]>>(i%64)&1 != 0 }
func (b bitset) add(i uint32)      { b[i/64] |= 1 << (i % 64) }
func (b bitset) remove(i uint32)   { b[i/64] &^= 1 << (i % 64) }

// findFairComponents fills s.component and reports whether any is fair.
func (s *search) findFairComponents() bool {
	n := s.states()
	var order, stack, calls raw.Buffer[uint32]
	defer order.Free()
	defer stack.Free()
	defer calls.Free()
	if s.err = errors.Join(order.Resize(n), stack.Grow(n), calls.Grow(3*n)); s.err != nil {
		return false
	}
	s.component = make([]uint32, n)
	t := &tarjan{
		search: s, visited: make(bitset, n/64+1), sorter: make(bitset, n/64+1),
		order: order.Items, stack: stack.Items, calls: calls.Items, tally: newTally(len(s.strong)),
	}
	for state := range uint32(n) {
		if t.order[state] = excluded; s.interrupted() || s.Q(state) {
			t.visited.add(state)
		}
	}
	for state := range uint32(n) {
		if !t.visited.has(state) && s.P(state) {
			t.findComponents(state)
		}
	}
	for i := range t.visited {
		t.visited[i] = math.MaxUint64
	}
	for len(t.toSplit) > 0 {
		rest := t.toSplit[len(t.toSplit)-1]
		t.toSplit, t.count = t.toSplit[:len(t.toSplit)-1], 0
		for _, state := range rest {
			t.visited.remove(state)
		}
		for _, state := range rest {
			if !t.visited.has(state) {
				t.findComponents(state)
			}
		}
	}
	return t.fair > 0
}

// findComponents classifies every component that can be reached from a state.
//
// A call is its state, the least order that it has reached, and how many of its edges are left. Only the edges
// to states that were visited before it can lower that order, so all of those are looked at when it begins.
func (t *tarjan) findComponents(state uint32) {
	for !t.interrupted() {
		t.count++
		t.visited.add(state)
		t.order[state], t.stack = t.count, append(t.stack, state)
		low, edges := t.count, t.To[t.First[state]:t.First[state+1]]
		left := uint32(0)
		for i, next := range edges {
			low = min(low, t.order[next]) // excluded, unless it is on the stack
			if !t.visited.has(next) {
				left = uint32(i + 1)
			}
		}
		for {
			for left > 0 && t.visited.has(edges[left-1]) {
				left--
			}
			if left > 0 {
				break
			}
			if low == t.order[state] {
				t.complete(state)
				low = excluded
			}
			if len(t.calls) == 0 {
				return
			}
			call := t.calls[len(t.calls)-3:]
			state, low, left, t.calls = call[0], min(low, call[1]), call[2], t.calls[:len(t.calls)-3]
			if left > 0 {
				edges = t.To[t.First[state]:]
			}
		}
		t.calls, state = append(t.calls, state, low, left-1), edges[left-1]
	}
}

// complete takes the component of root off the stack.
func (t *tarjan) complete(root uint32) {
	start := len(t.stack) - 1
	for t.stack[start] != root {
		start--
	}
	members := t.stack[start:]
	if len(members) > len(t.sorter) {
		t.sort(members)
	}
	t.classify(members)
	for _, member := range members {
		t.order[member] = excluded
	}
	t.stack = t.stack[:start]
}

func (t *tarjan) sort(states []uint32) {
	for _, state := range states {
		t.sorter.add(state)
	}
	states = states[:0]
	for w, word := range t.sorter {
		for t.sorter[w] = 0; word != 0; word &= word - 1 {
			states = append(states, uint32(64*w+bits.TrailingZeros64(word)))
		}
	}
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
