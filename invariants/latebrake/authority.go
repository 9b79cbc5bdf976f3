package latebrake

import (
	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
)

// racingGates are those whose opening lets the race go on.
const racingGates game.Gates = 1<<policy.ClockGate | 1<<policy.RecoverGate | 1<<policy.MotorGate | 1<<policy.RivalGate

// authorityPromises say when nothing may advance.
func authorityPromises() []property {
	return []property{
		step("stale-callback-ignored", "A result that nothing waits for changes neither the guard, which living pawn is bound, nor a gate that the game reads, other than the checkpoint's and the brakes'.",
			func(before, after *state, e *race.Effects) bool {
				return !e.Stale || after.Gates == before.Gates && after.Guard == before.Guard && after.Handle.Living() == before.Handle.Living() && !e.Rebound
			}),

		step("no-race-without-placement", "After a restart that did not truly place a car, "+stillness,
			func(before, _ *state, e *race.Effects) bool { return !before.Unplaced() || standsStill(before, e) }),

		step("authority-stays-with-pawn", "While the pawn that a restart placed is not the possessed one, even if that has its address, "+stillness,
			func(before, _ *state, e *race.Effects) bool {
				return before.Placed() || before.Unplaced() || standsStill(before, e)
			}),

		step("frozen-while-suspended", "While the race is held (regained focus ends no hold), in the menu, paused by the engine or finished, "+stillness,
			func(before, _ *state, e *race.Effects) bool {
				return !before.Suspended() && !before.MenuOpen || standsStill(before, e)
			}),

		step("no-race-without-driver", "Without both a ready circuit and a healthy possessed pawn, "+stillness,
			func(before, _ *state, e *race.Effects) bool { return before.HasDriver() || standsStill(before, e) }),

		step("no-recovery-without-authority", "RECOVER reaches the engine only if the player may race, its fee can be charged, and no earlier recovery waits for its result.",
			func(before, _ *state, e *race.Effects) bool {
				return e.Event != race.Recover || !e.Teleported || before.MayRace() && !e.FeeRefused && !before.RecoveryPending()
			}),

		step("latch-survives-resume", "Once a failed restart's result is delivered, only a new restart opens the clock, recover, motor or rival gate, or advances anything.",
			func(before, after *state, e *race.Effects) bool {
				opened := after.Gates &^ before.Gates & racingGates
				return e.Event == race.Restart || opened == 0 && !e.Progress() || !before.Rejected()
			}),

		step("no-checkpoint-splice", "A crossing scores only for the healthy pawn of the last sample, and only if since then there was no teleport of it, "+
			"restart, pause press, menu or lost focus, and no frame saw another pawn, none or bad physics.",
			func(before, _ *state, e *race.Effects) bool { return !e.Scored || !before.Interrupted() }),
	}
}

// stillness is [standsStill] in words.
const stillness = "neither the clock, a checkpoint, the motor nor (but for a restart) the rival advances; " +
	"and a frame neutralises the car, unless its physics is broken or the world is paused."

// standsStill reports whether a step made no progress and, if it was a frame in
// which the car could coast, stopped it.
func standsStill(before *state, e *race.Effects) bool {
	return !e.Progress() && (e.Neutralised || !e.Event.IsFrame() || !before.Healthy || before.WorldPaused)
}
