package game

import (
	"fmt"

	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/policy"
)

// Assumptions returns what every model of the game takes as given about the engine.
// An event that a model does not offer in some state is ruled out by one of these.
func Assumptions(p *policy.Policy) []model.Assumption {
	all := []model.Assumption{
		{Name: "frames", Value: "never stop the car", Meaning: "in the real game, one over 0.10 s does"},
		{Name: "events", Value: "one at a time", Meaning: "the menu opens only if closed and closes only if open, only the possessed car crosses, " +
			"pawn_changed needs a change, and only a finished race's restart saves"},
		{Name: "teleports", Value: "mend nothing", Meaning: "broken physics stays broken, and a refused move leaves the car where it was"},
	}
	rounds := 0
	for _, h := range Outlines(p) {
		rounds = max(rounds, FeeRounds(p, h))
	}
	if rounds > MaxFeeRounds {
		all = append(all, model.Assumption{Name: "refused_fees", Value: fmt.Sprint("up to ", MaxFeeRounds),
			Meaning: "an event that has changed the race so many times has its further fees accepted"})
	}
	if p.Features != nil {
		for _, k := range p.Features.Machine.Constants {
			all = append(all, model.Assumption{Name: k.Name, Value: fmt.Sprint(k.Value)})
		}
	}
	return all
}
