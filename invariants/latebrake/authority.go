package latebrake

import (
	"github.com/latebrake-tools/modelcheck/internal/game"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
)

// racingGates are those whose opening lets the race go on.
const racingGates game.Gates = 1<<policy.ClockGate | 1<<policy.RecoverGate | 1<<policy.MotorGate | 1<<policy.RivalGate

// authorityPromises say when nothing may advance.
func authorityPromises() []property {
	return []property{
		step("stale-callback-ignored", "Only the pending attempt's first result changes the authorization.",
			func(before, after *state, e *race.Effects) bool {
				return !e.Stale || after.Gates == before.Gates && after.Guard == before.Guard && after.Handle == before.Handle
			}),

		step("no-race-without-placement", "After a restart nothing advances unless it truly placed a car, and a denied car's motion is neutralised.",
			func(before, _ *state, e *race.Effects) bool { return !before.Unplaced() || standsStill(before, e) }),

		step("authority-stays-with-pawn", "After a restart only the placed pawn races, even if another has its address.",
			func(before, _ *state, e *race.Effects) bool {
				return before.Placed() || before.Unplaced() || standsStill(before, e)
			}),

		step("frozen-while-suspended", "Nothing advances while the race is held, in the menu or finished; regained focus does not resume it.",
			func(before, _ *state, e *race.Effects) bool {
				return !before.Suspended() && !before.MenuOpen || standsStill(before, e)
			}),

		step("no-race-without-driver", "Nothing advances without a ready circuit and a healthy possessed pawn.",
			func(before, _ *state, e *race.Effects) bool { return before.HasDriver() || standsStill(before, e) }),

		step("no-recovery-without-authority", "A RECOVER that should be denied never reaches the engine.",
			func(before, _ *state, e *race.Effects) bool {
				return e.Event != race.Recover || !e.Teleported || before.MayRace() && !e.FeeRefused
			}),

		step("latch-survives-resume", "After a rejection only a new restart can bring racing back.",
			func(before, after *state, e *race.Effects) bool {
				opened := after.Gates &^ before.Gates & racingGates
				return e.Event == race.Restart || opened == 0 && !e.Progress() || !before.Rejected()
			}),

		step("no-checkpoint-splice", "No interrupted crossing scores.",
			func(before, _ *state, e *race.Effects) bool { return !e.Scored || !before.Interrupted() }),
	}
}

// standsStill reports whether a step made no progress and, if it was a frame in
// which the car could coast, stopped it.
func standsStill(before *state, e *race.Effects) bool {
	return !e.Progress() && (e.Neutralised || !e.Event.IsFrame() || !before.Healthy || before.WorldPaused)
}
