package explore_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

// A ledger has one of each thing that storing could change.
type ledger struct {
	Turn, Clock int
	Seen        bool
	Log, Msg    []int
	Open, Copy  map[int]int
	Owner       *int
	Inner       struct{ Lists map[int][]int }
	At          time.Time
	Said        []int `model:"effect"`
}

func newLedger() ledger {
	l := ledger{Log: []int{1, 2}, Open: map[int]int{1: 1}, Copy: map[int]int{}}
	l.Inner.Lists = map[int][]int{}
	return l
}

// script returns a machine that takes the steps "first", "second" and so on.
func script(init ledger, steps ...func(*ledger)) model.Machine[ledger] {
	m := model.Machine[ledger]{Init: []ledger{init}}
	for i, step := range steps {
		m.Actions = append(m.Actions, model.Action[ledger]{
			Name: []string{"first", "second", "third"}[i],
			When: func(s *ledger) bool { return s.Turn == i },
			Do:   func(s *ledger) { s.Turn++; step(s) },
		})
	}
	return m
}

var unseen = invariants.Always("unseen", func(s *ledger) bool { return !s.Seen })

func TestWhatStoringHidesIsAnAssumption(t *testing.T) {
	type steps = []func(*ledger)
	admin, defaults, epoch := 9, []int{1, 2}, time.Unix(0, 0).In(time.FixedZone("east", 3600))
	idle := func(*ledger) {}
	for _, c := range []struct {
		value, meaning string
		steps          steps
	}{
		{`Log and Msg after action "first"`, `shares memory with Msg`, steps{
			func(s *ledger) { s.Msg = s.Log[1:] }, idle, func(s *ledger) { s.Log[1] = 7 }}},
		{`Copy and Open after action "second"`, `Do of action "third"`, steps{
			idle, func(s *ledger) { s.Copy = s.Open }, func(s *ledger) { delete(s.Open, 1) }}},
		{`Log and Owner after action "first"`, "shares memory", steps{
			func(s *ledger) { s.Owner = &s.Log[1] }, func(s *ledger) { *s.Owner = 7 }}},
		{`Clock and Owner after action "first"`, "shares memory", steps{
			func(s *ledger) { s.Owner = &s.Clock }, func(s *ledger) { s.Clock++ }}},
		{`Inner.Lists after action "first"`, "another part of itself", steps{
			func(s *ledger) { s.Inner.Lists[0] = []int{1}; s.Inner.Lists[1] = s.Inner.Lists[0] }, func(s *ledger) { s.Inner.Lists[0][0]++ }}},
		{`Open after action "first"`, "nil map", steps{
			func(s *ledger) { s.Open, s.Msg = nil, []int{} }, func(s *ledger) { s.Open[1] = 1 }}},
		{`Msg after action "first"`, "empty slice", steps{
			func(s *ledger) { s.Open, s.Msg = nil, []int{} }, func(s *ledger) { s.Seen = s.Msg != nil }}},
		{`Log after action "first"`, "spare capacity", steps{
			func(s *ledger) { s.Log = s.Log[:1] }, func(s *ledger) { s.Msg, s.Log = append(s.Log, 7), append(s.Log, 8) }}},
		{`Owner after action "first"`, "outside the state", steps{
			func(s *ledger) { s.Owner = &admin }, idle, func(s *ledger) { s.Seen = s.Owner == &admin }}},
		{`Owner after action "first"`, "outside the state", steps{
			func(s *ledger) { s.Owner = &admin }, func(s *ledger) {
				if s.Owner == &admin {
					*s.Owner = 0
				}
			}}},
		{`Msg after action "first"`, "outside the state", steps{
			func(s *ledger) { s.Msg = defaults }, func(s *ledger) { s.Msg[0]++ }}},
		{`At after action "first"`, "time zone", steps{
			func(s *ledger) { s.At = epoch }, func(s *ledger) { s.Seen = s.At == epoch }}},
	} {
		m := script(newLedger(), c.steps...)
		r := mustCheck(t, m, explore.Options{}, unseen)
		if r.Verdict != invariants.Proved || len(r.Storage) != 1 || !slices.Contains(r.Assumptions, r.Storage[0]) ||
			r.Storage[0].Value != c.value || !strings.Contains(r.Storage[0].Meaning, c.meaning) {
			t.Errorf("%v assuming %q, want %s (%s)", r.Verdict, r.Storage, c.value, c.meaning)
		}
		if r := checkOnce(t, m, explore.Options{Strict: true}, unseen); r.Verdict != invariants.Violated || len(r.StrictFailures) != 1 {
			t.Errorf("%s: under Strict %v %q", c.value, r.Verdict, r.StrictFailures)
		}
	}
	if admin != 9 || !slices.Equal(defaults, []int{1, 2}) {
		t.Errorf("the user's variables are now %d and %v", admin, defaults)
	}
}

