package reference_test

import (
	"flag"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/reference"
	"github.com/latebrake-tools/modelcheck/internal/testkit/tooltest"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/invariants/latebrake"
	"github.com/latebrake-tools/modelcheck/model/braking"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
)

var (
	policies  = flag.Int("policies", defaultPolicies, "how many random policies to walk")
	firstSeed = flag.Uint64("seed", 1, "the seed of the first policy")
)

const defaultPolicies, walks, steps = 45, 4, 200

// compare walks the random policy of a seed. spoil, if not nil, first damages the models.
func compare(t *testing.T, seed uint64, seen map[string]int, spoil func(*comparison)) (text string, err error) {
	random := rand.New(rand.NewPCG(seed, 0))
	e := reference.RandomPolicy(random)
	c := newComparison(e.Policy, seen)
	if spoil != nil {
		spoil(c)
	}
	for i := 0; i < walks && err == nil; i++ {
		err = c.walk(t.Context(), random, steps)
	}
	return e.Text, err
}

func TestTheModelsCoverTheReferenceWorld(t *testing.T) {
	tooltest.Long(t)
	seen := map[string]int{}
	for seed := *firstSeed; seed < *firstSeed+uint64(*policies); seed++ {
		if text, err := compare(t, seed, seen, nil); err != nil {
			t.Fatalf("-seed %d -policies 1: %v\nunder\n%s", seed, err, text)
		}
	}
	if *policies < defaultPolicies {
		return
	}
	// A promise that no walk breaks is one whose check this test says nothing of.
	p := builtin(t, policy.Default)
	wiring := slices.DeleteFunc(latebrake.Braking(p), func(p invariants.Property[braking.State]) bool { return p.Info().Samples != "" })
	for _, name := range slices.Concat(promises(latebrake.Race(p)), promises(wiring)) {
		if seen[name] == 0 && name != "can-always-race" {
			t.Errorf("no walk broke %s", name)
		}
	}
}

func TestWrongNumbersBreakTheSamePromisesInBothWorlds(t *testing.T) {
	tooltest.Long(t)
	for promise, edit := range map[string]string{
		"brake-fade-bounded":        "heat.min_multiplier = 0.5",
		"invalid-frame-is-neutral":  "heat.max_frame_s = 0.2",
		"handbrake-is-independent":  "heat.handbrake_rate = 4",
		"reverse-is-capped":         "speed.arcade_reverse_cm_s = 1400",
		"speed-caps-are-exact":      "speed.simulation_forward_cm_s = 5000",
		"heat-follows-its-curve":    "heat.cooling = 0.05",
		"estimate-keeps-its-limits": "estimate.min_pairs = 2",
	} {
		random := rand.New(rand.NewPCG(1, 0))
		p := reference.NewEditor(random, policy.Default, "heat.gain = 1.5", "promises.heat_gain = 1.5", edit).Policy
		reported, err := newComparison(p, nil).braking.checkReports(t.Context(), promise)
		if broken := firstBroken(p, random, 200, []string{promise}); broken == nil || !reported {
			t.Errorf("%s: walks break %v, and check reports %s: %t (%v)", edit, broken, promise, reported, err)
		}
	}
}

func builtin(t *testing.T, name string, assume ...string) *policy.Policy {
	t.Helper()
	p, err := policy.Load(name, assume...)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func promises[S any](all []invariants.Property[S]) []string {
	var names []string
	for _, p := range all {
		if !p.Info().Kind.IsWitness() {
			names = append(names, p.Info().Name)
		}
	}
	return names
}

// firstBroken returns the promises that the first faulty step of some walks breaks,
// among the named ones.
func firstBroken(p *policy.Policy, random *rand.Rand, walks int, among []string) []string {
	for range walks {
		w := reference.NewWalk(reference.New(p, random))
		for range steps {
			broken := slices.DeleteFunc(w.Step().Broken, func(name string) bool { return !slices.Contains(among, name) })
			if len(broken) > 0 {
				return broken
			}
		}
	}
	return nil
}

func TestWalksBreakEachBuiltInFaultAndNoSoundPolicy(t *testing.T) {
	tooltest.Long(t)
	for _, b := range policy.Builtins() {
		p, walks := builtin(t, b.Name), 5
		switch {
		case b.Name == "deep-fade": // no walk brakes for the ten seconds that it takes
			continue
		case b.Fault || tooltest.Soaking(): // the walks end at the first violation
			walks = 1000
		}
		broken := firstBroken(p, rand.New(rand.NewPCG(1, 0)), walks, slices.Concat(promises(latebrake.Race(p)), promises(latebrake.Braking(p))))
		if b.Fault != (broken != nil) {
			t.Errorf("%s breaks %v", b.Name, broken)
		}
	}
}

// mutate calls a mutant equivalent, with no search, if the proof of the policy covers it.
func TestAnEditThatAProofCoversBreaksNothing(t *testing.T) {
	tooltest.Long(t)
	for _, base := range []string{policy.Default, "deferred-recovery"} {
		world := []string{`latches = ["x"]`, "assume.callbacks = 1"}
		random := rand.New(rand.NewPCG(*firstSeed, 1))
		p := reference.NewEditor(random, base, world...).Policy
		m := race.New(p, race.Options{})
		r, err := explore.Check(t.Context(), m.Machine(), latebrake.Race(p), explore.Options{})
		if err != nil || r.Verdict != invariants.Proved {
			t.Fatal(r, err)
		}
		covered := 0
		for i := range *policies / 2 {
			e := reference.NewEditor(random, base, world...)
			[]func(){e.Edit, e.Scatter}[i%2]()
			if !race.Same(p, e.Policy) && !m.Retraces(e.Policy) {
				continue
			}
			covered++
			if broken := firstBroken(e.Policy, random, walks, promises(latebrake.Race(p))); broken != nil {
				t.Errorf("the proof of %s is taken to cover this, which breaks %v:\n%s", base, broken, e.Text)
			}
		}
		if covered == 0 {
			t.Errorf("the proof of %s covers no edit", base)
		}
	}
}
