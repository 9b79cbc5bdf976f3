package explore_test

import (
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

func TestAnEmptyProofSaysSo(t *testing.T) {
	type props = []invariants.Property[int]
	m := countTo(2)
	m.Actions[0].Fair = model.Weak("count")
	empty := invariants.LeadsTo("ends", is(7), is(2))
	for name, c := range map[string]struct {
		props           props
		message         string
		lenient, strict invariants.Verdict
		failures        int
	}{
		"a premise that comes true": {props{invariants.LeadsTo("ends", is(1), is(2))}, "", invariants.Proved, invariants.Proved, 0},
		"one that never does":       {props{empty}, `premise of "ends"`, invariants.Proved, invariants.Violated, 1},
		"beside a violation":        {props{empty, invariants.Always("small", isNot(1))}, `premise of "ends"`, invariants.Violated, invariants.Violated, 1},
		"in a remark":               {props{empty.NotPromised(), invariants.Always("small", isNot(7))}, `premise of "ends"`, invariants.Proved, invariants.Proved, 0},
		"no properties":             {nil, "no properties", invariants.Proved, invariants.Violated, 1},
		"only remarks":              {props{invariants.Always("small", isNot(7)).NotPromised()}, "is promised", invariants.Proved, invariants.Violated, 1},
	} {
		lenient, strict := mustCheck(t, m, explore.Options{}, c.props...), mustCheck(t, m, explore.Options{Strict: true}, c.props...)
		if lenient.Verdict != c.lenient || strict.Verdict != c.strict || len(lenient.StrictFailures) != 0 || len(strict.StrictFailures) != c.failures {
			t.Errorf("%s: %v %q, and under Strict %v %q", name, lenient.Verdict, lenient.StrictFailures, strict.Verdict, strict.StrictFailures)
		}
		if got := lenient.Vacuity; len(got) != min(1, len(c.message)) || len(got) == 1 && !strings.Contains(got[0].Message, c.message) {
			t.Errorf("%s: vacuity %q, want %q", name, got, c.message)
		}
	}
}

func TestAPremiseBeyondALimitIsNotCalledEmpty(t *testing.T) {
	r := mustCheck(t, countTo(9), explore.Options{MaxDepth: 3, Strict: true}, invariants.LeadsTo("ends", is(7), is(9)))
	if r.Verdict != invariants.Undecided || len(r.Vacuity) != 0 {
		t.Errorf("got %v with vacuity %q", r.Verdict, r.Vacuity)
	}
}

func TestAStrictSimulationOfNothingFails(t *testing.T) {
	r, err := explore.Simulate(t.Context(), countTo(2), nil, explore.Simulation{Walks: 1, Strict: true})
	if err != nil || r.Verdict != invariants.Violated || len(r.StrictFailures) != 1 {
		t.Errorf("got %+v, %v", r, err)
	}
}
