// Package minimize removes from a failing run the steps that the failure does not need.
package minimize

import (
	"context"
	"slices"
)

// pairLimit is the longest run in which every pair of steps is tried.
const pairLimit = 40

// Run returns a run made of some of steps, from which no single step can be
// removed; it need not be the shortest there is. If ctx ends, it returns the
// best so far.
//
// try plays a candidate, passing over steps that are no longer possible. If the
// failure comes, it returns the steps that it took up to there, and true.
func Run[T any](ctx context.Context, steps []T, try func(candidate []T) (taken []T, fails bool)) []T {
	improves := func(parts ...[]T) bool {
		if ctx.Err() != nil {
			return false
		}
		taken, fails := try(slices.Concat(parts...))
		if fails {
			steps = taken
		}
		return fails
	}
	for before := -1; len(steps) != before; {
		before = len(steps)
		for size := (len(steps) + 1) / 2; size > 0; size /= 2 {
			for at := 0; at+size <= len(steps); {
				if !improves(steps[:at], steps[at+size:]) {
					at += size
				}
			}
		}
		// Two steps that undo each other can only go together.
		for i := 0; i < len(steps) && len(steps) <= pairLimit; i++ {
			for j := i + 1; j < len(steps); j++ {
				improves(steps[:i], steps[i+1:j], steps[j+1:])
			}
		}
	}
	return steps
}
