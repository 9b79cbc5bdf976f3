package search

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/latebrake-tools/modelcheck/explore/internal/liveness"
	"github.com/latebrake-tools/modelcheck/explore/internal/raw"
	"github.com/latebrake-tools/modelcheck/explore/internal/store"
	"github.com/latebrake-tools/modelcheck/invariants"
)

// A graph is the transitions between stored states, less self-loops. It stays
// empty unless a property needs it.
type graph struct {
	wanted, labelled bool
	expanded         int // states whose edges are all here

	first   raw.Buffer[int64] // the edges of state i are first[i] to first[i+1]
	to      raw.Buffer[uint32]
	action  raw.Buffer[uint32]    // only if labelled
	marks   [][2]raw.Buffer[bool] // for each property, its tests on each state
	outside raw.Buffer[bool]      // for each state, if the machine has a Constraint
	bytes   atomic.Int64
}

func newGraph[S any](props []property[S]) *graph {
	g := &graph{marks: make([][2]raw.Buffer[bool], len(props))}
	for p := range props {
		g.wanted = g.wanted || props[p].needsGraph()
		g.labelled = g.labelled || props[p].Kind.IsLiveness()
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
	err := errors.Join(g.to.Append(c.batch.IDs...), g.outside.Append(c.outside...))
	if g.labelled {
		err = errors.Join(err, g.action.Append(c.batch.Labels...))
	}
	bytes := g.first.Bytes() + g.to.Bytes() + g.action.Bytes() + g.outside.Bytes()
	for p := range g.marks {
		for k, marks := range c.marks[p] {
			err = errors.Join(err, g.marks[p][k].Append(marks...))
			bytes += g.marks[p][k].Bytes()
		}
	}
	if g.bytes.Store(bytes); err == nil {
		g.expanded += c.n
	}
	return err
}

func (g *graph) free() {
	g.first.Free()
	g.to.Free()
	g.action.Free()
	g.outside.Free()
	for p := range g.marks {
		g.marks[p][0].Free()
		g.marks[p][1].Free()
	}
}

func (g *graph) edges(inits []uint32) *liveness.Graph {
	return &liveness.Graph{Inits: inits, First: g.first.Items, To: g.to.Items, Action: g.action.Items}
}

// unexplored reports whether no step was taken from a state: it is outside the Constraint, or
// is the one that [graph.closeOff] adds.
func (g *graph) unexplored(state uint32) bool {
	return int(state) >= g.expanded || int(state) < len(g.outside.Items) && g.outside.Items[state]
}

// closeOff makes a whole graph of one whose search stopped early. One more state, with no edges, stands for
// all that were turned away or never expanded. It returns the initial states.
func (g *graph) closeOff(roots []uint32) ([]uint32, error) {
	beyond := uint32(g.expanded)
	roots = slices.Clone(roots)
	for _, states := range [...][]uint32{roots, g.to.Items} {
		for i, state := range states {
			states[i] = min(state, beyond)
		}
	}
	g.to.Items, g.first.Items = g.to.Items[:g.first.Items[beyond]], g.first.Items[:beyond+1]
	return roots, g.first.Append(g.first.Items[beyond])
}

// checkPossible decides AlwaysPossible property p on the complete graph. The goal may lie beyond the Constraint.
func (s *Search[S]) checkPossible(p int) *Finding {
	g := s.graph
	if !s.hasRoom(g.first.Bytes()*3/2 + g.to.Bytes()) {
		return &Finding{Undecided: s.stopReason(store.ErrMemory)}
	}
	reaches := g.marks[p][0].Items
	for state, outside := range g.outside.Items {
		reaches[state] = reaches[state] || outside
	}
	if err := g.edges(s.roots).MarkReaching(s.Context, reaches); err != nil {
		return &Finding{Undecided: s.stopReason(err)}
	}
	if trapped := slices.Index(reaches, false); trapped >= 0 {
		return s.trace(&discovery{state: trapped}, p)
	}
	return nil
}

// waitOf returns the runs that break liveness property p, and stay among the explored states.
func (s *Search[S]) waitOf(p int) liveness.Wait {
	g, first := s.graph, s.graph.marks[p][0].Items
	ends := func(goal []bool) func(uint32) bool {
		return func(id uint32) bool { return g.unexplored(id) || goal[id] }
	}
	w := liveness.Wait{P: func(uint32) bool { return true }, Q: ends(first)}
	switch s.props[p].Kind {
	case invariants.KindLeadsTo:
		w.P, w.Q = func(id uint32) bool { return !g.unexplored(id) && first[id] }, ends(g.marks[p][1].Items)
	case invariants.KindEventually:
		w.FromStart = true
	case invariants.KindEventuallyAlways:
		w.Q, w.Recurs = g.unexplored, func(id uint32) bool { return !first[id] }
	}
	return w
}

// findLasso looks for a fair run that breaks liveness property p.
func (s *Search[S]) findLasso(ctx context.Context, p int, roots []uint32) *Finding {
	states := int64(len(s.graph.first.Items))
	if states > math.MaxInt32 {
		return &Finding{Undecided: "too many states to search for a loop"}
	}
	if !s.hasRoom(states * liveness.BytesPerState) {
		return &Finding{Undecided: s.stopReason(store.ErrMemory)}
	}
	actions := s.labelled.all()
	fairness, _ := liveness.NewFairness(actions) // as it did in New
	lasso, err := liveness.Find(ctx, s.graph.edges(roots), fairness, s.waitOf(p))
	if err != nil {
		return &Finding{Undecided: s.stopReason(err)}
	}
	if lasso == nil {
		return nil
	}
	f := &Finding{Init: lasso.Init, Loop: &lasso.Loop}
	for _, action := range lasso.Actions {
		f.Actions = append(f.Actions, actions[action].Name)
	}
	return f
}

// grace is how long the loops of a search that was stopped by its context are looked for.
const grace = 300 * time.Millisecond

// findLassosSoFar gives each open liveness property any fair loop that a search met before a limit.
func (s *Search[S]) findLassosSoFar(findings []*Finding) {
	roots, err := s.graph.closeOff(s.roots)
	ctx := s.Context
	if ctx.Err() != nil {
		var cancel func()
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), grace)
		defer cancel()
	}
	for p := 0; p < len(s.props) && err == nil; p++ {
		if !s.props[p].Kind.IsLiveness() || s.log.discoveries[p] != nil {
			continue
		}
		if f := s.findLasso(ctx, p, roots); f != nil && f.Undecided == "" {
			findings[p] = f
		}
	}
}
