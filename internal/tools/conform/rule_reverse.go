package conform

import (
	"math"
	"slices"

	"github.com/latebrake-tools/modelcheck/policy/rules"
)

var reverseRule = rule{
	name: "reverse_limit",
	ops: []*op{{
		name: "limit",
		in:   []field{{"velocity_cm_s", aPair}, {"forward", aPair}, {"arcade", aFlag}},
		out:  []field{{"valid", aFlag}, {"limited", aFlag}, {"velocity_cm_s", aPair}},
	}},
	start:      startReverse,
	boundaries: reverseBoundaries,
	random:     randomReverse,
}

func startReverse(n Numbers) reference {
	return func(_ string, in []value) []value {
		mode := rules.Simulation
		if in[2].flag() {
			mode = rules.Arcade
		}
		result := n.Speed.LimitReverse(mode, in[0].numbers, [2]float64(in[1].numbers[:2]))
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
func reverseBoundaries(n Numbers) []sequence {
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

func randomReverse(n Numbers, d dice) sequence {
	mode := pick(d, rules.Arcade, rules.Simulation)
	reach := 4 * n.Speed.Reverse(mode)
	x := d.between(-1, 1)
	y := math.Sqrt(1-float64(x*x)) * pick(d, 1.0, -1)
	return askReverse(mode, d.between(-reach, reach/2), d.between(-reach, reach), x, y, pick(d, 1, d.between(0.02, 3)))
}
