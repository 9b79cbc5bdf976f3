package latebrake

import (
	"fmt"

	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
)

// recoveryPromises are about the clock and the paid recovery.
func recoveryPromises(promised policy.Promises) []property {
	return []property{
		step("clock-loses-no-time", "Only a restart takes time off the clock.",
			func(_, _ *state, e *race.Effects) bool { return !e.TimeLost }),

		step("no-fee-without-teleport", "The fee, the count and the audit change only for a car that truly landed.",
			func(_, _ *state, e *race.Effects) bool { return !e.Charged() || e.Recovered }),

		step("fee-exactly-once",
			fmt.Sprintf("A landed recovery costs exactly one %v s fee and one count; a restart or a rival's recovery costs none.", promised.FeeS),
			func(_, _ *state, e *race.Effects) bool {
				if e.FeeDue {
					return e.Fees == 1 && e.Recoveries == 1 && e.FeeS == promised.FeeS
				}
				return !e.Charged() || !e.Recovered && e.Event != race.Restart && e.Event != race.RecoverRival
			}),
	}
}
