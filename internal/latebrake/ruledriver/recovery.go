package ruledriver

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/tools/conform"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

func (n Numbers) recoveryRule() *conform.Rule {
	return &conform.Rule{
		Name:  "recovery",
		Exact: true,
		Ops: withState(
			[]field{
				aNumber("elapsed_s"), aCount("recovery_count"), aCount("penalty_count"), aNumber("penalty_total_s"),
				aCount("next_gate"), aCount("completed_laps"), aFlag("finished"),
			},
			&op{
				Name: conform.New,
				In:   []field{aCount("gate_count"), aCount("required_laps"), aCount("recovery_count")},
				Out:  []field{aCount("gate_count"), aCount("required_laps")},
			},
			&op{Name: "advance", In: []field{aNumber("dt_s")}},
			&op{Name: "pass_gate", In: []field{aCount("gate")}, Out: []field{aFlag("accepted")}},
			&op{
				Name: "recover",
				In:   []field{aFlag("circuit_ready"), aFlag("inactive"), aFlag("driver_ready"), aFlag("teleport_verified")},
				Out:  []field{aFlag("charged"), aFlag("teleport_called")},
			},
		),
		Start:      n.startRecovery,
		Boundaries: n.recoveryBoundaries,
		Random:     n.randomRecovery,
	}
}

func (n Numbers) startRecovery() conform.Reference {
	var race rules.Race
	return func(op string, in []value) (out []value) {
		switch op {
		case conform.New:
			race = rules.NewRace(int(in[0].Count()), int(in[1].Count()))
			race.Recoveries = in[2].Count()
			out = []value{count(race.GateCount), count(race.RequiredLaps)}
		case "advance":
			race.Advance(in[0].Number())
		case "pass_gate":
			out = []value{flag(race.PassGate(int(in[0].Count())))}
		case "recover":
			called := false
			ready := rules.Readiness{CircuitReady: in[0].Flag(), Inactive: in[1].Flag(), DriverReady: in[2].Flag()}
			charged := race.Recover(n.Fee, ready, func() bool {
				called = true
				return in[3].Flag()
			})
			out = []value{flag(charged), flag(called)}
		}
		return append(out,
			number(race.Elapsed), count(race.Recoveries), count(race.PenaltyCount), number(race.PenaltyTotal),
			count(race.NextGate), count(race.Laps), flag(race.Finished()))
	}
}

func newRace(gates, laps, recoveries int32) call {
	return ask(conform.New, count(gates), count(laps), count(recoveries))
}

func advance(dt float64) call  { return ask("advance", number(dt)) }
func passGate(gate int32) call { return ask("pass_gate", count(gate)) }

// recoverReady is a press of RECOVER that nothing denies.
func recoverReady(verified bool) call {
	return ask("recover", flag(true), flag(false), flag(true), flag(verified))
}

var oddFrames = slices.Concat(around(0), nonFinite, []float64{-1, math.MaxFloat64})

func (n Numbers) recoveryBoundaries() []sequence {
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

func (n Numbers) randomRecovery(r *rand.Rand) sequence {
	gates, next := 1+r.Int32N(4), int32(0)
	calls := sequence{newRace(gates, 1+r.Int32N(4), pick[int32](r, 0, 0, 0, 7, math.MaxInt32-2))}
	for range 5 + r.IntN(40) {
		switch r.IntN(10) {
		case 0:
			calls = append(calls, passGate(r.Int32N(gates+2)-1))
		case 1, 2:
			calls = append(calls, passGate(next))
			next = (next + 1) % gates
		case 3:
			calls = append(calls, ask("recover", flags(r.IntN(16), 4)...))
		case 4, 5:
			calls = append(calls, recoverReady(chance(r, 0.7)))
		default:
			calls = append(calls, advance(mostly(r, pick(r, 1.0/60, 0.125, between(r, 0, 20)), oddFrames)))
		}
	}
	return calls
}
