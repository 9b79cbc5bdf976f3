package explore_test

import (
	"strings"
	"sync/atomic"
	"testing"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

func TestPanicInAPropertyIsItsErrorAlone(t *testing.T) {
	r := mustCheck(t, countTo(1), explore.Options{},
		invariants.Always("zero", is(0)),
		invariants.Always("divides", func(x *int) bool { return 1 / *x == 1 }))
	wantOutcome(t, r.Properties[0], invariants.Violated, "inc")
	wantPropertyError(t, r.Properties[1], `property "divides" panicked: runtime error: integer divide by zero`, 0)
	if r.Verdict != invariants.Error || !r.Complete {
		t.Errorf("got %+v", r)
	}
}

// sabotages are the ways in which a function can misbehave in one state.
var sabotages = map[string]func(s *lattice){
	"panicked: boom":   func(*lattice) { panic("boom") },
	"edited its state": func(s *lattice) { s.X = 0 },
}

func sabotaged(sabotage func(*lattice), answer bool) func(*lattice) bool {
	return func(s *lattice) bool {
		if *s == deepInside {
			sabotage(s)
		}
		return answer
	}
}

func TestFaultyPropertyIsFoundDeepInASearch(t *testing.T) {
	for reason, sabotage := range sabotages {
		yes, no := sabotaged(sabotage, true), sabotaged(sabotage, false)
		r := mustCheck(t, latticeOf(30), explore.Options{},
			invariants.Always("always", yes),
			invariants.Sometimes("sometimes", no).NotPromised(),
			invariants.AlwaysPossible("possible", yes),
			invariants.LeadsTo("leads", func(*lattice) bool { return true }, yes),
			invariants.Step("after", func(_ *lattice, _ string, after *lattice) bool { return yes(after) }),
			invariants.Step("before", func(before *lattice, _ string, _ *lattice) bool { return yes(before) }),
			invariants.Step("innocent", func(a *lattice, _ string, b *lattice) bool { return b.X+b.Y+b.Z == a.X+a.Y+a.Z+1 }))
		for i, steps := range []int{45, 45, 45, 45, 45, 46} {
			o := r.Properties[i]
			wantPropertyError(t, o, `property "`+o.Name+`" `+reason, steps)
		}
		wantOutcome(t, r.Properties[6], invariants.Proved)
		if r.States != 27_000 {
			t.Errorf("%d states, want 27000", r.States)
		}
	}
}

func TestFaultyActionStopsTheSearch(t *testing.T) {
	fine := invariants.Always("fine", func(*lattice) bool { return true })
	with := func(a model.Action[lattice]) *explore.Result {
		m := latticeOf(30)
		m.Actions = append(m.Actions, a)
		return mustCheck(t, m, explore.Options{}, fine)
	}
	for reason, sabotage := range sabotages {
		r := with(model.Action[lattice]{Name: "bad", When: sabotaged(sabotage, false), Do: func(*lattice) {}})
		wantFailure(t, r, `When of action "bad" `+reason, 45)
		wantOutcome(t, r.Properties[0], invariants.Undecided)
	}
	boom := sabotaged(sabotages["panicked: boom"], true)
	wantFailure(t, with(model.Action[lattice]{Name: "bad", Do: func(s *lattice) { boom(s) }}), `Do of action "bad" panicked: boom`, 45)
}

func TestPanicThatDoesNotRepeatIsStillAnError(t *testing.T) {
	var once atomic.Bool
	flaky := sabotaged(func(*lattice) {
		if !once.Swap(true) {
			panic("boom")
		}
	}, true)
	r := checkOnce(t, latticeOf(30), explore.Options{}, invariants.Always("flaky", flaky))
	if r.Verdict != invariants.Error || !strings.Contains(asJSON(t, r), "boom") {
		t.Errorf("got %s", asJSON(t, r))
	}
}

func TestNondeterminismIsAnError(t *testing.T) {
	var calls atomic.Int64
	m := countTo(3)
	m.Actions[0].Do = func(x *int) { *x += int(calls.Add(1) % 2) }
	wantFailure(t, checkOnce(t, m, explore.Options{}), `Do of action "inc" is not deterministic`, 0)

	m = countTo(3)
	m.Actions[0].When = func(*int) bool { return calls.Add(1)%2 == 0 }
	wantFailure(t, checkOnce(t, m, explore.Options{}), `When of action "inc" is not deterministic`, 0)
}

func TestTraceThatDoesNotReplayIsAnError(t *testing.T) {
	var once atomic.Bool
	r := checkOnce(t, countTo(3), explore.Options{}, invariants.Always("fickle", func(x *int) bool { return *x != 2 || once.Swap(true) }))
	wantPropertyError(t, r.Properties[0], "does not replay", 2)
}

func TestStatePropertyThatReadsAnEffectIsAnError(t *testing.T) {
	type account struct {
		Day int
		Fee int `model:"effect"`
	}
	m := model.Machine[account]{Init: []account{{}}, Actions: []model.Action[account]{
		{Name: "wait", When: func(s *account) bool { return s.Day < 2000 }, Do: func(s *account) { s.Day++ }},
		{Name: "charge", When: func(s *account) bool { return s.Day == 1001 }, Do: func(s *account) { s.Fee = 5 }},
	}}
	r := mustCheck(t, m, explore.Options{},
		invariants.Always("free", func(s *account) bool { return s.Fee == 0 }),
		invariants.Sometimes("charged", func(s *account) bool { return s.Fee > 0 }),
		invariants.Always("in time", func(s *account) bool { return s.Day <= 2000 }))
	wantPropertyError(t, r.Properties[0], "depends on an effect", 1002)
	wantPropertyError(t, r.Properties[1], "depends on an effect", 1002)
	wantOutcome(t, r.Properties[2], invariants.Proved)
}
