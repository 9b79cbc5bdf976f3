package compose_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/latebrake/compose"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/reference"
	"github.com/latebrake-tools/modelcheck/internal/testkit/tooltest"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/invariants/latebrake"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
)

var (
	policies  = flag.Int("policies", defaultPolicies, "how many random policies to search")
	firstSeed = flag.Uint64("seed", 1, "the seed of the first policy")
	maxStates = flag.Int64("states", 30_000, "the most states of a whole product")
)

const defaultPolicies = 12

// Each of cuts leaves the game fewer states, so that the whole product can be searched.
var cuts = [][]string{
	{"assume.late_placement = false"},
	{`gates.sample = "false"`},
	{`on.restart = ["require career_saved", "reset_race", "move_rival", "close_menu"]`},
	{`on.pause = ["pause_world"]`, `on.focus_lost = ["pause_world"]`},
}

// randomPolicy returns one in a small world, mostly with several observers.
func randomPolicy(seed uint64) *reference.Featured {
	random := rand.New(rand.NewPCG(seed, 5))
	pawns, lines := []int{1, 1, 1, 1, 2, 2, 3}[random.IntN(7)], []string{`latches = ["x"]`, "assume.callbacks = 1"}
	for _, cut := range cuts {
		if random.IntN(4*pawns*pawns) > 0 {
			lines = append(lines, cut...)
		}
	}
	base := reference.NewEditor(random, policy.Default, append(lines, fmt.Sprint("assume.pawns = ", pawns), fmt.Sprint("assume.late_recovery = ", random.IntN(8) == 0))...)
	for range random.IntN(3) {
		base.Edit()
	}
	actors := random.IntN(3) / 2
	return reference.WithFeatures(base, reference.Recipe{Actors: actors, Observers: 2 - actors + random.IntN(3)/2*(1/pawns), MaxValues: []int{int(*maxStates) / 1000, 8, 8}[pawns-1], Reckless: random.IntN(5) == 0})
}

// compare holds every search of a seed's policy against that of the whole.
func compare(t *testing.T, seed uint64, p *policy.Policy, seen map[string]int) error {
	c, err := newComparison(t.Context(), p, *maxStates, seen)
	if c == nil {
		seen["too large"]++
		return err
	}
	checks := []func() error{c.check}
	if i := int(seed); c.want.Verdict != invariants.Error {
		checks = append(checks, func() error { return c.checkOne(i) }, func() error { return c.find(i) })
		if i%4 == 0 {
			checks = append(checks, c.count)
		}
		if c.want.States < *maxStates/10 {
			checks = append(checks, c.unreduced)
		}
	}
	for _, check := range checks {
		if err := check(); err != nil {
			return err
		}
	}
	return nil
}

func TestPartsAgreeWithTheWhole(t *testing.T) {
	tooltest.Long(t)
	seen := map[string]int{}
	for seed := *firstSeed; seed < *firstSeed+uint64(*policies); seed++ {
		f := randomPolicy(seed)
		if err := compare(t, seed, f.Policy, seen); err != nil {
			t.Errorf("-seed %d -policies 1: %v\nunder\n%s", seed, err, f.Text)
		}
	}
	if t.Log(seen); *policies < defaultPolicies {
		return
	}
	// What no policy had, this test says nothing of.
	wanted := []string{"split in 3", "run-time error", "census", "unreduced", "with steps that never run and premises never met"}
	for _, kind := range []invariants.Kind{
		invariants.KindAlways, invariants.KindStep, invariants.KindSometimes, invariants.KindSometimesStep, invariants.KindAlwaysPossible, invariants.KindLeadsTo,
	} {
		wanted = append(wanted, string(kind)+" proved", string(kind)+" violated")
	}
	for _, what := range append(wanted, "find in parts true", "find in parts false", "find in a cone true") {
		if seen[what] == 0 {
			t.Errorf("no comparison had: %s", what)
		}
	}
	if seen["split"] < *policies/2 {
		t.Errorf("only %d of %d policies were searched in parts", seen["split"], *policies)
	}
}

// The comparison is worth only what it notices.
func TestAFallbackToTheWholeIsNoticed(t *testing.T) {
	load := func(step string) *policy.Policy {
		text := `format = 2
extends = "latebrake"
assume = { pawns = 1, callbacks = 1, late_placement = false }
state.n = "0..2"
witnesses.full = "n == 2"
on.frame = ["` + step + `"]`
		p, err := policy.LoadWith(func(string) (string, error) { return text, nil }, "count.toml")
		if err != nil {
			t.Fatal(err)
		}
		return p
	}
	whole := load("n = min(n + 1, 2)")
	properties := slices.DeleteFunc(latebrake.Race(whole), func(p invariants.Property[race.State]) bool { return p.Info().Name != "full" })
	for step, want := range map[string]bool{"n = min(n + 1, 2)": false, "n = 2": true} {
		searched := false
		r, err := compose.New(load(step)).Check(t.Context(), compose.Job{Whole: watched(race.New(whole, race.Options{}).Machine(), &searched), Properties: properties, Options: oneWorker})
		if err != nil || searched != want || length(r.Properties[0].Trace) != 2 {
			t.Errorf("with parts that have %q, the whole was searched: %t (%v)", step, searched, err)
		}
	}
}
