package ruledriver

import (
	"github.com/latebrake-tools/modelcheck/internal/tools/conform"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

var driveInputs = []field{
	aFlag("has_authoritative_mode"), aFlag("circuit_ready"), aFlag("menu_open"), aFlag("engine_paused"),
	aFlag("focus_suspended"), aFlag("race_finished"), aFlag("restart_placement_ready"),
}

// driveRule has no random calls, as its boundaries are all the calls there are.
func driveRule() *conform.Rule {
	return &conform.Rule{
		Name:       "drive",
		Ops:        []*op{{Name: "evaluate", In: driveInputs, Out: []field{aName("decision"), aFlag("allowed")}}},
		Start:      func() conform.Reference { return decideDrive },
		Boundaries: everyDrive,
	}
}

func decideDrive(_ string, in []value) []value {
	decision := rules.Drive{
		HasAuthoritativeMode: in[0].Flag(), CircuitReady: in[1].Flag(), MenuOpen: in[2].Flag(), EnginePaused: in[3].Flag(),
		FocusSuspended: in[4].Flag(), RaceFinished: in[5].Flag(), RestartPlacementReady: in[6].Flag(),
	}.Decide()
	return []value{name(decision.String()), flag(decision == rules.DriveAllowed)}
}

// everyDrive starts from the one allowed combination and flips more and more of
// it, so that the first mismatch is the easiest to read.
func everyDrive() []sequence {
	const allowed = 0b1100001
	var all []sequence
	for flipped := range 1 << len(driveInputs) {
		all = append(all, sequence{ask("evaluate", flags(allowed^flipped, len(driveInputs))...)})
	}
	return all
}
