package rules_test

import (
	"flag"
	"math"
	"os"
	"testing"

	"pgregory.net/rapid"

	"github.com/latebrake-tools/modelcheck/policy/rules"
)

// These properties cover the continuous ranges that no model's alphabet can. The
// promised numbers are written out, so that they do not move with the rules.

const checks = 100 // of each property; each check draws a batch of samples

func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// sample runs a property on at least total samples, and fails if rapid made fewer.
func sample(t *testing.T, total int, batch func(t *rapid.T, n int)) {
	drawn := 0
	rapid.Check(t, func(t *rapid.T) {
		batch(t, total/checks)
		drawn += total / checks
	})
	if drawn < total && !t.Failed() && !testing.Short() {
		t.Errorf("only %d of %d samples were drawn", drawn, total)
	}
}

// evenly draws from a range with no bias towards small numbers, ends included.
func evenly(low, high float64) *rapid.Generator[float64] {
	return rapid.Map(rapid.Uint64(), func(n uint64) float64 {
		return low + (high-low)*float64((n*0x9E3779B97F4A7C15)>>40)/(1<<24-1)
	})
}

// mostly draws from usual, and now and then one of odd or any number at all.
func mostly(usual *rapid.Generator[float64], odd ...float64) *rapid.Generator[float64] {
	rare := rapid.OneOf(rapid.SampledFrom(append(odd, math.NaN(), math.Inf(1), math.Inf(-1))), rapid.Float64())
	return rapid.Custom(func(t *rapid.T) float64 {
		if evenly(0, 1).Draw(t, "rarity") > 0.95 {
			return rare.Draw(t, "odd")
		}
		return usual.Draw(t, "usual")
	})
}

func TestBrakeFrames(t *testing.T) {
	m, faded := rules.GameHeat(), 0
	dt, speed := mostly(evenly(0.001, 0.1), 0, 0.1, math.Nextafter(0.1, 1), -0.01), mostly(evenly(-10000, 10000), 400, 10000, 10000.001)
	sample(t, 250_000, func(t *rapid.T, n int) {
		b := rules.NewBrakeHeat(m)
		braking := rapid.Float64Range(0.2, 1).Draw(t, "share of braking")
		for range n {
			f := rules.HeatFrame{DT: dt.Draw(t, "dt"), ForwardSpeed: speed.Draw(t, "speed"), ServiceBrake: evenly(0, 1).Draw(t, "pedal") < braking, DrivingAllowed: true}
			before := b.Heat
			b.Observe(m, f)
			multiplier, valid := b.Multiplier(m), f.DT > 0 && f.DT <= 0.1 && math.Abs(f.ForwardSpeed) <= 10000
			switch {
			case !(b.Heat >= 0.2 && b.Heat <= 1 && multiplier >= 0.74 && multiplier <= 1), b.Heat <= 0.62 && multiplier != 1:
				t.Fatalf("heat %v and multiplier %v are out of bounds after %+v", b.Heat, multiplier, f)
			case b.Valid != valid, !valid && (b.Heat != before || multiplier != 1):
				t.Fatalf("%+v took heat from %v to %+v", f, before, b)
			case !f.ServiceBrake && (b.Heat > before || valid && f.DT > 0.001 && before > 0.201 && b.Heat == before):
				t.Fatalf("released brakes went from %v to %v in %+v", before, b.Heat, f)
			case b.Resistance(m, f.ServiceBrake, true) < 4.2:
				t.Fatalf("the handbrake gives less than its floor at %+v", b)
			}
			if multiplier < 1 {
				faded++
			}
		}
	})
	if faded == 0 {
		t.Error("no frame faded the brakes")
	}
}

func TestHeadingsAndVelocities(t *testing.T) {
	limits, limited := rules.GameSpeedLimits(), 0
	part, turn := mostly(evenly(-9000, 9000), 0, -1350, -1000), evenly(-math.Pi, math.Pi)
	length, boost := mostly(evenly(0.011, 50), 0, 0.009), evenly(1, 2)
	sample(t, 200_000, func(t *rapid.T, n int) {
		mode, back := rules.Arcade, 1350.0
		if rapid.Bool().Draw(t, "simulation") {
			mode, back = rules.Simulation, 1000
		}
		for range n {
			v, size := [3]float64{part.Draw(t, "x"), part.Draw(t, "y"), part.Draw(t, "z")}, length.Draw(t, "length")
			sin, cos := math.Sincos(turn.Draw(t, "yaw"))
			heading, speed := [2]float64{size * cos, size * sin}, math.Hypot(v[0], v[1])
			got := limits.LimitReverse(mode, v, heading)
			if sum := speed + v[2] + size; math.IsNaN(sum) || math.IsInf(sum, 0) && !got.Valid || math.Abs(size) < 0.0099 {
				if got != (rules.Limited{}) {
					t.Fatalf("velocity %v and heading %v are unusable, and give %+v", v, heading, got)
				}
				continue
			}
			if max(speed, math.Abs(size)) > 1e150 || math.Abs(size) < 0.0101 { // where either answer is right
				continue
			}
			sin, cos = math.Copysign(1, size)*sin, math.Copysign(1, size)*cos
			along, across := func(v [3]float64) float64 { return v[0]*cos + v[1]*sin }, func(v [3]float64) float64 { return v[1]*cos - v[0]*sin }
			slack := 1e-6 + speed*1e-12
			switch w := got.Velocity; {
			case !got.Valid, math.Abs(along(w)-max(along(v), -back)) > slack, math.Abs(across(w)-across(v)) > slack, w[2] != v[2]:
				t.Fatalf("%v along %v becomes %+v", v, heading, got)
			case math.Hypot(w[0], w[1]) > speed+slack, along(v) > -back+slack && (w != v || got.Limited):
				t.Fatalf("%v along %v is changed without cause, to %+v", v, heading, got)
			case got.Limited:
				limited++
			}
			if all := limits.Apply(mode, boost.Draw(t, "boost"), v, heading); all.Valid && along(all.Velocity) < -back-slack {
				t.Fatalf("with upgrades, %v along %v becomes %+v", v, heading, all)
			}
		}
	})
	if limited == 0 {
		t.Error("no velocity was limited")
	}
}

