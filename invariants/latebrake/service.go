package latebrake

import (
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

// servicePromises say what the game owes the player. Without them, a policy that
// denies everything would pass.
func servicePromises() []property {
	return []property{
		step("authority-is-granted", "A player who must be able to race is denied nothing, an uninterrupted crossing scores, and a restart leaves no menu or hold behind.",
			granted),

		step("restart-starts-afresh", "A restart resets the race and sends both cars to the grid; one whose career save fails changes nothing.",
			startsAfresh),

		step("engine-follows-pause", "The world pauses when a hold or the menu begins and runs when they end, unless the engine refuses; nothing else changes it.",
			engineFollows),

		invariants.Always("warning-matches-denial", func(s *state) bool {
			return !s.CircuitReady || s.Gates.Open(policy.WarningGate) != (s.Placed() && s.Answered())
		}).Means("With a ready circuit, the restart warning shows exactly when the car is not both placed and answered.").Symptom(),

		invariants.AlwaysPossible("can-always-race", func(s *state) bool { return !s.CircuitReady || racing(s) }).
			Means("From every state with a ready circuit, racing can be reached again.").Symptom(),

		invariants.LeadsTo("restart-is-answered", waiting, func(s *state) bool { return !waiting(s) }).
			Means("A requested restart is answered in the end, if its result is delivered fairly.").Symptom(),
	}
}

// racing reports whether the player may race and the game lets them.
func racing(s *state) bool { return s.Gates&racingGates == racingGates && s.MayRace() }

func waiting(s *state) bool { return s.Guard == rules.AwaitingPlacement || !s.Answered() }

func granted(before, after *state, e *race.Effects) bool {
	switch e.Event {
	case race.Restart:
		return !after.MenuOpen && (racing(after) || !after.MustRace())
	case race.Recover:
		return e.Teleported || e.BadTarget || e.FeeRefused || !before.MustRace()
	case race.RecoverRival:
		return e.RivalMoved || !before.MustRace()
	case race.Tick, race.Cross, race.Finish:
		mustScore := e.Event != race.Tick && before.Truth.Followed == before.Possessed
		return !before.MustRace() || racing(before) && !e.Neutralised && (e.Scored || !mustScore)
	}
	return !e.Neutralised || !before.MustRace() || !after.MustRace()
}

func startsAfresh(before, after *state, e *race.Effects) bool {
	switch e.Event {
	case race.Restart:
		return e.RaceReset && e.RivalMoved && (e.Teleported || e.BadTarget || before.Possessed == 0)
	case race.AbortedRestart:
		untouched := *before
		untouched.Effects.Event = race.AbortedRestart
		untouched.Effects.FeeRefused = e.FeeRefused
		return *after == untouched
	}
	return true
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
