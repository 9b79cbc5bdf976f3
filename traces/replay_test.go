package traces_test

import (
	"context"
	"runtime"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/traces"
)

func TestAReplayOutlivesAFunctionThatDoesNotReturn(t *testing.T) {
	counter := func(atTwo func()) model.Machine[int] {
		return model.Machine[int]{Init: []int{0}, Actions: []model.Action[int]{{Name: "inc", Do: func(n *int) {
			if *n == 2 {
				atTwo()
			}
			*n++
		}}}}
	}
	trace, err := traces.Record(counter(func() {}), 0, []string{"inc", "inc", "inc"}, nil, traces.Run)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	for _, c := range []struct {
		atTwo  func()
		status traces.Status
		reason string
	}{
		{runtime.Goexit, traces.Failed, `Do of action "inc" ended its goroutine after the steps inc, inc`},
		{func() { cancel(); <-t.Context().Done() }, traces.Interrupted, `interrupted while Do of action "inc" was stuck after the steps inc, inc`},
	} {
		r, err := traces.ReplayContext(ctx, trace, counter(c.atTwo), nil)
		if err != nil || r.Status != c.status || !strings.HasPrefix(r.Reason, c.reason) || len(r.Trace.Steps) != 2 {
			t.Errorf("got %+v, %v; want %q", r, err, c.reason)
		}
	}
}