func TestBrakingSegments(t *testing.T) {
	m, live := rules.GameEstimate(), 0
	interruptions := []func(f *rules.EstimateFrame){
		func(f *rules.EstimateFrame) { f.Braking = false },
		func(f *rules.EstimateFrame) { f.ForwardSpeed = -f.ForwardSpeed },
		func(f *rules.EstimateFrame) { f.ForwardSpeed *= 0.87 },
		func(f *rules.EstimateFrame) { f.DT = 0.26 },
		func(f *rules.EstimateFrame) { f.PlanarSpeed = math.NaN() },
	}
	sample(t, 5000, func(t *rapid.T, n int) {
		var e rules.BrakeEstimate // one for all segments, so that any leftover shows
		for range n {
			v, slowing, dt := evenly(1000, 10000).Draw(t, "speed"), evenly(76, 1999).Draw(t, "slowing"), evenly(0.004, 0.1).Draw(t, "dt")
			frame := func() rules.EstimateFrame {
				return rules.EstimateFrame{DT: dt, PlanarSpeed: v, ForwardSpeed: v, Braking: true}
			}
			for pairs := 0; pairs < 40 && v >= 900; pairs, v = pairs+1, v-slowing*dt {
				e.Observe(m, frame())
				distance, seconds := v*v/(200*slowing), float64(pairs)*dt
				if pairs > 0 && distance > 1999.999 {
					if distance > 2000.001 && e.Live {
						t.Fatalf("%v m is shown", distance)
					}
					break
				}
				if due := pairs >= 3 && seconds >= 0.12; e.Live != due && math.Abs(seconds-0.12) > 1e-9 {
					t.Fatalf("after %d pairs and %v s, live is %t", pairs, seconds, e.Live)
				}
				if e.Live {
					feet, _ := e.Readout(rules.HUD{MPH: true})
					if _, compact := e.Readout(rules.HUD{Compact: true}); compact || math.Abs(e.DistanceM()/distance-1) > 1e-6 || math.Abs(feet*0.3048/distance-1) > 1e-6 {
						t.Fatalf("got %v m or %v ft, on the compact HUD %t; want %v m", e.DistanceM(), feet, compact, distance)
					}
					live++
				}
			}
			last := frame()
			interruptions[rapid.IntRange(0, len(interruptions)-1).Draw(t, "interruption")](&last)
			if e.Observe(m, last); e != (rules.BrakeEstimate{}) {
				t.Fatalf("%+v leaves %+v", last, e)
			}
		}
	})
	if live == 0 {
		t.Error("no estimate was live")
	}
}

func TestVerifierWrapsAngles(t *testing.T) {
	sample(t, 50_000, func(t *rapid.T, n int) {
		for range n {
			axis, target, off := rapid.IntRange(0, 2).Draw(t, "axis"), evenly(-720, 720).Draw(t, "target"), evenly(-5, 5).Draw(t, "error")
			seen := rules.Teleport{EngineAccepted: true, ChassisReady: true}
			seen.TargetRotation[axis], seen.ActualRotation[axis] = target, target+off+360*float64(rapid.IntRange(-3, 3).Draw(t, "turns"))
			if got := rules.GameVerifier().Evaluate(seen); (got == rules.TeleportVerified) != (math.Abs(off) <= 2) && math.Abs(math.Abs(off)-2) > 1e-9 {
				t.Fatalf("%v° off on axis %d is %v: %+v", off, axis, got, seen)
			}
		}
	})
}

func TestVerifierMeasuresInThreeDimensions(t *testing.T) {
	sample(t, 50_000, func(t *rapid.T, n int) {
		for range n {
			seen := rules.Teleport{EngineAccepted: true, ChassisReady: true}
			i := rapid.IntRange(0, 2).Draw(t, "quantity")
			vector, limit := [...]*[3]float64{&seen.ActualPosition, &seen.LinearVelocity, &seen.AngularVelocity}[i], [...]float64{5, 1, 1}[i]
			var squares float64
			for axis := range vector { // each part alone is within the limit
				vector[axis] = evenly(-limit, limit).Draw(t, "part")
				squares += vector[axis] * vector[axis]
				origin := evenly(-1e5, 1e5).Draw(t, "origin")
				seen.TargetPosition[axis], seen.ActualPosition[axis] = origin, seen.ActualPosition[axis]+origin
			}
			length := math.Sqrt(squares)
			if got := rules.GameVerifier().Evaluate(seen); (got == rules.TeleportVerified) != (length <= limit) && math.Abs(length-limit) > 1e-9 {
				t.Fatalf("a length of %v against %v is %v: %+v", length, limit, got, seen)
			}
		}
	})
}
