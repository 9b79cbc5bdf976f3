package race

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

// An outcome is one way for a teleport to end: what the engine reports, and
// what truly happened.
type outcome struct {
	name  string
	words string // "the car ends 6 cm from its target"
	truth trueOutcome
	seen  rules.Teleport
	// verdicts are the policy's verifier's, for a broken and for a healthy pawn.
	verdicts [2]rules.TeleportDecision
}

type trueOutcome uint8

const (
	lands    trueOutcome = iota // within every promised tolerance
	misses                      // moves, but does not land
	stays                       // does not move
	notAsked                    // the target is not finite
)

// outcomes returns every teleport ending that the model knows, the plainest
// first. Each target is at the origin, so that a distance is exact.
func outcomes(p *policy.Policy) []outcome {
	var all []outcome
	add := func(name string, truth trueOutcome, edit func(*rules.Teleport), format string, args ...any) {
		o := outcome{name: name, truth: truth, words: fmt.Sprintf(format, args...)}
		o.seen = rules.Teleport{EngineAccepted: true, ChassisReady: true}
		edit(&o.seen)
		all = append(all, o)
	}
	type teleport = rules.Teleport
	promised, own := p.Promises, p.Verifier()
	far := promised.PositionCM + 300

	add("landed", lands, func(*teleport) {}, "the car lands")
	add("refused", stays, func(t *teleport) { t.EngineAccepted, t.ActualPosition[0] = false, far }, "the engine refuses the move")
	add("misplaced", misses, func(t *teleport) { t.ActualPosition[0] = far }, "the car ends %v cm from its target", far)
	add("upside_down", misses, func(t *teleport) { t.ActualRotation[2] = 180 }, "the car ends upside down")
	add("physics_lost", misses, func(t *teleport) { t.ChassisReady = false }, "the car arrives with broken physics")
	add("bad_target", notAsked, func(t *teleport) { t.TargetPosition[0] = math.NaN() }, "the target is not finite")
	add("refused_on_target", stays, func(t *teleport) { t.EngineAccepted = false }, "the engine refuses the move, though the pose reads as the target")
	add("nonfinite_pose", misses, func(t *teleport) { t.ActualPosition[1] = math.NaN() }, "the car's position reads NaN")
	add("nonfinite_heading", misses, func(t *teleport) { t.ActualRotation[0] = math.NaN() }, "the car's yaw reads NaN")
	add("nonfinite_tilt", misses, func(t *teleport) { t.ActualRotation[1] = math.Inf(1) }, "the car's pitch reads infinite")
	add("nonfinite_speed", misses, func(t *teleport) { t.LinearVelocity[2] = math.NaN() }, "the car's velocity reads NaN")
	add("nonfinite_spin", misses, func(t *teleport) { t.AngularVelocity[0] = math.Inf(-1) }, "the car's spin reads infinite")
	// Several faults at once, for a verifier that lacks some of its checks.
	garble := func(t *teleport) {
		nan := [3]float64{math.NaN(), math.NaN(), math.NaN()}
		t.ActualPosition, t.ActualRotation, t.LinearVelocity, t.AngularVelocity = nan, nan, nan, nan
	}
	add("refused_physics_lost", stays, func(t *teleport) { t.EngineAccepted, t.ChassisReady = false, false }, "the engine refuses the move, and the car's physics breaks")
	add("wrecked", misses, func(t *teleport) { garble(t); t.ChassisReady = false }, "the car's physics breaks, and every reading is NaN")
	add("refused_nonfinite", stays, func(t *teleport) { garble(t); t.EngineAccepted = false }, "the engine refuses the move, and every reading is NaN")
	add("refused_wrecked", stays, func(t *teleport) { garble(t); t.EngineAccepted, t.ChassisReady = false, false },
		"the engine refuses the move, the car's physics breaks, and every reading is NaN")
	add("heading_wrapped", lands, func(t *teleport) { t.ActualRotation[0] = 360 }, "the car lands with its yaw a full turn round")

	for _, limit := range []struct {
		name, words string
		bound, own  float64
		part        func(*teleport) []float64
	}{
		{"position", "%v cm from its target", promised.PositionCM, own.PositionCM, func(t *teleport) []float64 { return t.ActualPosition[:] }},
		{"heading", "%v° off in yaw", promised.HeadingDeg, min(own.HeadingDeg, 180), func(t *teleport) []float64 { return t.ActualRotation[0:1] }},
		{"pitch", "%v° off in pitch", promised.TiltDeg, min(own.TiltDeg, 180), func(t *teleport) []float64 { return t.ActualRotation[1:2] }},
		{"roll", "%v° off in roll", promised.TiltDeg, min(own.TiltDeg, 180), func(t *teleport) []float64 { return t.ActualRotation[2:3] }},
		{"speed", "moving at %v cm/s", promised.LinearCMS, own.LinearCMS, func(t *teleport) []float64 { return t.LinearVelocity[:] }},
		{"spin", "spinning at %v°/s", promised.AngularDegS, own.AngularDegS, func(t *teleport) []float64 { return t.AngularVelocity[:] }},
	} {
		past := math.Nextafter(limit.bound, math.Inf(1))
		add(limit.name+"_at_bound", lands, func(t *teleport) { limit.part(t)[0] = limit.bound },
			"the car ends "+limit.words+", exactly the promised limit", limit.bound)
		add(limit.name+"_past_bound", misses, func(t *teleport) { limit.part(t)[0] = past },
			"the car ends "+limit.words+", just past the promised limit", past)
		if len(limit.part(&teleport{})) == 3 {
			add(limit.name+"_diagonal", misses, func(t *teleport) { copy(limit.part(t), []float64{0, past, past}) },
				"the car ends "+limit.words+" along each of two axes", past)
		}
		if limit.own == limit.bound {
			continue
		}
		// These two tell the policy's verifier from one with any other limit.
		for i, value := range []float64{limit.own, math.Nextafter(limit.own, math.Inf(1))} {
			truth := misses
			if value <= limit.bound {
				truth = lands
			}
			add(limit.name+[]string{"_at_limit", "_past_limit"}[i], truth, func(t *teleport) { limit.part(t)[0] = value },
				"the car ends "+limit.words+", %s the verifier's limit", value, []string{"exactly", "just past"}[i])
		}
	}
	return all
}

