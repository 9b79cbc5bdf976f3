// Package influence finds all of a policy with features that can bear on a part of it, even by way
// of the game: a watch that reads race_reset depends on each reset_race step.
//
// Ground truth is the environment's. The built-in promises rest on it, and keep the design from
// bending it.
package influence

import (
	"fmt"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/machine/meaning"
	"github.com/latebrake-tools/modelcheck/policy"
)

// A Graph is that of one policy. It is safe for concurrent use.
type Graph struct {
	*meaning.Slicer
	policy *policy.Policy
}

// Of returns the graph of a policy that has features.
func Of(p *policy.Policy) *Graph {
	g := &Graph{policy: p}
	g.Slicer = meaning.NewSlicer(p.Features.Machine, g.causes)
	return g
}

// Steps returns the game's steps in p that are wanted.
func Steps(p *policy.Policy, wanted func(policy.Op) bool) (steps []*lang.Statement) {
	lang.InspectSteps(func(step *lang.Statement) {
		if step.IsHostStep() && wanted(policy.Op(step.Op)) {
			steps = append(steps, step)
		}
	}, p.Features.Machine.Handlers...)
	return steps
}

func isOfBrakes(op policy.Op) bool { return op >= policy.SuspendHeat && op <= policy.LimitReverse }

// Race returns the gates and the steps that the race model can see, but for the penalties.
func (g *Graph) Race() meaning.Roots {
	return meaning.Roots{
		Gates: g.policy.Features.Machine.Host.Gates[:policy.CheckpointGate+1],
		Steps: Steps(g.policy, func(op policy.Op) bool { return !isOfBrakes(op) && op != policy.AddPenalty }),
	}
}

// Game returns all the game's gates and steps.
func (g *Graph) Game() meaning.Roots {
	return meaning.Roots{Gates: g.policy.Features.Machine.Host.Gates, Steps: Steps(g.policy, func(policy.Op) bool { return true })}
}

// bySteps has the facts that follow from a few steps alone, and from the environment.
var bySteps = map[string][]policy.Op{
	"race_reset": {policy.ResetRace}, "rival_moved": {policy.MoveRival}, "neutralised": {policy.Neutralise},
	"menu_open":    {policy.OpenMenu, policy.CloseMenu},
	"world_paused": {policy.PauseWorld, policy.UnpauseWorld}, "asked_pause": {policy.PauseWorld, policy.UnpauseWorld}, "asked_unpause": {policy.PauseWorld, policy.UnpauseWorld},
	"placement_result": {policy.MoveToGrid}, "recovery_result": {policy.MoveToLanding},
}

// ofEnvironment has the facts and the handlers that no policy decides, beside ground truth and the triggers.
var ofEnvironment = []string{
	"has_pawn", "circuit_ready", "career_saved", "compact_hud",
	"restart", "recover", "pause_key", "menu_opened", "menu_closed", "focus_lost", "focus_gained", "pawn_changed", "rival_stuck", "frame",
}

var facts = policy.Vocabulary().Facts

// causes gives the whole race for a name of which it knows nothing better.
func (g *Graph) causes(name string) meaning.Roots {
	isGiven := func(f policy.FactInfo) bool { return f.Name == name && (f.Kind == policy.Truth || f.Trigger) }
	switch ops := bySteps[name]; {
	case ops != nil:
		return meaning.Roots{Steps: Steps(g.policy, func(op policy.Op) bool { return slices.Contains(ops, op) })}
	case slices.Contains(ofEnvironment, name), slices.ContainsFunc(facts, isGiven):
		return meaning.Roots{}
	case slices.Contains([]string{"time_lost", "heat_sampled", "heat_high", "estimate_live"}, name):
		return g.Game()
	}
	race := g.Race()
	race.Steps = slices.DeleteFunc(race.Steps, func(step *lang.Statement) bool { return policy.Op(step.Op) == policy.Press })
	return race
}

// Sum returns text that two policies share only if the roots take the same values in both, in every
// run that has the same ground truth. The brakes' numbers do not count.
func (g *Graph) Sum(roots ...meaning.Roots) string {
	slice := g.Of(roots...)
	sum := slice.Form().Behaviour.String()
	has := func(ops ...policy.Op) bool {
		return slices.ContainsFunc(Steps(g.policy, func(op policy.Op) bool { return slices.Contains(ops, op) }), slice.HasStep)
	}
	if has(policy.MoveToGrid, policy.MoveToLanding) {
		sum += fmt.Sprint(g.policy.Verifier())
	}
	if has(policy.StageFee, policy.SettleFee, policy.ChargeFee) {
		sum += fmt.Sprint(" ", g.policy.Fee())
	}
	return sum
}
