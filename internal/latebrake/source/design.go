package source

import (
	"github.com/latebrake-tools/modelcheck/internal/subject/design"
	"github.com/latebrake-tools/modelcheck/invariants/latebrake"
	"github.com/latebrake-tools/modelcheck/model/race"
)

// Graphs are those of the race.
func (p Policy) Graphs() (design.Graphs, error) {
	return race.Graphs(p.Policy, latebrake.Race(p.Policy))
}
