package search

import (
	"math"

	"github.com/latebrake-tools/modelcheck/explore/internal/liveness"
	"github.com/latebrake-tools/modelcheck/explore/internal/store"
)

// checkLeadsTo decides LeadsTo property p on the complete graph.
func (s *Search[S]) checkLeadsTo(p int) *Finding {
	g, states := s.graph, int64(s.store.Len())
	if states > math.MaxInt32 {
		return &Finding{Undecided: "too many states to search for a loop"}
	}
	if !s.hasRoom(states * liveness.BytesPerState) {
		return &Finding{Undecided: s.gaveUp(store.ErrMemory)}
	}
	premise, goal := g.marks[p][0].Items, g.marks[p][1].Items
	lasso, err := liveness.Find(s.Context,
		&liveness.Graph{Inits: s.roots, First: g.first.Items, To: g.to.Items, Action: g.action.Items}, s.fairness,
		func(id uint32) bool { return premise[id] }, func(id uint32) bool { return goal[id] })
	if err != nil {
		return &Finding{Undecided: s.gaveUp(err)}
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
