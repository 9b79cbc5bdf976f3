package latebrake

import (
	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

// servicePromises say what the game owes the player. Without them, a policy that
// denies everything would pass.
func servicePromises(p *policy.Policy) []property {
	return []property{
		step("authority-is-granted", "A player who must be able to race has the clock, the motor, the rival and its recovery. "+
			"No frame neutralises their car, nor does another step that leaves them racing, but for a restart and a RECOVER that tries its move. "+
			"Unless a recovery waits for its result, RECOVER tries the move if the fee can be charged, and a crossing scores if the frame before was as free and nothing came between. "+
			"A restart closes the menu."+unlessDenied(p), func(before, after *state, e *race.Effects) bool { return granted(p, before, after, e) }),

		step("restart-starts-afresh", "A restart resets the race, and asks the engine to move the rival and, given a pawn and a finite target, the player's car; "+
			"one whose career save fails changes no latch and carries out no other step.", startsAfresh),

		step("engine-follows-pause", "Unless the engine refuses a call, the world is paused once the menu opens or a hold begins, and runs after a restart, the menu closing or a press that resumes. "+
			"Lost focus never unpauses, but need not pause, a race that is finished, in the menu or not yet resumed from an earlier loss; "+
			"the pause key is free after the finish, outside the menu. No other step asks the engine to pause or unpause.", engineFollows),

		invariants.Always("warning-matches-denial", func(s *state) bool {
			return !s.CircuitReady || s.Gates.Open(policy.WarningGate) != (s.Placed() && s.Answered())
		}).Means("With a ready circuit, the restart warning shows exactly when the car is not both placed and answered.").Symptom(),

		invariants.AlwaysPossible("can-always-race", func(s *state) bool { return !s.CircuitReady || racing(s) }).
			Means("From every state with a ready circuit, some order of events lets the player race with the clock, recover, motor and rival gates open.").Symptom(),

		invariants.LeadsTo("restart-is-answered", waiting, func(s *state) bool { return !waiting(s) }).
			Means("If the latest restart's result is delivered in the end, the guard does not wait for ever.").Symptom(),
	}
}

// racing reports whether the player may race and the game lets them.
func racing(s *state) bool { return s.Gates&racingGates == racingGates && s.MayRace() }

func waiting(s *state) bool { return s.Guard == rules.AwaitingPlacement || !s.Answered() }

func unlessDenied(p *policy.Policy) string {
	if p.Features == nil || p.Features.Machine.Host.Denials == nil {
		return ""
	}
	return " What a denial may withhold is not owed."
}

// owedGates returns the gates that must be open in s, if the player must be able to race.
func owedGates(p *policy.Policy, s *state) game.Gates {
	owed := racingGates &^ game.Waived(p, s.Own)
	if s.RecoveryPending() {
		return owed &^ (1 << policy.RecoverGate)
	}
	return owed
}

func served(p *policy.Policy, s *state) bool { return owedGates(p, s)&^s.Gates == 0 }

// granted need not ask whether a crossing may be denied: the model then follows no pawn.
func granted(p *policy.Policy, before, after *state, e *race.Effects) bool {
	switch {
	case e.Event == race.Restart:
		return !after.MenuOpen && (!after.MustRace() || served(p, after))
	case !before.MustRace():
		return true
	case e.Event.IsFrame():
		owed, mustScore := owedGates(p, before), e.Event != race.Tick && before.Truth.Followed == before.Possessed
		return owed&^before.Gates == 0 && (e.ClockRan || !owed.Open(policy.ClockGate)) && !(e.Neutralised && owed.Open(policy.MotorGate)) && (e.Scored || !mustScore)
	case e.Event == race.Recover && (e.Teleported || e.BadTarget):
		return true
	}
	return !recoveryDenied(p, before, e) && !(e.Neutralised && after.MustRace() && (owedGates(p, before) & owedGates(p, after)).Open(policy.MotorGate))
}

// recoveryDenied reports whether a step that did not move the player's car left a
// recovery undone that was owed.
func recoveryDenied(p *policy.Policy, before *state, e *race.Effects) bool {
	return e.Event == race.Recover && !e.FeeRefused && owedGates(p, before).Open(policy.RecoverGate) ||
		e.Event == race.RecoverRival && !e.RivalMoved && owedGates(p, before).Open(policy.RivalGate)
}

func startsAfresh(before, _ *state, e *race.Effects) bool {
	if e.Event == race.Restart {
		return e.RaceReset && e.RivalMoved && (e.Teleported || e.BadTarget || before.Possessed == 0)
	}
	return !e.WentAhead
}

func engineFollows(before, after *state, e *race.Effects) bool {
	var wantPaused bool
	switch e.Event {
	case race.EnginePause, race.EngineUnpause:
		return true
	case race.OpenMenu:
		wantPaused = true
	case race.CloseMenu, race.Restart:
	case race.PauseKey:
		if before.Truth.Finished && !before.Truth.InMenu { // there is no race to hold
			return true
		}
		wantPaused = after.Truth.Held
	case race.LoseFocus:
		// If the game has already asked, or has no race to hold, it need not ask.
		if before.Truth.Finished || before.Truth.InMenu || before.Truth.FocusHold {
			return !e.AskedUnpause
		}
		wantPaused = true
	default:
		return !e.AskedPause && !e.AskedUnpause
	}
	return after.WorldPaused == wantPaused || e.Refused
}
