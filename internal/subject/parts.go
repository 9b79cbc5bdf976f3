package subject

import (
	"context"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

// Parts searches a machine that is too large to search whole. Every run that it gives is one
// of the whole machine, from the initial state with the same index.
type Parts[S any] interface {
	// Search gives the verdicts, and traces as short, that [explore.Check] would.
	Search(ctx context.Context, s PartSearch[S]) (*explore.Result, error)
	// Find looks for a shortest counterexample to the opposite of an expression. It returns nil
	// if it cannot take that expression.
	Find(ctx context.Context, expression string, o explore.Options) (*explore.Result, error)
	// Around returns a machine in which the fields that reads accepts behave as in the whole.
	// With everyAction, so do the names of the actions. The Check is how to search it.
	Around(reads func(field string) bool, everyAction bool) (model.Machine[S], Check[S])
	// Drawn returns the machine for a graph of some fields, or of all and every action if there are none.
	// It has those fields' every step, unless it needs a bound that the whole lacks: then it returns that too.
	Drawn(whole model.Machine[S], fields []string) (model.Machine[S], []model.Assumption)
}

// A Check gives the verdicts, and traces as short, that [explore.Check] would.
type Check[S any] func(context.Context, model.Machine[S], []invariants.Property[S], explore.Options) (*explore.Result, error)

// A PartSearch is what [Parts.Search] is asked.
type PartSearch[S any] struct {
	Whole      model.Machine[S]
	Properties []invariants.Property[S]
	// Only: the parts that none of those needs can be left out.
	Only    bool
	Options explore.Options
	// Naively asks for the naive search.
	Naively bool
	// Visit, if set, is given a key for each state of each part. Keys are the same in every run.
	Visit func(key []byte)
}
