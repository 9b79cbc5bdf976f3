package source

import (
	"runtime"
	"strings"
	"testing"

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
