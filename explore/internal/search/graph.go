package search

import (
	"errors"
	"sync/atomic"

	"github.com/latebrake-tools/modelcheck/explore/internal/raw"
	"github.com/latebrake-tools/modelcheck/invariants"
)

// A graph is the transitions between stored states, less self-loops. It stays
// empty unless a property needs it.
type graph struct {
	wanted, labelled bool

	first  raw.Buffer[int64] // the edges of state i are first[i] to first[i+1]
	to     raw.Buffer[uint32]
	action raw.Buffer[uint32]    // only if labelled
	marks  [][2]raw.Buffer[bool] // for each property, its tests on each state
	bytes  atomic.Int64
}

func newGraph[S any](props []property[S]) *graph {
	g := &graph{marks: make([][2]raw.Buffer[bool], len(props))}
	for p := range props {
		g.wanted = g.wanted || props[p].needsGraph()
		g.labelled = g.labelled || props[p].Kind == invariants.KindLeadsTo
	}
	g.first.Items = []int64{0}
	return g
}

// add appends the edges of c, whose successors have been numbered.
func (g *graph) add(c *chunk) error {
	if !g.wanted {
		return nil
	}
	from, t, before := c.batch.Parents, 0, len(g.to.Items)
	for state := uint32(c.first); int(state) < c.first+c.n; state++ {
		for t < len(from) && from[t] == state {
			t++
		}
		if err := g.first.Append(int64(before + t)); err != nil {
			return err
		}
	}
	err := g.to.Append(c.batch.IDs...)
	if err == nil && g.labelled {
		err = g.action.Append(c.batch.Labels...)
	}
	bytes := g.first.Bytes() + g.to.Bytes() + g.action.Bytes()
	for p := range g.marks {
		for k, marks := range c.marks[p] {
			err = errors.Join(err, g.marks[p][k].Append(marks...))
			bytes += g.marks[p][k].Bytes()
		}
	}
	g.bytes.Store(bytes)
	return err
}

func (g *graph) free() {
	g.first.Free()
	g.to.Free()
	g.action.Free()
	for p := range g.marks {
		g.marks[p][0].Free()
		g.marks[p][1].Free()
	}
}
