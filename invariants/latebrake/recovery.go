package latebrake

import (
	"fmt"

	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
)

// recoveryPromises are about the clock and the paid recovery.
func recoveryPromises(promised policy.Promises) []property {
	return []property{
		step("clock-loses-no-time", "Only a restart resets the race or takes driving time off the clock.",
			func(_, _ *state, e *race.Effects) bool { return !e.TimeLost }),

		step("no-fee-without-teleport", "But for a reset, the fee, the count and the audit change only in a step that makes or reports a recovery that truly landed.",
			func(_, _ *state, e *race.Effects) bool { return !e.Charged() || e.Recovered }),

		step("fee-exactly-once",
			fmt.Sprintf("A landed recovery costs one %v s fee (rounded up to what the clock can hold) and one count when its result first arrives, "+
				"and the race does not finish before that unless it is restarted; a repeated or voided result, a restart and a rival's recovery cost none.", promised.FeeS),
			func(before, _ *state, e *race.Effects) bool {
				if finishesUnpaid(before, e) {
					return false
				}
				if e.FeeDue {
					return e.Fees == 1 && e.Recoveries == 1 && e.FeeS == promised.FeeS
				}
				return !e.Charged() || !e.Recovered && !e.Stale && e.Event != race.Restart && e.Event != race.RecoverRival
			}),
	}
}

func finishesUnpaid(before *state, e *race.Effects) bool {
	return e.Event == race.Finish && e.Scored && before.FeeOwed()
}
