package policy

import (
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/lang/logic"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

// A function is a rule that an expression can call. It is compiled by running
// the real rule on every combination of its inputs.
type function struct {
	name       string
	parameters []string
	meaning    string
	scope      Scope
	compile    func(args []Cond) Cond
}

const beforeFunction = "before"

var functions = []function{
	{"can_race", []string{"same_pawn"}, "the restart guard's rule: true before any restart, and when verified for the same pawn", anywhere, canRace},
	{"drive", []string{"has_mode", "circuit_ready", "menu_open", "engine_paused", "focus_suspended", "race_finished", "placement_ready"},
		"the seven-field drive decision", anywhere, drive},
	{beforeFunction, []string{"EXPR"}, "in an invariant: what the expression was before the step", inInvariants,
		func(args []Cond) Cond { return args[0].OnTwins() }},
}

func (f function) signature() string { return f.name + "(" + strings.Join(f.parameters, ", ") + ")" }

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

func canRace(args []Cond) Cond {
	var can Cond
	for _, g := range []rules.Guard{rules.InitialSpawn, rules.AwaitingPlacement, rules.RejectedPlacement, rules.VerifiedPlacement} {
		rule := logic.Table(args, func(v []bool) bool { return g.CanRace(v[0]) })
		can = can.Or(logic.Is(GuardFact(g)).And(rule))
	}
	return can
}

func drive(args []Cond) Cond {
	return logic.Table(args, func(v []bool) bool {
		return rules.Drive{
			HasAuthoritativeMode: v[0], CircuitReady: v[1], MenuOpen: v[2], EnginePaused: v[3],
			FocusSuspended: v[4], RaceFinished: v[5], RestartPlacementReady: v[6],
		}.Decide() == rules.DriveAllowed
	})
}

// keywords are the words that an expression's grammar takes, and the names of
// the fields that traces and queries have beside facts, latches and gates.
var keywords = strings.Fields(`true false nil and or not if else in let matches contains startsWith endsWith
	guard possessed pawns handle landed_pawn address_reused in_flight checkpoint_sample fee_s`)

func reserved(name string) bool {
	return slices.Contains(keywords, name) || slices.ContainsFunc(functions, func(f function) bool { return f.name == name })
}
