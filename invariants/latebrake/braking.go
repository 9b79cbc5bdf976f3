package latebrake

import (
	"math"

	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model/braking"
	"github.com/latebrake-tools/modelcheck/policy"
)

// Braking returns the properties of the braking model under p: the wiring, which
// is proved over classes; the numbers, which are tested on samples; and the
// witnesses.
//
// Where several break in equally few steps, the earlier tells more of the cause.
func Braking(p *policy.Policy) []invariants.Property[braking.State] {
	var all []invariants.Property[braking.State]
	for _, c := range brakeClaims(&p.Promises.Braking) {
		property := c.property()
		if c.samples == "" && *p.Braking() != p.Promises.Braking { // the classes are those of the promised numbers
			property = property.OnSamples("samples only, as the policy's numbers are not the promised ones")
		}
		all = append(all, property)
	}
	return excused(p, append(all, brakeWitnesses()...))
}

// A brakeClaim is one promise about the brakes. It is a list of faults, so that
// what judges a step and what explains it cannot disagree.
type brakeClaim struct {
	name, promise string
	// samples describes the frames of a claim about numbers, which is asked only
	// of a frame that drove. A claim without them is about the wiring.
	samples string
	// ofState marks a claim that reads no effect.
	ofState bool
	// fault returns the first way in which the claim is broken, or nil.
	fault func(s *braking.State, e *braking.Effects) *brakeFault
}

// A brakeFault says what is wrong, and which parts of a policy can cause it.
type brakeFault struct {
	say      func() string
	settings []string    // keys, or prefixes of keys
	ops      []policy.Op // steps that should not have run
	evidence []string    // the fields whose values are the fault, unless its words name them
	gate     policy.Output
	layout   braking.Layout // on which gate, if it is one of the HUD's, was wrong
}

func (c brakeClaim) property() invariants.Property[braking.State] {
	if c.ofState {
		return invariants.Always(c.name, func(s *braking.State) bool { return c.fault(s, nil) == nil }).Means(c.promise)
	}
	numeric := c.samples != ""
	return invariants.Step(c.name, func(_ *braking.State, _ string, after *braking.State) bool {
		return numeric && !measured(&after.Effects) || c.fault(after, &after.Effects) == nil
	}).Means(c.promise).OnSamples(c.samples)
}

// measured reports whether a step gave a car frames with concrete numbers.
func measured(e *braking.Effects) bool { return e.Drove && e.Event == braking.Frame }

func brakeClaims(promised *policy.Braking) []brakeClaim {
	heat, speed := promisedHeat{&promised.Heat}, promisedSpeed{&promised.Speed}
	const (
		heatFrames     = "boundary samples of heat, frame time and speed"
		speedFrames    = "boundary samples of velocity, heading and upgrades"
		estimateFrames = "boundary samples of braking runs"
		interruptions  = "the pause key, the menu, a change of focus or pawn, a teleport, a restart or a frame that does not drive the car"
	)
	return []brakeClaim{
		{name: "no-stale-estimate", ofState: true, fault: staleEstimate,
			promise: "No estimate or baseline outlives " + interruptions + ", or a frame with released brakes, reverse, a slide, bad physics or input that stops the car; none shows before it is live, or on the compact HUD."},
		{name: "brake-fade-bounded", samples: heatFrames, fault: heat.unbounded,
			promise: say("A frame takes heat neither below {} nor above 100%; the multiplier stays within {} to 100%, and at 100% up to {} heat.", share(heat.Ambient), share(heat.MinMultiplier), share(heat.FadeAbove))},
		{name: "invalid-frame-is-neutral", samples: heatFrames, fault: heat.notNeutral,
			promise: say("A frame with no length, over {} s or faster than {} cm/s leaves the heat untouched and the multiplier at 100%.", heat.MaxFrameS, heat.MaxSpeedCMS)},
		{name: "handbrake-is-independent", samples: heatFrames, fault: heat.dependent,
			promise: say("The handbrake alone never heats the brakes, and while it is held the resistance is at least {}.", heat.HandbrakeRate)},
		{name: "heat-kept-until-restart", fault: heat.notKept,
			promise: "Only driving and a restart change heat, and a restart resets the rival's and, if there is a pawn, the player's. On the sampled frames, a released service brake cools."},
		{name: "heat-is-suspended", ofState: true, fault: unsuspended,
			promise: "Until its next valid frame, a car's heat does not count after an invalid one; nor the player's after " + interruptions +
				"; nor the rival's after its teleport, a restart or a change of focus."},
		{name: "reverse-is-capped", samples: speedFrames, fault: speed.uncapped,
			promise: say("Either car reverses at up to {} cm/s, or {} in simulation, whatever the upgrades; below the overall cap other motion is unchanged, no speed is added, and bad input stops the car.",
				speed.ArcadeReverseCMS, speed.SimulationReverseCMS)},
		{name: "speed-caps-are-exact", samples: speedFrames, fault: speed.misordered,
			promise: say("A frame applies exactly the overall cap ({} cm/s, or {} in simulation, times the upgrades) and then the reverse limit.", speed.ArcadeForwardCMS, speed.SimulationForwardCMS)},
		{name: "heat-follows-its-curve", samples: heatFrames, fault: offCurve,
			promise: "A frame heats, cools, fades, resists and warns exactly as the promised numbers say."},
		{name: "estimate-keeps-its-limits", samples: estimateFrames, fault: offEstimate,
			promise: say("The estimate is live exactly after {} plausible pairs and {} s, up to {} m, and gives the promised distance.",
				float64(promised.Estimate.MinPairs), promised.Estimate.MinConfirmedS, promised.Estimate.MaxDistanceM)},
		{name: "advisories-match-brakes", ofState: true, fault: heat.wrongAdvisory,
			promise: "The heat warning shows only for sampled high heat on a desktop HUD with room. While the motor gate is open it does show there, and a live estimate shows on every desktop HUD."},
	}
}

func brakeWitnesses() []invariants.Property[braking.State] {
	// Only frames with numbers count, and only from cold brakes: a move between classes
	// would reach anything.
	earned := func(name, meaning string, goal func(s *braking.State, got *braking.Outcome) bool) invariants.Property[braking.State] {
		return invariants.SometimesStep(name, func(before *braking.State, _ string, after *braking.State) bool {
			e := &after.Effects
			return measured(e) && e.Input.Earned && e.Driver == braking.Player && before.Cars[braking.Player].Estimate == braking.NoBaseline && goal(after, &e.Got)
		}).Means(meaning)
	}
	return []invariants.Property[braking.State]{
		earned("faded-brakes", "From cold, frames that are given a steady high speed on the service brake can fade it. A real stop loses that speed.",
			func(_ *braking.State, got *braking.Outcome) bool { return got.Multiplier < 1 }),
		earned("heat-warning-shown", "From cold, frames that are given a steady high speed on the service brake can bring up the heat warning. A real stop loses that speed.",
			func(s *braking.State, got *braking.Outcome) bool { return got.Warns && s.HUD.Warns(braking.Desktop) }),
		earned("live-estimate", "Frames that are given a deceleration within the estimate's limits can bring up the braking distance. The policy's own brakes need not produce one.",
			func(s *braking.State, got *braking.Outcome) bool {
				return !s.Effects.HookCleared && got.DistanceM > 0 && !math.IsInf(got.DistanceM, 0) && s.HUD.Reads(braking.Desktop)
			}),
	}
}
