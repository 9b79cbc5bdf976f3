package ruledriver

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/tools/conform"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

func (n Numbers) reverseRule() *conform.Rule {
	return &conform.Rule{
		Name: "reverse_limit",
		Ops: []*op{{
			Name: "limit",
			In:   []field{aPair("velocity_cm_s"), aPair("forward"), aFlag("arcade")},
			Out:  []field{aFlag("valid"), aFlag("limited"), aPair("velocity_cm_s")},
		}},
		Start:      n.startReverse,
		Boundaries: n.reverseBoundaries,
		Random:     n.randomReverse,
	}
}

func (n Numbers) startReverse() conform.Reference {
	return func(_ string, in []value) []value {
		mode := rules.Simulation
		if in[2].Flag() {
			mode = rules.Arcade
		}
		result := n.Speed.LimitReverse(mode, in[0].Numbers, [2]float64(in[1].Numbers[:2]))
		return []value{flag(result.Valid), flag(result.Limited), triple(result.Velocity)}
	}
}

// askReverse gives a velocity by its parts along a unit heading and across it.
func askReverse(mode rules.Handling, along, across, x, y, headingLength float64) sequence {
	velocity := pair(float64(along*x)-float64(across*y), float64(along*y)+float64(across*x))
	return askLimit(mode, velocity, pair(x*headingLength, y*headingLength))
}

func askLimit(mode rules.Handling, velocity, heading value) sequence {
	return sequence{ask("limit", velocity, heading, flag(mode == rules.Arcade))}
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
		bad := []value{pair(math.MaxFloat64, math.MaxFloat64)}
		for _, x := range nonFinite {
			bad = append(bad, pair(x, 1), pair(1, x))
		}
		for _, v := range bad {
			all = append(all, askLimit(mode, v, pair(1, 0)), askLimit(mode, pair(-2*limit, 0), v))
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
