// Package minimize is delta debugging: it removes from a failing list the items
// that the failure does not need.
//
// [Run] repeats two passes, [DropBlocks] and [DropPairs], until neither removes
// anything. A caller with passes of its own, or whose tests are too dear to
// repeat, calls them itself. All keep the order of the items, never write to the
// list that they are given, and return the best list so far once ctx has ended.
package minimize

import (
	"context"
	"slices"
)

// A Test reports whether a candidate still fails. If it does, needed is the
// candidate or a part of it, such as the steps that were taken before the failure.
type Test[T any] func(candidate []T) (needed []T, fails bool)

// NonEmpty returns the test that accepts the lists, but for the empty one, that satisfy holds.
func NonEmpty[T any](holds func(candidate []T) bool) Test[T] {
	return func(candidate []T) ([]T, bool) { return candidate, len(candidate) > 0 && holds(candidate) }
}

// pairLimit is the longest list in which Run tries every pair.
const pairLimit = 40

// Run returns a failing part of items from which no one item can be removed, nor
// any two unless it is longer than 40. It need not be the shortest there is.
func Run[T any](ctx context.Context, items []T, test Test[T]) []T {
	for {
		before := len(items)
		items = DropBlocks(ctx, items, (before+1)/2, test)
		if len(items) <= pairLimit {
			items = DropPairs(ctx, items, test)
		}
		if len(items) == before {
			return items
		}
	}
}

// DropBlocks goes through items from the front, removing blocks of size
// neighbours, and then again with half the size, down to single items.
func DropBlocks[T any](ctx context.Context, items []T, size int, test Test[T]) []T {
	for ; size > 0; size /= 2 {
		for at := 0; at+size <= len(items) && ctx.Err() == nil; {
			if needed, fails := test(slices.Concat(items[:at], items[at+size:])); fails {
				items = needed
			} else {
				at += size
			}
		}
	}
	return items
}

// DropPairs goes once through the pairs of items, removing those that can only
// go together, such as two steps that undo each other.
func DropPairs[T any](ctx context.Context, items []T, test Test[T]) []T {
	for i := 0; i < len(items); i++ {
		for j := i + 1; j < len(items) && ctx.Err() == nil; j++ {
			if needed, fails := test(slices.Concat(items[:i], items[i+1:j], items[j+1:])); fails {
				items = needed
			}
		}
	}
	return items
}
