package ruledriver

import (
	"math/rand/v2"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/tools/conform"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

func heatFrame(dt, speed float64, brake, allowed bool) call {
	return ask("observe", dt, speed, brake, allowed)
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

// heatMoves brake, coast, are too long a frame, and so on.
func (n Numbers) heatMoves() []call {
	dt, fast := n.Heat.MaxFrameS, min(n.Heat.FullSpeedCMS, n.Heat.MaxSpeedCMS)
	return []call{heatFrame(dt, fast, true, true), heatFrame(dt, fast, false, true), heatFrame(2*dt, fast, true, true), ask("suspend"), ask("reset")}
}

// heatStarts leave the brakes warm. Cycles with a reset pass through cold ones.
func (n Numbers) heatStarts() []sequence { return []sequence{{ask(conform.New), n.heatMoves()[0]}} }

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

func estimateFrame(dt, speed, forward float64, braking bool) call {
	return ask("observe", dt, speed, forward, braking)
}

// straight is a frame of a car that brakes in a straight line.
func straight(dt, speed float64) call { return estimateFrame(dt, speed, speed, true) }

// estimateCases builds sequences round an ordinary frame, which is well inside every limit.
type estimateCases struct {
	rules.EstimateModel
	dt, speed, deceleration float64
	pairs                   int // enough ordinary pairs for a live estimate
}

func newEstimateCases(m rules.EstimateModel) estimateCases {
	// Dividing by a power of two is exact, so limits on the deceleration can be met exactly.
	dt := min(max(1.0/16, m.MinFrameS), m.MaxFrameS)
	const mostPairs = 200
	pairs := 1
	for pairs < mostPairs && (pairs <= int(m.MinPairs) || float64(pairs)*dt < m.MinConfirmedS) {
		pairs++
	}
	return estimateCases{m, dt, (m.MinSpeedCMS + m.MaxSpeedCMS) / 2, (m.MinDecelerationCMS2 + m.MaxDecelerationCMS2) / 2, pairs}
}

// slowing returns a baseline and then one pair for each frame time, at the ordinary deceleration.
func (c estimateCases) slowing(frames ...float64) sequence {
	speed := c.speed
	calls := sequence{straight(c.dt, speed)}
	for _, dt := range frames {
		speed -= float64(c.deceleration * dt)
		calls = append(calls, straight(dt, speed))
	}
	return calls
}

// pair returns a pair that ends in the given frame, at the ordinary deceleration.
func (c estimateCases) pair(dt, speed, forward float64) sequence {
	return sequence{straight(c.dt, speed+float64(c.deceleration*dt)), estimateFrame(dt, speed, forward, true)}
}

// moves are the two frames of a pair, a frame without braking, and the other ops.
func (c estimateCases) moves() []call {
	return append(c.slowing(c.dt), estimateFrame(c.dt, c.speed, c.speed, false), ask("suspend"), ask("reset"))
}

// edges returns pairs of frames on and beside each limit on one frame or one pair.
func (c estimateCases) edges() (all []sequence) {
	for _, dt := range around(c.MinFrameS, c.MaxFrameS) {
		all = append(all, c.pair(dt, c.speed, c.speed))
	}
	for _, speed := range around(c.MinSpeedCMS) {
		all = append(all, c.pair(c.dt, speed, speed))
	}
	for _, speed := range around(c.MaxSpeedCMS) {
		all = append(all, sequence{straight(c.dt, speed), straight(c.dt, speed-float64(c.deceleration*c.dt))})
	}
	for _, forward := range append(around(c.speed*c.MinForwardShare, c.speed+c.ForwardSlackCMS), 0, -c.speed) {
		all = append(all, c.pair(c.dt, c.speed, forward))
	}
	// A slow car keeps the distance within its limit at the lowest deceleration.
	slow := c.MinSpeedCMS + float64(c.MaxDecelerationCMS2*c.dt)
	for _, deceleration := range []float64{c.MinDecelerationCMS2, c.MaxDecelerationCMS2, 0, -c.deceleration} {
		for _, before := range around(slow + float64(deceleration*c.dt)) {
			all = append(all, sequence{straight(c.dt, before), straight(c.dt, slow), straight(c.dt, slow-float64(c.deceleration*c.dt))})
		}
	}
	fast := float64(0.8 * c.MaxSpeedCMS)
	longest := 0.01 * fast * fast / (2 * c.MaxDistanceM) // the deceleration that gives the longest distance
	for _, before := range around(fast + float64(longest*c.dt)) {
		all = append(all, sequence{straight(c.dt, before), straight(c.dt, fast)})
	}
	return all
}

// runs returns the cases that need enough frames for a live estimate.
func (c estimateCases) runs() []sequence {
	// Runs that reach the time and the count of pairs, or just miss.
	all := []sequence{c.slowing(slices.Repeat([]float64{c.MaxFrameS}, c.pairs)...)}
	short, frames, covered := max(1.0/512, c.MinFrameS), []float64{}, 0.0
	for len(frames) < c.pairs-2 {
		frames, covered = append(frames, short), covered+short
	}
	for _, total := range around(c.MinConfirmedS) {
		all = append(all, c.slowing(append(slices.Clone(frames), total-covered, short)...))
	}

	// A live estimate, something that must clear it, and the way back.
	run := c.slowing(slices.Repeat([]float64{c.dt}, 2*c.pairs+2)...)
	next := run[c.pairs+1].In[1].(float64)
	breaks := []call{ask("suspend"), ask("reset"), estimateFrame(c.dt, next, next, false), estimateFrame(c.dt, next, -next, true)}
	for _, x := range append([]float64{0, -1}, nonFinite...) {
		breaks = append(breaks, straight(x, next), estimateFrame(c.dt, x, next, true), estimateFrame(c.dt, next, x, true))
	}
	for _, interruption := range breaks {
		all = append(all, slices.Concat(run[:c.pairs+1], sequence{interruption}, run[c.pairs+2:]))
	}

	// Hard and soft braking in turn, which only the filter evens out.
	var uneven sequence
	for i, speed := 0, c.speed; i < 2*c.pairs; i++ {
		uneven = append(uneven, straight(c.dt, speed))
		speed -= float64(c.deceleration * c.dt / float64(1+i%2))
	}
	return append(all, uneven)
}

func (n Numbers) estimateBoundaries() (all []sequence) {
	c := newEstimateCases(n.Estimate)
	for _, frames := range append(c.edges(), c.runs()...) {
		all = append(all, append(sequence{ask(conform.New)}, frames...))
	}
	return all
}

// randomEstimate is a run of uneven braking, with a fault now and then.
func (n Numbers) randomEstimate(r *rand.Rand) sequence {
	m := n.Estimate
	speed := between(r, m.MinSpeedCMS, m.MaxSpeedCMS)
	hardest := between(r, m.MinDecelerationCMS2, 1.1*m.MaxDecelerationCMS2)
	calls := sequence{ask(conform.New)}
	for range 5 + r.IntN(40) {
		dt := pick(r, 1.0/30, 1.0/60, 1.0/120, between(r, m.MinFrameS, m.MaxFrameS))
		speed -= float64(between(r, 0.6, 1) * hardest * dt)
		forward := mostly(r, speed*between(r, m.MinForwardShare, 1), []float64{-speed, speed / 2, 2 * speed})
		calls = append(calls, estimateFrame(mostly(r, dt, oddFrames), speed, forward, chance(r, 0.98)))
		if chance(r, 0.02) {
			calls = append(calls, ask(pick(r, "suspend", "reset")))
		}
	}
	return calls
}
