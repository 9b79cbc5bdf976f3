package naive_test

import (
	"context"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/subject/naive"
	"github.com/latebrake-tools/modelcheck/internal/testkit/tooltest"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/traces"
)

// TestMain makes the random tests repeat. -rapid.seed and -rapid.checks still override.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// agree fails unless the search, on any number of workers, has the naive one's
// result and visits the naive one's states in the naive one's order.
func agree[S any](t *rapid.T, p plan, b body[S], o explore.Options) *explore.Result {
	m, props := machineOf(p, b), propertiesOf(p, b)
	var want []int
	slow, err := naive.Visit(context.Background(), m, props, o, func(s *S) { want = append(want, b.node(s)) })
	if err != nil {
		t.Fatal(err)
	}
	replays(t, m, props, slow)
	for _, o.Workers = range []int{1, 2, 8} {
		var got []int
		fast, err := explore.Visit(context.Background(), m, props, o, func(s *S) { got = append(got, b.node(s)) })
		if err != nil {
			t.Fatal(err)
		}
		if found := differences(fast, slow); len(found) > 0 {
			t.Fatalf("%+v under %+v:\n%s", p, o, strings.Join(found, "\n"))
		}
		if fast.Failure == nil && !slices.Equal(got, want) {
			t.Fatalf("%+v under %+v: visited %v, want %v", p, o, got, want)
		}
		if fast.Failure != nil && !slices.Equal(fast.Failure.Trace.Actions(), slow.Failure.Trace.Actions()) {
			t.Fatalf("%+v under %+v: failed after %v, want %v", p, o, fast.Failure.Trace.Actions(), slow.Failure.Trace.Actions())
		}
		replays(t, m, props, fast)
	}
	return slow
}

// replays fails unless each counterexample and witness shows, on the plain
// machine, what it is said to. For a lasso that includes being fair.
func replays[S any](t rapid.TB, m model.Machine[S], props []invariants.Property[S], r *explore.Result) {
	for i, o := range r.Properties {
		if o.Trace == nil || o.Verdict == invariants.Error || r.Failure != nil {
			continue
		}
		again, err := traces.Replay(o.Trace, m, props[i:i+1])
		if err != nil {
			t.Fatal(err)
		}
		if o.Kind == invariants.KindAlwaysPossible && again.Status == traces.NeedsSearch {
			continue
		}
		if again.Status != traces.Reproduced || again.Difference != nil || len(again.Trace.Steps) != len(o.Trace.Steps) {
			t.Fatalf("%s: %v does not replay: %s", o.Name, o.Trace.Actions(), again.Reason)
		}
	}
}

func drawLimits(t *rapid.T) explore.Options {
	return explore.Options{
		MaxDepth:  rapid.SampledFrom([]int{0, 1, 2, 3, 6, 12}).Draw(t, "depth"),
		MaxStates: rapid.SampledFrom([]int64{0, 0, 1, 2, 5, 12, 700}).Draw(t, "states"),
		FailFast:  rapid.Bool().Draw(t, "fail fast"),
	}
}

// tally counts verdicts by kind, and fails the test unless each kind was seen
// both to hold and to break: agreement on one answer alone would show little.
func tally(t *testing.T, kinds []invariants.Kind) func(*explore.Result) {
	passed, broken := map[invariants.Kind]int{}, map[invariants.Kind]int{}
	t.Cleanup(func() {
		for _, kind := range kinds {
			if !t.Failed() && !testing.Short() && (passed[kind] == 0 || broken[kind] == 0) {
				t.Errorf("%s held %d times and broke %d times", kind, passed[kind], broken[kind])
			}
		}
	})
	return func(r *explore.Result) {
		for _, o := range r.Properties {
			if o.Verdict.Passed() {
				passed[o.Kind]++
			} else if o.Verdict == invariants.Violated {
				broken[o.Kind]++
			}
		}
	}
}

func agreeOnRandomMachines[S any](t *testing.T, b body[S], kinds []invariants.Kind, sizes ...int) {
	count := tally(t, kinds)
	rapid.Check(t, func(t *rapid.T) {
		p := drawPlan(t, sizes, kinds)
		count(agree(t, p, b, explore.Options{}))
		agree(t, p, b, drawLimits(t))
	})
}

