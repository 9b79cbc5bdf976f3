// Package tokenring is Dijkstra's self-stabilising ring. From any start, it comes to have
// exactly one token, which then goes round for ever.
package tokenring

import (
	"iter"
	"slices"

	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

const nodes = 5

// A Ring has a counter for each node.
type Ring [nodes]int

// holders yields the nodes that have a token: the first if it equals the last, and any other that differs from the one before it.
func (r *Ring) holders() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, counter := range r {
			if (counter == r[(i+nodes-1)%nodes]) == (i == 0) && !yield(i) {
				return
			}
		}
	}
}

// Machine returns the ring whose counters have k values. It needs at least one fewer than it has nodes.
func Machine(k int) model.Machine[Ring] {
	pass := model.Each("pass", (*Ring).holders, func(r *Ring, i int) {
		if i == 0 {
			r[0] = (r[0] + 1) % k
		} else {
			r[i] = r[i-1]
		}
	})
	pass.Fair = model.Weak("pass").PerArgument()
	m := model.Machine[Ring]{Name: "tokenring", Actions: []model.Action[Ring]{pass}}
	values := make([]int, k)
	for i := range values {
		values[i] = i
	}
	for counters := range model.Product(slices.Repeat([][]int{values}, nodes)...) {
		m.Init = append(m.Init, Ring(counters))
	}
	return m
}

// Properties are that the ring stabilises, and that the token keeps coming back.
var Properties = []invariants.Property[Ring]{
	invariants.EventuallyAlways("one-token", func(r *Ring) bool { return len(slices.Collect(r.holders())) == 1 }),
	invariants.InfinitelyOften("comes-round", func(r *Ring) bool { return r[0] == r[nodes-1] }),
}
