package reference

import (
	"math"

	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

// The cars, as indexes.
const (
	Player = iota
	Rival
)

// Brakes is what one car remembers.
type Brakes struct {
	Heat     rules.BrakeHeat
	Estimate rules.BrakeEstimate
}

func (b *Brakes) suspend() {
	b.Heat.Suspend()
	b.Estimate.Clear()
}

func (w *World) interruptBrakes(cars ...int) {
	for _, car := range cars {
		w.truth.documented[car].suspend()
	}
}

// A car is one car during a frame that drives it.
type car struct {
	Brakes
	dt, boost          float64
	velocity           [3]float64 // it heads along x
	headingLength      float64
	mode               rules.Handling
	service, handbrake bool
	stopped            bool
}

// A frame is a car as the frame found it, as the policy left it, and as the
// game's documents would have.
type frame struct {
	whose            int
	given, got, want car
}

func (t *turn) performOnBrakes(op policy.Op) {
	player, rival := &t.Cars[Player], &t.Cars[Rival]
	switch op {
	case policy.SuspendHeat:
		player.Heat.Suspend()
	case policy.ResetHeat:
		if t.player != nil {
			player.Heat.Reset(t.policy.Heat())
		}
	case policy.ClearEstimate:
		player.Estimate.Clear()
	case policy.SuspendRivalHeat:
		rival.Heat.Suspend()
	case policy.ResetRivalHeat:
		rival.Heat.Reset(t.policy.Heat())
	default:
		t.car.perform(op, t.policy.Braking())
	}
}

func (c *car) perform(op policy.Op, numbers *policy.Braking) {
	if c.stopped {
		return
	}
	limited := rules.Limited{Velocity: c.velocity, Valid: true}
	switch op {
	case policy.SampleHeat:
		c.Heat.Observe(numbers.Heat, rules.HeatFrame{DT: c.dt, ForwardSpeed: c.velocity[0], ServiceBrake: c.service, DrivingAllowed: true})
	case policy.SampleEstimate:
		planar := rules.Hypot(c.velocity[0], c.velocity[1])
		c.Estimate.Observe(numbers.Estimate, rules.EstimateFrame{DT: c.dt, PlanarSpeed: planar, ForwardSpeed: c.velocity[0], Braking: c.service || c.handbrake})
	case policy.CapSpeed:
		limited = numbers.Speed.CapForward(c.mode, c.boost, c.velocity)
	case policy.LimitReverse:
		limited = numbers.Speed.LimitReverse(c.mode, c.velocity, [2]float64{c.headingLength, 0})
	default:
		panic("the reference world has no step " + op.String())
	}
	c.velocity, c.stopped = limited.Velocity, !limited.Valid
	if c.stopped {
		c.suspend()
	}
}

// driveCars is both cars' share of a frame, which began with the given facts.
func (t *turn) driveCars(view Facts, dt float64) {
	t.Drove = [2]bool{t.Effects["motor_drove"] && t.player != nil, t.Effects["rival_drove"]}
	for whose, drove := range t.Drove {
		if drove {
			t.drive(whose, view, dt)
		} else {
			t.interruptBrakes(whose)
		}
	}
	if !t.Drove[Rival] { // its own pawn sees to that
		t.Cars[Rival].suspend()
	}
	if !view["chassis_ready"] {
		t.interruptBrakes(Player)
	}
}

func (t *turn) drive(whose int, view Facts, dt float64) {
	f := frame{whose: whose, given: t.reading(t.Cars[whose], dt)}
	t.say("car %d moves at %v, with brakes %t and %t, boost %v and heading %v", whose, f.given.velocity, f.given.service, f.given.handbrake, f.given.boost, f.given.headingLength)
	f.got, f.want = f.given, f.given
	if !t.truth.documented[whose].Estimate.HasBaseline {
		f.want.Estimate.Clear()
	}
	for _, op := range []policy.Op{policy.SampleHeat, policy.SampleEstimate, policy.CapSpeed, policy.LimitReverse} {
		f.want.perform(op, &t.policy.Promises.Braking)
	}
	t.car, t.view = &f.got, view
	t.handle(policy.OnCarDriven)
	t.car = nil
	t.Cars[whose], t.truth.documented[whose] = f.got.Brakes, f.want.Brakes
	t.frames = append(t.frames, f)
}

// reading returns what a frame finds of a car. Mostly it goes on braking as it was,
// since heat and a live estimate take many frames.
func (t *turn) reading(b Brakes, dt float64) car {
	c := car{Brakes: b, dt: dt, boost: 1, headingLength: 1, mode: oneOf(t.random, rules.Arcade, rules.Simulation), service: true}
	c.velocity[0] = 5300
	if b.Estimate.HasBaseline {
		c.velocity[0] = b.Estimate.Speed - float64(dt*oneOf(t.random, 100.0, 1000, 1900))
	}
	odd := func(usual float64) float64 {
		return oneOf(t.random, 0, -usual, 2*usual*t.random.Float64(), -4*usual*t.random.Float64(), 3*usual, math.NaN(), math.Inf(1))
	}
	switch t.random.IntN(30) {
	case 0, 1:
		c.service, c.handbrake = t.oneIn(2), t.oneIn(2)
	case 2, 3:
		c.velocity[0] = odd(5000)
	case 4:
		c.velocity[1+t.random.IntN(2)] = odd(3000)
	case 5:
		c.velocity[0], c.velocity[1] = odd(5000), odd(5000)
	case 6:
		c.boost = odd(1)
	case 7:
		c.headingLength = math.Abs(odd(1))
	}
	return c
}

// Shows returns the two HUD gates' values on a display.
func (w *World) Shows(hud rules.HUD) (warning, readout bool) {
	f, b, heat := w.visible(), w.Cars[Player], w.policy.Heat()
	f["heat_sampled"], f["heat_high"], f["estimate_live"] = b.Heat.Valid, b.Heat.Heat >= heat.WarnAt, b.Estimate.Live
	f["compact_hud"], f["hud_has_room"] = hud.Compact, hud.Rows >= heat.WarningRows
	return w.open(policy.HeatWarningGate, f), w.open(policy.ReadoutGate, f)
}
