package history_test

import (
	"context"
	"io"
	"runtime"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/traces/history"
)

func TestAFunctionThatDoesNotReturnIsNamedWithItsCalls(t *testing.T) {
	const place = "at call 3 by a: {kind: write, value: 3} -> 0, in the state 2, after call 1, call 2"
	calls := []call{write("a", 1, 0, 1), write("a", 2, 2, 3), write("a", 3, 4, 5), read("a", 9, 6, 7)}
	for _, c := range []struct {
		function string
		exits    bool
		want     string
	}{
		{"Step", false, "interrupted while the Spec's Step was stuck " + place},
		{"Step", true, "the Spec's Step ended its goroutine " + place},
		{"Internal", false, "interrupted while the Spec's Internal was stuck in the state 3, after call 1, call 2"},
		{"Internal", true, "the Spec's Internal ended its goroutine in the state 3"},
		{"DescribeCall", false, "interrupted while the Spec's DescribeCall was stuck"},
		{"DescribeCall", true, "the Spec's DescribeCall ended its goroutine"},
	} {
		ctx, cancel := context.WithCancel(t.Context())
		trap := func(function string, sprung bool) {
			switch {
			case function != c.function || !sprung:
			case c.exits:
				runtime.Goexit()
			default:
				cancel()
				<-t.Context().Done()
			}
		}
		spec := register()
		spec.Step = func(s int, c call) []int { trap("Step", c.In.value == 3); return register().Step(s, c) }
		spec.Internal = func(s int) []int { trap("Internal", s == 3); return nil }
		spec.DescribeCall = func(call) string { trap("DescribeCall", true); return "" }
		r, err := history.Check(ctx, spec, calls, history.Options{})
		if err != nil || (r.Verdict == history.Error) != c.exits || (r.Verdict == history.Undecided) == c.exits || !strings.HasPrefix(r.Reason, c.want) {
			t.Fatalf("%+v: got %+v, %v", c, r, err)
		}
		if page := pageOf(t, r); !strings.Contains(page, c.function) {
			t.Errorf("%+v: the page does not name the function", c)
		}
		cancel()
	}
}

func TestATimelineEndsWithTheContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	spec, drawing := register(), false
	spec.Step = func(s int, c call) []int {
		if drawing {
			cancel()
			<-t.Context().Done()
		}
		return register().Step(s, c)
	}
	r, err := history.Check(ctx, spec, chain(3), history.Options{})
	if err != nil {
		t.Fatal(err)
	}
	drawing = true
	if err := r.WriteHTML(io.Discard); err == nil || !strings.Contains(err.Error(), "interrupted while the Spec's Step was stuck") {
		t.Errorf("got %v", err)
	}
}
