package braking

import (
	"math"
	"math/bits"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

// drive takes a [Frame] or a [Drive] whose car's gate is open.
func (m *Model) drive(c *choice, s *State, w game.Watcher, visit func(packed.Visit)) {
	watcher := &driveWatcher{coverage: m.coverage.record, next: w}
	if m.features != nil {
		watcher.steps = m.drivingSteps(s, visit)
		watcher.heat, watcher.estimate = slices.Contains(watcher.steps, policy.SampleHeat), slices.Contains(watcher.steps, policy.SampleEstimate)
	}
	d := c.driver()
	var truth Brakes
	if c.event == Drive {
		truth = m.driveToClasses(c, s, watcher)
	} else {
		truth = m.driveFrames(c, s, watcher)
	}
	s.Truth.Sampling[d] = truth.Sampling
	switch {
	case d == Rival:
	case s.Healthy:
		s.Truth.Estimate = truth.Estimate
	default:
		s.interrupt(Player)
	}
}

// driveToClasses stands for any run of frames. Each rule that car_driven gives them to
// ends in the chosen class, whatever its numbers. It returns the true classes.
func (m *Model) driveToClasses(c *choice, s *State, w *driveWatcher) Brakes {
	to := Brakes{Heat: Heat(c.indexIn(heats)), Sampling: !c.has(invalid), Estimate: Estimate(c.indexIn(estimates))}
	if m.features == nil {
		game.Drive(m.policy, s.view(), &game.Car{Reading: c.reading(0)}, w)
	}
	b := &s.Cars[c.driver()]
	if w.heat {
		b.Heat, b.Sampling = to.Heat, to.Sampling
	}
	if w.estimate {
		b.Estimate = to.Estimate
	}
	return to
}

// indexIn returns the position in a group of the word that c has, or 0.
func (c *choice) indexIn(group word) int {
	if !c.has(group) {
		return 0
	}
	return bits.TrailingZeros32(uint32(c.words&group)) - bits.TrailingZeros32(uint32(group))
}

// driveFrames gives c's frames to the policy's car, and to one that keeps every promise.
// It returns the latter's classes.
func (m *Model) driveFrames(c *choice, s *State, first *driveWatcher) Brakes {
	var w game.Watcher = first
	e, d, view := &s.Effects, c.driver(), s.view()
	m.applyBrakeSteps(0, s)
	earlier, own := c.reading(-1), s.Cars[d]
	car := game.Car{Brakes: own.concrete(m.promised, earlier.PlanarSpeed(), c.numbers[slowing])}
	own.Estimate = min(own.Estimate, s.Truth.Estimate)
	kept := game.Car{Brakes: own.concrete(m.promised, earlier.PlanarSpeed(), c.numbers[slowing])}
	if c.specifies(heat) {
		car.Heat.Heat, kept.Heat.Heat = c.numbers[heat], c.numbers[heat]
	}
	earned := car.Heat.Heat == m.promised.Heat.Ambient

	var reading game.Reading
	for i := range int(c.numbers[frames]) {
		reading, e.HeatBefore[d] = c.reading(i), car.Heat.Heat
		car.Reading, car.Neutralised = reading, false
		if m.features == nil {
			game.Drive(m.policy, view, &car, w)
		} else {
			car.Take(m.policy.Braking(), first.steps...)
		}
		w = nil // every frame of a run takes the same way
		kept.Reading, kept.Neutralised = reading, false
		kept.DriveAsDocumented(m.promised)
	}
	e.Input = c.input(&reading)
	e.Input.Earned = earned
	e.Got, e.Promised = c.outcome(&car, m.policy.Braking()), c.outcome(&kept, m.promised)
	e.HeatAfter[d] = e.Got.Heat
	s.Cars[d] = Brakes{d.heatClass(e.Got.Heat, &m.promised.Heat), e.Got.Sampling, e.Got.Estimate}
	return Brakes{Sampling: e.Promised.Sampling, Estimate: e.Promised.Estimate}
}

// along returns the speed along the heading in frame i of c's run.
func (c *choice) along(i int) float64 {
	if !c.specifies(slowing) || i == 0 {
		return c.numbers[speed]
	}
	return c.numbers[speed] - float64(float64(c.numbers[slowing]*c.numbers[dt])*float64(i))
}

func (c *choice) direction() (sin, cos float64) { return sincos(c.numbers[heading]) }

func (c *choice) reading(i int) game.Reading {
	n, along := &c.numbers, c.along(i)
	sin, cos := c.direction()
	r := game.Reading{
		DT:           n[dt],
		Velocity:     [3]float64{along, n[sideways], n[vertical]},
		Heading:      [2]float64{cos * n[headingLength], sin * n[headingLength]},
		ForwardSpeed: along + n[excess],
		Boost:        n[boost],
		Mode:         rules.Arcade,
		ServiceBrake: c.has(service),
		Handbrake:    c.has(handbrake),
	}
	if c.has(simulation) {
		r.Mode = rules.Simulation
	}
	if finite(sin) && c.specifies(heading) {
		r.Velocity[0], r.Velocity[1] = rotate(along, n[sideways], sin, cos)
	}
	return r
}

func rotate(x, y, sin, cos float64) (float64, float64) {
	return float64(x*cos) - float64(y*sin), float64(x*sin) + float64(y*cos)
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func noNaN(x float64) float64 {
	if math.IsNaN(x) {
		return math.Inf(1)
	}
	return x + 0 // nor a negative zero
}

func (c *choice) motion(v [3]float64) Motion {
	if sin, cos := c.direction(); finite(sin) && c.specifies(heading) {
		v[0], v[1] = rotate(v[0], v[1], -sin, cos)
	}
	return Motion{noNaN(v[0]), noNaN(v[1]), noNaN(v[2])}
}

// shortestHeading is the least planar heading that still gives a direction.
const shortestHeading = 0.01

func (c *choice) input(r *game.Reading) Input {
	size := rules.Hypot(r.Heading[0], r.Heading[1])
	return Input{
		DT: noNaN(r.DT), ForwardSpeed: noNaN(r.ForwardSpeed), Boost: noNaN(r.Boost), Motion: c.motion(r.Velocity),
		Mode: r.Mode, ServiceBrake: r.ServiceBrake, Handbrake: r.Handbrake,
		Bad: !(finite(r.PlanarSpeed()) && finite(r.Velocity[2]) && finite(size) && size >= shortestHeading && finite(r.Boost) && r.Boost > 0),
	}
}

func (c *choice) outcome(car *game.Car, numbers *policy.Braking) Outcome {
	o := Outcome{
		Heat: car.Heat.Heat, Multiplier: car.Heat.Multiplier(numbers.Heat),
		Resistance: car.Heat.Resistance(numbers.Heat, car.ServiceBrake, car.Handbrake),
		Motion:     c.motion(car.Velocity), Sampling: car.Heat.Valid, Neutralised: car.Neutralised,
	}
	if c.driver() == Player { // the HUD shows nothing of the rival
		o.Warns = car.Heat.Warns(numbers.Heat, rules.HUD{Rows: math.MaxInt})
		o.Estimate, o.DistanceM = estimateClass(&car.Estimate), noNaN(car.Estimate.DistanceM())
	}
	return o
}
