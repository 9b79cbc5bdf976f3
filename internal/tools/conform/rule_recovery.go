package conform

import (
	"math"
	"slices"

	"github.com/latebrake-tools/modelcheck/policy/rules"
)

var recoveryRule = rule{
	name:  "recovery",
	exact: true,
	ops: withState(
		[]field{
			{"elapsed_s", aNumber}, {"recovery_count", aCount}, {"penalty_count", aCount}, {"penalty_total_s", aNumber},
			{"next_gate", aCount}, {"completed_laps", aCount}, {"finished", aFlag},
		},
		&op{
			name: opNew,
			in:   []field{{"gate_count", aCount}, {"required_laps", aCount}, {"recovery_count", aCount}},
			out:  []field{{"gate_count", aCount}, {"required_laps", aCount}},
		},
		&op{name: "advance", in: []field{{"dt_s", aNumber}}},
		&op{name: "pass_gate", in: []field{{"gate", aCount}}, out: []field{{"accepted", aFlag}}},
		&op{
			name: "recover",
			in:   []field{{"circuit_ready", aFlag}, {"inactive", aFlag}, {"driver_ready", aFlag}, {"teleport_verified", aFlag}},
			out:  []field{{"charged", aFlag}, {"teleport_called", aFlag}},
		},
	),
	start:      startRecovery,
	boundaries: recoveryBoundaries,
	random:     randomRecovery,
}

func startRecovery(n Numbers) reference {
	var race rules.Race
	return func(op string, in []value) (out []value) {
		switch op {
		case opNew:
			race = rules.NewRace(int(in[0].count()), int(in[1].count()))
			race.Recoveries = in[2].count()
			out = []value{count(race.GateCount), count(race.RequiredLaps)}
		case "advance":
			race.Advance(in[0].number())
		case "pass_gate":
			out = []value{flag(race.PassGate(int(in[0].count())))}
		case "recover":
			called := false
			ready := rules.Readiness{CircuitReady: in[0].flag(), Inactive: in[1].flag(), DriverReady: in[2].flag()}
			charged := race.Recover(n.Fee, ready, func() bool {
				called = true
				return in[3].flag()
			})
			out = []value{flag(charged), flag(called)}
		}
		return append(out,
			number(race.Elapsed), count(race.Recoveries), count(race.PenaltyCount), number(race.PenaltyTotal),
			count(race.NextGate), count(race.Laps), flag(race.Finished()))
	}
}

func newRace(gates, laps, recoveries int32) call {
	return ask(opNew, count(gates), count(laps), count(recoveries))
}

func advance(dt float64) call  { return ask("advance", number(dt)) }
func passGate(gate int32) call { return ask("pass_gate", count(gate)) }

// recoverReady is a press of RECOVER that nothing denies.
func recoverReady(verified bool) call {
	return ask("recover", flag(true), flag(false), flag(true), flag(verified))
}

var oddFrames = slices.Concat(around(0), nonFinite, []float64{-1, math.MaxFloat64})

func recoveryBoundaries(n Numbers) []sequence {
	circuit, paid := newRace(4, 3, 0), recoverReady(true)
	var all []sequence
	for bits := range 16 {
		all = append(all, sequence{circuit, ask("recover", flags(bits, 4)...), advance(1), paid})
	}
	for _, recoveries := range []int32{math.MinInt32, -1, math.MaxInt32 - 1, math.MaxInt32} {
		all = append(all, sequence{newRace(4, 3, recoveries), paid, paid})
	}
	for _, dt := range oddFrames {
		all = append(all, sequence{circuit, advance(dt), advance(dt), paid})
	}
	// Rounding can shorten the fee wherever adding it crosses a power of two.
	for power := 1.0; power <= 1<<57; power *= 2 {
		for _, clock := range []float64{power - n.Fee + 0.1, power - n.Fee + 0.2, power - n.Fee/3, power} {
			all = append(all, sequence{circuit, advance(clock), paid, paid})
		}
	}
	for _, gates := range []int32{-1, 0, 1, 2, 4} {
		for _, laps := range []int32{-1, 0, 1, 3} {
			all = append(all, wholeRace(gates, laps))
		}
	}
	return append(all, wholeRace(rules.MaxGates, 1), sequence{newRace(rules.MaxGates+1, math.MaxInt32, 0)})
}

// wholeRace drives to the finish, trying wrong gates on the way and everything after it.
func wholeRace(gates, laps int32) sequence {
	race := rules.NewRace(int(gates), int(laps))
	calls := sequence{newRace(gates, laps, 0), passGate(-1), passGate(race.GateCount)}
	for !race.Finished() {
		next := race.NextGate
		race.PassGate(int(next))
		calls = append(calls, passGate(next+1), passGate(next))
		if next == 0 {
			calls = append(calls, advance(1), recoverReady(true))
		}
	}
	return append(calls, passGate(0), advance(1), recoverReady(true))
}

func randomRecovery(_ Numbers, d dice) sequence {
	gates, next := 1+d.Int32N(4), int32(0)
	calls := sequence{newRace(gates, 1+d.Int32N(4), pick[int32](d, 0, 0, 0, 7, math.MaxInt32-2))}
	for range 5 + d.IntN(40) {
		switch d.IntN(10) {
		case 0:
			calls = append(calls, passGate(d.Int32N(gates+2)-1))
		case 1, 2:
			calls = append(calls, passGate(next))
			next = (next + 1) % gates
		case 3:
			calls = append(calls, ask("recover", flags(d.IntN(16), 4)...))
		case 4, 5:
			calls = append(calls, recoverReady(d.chance(0.7)))
		default:
			calls = append(calls, advance(d.mostly(pick(d, 1.0/60, 0.125, d.between(0, 20)), oddFrames)))
		}
	}
	return calls
}
