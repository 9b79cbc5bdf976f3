package explore_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/traces/scenario"
)

// mustCheck runs a search on 1, 2 and 8 workers, requires the same result from
// each, and returns it.
func mustCheck[S any](t *testing.T, m model.Machine[S], o explore.Options, props ...invariants.Property[S]) *explore.Result {
	t.Helper()
	var first *explore.Result
	for _, o.Workers = range []int{1, 2, 8} {
		r := checkOnce(t, m, o, props...)
		if first == nil {
			first = r
		} else if got, want := asJSON(t, r), asJSON(t, first); got != want {
			t.Fatalf("%d workers gave\n%s\nbut one gave\n%s", o.Workers, got, want)
		}
	}
	return first
}

func checkOnce[S any](t *testing.T, m model.Machine[S], o explore.Options, props ...invariants.Property[S]) *explore.Result {
	t.Helper()
	r, err := explore.Check(t.Context(), m, props, o)
	if err != nil {
		t.Fatal(err)
	}
	if len(r.Properties) != len(props) {
		t.Fatalf("%d properties have %d outcomes", len(props), len(r.Properties))
	}
	return r
}

func asJSON(t *testing.T, r *explore.Result) string {
	t.Helper()
	text, err := json.Marshal(r)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// wantOutcome checks a verdict and, if there is a trace, its actions.
func wantOutcome(t *testing.T, o explore.Outcome, verdict invariants.Verdict, actions ...string) {
	t.Helper()
	var got []string
	if o.Trace != nil {
		got = o.Trace.Actions()
	}
	if o.Verdict != verdict || !slices.Equal(got, actions) {
		t.Errorf("%s: %v (%s) by %q, want %v by %q", o.Name, o.Verdict, o.Reason, got, verdict, actions)
	}
}

func wantFailure(t *testing.T, r *explore.Result, message string, steps int) {
	t.Helper()
	if r.Verdict != invariants.Error || r.Complete || r.Failure == nil || r.Failure.Trace == nil {
		t.Fatalf("got %+v, want a failure with a trace", r)
	}
	if f := r.Failure; !strings.Contains(f.Message, message) || len(f.Trace.Steps) != steps {
		t.Errorf("failure %q after %d steps, want %q after %d", f.Message, len(f.Trace.Steps), message, steps)
	}
}

func wantPropertyError(t *testing.T, o explore.Outcome, reason string, steps int) {
	t.Helper()
	if o.Verdict != invariants.Error || !strings.Contains(o.Reason, reason) || o.Trace == nil || len(o.Trace.Steps) != steps {
		t.Errorf("got %v (%s) with trace %+v, want an error about %q after %d steps", o.Verdict, o.Reason, o.Trace, reason, steps)
	}
}

// countTo counts from 0 to last, and stops there.
func countTo(last int) model.Machine[int] {
	return model.Machine[int]{Init: []int{0}, Actions: []model.Action[int]{
		{Name: "inc", When: func(x *int) bool { return *x < last }, Do: func(x *int) { *x++ }},
	}}
}

func incs(n int) []string { return slices.Repeat([]string{"inc"}, n) }

func isNot(n int) func(*int) bool { return func(x *int) bool { return *x != n } }

func is(n int) func(*int) bool { return func(x *int) bool { return *x == n } }

// A lattice is a walk on a cube, wide enough to keep several workers busy.
type lattice struct{ X, Y, Z int }

func latticeOf(side int) model.Machine[lattice] {
	return model.Machine[lattice]{Init: []lattice{{}}, Actions: []model.Action[lattice]{
		{Name: "x", When: func(s *lattice) bool { return s.X < side-1 }, Do: func(s *lattice) { s.X++ }},
		{Name: "y", When: func(s *lattice) bool { return s.Y < side-1 }, Do: func(s *lattice) { s.Y++ }},
		{Name: "z", When: func(s *lattice) bool { return s.Z < side-1 }, Do: func(s *lattice) { s.Z++ }},
	}}
}

// deepInside is a state of latticeOf(30) that is 45 steps from the start.
var deepInside = lattice{14, 15, 16}

// wantScenario runs a scenario, which must pass if want is empty, and otherwise end in an error that has it.
func wantScenario[S any](t *testing.T, m model.Machine[S], text, want string) {
	t.Helper()
	sc, err := scenario.Parse("s", text)
	if err != nil {
		t.Fatal(err)
	}
	session, err := scenario.Start(sc, m, nil)
	if err != nil {
		t.Fatal(err)
	}
	if err := session.Run(t.Context(), sc); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
		t.Errorf("%q: got %v, want %q", text, err, want)
	}
}
