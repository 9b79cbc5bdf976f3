package liveness_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/latebrake-tools/modelcheck/explore/internal/liveness"
	"github.com/latebrake-tools/modelcheck/model"
)

// A set has a bit for each state.
type set uint

func (s set) has(state uint32) bool { return s>>state&1 != 0 }

type edge struct{ from, action, to uint32 }

// A problem is small enough to try every set of its states. It starts in state 0.
type problem struct {
	states  uint32
	edges   []edge // by source; at most one for a state and an action
	actions []model.Action[int]
	p, q    set
}

func randomProblem(seed uint64) *problem {
	random := rand.New(rand.NewPCG(seed, 0))
	x := &problem{states: 1 + random.Uint32N(6), p: set(random.Uint()), q: set(random.Uint() & random.Uint())}
	fairness := []model.Fairness{{}, model.Weak("a"), model.Weak("b"), model.Strong("c"), model.Strong("d")}
	for range 4 {
		x.actions = append(x.actions, model.Action[int]{Fair: fairness[random.IntN(len(fairness))]})
	}
	for from := range x.states {
		for action := range uint32(len(x.actions)) {
			if random.IntN(3) > 0 {
				x.edges = append(x.edges, edge{from, action, random.Uint32N(x.states)})
			}
		}
	}
	return x
}

func (x *problem) graph() *liveness.Graph {
	g := &liveness.Graph{Inits: []uint32{0}, First: make([]int64, x.states+1)}
	for _, e := range x.edges {
		g.To, g.Action = append(g.To, e.to), append(g.Action, e.action)
		for later := e.from + 1; later <= x.states; later++ {
			g.First[later]++
		}
	}
	return g
}

// reach returns the states that those in from lead to without leaving within.
func (x *problem) reach(from, within set) set {
	for range x.states {
		for _, e := range x.edges {
			if from.has(e.from) && within.has(e.to) {
				from |= 1 << e.to
			}
		}
	}
	return from
}

// fair reports whether it is fair to visit just these states and edges forever.
func (x *problem) fair(visited set, taken func(edge) bool) bool {
	for _, a := range x.actions {
		var enabled set
		took := false
		for _, e := range x.edges {
			if x.actions[e.action].Fair == a.Fair && e.from != e.to && visited.has(e.from) {
				enabled, took = enabled|1<<e.from, took || taken(e)
			}
		}
		if _, fair := a.Fair.Group(); fair && !took && (enabled == visited || a.Fair.IsStrong() && enabled != 0) {
			return false
		}
	}
	return true
}

// violated tries each set of states as the one that a run ends in.
func (x *problem) violated() bool {
	waiting := x.reach(x.reach(1, ^set(0))&x.p&^x.q, ^x.q)
	for end := set(1); end < 1<<x.states; end++ {
		connected := end&^waiting == 0
		for state := range x.states {
			connected = connected && (!end.has(state) || x.reach(1<<state, end) == end)
		}
		if connected && x.fair(end, func(e edge) bool { return end.has(e.to) }) {
			return true
		}
	}
	return false
}

// shows reports whether l is a fair run of x that waits forever.
func (x *problem) shows(l *liveness.Lasso) bool {
	path := []uint32{0}
	var run []edge
	for _, action := range l.Actions {
		i := slices.IndexFunc(x.edges, func(e edge) bool { return e.from == path[len(path)-1] && e.action == action })
		if i < 0 {
			return false
		}
		path, run = append(path, x.edges[i].to), append(run, x.edges[i])
	}
	var cycle set
	waits := false
	for i, state := range path {
		waits = (waits || x.p.has(state)) && !x.q.has(state)
		if i >= l.Loop {
			cycle |= 1 << state
		}
	}
	closed := path[l.Loop] == path[len(path)-1]
	return closed && waits && cycle&x.q == 0 && x.fair(cycle, func(e edge) bool { return slices.Contains(run[l.Loop:], e) })
}

func TestFindAgreesWithTryingEverySetOfStates(t *testing.T) {
	const problems = 20_000
	violated := 0
	for seed := range uint64(problems) {
		x := randomProblem(seed)
		fairness, err := liveness.NewFairness(x.actions)
		if err != nil {
			t.Fatal(err)
		}
		// A real graph has only reachable states, so p is false in the others.
		lasso, err := liveness.Find(t.Context(), x.graph(), fairness, liveness.Wait{P: (x.p & x.reach(1, ^set(0))).has, Q: x.q.has})
		if err != nil || (lasso != nil) != x.violated() || lasso != nil && !x.shows(lasso) {
			t.Fatalf("seed %d: got %+v, %v for %+v", seed, lasso, err, x)
		}
		if lasso != nil {
			violated++
		}
	}
	if violated < problems/10 || violated > problems*9/10 {
		t.Errorf("%d of %d problems have a lasso, which is too one-sided", violated, problems)
	}
}

func TestMarkReachingAgreesWithASearchFromEachState(t *testing.T) {
	for seed := range uint64(2000) {
		x := randomProblem(seed)
		var got, want []bool
		for state := range x.states {
			got, want = append(got, x.q.has(state)), append(want, x.reach(1<<state, ^set(0))&x.q != 0)
		}
		if err := x.graph().MarkReaching(t.Context(), got); err != nil || !slices.Equal(got, want) {
			t.Fatalf("seed %d: got %v, %v, want %v", seed, got, err, want)
		}
	}
}

func TestAnEndedContextIsAnErrorAndNoProof(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	x := &problem{states: 1, p: 1}
	if _, err := liveness.Find(ctx, x.graph(), liveness.Fairness{}, liveness.Wait{P: x.p.has, Q: x.q.has}); !errors.Is(err, context.Canceled) {
		t.Errorf("Find gave %v", err)
	}
	if err := x.graph().MarkReaching(ctx, []bool{false}); !errors.Is(err, context.Canceled) {
		t.Errorf("MarkReaching gave %v", err)
	}
}
