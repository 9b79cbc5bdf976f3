package rules_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/latebrake-tools/modelcheck/policy/rules"
)

// fields is the "in" or "out" of a recorded call, as encoding/json reads it.
type fields map[string]any

func (f fields) flag(name string) bool      { return f[name].(bool) }
func (f fields) number(name string) float64 { return number(f[name]) }

func (f fields) vector(name string) (v [3]float64) {
	for i, x := range f[name].([]any) {
		v[i] = number(x)
	}
	return v
}

func number(value any) float64 {
	if text, ok := value.(string); ok {
		x, _ := strconv.ParseFloat(text, 64)
		return x
	}
	return value.(float64)
}

// replay runs every call that was recorded from the game, and compares all its outputs.
func replay(t *testing.T, rule string, lines int, tolerance float64, call func(op string, in fields) fields) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", "calls", rule+".jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	n := 0
	for line := range bytes.Lines(data) {
		n++
		var recorded struct {
			Op      string
			In, Out fields
		}
		if err := json.Unmarshal(line, &recorded); err != nil {
			t.Fatalf("line %d: %v", n, err)
		}
		if diff := cmp.Diff(recorded.Out, call(recorded.Op, recorded.In), cmpopts.EquateApprox(0, tolerance)); diff != "" {
			t.Fatalf("line %d: %s(-game +rules):\n%s", n, line, diff)
		}
	}
	if n != lines {
		t.Errorf("read %d calls, want %d", n, lines)
	}
}

func TestGuardMatchesTheGame(t *testing.T) {
	var g rules.Guard
	replay(t, "restart_guard", 445, 0, func(op string, in fields) fields {
		out := fields{}
		switch op {
		case "new":
			g = rules.InitialSpawn
		case "request":
			g.Request()
		case "result":
			out["accepted"] = g.Result(in.flag("verified"))
		case "can_race":
			out["can_race"] = g.CanRace(in.flag("same_pawn"))
		}
		out["state"] = g.String()
		return out
	})
}

func TestDriveMatchesTheGame(t *testing.T) {
	replay(t, "drive", 128, 0, func(_ string, in fields) fields {
		d := rules.Drive{
			HasAuthoritativeMode: in.flag("has_authoritative_mode"), CircuitReady: in.flag("circuit_ready"),
			MenuOpen: in.flag("menu_open"), EnginePaused: in.flag("engine_paused"),
			FocusSuspended: in.flag("focus_suspended"), RaceFinished: in.flag("race_finished"),
			RestartPlacementReady: in.flag("restart_placement_ready"),
		}.Decide()
		return fields{"decision": d.String(), "allowed": d == rules.DriveAllowed}
	})
}

func TestVerifierMatchesTheGame(t *testing.T) {
	replay(t, "teleport", 374, 0, func(_ string, in fields) fields {
		d := rules.GameVerifier().Evaluate(rules.Teleport{
			EngineAccepted: in.flag("engine_accepted"), ChassisReady: in.flag("chassis_ready"),
			TargetPosition: in.vector("target_position_cm"), ActualPosition: in.vector("actual_position_cm"),
			TargetRotation: in.vector("target_ypr_deg"), ActualRotation: in.vector("actual_ypr_deg"),
			LinearVelocity: in.vector("linear_velocity_cm_s"), AngularVelocity: in.vector("angular_velocity_deg_s"),
		})
		return fields{"decision": d.String(), "verified": d == rules.TeleportVerified}
	})
}

func TestRecoveryMatchesTheGame(t *testing.T) {
	var r rules.Race
	replay(t, "recovery", 545, 0, func(op string, in fields) fields {
		out := fields{}
		switch op {
		case "new":
			r = rules.NewRace(int(in.number("gate_count")), int(in.number("required_laps")))
			r.Recoveries = int32(in.number("recovery_count"))
			out["gate_count"], out["required_laps"] = float64(r.GateCount), float64(r.RequiredLaps)
		case "advance":
			r.Advance(in.number("dt_s"))
		case "pass_gate":
			out["accepted"] = r.PassGate(int(in.number("gate")))
		case "recover":
			ready := rules.Readiness{
				CircuitReady: in.flag("circuit_ready"), Inactive: in.flag("inactive"), DriverReady: in.flag("driver_ready"),
			}
			out["teleport_called"] = false
			out["charged"] = r.Recover(rules.GameFee, ready, func() bool {
				out["teleport_called"] = true
				return in.flag("teleport_verified")
			})
		}
		out["elapsed_s"], out["penalty_total_s"] = r.Elapsed, r.PenaltyTotal
		out["recovery_count"], out["penalty_count"] = float64(r.Recoveries), float64(r.PenaltyCount)
		out["next_gate"], out["completed_laps"], out["finished"] = float64(r.NextGate), float64(r.Laps), r.Finished()
		return out
	})
}

func TestBrakeHeatMatchesTheGame(t *testing.T) {
	m := rules.GameHeat()
	var b rules.BrakeHeat
	replay(t, "brake_heat", 650, 0, func(op string, in fields) fields {
		out := fields{}
		switch op {
		case "new":
			b = rules.NewBrakeHeat(m)
		case "reset":
			b.Reset(m)
		case "suspend":
			b.Suspend()
		case "observe":
			b.Observe(m, rules.HeatFrame{
				DT: in.number("dt_s"), ForwardSpeed: in.number("forward_speed_cm_s"),
				ServiceBrake: in.flag("service_brake"), DrivingAllowed: in.flag("driving_allowed"),
			})
			out["faded"] = b.Faded(m)
		}
		out["valid"], out["heat"], out["multiplier"] = b.Valid, b.Heat, b.Multiplier(m)
		return out
	})
}

func TestReverseLimitMatchesTheGame(t *testing.T) {
	replay(t, "reverse_limit", 409, 0, func(_ string, in fields) fields {
		mode, heading := rules.Simulation, in.vector("forward")
		if in.flag("arcade") {
			mode = rules.Arcade
		}
		r := rules.GameSpeedLimits().LimitReverse(mode, in.vector("velocity_cm_s"), [2]float64(heading[:2]))
		return fields{"valid": r.Valid, "limited": r.Limited, "velocity_cm_s": []any{r.Velocity[0], r.Velocity[1]}}
	})
}

func TestBrakeEstimateMatchesTheGame(t *testing.T) {
	var e rules.BrakeEstimate
	replay(t, "brake_distance", 602, 0, func(op string, in fields) fields {
		out := fields{}
		if op == "observe" {
			out["accepted"] = e.Observe(rules.GameEstimate(), rules.EstimateFrame{
				DT: in.number("dt_s"), PlanarSpeed: in.number("planar_speed_cm_s"),
				ForwardSpeed: in.number("forward_speed_cm_s"), Braking: in.flag("braking"),
			})
		} else {
			e.Clear()
		}
		out["live"], out["pairs"] = e.Live, float64(e.Pairs)
		out["distance_m"], out["deceleration_m_s2"] = e.DistanceM(), e.DecelerationMS2()
		return out
	})
}
