package explore_test

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

func firstKey(m map[int]bool) int {
	for key := range m {
		return key
	}
	return 0
}

// withKeys is tallyWith for a map of the keys 1 to n.
func withKeys(n int, when func(*tally) bool, do func(*tally)) model.Machine[tally] {
	m := tallyWith(when, do)
	m.Init[0].Seen = map[int]bool{}
	for key := range n {
		m.Init[0].Seen[key+1] = true
	}
	m.Init[0].N = 770
	m.Actions[0].When = func(s *tally) bool { return s.N < 780 }
	return m
}

func TestMapOrderIsAnErrorEveryTime(t *testing.T) {
	always, idle := func(*tally) bool { return true }, func(*tally) {}
	fickle := func(s *tally) bool { return s.N != 777 || firstKey(s.Seen) != 2 }
	for range 20 {
		for _, keys := range []int{2, 5} {
			r := checkOnce(t, withKeys(keys, always, func(s *tally) { s.N = 778 + firstKey(s.Seen)%2 }), explore.Options{})
			wantFailure(t, r, `Do of action "odd" is not deterministic`, 7)
			wantFailure(t, r, "sort the keys", 7)
			wantFailure(t, checkOnce(t, withKeys(keys, fickle, idle), explore.Options{}), `When of action "odd" is not deterministic`, 7)

			r = checkOnce(t, withKeys(keys, always, idle), explore.Options{},
				invariants.Always("always", fickle),
				invariants.AlwaysPossible("possible", fickle),
				invariants.Step("step", func(_ *tally, _ string, after *tally) bool { return fickle(after) }),
				invariants.Always("sorted", func(s *tally) bool { return slices.Sorted(maps.Keys(s.Seen))[0] == 1 }))
			for _, o := range r.Properties[:3] {
				wantPropertyError(t, o, `property "`+o.Name+`" is not deterministic`, 7)
			}
			wantOutcome(t, r.Properties[3], invariants.Proved)
		}
	}
}

// A range over a small map only rotates the order in which it was filled.
func TestAnOrderThatNoRotationGivesIsTried(t *testing.T) {
	m := withKeys(3, func(s *tally) bool {
		keys := slices.Collect(maps.Keys(s.Seen))
		return keys[(slices.Index(keys, 1)+1)%3] == 2
	}, func(*tally) {})
	wantFailure(t, checkOnce(t, m, explore.Options{}), `When of action "odd" is not deterministic`, 7)
}

func TestMapOrderInARareActionOfALargeMachine(t *testing.T) {
	m := withKeys(2, func(*tally) bool { return true }, func(s *tally) { s.N += firstKey(s.Seen) })
	m.Init[0].N, m.Actions[0].When = -60_000, func(s *tally) bool { return s.N < 30_000 }
	if r := checkOnce(t, m, explore.Options{}); r.Failure == nil || len(r.Failure.Trace.Steps) != 60_777 {
		t.Errorf("got %v after %d states", r.Verdict, r.States)
	}
}

func TestMapOrderWhereTheRunsOfALargeMachineEnd(t *testing.T) {
	m := withKeys(2, nil, nil)
	m.Actions = []model.Action[tally]{
		{Name: "turn", When: func(s *tally) bool { return s.N >= 0 }, Do: func(s *tally) {
			s.N = max(s.N%20_000+1, 770)
		}},
		{Name: "stray", When: func(s *tally) bool { return s.N >= 0 }, Do: func(s *tally) {
			if s.N == 10_000 {
				s.N = -1
			}
		}},
	}
	// The search and the even sample ask only a few times, and are told what hides the fault.
	fickleAt := func(name string, n int) invariants.Property[tally] {
		var asked atomic.Int64
		return invariants.Always(name, func(s *tally) bool { return s.N != n || asked.Add(1) <= 10 || firstKey(s.Seen) == 1 })
	}
	synctest.Test(t, func(t *testing.T) { // so that no time limit is met
		for _, o := range checkOnce(t, m, explore.Options{Workers: 1}, fickleAt("dead end", -1), fickleAt("deep", 19_995)).Properties {
			if !strings.Contains(o.Reason, "not deterministic") {
				t.Errorf("%s: %v %s", o.Name, o.Verdict, o.Reason)
			}
		}
	})
}

func TestRepeatsOfSlowFunctionsKeepWithinADeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
		defer cancel()
		m := model.Machine[tally]{Init: []tally{{}}, Actions: []model.Action[tally]{{
			Name: "slow", When: func(s *tally) bool { return s.N < 50 }, Do: func(s *tally) { time.Sleep(time.Millisecond); s.N++ },
		}}}
		if r, err := explore.Check(ctx, m, nil, explore.Options{Workers: 1}); err != nil || !r.Complete {
			t.Errorf("got %+v, %v", r, err)
		}
	})
}

func TestAFlatMachinePaysForNoRepeats(t *testing.T) {
	m, calls := countTo(10), 0
	m.Actions[0].Do = func(x *int) { *x++; calls++ }
	if r := checkOnce(t, m, explore.Options{Workers: 1}); int64(calls) > 3*r.Transitions {
		t.Errorf("%d calls for %d transitions, want one in the search and two in the audit", calls, r.Transitions)
	}
}
