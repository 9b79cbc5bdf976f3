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
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

// A comparison holds both models of one policy against the reference world.
type comparison struct {
	policy  *policy.Policy
	race    *follower[race.State]
	braking *follower[braking.State]
	// seen counts the concrete events, and the promises that they broke.
	seen map[string]int
}

func newComparison(p *policy.Policy, seen map[string]int) *comparison {
	return &comparison{
		policy: p, seen: seen,
		race:    newFollower(race.New(p, race.Options{}).Machine(), latebrake.Race(p), func(s *race.State) { s.Effects = race.Effects{} }),
		braking: newFollower(braking.New(p, braking.Options{}).Machine(), latebrake.Braking(p), func(s *braking.State) { s.Effects = braking.Effects{} }),
	}
}

// walk takes one concrete walk. The error tells the first step that a model cannot
// take or judges otherwise, with the steps before it.
func (c *comparison) walk(ctx context.Context, random *rand.Rand, steps int) error {
	w := reference.NewWalk(reference.New(c.policy, random))
	inRace := c.race.matching(c.race.machine.Init, readings{flags: w.Facts()})
	inBraking := c.braking.matching(c.braking.machine.Init, readings{flags: w.Facts()})
	var story []*reference.Step
	for range steps {
		hadPawn := w.Facts()["has_pawn"]
		step := w.Step()
		story = append(story, step)
		for _, name := range append([]string{step.Event}, step.Broken...) {
			c.seen[name]++
		}
		var err error
		inRace, err = c.followRace(ctx, inRace, w.World, step)
		if err == nil {
			inBraking, err = c.followBraking(ctx, inBraking, w.World, step, hadPawn)
		}
		if err != nil {
			return fmt.Errorf("%w\nat the last of these steps:\n%s\nwith %v and %v", err, tell(story), truths(w.Facts()), truths(step.Effects))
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
		lines = append(lines, fmt.Sprintf("%3d. %s: %s", i+1, step.Event, strings.Join(step.Details(), "; ")))
	}
	return strings.Join(lines, "\n")
}

func (c *comparison) followRace(ctx context.Context, states []race.State, w *reference.World, step *reference.Step) ([]race.State, error) {
	f := c.race
	if step.Event == "unseen" {
		return states, nil
	}
	want := readings{w.Facts(), map[string]model.Value{"in_flight": model.Int(int64(w.InFlight()))}}
	maps.Copy(want.flags, step.Effects)
	moves := f.moves(states, step.Event, want)
	if moves == nil {
		return nil, fmt.Errorf("the race model has no such %s", step.Event)
	}
	for _, name := range slices.Sorted(maps.Keys(f.properties)) {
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
			if reported, err := f.checkReports(ctx, name); !reported {
				return nil, fmt.Errorf("check does not report %s (%v)", name, err)
			}
		}
	}
	return f.ends(moves), nil
}

func (c *comparison) followBraking(ctx context.Context, states []braking.State, w *reference.World, step *reference.Step, hadPawn bool) ([]braking.State, error) {
	f := c.braking
	// Where the classes begin is only tested, so other numbers than the promised
	// ones need not show in the classes, nor break the very same property.
	retuned := *c.policy.Braking() != c.policy.Promises.Braking
	for _, name := range step.Broken {
		p, ours := f.properties[name]
		if !ours {
			continue
		}
		names := []string{name}
		if retuned || p.Info().Samples != "" {
			names = slices.Sorted(maps.Keys(f.properties))
		}
		if reported, err := f.checkReports(ctx, names...); !reported {
			return nil, fmt.Errorf("the braking model misses a violation of %s (%v)", name, err)
		}
	}
	if retuned {
		return nil, nil
	}
	rival, all := c.brakeReadings(w)
	if !step.Drove[reference.Player] { // drive_denied may yet change the rival's brakes
		rival = readings{}
	}
	switch event := step.Event; {
	case event == "spawn", event == "unseen", event == "destroy" && hadPawn == w.Facts()["has_pawn"]:
		states = f.matching(states, all)
	case event == "destroy":
		states = f.ends(f.moves(states, "unpossess", all))
	case !step.Effects["ticked"]:
		states = f.ends(f.moves(states, event, all))
	case event != "finish":
		states = c.drive(c.drive(states, "rival ", rival), "", all)
	case step.Drove[reference.Player]:
		states = c.drive(c.drive(states, "rival ", rival), "", readings{})
		if step.Effects["scored"] {
			states = f.ends(f.moves(states, event, all))
		}
		states = f.matching(states, all)
	case step.Effects["scored"]:
		states = f.ends(f.moves(c.drive(states, "rival ", rival), event, all))
	default:
		states = c.drive(c.drive(states, "rival ", rival), "", all)
	}
	if len(states) == 0 {
		return nil, fmt.Errorf("the braking model has no such %s, which leaves %+v", step.Event, w.Cars)
	}
	return states, nil
}

// drive follows one car's frame: by a move between classes, by a frame with numbers,
// or by both, as when the caps stop a car that has just been sampled.
func (c *comparison) drive(states []braking.State, car string, want readings) []braking.State {
	f := c.braking
	moves := f.moves(states, car+"drive", want)
	if moves == nil || want.flags == nil {
		moves = append(moves, f.moves(append(f.ends(f.moves(states, car+"drive", readings{})), states...), car+"frame", want)...)
	}
	return f.ends(moves)
}

// brakeReadings returns what the braking model's fields must read: the rival's, and all.
func (c *comparison) brakeReadings(w *reference.World) (rival, all readings) {
	promised := c.policy.Promises.Braking.Heat
	// A class is named for how many of the two thresholds the heat has passed. The
	// rival has no warning, so fade counts for both.
	heat := func(b reference.Brakes, hasHUD bool) model.Value {
		level, passed := b.Heat.Heat, 0
		fades := level > promised.FadeAbove
		for _, past := range []bool{fades, hasHUD && level >= promised.WarnAt || !hasHUD && fades} {
			if past && level > promised.Ambient {
				passed++
			}
		}
		return model.Text([]string{"cool", "warning", "fading"}[passed])
	}
	own, theirs := w.Cars[reference.Player], w.Cars[reference.Rival]
	estimate := "no-baseline"
	if own.Estimate.Live {
		estimate = "live"
	} else if own.Estimate.HasBaseline {
		estimate = "counting"
	}
	rival = readings{reference.Facts{"rival_heat_sampled": theirs.Heat.Valid}, map[string]model.Value{"rival_heat": heat(theirs, false)}}
	all = readings{w.Facts(), map[string]model.Value{"rival_heat": heat(theirs, false), "heat": heat(own, true), "estimate": model.Text(estimate)}}
	all.flags["heat_sampled"], all.flags["rival_heat_sampled"] = own.Heat.Valid, theirs.Heat.Valid
	rows := promised.WarningRows
	for prefix, hud := range map[string]rules.HUD{"": {Rows: rows}, "short_": {Rows: rows - 1}, "compact_": {Rows: rows, Compact: true}} {
		all.flags[prefix+"heat_warning"], all.flags[prefix+"estimate_readout"] = w.Shows(hud)
	}
	return rival, all
}
