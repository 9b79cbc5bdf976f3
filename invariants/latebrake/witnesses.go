package latebrake

import (
	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
)

// reached makes a witness of a transition.
func reached(name, meaning string, goal func(before, after *state, e *race.Effects) bool) property {
	return invariants.SometimesStep(name, func(before *state, _ string, after *state) bool {
		return goal(before, after, &after.Effects)
	}).Means(meaning)
}

// witnesses keep a proof from being empty.
func witnesses(p *policy.Policy) []property {
	return []property{
		reached("paid-recovery", "A recovery can land and be paid for.",
			func(_, _ *state, e *race.Effects) bool { return e.FeeDue && e.Fees == 1 }),

		reached("racing-after-retry", "After a rejection, another restart can bring racing back.",
			func(before, after *state, e *race.Effects) bool {
				return e.Event == race.Restart && before.Unplaced() && before.Answered() && after.MayRace() &&
					racingGates&^after.Gates&^game.Waived(p, after.Own) == 0
			}),

		invariants.Sometimes("finished-race", func(s *state) bool { return s.Truth.Finished && s.Finished }).
			Means("A race can be finished."),

		invariants.Sometimes("reused-address", (*state).AddressReused).
			Means("The player can possess a new pawn at the address of the placed one."),
	}
}

// nonPromises are things that a reader might expect the proof to rule out, and
// that the game allows.
func nonPromises() []property {
	return []property{
		reached("failed-recovery-moves-car", "A failed recovery can move the car for free: nothing is rolled back.",
			func(_, _ *state, e *race.Effects) bool {
				return e.Event == race.Recover && e.CarMoved && !e.CarLanded && !e.Charged()
			}).NotPromised(),

		reached("replaced-pawn-races-at-first", "Before any restart, a pawn that replaces the first one can race.",
			func(before, _ *state, e *race.Effects) bool {
				return e.MotorDrove && !before.Truth.Restarted && before.Possessed != before.Truth.Landed
			}).NotPromised(),

		reached("crossing-spans-unheard-pause", "A crossing can score across a pause of which the game never heard.",
			func(before, _ *state, e *race.Effects) bool { return e.Scored && before.Truth.UnheardPause }).NotPromised(),
	}
}
