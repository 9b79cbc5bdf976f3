package game

import (
	"math"

	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

// Brakes is what one car remembers of its braking.
type Brakes struct {
	Heat     rules.BrakeHeat
	Estimate rules.BrakeEstimate
}

// Wiring is the set of brake steps that an event ran. No handler can read the
// brakes and the steps commute, so the set says all that the event did to them.
type Wiring uint8

const (
	suspendedHeat Wiring = 1 << iota
	resetHeat
	clearedEstimate
	suspendedRivalHeat
	resetRivalHeat
)

// Apply carries the steps out on the two cars.
func (w Wiring) Apply(p *policy.Policy, player, rival *Brakes) {
	if w&suspendedHeat != 0 {
		player.Heat.Suspend()
	}
	if w&resetHeat != 0 {
		player.Heat.Reset(p.Heat())
	}
	if w&clearedEstimate != 0 {
		player.Estimate.Clear()
	}
	if w&suspendedRivalHeat != 0 {
		rival.Heat.Suspend()
	}
	if w&resetRivalHeat != 0 {
		rival.Heat.Reset(p.Heat())
	}
}

// A Reading is what one frame finds of a car. Any number in it may be NaN or infinite.
type Reading struct {
	DT       float64
	Velocity [3]float64
	Heading  [2]float64 // planar, of any length
	// ForwardSpeed is measured along the chassis, which may be pitched, so it
	// need not follow from Velocity and Heading.
	ForwardSpeed float64
	Boost        float64 // what upgrades and nitro multiply the overall cap by

	Mode                    rules.Handling
	ServiceBrake, Handbrake bool
}

// PlanarSpeed returns the speed over the ground.
func (r *Reading) PlanarSpeed() float64 { return rules.Hypot(r.Velocity[0], r.Velocity[1]) }

// A Car is the player's or the rival's during a frame that drives it.
type Car struct {
	Brakes
	Reading // the caps change its velocity
	// Neutralised: a cap met bad input, and the car was stopped and its brakes suspended.
	Neutralised bool
}

// Drive runs the car_driven handler on a car. view is the game's, as from
// [Game.View], and w may be nil.
func Drive(p *policy.Policy, view View, car *Car, w Watcher) {
	t := Turn{Policy: p, Watcher: w, car: car, view: view}
	t.Handle(policy.OnCarDriven)
}

// DriveAsDocumented does to a car what the game's documents ask of a frame,
// whatever any policy says: both samples, the overall cap, then the reverse limit.
func (c *Car) DriveAsDocumented(numbers *policy.Braking) {
	c.Take(numbers, policy.SampleHeat, policy.SampleEstimate, policy.CapSpeed, policy.LimitReverse)
}

// Take carries out some steps of car_driven.
func (c *Car) Take(numbers *policy.Braking, ops ...policy.Op) {
	for _, op := range ops {
		c.perform(op, numbers)
	}
}

func (c *Car) perform(op policy.Op, numbers *policy.Braking) {
	if c.Neutralised { // the pawn's tick has ended
		return
	}
	switch op {
	case policy.SampleHeat:
		c.Heat.Observe(numbers.Heat, rules.HeatFrame{DT: c.DT, ForwardSpeed: c.ForwardSpeed, ServiceBrake: c.ServiceBrake, DrivingAllowed: true})
	case policy.SampleEstimate:
		c.Estimate.Observe(numbers.Estimate, rules.EstimateFrame{
			DT: c.DT, PlanarSpeed: c.PlanarSpeed(), ForwardSpeed: c.ForwardSpeed, Braking: c.ServiceBrake || c.Handbrake,
		})
	case policy.CapSpeed:
		c.limit(numbers.Speed.CapForward(c.Mode, c.Boost, c.Velocity))
	case policy.LimitReverse:
		c.limit(numbers.Speed.LimitReverse(c.Mode, c.Velocity, c.Heading))
	default:
		panic(unimplemented(op))
	}
}

func (c *Car) limit(to rules.Limited) {
	switch {
	case !to.Valid:
		c.Neutralised, c.Velocity, c.ForwardSpeed = true, [3]float64{}, 0
		c.Heat.Suspend()
		c.Estimate.Clear()
	case to.Limited:
		along := float64((to.Velocity[0]-c.Velocity[0])*c.Heading[0]) + float64((to.Velocity[1]-c.Velocity[1])*c.Heading[1])
		c.ForwardSpeed += along / rules.Hypot(c.Heading[0], c.Heading[1])
		c.Velocity = to.Velocity
	}
}

// HUDFacts returns what the heat_warning and estimate_readout gates read, given
// the game's view and the player's brakes. Each fact is the real HUD rule's
// answer with every other condition met.
func HUDFacts(p *policy.Policy, view View, b *Brakes, hud rules.HUD) policy.Facts {
	facts, heat := view.Facts(), p.Heat()
	_, live := b.Estimate.Readout(rules.HUD{})
	facts.Add(policy.HeatSampled, b.Heat.Valid)
	facts.Add(policy.HeatHigh, rules.BrakeHeat{Heat: b.Heat.Heat, Valid: true}.Warns(heat, rules.HUD{Rows: math.MaxInt}))
	facts.Add(policy.HUDHasRoom, rules.BrakeHeat{Heat: 1, Valid: true}.Warns(heat, rules.HUD{Rows: hud.Rows}))
	facts.Add(policy.CompactHUD, hud.Compact)
	facts.Add(policy.EstimateLive, live)
	return facts
}
