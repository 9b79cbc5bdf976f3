package game

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

// randomTurn returns a turn in the middle of an event, with a result in hand.
func randomTurn(p *policy.Policy, r *rand.Rand) Turn {
	flip := func() bool { return r.IntN(2) == 0 }
	pawn := func() Pawn { return Pawn{r.Uint32N(3), r.Uint32N(2)} }
	race := func() rules.Race {
		race := rules.NewRace(4, 3)
		race.Running, race.Elapsed = flip(), float64(r.IntN(9))
		return race
	}
	return Turn{
		Policy: p, Answers: Answers{SaveFailed: flip()}, fees: fees{staged: race(), hasStaged: flip()},
		result: resultInHand{[]policy.Event{policy.OnPlacementResult, policy.OnRecoveryResult}[r.IntN(2)], r.Uint64N(2), flip(), pawn()},
		Game: Game{
			Guard: rules.Guard(r.IntN(4)), Latches: uint16(r.IntN(2)), MenuOpen: flip(), Handle: pawn(), Race: race(), Sample: rules.Sample{Taken: true},
			CircuitReady: flip(), WorldPaused: flip(), Player: pawn(), Healthy: flip(),
		},
	}
}

func defaultPolicy(t *testing.T) *policy.Policy {
	p, err := policy.Load(policy.Default)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// The gate reasons from the table of steps, so a step that changed more than the table
// says could pass as a refactoring.
func TestEachStepIsCarriedOutAndChangesWhatItsTableSays(t *testing.T) {
	p, r, words := defaultPolicy(t), rand.New(rand.NewPCG(1, 2)), policy.Vocabulary()
	for op := policy.Clear + 1; int(op) < len(words.Steps); op++ {
		declared := op.Changes()
		var seen policy.Facts
		for range 500 {
			turn := randomTurn(p, r)
			if p.On(policy.OnCarDriven).Reaches(op) {
				turn.car = &Car{}
			}
			before := turn.facts()
			if op.CanFail() {
				turn.attempt(op)
			}
			turn.perform(&policy.Step{Op: op})
			after := turn.facts()
			for _, f := range words.Facts {
				seen.Add(f.Fact, before.Has(f.Fact) != after.Has(f.Fact))
			}
		}
		_, moves := op.Result()
		for _, f := range words.Facts {
			if !moves && seen.Has(f.Fact) && !declared.Has(f.Fact) {
				t.Errorf("%s changes %s, and does not say so", op, f.Name)
			}
		}
		if (seen == policy.Facts{}) != (declared == policy.Facts{}) {
			t.Errorf("%s changed %x, and declares %x", op, seen, declared)
		}
	}
}

func TestAStepThatNothingCarriesOutIsAFault(t *testing.T) {
	defer func() {
		if got, want := fmt.Sprint(recover()), "the step run is declared, but nothing carries it out"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}()
	new(Turn).perform(&policy.Step{Op: policy.Run}) // which only steers, and so has no case there
}

// factsRead gathers the values that each fact has had where the game reads a condition.
type factsRead struct{ wasTrue, wasFalse policy.Facts }

func (w *factsRead) Step(*policy.Step, policy.Facts, Fate) {}

func (w *factsRead) Gate(_ policy.Output, facts policy.Facts, _ bool) {
	for i := range facts {
		w.wasTrue[i] |= facts[i]
		w.wasFalse[i] |= ^facts[i]
	}
}

func TestEachFactThatTheGameReadsIsGivenAValue(t *testing.T) {
	p, r, read := defaultPolicy(t), rand.New(rand.NewPCG(3, 4)), &factsRead{}
	live := Brakes{Heat: rules.BrakeHeat{Heat: 1, Valid: true}}
	for speed := 3000.0; speed > 2000; speed -= 50 {
		live.Estimate.Observe(p.Estimate(), rules.EstimateFrame{DT: 0.05, PlanarSpeed: speed, ForwardSpeed: speed, Braking: true})
	}
	read.Gate(0, HUDFacts(p, 0, &live, rules.HUD{Compact: true, Rows: 99}), false)
	for range 500 {
		turn := randomTurn(p, r)
		read.Gate(0, turn.facts(), false)
		turn.Watcher, turn.Game.Sample.Pawn = read, 1
		turn.cross()
	}
	for _, f := range policy.Vocabulary().Facts {
		if (f.Kind == policy.Observed || f.Kind == policy.Local) && !(read.wasTrue.Has(f.Fact) && read.wasFalse.Has(f.Fact)) {
			t.Errorf("%s is declared, but never changes its value", f.Name)
		}
	}
}
