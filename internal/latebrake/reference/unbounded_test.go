package reference_test

// These tests hold the abstraction of a race with no bound against walks on which pawns and results pile up.

import (
	"flag"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/latebrake/reference"
	"github.com/latebrake-tools/modelcheck/internal/testkit/tooltest"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
)

var unbounded = flag.Int("unbounded", defaultUnbounded, `how many random policies with "any" to walk; a third have features`)

const defaultUnbounded = 6

const anyPawns, anyResults = `assume.pawns = "any"`, `assume.callbacks = "any"`

// randomUnbounded returns a policy that lacks one bound or both.
func randomUnbounded(seed uint64) *reference.Featured {
	random := rand.New(rand.NewPCG(seed, 8))
	world := [][]string{{anyPawns, anyResults}, {anyPawns, anyResults}, {anyPawns}, {anyResults}}[random.IntN(4)]
	if seed%3 == 0 {
		return randomFeatures(seed, world...)
	}
	e := reference.RandomPolicy(random)
	if e.Set(world...); random.IntN(2) == 0 { // or few stale results would show their pawns
		e.Set(`on.placement_result = ["acknowledge", "bind_moved_pawn"]`)
	}
	return &reference.Featured{Policy: e.Policy, Spliced: e.Policy, Text: e.Text}
}

func TestTheAbstractionCoversTheReferenceWorld(t *testing.T) {
	tooltest.Long(t)
	seen := map[string]int{}
	for seed := *firstSeed; seed < *firstSeed+uint64(*unbounded); seed++ {
		f := randomUnbounded(seed)
		if err := compareFeatures(t, f, seed, seen, nil); err != nil {
			t.Errorf("-seed %d -unbounded 1: %v\nunder\n%s", seed, err, f.Text)
		}
	}
	t.Logf("up to %d pawns and %d results; check found %d violations and left %d open", seen["most pawns"], seen["most results"], seen["check violated"], seen["check undecided"])
	if *unbounded >= defaultUnbounded && (seen["most pawns"] <= 2*policy.MaxPawns || seen["most results"] <= 2*policy.MaxCallbacks || seen["check violated"] == 0) {
		t.Error("the walks do not go far past what a bounded model has")
	}
}

// Each case takes from the abstraction one of the ways in which it makes up for what it forgets.
func TestTheWalksFindAFaultInTheAbstraction(t *testing.T) {
	tooltest.Long(t)
	const (
		binds     = `on.placement_result = ["acknowledge", "bind_moved_pawn"]`
		addresses = `invariants.address = "same_address || !same_pawn"`
	)
	for _, c := range []struct {
		name, base, dropped string
		lines               []string
	}{
		{"a crowd is two pawns", policy.Default, `^(possess|destroy).*more`, nil},
		{"no older result comes", policy.Default, `kind`, nil},
		{"a kind is one result", policy.Default, `kind.*again`, []string{binds}},
		{"one older recovery waits at most", "unguarded-late-recovery", `kind.*more`, []string{`on.recover = ["move_to_landing"]`, `on.restart = []`, "assume.pawns = 1"}},
		{"an older result is never about the possessed pawn", policy.Default, `_of1\b`, []string{binds}},
		{"nor about one that nothing names", policy.Default, `_of[2-6]\b`, []string{binds}},
		{"nor about a dead pawn whose address is in use", policy.Default, `_of(9|1[0-4])\b`, []string{binds, addresses}},
		{"a slot's result keeps no pawn", policy.Default, `stale\d_of[1-6]\b`, []string{binds, "assume.callbacks = 4"}},
		{"an address never comes back", policy.Default, `_address`, []string{addresses}},
		{"an older copy of the race is always behind", "staged-copy-late", `kind.*(level|ahead)`, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 9))
			e := reference.NewEditor(random, c.base, anyPawns, anyResults)
			e.Set(c.lines...)
			spoiled := newComparison(e.Policy, map[string]int{})
			spoiled.race.reported["nothing, to spare the search"] = true
			if !slices.ContainsFunc(spoiled.race.machine.Actions, func(a model.Action[race.State]) bool { return regexp.MustCompile(c.dropped).MatchString(a.Name) }) {
				t.Fatal("there is no such action")
			}
			drop(spoiled.race, c.dropped)
			const most = 400
			for i := range most {
				if err := spoiled.walk(t.Context(), random, steps); err != nil {
					if first, _, _ := strings.Cut(err.Error(), "\n"); !strings.Contains(first, "the race model") {
						t.Error(first)
					}
					t.Logf("found by walk %d", i+1)
					return
				}
			}
			t.Errorf("%d walks do not show it", most)
		})
	}
}
