package reference_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"testing"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/reference"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/source"
	"github.com/latebrake-tools/modelcheck/internal/testkit/tooltest"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/policy"
)

// firstDifference walks two policies with the same random numbers, which gives them the
// same events for as long as they do the same.
func firstDifference(a, b *policy.Policy, seed uint64) error {
	walk := func(p *policy.Policy) *reference.Walk {
		return reference.NewWalk(reference.New(p, rand.New(rand.NewPCG(seed, 2))))
	}
	one, other := walk(a), walk(b)
	var story []*reference.Step
	for range steps {
		was, is := one.Step(), other.Step()
		story = append(story, was)
		if was.Event != is.Event || !maps.Equal(was.Effects, is.Effects) || one.Cars[reference.Player] != other.Cars[reference.Player] ||
			one.Cars[reference.Rival].Heat != other.Cars[reference.Rival].Heat {
			return fmt.Errorf("%v and %+v, against %v and %+v, after\n%s", truths(was.Effects), one.Cars, truths(is.Effects), other.Cars, tell(story))
		}
	}
	return nil
}

// gate says "no change in behaviour", and mutate "equivalent", where lockstep finds none.
func TestPoliciesThatAreAlikeInLockstepWalkAlike(t *testing.T) {
	tooltest.Long(t)
	alike := 0
	for seed := *firstSeed; seed < *firstSeed+uint64(*policies/8); seed++ {
		e := reference.RandomPolicy(rand.New(rand.NewPCG(seed, 3)))
		e.Set("assume.pawns = 1", "assume.callbacks = 1")
		base, text := e.Policy, e.Text
		e.Edit()
		if e.Policy.Promises != base.Promises || e.Policy.Verifier() != base.Verifier() || *e.Policy.Braking() != *base.Braking() {
			continue // other numbers make the walks draw other readings
		}
		differs := func(model string) bool {
			r, err := source.Policy{Policy: e.Policy}.Compare(t.Context(), source.Policy{Policy: base}, model, explore.Options{MaxStates: 50_000})
			if err != nil {
				t.Fatalf("-seed %d: %v", seed, err)
			}
			return r.Verdict != invariants.Proved
		}
		if differs("race") || differs("braking") {
			continue
		}
		alike++
		for walk := range uint64(2 * walks) {
			if err := firstDifference(base, e.Policy, walk); err != nil {
				t.Fatalf("-seed %d: %v\nunder\n%s\nand\n%s", seed, err, text, e.Text)
			}
		}
	}
	if alike == 0 && *policies >= defaultPolicies {
		t.Error("no two policies were alike")
	}
	t.Logf("%d pairs were alike", alike)
}
