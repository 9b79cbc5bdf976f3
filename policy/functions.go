package policy

import (
	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/bdd"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

// functions are the rules that an expression can call. Each is compiled by running
// the real rule on every combination of its inputs.
var functions = []lang.Function{
	{Name: "can_race", Parameters: []string{"same_pawn"}, Scope: anywhere, Compile: canRace,
		Meaning: "the restart guard's rule: true before any restart, and when verified for the same pawn"},
	{Name: "drive", Parameters: []string{"has_mode", "circuit_ready", "menu_open", "engine_paused", "focus_suspended", "race_finished", "placement_ready"},
		Scope: anywhere, Compile: drive, Meaning: "the seven-field drive decision"},
}

// GuardFact returns the fact that says that the guard is in the given state.
func GuardFact(g rules.Guard) Fact {
	switch g {
	case rules.InitialSpawn:
		return GuardInitial
	case rules.AwaitingPlacement:
		return GuardAwaiting
	case rules.VerifiedPlacement:
		return GuardVerified
	}
	return GuardRejected
}

func canRace(args []Cond) (Cond, error) {
	var can Cond
	for _, g := range []rules.Guard{rules.InitialSpawn, rules.AwaitingPlacement, rules.RejectedPlacement, rules.VerifiedPlacement} {
		rule := bdd.Table(args, func(v []bool) bool { return g.CanRace(v[0]) })
		can = can.Or(bdd.Is(GuardFact(g)).And(rule))
	}
	return can, nil
}

func drive(args []Cond) (Cond, error) {
	return bdd.Table(args, func(v []bool) bool {
		return rules.Drive{
			HasAuthoritativeMode: v[0], CircuitReady: v[1], MenuOpen: v[2], EnginePaused: v[3],
			FocusSuspended: v[4], RaceFinished: v[5], RestartPlacementReady: v[6],
		}.Decide() == rules.DriveAllowed
	}), nil
}
