// Package ruledriver describes the game's rules in policy/rules to package conform.
// This file ties each rule's fields to that code, and the others make the calls that test it.
package ruledriver

import (
	"github.com/latebrake-tools/modelcheck/internal/tools/conform"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

// Numbers are a policy's numbers, which the rules run with.
type Numbers struct {
	Verifier rules.Verifier
	Fee      float64
	Heat     rules.HeatModel
	Speed    rules.SpeedLimits
	Estimate rules.EstimateModel
}

// Suite returns the game's rules. Their order decides which random calls a seed gives.
func (n Numbers) Suite() conform.Suite {
	return conform.NewSuite(guardRule(), driveRule(), n.teleportRule(), n.recoveryRule(), n.heatRule(), n.reverseRule(), n.estimateRule())
}

// Short names for the words in which the rules are written.
type (
	call     = conform.Call
	fields   = []conform.Field
	sequence = conform.Sequence
	value    = conform.Value
)

func field[T conform.Type](name string, variable *T) conform.Field {
	return conform.Var(name, variable)
}

func guardRule() *conform.Rule {
	var guard rules.Guard
	var in, out bool
	return &conform.Rule{
		Name: "restart_guard", Boundaries: guardBoundaries, Random: randomGuard, Moves: guardCalls, Starts: guardStarts,
		Ops: []conform.Op{
			{Name: conform.New, Do: func() { guard = rules.InitialSpawn }},
			{Name: "request", Do: guard.Request},
			{Name: "result", In: fields{field("verified", &in)}, Out: fields{field("accepted", &out)}, Do: func() { out = guard.Result(in) }},
			{Name: "can_race", In: fields{field("same_pawn", &in)}, Out: fields{field("can_race", &out)}, Do: func() { out = guard.CanRace(in) }},
		},
		State: fields{conform.Func("state", func() string { return guard.String() })},
	}
}

// driveRule has no random calls, as its boundaries are all the calls there are.
func driveRule() *conform.Rule {
	var d rules.Drive
	var decision string
	var allowed bool
	return &conform.Rule{Name: "drive", Boundaries: everyDrive, Ops: []conform.Op{{
		Name: "evaluate",
		In: fields{
			field("has_authoritative_mode", &d.HasAuthoritativeMode), field("circuit_ready", &d.CircuitReady),
			field("menu_open", &d.MenuOpen), field("engine_paused", &d.EnginePaused), field("focus_suspended", &d.FocusSuspended),
			field("race_finished", &d.RaceFinished), field("restart_placement_ready", &d.RestartPlacementReady),
		},
		Out: fields{field("decision", &decision), field("allowed", &allowed)},
		Do:  func() { decision, allowed = d.Decide().String(), d.Decide() == rules.DriveAllowed },
	}}}
}

func (n Numbers) teleportRule() *conform.Rule {
	var t rules.Teleport
	var decision rules.TeleportDecision
	return &conform.Rule{Name: "teleport", Boundaries: n.teleportBoundaries, Random: n.randomTeleport, Ops: []conform.Op{{
		Name: "evaluate",
		In: fields{
			field("engine_accepted", &t.EngineAccepted),
			field("target_position_cm", &t.TargetPosition), field("actual_position_cm", &t.ActualPosition),
			field("target_ypr_deg", &t.TargetRotation), field("actual_ypr_deg", &t.ActualRotation),
			field("chassis_ready", &t.ChassisReady),
			field("linear_velocity_cm_s", &t.LinearVelocity), field("angular_velocity_deg_s", &t.AngularVelocity),
		},
		Out: fields{
			conform.Func("decision", func() string { return decision.String() }),
			conform.Func("verified", func() bool { return decision == rules.TeleportVerified }),
		},
		Do: func() { decision = n.Verifier.Evaluate(t) },
	}}}
}

func (n Numbers) recoveryRule() *conform.Rule {
	var (
		race                                rules.Race
		ready                               rules.Readiness
		gates, laps, recoveries, gate       int32
		dt                                  float64
		accepted, verified, charged, called bool
	)
	teleport := func() bool {
		called = true
		return verified
	}
	return &conform.Rule{
		Name: "recovery", Exact: true, Boundaries: n.recoveryBoundaries, Random: n.randomRecovery, Moves: recoveryMoves, Starts: recoveryStarts,
		Ops: []conform.Op{{
			Name: conform.New,
			In:   fields{field("gate_count", &gates), field("required_laps", &laps), field("recovery_count", &recoveries)},
			Out:  fields{field("gate_count", &race.GateCount), field("required_laps", &race.RequiredLaps)},
			Do: func() {
				race = rules.NewRace(int(gates), int(laps))
				race.Recoveries = recoveries
			},
		}, {
			Name: "advance", In: fields{field("dt_s", &dt)}, Do: func() { race.Advance(dt) },
		}, {
			Name: "pass_gate", In: fields{field("gate", &gate)}, Out: fields{field("accepted", &accepted)},
			Do: func() { accepted = race.PassGate(int(gate)) },
		}, {
			Name: "recover",
			In: fields{
				field("circuit_ready", &ready.CircuitReady), field("inactive", &ready.Inactive),
				field("driver_ready", &ready.DriverReady), field("teleport_verified", &verified),
			},
			Out: fields{field("charged", &charged), field("teleport_called", &called)},
			Do: func() {
				called = false
				charged = race.Recover(n.Fee, ready, teleport)
			},
		}},
		State: fields{
			field("elapsed_s", &race.Elapsed), field("recovery_count", &race.Recoveries), field("penalty_count", &race.PenaltyCount),
			field("penalty_total_s", &race.PenaltyTotal), field("next_gate", &race.NextGate), field("completed_laps", &race.Laps),
			conform.Func("finished", func() bool { return race.Finished() }),
		},
	}
}

func (n Numbers) heatRule() *conform.Rule {
	var brakes rules.BrakeHeat
	var frame rules.HeatFrame
	reset := func() { brakes.Reset(n.Heat) }
	return &conform.Rule{
		Name: "brake_heat", Boundaries: n.heatBoundaries, Random: n.randomHeat, Moves: n.heatMoves(), Starts: n.heatStarts(),
		Ops: []conform.Op{{Name: conform.New, Do: reset}, {Name: "suspend", Do: brakes.Suspend}, {Name: "reset", Do: reset}, {
			Name: "observe",
			In: fields{
				field("dt_s", &frame.DT), field("forward_speed_cm_s", &frame.ForwardSpeed),
				field("service_brake", &frame.ServiceBrake), field("driving_allowed", &frame.DrivingAllowed),
			},
			Out: fields{conform.Func("faded", func() bool { return brakes.Faded(n.Heat) })},
			Do:  func() { brakes.Observe(n.Heat, frame) },
		}},
		State: fields{
			field("valid", &brakes.Valid), field("heat", &brakes.Heat),
			conform.Func("multiplier", func() float64 { return brakes.Multiplier(n.Heat) }),
		},
	}
}

func (n Numbers) reverseRule() *conform.Rule {
	var velocity, heading [2]float64
	var arcade bool
	var result rules.Limited
	return &conform.Rule{Name: "reverse_limit", Boundaries: n.reverseBoundaries, Random: n.randomReverse, Ops: []conform.Op{{
		Name: "limit",
		In:   fields{field("velocity_cm_s", &velocity), field("forward", &heading), field("arcade", &arcade)},
		Out:  fields{field("valid", &result.Valid), field("limited", &result.Limited), field("velocity_cm_s", (*[2]float64)(result.Velocity[:2]))},
		Do: func() {
			mode := rules.Simulation
			if arcade {
				mode = rules.Arcade
			}
			result = n.Speed.LimitReverse(mode, [3]float64{velocity[0], velocity[1]}, heading)
		},
	}}}
}

func (n Numbers) estimateRule() *conform.Rule {
	var estimate rules.BrakeEstimate
	var frame rules.EstimateFrame
	var accepted bool
	return &conform.Rule{
		Name: "brake_distance", Boundaries: n.estimateBoundaries, Random: n.randomEstimate, Moves: newEstimateCases(n.Estimate).moves(), Starts: []sequence{{ask(conform.New)}},
		Ops: []conform.Op{{Name: conform.New, Do: estimate.Clear}, {Name: "suspend", Do: estimate.Clear}, {Name: "reset", Do: estimate.Clear}, {
			Name: "observe",
			In: fields{
				field("dt_s", &frame.DT), field("planar_speed_cm_s", &frame.PlanarSpeed),
				field("forward_speed_cm_s", &frame.ForwardSpeed), field("braking", &frame.Braking),
			},
			Out: fields{field("accepted", &accepted)},
			Do:  func() { accepted = estimate.Observe(n.Estimate, frame) },
		}},
		State: fields{
			field("live", &estimate.Live),
			conform.Func("distance_m", func() float64 { return estimate.DistanceM() }),
			conform.Func("deceleration_m_s2", func() float64 { return estimate.DecelerationMS2() }),
			field("pairs", &estimate.Pairs),
		},
	}
}
