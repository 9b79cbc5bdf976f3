package latebrake_test

import (
	"testing"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/invariants/latebrake"
	"github.com/latebrake-tools/modelcheck/model/braking"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
)

// BenchmarkRace times the search of the race model alone, for profiling.
func BenchmarkRace(b *testing.B) {
	p, err := policy.Load(policy.Default)
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		r, err := explore.Check(b.Context(), race.New(p, race.Options{}).Machine(), latebrake.Race(p), explore.Options{})
		if err != nil || !r.Complete {
			b.Fatal(r, err)
		}
		b.ReportMetric(float64(r.Transitions), "transitions")
	}
}

// BenchmarkBraking times building and searching the braking model alone.
func BenchmarkBraking(b *testing.B) {
	p := builtin(b, policy.Default)
	for b.Loop() {
		r, err := explore.Check(b.Context(), braking.New(p, braking.Options{}).Machine(), latebrake.Braking(p), explore.Options{})
		if err != nil || !r.Complete {
			b.Fatal(r, err)
		}
		b.ReportMetric(float64(r.Transitions), "transitions")
	}
}
