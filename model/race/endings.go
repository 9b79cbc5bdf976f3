package race

import (
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/policy"
)

// An Ending is a way for a teleport to go: to the game, and in truth. It is for this module's tools.
type Ending struct {
	game.Move
	Moves, Lands bool
}

// Endings returns each distinct one under p's verifier, for a pawn that is healthy or not.
func Endings(p *policy.Policy, healthy bool) (all []Ending) {
	for _, o := range withVerdicts(outcomes(p), p) {
		if e := (Ending{o.move(healthy), o.truth == lands || o.truth == misses, o.truth == lands}); !slices.Contains(all, e) {
			all = append(all, e)
		}
	}
	return all
}
