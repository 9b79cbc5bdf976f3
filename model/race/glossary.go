package race

import (
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/policy"
)

// Glossary explains the parts of an action's name, such as restart(refused,late):
// the events, the arguments that can follow their first, and the teleport outcomes.
func (m *Model) Glossary() (events, arguments, outcomes []policy.Term) {
	first := map[Event]string{
		Restart: "(OUTCOME)", AbortedRestart: "(save_failed)", Recover: "(OUTCOME)", Deliver: "(RESULT)",
		Spawn: "(PAWN)", Possess: "(PAWN)", Destroy: "(PAWN)",
	}
	for e := Tick; e < eventCount; e++ {
		meaning := strings.Replace(kinds[e].report, "%s", "A, B, ...", 1)
		if e == Deliver {
			meaning += ": latest (the pending restart's), recovery (the newest pending recovery's), or stale1, stale2, ... (the others: those of restarts first, and the oldest first)"
		}
		events = append(events, policy.Term{Name: kinds[e].name + first[e], Meaning: strings.ToLower(meaning[:1]) + meaning[1:]})
	}
	for _, o := range options {
		var names []string
		for _, e := range o.events {
			names = append(names, kinds[e].name)
		}
		arguments = append(arguments, policy.Term{Name: o.name, Meaning: o.meaning + " (" + strings.Join(slices.Compact(names), ", ") + ")"})
	}
	for _, term := range []policy.Term{ofPlaced.term(), ofHandle.term(), ofResult.term()} {
		arguments = append(arguments, policy.Term{Name: term.Name, Meaning: term.Meaning + " (spawn)"})
	}
	for _, term := range []policy.Term{timeTerm(behind), timeTerm(level), timeTerm(ahead), feesTerm(maxFeeGap)} {
		arguments = append(arguments, policy.Term{Name: term.Name, Meaning: term.Meaning + ", if it can be so (deliver)"})
	}
	arguments = append(arguments, game.ObstacleTerms()...)
	arguments = append(arguments,
		policy.Term{Name: "refused", Meaning: "the engine refuses the event's first pause or unpause call; refused2 is its second"},
		policy.Term{Name: "pause_refused", Meaning: "the same, for restart and recover"})
	if m.features != nil {
		arguments = append(arguments,
			policy.Term{Name: "CALL=OUTCOME", Meaning: "the answer to one of the policy's calls, with \",late\" after it if its result is held back; the first outcome at once if left out"},
			policy.Term{Name: "add_penalty=refused", Meaning: "the penalty that the step asks for is refused"})
		for _, call := range m.features.Machine.Calls {
			if call.Late {
				events = append(events, policy.Term{Name: call.Name + "_result(...)", Meaning: "a held-back result of " + call.Name + " arrives: its arguments, its outcome, and stale if it has an old tag"})
			}
		}
	}
	for _, o := range m.outcomes {
		outcomes = append(outcomes, policy.Term{Name: o.name, Meaning: o.words})
	}
	return events, arguments, outcomes
}
