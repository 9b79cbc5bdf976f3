package ruledriver

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/tools/conform"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

func (n Numbers) teleportRule() *conform.Rule {
	return &conform.Rule{
		Name: "teleport",
		Ops: []*op{{
			Name: "evaluate",
			In: []field{
				aFlag("engine_accepted"), aTriple("target_position_cm"), aTriple("actual_position_cm"),
				aTriple("target_ypr_deg"), aTriple("actual_ypr_deg"), aFlag("chassis_ready"),
				aTriple("linear_velocity_cm_s"), aTriple("angular_velocity_deg_s"),
			},
			Out: []field{aName("decision"), aFlag("verified")},
		}},
		Start:      n.startTeleport,
		Boundaries: n.teleportBoundaries,
		Random:     n.randomTeleport,
	}
}

func (n Numbers) startTeleport() conform.Reference {
	return func(_ string, in []value) []value {
		decision := n.Verifier.Evaluate(rules.Teleport{
			EngineAccepted: in[0].Flag(), TargetPosition: in[1].Numbers, ActualPosition: in[2].Numbers,
			TargetRotation: in[3].Numbers, ActualRotation: in[4].Numbers, ChassisReady: in[5].Flag(),
			LinearVelocity: in[6].Numbers, AngularVelocity: in[7].Numbers,
		})
		return []value{name(decision.String()), flag(decision == rules.TeleportVerified)}
	}
}

func askTeleport(t rules.Teleport) sequence {
	return sequence{ask("evaluate",
		flag(t.EngineAccepted), triple(t.TargetPosition), triple(t.ActualPosition),
		triple(t.TargetRotation), triple(t.ActualRotation), flag(t.ChassisReady),
		triple(t.LinearVelocity), triple(t.AngularVelocity))}
}

// teleportCases collects variations of a perfect landing at the origin.
type teleportCases struct {
	move rules.Teleport
	all  []sequence
}

var perfectLanding = rules.Teleport{EngineAccepted: true, ChassisReady: true}

// add keeps the move as it stands, and begins the next.
func (c *teleportCases) add() {
	c.all = append(c.all, askTeleport(c.move))
	c.move = perfectLanding
}

// vary adds one case for each value of one number of the move.
func (c *teleportCases) vary(target *float64, values []float64) {
	for _, x := range values {
		*target = x
		c.add()
	}
}

func (n Numbers) teleportBoundaries() []sequence {
	c, v := &teleportCases{move: perfectLanding}, n.Verifier
	c.add()
	c.lengths(&c.move.ActualPosition, v.PositionCM)
	c.lengths(&c.move.LinearVelocity, v.LinearCMS)
	c.lengths(&c.move.AngularVelocity, v.AngularDegS)
	for axis, limit := range []float64{v.HeadingDeg, v.TiltDeg, v.TiltDeg} {
		c.angles(axis, limit)
		c.vary(&c.move.TargetPosition[axis], nonFinite)
		c.move.TargetPosition[axis], c.move.ActualPosition[axis] = -math.MaxFloat64, math.MaxFloat64
		c.add()
	}
	c.precedence(v)
	return c.all
}

// lengths tests a limit on a 3D length. Only along an axis is a length exact in
// every maths library, so on the diagonals the cases keep a margin.
func (c *teleportCases) lengths(vector *[3]float64, limit float64) {
	for axis := range vector {
		c.vary(&vector[axis], slices.Concat(around(limit, -limit), nonFinite, []float64{math.MaxFloat64}))
	}
	for _, direction := range [][3]float64{{0.6, 0.8, 0}, {0, 0.6, -0.8}, {-0.8, 0, 0.6}, {0.48, 0.6, 0.64}} {
		for _, share := range []float64{0.9, 1.1, 1 - 1e-9, 1 + 1e-9} {
			*vector = scaled(direction, limit*share)
			c.add()
		}
	}
}

func (c *teleportCases) angles(axis int, limit float64) {
	actual, target := &c.move.ActualRotation[axis], &c.move.TargetRotation[axis]
	c.vary(actual, []float64{360, -360, 720, 180, -180, 90})
	c.vary(actual, slices.Concat(around(limit, -limit, 360-limit, 360+limit, -720-limit), nonFinite))
	c.vary(target, slices.Concat(around(limit), nonFinite))
	for _, both := range [][2]float64{{180 - limit/2, limit/2 - 180}, {180 - limit, limit - 180}, {-math.MaxFloat64, math.MaxFloat64}} {
		*target, *actual = both[0], both[1]
		c.add()
	}
}

// precedence fails every set of the eight checks at once.
func (c *teleportCases) precedence(v rules.Verifier) {
	m := &c.move
	failures := []func(){
		func() { m.EngineAccepted = false },
		func() { m.TargetPosition[2] = math.NaN() },
		func() { m.ActualPosition[0] = v.PositionCM + 1 },
		func() { m.ActualRotation[0] = v.HeadingDeg + 1 },
		func() { m.ActualRotation[1] = v.TiltDeg + 1 },
		func() { m.ChassisReady = false },
		func() { m.AngularVelocity[0] = math.NaN() },
		func() { m.LinearVelocity[0] = v.LinearCMS + 1 },
	}
	for set := 1; set < 1<<len(failures); set++ {
		for i, fail := range failures {
			if set>>i&1 != 0 {
				fail()
			}
		}
		c.add()
	}
}

func scaled(v [3]float64, by float64) [3]float64 { return [3]float64{v[0] * by, v[1] * by, v[2] * by} }

// randomTeleport lands anywhere, with errors that each pass more often than not.
func (n Numbers) randomTeleport(r *rand.Rand) sequence {
	v := n.Verifier
	t := rules.Teleport{EngineAccepted: chance(r, 0.97), ChassisReady: chance(r, 0.97)}
	for axis, limit := range []float64{v.HeadingDeg, v.TiltDeg, v.TiltDeg} {
		t.TargetPosition[axis] = math.Round(between(r, -5000, 5000))
		t.ActualPosition[axis] = t.TargetPosition[axis] + float64(between(r, -0.7, 0.7)*v.PositionCM)
		t.TargetRotation[axis] = math.Round(between(r, -360, 360))
		t.ActualRotation[axis] = t.TargetRotation[axis] + pick(r, 0.0, 0, 360, -360, 720) + float64(between(r, -1.1, 1.1)*limit)
		t.LinearVelocity[axis] = mostly(r, between(r, -0.75, 0.75)*v.LinearCMS, nonFinite)
		t.AngularVelocity[axis] = between(r, -0.75, 0.75) * v.AngularDegS
	}
	return askTeleport(t)
}
