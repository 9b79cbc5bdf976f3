package racelog

import (
	"slices"
	"strconv"

	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

// A fieldID is an index into the fields of a policy, of which there are at most 64.
type fieldID uint8

// The fields that the code names. The numbers come first.
const (
	dtField fieldID = iota
	elapsedField
	recoveriesField
	penaltiesField
	penaltyTotalField
	guardField
	pawnField
	addressField
	attemptField
	crossingField
	wasPausedField
	wasHealthyField
	saveFailedField
	verifiedField
	lateField
	refusedField
	circuitReadyField
	worldPausedField
	chassisReadyField
	finishedField
	scoredField

	numberCount = guardField + 1
)

type fieldSet uint64

func (s fieldSet) has(f fieldID) bool { return s>>f&1 != 0 }

type fieldKind uint8

const (
	aFlag fieldKind = iota
	aFrameTime
	aTime
	aCount
	aGuard
	aLabel
	aCrossing
)

// A field is one thing that a record can say of a call.
type field struct {
	name string
	kind fieldKind
	// input: the world chose it, so either record may have it. Any other field is
	// what the game made of the call, and belongs on the return.
	input bool
	on    []event // the calls that have it; nil for all
	// flag or number gives its value in an outcome; neither, if it only steers the call.
	flag   func(o *outcome) bool
	number func(o *outcome) float64
	gates  []policy.Output // those that explain its value
}

func (f *field) appliesTo(e event) bool {
	if e == begin {
		return slices.Contains([]string{"pawn", "address", "circuit_ready"}, f.name)
	}
	return f.on == nil || slices.Contains(f.on, e)
}

func (f *field) format(x float64) string {
	switch f.kind {
	case aGuard:
		return rules.Guard(x).String()
	case aCount:
		return strconv.Itoa(int(x))
	}
	return strconv.FormatFloat(x, 'g', 12, 64)
}

const gatePrefix = "gate."

// fieldsOf returns the fields that a log can have under p.
func fieldsOf(p *policy.Policy) []field {
	frames, moves := []event{tick}, []event{restart, recovery}
	attempts := []event{restart, recovery, placementResult, recoveryResult}
	clock, motor := []policy.Output{policy.ClockGate}, []policy.Output{policy.MotorGate}
	fact := func(f policy.Fact, name string) field {
		return field{name: name, flag: func(o *outcome) bool { return o.view.Has(f) }}
	}
	all := []field{
		dtField:           {name: "dt_s", kind: aFrameTime, input: true, on: frames},
		elapsedField:      {name: "elapsed_s", kind: aTime, gates: clock, number: func(o *outcome) float64 { return o.Game.Race.Elapsed }},
		recoveriesField:   {name: "recovery_count", kind: aCount, number: func(o *outcome) float64 { return float64(o.Game.Race.Recoveries) }},
		penaltiesField:    {name: "penalty_count", kind: aCount, number: func(o *outcome) float64 { return float64(o.Game.Race.PenaltyCount) }},
		penaltyTotalField: {name: "penalty_total_s", kind: aTime, number: func(o *outcome) float64 { return o.Game.Race.PenaltyTotal }},
		guardField:        {name: "guard", kind: aGuard, number: func(o *outcome) float64 { return float64(o.Game.Guard) }},
		pawnField:         {name: "pawn", kind: aLabel, input: true, on: []event{spawn, possess, destroy}},
		addressField:      {name: "address", kind: aLabel, input: true, on: []event{spawn, possess}},
		attemptField:      {name: "attempt", kind: aLabel, input: true, on: attempts},
		crossingField:     {name: "crossing", kind: aCrossing, input: true, on: frames},
		wasPausedField:    {name: "was_paused", input: true},
		wasHealthyField:   {name: "was_healthy", input: true},
		saveFailedField:   {name: "save_failed", input: true, on: []event{restart}},
		verifiedField:     {name: "verified", input: true, on: attempts, flag: func(o *outcome) bool { return o.verified }},
		lateField:         {name: "late", input: true, on: moves, flag: func(o *outcome) bool { return o.late }},
		refusedField:      {name: "pause_refused", input: true, flag: func(o *outcome) bool { return o.effects.Refused }},
		circuitReadyField: fact(policy.CircuitReady, "circuit_ready"),
		worldPausedField:  fact(policy.WorldPaused, "world_paused"),
		chassisReadyField: fact(policy.ChassisReady, "chassis_ready"),
		finishedField:     fact(policy.Finished, "finished"),
		scoredField:       {name: "scored", gates: []policy.Output{policy.SampleGate, policy.CheckpointGate}, flag: func(o *outcome) bool { return o.effects.Scored }},

		fact(policy.HasPawn, "has_pawn"),
		fact(policy.SamePawn, "same_pawn"),
		fact(policy.MenuOpen, "menu_open"),
		{name: "clock_ran", gates: clock, flag: func(o *outcome) bool { return o.clockRan }},
		{name: "motor_drove", gates: motor, flag: func(o *outcome) bool { return o.effects.MotorDrove }},
		{name: "rival_drove", gates: []policy.Output{policy.RivalGate}, flag: func(o *outcome) bool { return o.effects.RivalDrove }},
		{name: "neutralised", gates: motor, flag: func(o *outcome) bool { return o.effects.Neutralised }},
		{name: "teleported", flag: func(o *outcome) bool { return o.effects.Teleported }},
		{name: "rival_moved", flag: func(o *outcome) bool { return o.effects.RivalMoved }},
		{name: "race_reset", flag: func(o *outcome) bool { return o.effects.RaceReset }},
		{name: "fee_charged", flag: func(o *outcome) bool { return o.feeCharged }},
		{name: "asked_pause", flag: func(o *outcome) bool { return o.effects.AskedPause }},
		{name: "asked_unpause", flag: func(o *outcome) bool { return o.effects.AskedUnpause }},
	}
	if p.Features != nil { // which has the latches and the gates among its own
		return all
	}
	for i, name := range p.Latches {
		all = append(all, fact(policy.FirstLatch+policy.Fact(i), "latch."+name))
	}
	for gate := range policy.CheckpointGate {
		all = append(all, field{
			name: gatePrefix + p.Output(gate).Name, gates: []policy.Output{gate},
			flag: func(o *outcome) bool { return game.Decide(p, o.view).Open(gate) },
		})
	}
	return all
}
