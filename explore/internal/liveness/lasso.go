package liveness

import (
	"math"
	"slices"
)

// Marks in an array of predecessors, whose other values are one more than a node.
const (
	unreached = 0
	source    = math.MaxUint32
)

// stem returns a shortest run that enters a fair component while it waits for
// q, and the state in which it does. It searches pairs of a state and whether
// the run waits, numbered 2*state + waits.
func (s *search) stem() (*Lasso, uint32) {
	from := make([]uint32, 2*s.states())
	var queue []uint32
	reach := func(state, waited, predecessor uint32) {
		node := 2 * state
		if !s.Q(state) && (waited == 1 || s.P(state) && (predecessor == source || !s.FromStart)) {
			node++
		}
		if from[node] == unreached {
			from[node], queue = predecessor, append(queue, node)
		}
	}
	for _, state := range s.Inits {
		reach(state, 0, source)
	}
	for ; len(queue) > 0 && !s.interrupted(); queue = queue[1:] {
		node := queue[0]
		state, waits := node/2, node%2
		if waits == 1 && s.component[state] != 0 && s.Recurs(state) {
			path := pathTo(node, from)
			for i := range path {
				path[i] /= 2
			}
			lasso := &Lasso{Init: slices.Index(s.Inits, path[0]), Loop: len(path) - 1}
			for _, e := range s.edgesAlong(path) {
				lasso.Actions = append(lasso.Actions, s.Action[e])
			}
			return lasso, state
		}
		for _, next := range s.To[s.First[state]:s.First[state+1]] {
			reach(next, waits, node+1)
		}
	}
	return nil, 0
}

// pathTo returns the nodes from the source to node.
func pathTo(node uint32, from []uint32) []uint32 {
	path := []uint32{node}
	for from[node] != source {
		node = from[node] - 1
		path = append(path, node)
	}
	slices.Reverse(path)
	return path
}

// cycle returns the actions of a fair cycle through entry; none if a run may
// stand still there. It goes to the nearest edge that satisfies a starved group, and
// back to entry once none starves. A group stays satisfied, so that takes at most two
// paths for each group.
func (s *search) cycle(entry uint32) []uint32 {
	var actions []uint32
	from := make([]uint32, s.states())
	count := newTally(len(s.strong))
	count.visit(s, entry)
	for state := entry; s.err == nil; {
		starved := count.starved(s.strong)
		wanted := func(state uint32, e int64) bool { return s.satisfies(state, e, starved) }
		if len(starved) == 0 {
			if state == entry {
				break
			}
			wanted = func(_ uint32, e int64) bool { return s.To[e] == entry }
		}
		for _, e := range s.shortestPath(state, from, wanted) {
			count.take(s.groupOfEdge(state, e))
			state, actions = s.To[e], append(actions, s.Action[e])
			count.visit(s, state)
		}
	}
	return actions
}

// satisfies reports whether edge e from state takes one of the groups, or leads
// to where a weak one is not enabled.
func (s *search) satisfies(state uint32, e int64, groups []int32) bool {
	return slices.ContainsFunc(groups, func(group int32) bool {
		return s.groupOfEdge(state, e) == group || !s.strong[group] && !s.enables(s.To[e], group)
	})
}

func (s *search) enables(state uint32, group int32) bool {
	for e := s.First[state]; e < s.First[state+1]; e++ {
		if s.groupOfEdge(state, e) == group {
			return true
		}
	}
	return false
}

// shortestPath returns the edges of a shortest path within start's component that ends
// in a wanted edge. from is scratch space, all unreached before and after.
func (s *search) shortestPath(start uint32, from []uint32, wanted func(state uint32, e int64) bool) []int64 {
	queue := []uint32{start}
	from[start] = source
	defer func() {
		for _, state := range queue {
			from[state] = unreached
		}
	}()
	for i := 0; !s.interrupted(); i++ {
		state := queue[i] // the component is fair, so a wanted edge comes before the end
		for e := s.First[state]; e < s.First[state+1]; e++ {
			switch next := s.To[e]; {
			case s.component[next] != s.component[start]:
			case wanted(state, e):
				return append(s.edgesAlong(pathTo(state, from)), e)
			case from[next] == unreached:
				from[next], queue = state+1, append(queue, next)
			}
		}
	}
	return nil
}

func (s *search) edgesAlong(path []uint32) []int64 {
	edges := make([]int64, len(path)-1)
	for i := range edges {
		first, end := s.First[path[i]], s.First[path[i]+1]
		edges[i] = first + int64(slices.Index(s.To[first:end], path[i+1]))
	}
	return edges
}
