package naive

import (
	"context"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/each/instance"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

// A group is the actions that are fair together.
type group struct {
	strong  bool
	actions []int // ascending
}

func groupsOf[S any](actions []model.Action[S]) []group {
	var groups []group
	places := map[instance.Group]int{}
	for i, a := range actions {
		key, fair := instance.GroupOf(&a)
		if !fair {
			continue
		}
		if _, seen := places[key]; !seen {
			places[key], groups = len(groups), append(groups, group{strong: a.Fair.IsStrong()})
		}
		g := &groups[places[key]]
		g.actions = append(g.actions, i)
	}
	return groups
}

func (g group) has(e edge) bool {
	_, found := slices.BinarySearch(g.actions, int(e.action))
	return found
}

func (g group) enabled(edges []edge) bool {
	return slices.ContainsFunc(edges, g.has)
}

// edgeInto returns the index of an edge of the group that ends in region, or -1.
func (g group) edgeInto(region set, edges []edge) int {
	return slices.IndexFunc(edges, func(e edge) bool { return g.has(e) && region[e.to] })
}

// findLasso returns a fair run among the explored states that breaks a property, or nil. It is not the shortest.
func (c *checker[S]) findLasso(ctx context.Context, reversed graph, explored set, w *watcher[S]) *finding {
	g, groups := c.graph, groupsOf(c.actions)
	// The run comes to p, and then stays in waiting, where it is in recurring again and again.
	lacking := g.where(func(s int) bool { return explored[s] && !w.marks[len(w.tests)-1][s] })
	p, waiting, recurring := explored, lacking, explored
	switch w.Kind {
	case invariants.KindLeadsTo:
		p = g.where(func(s int) bool { return explored[s] && w.marks[0][s] })
	case invariants.KindEventually:
		p = g.where(func(s int) bool { return explored[s] && c.nodes[s].parent == none })
	case invariants.KindEventuallyAlways:
		waiting, recurring = explored, lacking
	}
	core := waiting
	for before := set(nil); !slices.Equal(before, core); {
		before, core = core, reversed.reach(recurring, g.fairCore(ctx, reversed, core, groups))
	}
	doomed := reversed.reach(core, waiting)
	start := slices.Index(g.where(func(s int) bool { return p[s] && doomed[s] }), true)
	if start < 0 || ctx.Err() != nil {
		return nil
	}
	ahead := g.reach(g.only(start), waiting)
	_, trap := g.sink(ctx, reversed, slices.Index(g.where(func(s int) bool { return ahead[s] && core[s] }), true), core)
	if ctx.Err() != nil {
		return nil
	}

	entry := slices.Index(g.where(func(s int) bool { return trap[s] && recurring[s] }), true)
	f := c.findingAt(start, none, "")
	stem := g.path(start, entry, waiting)
	f.loop = new(len(f.actions) + len(stem))
	for _, e := range slices.Concat(stem, g.fairCycle(entry, trap, groups)) {
		f.actions = append(f.actions, c.actions[e.action].Name)
	}
	return f
}

func (g graph) only(state int) set { return g.where(func(s int) bool { return s == state }) }

// fairCore shrinks region until every state in it that enables a group can, within
// it, still do right by that group. No state of a fair cycle is ever removed,
// and any part of the rest that has no way out is fair.
func (g graph) fairCore(ctx context.Context, reversed graph, region set, groups []group) set {
	for before := set(nil); !slices.Equal(before, region) && ctx.Err() == nil; {
		before = region
		for _, group := range groups {
			if ctx.Err() != nil {
				break
			}
			relief := g.where(func(s int) bool {
				return group.edgeInto(region, g[s]) >= 0 || !group.strong && !group.enabled(g[s])
			})
			relieved := reversed.reach(relief, region)
			region = g.where(func(s int) bool { return region[s] && (relieved[s] || !group.enabled(g[s])) })
		}
	}
	return region
}

// sink follows edges within region to a part of it that has no way out, and
// returns a state of that part and the part.
func (g graph) sink(ctx context.Context, reversed graph, state int, region set) (int, set) {
	for {
		ahead, behind := g.reach(g.only(state), region), reversed.reach(g.only(state), region)
		further := none
		for s := range g {
			if ahead[s] && !behind[s] {
				further = s
			}
		}
		if further == none || ctx.Err() != nil {
			return state, ahead
		}
		state = further
	}
}

// fairCycle returns a cycle through entry that does right by each group in turn.
func (g graph) fairCycle(entry int, trap set, groups []group) []edge {
	var cycle []edge
	at := entry
	for _, group := range groups {
		if s := slices.Index(g.where(func(s int) bool { return trap[s] && group.edgeInto(trap, g[s]) >= 0 }), true); s >= 0 {
			take := g[s][group.edgeInto(trap, g[s])]
			cycle, at = append(append(cycle, g.path(at, s, trap)...), take), int(take.to)
		} else if group.enabled(g[at]) {
			s := slices.Index(g.where(func(s int) bool { return trap[s] && !group.enabled(g[s]) }), true)
			cycle, at = append(cycle, g.path(at, s, trap)...), s
		}
	}
	return append(cycle, g.path(at, entry, trap)...)
}
