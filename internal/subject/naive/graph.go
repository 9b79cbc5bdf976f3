package naive

import "slices"

// A graph lists each state's edges to other states.
type graph [][]edge

type edge struct{ to, action int32 }

// A set has one element for each state.
type set = []bool

// bytes estimates the memory of g, and so of its reverse.
func (g graph) bytes() (total int64) {
	const list, each = 24, 8
	for _, edges := range g {
		total += list + each*int64(cap(edges))
	}
	return total
}

func (g graph) reversed() graph {
	back := make(graph, len(g))
	for from, edges := range g {
		for _, e := range edges {
			back[e.to] = append(back[e.to], edge{int32(from), e.action})
		}
	}
	return back
}

// where returns the states for which is holds.
func (g graph) where(is func(state int) bool) set {
	s := make(set, len(g))
	for state := range s {
		s[state] = is(state)
	}
	return s
}

// reach returns the states that paths from the given ones can reach without
// leaving within.
func (g graph) reach(from, within set) set {
	reached := make(set, len(g))
	var todo []int32
	for state := range g {
		if from[state] && within[state] {
			reached[state], todo = true, append(todo, int32(state))
		}
	}
	for ; len(todo) > 0; todo = todo[1:] {
		for _, e := range g[todo[0]] {
			if within[e.to] && !reached[e.to] {
				reached[e.to], todo = true, append(todo, e.to)
			}
		}
	}
	return reached
}

// path returns the edges from one state to another, which must be reachable
// without leaving within.
func (g graph) path(from, to int, within set) []edge {
	cameBy := map[int]edge{from: {}} // each edge points back
	for todo := []int{from}; todo[0] != to; todo = todo[1:] {
		for _, e := range g[todo[0]] {
			if _, seen := cameBy[int(e.to)]; within[e.to] && !seen {
				cameBy[int(e.to)], todo = edge{int32(todo[0]), e.action}, append(todo, int(e.to))
			}
		}
	}
	var edges []edge
	for ; to != from; to = int(cameBy[to].to) {
		edges = append(edges, edge{int32(to), cameBy[to].action})
	}
	slices.Reverse(edges)
	return edges
}
