// Package lockstep runs two sources on the same events, and finds the shortest
// run on which they behave differently or proves that there is none.
//
// It searches the product of their machines, and compares only what the two do. So
// they may keep any state they like.
package lockstep

import (
	"context"
	"fmt"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/subject"
)

// Compare runs the named model of base and of candidate side by side, in the
// candidate's environment. The error is for an unknown model or one that failed.
func Compare(ctx context.Context, base, candidate subject.Editable, model string, o explore.Options) (subject.Comparison, error) {
	pair, err := candidate.Pair(base, model)
	if err != nil {
		return subject.Comparison{}, err
	}
	compared, err := pair.Compare(ctx, o)
	if err != nil {
		return compared, fmt.Errorf("model %s in lockstep: %w", model, err)
	}
	if compared.Trace != nil {
		compared.Trace.Origin = candidate.Origin()
	}
	return compared, nil
}
