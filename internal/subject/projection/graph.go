package projection

import (
	"cmp"
	"maps"
	"slices"

	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/traces"
)

// A Graph is a drawing, in an order that depends only on the machine.
type Graph struct {
	Name    string
	Nodes   [][]string // each node's lines of text
	Initial int        // how many of the first nodes are initial
	Edges   []Edge
	// Stopped says why parts may be missing, if the search was not complete.
	Stopped string
}

// An Edge is all the actions that lead from one node to another.
type Edge struct {
	From, To int
	Lines    []string
}

// graph numbers the nodes breadth first and merges parallel edges.
func (c *collector[S]) graph(m model.Machine[S]) (*Graph, error) {
	g := &Graph{Name: m.Name}
	number := map[int]int{}
	var order []int
	reach := func(id int) int {
		if _, known := number[id]; !known {
			number[id], order, g.Nodes = len(order), append(order, id), append(g.Nodes, c.labels[id])
		}
		return number[id]
	}
	for init := range m.Init {
		p, err := traces.Start(m, init)
		if err != nil {
			return nil, err
		}
		s := p.State()
		reach(c.node(&s))
	}
	g.Initial = len(order)

	rank, labels := map[string]int{}, newLabeller(m.Events())
	for i, a := range m.Actions {
		rank[a.Name] = i
	}
	leaving := map[int][]link{}
	for _, edge := range slices.SortedFunc(maps.Keys(c.edges), func(a, b link) int {
		return cmp.Or(rank[a.action]-rank[b.action], slices.Compare(c.labels[a.to], c.labels[b.to]))
	}) {
		leaving[edge.from] = append(leaving[edge.from], edge)
	}
	for from := 0; from < len(order); from++ {
		actions := map[int][]string{}
		for _, edge := range leaving[order[from]] {
			to := reach(edge.to)
			actions[to] = append(actions[to], edge.action)
		}
		for _, to := range slices.Sorted(maps.Keys(actions)) {
			g.Edges = append(g.Edges, Edge{from, to, labels.merge(actions[to])})
		}
	}
	return g, nil
}
