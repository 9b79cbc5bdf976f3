package search

import (
	"errors"
	"math"
	"slices"
	"sync/atomic"

	"github.com/latebrake-tools/modelcheck/explore/internal/liveness"
	"github.com/latebrake-tools/modelcheck/explore/internal/raw"
	"github.com/latebrake-tools/modelcheck/explore/internal/store"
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
	err := errors.Join(g.to.Append(c.batch.IDs...), g.action.Append(c.batch.Labels...))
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

func (g *graph) edges(inits []uint32) *liveness.Graph {
	return &liveness.Graph{Inits: inits, First: g.first.Items, To: g.to.Items, Action: g.action.Items}
}

// checkPossible decides AlwaysPossible property p on the complete graph.
func (s *Search[S]) checkPossible(p int) *Finding {
	g := s.graph
	if !s.hasRoom(g.first.Bytes()*3/2 + g.to.Bytes()) {
		return &Finding{Undecided: s.stopReason(store.ErrMemory)}
	}
	reaches := g.marks[p][0].Items
	if err := g.edges(s.roots).MarkReaching(s.Context, reaches); err != nil {
		return &Finding{Undecided: s.stopReason(err)}
	}
	if trapped := slices.Index(reaches, false); trapped >= 0 {
		return s.trace(&discovery{state: trapped, action: noAction}, p)
	}
	return nil
}

// checkLeadsTo decides LeadsTo property p on the complete graph.
func (s *Search[S]) checkLeadsTo(p int) *Finding {
	g, states := s.graph, int64(s.store.Len())
	if states > math.MaxInt32 {
		return &Finding{Undecided: "too many states to search for a loop"}
	}
	if !s.hasRoom(states * liveness.BytesPerState) {
		return &Finding{Undecided: s.stopReason(store.ErrMemory)}
	}
	premise, goal := g.marks[p][0].Items, g.marks[p][1].Items
	lasso, err := liveness.Find(s.Context, g.edges(s.roots), s.fairness,
		func(id uint32) bool { return premise[id] }, func(id uint32) bool { return goal[id] })
	if err != nil {
		return &Finding{Undecided: s.stopReason(err)}
	}
	if lasso == nil {
		return nil
	}
	f := &Finding{Init: lasso.Init, Loop: &lasso.Loop}
	for _, action := range lasso.Actions {
		f.Actions = append(f.Actions, s.machine.Actions[action].Name)
	}
	return f
}
