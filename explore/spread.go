package explore

import (
	"cmp"
	"slices"

	"github.com/latebrake-tools/modelcheck/explore/internal/search"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/traces"
)

const (
	spreadFields = 5
	spreadStates = 10_000 // looked at, so that a stop stays prompt
)

// spreadOf names the fields with the most distinct values among states taken at
// even distances from the first n.
func spreadOf[S any](m model.Machine[S], s *search.Search[S], n int) []Spread {
	fields := slices.DeleteFunc(slices.Clone(traces.FieldsOf(m)), func(f model.Field[S]) bool { return f.Effect })
	values := make([]map[string]bool, len(fields))
	for i := range values {
		values[i] = map[string]bool{}
	}
	s.Sample(n, spreadStates, func(state *S) {
		for i, f := range fields {
			values[i][show(f, state)] = true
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