func TestAgreeOnNarrowStates(t *testing.T) {
	agreeOnRandomMachines(t, narrowBody, kinds, 5, 12, 1, 60, 5000)
}
func TestAgreeOnWideningStates(t *testing.T) {
	agreeOnRandomMachines(t, wideBody, kinds[:7], 12, 100, 3000)
}
func TestAgreeOnMapsAndSlices(t *testing.T) {
	agreeOnRandomMachines(t, richBody, kinds[:7], 12, 5, 30, tooltest.Size(60, 400))
}

func TestAgreeOnFairness(t *testing.T) {
	liveness := slices.DeleteFunc(slices.Clone(kinds), func(k invariants.Kind) bool { return !k.IsLiveness() })
	count := tally(t, liveness)
	rapid.Check(t, func(t *rapid.T) {
		for range 5 {
			p := drawPlan(t, []int{6, 4, 10, 30}, liveness)
			for i := range p.Props {
				p.Props[i].P.Percent = 50
			}
			count(agree(t, p, narrowBody, explore.Options{}))
		}
	})
}

func TestAgreeUnderAConstraint(t *testing.T) {
	count, undecided := tally(t, kinds), 0
	rapid.Check(t, func(t *rapid.T) {
		for range 3 {
			p := drawPlan(t, []int{12, 6, 60, 3000}, kinds)
			p.Outside = drawSubset(t, 20, 1, 5, 60)
			r := agree(t, p, narrowBody, explore.Options{})
			if count(r); r.Verdict == invariants.Undecided {
				undecided++
			}
		}
	})
	if undecided == 0 {
		t.Error("no cut ever left a property undecided")
	}
}

func TestAgreeOnFaultyModels(t *testing.T) {
	errors := 0
	rapid.Check(t, func(t *rapid.T) {
		p := drawPlan(t, []int{12, 60, 3000}, kinds)
		switch rapid.IntRange(0, 2).Draw(t, "fault") {
		case 0:
			p.Actions[0].Panics = drawSubset(t, 1, 20)
		case 1:
			p.Props[0].Kind, p.Props[0].P.Percent, p.Props[0].Panics = invariants.KindAlways, 0, drawSubset(t, 1, 20)
		default:
			p.Props[0].ReadsEffect = true
		}
		if agree(t, p, narrowBody, explore.Options{}).Verdict == invariants.Error {
			errors++
		}
	})
	if errors == 0 {
		t.Error("no fault was ever reached")
	}
}

func TestDifferencesSeesEachPartOfAResult(t *testing.T) {
	result := func() *explore.Result {
		trace := &traces.Trace{Steps: []traces.Step{{Action: "a"}}}
		return &explore.Result{Properties: []explore.Outcome{{Verdict: invariants.Violated, Trace: trace}}}
	}
	for what, edit := range map[string]func(r *explore.Result){
		"verdict:":     func(r *explore.Result) { r.Verdict++ },
		"complete":     func(r *explore.Result) { r.Complete = true },
		"states":       func(r *explore.Result) { r.States++ },
		"transitions":  func(r *explore.Result) { r.Transitions++ },
		"depth":        func(r *explore.Result) { r.Depth++ },
		"actions":      func(r *explore.Result) { r.Unfired = []string{"a"} },
		"empty":        func(r *explore.Result) { r.Vacuity = []explore.Vacuity{{Property: "p"}} },
		"an action":    func(r *explore.Result) { r.Failure = &explore.Failure{} },
		"properties":   func(r *explore.Result) { r.Properties = nil },
		"verdict of":   func(r *explore.Result) { r.Properties[0].Verdict = invariants.Proved },
		"trace of : t": func(r *explore.Result) { r.Properties[0].Trace.Steps[0].Action = "b" },
	} {
		edited := result()
		edit(edited)
		if found := differences(edited, result()); len(found) != 1 || !strings.HasPrefix(found[0], what) {
			t.Errorf("%s: %q", what, found)
		}
	}
}
