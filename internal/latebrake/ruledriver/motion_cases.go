package ruledriver

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/latebrake-tools/modelcheck/policy/rules"
)

func askTeleport(t rules.Teleport) sequence {
	return sequence{ask("evaluate", t.EngineAccepted, t.TargetPosition, t.ActualPosition,
		t.TargetRotation, t.ActualRotation, t.ChassisReady, t.LinearVelocity, t.AngularVelocity)}
}

type pair = [2]float64

func askLimit(mode rules.Handling, velocity, heading pair) sequence {
	return sequence{ask("limit", velocity, heading, mode == rules.Arcade)}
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
			length := limit * share
			*vector = [3]float64{direction[0] * length, direction[1] * length, direction[2] * length}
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

// askReverse gives a velocity by its parts along a unit heading and across it.
func askReverse(mode rules.Handling, along, across, x, y, headingLength float64) sequence {
	velocity := pair{float64(along*x) - float64(across*y), float64(along*y) + float64(across*x)}
	return askLimit(mode, velocity, pair{x * headingLength, y * headingLength})
}

// reverseBoundaries meets the limits exactly only along the axes, where no
// maths library rounds.
func (n Numbers) reverseBoundaries() []sequence {
	var all []sequence
	for _, mode := range []rules.Handling{rules.Arcade, rules.Simulation} {
		limit := n.Speed.Reverse(mode)
		plain := []float64{0, -limit / 2, -2 * limit, 2 * limit, 2 * n.Speed.Forward(mode)}
		for _, heading := range [][2]float64{{1, 0}, {0, 1}, {-1, 0}, {0, -1}} {
			x, y := heading[0], heading[1]
			for _, along := range slices.Concat(plain, around(-limit, -limit-rules.ReverseSlack)) {
				all = append(all, askReverse(mode, along, 0, x, y, 1), askReverse(mode, along, 3*limit, x, y, 1))
			}
			for _, length := range append([]float64{2, 0.5, 1000, 0}, around(rules.MinHeading)...) {
				all = append(all, askReverse(mode, -2*limit, 400, x, y, length))
			}
		}
		for _, along := range plain {
			all = append(all, askReverse(mode, along, 400, 0.6, -0.8, 1))
		}
		bad := []pair{{math.MaxFloat64, math.MaxFloat64}}
		for _, x := range nonFinite {
			bad = append(bad, pair{x, 1}, pair{1, x})
		}
		for _, v := range bad {
			all = append(all, askLimit(mode, v, pair{1, 0}), askLimit(mode, pair{-2 * limit, 0}, v))
		}
	}
	return all
}

func (n Numbers) randomReverse(r *rand.Rand) sequence {
	mode := pick(r, rules.Arcade, rules.Simulation)
	reach := 4 * n.Speed.Reverse(mode)
	x := between(r, -1, 1)
	y := math.Sqrt(1-float64(x*x)) * pick(r, 1.0, -1)
	return askReverse(mode, between(r, -reach, reach/2), between(r, -reach, reach), x, y, pick(r, 1, between(r, 0.02, 3)))
}