func TestWhatNoFunctionCanTellIsNoAssumption(t *testing.T) {
	defaults, init := []int{1, 2}, newLedger()
	init.Owner, init.Copy = new(1), nil
	r := mustCheck(t, script(init,
		func(s *ledger) { s.Msg, s.Open, s.At, s.Said = defaults, nil, time.Unix(0, 0), s.Log; *s.Owner++ },
		func(s *ledger) { s.Msg, s.Log = s.Log, append(slices.Clone(s.Msg), len(s.Open), len(s.Said)) },
		func(s *ledger) { s.Log, s.Seen = s.Log[:0], !s.At.Equal(time.Unix(0, 0)); *s.Owner++ },
	), explore.Options{Strict: true}, unseen)
	if r.Verdict != invariants.Proved || len(r.Assumptions) != 0 || *init.Owner != 1 {
		t.Errorf("%v assuming %q, and the initial state holds %d", r.Verdict, r.Assumptions, *init.Owner)
	}
}

// Another search of the same machine may be reading them.
func TestAStepThatWritesIsNotGivenTheUsersPointers(t *testing.T) {
	type account struct {
		Busy bool
		Tags []string
	}
	type bank struct{ Account *account }
	own := &account{Tags: []string{"a"}}
	for name, write := range map[string]func(*account){
		"the same value":     func(a *account) { a.Busy = false },
		"an equal new value": func(a *account) { a.Tags = slices.Clone(a.Tags) },
	} {
		m := model.Machine[bank]{Init: []bank{{own}}, Actions: []model.Action[bank]{
			{Name: "take", Do: func(s *bank) { s.Account.Busy = true }},
			{Name: "write", Do: func(s *bank) {
				if s.Account == own {
					t.Errorf("%s is written to the user's account", name)
				}
				write(s.Account)
			}},
		}}
		if r := checkOnce(t, m, explore.Options{}); len(r.Storage) > 0 {
			t.Errorf("%s: assuming %q", name, r.Storage)
		}
	}
}

func TestPropertiesAndInitialStatesAreComparedToo(t *testing.T) {
	init := newLedger()
	init.Owner = new(1)
	for _, p := range []invariants.Property[ledger]{
		invariants.Always("p", func(s *ledger) bool { return s.Owner != init.Owner }),
		invariants.Step("p", func(before *ledger, _ string, _ *ledger) bool { return before.Owner != init.Owner }),
	} {
		r := checkOnce(t, script(init, func(*ledger) {}), explore.Options{}, p)
		if len(r.Storage) != 1 || r.Storage[0].Value != "Owner in the initial state" || !strings.Contains(r.Storage[0].Meaning, `property "p"`) {
			t.Errorf("%s: %q", p.Info().Kind, r.Storage)
		}
	}
}

func TestALossIsCarriedToARareActionOfALargeMachine(t *testing.T) {
	m := model.Machine[ledger]{Init: []ledger{newLedger()}, Actions: []model.Action[ledger]{
		{Name: "send", When: func(s *ledger) bool { return s.Turn == 0 }, Do: func(s *ledger) { s.Turn, s.Msg = 1, s.Log }},
		{Name: "turn", When: func(s *ledger) bool { return s.Turn > 0 && s.Turn < 130 }, Do: func(s *ledger) { s.Turn++ }},
		{Name: "tick", When: func(s *ledger) bool { return s.Turn > 0 && s.Clock < 130 }, Do: func(s *ledger) { s.Clock++ }},
		{Name: "overwrite", When: func(s *ledger) bool { return s.Turn+s.Clock == 260 }, Do: func(s *ledger) { s.Log[0] = 7 }},
	}}
	if r := checkOnce(t, m, explore.Options{}, unseen); len(r.Storage) != 1 || r.Storage[0].Value != `Log and Msg after action "send"` {
		t.Errorf("%d states assuming %q", r.States, r.Storage)
	}
}

func TestTheComparisonKeepsNearToALimit(t *testing.T) {
	longest := 0
	m := model.Machine[ledger]{Init: []ledger{newLedger()}, Actions: []model.Action[ledger]{{Name: "double", Do: func(s *ledger) {
		s.Log, s.Open = slices.Concat(s.Log, s.Log), nil
		longest = max(longest, len(s.Log))
	}}}}
	if r := checkOnce(t, m, explore.Options{Workers: 1, MaxDepth: 7}, unseen); r.Stopped != "depth limit of 7 reached" || longest > 4096 {
		t.Errorf("%s, after a list of %d", r.Stopped, longest)
	}
}