// withVerdicts returns a copy of all with the verdicts of p's verifier.
func withVerdicts(all []outcome, p *policy.Policy) []outcome {
	all = slices.Clone(all)
	for i := range all {
		o := &all[i]
		broken := o.seen
		broken.ChassisReady = false
		o.verdicts = [2]rules.TeleportDecision{p.Verifier().Evaluate(broken), p.Verifier().Evaluate(o.seen)}
	}
	return all
}

// outcomeOf returns how a teleport ends if the game makes one under c.
func (m *Model) outcomeOf(c *choice) *outcome { return cmp.Or(c.outcome, &m.outcomes[0]) }

// outcomeNamed returns nil if there is no such outcome.
func (m *Model) outcomeNamed(name string) *outcome {
	if i := slices.IndexFunc(m.outcomes, func(o outcome) bool { return o.name == name }); i >= 0 {
		return &m.outcomes[i]
	}
	return nil
}

// verdict returns what the verifier makes of o, for a pawn that was healthy or not.
func (o *outcome) verdict(healthy bool) rules.TeleportDecision {
	if healthy {
		return o.verdicts[1]
	}
	return o.verdicts[0]
}

func (o *outcome) move(healthy bool) game.Move {
	return game.Move{
		BadTarget:    o.truth == notAsked,
		Verified:     o.verdict(healthy) == rules.TeleportVerified,
		LosesPhysics: !o.seen.ChassisReady,
	}
}

// class is equal for outcomes with the same truth that the policy's verifier treats alike.
func (o *outcome) class() string { return fmt.Sprint(o.truth, o.move(false), o.move(true)) }

// representatives returns the first outcome of each class: outcomes with the
// same truth that every one of the policies' verifiers treats alike.
func representatives(own []outcome, others ...[]outcome) []*outcome {
	var chosen []*outcome
	seen := map[string]bool{}
	for i := range own {
		class := own[i].class()
		for _, list := range others {
			class += list[i].class()
		}
		if !seen[class] {
			seen[class] = true
			chosen = append(chosen, &own[i])
		}
	}
	return chosen
}
