package explore_test

import (
	"context"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

// hang returns a context, and a function that ends it and then waits for the end of the test.
func hang(t *testing.T) (context.Context, func()) {
	ctx, cancel := context.WithCancel(t.Context())
	t.Cleanup(cancel)
	return ctx, func() { cancel(); <-t.Context().Done() }
}

// eachFunction runs test on searches in which one function calls trap at the state given.
func eachFunction(t *testing.T, at lattice, test func(t *testing.T, function string, check func(ctx context.Context, trap func()) *explore.Result)) {
	for _, function := range []string{`When of action "bad"`, `Do of action "bad"`, `property "state"`, `property "step"`} {
		t.Run(function, func(t *testing.T) {
			t.Parallel()
			test(t, function, func(ctx context.Context, trap func()) *explore.Result {
				call := func(name string, s *lattice) bool {
					if name == function && *s == at {
						trap()
					}
					return true
				}
				m := latticeOf(30)
				m.Actions = append(m.Actions, model.Action[lattice]{
					Name: "bad", When: func(s *lattice) bool { return call(`When of action "bad"`, s) }, Do: func(s *lattice) { call(`Do of action "bad"`, s) },
				})
				r, err := explore.Check(ctx, m, []invariants.Property[lattice]{
					invariants.Always("state", func(s *lattice) bool { return call(`property "state"`, s) }),
					invariants.Step("step", func(a *lattice, _ string, b *lattice) bool { return a.Z == b.Z || call(`property "step"`, b) }),
					invariants.Always("broken early", func(s *lattice) bool { return s.X != 1 }),
				}, explore.Options{Workers: 3})
				if err != nil {
					t.Fatal(err)
				}
				return r
			})
		})
	}
}

func wantPathTo(t *testing.T, f *explore.Failure, message string, end lattice) {
	t.Helper()
	if f == nil || !strings.HasPrefix(f.Message, message) || f.Trace == nil {
		t.Fatalf("got %+v, want %q with a trace", f, message)
	}
	steps := strings.Join(f.Trace.Actions(), "")
	if got := (lattice{strings.Count(steps, "x"), strings.Count(steps, "y"), strings.Count(steps, "z")}); got != end {
		t.Errorf("the trace leads to %v, want %v", got, end)
	}
}

// One state is audited, and the other goes the fast way.
var trapStates = []lattice{{0, 2, 1}, deepInside}

func TestAStuckFunctionIsNamedWithItsSteps(t *testing.T) {
	for _, at := range trapStates {
		eachFunction(t, at, func(t *testing.T, function string, check func(context.Context, func()) *explore.Result) {
			r := check(hang(t))
			wantPathTo(t, r.Stuck, "interrupted while "+function+" was stuck after ", at)
			if r.Complete || r.Stopped != r.Stuck.Message {
				t.Errorf("stopped: %q", r.Stopped)
			}
			wantOutcome(t, r.Properties[0], invariants.Undecided)
			wantOutcome(t, r.Properties[2], invariants.Violated, "x")
		})
	}
}

func TestGoexitIsAnErrorWithItsSteps(t *testing.T) {
	for _, at := range trapStates {
		eachFunction(t, at, func(t *testing.T, function string, check func(context.Context, func()) *explore.Result) {
			r := check(t.Context(), runtime.Goexit)
			wantPathTo(t, r.Failure, function+" ended its goroutine after ", at)
			if r.Verdict != invariants.Error || r.Complete {
				t.Errorf("got %v", r.Verdict)
			}
		})
	}
}

func TestAStuckFunctionThatHoldsALockCostsOnlyTheTraces(t *testing.T) {
	ctx, trap := hang(t)
	var mu sync.Mutex
	m := countTo(9)
	m.Actions[0].Do = func(x *int) {
		mu.Lock()
		defer mu.Unlock()
		if *x++; *x == 5 {
			trap()
		}
	}
	r, err := explore.Check(ctx, m, []invariants.Property[int]{invariants.Always("small", isNot(2))}, explore.Options{})
	if err != nil || r.Verdict != invariants.Undecided || r.Stopped != `interrupted while Do of action "inc" was stuck` {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestAStuckNarrateLeavesItsPropertyUndecided(t *testing.T) {
	ctx, trap := hang(t)
	m := countTo(3)
	m.Narrate = func(model.Path[int]) model.Story { trap(); return model.Story{} }
	r, err := explore.Check(ctx, m, []invariants.Property[int]{invariants.Always("small", isNot(2))}, explore.Options{})
	if err != nil || r.Verdict != invariants.Undecided || !strings.Contains(r.Properties[0].Reason, "Narrate was stuck") {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestASimulationOutlivesAFunctionThatDoesNotReturn(t *testing.T) {
	for _, at := range []int{3, 400} { // among the nearest states, and on a walk
		simulate := func(ctx context.Context, trap func()) *explore.Result {
			m := countTo(500)
			m.Actions[0].Do = func(x *int) {
				if *x == at {
					trap()
				}
				*x++
			}
			r, err := explore.Simulate(ctx, m, []invariants.Property[int]{invariants.Always("any", isNot(-1))}, explore.Simulation{Walks: 9})
			if err != nil {
				t.Fatal(err)
			}
			return r
		}
		wantFailure(t, simulate(t.Context(), runtime.Goexit), `Do of action "inc" ended its goroutine after `, at)
		r := simulate(hang(t))
		if r.Verdict != invariants.Undecided || !strings.Contains(r.Stopped, `Do of action "inc" was stuck`) || len(r.Stuck.Trace.Steps) != at {
			t.Errorf("got %+v", r)
		}
	}
}

// The search stores nil for an empty slice, so only the check of storage reaches the call.
func TestAGoroutineThatEndsOnlyInPlainGoIsReportedWithItsSteps(t *testing.T) {
	m := model.Machine[[]int]{Init: [][]int{{1}}, Actions: []model.Action[[]int]{
		{Name: "empty", Do: func(s *[]int) { *s = (*s)[:0] }},
		{Name: "look", Do: func(s *[]int) {
			if *s != nil && len(*s) == 0 {
				runtime.Goexit()
			}
		}},
	}}
	r := mustCheck(t, m, explore.Options{})
	const want = `Do of action "look" ended its goroutine after the step empty;`
	if r.Verdict != invariants.Error || r.Failure == nil || !strings.HasPrefix(r.Failure.Message, want) {
		t.Errorf("got %s, want a failure that begins %q", asJSON(t, r), want)
	}
}
