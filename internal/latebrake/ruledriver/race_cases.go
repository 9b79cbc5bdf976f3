package ruledriver

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/tools/conform"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

var guardCalls = []call{ask("request"), ask("result", true), ask("result", false), ask("can_race", true), ask("can_race", false)}

// guardStarts reach each state.
var guardStarts = []sequence{
	{ask(conform.New)},
	{ask(conform.New), ask("request")},
	{ask(conform.New), ask("request"), ask("result", false)},
	{ask(conform.New), ask("request"), ask("result", true)},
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

func newRace(gates, laps, recoveries int32) call { return ask(conform.New, gates, laps, recoveries) }

func advance(dt float64) call { return ask("advance", dt) }

func passGate(gate int32) call { return ask("pass_gate", gate) }

// recoverReady is a press of RECOVER that nothing denies.
func recoverReady(verified bool) call { return ask("recover", true, false, true, verified) }

// The race of recoveryStarts has two gates, and more laps than a cycle has rounds.
var (
	recoveryMoves  = []call{advance(1), passGate(0), passGate(1), recoverReady(true), recoverReady(false), ask("recover", true, true, true, true)}
	recoveryStarts = []sequence{{newRace(2, 50, 0)}}
)

// everyDrive starts from the one allowed combination and flips more and more of
// it, so that the first mismatch is the easiest to read.
func everyDrive() (all []sequence) {
	const allowed, inputs = 0b1100001, 7
	for flipped := range 1 << inputs {
		all = append(all, sequence{ask("evaluate", flags(allowed^flipped, inputs)...)})
	}
	return all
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
