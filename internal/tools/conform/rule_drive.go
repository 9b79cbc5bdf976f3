package conform

import "github.com/latebrake-tools/modelcheck/policy/rules"

var driveInputs = []field{
	{"has_authoritative_mode", aFlag}, {"circuit_ready", aFlag}, {"menu_open", aFlag}, {"engine_paused", aFlag},
	{"focus_suspended", aFlag}, {"race_finished", aFlag}, {"restart_placement_ready", aFlag},
}

// driveRule has no random calls, as its boundaries are all the calls there are.
var driveRule = rule{
	name:       "drive",
	ops:        []*op{{name: "evaluate", in: driveInputs, out: []field{{"decision", aName}, {"allowed", aFlag}}}},
	start:      func(Numbers) reference { return decideDrive },
	boundaries: everyDrive,
}

func decideDrive(_ string, in []value) []value {
	decision := rules.Drive{
		HasAuthoritativeMode: in[0].flag(), CircuitReady: in[1].flag(), MenuOpen: in[2].flag(), EnginePaused: in[3].flag(),
		FocusSuspended: in[4].flag(), RaceFinished: in[5].flag(), RestartPlacementReady: in[6].flag(),
	}.Decide()
	return []value{name(decision.String()), flag(decision == rules.DriveAllowed)}
}

// everyDrive starts from the one allowed combination and flips more and more of
// it, so that the first mismatch is the easiest to read.
func everyDrive(Numbers) []sequence {
	const allowed = 0b1100001
	var all []sequence
	for flipped := range 1 << len(driveInputs) {
		all = append(all, sequence{ask("evaluate", flags(allowed^flipped, len(driveInputs))...)})
	}
	return all
}
