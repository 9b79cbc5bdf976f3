// Package imposed tells apart the bounds that the tool needed, and the user did not state. Even a single run prints those.
package imposed

import (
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
	var settings []string
	for _, a := range assumptions {
		if strings.HasSuffix(a.Meaning, Ending) || a.Name == Shortest && a.Meaning != "" {
			settings = append(settings, a.Name+" = "+a.Value)
		}
	}
	return strings.Join(settings, ", ")
}
