package history_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/traces/history"
)

// keyed is a call on one of three registers.
type keyed struct {
	op
	key int
}

func stepKeyed(value int, c history.Call[keyed, int]) []int {
	return register().Step(value, call{In: c.In.op, Out: c.Out, Pending: c.Pending})
}

func byKey() history.Spec[int, keyed, int] {
	return history.Spec[int, keyed, int]{Init: []int{0}, Step: stepKeyed, Partition: func(c history.Call[keyed, int]) string { return fmt.Sprint(c.In.key) }}
}

func TestPartitionAgreesWithOneStateForAllKeys(t *testing.T) {
	whole := history.Spec[[3]int, keyed, int]{Init: [][3]int{{}}, Step: func(s [3]int, c history.Call[keyed, int]) (next [][3]int) {
		for _, s[c.In.key] = range stepKeyed(s[c.In.key], c) {
			next = append(next, s)
		}
		return next
	}}
	seen, random := map[history.Verdict]int{}, rand.New(rand.NewPCG(1, 2))
	for range 500 {
		calls, times := make([]history.Call[keyed, int], 8), random.Perm(16)
		for i := range calls {
			in := keyed{op{[]string{"write", "read", "bump"}[random.IntN(3)], random.IntN(2)}, random.IntN(3)}
			a, b := int64(times[2*i]), int64(times[2*i+1])
			calls[i] = history.Call[keyed, int]{In: in, Out: random.IntN(2), Start: min(a, b), End: max(a, b), Pending: random.IntN(8) == 0}
		}
		got, err := history.Check(t.Context(), byKey(), calls, history.Options{})
		want, errWhole := history.Check(t.Context(), whole, calls, history.Options{})
		if err != nil || errWhole != nil || got.Verdict != want.Verdict || got.Culprit != want.Culprit || got.Reason != want.Reason {
			t.Fatalf("%+v:\nby key %+v, %v\nwhole  %+v, %v", calls, got, err, want, errWhole)
		}
		if seen[got.Verdict]++; seen[got.Verdict] == 1 && got.WriteHTML(io.Discard) != nil {
			t.Errorf("a %v result has no timeline", got.Verdict)
		}
	}
	if seen[history.Legal] == 0 || seen[history.Illegal] == 0 {
		t.Errorf("the verdicts were %v", seen)
	}
}

func TestAPartitionThatPanicsIsAnError(t *testing.T) {
	spec := byKey()
	spec.Partition = func(c history.Call[keyed, int]) string { return []string{"a"}[c.In.key] }
	r, err := history.Check(t.Context(), spec, []history.Call[keyed, int]{{}, {In: keyed{key: 1}}}, history.Options{})
	if err != nil || r.Verdict != history.Error || r.Culprit != 1 || !strings.Contains(r.Reason, "Partition of call 2") {
		t.Errorf("got %+v, %v", r, err)
	}
}
