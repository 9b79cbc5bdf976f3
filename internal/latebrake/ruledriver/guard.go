package ruledriver

import (
	"math/rand/v2"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/tools/conform"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

func guardRule() *conform.Rule {
	return &conform.Rule{
		Name: "restart_guard",
		Ops: withState([]field{aName("state")},
			&op{Name: conform.New},
			&op{Name: "request"},
			&op{Name: "result", In: []field{aFlag("verified")}, Out: []field{aFlag("accepted")}},
			&op{Name: "can_race", In: []field{aFlag("same_pawn")}, Out: []field{aFlag("can_race")}},
		),
		Start:      startGuard,
		Boundaries: guardBoundaries,
		Random:     randomGuard,
	}
}

func startGuard() conform.Reference {
	var guard rules.Guard
	return func(op string, in []value) (out []value) {
		switch op {
		case conform.New:
			guard = rules.InitialSpawn
		case "request":
			guard.Request()
		case "result":
			out = []value{flag(guard.Result(in[0].Flag()))}
		case "can_race":
			out = []value{flag(guard.CanRace(in[0].Flag()))}
		}
		return append(out, name(guard.String()))
	}
}

var guardCalls = []call{
	ask("request"), ask("result", flag(true)), ask("result", flag(false)),
	ask("can_race", flag(true)), ask("can_race", flag(false)),
}

// guardBoundaries is every sequence of up to four calls, shortest first. Two
// reach any state, so each transition is taken and its effect then probed.
func guardBoundaries() []sequence {
	const mostCalls = 4
	all := []sequence{{ask(conform.New)}}
	for i := 0; len(all[i]) <= mostCalls; i++ {
		for _, c := range guardCalls {
			all = append(all, append(slices.Clone(all[i]), c))
		}
	}
	return all
}

func randomGuard(r *rand.Rand) sequence {
	calls := sequence{ask(conform.New)}
	for range 5 + r.IntN(30) {
		calls = append(calls, pick(r, guardCalls...))
	}
	return calls
}
