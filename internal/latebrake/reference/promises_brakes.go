package reference

import (
	"math"

	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

func (t *turn) judgeBrakes(before, after *snapshot) {
	promised := t.policy.Promises.Braking.Heat
	for whose, b := range t.Cars {
		t.require("heat-is-suspended", !b.Heat.Valid || t.truth.documented[whose].Heat.Valid)
		want := before.cars[whose].Heat.Heat
		for _, f := range t.frames {
			if f.whose == whose {
				want = f.got.Heat.Heat
			}
		}
		if t.Event == "restart" {
			want = promised.Ambient
		}
		t.require("heat-kept-until-restart", b.Heat.Heat == want || t.Event == "restart" && whose == Player && t.player == nil)
	}

	own, documented := t.Cars[Player], t.truth.documented[Player]
	const stale, advisories = "no-stale-estimate", "advisories-match-brakes"
	t.require(stale, (!own.Estimate.HasBaseline || documented.Estimate.HasBaseline) && (!own.Estimate.Live || documented.Estimate.Live))
	for _, compact := range []bool{false, true} {
		for _, rows := range []int{promised.WarningRows - 1, promised.WarningRows} {
			warning, readout := t.Shows(rules.HUD{Compact: compact, Rows: rows})
			warningDue := own.Heat.Valid && own.Heat.Heat >= promised.WarnAt && !compact && rows == promised.WarningRows
			readoutDue := own.Estimate.Live && !compact
			t.require(stale, !readout || readoutDue)
			t.require(advisories, !warning || warningDue)
			t.require(advisories, !after.gates[policy.MotorGate] || (warning || !warningDue) && (readout || !readoutDue))
		}
	}
	for _, f := range t.frames {
		t.judgeHeat(f)
		t.judgeMotion(f)
		if f.whose == Player {
			got, want := f.got.Estimate, f.want.Estimate
			t.require("estimate-keeps-its-limits", got.HasBaseline == want.HasBaseline && got.Live == want.Live && got.DistanceM() == want.DistanceM())
		}
	}
}

func (t *turn) judgeHeat(f frame) {
	own, promised := t.policy.Heat(), t.policy.Promises.Braking.Heat
	was, is, want := f.given.Heat.Heat, f.got.Heat.Heat, f.want.Heat
	multiplier, resistance := f.got.Heat.Multiplier(own), f.got.Heat.Resistance(own, f.given.service, f.given.handbrake)

	t.require("brake-fade-bounded", is >= min(was, promised.Ambient) && is <= 1 &&
		multiplier >= promised.MinMultiplier && multiplier <= 1 && (multiplier == 1 || is > promised.FadeAbove))
	valid := f.given.dt <= promised.MaxFrameS && math.Abs(f.given.velocity[0]) <= promised.MaxSpeedCMS
	t.require("invalid-frame-is-neutral", valid || is == was && multiplier == 1)
	if f.given.handbrake {
		t.require("handbrake-is-independent", resistance >= promised.HandbrakeRate && (f.given.service || is <= max(was, promised.Ambient)))
	}
	t.require("heat-follows-its-curve", f.got.Heat == want && multiplier == want.Multiplier(promised) &&
		resistance == want.Resistance(promised, f.given.service, f.given.handbrake))
}

func (t *turn) judgeMotion(f frame) {
	same := true
	for axis, got := range f.got.velocity {
		want := f.want.velocity[axis]
		same = same && (got == want || math.IsNaN(got) && math.IsNaN(want))
	}
	t.require("speed-caps-are-exact", same)
	limit := t.policy.Promises.Braking.Speed.Reverse(f.given.mode)
	t.require("reverse-is-capped", f.got.stopped == f.want.stopped && f.got.velocity[0] >= -limit-2*rules.ReverseSlack)
}
