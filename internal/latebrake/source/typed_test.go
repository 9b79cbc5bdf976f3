package source_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/reference"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/source"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/internal/testkit/tooltest"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/policy"
)

var (
	typedPolicies = flag.Int("typed", 2, "how many random policies, and at most how many built-in ones, to compile both ways")
	firstSeed     = flag.Uint64("seed", 1, "the seed of the first of those")
)

// sameWhenTyped checks a policy of format 1 in both models, as it is and as one with features. It
// counts the verdicts that it compares.
func sameWhenTyped(t *testing.T, p *policy.Policy, seen map[invariants.Verdict]int) error {
	d := p.Document
	d.Dialect.Typed = true
	typed, err := policy.Compile(d)
	if err != nil || typed.Features == nil {
		return fmt.Errorf("it has no typed form: %v", err)
	}
	plan := subject.Plan{Options: explore.Options{Workers: 1, MaxStates: 100_000}}
	want, err := source.Policy{Policy: p}.Bare().Check(t.Context(), plan)
	if err != nil {
		return err
	}
	got, err := source.Policy{Policy: typed}.Bare().Check(t.Context(), plan)
	if err != nil || len(got.Properties) != len(want.Properties) {
		return fmt.Errorf("typed, it has other properties (%v)", err)
	}
	tell := func(o explore.Outcome) string {
		if o.Trace == nil || o.Kind == invariants.KindLeadsTo { // a lasso need not be the shortest
			return fmt.Sprint(o.Name, " is ", o.Verdict)
		}
		return fmt.Sprint(o.Name, " is ", o.Verdict, " in ", len(o.Trace.Steps), " steps")
	}
	for i, was := range want.Properties {
		if is := got.Properties[i]; was.Verdict != invariants.Undecided && tell(was.Outcome) != tell(is.Outcome) {
			return fmt.Errorf("%s, but typed, %s", tell(was.Outcome), tell(is.Outcome))
		}
		seen[was.Verdict]++
	}
	return nil
}

func TestAPolicyOfFormat1MeansTheSameWhenTyped(t *testing.T) {
	tooltest.Long(t)
	seen, builtins := map[invariants.Verdict]int{}, policy.Builtins()
	for _, i := range rand.New(rand.NewPCG(*firstSeed, 0)).Perm(len(builtins))[:min(*typedPolicies, len(builtins))] {
		p, err := policy.Load(builtins[i].Name, "pawns=1", "callbacks=1")
		if err == nil && p.Features == nil {
			err = sameWhenTyped(t, p, seen)
		}
		if err != nil {
			t.Errorf("%s: %v", builtins[i].Name, err)
		}
	}
	for seed := *firstSeed; seed < *firstSeed+uint64(*typedPolicies); seed++ {
		e := reference.RandomPolicy(rand.New(rand.NewPCG(seed, 6)))
		e.Set("assume.pawns = 1", "assume.callbacks = 1")
		if err := sameWhenTyped(t, e.Policy, seen); err != nil {
			t.Errorf("-seed %d -typed 1: %v\nunder\n%s", seed, err, e.Text)
		}
	}
	if t.Log(seen); seen[invariants.Proved] == 0 || seen[invariants.Violated] == 0 {
		t.Error("the verdicts were all alike")
	}
}
