package explore_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/traces"
	"github.com/latebrake-tools/modelcheck/traces/scenario"
)

// hop is a fair action between two numbers.
func hop(name string, from, to int) model.Action[int] {
	return model.Action[int]{Name: name, Fair: model.Weak(name), When: func(n *int) bool { return *n == from }, Do: func(n *int) { *n = to }}
}

func among(values ...int) func(*int) bool {
	return func(n *int) bool { return slices.Contains(values, *n) }
}

// The machine goes from 0 to 1, and then between 1 and 2 for ever.
func TestTheKindsOfLiveness(t *testing.T) {
	m := model.Machine[int]{Init: []int{0}, Actions: []model.Action[int]{hop("start", 0, 1), hop("up", 1, 2), hop("down", 2, 1)}}
	r := mustCheck(t, m, explore.Options{},
		invariants.Eventually("begins", among(0)), invariants.Eventually("rises", among(2)), invariants.Eventually("overflows", among(3)),
		invariants.InfinitelyOften("keeps-rising", among(2)), invariants.InfinitelyOften("keeps-beginning", among(0)),
		invariants.EventuallyAlways("has-begun", among(1, 2)), invariants.EventuallyAlways("settles", among(0, 1)))
	for i, actions := range [][]string{nil, nil, {"start", "up", "down"}, nil, {"start", "up", "down"}, nil, {"start", "up", "down", "up"}} {
		wantOutcome(t, r.Properties[i], map[bool]invariants.Verdict{true: invariants.Proved, false: invariants.Violated}[actions == nil], actions...)
	}
	if got := r.Properties[6].Trace.Summary; !strings.Contains(got, "false at step 2") || r.Assumptions[0].Value != "start, up, down" {
		t.Errorf("the summary is %q, under %v", got, r.Assumptions)
	}
}

// endless can go round between 0 and 1 for ever, or count up without end.
func endless() model.Machine[int] {
	return model.Machine[int]{Init: []int{0}, Actions: []model.Action[int]{
		hop("up", 0, 1), hop("down", 1, 0),
		{Name: "count", Fair: model.Weak("count"), When: func(n *int) bool { return *n > 0 }, Do: func(n *int) { *n++ }},
	}}
}

func TestASearchThatIsCutShortReportsOnlyRealLoops(t *testing.T) {
	props := []invariants.Property[int]{
		invariants.Eventually("leaves", among(2)),
		// It holds, though each last state of a search would look like an end.
		invariants.InfinitelyOften("goes-on", func(n *int) bool { return *n%7 == 0 }),
	}
	constrained := endless()
	constrained.Constraint = func(n *int) bool { return *n < 5 }
	results := []*explore.Result{
		mustCheck(t, endless(), explore.Options{MaxStates: 5}, props...), mustCheck(t, endless(), explore.Options{MaxDepth: 3}, props...),
		mustCheck(t, constrained, explore.Options{}, props...),
	}
	ctx, cancel := context.WithCancel(t.Context())
	interrupted, err := explore.Check(ctx, endless(), append(props, invariants.Always("interrupts", func(n *int) bool {
		if *n == 100 {
			cancel()
		}
		return true
	})), explore.Options{Workers: 1})
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range append(results, interrupted) {
		wantOutcome(t, r.Properties[0], invariants.Violated, "up", "down")
		wantOutcome(t, r.Properties[1], invariants.Undecided)
	}
}

func TestAStateOutsideTheConstraintIsCheckedButNotCounted(t *testing.T) {
	m := endless()
	m.Constraint = func(n *int) bool { return *n < 3 }
	r := mustCheck(t, m, explore.Options{},
		invariants.Always("small", func(n *int) bool { return *n < 3 }), invariants.Always("not-huge", func(n *int) bool { return *n < 4 }),
		invariants.NoDeadlock[int]("moves", nil), invariants.AlwaysPossible("returns", among(0)))
	wantOutcome(t, r.Properties[0], invariants.Violated, "up", "count", "count")
	wantOutcome(t, r.Properties[1], invariants.Proved)
	wantOutcome(t, r.Properties[2], invariants.Proved)
	wantOutcome(t, r.Properties[3], invariants.Undecided)
	if a := r.Assumptions; r.States != 3 || r.Depth != 2 || !r.Complete || len(a) != 1 || a[0].Name != "constraint" || !strings.HasPrefix(a[0].Value, "cut 1 ") {
		t.Errorf("got %+v", r)
	}

	walked, err := explore.Simulate(t.Context(), m, []invariants.Property[int]{invariants.Always("not-huge", func(n *int) bool { return *n < 4 }), invariants.NoDeadlock[int]("moves", nil)},
		explore.Simulation{Walks: 20})
	if err != nil || walked.Verdict != invariants.Undecided {
		t.Errorf("walks give %+v, %v", walked, err)
	}

	m.Actions, m.Constraint = m.Actions[:2], among(0, 1)
	wantOutcome(t, mustCheck(t, m, explore.Options{}, invariants.InfinitelyOften("returns", among(0))).Properties[0], invariants.Proved)

	m.Constraint = func(n *int) bool { return []bool{true}[*n] }
	wantFailure(t, mustCheck(t, m, explore.Options{}), "Constraint", 1)
}

