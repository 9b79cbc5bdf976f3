package machine

import (
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/machine/standin"
	"github.com/latebrake-tools/modelcheck/internal/subject/design"
	"github.com/latebrake-tools/modelcheck/model"
)

// Graphs have the assumptions that decide which steps there are.
func (s *Source) Graphs() (design.Graphs, error) {
	aboutPromises := func(a model.Assumption) bool { return a.Value == "fair" || a.Value == "of steps only" }
	return standin.New(s.program, slices.DeleteFunc(s.assumptions(), aboutPromises))
}
