package latebrake

import (
	"math"

	"github.com/latebrake-tools/modelcheck/model/braking"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

func (h promisedHeat) unbounded(_ *braking.State, e *braking.Effects) *brakeFault {
	got := &e.Got
	switch {
	case got.Heat < min(h.Ambient, e.HeatBefore[e.Driver]) || got.Heat > 1:
		return fault("The heat is {}, outside the promised {} to 100%.", share(got.Heat), share(h.Ambient)).of("heat.ambient")
	case got.Multiplier < h.MinMultiplier || got.Multiplier > 1:
		return fault("The service brake is down to {} of its strength, and is promised at least {}.", share(got.Multiplier), share(h.MinMultiplier)).of("heat.min_multiplier")
	case got.Multiplier != 1 && got.Heat <= h.FadeAbove:
		return fault("The service brake fades at {} heat, and is promised whole up to {}.", share(got.Heat), share(h.FadeAbove)).of("heat.fade_above")
	}
	return nil
}

func (h promisedHeat) notNeutral(_ *braking.State, e *braking.Effects) *brakeFault {
	in, got := &e.Input, &e.Got
	valid := in.DT > 0 && in.DT <= h.MaxFrameS && math.Abs(in.ForwardSpeed) <= h.MaxSpeedCMS
	if valid || got.Multiplier == 1 && got.Heat == e.HeatBefore[e.Driver] {
		return nil
	}
	return fault("The frame is outside the promised {} s and {} cm/s, yet the heat went from {} to {} and the multiplier is {}.",
		h.MaxFrameS, h.MaxSpeedCMS, share(e.HeatBefore[e.Driver]), share(got.Heat), share(got.Multiplier)).of("heat.max_")
}

func (h promisedHeat) dependent(_ *braking.State, e *braking.Effects) *brakeFault {
	in, got := &e.Input, &e.Got
	switch {
	case !in.Handbrake:
	case !in.ServiceBrake && got.Heat > max(e.HeatBefore[e.Driver], h.Ambient):
		return fault("The handbrake alone took the heat from {} to {}.", share(e.HeatBefore[e.Driver]), share(got.Heat)).of("heat.ambient")
	case got.Resistance < h.HandbrakeRate:
		return fault("With the handbrake held the resistance is {}, below its floor of {}.", got.Resistance, h.HandbrakeRate).of("heat.handbrake_rate")
	}
	return nil
}

func offCurve(_ *braking.State, e *braking.Effects) *brakeFault {
	got, want := &e.Got, &e.Promised
	var f *brakeFault
	switch {
	case got.Sampling && !want.Sampling:
		f = fault("The frame counted for heat, and by the promised numbers it is invalid.").seen(sampled[e.Driver])
	case !got.Sampling && want.Sampling:
		f = fault("The frame did not count for heat, and by the promised numbers it is valid.").seen(sampled[e.Driver])
	case got.Heat != want.Heat:
		f = fault("The heat is {}, and the promised numbers give {}.", share(got.Heat), share(want.Heat))
	case got.Multiplier != want.Multiplier:
		f = fault("The multiplier is {}, and the promised numbers give {}.", share(got.Multiplier), share(want.Multiplier))
	case got.Resistance != want.Resistance:
		f = fault("The resistance is {}, and the promised numbers give {}.", got.Resistance, want.Resistance)
	case got.Warns != want.Warns:
		f = fault("At {} heat the game and the promised numbers disagree on whether to warn.", share(got.Heat))
	default:
		return nil
	}
	return f.of("heat.")
}

func offEstimate(_ *braking.State, e *braking.Effects) *brakeFault {
	got, want := &e.Got, &e.Promised
	switch {
	case got.Estimate != want.Estimate:
		return fault("After this braking the estimate is {}, and by the promised numbers it is {}.", got.Estimate, want.Estimate).of("estimate.")
	case got.DistanceM != want.DistanceM:
		return fault("The estimate is {} m, and the promised numbers give {} m.", got.DistanceM, want.DistanceM).of("estimate.")
	}
	return nil
}

// promisedSpeed judges by the promised speed caps.
type promisedSpeed struct{ *rules.SpeedLimits }

// rounding is what turning a velocity into the car's frame and back may cost, as a share of it.
const rounding = 1e-13

func (l promisedSpeed) uncapped(_ *braking.State, e *braking.Effects) *brakeFault {
	in, got := &e.Input, &e.Got
	if in.Bad {
		if !got.Neutralised || got.Motion != (braking.Motion{}) {
			return fault("The velocity, the heading or the upgrades are not usable, and the {} car was not stopped.", whose[e.Driver]).seen("neutralised")
		}
		return nil
	}
	limit, speed := l.Reverse(in.Mode), rules.Hypot(in.Forward, in.Sideways)
	slack, key := rules.ReverseSlack+float64(speed*rounding), "speed."+in.Mode.String()
	switch {
	case got.Forward < -limit-slack:
		return fault("The {} car reverses at {} cm/s, and {} handling promises at most {}.", whose[e.Driver], -got.Forward, in.Mode, limit).of(key + "_reverse")
	case rules.Hypot(got.Forward, got.Sideways) > speed+slack:
		return fault("The caps added speed to the {} car.", whose[e.Driver]).of(key)
	case e.Promised.Neutralised: // as when upgrades overflow the cap
	case got.Vertical != in.Vertical:
		return fault("The caps changed the vertical speed from {} to {} cm/s.", in.Vertical, got.Vertical).of(key).seen("vertical_cm_s")
	case speed > l.Forward(in.Mode)*in.Boost: // the overall cap has its say too
	case math.Abs(got.Forward-max(in.Forward, -limit)) > slack:
		return fault("The caps changed the speed along the heading from {} to {} cm/s, and should leave {}.", in.Forward, got.Forward, max(in.Forward, -limit)).of(key)
	case math.Abs(got.Sideways-in.Sideways) > slack:
		return fault("The caps changed the sideways speed from {} to {} cm/s.", in.Sideways, got.Sideways).of(key).seen("sideways_cm_s")
	}
	return nil
}

func (promisedSpeed) misordered(_ *braking.State, e *braking.Effects) *brakeFault {
	got, want := e.Got.Motion, e.Promised.Motion
	if got == want {
		return nil
	}
	return fault("The car is left with {} cm/s forward and {} sideways; the overall cap and then the reverse limit leave {} and {}.",
		got.Forward, got.Sideways, want.Forward, want.Sideways).of("speed." + e.Input.Mode.String())
}
