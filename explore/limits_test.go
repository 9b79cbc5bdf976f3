package explore_test

import (
	"context"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

func TestLimitIsNotTheEdgeOfTheModel(t *testing.T) {
	ring := model.Machine[int]{Init: []int{0}, Actions: []model.Action[int]{{Name: "inc", Fair: model.Weak("inc"), Do: func(x *int) { *x = (*x + 1) % 10 }}}}
	props := []invariants.Property[int]{
		invariants.Always("not seven", isNot(7)),
		invariants.Step("not to seven", func(_ *int, _ string, after *int) bool { return *after != 7 }),
		invariants.Sometimes("nine", is(9)),
		invariants.NoDeadlock[int]("alive", nil),
		invariants.AlwaysPossible("home", is(0)),
		invariants.LeadsTo("round", is(1), is(0)),
	}
	for _, o := range []explore.Options{{MaxDepth: 4}, {MaxDepth: 6}, {MaxDepth: 6, FailFast: true}, {MaxStates: 5}} {
		r := mustCheck(t, ring, o, props...)
		if r.Verdict != invariants.Undecided || r.Complete || !strings.Contains(r.Stopped, "limit") {
			t.Errorf("%+v gave %+v", o, r)
		}
		for _, outcome := range r.Properties {
			wantOutcome(t, outcome, invariants.Undecided)
		}
	}
	r := mustCheck(t, ring, explore.Options{MaxDepth: 7}, props...)
	wantOutcome(t, r.Properties[0], invariants.Violated, incs(7)...)
	wantOutcome(t, r.Properties[1], invariants.Violated, incs(7)...)

	for _, o := range []explore.Options{{MaxStates: 10}, {MaxDepth: 9}} {
		if r := mustCheck(t, ring, o, invariants.Always("in range", isNot(10))); r.Verdict != invariants.Proved || !r.Complete || r.Transitions != 10 {
			t.Errorf("%+v gave %+v, want a complete proof", o, r)
		}
	}
}

func TestWitnessDoesNotPassAnUnfinishedSearch(t *testing.T) {
	r := mustCheck(t, countTo(9), explore.Options{MaxStates: 3}, invariants.Sometimes("one", is(1)))
	wantOutcome(t, r.Properties[0], invariants.Proved, "inc")
	if r.Verdict != invariants.Undecided {
		t.Errorf("the run is %v, want undecided", r.Verdict)
	}
}

func TestLimitsCutAtTheSamePlaceOnAnyNumberOfWorkers(t *testing.T) {
	m := latticeOf(30)
	if r := mustCheck(t, m, explore.Options{MaxStates: 12_345}); r.States != 12_345 || r.Stopped != "state limit of 12345 reached" {
		t.Errorf("got %+v", r)
	}
	// There are 28·27·26/6 points with x+y+z <= 25, each with three ways on.
	if r := mustCheck(t, m, explore.Options{MaxDepth: 25}); r.States != 3276 || r.Transitions != 3*3276 || r.Depth != 25 {
		t.Errorf("got %+v", r)
	}
}

func TestFailFastFinishesOneDepth(t *testing.T) {
	avoid := func(name string, bad lattice) invariants.Property[lattice] {
		return invariants.Always(name, func(s *lattice) bool { return *s != bad })
	}
	for _, first := range []invariants.Property[lattice]{
		avoid("state", lattice{20, 5, 0}),
		invariants.Step("step", func(_ *lattice, _ string, s *lattice) bool { return *s != lattice{20, 5, 0} }),
	} {
		r := mustCheck(t, latticeOf(30), explore.Options{FailFast: true}, first, avoid("same depth", lattice{0, 0, 25}),
			invariants.Step("deeper", func(_ *lattice, _ string, s *lattice) bool { return s.X < 26 }), avoid("never", lattice{X: -1}))
		var verdicts []invariants.Verdict
		for _, o := range r.Properties {
			verdicts = append(verdicts, o.Verdict)
		}
		want := []invariants.Verdict{invariants.Violated, invariants.Violated, invariants.Undecided, invariants.Undecided}
		if !slices.Equal(verdicts, want) || r.Complete || r.States != 3276 || r.Depth != 25 || r.Spread != nil {
			t.Errorf("got %v in %+v", verdicts, r)
		}
	}
}

func TestEndOfContextStopsAnEndlessSearch(t *testing.T) {
	positive := []invariants.Property[int]{invariants.Always("positive", func(x *int) bool { return *x >= 0 })}
	timed, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	r, err := explore.Check(timed, countTo(math.MaxInt), positive, explore.Options{})
	if err != nil || r.Verdict != invariants.Undecided || r.Complete || r.States == 0 || r.Stopped != "time limit reached" {
		t.Errorf("got %+v, %v", r, err)
	}

	interrupted, interrupt := context.WithCancel(t.Context())
	var last explore.Progress
	r, err = explore.Check(interrupted, countTo(math.MaxInt), positive, explore.Options{Progress: func(p explore.Progress) {
		last = p
		interrupt()
	}})
	if err != nil || r.Verdict != invariants.Undecided || r.Stopped != "interrupted" || r.States < last.States {
		t.Errorf("got %+v, %v", r, err)
	}
	if last.States == 0 || int64(last.Depth) != last.States-1 || last.Memory < last.States || last.Elapsed <= 0 {
		t.Errorf("progress was %+v", last)
	}
	if r, _ = explore.Check(interrupted, countTo(1), positive, explore.Options{}); r.Verdict != invariants.Undecided {
		t.Errorf("a search that was never allowed to start is %v", r.Verdict)
	}
}

func TestMemoryLimitEndsInUndecided(t *testing.T) {
	const limit = 3 << 20
	expect := func(r *explore.Result, most int64) {
		t.Helper()
		if r.Verdict != invariants.Undecided || r.Stopped != "memory limit of 3 MiB reached" || r.States == 0 || r.States > most {
			t.Errorf("got %+v, want it stopped within %d states", r, most)
		}
	}
	o := explore.Options{MaxMemory: limit}
	expect(checkOnce(t, latticeOf(1000), o), limit/8)
	expect(checkOnce(t, latticeOf(1000), o, invariants.AlwaysPossible("any", func(*lattice) bool { return true })), limit/28)
	expect(checkOnce(t, model.Machine[string]{Init: []string{""}, Actions: []model.Action[string]{
		{Name: "grow", Do: func(s *string) { *s += "ab" }},
	}}, o), 2000)
}

func TestWhatTheModelKeepsCountsTowardsTheMemoryLimit(t *testing.T) {
	var kept [][]byte
	m := countTo(1 << 30)
	m.Actions[0].Do = func(x *int) { *x, kept = *x+1, append(kept, make([]byte, 4<<10)) }
	r := checkOnce(t, m, explore.Options{Workers: 1, MaxMemory: 16 << 20, MaxStates: 200_000})
	if r.Verdict != invariants.Undecided || !strings.HasPrefix(r.Stopped, "memory limit of 16 MiB reached") {
		t.Errorf("stopped after %d states: %s", r.States, r.Stopped)
	}
}

func TestLoopSearchStaysWithinTheMemoryLimit(t *testing.T) {
	r := checkOnce(t, countTo(50_000), explore.Options{MaxMemory: 3 << 20}, invariants.LeadsTo("end", is(0), is(50_000)))
	if o := r.Properties[0]; !r.Complete || r.Verdict != invariants.Undecided || !strings.Contains(o.Reason, "memory limit") {
		t.Errorf("got %+v", r)
	}
}

func TestSpreadNamesTheFieldThatExplodes(t *testing.T) {
	type server struct {
		Up       bool
		Requests int
		Version  int
	}
	m := model.Machine[server]{Init: []server{{}}, Actions: []model.Action[server]{
		{Name: "toggle", Do: func(s *server) { s.Up = !s.Up }},
		{Name: "request", Do: func(s *server) { s.Requests++ }},
	}}
	r := mustCheck(t, m, explore.Options{MaxStates: 199})
	if want := []explore.Spread{{Field: "Requests", Values: 100}, {Field: "Up", Values: 2}}; !slices.Equal(r.Spread, want) {
		t.Errorf("got %v, want %v", r.Spread, want)
	}
}

func TestWorkersShareAWideSearch(t *testing.T) {
	var inside atomic.Int32
	var met atomic.Bool
	checkOnce(t, latticeOf(12), explore.Options{Workers: 2}, invariants.Always("meet", func(*lattice) bool {
		defer inside.Add(-1)
		if inside.Add(1) > 1 {
			met.Store(true)
		} else if !met.Load() {
			time.Sleep(time.Millisecond)
		}
		return true
	}))
	if !met.Load() {
		t.Error("two workers never ran at once")
	}
}
