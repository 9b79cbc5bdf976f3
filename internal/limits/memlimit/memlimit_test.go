package memlimit_test

import (
	"context"
	"runtime"
	"runtime/debug"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/limits/memlimit"
)

const mib = 1 << 20

func TestWhatIsKeptCountsAndGarbageDoesNot(t *testing.T) {
	before := debug.SetMemoryLimit(-1)
	ctx, limit := memlimit.Start(t.Context(), 64*mib, nil)
	kept := make([][]byte, 1)
	for range 256 {
		kept[0] = make([]byte, mib)
	}
	if !limit.Fits(30*mib) || limit.Fits(70*mib) {
		t.Error("after 256 MiB of garbage, 30 MiB should fit in 64 and 70 should not")
	}
	kept = append(kept, make([]byte, 70*mib))
	<-ctx.Done()
	runtime.KeepAlive(kept)
	if got := context.Cause(ctx).Error(); got != "memory limit of 64 MiB reached" {
		t.Errorf("the cause is %q", got)
	}
	limit.Release()
	if after := debug.SetMemoryLimit(-1); after != before {
		t.Errorf("the runtime's limit was %d, and is left at %d", before, after)
	}
}

func TestLimitsAddUpSideBySideButNotInsideEachOther(t *testing.T) {
	ctx, outer := memlimit.Start(t.Context(), 256*mib, func() int64 { return 100 * mib })
	defer outer.Release()
	_, inner := memlimit.Start(ctx, 256*mib, nil)
	defer inner.Release()
	if !inner.Fits(100*mib) || inner.Fits(200*mib) {
		t.Error("beside 100 MiB of mapped memory, 100 should fit in 256 and 200 should not")
	}
	_, beside := memlimit.Start(t.Context(), 256*mib, nil)
	defer beside.Release()
	if !inner.Fits(200 * mib) {
		t.Error("a second limit added nothing")
	}
}

func TestALargeProgramStillHasRoom(t *testing.T) {
	for _, c := range []struct{ own, fits, tooMuch int64 }{
		{own: 128, fits: 90, tooMuch: 130},
		{own: 236, fits: 24, tooMuch: 40},
		{own: 280, fits: 240, tooMuch: 270},
	} {
		own := make([]byte, c.own*mib)
		debug.FreeOSMemory()
		_, limit := memlimit.Start(t.Context(), 256*mib, nil)
		if !limit.Fits(c.fits*mib) || limit.Fits(c.tooMuch*mib) {
			t.Errorf("beside %d MiB and under a limit of 256, %d should fit and %d should not", c.own, c.fits, c.tooMuch)
		}
		limit.Release()
		runtime.KeepAlive(own)
	}
}
