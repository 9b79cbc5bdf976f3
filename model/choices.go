package model

import (
	"iter"
	"slices"
)

// Subsets yields every subset of s, from the empty one to s itself. Like [Product] and
// [Pairs], it lists the arguments of [Each], or what the initial states differ in.
func Subsets[T comparable](s Set[T]) iter.Seq[Set[T]] {
	return func(yield func(Set[T]) bool) { subsets(slices.Collect(s.All()), Set[T]{}, yield) }
}

// subsets yields chosen with each subset of open, and reports whether more is wanted.
func subsets[T comparable](open []T, chosen Set[T], yield func(Set[T]) bool) bool {
	if len(open) == 0 {
		return yield(chosen)
	}
	last, with := len(open)-1, chosen
	with.Add(open[last])
	return subsets(open[:last], chosen, yield) && subsets(open[:last], with, yield)
}

// Product yields every way to take one value from each list, the last changing fastest.
// Each slice is the caller's to keep.
func Product[T any](lists ...[]T) iter.Seq[[]T] {
	return func(yield func([]T) bool) { product(lists, make([]T, 0, len(lists)), yield) }
}

func product[T any](open [][]T, chosen []T, yield func([]T) bool) bool {
	if len(open) == 0 {
		return yield(slices.Clone(chosen))
	}
	for _, v := range open[0] {
		if more := product(open[1:], append(chosen, v), yield); !more {
			return false
		}
	}
	return true
}

// A Pair is two values.
type Pair[A, B any] struct {
	First  A
	Second B
}

// Pairs is [Product] for two types.
func Pairs[A, B any](firsts iter.Seq[A], seconds iter.Seq[B]) iter.Seq[Pair[A, B]] {
	return func(yield func(Pair[A, B]) bool) {
		all := slices.Collect(seconds) // some sequences can be read only once
		for first := range firsts {
			for _, second := range all {
				if !yield(Pair[A, B]{first, second}) {
					return
				}
			}
		}
	}
}
