package explore_test

import (
	"context"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

// A vault opens after three turns with the key in. Its clock makes it endless.
type vault struct {
	key          bool
	turns, clock int
}

func vaultMachine() model.Machine[vault] {
	return model.Machine[vault]{Init: []vault{{}}, Actions: []model.Action[vault]{
		{Name: "wait", Do: func(s *vault) { s.clock++ }},
		{Name: "key", Do: func(s *vault) { s.key, s.turns = !s.key, 0 }},
		{Name: "turn", When: func(s *vault) bool { return s.key }, Do: func(s *vault) { s.turns++ }},
	}}
}

func vaultOpen(s *vault) bool { return s.turns >= 3 }

var waysIntoTheVault = []string{"key", "turn", "turn", "turn"}

func simulate[S any](t *testing.T, m model.Machine[S], o explore.Simulation, props ...invariants.Property[S]) *explore.Result {
	t.Helper()
	r, err := explore.Simulate(t.Context(), m, props, o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestSimulateShortensWhatItFindsAndRepeats(t *testing.T) {
	shut := invariants.Always("shut", func(s *vault) bool { return !vaultOpen(s) })
	for seed := range uint64(10) {
		o := explore.Simulation{Walks: 5, Seed: seed}
		r := simulate(t, vaultMachine(), o, shut)
		if r.Verdict != invariants.Violated || !slices.Equal(r.Properties[0].Trace.Actions(), waysIntoTheVault) {
			t.Fatalf("seed %d: %+v", seed, r.Properties[0])
		}
		if !reflect.DeepEqual(r, simulate(t, vaultMachine(), o, shut)) {
			t.Fatalf("seed %d gave two results", seed)
		}
	}
	if r := simulate(t, vaultMachine(), explore.Simulation{Walks: 1000, FailFast: true}, shut); r.Transitions != explore.DefaultWalkLength {
		t.Errorf("FailFast took %d steps", r.Transitions)
	}
}

func TestSimulateNeverProves(t *testing.T) {
	yes := func(*vault) bool { return true }
	r := simulate(t, vaultMachine(), explore.Simulation{Walks: 20, MaxDepth: 100, Seed: 7},
		invariants.Sometimes("opens", vaultOpen), invariants.Sometimes("never", func(*vault) bool { return false }),
		invariants.Always("always", yes), invariants.NoDeadlock[vault]("moves", nil),
		invariants.AlwaysPossible("possible", yes), invariants.LeadsTo("leads", yes, yes))
	if r.Verdict != invariants.Undecided || r.Complete || r.Transitions != 2000 || r.Depth != 100 || !strings.Contains(r.Stopped, "seed 7") {
		t.Errorf("%+v", r)
	}
	if o := r.Properties[0]; o.Verdict != invariants.Tested || !slices.Equal(o.Trace.Actions(), waysIntoTheVault) {
		t.Errorf("%+v", o)
	}
	for _, o := range r.Properties[1:6] {
		if o.Verdict != invariants.Undecided || o.Reason == "" {
			t.Errorf("%+v", o)
		}
	}
	if r := simulate(t, vaultMachine(), explore.Simulation{Walks: 3}, invariants.Sometimes("opens", vaultOpen)); r.Verdict.Passed() {
		t.Errorf("witnesses alone made the run %v", r.Verdict)
	}
}

func TestSimulateSeesEditsAndNondeterminism(t *testing.T) {
	calls := 0
	for want, a := range map[string]model.Action[vault]{
		"edited its state":     {Name: "odd", When: func(s *vault) bool { s.clock++; return false }, Do: func(*vault) {}},
		"is not deterministic": {Name: "odd", Do: func(s *vault) { calls++; s.clock = calls }},
	} {
		m := vaultMachine()
		m.Actions = append(m.Actions, a)
		if r := simulate(t, m, explore.Simulation{Walks: 1}); r.Verdict != invariants.Error || !strings.Contains(r.Failure.Message, want) {
			t.Errorf("%s: %+v", want, r)
		}
	}
	edits := invariants.AlwaysPossible("edits", func(s *vault) bool { s.clock++; return true })
	if o := simulate(t, vaultMachine(), explore.Simulation{Walks: 1}, edits).Properties[0]; o.Verdict != invariants.Error {
		t.Errorf("%+v", o)
	}
}

// The faults lie beyond the states that are searched before the walks.
func TestSimulateReportsFaultsInTheModel(t *testing.T) {
	late := func(s *vault) bool { return s.clock == 100 }
	waits := slices.Repeat([]string{"wait"}, 100)
	m := vaultMachine()
	m.Actions = append(m.Actions, model.Action[vault]{Name: "enter", When: late, Do: func(*vault) { panic("alarm") }})
	r := simulate(t, m, explore.Simulation{Walks: 50})
	if r.Verdict != invariants.Error || r.Failure.Message != `Do of action "enter" panicked: alarm` || !slices.Equal(r.Failure.Trace.Actions(), waits) {
		t.Errorf("%+v", r.Failure)
	}

	lied := false
	r = simulate(t, vaultMachine(), explore.Simulation{Walks: 5},
		invariants.Always("panics", func(s *vault) bool { return 1/(s.clock-100) < 5 }),
		invariants.Always("fickle", func(s *vault) bool {
			lies := late(s) && !lied
			lied = lied || lies
			return !lies
		}))
	if o := r.Properties[0]; o.Verdict != invariants.Error || !slices.Equal(o.Trace.Actions(), waits) {
		t.Errorf("%+v", o)
	}
	if o := r.Properties[1]; o.Verdict != invariants.Error || !strings.Contains(o.Reason, "not deterministic") {
		t.Errorf("%+v", o)
	}
}

func TestSimulateStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	r, err := explore.Simulate(ctx, vaultMachine(), nil, explore.Simulation{Walks: 1 << 60, Progress: func(explore.Progress) { cancel() }})
	if err != nil || r.Verdict != invariants.Undecided || !strings.HasPrefix(r.Stopped, "interrupted") {
		t.Errorf("%+v, %v", r, err)
	}
}

func TestSimulateRefusesWhatItCannotRun(t *testing.T) {
	if _, err := explore.Simulate(t.Context(), vaultMachine(), nil, explore.Simulation{}); err == nil {
		t.Error("no walks were accepted")
	}
	if _, err := explore.Simulate(t.Context(), model.Machine[func()]{Init: []func(){nil}}, nil, explore.Simulation{Walks: 1}); err == nil {
		t.Error("a func was accepted as a state")
	}
}
