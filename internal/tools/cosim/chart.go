package cosim

import (
	"errors"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/subject/design"
)

// A chart is a graph with its edges kept, for the cycles and the walks.
type chart struct {
	design.Graph
	// By state. Both are nil for one that has not been expanded.
	edges [][]design.Edge
	paths []*path // a shortest

	transitions int64
	merges      bool // varied has left out an edge
	scratch     []design.Edge
}

// ErrDesign marks a run-time error of the source itself.
var ErrDesign = errors.New("the design fails")

// A designError is a run-time error of the source, at the end of a path.
type designError struct {
	error
	graph design.Graph
	path  *path
}

func (*designError) Is(target error) bool { return target == ErrDesign }

// edgesAfter returns the edges at the end of a path, in the memory of room.
func edgesAfter(g design.Graph, p *path, room []design.Edge) ([]design.Edge, error) {
	edges, err := g.AppendEdges(room[:0], p.To)
	if err != nil {
		return nil, &designError{err, g, p}
	}
	return edges, nil
}

// expand returns the edges at the end of a path.
func (c *chart) expand(p *path) (_ []design.Edge, err error) {
	if edges := c.at(p.To); edges != nil {
		return edges, nil
	}
	if c.scratch, err = edgesAfter(c.Graph, p, c.scratch); err != nil {
		return nil, err
	}
	for len(c.edges) <= int(p.To) {
		c.edges, c.paths = append(c.edges, nil), append(c.paths, nil)
	}
	c.edges[p.To], c.paths[p.To] = append([]design.Edge{}, c.scratch...), p
	c.transitions += int64(len(c.scratch))
	return c.edges[p.To], nil
}

// at returns the edges of a state, or nil if it has not been expanded.
func (c *chart) at(state uint32) []design.Edge {
	if int(state) >= len(c.edges) {
		return nil
	}
	return c.edges[state]
}

// varied returns the first edge of each kind to each state.
func (c *chart) varied(state uint32) (edges []design.Edge) {
	var kinds []design.Edge
	for _, e := range c.at(state) {
		if kind := (design.Edge{To: e.To, Label: c.Label(e.Label).Kind}); !slices.Contains(kinds, kind) {
			edges, kinds = append(edges, e), append(kinds, kind)
		}
	}
	c.merges = c.merges || len(edges) < len(c.at(state))
	return edges
}

// alike returns the other edges from a state that the design does not tell from e.
func (c *chart) alike(state uint32, e design.Edge) []design.Edge {
	return slices.DeleteFunc(slices.Clone(c.at(state)), func(other design.Edge) bool {
		return other == e || other.To != e.To || c.Label(other.Label).Kind != c.Label(e.Label).Kind
	})
}

// hasLateCalls reports whether the way to any state makes one.
func (c *chart) hasLateCalls() bool {
	return slices.ContainsFunc(c.paths, func(p *path) bool { return p != nil && runOf(c, p).LateCalls() > 0 })
}
