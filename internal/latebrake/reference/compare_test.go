package reference_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/latebrake/reference"
	"github.com/latebrake-tools/modelcheck/invariants/latebrake"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/model/braking"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
)

// A comparison holds both models of one policy against the reference world.
type comparison struct {
	policy *policy.Policy
	// walked is the policy that the reference world runs, which means the same.
	walked  *policy.Policy
	race    *follower[race.State]
	braking *follower[braking.State] // nil if that model refuses the policy
	// seen counts the concrete events, and the promises that they broke.
	seen map[string]int
}

// maxSteps bounds the work of a search, since features may have any number of states.
const maxSteps = 3_000_000

func newComparison(p *policy.Policy, seen map[string]int) *comparison {
	c := &comparison{
		policy: p, walked: p, seen: seen,
		race: newFollower(race.New(p, race.Options{Abstract: true}).Machine(), latebrake.Race(p), func(s *race.State) { s.Effects = race.Effects{} }),
	}
	if braking.TooLarge(p) == nil && !p.Assume.Unbounded() { // that model has no bounds to lose
		c.braking = newFollower(braking.New(p, braking.Options{}).Machine(), latebrake.Braking(p), func(s *braking.State) { s.Effects = braking.Effects{} })
		if p.Features != nil {
			c.braking.limit = maxSteps / int64(len(c.braking.machine.Actions))
		}
	}
	return c
}

// walk takes one concrete walk. The error tells the first step that a model cannot
// take or judges otherwise, with the steps before it.
func (c *comparison) walk(ctx context.Context, random *rand.Rand, steps int) error {
	w := reference.NewWalk(reference.New(c.walked, random))
	inRace := c.race.matching(c.race.machine.Init, readings{w.Facts(), w.Variables()})
	var inBraking []braking.State
	if c.braking != nil {
		inBraking = c.braking.matching(c.braking.machine.Init, readings{w.Facts(), w.Variables()})
	}
	var story []*reference.Step
	for range steps {
		hadPawn := w.Facts()["has_pawn"]
		step := w.Step()
		story = append(story, step)
		c.count(w.World, step)
		var err error
		inRace, err = c.followRace(ctx, inRace, w.World, step)
		if err == nil && c.braking != nil {
			inBraking, err = c.followBraking(ctx, inBraking, w.World, step, hadPawn)
		}
		if err != nil {
			return fmt.Errorf("%w\nat the last of these steps:\n%s\nwith %v, %v and %v", err, tell(story), truths(w.Facts()), truths(step.Effects), w.Variables())
		}
	}
	return nil
}

func truths(facts reference.Facts) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(facts)), func(name string) bool { return !facts[name] })
}

func tell(story []*reference.Step) string {
	var lines []string
	for i, step := range story {
		lines = append(lines, fmt.Sprintf("%3d. %s %s: %s", i+1, step.Event, step.Own, strings.Join(step.Details(), "; ")))
	}
	return strings.Join(lines, "\n")
}

func (c *comparison) followRace(ctx context.Context, states []race.State, w *reference.World, step *reference.Step) ([]race.State, error) {
	f := c.race
	if step.Event == "unseen" {
		return states, nil
	}
	want := readings{w.Facts(), w.Variables()}
	maps.Copy(want.others, w.Gates())
	want.others["in_flight"] = model.Int(int64(w.InFlight()))
	maps.Copy(want.flags, step.Effects)
	f.taken = nil
	moves := f.movesBy(states, c.raceActions(step), want)
	if awaited, landed := step.Reported(); step.Event == "deliver" { // no field shows these, so one result could pass for another
		moves = slices.DeleteFunc(moves, func(m move[race.State]) bool {
			return m.after.Effects.Stale == awaited || m.after.Effects.FeeDue && !landed
		})
	}
	if len(moves) == 0 {
		return nil, fmt.Errorf("the race model has no such %s; %s", step.Event, f.nearest(states, c.raceActions(step), want))
	}
	for _, name := range slices.Sorted(maps.Keys(f.properties)) {
		if own, err := c.compareConditions(moves, f.properties[name], step); err != nil {
			return nil, err
		} else if own {
			continue
		}
		breaking := 0
		for i := range moves {
			if f.breaks(&moves[i], f.properties[name]) {
				breaking++
			}
		}
		switch broken := slices.Contains(step.Broken, name); {
		case broken && breaking == 0:
			return nil, fmt.Errorf("the race model misses a violation of %s", name)
		case !broken && breaking == len(moves):
			return nil, fmt.Errorf("the race model invents a violation of %s", name)
		case broken && len(f.reported) == 0 && name != "restart-is-answered":
			// The search takes that very move, so one real search a policy is enough.
			if reported, err := c.checkReports(ctx, name); !reported {
				return nil, fmt.Errorf("check does not report %s (%v)", name, err)
			}
		}
	}
	return f.ends(moves), nil
}
