package naive_test

import (
	"context"
	"runtime"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/subject/naive"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

// counting checks a machine that counts for ever, and calls atTwo on the way.
func counting(ctx context.Context, t *testing.T, o explore.Options, atTwo func()) *explore.Result {
	t.Helper()
	r, err := naive.Check(ctx, model.Machine[int]{Init: []int{0}, Actions: []model.Action[int]{{Name: "inc", Do: func(n *int) {
		if *n == 2 {
			atTwo()
		}
		*n++
	}}}}, nil, o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestTheNaiveSearchOutlivesAFunctionThatDoesNotReturn(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	r := counting(ctx, t, explore.Options{}, runtime.Goexit)
	if r.Verdict != invariants.Error || !strings.HasPrefix(r.Failure.Message, `Do of action "inc" ended its goroutine after the steps inc, inc`) {
		t.Errorf("got %+v", r)
	}
	r = counting(ctx, t, explore.Options{}, func() { cancel(); <-t.Context().Done() })
	if r.Verdict != invariants.Undecided || r.Stopped != `interrupted while Do of action "inc" was stuck after the steps inc, inc` || len(r.Stuck.Trace.Steps) != 2 {
		t.Errorf("got %+v", r)
	}
}

func TestTheNaiveSearchHeedsTheMemoryLimit(t *testing.T) {
	r := counting(t.Context(), t, explore.Options{MaxMemory: 16 << 20, MaxStates: 5_000_000}, func() {})
	if r.Verdict != invariants.Undecided || !strings.HasPrefix(r.Stopped, "memory limit of 16 MiB reached") {
		t.Errorf("stopped after %d states: %s", r.States, r.Stopped)
	}
}