func TestRefines(t *testing.T) {
	type clock struct{ Hour, Minute int }
	type hours struct{ Hour int }
	abstract := model.Machine[hours]{Name: "hours", Init: []hours{{0}}, Actions: []model.Action[hours]{{Name: "strike", Do: func(h *hours) { h.Hour = (h.Hour + 1) % 3 }}}}
	refines := invariants.Refines("is-a-clock", abstract, func(c *clock) hours { return hours{c.Hour} })
	concrete := func(stride int, inits ...clock) model.Machine[clock] {
		return model.Machine[clock]{Init: inits, Actions: []model.Action[clock]{{Name: "tick", Do: func(c *clock) {
			if c.Minute = (c.Minute + 1) % 2; c.Minute == 0 {
				c.Hour = (c.Hour + stride) % 3
			}
		}}}}
	}
	wantOutcome(t, mustCheck(t, concrete(1, clock{}), explore.Options{}, refines).Properties[0], invariants.Proved)

	skips := mustCheck(t, concrete(2, clock{}), explore.Options{}, refines).Properties[0]
	if wantOutcome(t, skips, invariants.Violated, "tick", "tick"); !strings.Contains(skips.Trace.Summary, "changes Hour from 0 to 2. No action of hours") {
		t.Errorf("the summary is %q", skips.Trace.Summary)
	}
	late := mustCheck(t, concrete(1, clock{}, clock{Hour: 1}), explore.Options{}, refines).Properties[0]
	if wantOutcome(t, late, invariants.Violated); late.Trace.Init != 1 || !strings.Contains(late.Trace.Summary, "has Hour = 1, which no initial state") {
		t.Errorf("it starts in %d, with the summary %q", late.Trace.Init, late.Trace.Summary)
	}

	opaque := invariants.Refines("opaque", model.Machine[func()]{}, func(*clock) func() { return nil })
	wantOutcome(t, mustCheck(t, concrete(1, clock{}), explore.Options{}, opaque).Properties[0], invariants.Error)
}

func TestRefinesRefusesAnAbstractMachineThatItCannotRun(t *testing.T) {
	type abstract struct {
		N   int
		Err error
	}
	inc := func(a *abstract) { a.N++ }
	for reason, c := range map[string]struct {
		action model.Action[abstract]
		err    error
	}{
		"edited its state": {action: model.Action[abstract]{Name: "inc", When: func(a *abstract) bool { a.N++; return true }, Do: func(*abstract) {}}},
		"with a pointer":   {model.Action[abstract]{Name: "inc", When: func(a *abstract) bool { return a.Err != errFull }, Do: inc}, errFull},
		"has no Do":        {action: model.Action[abstract]{Name: "inc"}},
	} {
		spec := model.Machine[abstract]{Init: []abstract{{Err: c.err}}, Actions: []model.Action[abstract]{c.action}}
		r := mustCheck(t, countTo(2), explore.Options{}, invariants.Refines("refines", spec, func(x *int) abstract { return abstract{*x, c.err} }))
		if o := r.Properties[0]; o.Verdict != invariants.Error || !strings.Contains(o.Reason, reason) {
			t.Errorf("got %v (%s), want an error about %q", o.Verdict, o.Reason, reason)
		}
	}
}

func TestNothingIsClaimedOfWhatLiesOutsideTheConstraint(t *testing.T) {
	m, props := countTo(5), []invariants.Property[int]{invariants.Always("small", isNot(4))}
	saved := mustCheck(t, m, explore.Options{}, props...).Properties[0].Trace
	m.Constraint = func(x *int) bool { return *x < 1 }
	if again, err := traces.Replay(saved, m, props); err != nil || again.Status != traces.NeedsSearch {
		t.Errorf("replay: %+v, %v", again, err)
	}
	for text, want := range map[string]string{"inc\nexpect disabled inc": "Constraint", "inc\nexpect disabled dec": "unknown action"} {
		sc, _ := scenario.Parse("s", text)
		session, _ := scenario.Start(sc, m, props)
		if err := session.Run(t.Context(), sc); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", text, err)
		}
	}
	m.Constraint = func(x *int) bool { return *x > 0 }
	if r := mustCheck(t, m, explore.Options{Strict: true}, props...); r.Verdict != invariants.Violated || len(r.Vacuity) != 1 {
		t.Errorf("with no state inside: %+v", r)
	}
}
