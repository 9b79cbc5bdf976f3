package examples_test

import (
	"fmt"
	"testing"

	"github.com/latebrake-tools/modelcheck/examples/german"
	"github.com/latebrake-tools/modelcheck/examples/ticket"
	"github.com/latebrake-tools/modelcheck/examples/twophase"
	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

// These are for profiling. The comparison with other checkers is ../bench.

func BenchmarkTwophase7(b *testing.B) { search(b, twophase.Machine(7), twophase.Properties()) }
func BenchmarkTwophase9(b *testing.B) { search(b, twophase.Machine(9), twophase.Properties()) }
func BenchmarkGerman4(b *testing.B)   { search(b, german.Machine(4), german.Properties()) }
func BenchmarkGerman5(b *testing.B)   { search(b, german.Machine(5), german.Properties()) }
func BenchmarkTicket(b *testing.B)    { search(b, ticket.Machine(65536), ticket.Properties()) }

func search[S any](b *testing.B, m model.Machine[S], props []invariants.Property[S]) {
	for _, workers := range []int{1, 2} {
		b.Run(fmt.Sprintf("workers=%d", workers), func(b *testing.B) {
			var transitions int64
			for b.Loop() {
				r, err := explore.Check(b.Context(), m, props, explore.Options{Workers: workers})
				if err != nil || r.Verdict != invariants.Proved {
					b.Fatalf("got %+v, %v", r, err)
				}
				transitions += r.Transitions
			}
			b.ReportMetric(float64(b.Elapsed())/float64(transitions), "ns/transition")
		})
	}
}
