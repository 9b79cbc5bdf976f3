package braking

import (
	"math"

	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

// frameNumbers holds the numbers in which a frame differs from the usual one.
type frameNumbers map[number]float64

type sampler struct {
	all      []*choice
	boundary bool
}

func (s *sampler) add(w word, changes frameNumbers) {
	c := newChoice(Frame, w)
	for n, x := range changes {
		c.numbers[n] = x
	}
	c.boundary = s.boundary
	s.all = append(s.all, c)
}

// margin is how far to either side, as a share, a bound is sampled if the rules
// work the quantity out, so that rounding hides the next number.
const margin = 1e-9

func above(x float64) float64 { return math.Nextafter(x, math.Inf(1)) }
func below(x float64) float64 { return math.Nextafter(x, math.Inf(-1)) }

func around(x float64) []float64 { return []float64{x, x * (1 - margin), x * (1 + margin)} }

var (
	nan, inf = math.NaN(), math.Inf(1)
	pedals   = []word{service, handbrake, service | handbrake, 0}
)

// samples returns the frames that the search tries, the plainest first: everyday
// ones, which it tries on brakes of every class, then those at and just past each
// bound of each set of numbers.
func samples(sets []policy.Braking) []*choice {
	var s sampler
	s.add(service, steadyBraking(&sets[0].Estimate))
	for _, car := range []word{0, rival} {
		s.add(car, nil)
		for _, held := range pedals[:3] {
			s.add(car|held, frameNumbers{slowing: 1000})
		}
		s.add(car|service, frameNumbers{speed: -900})
		s.add(car|service, frameNumbers{slowing: 1000, sideways: 3000})
		s.add(car|service, frameNumbers{dt: 0.5})
		for _, n := range []number{speed, boost, headingLength} { // each cap has bad input of its own
			s.add(car|service, frameNumbers{n: nan})
		}
	}
	s.boundary = true
	for _, numbers := range sets {
		for _, car := range []word{0, rival} {
			s.speed(car, rules.Arcade, &numbers.Speed)
			s.speed(car|simulation, rules.Simulation, &numbers.Speed)
			s.heat(car, &numbers.Heat)
		}
		s.estimate(&numbers.Estimate)
	}
	return s.all
}

func (s *sampler) heat(car word, h *rules.HeatModel) {
	step := min(numbers[dt].usual, h.MaxFrameS)
	for _, held := range pedals {
		for _, level := range []float64{1, h.Ambient, Fading.Level(h)} {
			s.add(car|held, frameNumbers{heat: level, speed: h.FullSpeedCMS, dt: step})
		}
	}
	// Long runs from cold: hard braking to the warning, to fade and to the top.
	for _, seconds := range []float64{4.2, 5, 12} {
		s.add(car|service, frameNumbers{speed: h.FullSpeedCMS, dt: h.MaxFrameS, frames: min(math.Round(seconds/max(h.MaxFrameS, 0.001)), 1000)})
	}
	// The shortest frame changes no heat, so it shows the rules at an exact level.
	for _, level := range []float64{h.WarnAt, below(h.WarnAt), h.FadeAbove, above(h.FadeAbove), h.FadeAbove + margin, 1} {
		s.add(car|service, frameNumbers{heat: min(max(level, h.Ambient), 1), dt: math.SmallestNonzeroFloat64})
	}
	hot := Fading.Level(h)
	for _, length := range []float64{h.MaxFrameS, above(h.MaxFrameS), 0, -step, nan, inf} {
		s.add(car|service, frameNumbers{heat: hot, dt: length})
	}
	for _, v := range []float64{0, h.HeatAboveCMS, above(h.HeatAboveCMS), h.FullSpeedCMS / 2, h.MaxSpeedCMS, above(h.MaxSpeedCMS), inf} {
		s.add(car|service, frameNumbers{heat: hot, speed: v, dt: step})
		s.add(car|service, frameNumbers{heat: hot, speed: 0 - v, dt: step})
	}
}

func (s *sampler) speed(car word, mode rules.Handling, limits *rules.SpeedLimits) {
	back, top := limits.Reverse(mode), limits.Forward(mode)
	for _, v := range []float64{-2 * back, -back, -back - 2*rules.ReverseSlack, -2 * top, top, above(top), 2 * top} {
		s.add(car, frameNumbers{speed: v})
	}
	for _, v := range []float64{-2 * back, 1.25 * top, 2 * top} {
		s.add(car, frameNumbers{speed: v, boost: 1.5})
	}
	for _, yaw := range []float64{0, 37, 180, -110} {
		s.add(car|handbrake, frameNumbers{speed: -2 * back, sideways: 700, vertical: -250, heading: yaw})
	}
	s.add(car, frameNumbers{speed: -top, sideways: top}) // here the order of the two caps shows
	s.add(car, frameNumbers{speed: top / 2, sideways: -700, vertical: 250, heading: 37})
	for _, length := range []float64{40, shortestHeading, below(shortestHeading), 0, nan, inf} {
		s.add(car, frameNumbers{speed: -2 * back, headingLength: length})
	}
	for _, n := range []number{speed, sideways, vertical, boost} {
		s.add(car, frameNumbers{n: nan})
		s.add(car, frameNumbers{n: -inf})
	}
}

// steadyBraking returns a run that is just long enough for a live estimate.
func steadyBraking(e *rules.EstimateModel) frameNumbers {
	run := frameNumbers{speed: 3000, slowing: min(max(1000, e.MinDecelerationCMS2), e.MaxDecelerationCMS2)}
	return run.lasting(min(max(numbers[dt].usual, e.MinFrameS), e.MaxFrameS), e)
}

// lasting gives a run frames of the given length, enough for a live estimate.
func (run frameNumbers) lasting(length float64, e *rules.EstimateModel) frameNumbers {
	const longest = 2000
	pairs := float64(e.MinPairs)
	if length > 0 {
		pairs = max(pairs, math.Ceil(e.MinConfirmedS*(1+margin)/length))
	}
	run[dt], run[frames] = length, min(pairs+1, longest)
	return run
}

func (s *sampler) estimate(e *rules.EstimateModel) {
	vary := func(edit func(run frameNumbers)) {
		run := steadyBraking(e)
		edit(run)
		s.add(service, run)
	}
	// drop is the speed that a run loses in all.
	drop := func(run frameNumbers) float64 { return float64(run[slowing] * run[dt] * (run[frames] - 1)) }

	s.add(handbrake, steadyBraking(e))
	s.add(service|handbrake, steadyBraking(e))
	s.add(0, steadyBraking(e))
	vary(func(run frameNumbers) { run[frames] = max(run[frames]-1, 1) })
	vary(func(run frameNumbers) { run[speed], run[slowing] = -run[speed], -run[slowing] })
	vary(func(run frameNumbers) { run[slowing] = -run[slowing] })
	vary(func(run frameNumbers) { run[sideways] = run[speed] })
	vary(func(run frameNumbers) { run[speed], run[slowing] = e.MaxSpeedCMS, e.MinDecelerationCMS2 })
	// A slide makes the planar deceleration uneven, which shows the filter.
	vary(func(run frameNumbers) { run[sideways], run[frames] = run[speed]/4, run[frames]+4 })

	for _, length := range []float64{e.MinFrameS, below(e.MinFrameS), e.MaxFrameS, above(e.MaxFrameS)} {
		vary(func(run frameNumbers) { run.lasting(length, e) })
	}
	vary(func(run frameNumbers) { run[dt], run[frames] = e.MaxFrameS, float64(e.MinPairs) })
	for _, seconds := range around(e.MinConfirmedS) {
		pairs := float64(e.MinPairs + 1)
		vary(func(run frameNumbers) { run[dt], run[frames] = seconds/pairs, pairs+1 })
	}
	for _, v := range []float64{e.MaxSpeedCMS, above(e.MaxSpeedCMS)} {
		vary(func(run frameNumbers) { run[speed] = v })
	}
	for _, v := range around(e.MinSpeedCMS) {
		vary(func(run frameNumbers) { run[speed] = v + drop(run) })
	}
	for _, rate := range append(around(e.MinDecelerationCMS2), around(e.MaxDecelerationCMS2)...) {
		vary(func(run frameNumbers) { run[slowing] = rate })
	}
	for _, share := range around(e.MinForwardShare) {
		if share > 0 && share <= 1 { // the last frame has the lowest
			vary(func(run frameNumbers) {
				run[sideways] = (run[speed] - drop(run)) * math.Sqrt(1-float64(share*share)) / share
			})
		}
	}
	for _, slack := range around(e.ForwardSlackCMS) {
		vary(func(run frameNumbers) { run[excess] = slack })
	}
	for _, metres := range around(e.MaxDistanceM) {
		if v := float64(0.8 * e.MaxSpeedCMS); metres > 0 { // the first pair has the longest
			rate := v * v / (200 * metres)
			vary(func(run frameNumbers) { run[speed], run[slowing] = v+float64(rate*run[dt]), rate })
		}
	}
}
