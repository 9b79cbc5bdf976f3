// Package imposed tells apart the bounds that the tool needed, and the user did not state. Even a single run prints those.
package imposed

import (
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/model"
)

const (
	// Ending ends the Meaning of such a bound.
	Ending = "but this needs a number"
	// Shortest names the assumption that a trace is the shortest only within one.
	Shortest = "shortest"
	// Constraint names the assumption of a machine that bounds its own search.
	Constraint = "constraint"
)

// Among reads "pawns = 6, callbacks = 6", or is empty if assumptions has none.
func Among(assumptions []model.Assumption) string {
	bounds := slices.DeleteFunc(slices.Clone(assumptions), func(a model.Assumption) bool {
		return !strings.HasSuffix(a.Meaning, Ending) && (a.Name != Shortest || a.Meaning == "")
	})
	return strings.Join(Settings(bounds), ", ")
}

// Settings spells each assumption as "pawns = 6".
func Settings(assumptions []model.Assumption) (settings []string) {
	for _, a := range assumptions {
		settings = append(settings, a.Name+" = "+a.Value)
	}
	return settings
}
