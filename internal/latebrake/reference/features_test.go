package reference_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/reference"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/source"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/internal/testkit/tooltest"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
)

var featured = flag.Int("featured", defaultFeatured, "how many random policies with features to walk")

const defaultFeatured = 15

// quickSeeds are those of a quick run. Between them they have all that the test asks of its walks.
var quickSeeds = []uint64{1, 2, 4, 5, 7, 10, 11, 15}

// answers matches the end of an action's name, from its first answer to a call.
var answers = regexp.MustCompile(`[(,](\w+=[a-z].*)\)$`)

// raceActions returns those that have the step's event, arguments and answers to calls.
func (c *comparison) raceActions(step *reference.Step) []model.Action[race.State] {
	event := step.Event
	if step.Own.Name != "" {
		event = step.Own.Name
	}
	key := fmt.Sprint(step.Event, " ", step.Own, " ", step.Answers())
	if _, known := c.race.actions[key]; !known {
		c.race.actions[key] = slices.DeleteFunc(slices.Clone(c.race.actionsOf(event)), func(a model.Action[race.State]) bool {
			given := ""
			if found := answers.FindStringSubmatch(a.Name); found != nil {
				given = found[1]
			}
			return given != step.Answers() || step.Own.Name != "" && !isOwn(a.Event, step)
		})
	}
	return c.race.actions[key]
}

// isOwn reports whether an action is the step's own event or result.
func isOwn(e model.Event, step *reference.Step) bool {
	has := func(e model.Event, word string) bool {
		return slices.ContainsFunc(e.Args, func(arg model.Argument) bool { return arg.Text == word })
	}
	n := len(step.Own.Args)
	return len(e.Args) >= n && slices.EqualFunc(e.Args[:n], step.Own.Args, func(a, b model.Argument) bool { return a.Text == b.Text }) &&
		has(e, "stale") == has(step.Own, "stale") && has(e, "save_failed") == (step.Event == "save_failed")
}

// compareConditions takes an own promise that one step cannot break. Some move must give its
// conditions the values that they have in the reference world.
func (c *comparison) compareConditions(moves []move[race.State], p invariants.Property[race.State], step *reference.Step) (done bool, err error) {
	name := p.Info().Name
	state, onStep, goal := p.Funcs()
	if f := c.policy.Features; f != nil && onStep == nil {
		for _, own := range f.Machine.Promises {
			if own.Name == name && own.Holds.OnStep() { // the start has settled it
				return true, nil
			}
		}
	}
	want, own := step.Conditions[name]
	if !own || slices.ContainsFunc(moves, func(m move[race.State]) bool {
		if onStep != nil {
			return onStep(&m.before, m.action, &m.after) == want[0]
		}
		return state(&m.after) == want[0] && (goal == nil || goal(&m.after) == want[1])
	}) {
		return own, nil
	}
	return true, fmt.Errorf("the race model misjudges %s, whose conditions are %v", name, want)
}

// checkReports searches the race as check does, which is in parts if the policy has features or no bound.
// It is then enough that a limited search proves nothing.
func (c *comparison) checkReports(ctx context.Context, name string) (bool, error) {
	if c.policy.Features == nil && !c.policy.Assume.Unbounded() {
		return c.race.checkReports(ctx, name)
	}
	c.race.reported[name] = true
	r, err := source.Policy{Policy: c.policy}.Bare().Check(ctx, subject.Plan{
		Models: []string{race.Name}, Properties: []string{name}, Options: explore.Options{FailFast: true, Workers: 1, MaxStates: maxSteps / int64(len(c.race.machine.Actions))},
	})
	if err != nil {
		return false, err
	}
	verdict := r.Properties[0].Verdict
	c.seen["check "+verdict.String()]++
	return verdict == invariants.Violated || verdict == invariants.Undecided, nil
}

// randomFeatures returns a policy whose features mostly have a say in the game.
func randomFeatures(seed uint64, world ...string) *reference.Featured {
	random := rand.New(rand.NewPCG(seed, 4))
	base := reference.RandomPolicy(random)
	if random.IntN(2) == 0 { // few races go on for long under all those edits
		base = reference.NewEditor(random, []string{policy.Default, "deferred-recovery", "staged-copy-late"}[random.IntN(3)])
	}
	base.Set(world...)
	return reference.WithFeatures(base, reference.Recipe{Actors: 1 + random.IntN(3), Observers: random.IntN(2), Machine: random.IntN(5) == 0})
}

// compareFeatures is compare for a policy with features.
func compareFeatures(t *testing.T, f *reference.Featured, seed uint64, seen map[string]int, spoil func(*comparison)) (err error) {
	c, random := newComparison(f.Policy, seen), rand.New(rand.NewPCG(seed, 7))
	if c.walked = f.Spliced; c.braking == nil {
		seen["too large for the braking model"]++
	}
	if spoil != nil {
		spoil(c)
	}
	for i := 0; i < walks/2 && err == nil; i++ {
		err = c.walk(t.Context(), random, steps)
	}
	return err
}

func TestTheModelsCoverTheReferenceWorldWithFeatures(t *testing.T) {
	tooltest.Long(t)
	seen := map[string]int{}
	for seed := *firstSeed; seed < *firstSeed+uint64(*featured); seed++ {
		if *featured == defaultFeatured && !tooltest.Soaking() && !slices.Contains(quickSeeds, seed) {
			continue
		}
		f := randomFeatures(seed)
		if err := compareFeatures(t, f, seed, seen, nil); err != nil {
			t.Errorf("-seed %d -featured 1: %v\nunder\n%s", seed, err, f.Text)
		}
	}
	if *featured < defaultFeatured {
		return
	}
	for _, what := range []string{"own", "own_result", "press", "penalised", "denial", "a-holds", "a-steps", "check violated"} {
		if t.Log(what, seen[what]); seen[what] == 0 {
			t.Errorf("no walk had: %s", what)
		}
	}
	t.Log(seen["check undecided"], "searches met their limit, and the braking model refused", seen["too large for the braking model"], "policies")
}

func TestTheModelsCoverTheBuiltInPoliciesWithFeatures(t *testing.T) {
	tooltest.Long(t)
	for _, b := range policy.Builtins() {
		if p := builtin(t, b.Name); p.Features != nil {
			if err := compareFeatures(t, &reference.Featured{Policy: p, Spliced: p}, *firstSeed, map[string]int{}, nil); err != nil {
				t.Errorf("%s: %v", b.Name, err)
			}
		}
	}
}

// count records what a step had.
func (c *comparison) count(w *reference.World, step *reference.Step) {
	for _, name := range append([]string{step.Event}, step.Broken...) {
		c.seen[name]++
	}
	c.seen["most pawns"], c.seen["most results"] = max(c.seen["most pawns"], w.Living()), max(c.seen["most results"], w.InFlight())
	for what, had := range map[string]bool{
		"press":     step.Own.Name != "" && !strings.HasPrefix(step.Event, "own"),
		"penalised": w.Variables()["penalised"].Bool,
		"denial":    slices.ContainsFunc(step.Broken, func(name string) bool { return strings.Contains(name, "-denial") && name != "warning-matches-denial" }),
	} {
		if had {
			c.seen[what]++
		}
	}
}
