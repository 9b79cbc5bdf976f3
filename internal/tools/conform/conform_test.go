package conform

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/invariants"
)

const newCounter = `{"rule":"counter","op":"new","in":{},"out":{"total":0}}` + "\n"

// counter is a suite of one rule: a total that saturates at limit.
func counter(limit int32) Suite {
	var total, n int32
	return NewSuite(&Rule{
		Name: "counter",
		Ops: []Op{
			{Name: New, Do: func() { total = 0 }},
			{Name: "add", In: []Field{Var("n", &n)}, Do: func() { total = min(total+n, limit) }},
		},
		State:      []Field{Var("total", &total)},
		Boundaries: func() []Sequence { return []Sequence{{{Op: New}}} },
		Random: func(r *rand.Rand) Sequence {
			calls := Sequence{{Op: New}}
			for range 40 {
				calls = append(calls, Call{Op: "add", In: []Value{4 * r.Int32N(2)}})
			}
			return calls
		},
	})
}

// inProcess answers with a reference.
type inProcess struct{ rule *Rule }

func (f inProcess) Answer(_ context.Context, _ *Rule, c Call) ([]Value, error) {
	return f.rule.Answer(c), nil
}
func (inProcess) Finish(context.Context) error { return nil }

func TestAnyRuleIsTestedShrunkAndReplayed(t *testing.T) {
	suite, plan := counter(10), Plan{Sequences: 5}
	report, err := suite.CheckLive(t.Context(), inProcess{counter(10).Rules[0]}, plan)
	if calls, _ := report.Totals(); err != nil || report.Verdict != invariants.Tested || calls != 1+5*41 {
		t.Fatalf("the same limit gives %v after %d calls, %v", report.Verdict, calls, err)
	}

	report, err = suite.CheckLive(t.Context(), inProcess{counter(11).Rules[0]}, plan)
	var saved strings.Builder
	if err != nil || report.WriteCalls(&saved) != nil || report.Verdict != invariants.Violated {
		t.Fatalf("another limit gives %v, %v", report.Verdict, err)
	}
	want := newCounter
	for _, total := range []string{"4", "8", "11"} {
		want += `{"rule":"counter","op":"add","in":{"n":4},"out":{"total":` + total + "}}\n"
	}
	if saved.String() != want {
		t.Errorf("shrunk to\n%swant\n%s", &saved, want)
	}

	report, err = suite.CheckFiles(t.Context(), []string{"-"}, strings.NewReader(want), nil)
	atFault := func(m Mismatch) bool { return m.Line == 4 && string(m.Differences[0].Want) == "10" }
	if err != nil || !slices.ContainsFunc(report.Mismatches, atFault) {
		t.Errorf("the saved calls give %+v, %v", report.Mismatches, err)
	}
}
