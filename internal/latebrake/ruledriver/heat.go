package ruledriver

import (
	"math/rand/v2"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/tools/conform"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

func (n Numbers) heatRule() *conform.Rule {
	return &conform.Rule{
		Name: "brake_heat",
		Ops: withState([]field{aFlag("valid"), aNumber("heat"), aNumber("multiplier")},
			&op{Name: conform.New},
			&op{Name: "suspend"},
			&op{Name: "reset"},
			&op{
				Name: "observe",
				In:   []field{aNumber("dt_s"), aNumber("forward_speed_cm_s"), aFlag("service_brake"), aFlag("driving_allowed")},
				Out:  []field{aFlag("faded")},
			},
		),
		Start:      n.startHeat,
		Boundaries: n.heatBoundaries,
		Random:     n.randomHeat,
	}
}

func (n Numbers) startHeat() conform.Reference {
	var brakes rules.BrakeHeat
	return func(op string, in []value) (out []value) {
		switch op {
		case conform.New, "reset":
			brakes.Reset(n.Heat)
		case "suspend":
			brakes.Suspend()
		case "observe":
			brakes.Observe(n.Heat, rules.HeatFrame{
				DT: in[0].Number(), ForwardSpeed: in[1].Number(), ServiceBrake: in[2].Flag(), DrivingAllowed: in[3].Flag(),
			})
			out = []value{flag(brakes.Faded(n.Heat))}
		}
		return append(out, flag(brakes.Valid), number(brakes.Heat), number(brakes.Multiplier(n.Heat)))
	}
}

func heatFrame(dt, speed float64, brake, allowed bool) call {
	return ask("observe", number(dt), number(speed), flag(brake), flag(allowed))
}

// edgeHeatFrames includes the longest frame as an engine's float gives it, which may be too long.
func edgeHeatFrames(m rules.HeatModel) []float64 {
	return slices.Concat(around(0, m.MaxFrameS), nonFinite, []float64{-m.MaxFrameS, float64(float32(m.MaxFrameS))})
}

func edgeHeatSpeeds(m rules.HeatModel) []float64 {
	return slices.Concat(around(0, m.HeatAboveCMS, -m.HeatAboveCMS, m.FullSpeedCMS, m.MaxSpeedCMS, -m.MaxSpeedCMS), nonFinite)
}

// heatBoundaries tries each edge on cold brakes and on the hottest, and passes
// through every heat on the way up and down.
func (n Numbers) heatBoundaries() []sequence {
	m := n.Heat
	fast := min(m.FullSpeedCMS, m.MaxSpeedCMS)
	braking, coasting := heatFrame(m.MaxFrameS, fast, true, true), heatFrame(m.MaxFrameS, fast, false, true)
	edges := []call{ask("suspend"), coasting, heatFrame(m.MaxFrameS, fast/2, true, true), heatFrame(m.MaxFrameS, fast, true, false)}
	for _, dt := range edgeHeatFrames(m) {
		edges = append(edges, heatFrame(dt, fast, true, true))
	}
	for _, speed := range edgeHeatSpeeds(m) {
		edges = append(edges, heatFrame(m.MaxFrameS, speed, true, true))
	}
	edges = append(edges, ask("reset"))

	const mostFrames = 5000
	heating := sequence{ask(conform.New)}
	for brakes := rules.NewBrakeHeat(m); brakes.Heat < 1 && len(heating) < mostFrames; heating = append(heating, braking) {
		brakes.Observe(m, rules.HeatFrame{DT: m.MaxFrameS, ForwardSpeed: fast, ServiceBrake: true, DrivingAllowed: true})
	}
	var all []sequence
	hot := slices.Clone(heating)
	for _, edge := range edges {
		all = append(all, sequence{ask(conform.New), braking, edge, braking})
		hot = append(hot, edge, braking)
	}
	return append(all, hot, slices.Concat(heating, slices.Repeat(sequence{coasting}, 2*len(heating))))
}

// randomHeat brakes and coasts in spells, some long enough to fade.
func (n Numbers) randomHeat(r *rand.Rand) sequence {
	m := n.Heat
	frames, speeds := edgeHeatFrames(m), edgeHeatSpeeds(m)
	calls := sequence{ask(conform.New)}
	for range 1 + r.IntN(3) {
		brake, top := chance(r, 0.75), pick(r, m.MaxSpeedCMS, m.MaxSpeedCMS, -m.MaxSpeedCMS, m.HeatAboveCMS*2)
		for range r.IntN(80) {
			dt, speed := mostly(r, between(r, 0.5, 1)*m.MaxFrameS, frames), mostly(r, between(r, 0.2, 1)*top, speeds)
			calls = append(calls, heatFrame(dt, speed, brake, chance(r, 0.98)))
		}
		calls = append(calls, ask(pick(r, "suspend", "suspend", "suspend", "reset")))
	}
	return calls
}
