package search

import (
	"math"

	"github.com/latebrake-tools/modelcheck/internal/liveness"
)

// checkLeadsTo decides LeadsTo property p on the complete graph.
func (x *expander[S]) checkLeadsTo(p int) *Finding {
	g, states := x.graph, int64(x.store.Len())
	if states > math.MaxInt32 {
		return &Finding{Undecided: "too many states to search for a loop"}
	}
	if !x.budget.allows(x.memory() + states*liveness.BytesPerState) {
		return x.gaveUp()
	}
	premise, goal := g.marks[p][0].Items, g.marks[p][1].Items
	lasso, err := liveness.Find(x.ctx,
		&liveness.Graph{Inits: x.roots, First: g.first.Items, To: g.to.Items, Action: g.action.Items}, x.fairness,
		func(s uint32) bool { return premise[s] }, func(s uint32) bool { return goal[s] })
	if err != nil {
		return x.gaveUp()
	}
	if lasso == nil {
		return nil
	}
	f := &Finding{Init: lasso.Init, Loop: &lasso.Loop}
	for _, action := range lasso.Actions {
		f.Actions = append(f.Actions, x.machine.Actions[action].Name)
	}
	return f
}
