package exploretest

import (
	"context"
	"slices"
	"testing"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/each/instance"
	"github.com/latebrake-tools/modelcheck/internal/limits/watchdog"
	"github.com/latebrake-tools/modelcheck/internal/values/deep"
	"github.com/latebrake-tools/modelcheck/model"
)

// A graph is a small machine's states, in breadth-first order.
type graph []vertex

type vertex struct {
	edges []edge
	// A shortest run to the vertex starts at init, and ends with via from parent.
	init, parent, depth int
	via                 string
}

type edge struct {
	action string
	to     int
}

// tourStepsPerTransition bounds how far a tour may walk, on average, to get to
// each transition; a machine that is deeper gets random runs.
const tourStepsPerTransition = 100

// graphOf returns m's graph, or nil if it has more than most transitions.
func graphOf[S any](ctx context.Context, t testing.TB, m model.Machine[S], most int) graph {
	t.Helper()
	var states []*S
	r, err := explore.Visit(ctx, m, nil, explore.Options{MaxStates: int64(max(most, 0) + len(m.Init))}, func(s *S) { states = append(states, s) })
	propagateSkip(t)
	switch {
	case err != nil:
		t.Fatalf("the machine cannot be checked: %v", err)
	case r.Failure != nil:
		t.Fatal(describe(m.Name, r))
	case r.Stuck != nil:
		t.Fatal(r.Stuck.Message)
	case r.Transitions == 0 && r.Complete:
		t.Fatal("no action is ever enabled, so there is nothing to test")
	}
	for _, a := range r.Storage {
		t.Log("assuming storage: " + a.Meaning)
	}
	if !r.Complete || r.Transitions > int64(most) {
		return nil
	}
	var g graph
	w := watchdog.New(ctx)
	if fault := w.Run(func() { g = connect(watchdog.Machine(w, m), states) }); fault != nil {
		t.Fatal(fault)
	}
	steps := 0
	for run := range g.runs {
		steps += len(run.steps)
		if steps > most*tourStepsPerTransition {
			return nil
		}
	}
	return g
}

// connect finds the edges between states that a search has been through, which
// is why nothing here can fail.
func connect[S any](m model.Machine[S], states []*S) graph {
	typ, _ := deep.For[S]()
	key := func(s *S) string {
		stored, _ := typ.Stored(s)
		b, _ := typ.AppendKey(nil, &stored)
		return string(b)
	}
	g, ids := make(graph, len(states)), map[string]int{}
	for id, s := range states {
		ids[key(s)], g[id].depth = id, -1
	}
	idOf := func(s *S) int {
		if _, counted := ids[key(s)]; !counted { // it is outside the Constraint, and has no edges
			ids[key(s)], g = len(g), append(g, vertex{depth: -1})
		}
		return ids[key(s)]
	}
	for init := range slices.Backward(m.Init) {
		id := idOf(&m.Init[init])
		g[id] = vertex{init: init}
	}
	for id, s := range states {
		for i := range m.Actions {
			for _, a := range instance.Enabled(&m.Actions[i], s) {
				next, _ := typ.Copy(s)
				a.Do(&next)
				to := idOf(&next)
				g[id].edges = append(g[id].edges, edge{a.Name, to})
				if g[to].depth < 0 {
					g[to] = vertex{init: g[id].init, parent: id, depth: g[id].depth + 1, via: a.Name}
				}
			}
		}
	}
	return g
}

// A route is one run of a tour, with the vertex before each step.
type route struct {
	init  int
	steps []string
	from  []int
}

func (g graph) routeTo(id int) route {
	r := route{init: g[id].init, steps: make([]string, g[id].depth), from: make([]int, g[id].depth)}
	for ; g[id].depth > 0; id = g[id].parent {
		r.steps[g[id].depth-1], r.from[g[id].depth-1] = g[id].via, g[id].parent
	}
	return r
}

// runs yields runs that together take every edge and visit every initial state.
// Each goes to the nearest vertex with an edge left, and on while there is one.
func (g graph) runs(yield func(route) bool) {
	taken := make([]int, len(g))
	for start, v := range g {
		for first := v.depth == 0; first || taken[start] < len(v.edges); first = false {
			r := g.routeTo(start)
			for at := start; taken[at] < len(g[at].edges); {
				e := g[at].edges[taken[at]]
				taken[at]++
				r.steps, r.from, at = append(r.steps, e.action), append(r.from, at), e.to
			}
			if !yield(r) {
				return
			}
		}
	}
}

// tour plays every run of g. It prefers the shortest way to the transition that
// failed, if that fails too.
func (c *conformer[S, I, V]) tour(g graph) *mismatch {
	for r := range g.runs {
		found := c.play(r.init, r.steps)
		if found == nil {
			continue
		}
		if last := len(found.steps) - 1; last > 0 && !found.final {
			direct := g.routeTo(r.from[last])
			if shorter := c.play(direct.init, append(direct.steps, r.steps[last])); shorter != nil {
				return shorter
			}
		}
		return found
	}
	return nil
}
