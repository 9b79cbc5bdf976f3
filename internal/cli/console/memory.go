package console

import (
	"context"
	"os"
	"runtime/debug"
	"sync"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/latebrake-tools/modelcheck/internal/limits/memlimit"
)

// leastMemory is what the program needs to load a model and say something. A
// lower limit binds only the searches.
const leastMemory = 32 << 20

// What happens at each share of the memory limit, in percent. A search stops by
// itself at 100, and needs a little more to report what it found.
const (
	collectAt = 80  // the garbage collector works harder
	stopAt    = 110 // the command's context ends
	abandonAt = 120 // the command is given no more time
)

// fastestGrowth, in bytes a millisecond, sets how often the process is measured.
const fastestGrowth = 4 << 20

// watchMemory keeps the process's resident memory near limit: it calls stop if
// that is passed, and closes overrun if the process then goes on growing.
func watchMemory(limit int64, stop context.CancelCauseFunc) (overrun <-chan struct{}, release func()) {
	percent := max(limit, leastMemory) / 100
	soft := debug.SetMemoryLimit(-1)
	debug.SetMemoryLimit(min(soft, collectAt*percent, max(100*percent-resident(), 50*percent))) // the program's code is outside the heap
	over, released := make(chan struct{}), make(chan struct{})
	var watching sync.WaitGroup
	watching.Go(func() {
		for used := int64(0); used/percent < abandonAt; used = resident() {
			if used/percent >= stopAt {
				stop(memlimit.Reached(limit))
			}
			pause := min(max((percent-used/stopAt)/(fastestGrowth/stopAt), 1), 200)
			select {
			case <-released:
				return
			case <-time.After(time.Duration(pause) * time.Millisecond):
			}
		}
		stop(memlimit.Reached(limit))
		close(over)
	})
	return over, func() {
		close(released)
		watching.Wait()
		debug.SetMemoryLimit(soft)
	}
}

// resident returns the bytes that the process holds, or 0 if the system does not say.
func resident() int64 {
	info, err := (&process.Process{Pid: int32(os.Getpid())}).MemoryInfo()
	if err != nil {
		return 0
	}
	return int64(info.RSS)
}
