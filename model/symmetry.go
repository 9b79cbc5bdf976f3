package model

// Interchangeable returns [Machine.Symmetries] for n things, numbered from 0,
// that the machine and its properties treat alike. For several kinds of thing,
// append the results of several calls.
//
// rename must edit s so that thing i becomes thing to[i]: it moves what is
// indexed by a thing, which [Permute] does, and replaces each number i that
// refers to one. It must not edit to.
//
//	m.Symmetries = model.Interchangeable(3, func(s *State, to []int) {
//		model.Permute(s.Clients[:], to)
//		if s.Locked {
//			s.Owner = to[s.Owner]
//		}
//	})
//
// The search then stores one state of each orbit, and still shows traces with
// real identities. It checks each stored state against each symmetry, and an
// action or a property that it sees tell the things apart is an error. A run with
// a liveness property does not use symmetries.
func Interchangeable[S any](n int, rename func(s *S, to []int)) []func(s *S) {
	if n < 2 {
		return nil
	}
	swap, rotation := make([]int, n), make([]int, n)
	for i := range n {
		swap[i], rotation[i] = i, (i+1)%n
	}
	swap[0], swap[1] = 1, 0
	generators := []func(*S){func(s *S) { rename(s, swap) }, func(s *S) { rename(s, rotation) }}
	return generators[:min(2, n-1)] // for two things they are the same
}

// Permute moves items[i] to items[to[i]], for each i in to. Any further items
// stay where they are.
func Permute[T any](items []T, to []int) {
	var small [16]T
	for i, item := range append(small[:0], items[:len(to)]...) {
		items[to[i]] = item
	}
}
