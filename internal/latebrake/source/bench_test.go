package source

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/internal/tools/gate"
)

// Blame tries hundreds of sets of these edits. It must not keep them: peak-MiB
// stays near what one check takes.
func BenchmarkBlameInALongHandler(b *testing.B) {
	base := edited(b, "")
	candidate := edited(b, `on.recover = ["require recover", "stage_fee", "new_revision", "run suspend_brakes", `+
		strings.Repeat(`"move_rival", `, 975)+`"move_to_landing"]`)
	for b.Loop() {
		r, err := gate.Run(b.Context(), gate.Base{Source: base}, candidate, gate.Options{})
		if err != nil || len(r.Change.Blame) == 0 {
			b.Fatalf("no blame: %v", err)
		}
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.HeapSys>>20), "peak-MiB")
}

// Ten invariants should cost at most 1.3 times none, and a hundred at most 3 times.
func BenchmarkInvariants(b *testing.B) {
	for _, n := range []int{0, 10, 100} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			lines := randomInvariants(rand.New(rand.NewPCG(1, 1)), n, 0)
			for b.Loop() {
				s, err := loaded(b, lines).Subject()
				if err != nil {
					b.Fatal(err)
				}
				if r, err := s.Check(b.Context(), subject.Plan{}); err != nil || !r.Verdict.Passed() {
					b.Fatal(r.Violations(), err)
				}
			}
		})
	}
}

// A refused gate should take at most 5 times BenchmarkInvariants/0. Each change has harmless edits too.
func BenchmarkRefusedGate(b *testing.B) {
	const harmless = `
		on.rival_stuck = ["require rival", "move_rival", "suspend_rival_heat"]
		on.reset_brakes = ["clear_estimate", "reset_heat", "reset_rival_heat"]
		on.focus_gained = ["run suspend_both_cars", "run suspend_brakes"]
		on.pause = ["new_epoch", "set pause", "pause_world"]
		`
	for _, c := range []struct{ name, lines string }{
		{"one-edit", `gates.checkpoint = "racing && sample_same_pawn && sample_same_revision"`},
		{"brakes", `heat.min_multiplier = 0.5`},
		{"liveness", `on.placement_result = ["require current_attempt && guard_awaiting", "acknowledge if verified", "bind_moved_pawn if verified"]`},
		{"two-edits", `on.menu_opened = ["open_menu", "run suspend_brakes", "pause_world"]
			on.menu_closed = ["close_menu", "clear focus", "clear pause", "run suspend_brakes", "unpause_world"]`},
		{"seven-properties", `on.placement_result = ["require guard_awaiting", "acknowledge", "bind_moved_pawn if verified"]`},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				r, err := gate.Run(b.Context(), gate.Base{Source: loaded(b, "")}, loaded(b, harmless+c.lines), gate.Options{})
				if err != nil || len(r.Change.Blame) == 0 {
					b.Fatalf("no blame: %v", err)
				}
			}
		})
	}
}
