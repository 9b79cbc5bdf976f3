// Package exploretest checks a machine in a Go test, and tests real code against it.
//
// [Check] proves a machine's properties, or fails the test with a shortest
// trace. [Violates] keeps a known bug caught. [Conform] drives an implementation
// through the machine's transitions and compares the two after each.
//
// Import it from tests only: it links rapid, which registers flags.
package exploretest

import (
	"cmp"
	"context"
	"strings"
	"testing"
	"time"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/report/plain"
	"github.com/latebrake-tools/modelcheck/traces"
)

// Check searches every state of m, and ends the test unless all of props pass.
// Undecided is no pass. Either way it logs the report, which for a violation
// has the trace. The search stops in time to report before go test's -timeout.
func Check[S any](t testing.TB, m model.Machine[S], props ...invariants.Property[S]) *explore.Result {
	t.Helper()
	return CheckWith(t, explore.Options{}, m, props...)
}

// CheckWith is [Check] with limits, or with Strict, under which an empty proof
// or a storage assumption fails the test and is not merely logged.
func CheckWith[S any](t testing.TB, o explore.Options, m model.Machine[S], props ...invariants.Property[S]) *explore.Result {
	t.Helper()
	if len(props) == 0 {
		t.Fatal("no properties were given, so the check would show nothing")
	}
	r := search(t, o, m, props)
	if !r.Verdict.Passed() {
		t.Fatal(describe(m.Name, r))
	}
	t.Log(describe(m.Name, r))
	return r
}

// Violates ends the test unless m breaks prop, and returns the shortest trace
// that does, or nil for a witness that cannot be reached. Use it on a machine
// with a known bug, to show that the property can fail at all.
func Violates[S any](t testing.TB, m model.Machine[S], prop invariants.Property[S]) *traces.Trace {
	t.Helper()
	r := search(t, explore.Options{FailFast: true}, m, []invariants.Property[S]{prop})
	if r.Properties[0].Verdict != invariants.Violated || r.Failure != nil {
		t.Fatalf("%q should be violated, but:%s", prop.Info().Name, describe(m.Name, r))
	}
	return r.Properties[0].Trace
}

func search[S any](t testing.TB, o explore.Options, m model.Machine[S], props []invariants.Property[S]) *explore.Result {
	t.Helper()
	ctx, cancel := beforeDeadline(t)
	defer cancel()
	r, err := explore.Check(ctx, m, props, o)
	if err != nil {
		t.Fatalf("the machine cannot be checked: %v", err)
	}
	propagateSkip(t)
	return r
}

// propagateSkip ends the test if one of its functions has skipped it. That ended only
// the goroutine on which the function was called.
func propagateSkip(t testing.TB) {
	if t.Skipped() {
		t.SkipNow()
	}
}

// beforeDeadline returns a context that ends in time to report before go test's
// -timeout: with a tenth of the test's time left, or more if that is very little.
func beforeDeadline(t testing.TB) (context.Context, context.CancelFunc) {
	if timed, ok := t.(interface{ Deadline() (time.Time, bool) }); ok {
		if deadline, set := timed.Deadline(); set {
			left := time.Until(deadline)
			return context.WithTimeout(t.Context(), left-max(left/10, min(left/4, time.Second)))
		}
	}
	return context.WithCancel(t.Context())
}

// describe returns the report that the command line would print, on lines of its own.
func describe(name string, r *explore.Result) string {
	name = cmp.Or(name, "the machine")
	whole := &report.Report{Policy: name}
	whole.Add(name, r)
	var text strings.Builder
	_ = plain.Write(&text, whole, plain.Options{}) // a Builder does not fail
	return "\n" + text.String()
}
