package audit

import (
	"errors"
	"strings"
	"testing"
	"unsafe"

	"github.com/latebrake-tools/modelcheck/internal/files/textfile"
)

func TestTheCallsStayWithinTheBudgetWhileTheyMove(t *testing.T) {
	const next = `{"modelcheck":1,"call":"next"}` + "\n" + `{"modelcheck":1,"return":"next"}` + "\n"
	log := begin + strings.Repeat(next, 80_000)
	for budget := int64(4 << 20); budget < 6<<20; budget += 1 << 19 {
		r := newReader(t.Context(), tickets, budget)
		if err := r.read(textfile.NewScanner("log", strings.NewReader(log))); !errors.Is(err, errStopped) {
			t.Fatalf("with %d bytes, got %v", budget, err)
		}
		now := int64(cap(r.current.Calls)) * int64(unsafe.Sizeof(Operation[float64]{}))
		if peak := now + now*4/5; peak > budget+budget/20 {
			t.Errorf("with %d bytes, the last two arrays took about %d", budget, peak)
		}
	}
}
