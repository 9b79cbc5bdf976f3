package explore_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

func TestOneRunDecidesEveryProperty(t *testing.T) {
	r := mustCheck(t, countTo(3), explore.Options{},
		invariants.Always("a", isNot(0)),
		invariants.Always("b", isNot(2)),
		invariants.Always("c", func(x *int) bool { return *x <= 3 }),
		invariants.NoDeadlock("legal end", is(3)),
		invariants.NoDeadlock[int]("no end", nil),
		invariants.Sometimes("two", is(2)),
		invariants.Sometimes("four", is(4)),
		invariants.Step("never to three", func(_ *int, _ string, after *int) bool { return *after != 3 }),
		invariants.SometimesStep("from one", func(before *int, action string, _ *int) bool { return *before == 1 && action == "inc" }),
		invariants.AlwaysPossible("end", is(3)),
		invariants.AlwaysPossible("back to one", is(1)),
		invariants.Always("sampled", isNot(9)).OnSamples("four numbers"),
	)
	if r.Verdict != invariants.Violated || !r.Complete || r.States != 4 || r.Transitions != 3 || r.Depth != 3 {
		t.Errorf("got %+v", r)
	}
	for i, want := range []struct {
		verdict invariants.Verdict
		steps   int
	}{
		{invariants.Violated, 0}, {invariants.Violated, 2}, {invariants.Proved, 0}, {invariants.Proved, 0},
		{invariants.Violated, 3}, {invariants.Proved, 2}, {invariants.Violated, 0}, {invariants.Violated, 3},
		{invariants.Proved, 2}, {invariants.Proved, 0}, {invariants.Violated, 2}, {invariants.Tested, 0},
	} {
		wantOutcome(t, r.Properties[i], want.verdict, incs(want.steps)...)
	}
}

func TestRemarkFailsNothing(t *testing.T) {
	r := mustCheck(t, countTo(3), explore.Options{FailFast: true}, invariants.Always("remark", isNot(1)).NotPromised())
	wantOutcome(t, r.Properties[0], invariants.Violated, "inc")
	if r.Verdict != invariants.Proved || !r.Complete {
		t.Errorf("got %+v, want a complete proof", r)
	}
}

func TestTraceIsTheFirstOfTheShortest(t *testing.T) {
	m := model.Machine[byte]{Init: []byte{'s'}}
	for _, edge := range strings.Fields("sb bc cd d! sa a! se e!") {
		m.Actions = append(m.Actions, model.Action[byte]{
			Name: edge,
			When: func(s *byte) bool { return *s == edge[0] },
			Do: func(s *byte) {
				if *s == 'a' || *s == 'e' {
					time.Sleep(rand.N(300 * time.Microsecond))
				}
				*s = edge[1]
			},
		})
	}
	good := invariants.Always("good", func(s *byte) bool { return *s != '!' })
	want := checkOnce(t, m, explore.Options{Workers: 1}, good)
	wantOutcome(t, want.Properties[0], invariants.Violated, "sa", "a!")
	for _, workers := range []int{1, 2, 16} {
		t.Run(fmt.Sprint(workers), func(t *testing.T) {
			t.Parallel()
			for range 100 {
				if got := checkOnce(t, m, explore.Options{Workers: workers}, good); asJSON(t, got) != asJSON(t, want) {
					t.Fatalf("got %s, want %s", asJSON(t, got), asJSON(t, want))
				}
			}
		})
	}
}

func TestTraceStartsAtTheFirstNearestInitialState(t *testing.T) {
	m := countTo(9)
	m.Init = []int{0, 0, 5, 3, 5}
	r := mustCheck(t, m, explore.Options{}, invariants.Always("not six", isNot(6)))
	if o := r.Properties[0]; o.Trace.Init != 2 || len(o.Trace.Steps) != 1 || r.States != 10 || r.Depth != 4 {
		t.Errorf("got %+v and %+v", r, o.Trace)
	}
}

func TestStepPropertiesSeeEffectsOfSelfLoops(t *testing.T) {
	type till struct {
		Open bool
		Rang int `model:"effect"`
	}
	m := model.Machine[till]{Init: []till{{Rang: 7}}, Actions: []model.Action[till]{
		{Name: "open", Do: func(s *till) { s.Open = true }},
		{Name: "ring", When: func(s *till) bool { return s.Open }, Do: func(s *till) { s.Rang++ }},
		{Name: "never", When: func(s *till) bool { return s.Rang != 0 }, Do: func(*till) {}},
	}}
	r := mustCheck(t, m, explore.Options{},
		invariants.Step("silent", func(_ *till, _ string, after *till) bool { return after.Rang == 0 }),
		invariants.Step("starts at zero", func(before *till, _ string, after *till) bool { return before.Rang == 0 && after.Rang <= 1 }))
	wantOutcome(t, r.Properties[0], invariants.Violated, "open", "ring")
	wantOutcome(t, r.Properties[1], invariants.Proved)
	if r.States != 2 || r.Transitions != 3 || !slices.Equal(r.Unfired, []string{"never"}) {
		t.Errorf("got %+v", r)
	}
}

