package reference

import (
	"math"

	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

// askEngine asks for a pause or an unpause, unless the world is as wanted.
func (t *turn) askEngine(pause bool, effect string) {
	if t.paused == pause {
		return
	}
	t.Effects[effect] = true
	if t.oneIn(4) {
		t.refused = true
		t.say("%s is refused", effect)
	} else {
		t.paused = pause
	}
}

// teleport moves the possessed car, and reports to a handler now, later, or both.
func (t *turn) teleport(handler policy.Event) {
	r := &result{handler: handler, tag: t.tag(handler), pawn: t.player, staged: t.staged, restarts: t.truth.restarts}
	if t.saveFailed {
		r.restarts = -1
	}
	t.sent, t.badTarget = r, t.oneIn(12)
	t.truth.followed = nil
	if t.player != nil && !t.badTarget {
		seen := t.observe()
		t.player.healthy = seen.ChassisReady
		r.verified = t.policy.Verifier().Evaluate(seen) == rules.TeleportVerified
		r.landed = landed(seen, t.policy.Promises)
		t.Effects["teleported"], t.Effects["car_moved"], t.Effects["car_landed"] = true, seen.EngineAccepted, r.landed
		t.say("the teleport reads %+v", seen)
		t.interruptBrakes(Player)
		if t.truth.sampled == t.player {
			t.truth.sampled = nil
		}
	}
	assume := t.policy.Assume
	mayBeLate := handler == policy.OnPlacementResult && assume.LatePlacement || handler == policy.OnRecoveryResult && assume.LateRecovery
	if mayBeLate && len(t.inFlight) < assume.Callbacks && !t.oneIn(3) {
		t.inFlight = append(t.inFlight, r)
		t.say("its result is in flight")
		if !t.oneIn(4) {
			return
		}
	}
	t.deliver(r)
}

func (t *turn) deliver(r *result) {
	t.say("a result arrives for %s, verified: %t", r.handler, r.verified)
	t.first, r.delivered = t.awaited(r), true
	t.result, t.staged = r, r.staged
	t.reported = r
	t.handle(r.handler)
}

// observe returns how a teleport ends. Any number of things can go wrong at once.
func (t *turn) observe() rules.Teleport {
	seen := rules.Teleport{EngineAccepted: true, ChassisReady: t.player.healthy}
	if t.oneIn(2) {
		return seen
	}
	seen.EngineAccepted, seen.ChassisReady = !t.oneIn(4), seen.ChassisReady && !t.oneIn(5)
	promised, own := t.policy.Promises, t.policy.Verifier()
	for range t.random.IntN(3) {
		part := oneOf(t.random, []struct {
			values        []float64
			promised, own float64
		}{
			{seen.ActualPosition[:], promised.PositionCM, own.PositionCM},
			{seen.ActualRotation[:1], promised.HeadingDeg, own.HeadingDeg},
			{seen.ActualRotation[1:], promised.TiltDeg, own.TiltDeg},
			{seen.LinearVelocity[:], promised.LinearCMS, own.LinearCMS},
			{seen.AngularVelocity[:], promised.AngularDegS, own.AngularDegS},
		}...)
		limit := oneOf(t.random, part.promised, part.own)
		part.values[t.random.IntN(len(part.values))] = oneOf(t.random,
			limit, -limit, math.Nextafter(limit, math.Inf(1)), 2*limit*t.random.Float64(), 360, 1e4, math.NaN(), math.Inf(-1))
	}
	return seen
}

// landed reports whether a car whose target is the origin ended within every promised tolerance.
func landed(seen rules.Teleport, promised policy.Promises) bool {
	length := func(v [3]float64) float64 { return rules.Hypot(rules.Hypot(v[0], v[1]), v[2]) }
	turned := func(axis int) float64 { return math.Abs(math.Remainder(seen.ActualRotation[axis], 360)) }
	return seen.EngineAccepted && seen.ChassisReady && length(seen.ActualPosition) <= promised.PositionCM &&
		turned(0) <= promised.HeadingDeg && turned(1) <= promised.TiltDeg && turned(2) <= promised.TiltDeg &&
		length(seen.LinearVelocity) <= promised.LinearCMS && length(seen.AngularVelocity) <= promised.AngularDegS
}
