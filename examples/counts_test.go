package examples_test

import (
	"testing"

	"github.com/latebrake-tools/modelcheck/examples/german"
	"github.com/latebrake-tools/modelcheck/examples/ticket"
	"github.com/latebrake-tools/modelcheck/examples/twophase"
	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

// The counts are those that Spin and rumur give for the models in bench/.
func TestCountsAreExact(t *testing.T) {
	expectCounts(t, twophase.Machine(3), twophase.Properties(), 288, 1_145, 10)
	expectCounts(t, twophase.Machine(5), twophase.Properties(), 8_832, 58_145, 16)
	expectCounts(t, twophase.Machine(7), twophase.Properties(), 296_448, 2_744_705, 22)
	expectCounts(t, german.Machine(2), german.Properties(), 3_381, 9_888, 26)
	expectCounts(t, german.Machine(3), german.Properties(), 58_077, 235_764, 34)
	expectCounts(t, ticket.Machine(16), ticket.Properties(), 2_064, 4_032, 50)
	expectCounts(t, ticket.Machine(4096), ticket.Properties(), 528_384, 1_032_192, 12_290)
}

func expectCounts[S any](t *testing.T, m model.Machine[S], props []invariants.Property[S], states, transitions int64, depth int) {
	t.Helper()
	for _, workers := range []int{1, 2, 8} {
		r, err := explore.Check(t.Context(), m, props, explore.Options{Workers: workers})
		if err != nil {
			t.Fatal(err)
		}
		if r.Verdict != invariants.Proved || r.States != states || r.Transitions != transitions || r.Depth != depth || r.Unfired != nil {
			t.Errorf("%s on %d workers: %v with %d states, %d transitions, depth %d and %v unfired; want proved with %d, %d, %d and none",
				m.Name, workers, r.Verdict, r.States, r.Transitions, r.Depth, r.Unfired, states, transitions, depth)
		}
	}
}

func TestTicketLockBreaksWithTooFewTickets(t *testing.T) {
	r, err := explore.Check(t.Context(), ticket.Machine(3), ticket.Properties(), explore.Options{})
	if err != nil {
		t.Fatal(err)
	}
	// Four draws make the first and the last ticket the same, and both enter.
	if o := r.Properties[0]; o.Verdict != invariants.Violated || len(o.Trace.Steps) != 6 {
		t.Errorf("got %+v, want a violation in 6 steps", o)
	}
}