func TestAlwaysPossibleFollowsEdgesToEarlierStates(t *testing.T) {
	const last = 100_000
	m := countTo(last)
	m.Actions = append(m.Actions, model.Action[int]{Name: "dec", When: func(x *int) bool { return *x > 0 && *x < last }, Do: func(x *int) { *x-- }})
	r := checkOnce(t, m, explore.Options{}, invariants.AlwaysPossible("home", is(0)), invariants.AlwaysPossible("end", is(last)))
	wantOutcome(t, r.Properties[0], invariants.Violated, incs(last)...)
	wantOutcome(t, r.Properties[1], invariants.Proved)
}

func TestLeadsToGivesALasso(t *testing.T) {
	m := countTo(2)
	m.Actions[0].Fair = model.Weak("inc")
	m.Actions = append(m.Actions, model.Action[int]{Name: "back", When: is(2), Do: func(x *int) { *x = 1 }, Fair: model.Weak("back")})
	r := mustCheck(t, m, explore.Options{}, invariants.LeadsTo("up", is(0), is(2)), invariants.LeadsTo("home", is(1), is(0)))
	wantOutcome(t, r.Properties[0], invariants.Proved)
	wantOutcome(t, r.Properties[1], invariants.Violated, "inc", "inc", "back")
	if loop := r.Properties[1].Trace.Loop; loop == nil || *loop != 1 {
		t.Errorf("the loop starts at %v, want 1", loop)
	}
}

func TestVisitSeesEachStateOnceInOrder(t *testing.T) {
	var seen []*lattice
	r, err := explore.Visit(t.Context(), latticeOf(20), nil, explore.Options{Workers: 4}, func(s *lattice) { seen = append(seen, s) })
	if err != nil {
		t.Fatal(err)
	}
	distinct := map[lattice]bool{}
	for _, s := range seen {
		distinct[*s] = true
	}
	byDepth := func(a, b *lattice) int { return a.X + a.Y + a.Z - b.X - b.Y - b.Z }
	if r.States != 8000 || len(seen) != 8000 || len(distinct) != 8000 || !slices.IsSortedFunc(seen, byDepth) {
		t.Errorf("%d states, %d calls, %d distinct; want 8000 of each, by depth", r.States, len(seen), len(distinct))
	}
}

func TestCheckRefusesWhatItCannotStart(t *testing.T) {
	ok, always := countTo(1), invariants.Always("p", is(0))
	with := func(a model.Action[int]) model.Machine[int] {
		return model.Machine[int]{Init: ok.Init, Actions: append(slices.Clone(ok.Actions), a)}
	}
	for want, c := range map[string]struct {
		m     model.Machine[int]
		props []invariants.Property[int]
		o     explore.Options
	}{
		"no initial state":              {},
		`two actions are named "inc"`:   {m: with(ok.Actions[0])},
		"action 1 has no name":          {m: with(model.Action[int]{})},
		`action "idle" has no Do`:       {m: with(model.Action[int]{Name: "idle"})},
		"symmetry 0 is nil":             {m: model.Machine[int]{Init: ok.Init, Symmetries: []func(*int){nil}}},
		`two properties are named "p"`:  {m: ok, props: []invariants.Property[int]{always, always}},
		"property 0 is empty":           {m: ok, props: make([]invariants.Property[int], 1)},
		`"p" was given a nil function`:  {m: ok, props: []invariants.Property[int]{invariants.Always[int]("p", nil)}},
		`"to" was given a nil function`: {m: ok, props: []invariants.Property[int]{invariants.LeadsTo("to", is(0), nil)}},
		"cannot be negative":            {m: ok, o: explore.Options{MaxDepth: -1}},
	} {
		if _, err := explore.Check(t.Context(), c.m, c.props, c.o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error about %q", err, want)
		}
	}
	type hooked struct{ Inner struct{ Hook func() } }
	_, err := explore.Check(t.Context(), model.Machine[hooked]{Init: make([]hooked, 1)}, nil, explore.Options{})
	if err == nil || !strings.Contains(err.Error(), "Inner.Hook") {
		t.Errorf("got %v, want the path to the func", err)
	}
}
