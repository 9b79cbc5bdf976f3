package explore

import (
	"cmp"
	"hash/maphash"
	"slices"

	"github.com/latebrake-tools/modelcheck/explore/internal/search"
	"github.com/latebrake-tools/modelcheck/internal/limits/watchdog"
	"github.com/latebrake-tools/modelcheck/model"
)

const (
	spreadFields = 5
	spreadStates = 10_000  // looked at, so that a stop stays prompt
	spreadBytes  = 8 << 20 // or fewer, if they are large
)

// spreadOf names the fields with the most distinct values among states taken at
// even distances from the first n, or among as many as there is time for.
func spreadOf[S any](m model.Machine[S], s *search.Search[S], n int) []Spread {
	fields := slices.DeleteFunc(watchdog.Machine(s.Watchdog, m).Fields, func(f model.Field[S]) bool { return f.Effect })
	values := make([]map[uint64]bool, len(fields))
	for i := range values {
		values[i] = map[uint64]bool{}
	}
	read, seed := s.Reader(), maphash.MakeSeed()
	s.Watchdog.Run(func() { // a hint is not worth reporting a fault for
		for id := range search.EvenSample(n, min(spreadStates, max(2, spreadBytes/(1+s.ReferencedBytes())))) {
			state := read(id)
			for i, f := range fields {
				values[i][maphash.String(seed, show(f, state))] = true
			}
		}
	})
	var spread []Spread
	for i, f := range fields {
		if len(values[i]) > 1 {
			spread = append(spread, Spread{Field: f.Name, Values: len(values[i])})
		}
	}
	slices.SortStableFunc(spread, func(a, b Spread) int { return cmp.Compare(b.Values, a.Values) })
	return spread[:min(len(spread), spreadFields)]
}

// show returns a field's value as text, or nothing if reading it panics.
func show[S any](f model.Field[S], state *S) (text string) {
	defer func() { _ = recover() }() // a hint is not worth losing the result for
	return f.Get(state).String()
}
