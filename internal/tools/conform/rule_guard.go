package conform

import (
	"slices"

	"github.com/latebrake-tools/modelcheck/policy/rules"
)

var guardRule = rule{
	name: "restart_guard",
	ops: withState([]field{{"state", aName}},
		&op{name: opNew},
		&op{name: "request"},
		&op{name: "result", in: []field{{"verified", aFlag}}, out: []field{{"accepted", aFlag}}},
		&op{name: "can_race", in: []field{{"same_pawn", aFlag}}, out: []field{{"can_race", aFlag}}},
	),
	start:      startGuard,
	boundaries: guardBoundaries,
	random:     randomGuard,
}

func startGuard(Numbers) reference {
	var guard rules.Guard
	return func(op string, in []value) (out []value) {
		switch op {
		case opNew:
			guard = rules.InitialSpawn
		case "request":
			guard.Request()
		case "result":
			out = []value{flag(guard.Result(in[0].flag()))}
		case "can_race":
			out = []value{flag(guard.CanRace(in[0].flag()))}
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
func guardBoundaries(Numbers) []sequence {
	const mostCalls = 4
	all := []sequence{{ask(opNew)}}
	for i := 0; len(all[i]) <= mostCalls; i++ {
		for _, c := range guardCalls {
			all = append(all, append(slices.Clone(all[i]), c))
		}
	}
	return all
}

func randomGuard(_ Numbers, d dice) sequence {
	calls := sequence{ask(opNew)}
	for range 5 + d.IntN(30) {
		calls = append(calls, pick(d, guardCalls...))
	}
	return calls
}
