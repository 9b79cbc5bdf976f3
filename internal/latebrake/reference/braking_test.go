package reference_test

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/latebrake/reference"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/model/braking"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

func (c *comparison) followBraking(ctx context.Context, states []braking.State, w *reference.World, step *reference.Step, hadPawn bool) ([]braking.State, error) {
	f := c.braking
	// Where the classes begin is only tested, so other numbers than the promised
	// ones need not show in the classes, nor break the very same property.
	retuned := *c.policy.Braking() != c.policy.Promises.Braking
	if f.taken = nil; !retuned {
		from := states
		if states = c.brakingStep(from, w, step, hadPawn); len(states) == 0 {
			_, all := c.brakeReadings(w)
			actions := f.actionsOf(cmp.Or(step.Own.Name, step.Event))
			if step.Effects["ticked"] {
				actions = slices.Concat(actions, f.actionsOf("drive"), f.actionsOf("frame"))
			}
			return nil, fmt.Errorf("the braking model has no such %s; %s\nThe brakes are %+v", step.Event, f.nearest(from, actions, all), w.Cars)
		}
	}
	for _, name := range step.Broken {
		p, ours := f.properties[name]
		if !ours {
			continue
		}
		names := []string{name}
		if retuned || p.Info().Samples != "" {
			names = slices.Sorted(maps.Keys(f.properties))
		}
		// With features a search can be long, and a move that it would take shows as much.
		if c.policy.Features != nil && slices.ContainsFunc(f.taken, func(m move[braking.State]) bool { return f.breaks(&m, p) }) {
			f.reported[fmt.Sprint(names)] = true
		}
		if reported, err := f.checkReports(ctx, names...); !reported {
			return nil, fmt.Errorf("the braking model misses a violation of %s (%v)", name, err)
		}
	}
	return states, nil
}

// brakingStep returns the states in which the braking model can be after the step.
func (c *comparison) brakingStep(states []braking.State, w *reference.World, step *reference.Step, hadPawn bool) []braking.State {
	f := c.braking
	rival, all := c.brakeReadings(w)
	if !step.Drove[reference.Player] { // drive_denied may yet change the rival's brakes
		rival = readings{}
	}
	event := cmp.Or(step.Own.Name, step.Event)
	if event == "destroy" && hadPawn != w.Facts()["has_pawn"] {
		event = "unpossess"
	}
	// The model lacks an event that is nothing to the brakes. A watch sees it as a spawn.
	if !step.Effects["ticked"] && event != "unseen" && len(f.actionsOf(event)) == 0 && (event == "destroy" || step.Own.Name != "") {
		event = "spawn"
	}
	switch {
	case event == "unseen", event == "spawn" && len(f.actionsOf(event)) == 0:
		return f.matching(states, all)
	case !step.Effects["ticked"]:
		return f.ends(f.moves(states, event, all))
	}
	states = c.drive(states, "rival ", rival)
	switch {
	case event != "finish" || !step.Effects["scored"]:
		return c.drive(states, "", all)
	case step.Drove[reference.Player]: // it is one step only where the policy can tell
		return append(f.ends(f.moves(c.drive(states, "", readings{}), event, all)), c.drive(states, "", all)...)
	}
	return f.ends(f.moves(states, event, all))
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
	maps.Copy(all.others, w.Variables())
	maps.Copy(all.others, w.Gates())
	all.flags["heat_sampled"], all.flags["rival_heat_sampled"] = own.Heat.Valid, theirs.Heat.Valid
	rows := promised.WarningRows
	for prefix, hud := range map[string]rules.HUD{"": {Rows: rows}, "short_": {Rows: rows - 1}, "compact_": {Rows: rows, Compact: true}} {
		all.flags[prefix+"heat_warning"], all.flags[prefix+"estimate_readout"] = w.Shows(hud)
	}
	return rival, all
}
