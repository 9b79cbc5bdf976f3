package reference

import (
	"maps"
	"math"
	"slices"

	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

// A snapshot is what the promises need of the world between two events.
type snapshot struct {
	Facts
	truth
	race      clock
	variables Values
	waived    Facts // by what can be denied
	guard     rules.Guard
	player    *pawn
	bound     *pawn // if it is alive
	gates     map[policy.Output]bool
	cars      [2]Brakes
	// feeOwed: a recovery has landed, and waits for its result.
	feeOwed bool
}

func (w *World) snapshot() *snapshot {
	s := &snapshot{Facts: w.Facts(), truth: w.truth, race: w.race, guard: w.guard, player: w.player, cars: w.Cars, gates: map[policy.Output]bool{}}
	s.variables, s.waived = w.Variables(), w.waived(s.Facts)
	if w.handle != nil && !w.handle.destroyed {
		s.bound = w.handle
	}
	for gate := range policy.CheckpointGate {
		s.gates[gate] = w.open(gate, s.Facts)
	}
	s.feeOwed = slices.ContainsFunc(w.inFlight, func(r *result) bool { return r.handler == policy.OnRecoveryResult && r.landed && w.awaited(r) })
	return s
}

// rounding is more than the sums of a walk's clock can be out by, and less than any frame.
const rounding = 1e-7

// charged returns what the step added to the audit and the count, a reset aside.
func (t *turn) charged(before *snapshot) (seconds float64, fees, recoveries int64) {
	was := before.race
	if t.Effects["race_reset"] {
		was = clock{}
	}
	return t.race.PenaltyTotal - was.PenaltyTotal, int64(t.race.PenaltyCount) - int64(was.PenaltyCount), int64(t.race.Recoveries) - int64(was.Recoveries)
}

// measure adds the effects that follow from the event's name and from the clock.
func (t *turn) measure(before *snapshot) {
	e, driven := t.Effects, t.race.kept(t.added)-before.race.kept(nil)
	e["restart_pressed"], e["recover_pressed"] = t.Event == "restart" || t.Event == "save_failed", t.Event == "recover"
	e["ticked"] = t.Event == "tick" || t.Event == "cross" || t.Event == "finish"
	e["clock_ran"] = driven > rounding
	e["time_lost"] = (driven < -rounding || e["race_reset"]) && !(t.Event == "restart" && e["race_reset"]) || t.penaltyLost
	seconds, fees, recoveries := t.charged(before)
	e["fee_charged"] = math.Abs(seconds) > rounding || fees != 0 || recoveries != 0
}

// noEffects returns every effect, as false.
func noEffects() Facts {
	all := make(Facts, len(words.Facts))
	for _, f := range words.Facts {
		if f.Kind == policy.Effect {
			all[f.Name] = false
		}
	}
	return all
}

func (t *turn) require(promise string, kept bool) {
	if !kept && !slices.Contains(t.Broken, promise) {
		t.Broken = append(t.Broken, promise)
	}
}

// judge holds a step to each promise that one run can break, which is all but
// can-always-race.
func (t *turn) judge(before, after *snapshot) {
	t.judgeFees(before)
	t.judgeAuthority(before, after)
	t.judgeService(before, after)
	t.judgeEngine(before, after)
	t.judgeBrakes(before, after)
	if t.machine != nil && t.Event != "unseen" {
		t.judgeOwn()
	}
	now := maps.Clone(after.Facts)
	maps.Copy(now, t.Effects)
	for _, own := range t.policy.Invariants {
		t.require(own.Name, holds(own.Expr, now, before.Facts))
	}
}

func (t *turn) judgeFees(before *snapshot) {
	landedRecovery := func(r *result) bool { return r != nil && r.handler == policy.OnRecoveryResult && r.landed }
	recovered, charged := landedRecovery(t.sent) || landedRecovery(t.reported), t.Effects["fee_charged"]
	t.require("clock-loses-no-time", !t.Effects["time_lost"])
	t.require("no-fee-without-teleport", !charged || recovered)

	const once = "fee-exactly-once"
	if seconds, fees, recoveries := t.charged(before); landedRecovery(t.reported) && t.first {
		t.require(once, fees == 1 && recoveries == 1 && math.Abs(seconds-t.policy.Promises.FeeS) < rounding)
	} else if recovered || t.Event == "deliver" && !t.first || t.Event == "restart" || t.Event == "recover_rival" {
		t.require(once, !charged)
	}
	t.require(once, !(t.Event == "finish" && t.Effects["scored"] && before.feeOwed))
}

// feeRefused reports whether the counter or the clock stood in the way of a fee.
func (t *turn) feeRefused() bool {
	race := t.beforeFees
	race.Running = true
	_, accepted := race.Stage(t.policy.Fee())
	return !accepted && t.policy.Fee() > 0
}

var racingGates = []policy.Output{policy.ClockGate, policy.RecoverGate, policy.MotorGate, policy.RivalGate}

func (t *turn) judgeAuthority(before, after *snapshot) {
	e, was := t.Effects, before.Facts
	advanced := e["clock_ran"] || e["scored"] || e["motor_drove"] || e["rival_drove"] || e["rival_moved"] && t.Event != "restart"
	coasted := e["ticked"] && was["chassis_ready"] && !was["world_paused"] && !e["neutralised"]
	unplaced := before.restarts > 0 && before.placed == nil
	if advanced || coasted {
		t.require("no-race-without-placement", !unplaced)
		t.require("authority-stays-with-pawn", before.placed == nil || before.placed == before.player)
		t.require("frozen-while-suspended", !before.held && !before.inMenu && !was["menu_open"] && !was["world_paused"] && !before.raceOver)
		t.require("no-race-without-driver", was["circuit_ready"] && was["chassis_ready"])
	}
	if t.Event == "deliver" && !t.first {
		t.require("stale-callback-ignored", after.guard == before.guard && after.bound == before.bound && maps.Equal(after.gates, before.gates))
	}
	if t.Event == "recover" && e["teleported"] {
		t.require("no-recovery-without-authority", was["may_race"] && !t.feeRefused() && !was["recovery_pending"])
	}
	if unplaced && was["answered"] && t.Event != "restart" {
		opened := slices.ContainsFunc(racingGates, func(gate policy.Output) bool { return after.gates[gate] && !before.gates[gate] })
		t.require("latch-survives-resume", !opened && !advanced)
	}
	if e["scored"] {
		t.require("no-checkpoint-splice", was["chassis_ready"] && before.sampled == before.player)
	}
}

// served reports whether every gate is open that a player who must race is owed.
func (s *snapshot) served() bool {
	return !slices.ContainsFunc(racingGates, func(gate policy.Output) bool {
		return !s.gates[gate] && !s.waived[gate.String()] && !(gate == policy.RecoverGate && s.Facts["recovery_pending"])
	})
}

func (t *turn) judgeService(before, after *snapshot) {
	const granted, afresh = "authority-is-granted", "restart-starts-afresh"
	e, was, is, waived := t.Effects, before.Facts, after.Facts, before.waived
	tried := e["teleported"] || t.badTarget
	switch {
	case t.Event == "restart":
		t.require(granted, !is["menu_open"] && (after.served() || !is["must_race"]))
		t.require(afresh, e["race_reset"] && e["rival_moved"] && (tried || before.player == nil))
	case !was["must_race"]:
	case e["ticked"]:
		t.require(granted, before.served() && (e["clock_ran"] || waived["clock"]) && (!e["neutralised"] || waived["motor"]))
		t.require(granted, t.Event == "tick" || e["scored"] || before.followed != before.player)
	case t.Event == "recover" && tried:
	default:
		t.require(granted, t.Event != "recover" || t.feeRefused() || was["recovery_pending"] || waived["recover"])
		t.require(granted, t.Event != "recover_rival" || e["rival_moved"] || waived["rival"])
		t.require(granted, !e["neutralised"] || !is["must_race"] || waived["motor"] || after.waived["motor"])
	}
	t.require(afresh, !t.wentAhead)
	t.require("warning-matches-denial", !is["circuit_ready"] || after.gates[policy.WarningGate] == !(is["placed"] && is["answered"]))
	// With no result to come, nothing has to end the wait.
	t.require("restart-is-answered", !(is["guard_awaiting"] && is["answered"]))
}

func (t *turn) judgeEngine(before, after *snapshot) {
	const follows = "engine-follows-pause"
	ends := func(paused bool) { t.require(follows, t.paused == paused || t.refused) }
	switch t.Event {
	case "open_menu":
		ends(true)
	case "close_menu", "restart":
		ends(false)
	case "pause":
		if !before.raceOver || before.inMenu {
			ends(after.held)
		}
	case "lose_focus":
		if before.raceOver || before.inMenu || before.focusHold {
			t.require(follows, !t.Effects["asked_unpause"])
		} else {
			ends(true)
		}
	default:
		t.require(follows, !t.Effects["asked_pause"] && !t.Effects["asked_unpause"])
	}
}
