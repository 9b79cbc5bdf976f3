package explore_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/examples/german"
	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

// counters has n interchangeable counters, each from 0 to 2.
func counters(n int) model.Machine[[]int] {
	m := model.Machine[[]int]{
		Init:       [][]int{make([]int, n)},
		Symmetries: model.Interchangeable(n, func(s *[]int, to []int) { model.Permute(*s, to) }),
	}
	for i := range n {
		m.Actions = append(m.Actions, model.Action[[]int]{
			Name: fmt.Sprintf("inc(%d)", i), When: func(s *[]int) bool { return (*s)[i] < 2 }, Do: func(s *[]int) { (*s)[i]++ },
		})
	}
	return m
}

func TestReducedTracesKeepRealIdentities(t *testing.T) {
	r := mustCheck(t, counters(2), explore.Options{},
		invariants.Always("below two", func(s *[]int) bool { return !slices.Contains(*s, 2) }),
		invariants.Step("never level again", func(_ *[]int, _ string, s *[]int) bool { return (*s)[0] != (*s)[1] }),
		invariants.AlwaysPossible("a zero", func(s *[]int) bool { return slices.Contains(*s, 0) }))
	wantOutcome(t, r.Properties[0], invariants.Violated, "inc(0)", "inc(0)")
	wantOutcome(t, r.Properties[1], invariants.Violated, "inc(0)", "inc(1)")
	wantOutcome(t, r.Properties[2], invariants.Violated, "inc(0)", "inc(1)")
	if r.States != 6 || len(r.Assumptions) != 1 || r.Assumptions[0].Name != "symmetry" {
		t.Errorf("got %+v, want 6 states and the symmetry as an assumption", r)
	}
}

func TestOneStateIsStoredForEachOrbit(t *testing.T) {
	for n := 1; n <= 8; n++ {
		if r, want := mustCheck(t, counters(n), explore.Options{}), (n+1)*(n+2)/2; r.States != int64(want) || r.Unfired != nil || !r.Complete {
			t.Errorf("%d counters: got %+v, want %d states", n, r, want)
		}
	}
}

// German's states refer to clients by number, so sorting would not find orbits.
func TestOrbitsAgreeWithTryingEveryPermutation(t *testing.T) {
	const n = 3
	rename := func(s *german.State, to []int) {
		if model.Permute(s.Clients[:], to); s.Cmd != german.None {
			s.Cur = uint8(to[s.Cur])
		}
	}
	m, orbits, seen := german.Machine(n), int64(0), map[german.State]bool{}
	if _, err := explore.Visit(t.Context(), m, nil, explore.Options{}, func(s *german.State) {
		if !seen[*s] {
			orbits++
		}
		for _, to := range [][]int{{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}} {
			image := *s
			rename(&image, to)
			seen[image] = true
		}
	}); err != nil {
		t.Fatal(err)
	}
	m.Symmetries = model.Interchangeable(n, rename)
	if r := mustCheck(t, m, explore.Options{}, german.Properties()...); r.States != orbits || r.Verdict != invariants.Proved {
		t.Errorf("got %+v, want a proof with %d states", r, orbits)
	}
}

func TestTellingSymmetricStatesApartIsAnError(t *testing.T) {
	r := mustCheck(t, counters(4), explore.Options{},
		invariants.Always("ascending", func(s *[]int) bool { return (*s)[0] <= (*s)[1] }),
		invariants.Always("one order", func(s *[]int) bool { return !slices.Equal(*s, []int{2, 0, 1, 0}) }),
		invariants.Step("by name", func(s *[]int, action string, _ *[]int) bool { return action != "inc(0)" || (*s)[0] == 0 }))
	for i, steps := range []int{1, 3, 1} {
		wantPropertyError(t, r.Properties[i], "tells apart", steps)
	}

	m := counters(3)
	m.Actions[2].When = func(s *[]int) bool { return (*s)[2] < 1 }
	wantFailure(t, mustCheck(t, m, explore.Options{}), "has no twin under symmetry", 1)
}

func TestFaultySymmetryIsAnError(t *testing.T) {
	m := counters(2)
	m.Symmetries[0] = func(s *[]int) { slices.Sort(*s) }
	m.Init[0] = []int{256, 1} // the least key is the unsorted one
	wantFailure(t, mustCheck(t, m, explore.Options{}), "symmetry 0 is not a renaming", 0)

	m = counters(2)
	m.Symmetries[0] = func(*[]int) { panic("boom") }
	wantFailure(t, mustCheck(t, m, explore.Options{}), "symmetry 0 panicked: boom", 0)

	m.Symmetries[0] = func(s *[]int) { (*s)[0]++ }
	if r := checkOnce(t, m, explore.Options{MaxMemory: 1 << 20}); r.Verdict.Passed() {
		t.Errorf("an endless orbit gave %+v", r)
	}
}

// The reduced graph of a token that passes between two equals is one state with a
// self-loop, on which both properties would be judged wrongly.
func TestLeadsToIsJudgedWithoutSymmetry(t *testing.T) {
	pass := func(holder *int) { *holder = 1 - *holder }
	m := model.Machine[int]{
		Init:       []int{0},
		Actions:    []model.Action[int]{{Name: "pass", Do: pass, Fair: model.Weak("pass")}},
		Symmetries: []func(*int){pass},
	}
	r := mustCheck(t, m, explore.Options{}, invariants.LeadsTo("to b", is(0), is(1)), invariants.LeadsTo("to a", is(1), is(0)))
	if r.Verdict != invariants.Proved || r.States != 2 || len(r.Assumptions) != 1 || r.Assumptions[0].Name != "weak fairness" {
		t.Errorf("got %+v, want a proof on both states", r)
	}
}

func TestCanonicalSparesListingTheOrbits(t *testing.T) {
	const n = 14 // an orbit has up to 252,252 members
	m := counters(n)
	m.Canonical = func(s *[]int) { slices.Sort(*s) }
	m.Actions = append(m.Actions, model.Action[[]int]{Name: "never(0)", When: func(*[]int) bool { return false }, Do: func(*[]int) {}})
	r := mustCheck(t, m, explore.Options{}, invariants.Always("below two", func(s *[]int) bool { return !slices.Contains(*s, 2) }))
	wantOutcome(t, r.Properties[0], invariants.Violated, "inc(0)", "inc(0)")
	if r.States != (n+1)*(n+2)/2 || !slices.Equal(r.Unfired, []string{"never(0)"}) {
		t.Errorf("got %+v, want %d states and one action unfired", r, (n+1)*(n+2)/2)
	}

	m.Canonical = func(s *[]int) { slices.Sort((*s)[1:]) }
	if r := mustCheck(t, m, explore.Options{}); r.Verdict != invariants.Error || !strings.HasPrefix(r.Failure.Message, "Canonical gives different states") {
		t.Errorf("got %+v, want an error in Canonical", r)
	}
}
