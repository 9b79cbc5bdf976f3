// Package memlimit keeps the whole process within a memory limit while some work
// runs, whoever allocates: the work itself, or the user's functions that it calls.
//
// It measures the process every few milliseconds. As that nears the limit it
// lowers the runtime's soft limit, so that garbage is collected in time. When what
// is still in use passes the limit, it ends the work's context. Memory cannot be
// told apart by owner, so work that runs side by side shares the sum of its limits.
package memlimit

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"
)

const (
	measureEvery = 10 * time.Millisecond
	// smallest is the least that a process can be held to. A smaller limit lets it
	// grow by this much.
	smallest = 32 << 20
)

// A Limit is one piece of work's share of the process's memory.
type Limit struct {
	bytes     int64        // 0 for none, or if available decides
	available func() int64 // not yet counted in the ceiling
	nested    bool         // it is part of other work that has a limit
	total     func() int64
	mapped    func() int64
	cancel    context.CancelCauseFunc
	timer     *time.Timer
}

type limitKey struct{}

// Start returns a context that ends, with [Reached] as its cause, when the process
// holds more than bytes; 0 is no limit. mapped, which may be nil, reports from any
// goroutine what the work holds outside the Go heap. If ctx comes from Start, the
// work counts within that limit and adds nothing to it.
//
// A process that is beyond the limit before the work begins cannot be held to it,
// and may grow by that much. Any other may grow by an eighth of it at least.
func Start(ctx context.Context, bytes int64, mapped func() int64) (context.Context, *Limit) {
	return start(ctx, &Limit{bytes: bytes, total: func() int64 { return bytes }, mapped: mapped})
}

// StartWithin is [Start] for work that may take what available reports to be free.
// That is asked at most once, and not at all of work that is over in a moment.
func StartWithin(ctx context.Context, available, mapped func() int64) (context.Context, *Limit) {
	available = sync.OnceValue(available)
	return start(ctx, &Limit{available: available, total: available, mapped: mapped})
}

func start(ctx context.Context, l *Limit) (context.Context, *Limit) {
	l.nested = ctx.Value(limitKey{}) != nil
	ctx, l.cancel = context.WithCancelCause(ctx)
	if l.bytes == 0 && l.available == nil && !l.nested {
		return ctx, l
	}
	process.Lock()
	defer process.Unlock()
	process.admit(l)
	l.timer = time.AfterFunc(measureEvery, l.watch)
	return context.WithValue(ctx, limitKey{}, l), l
}

func (l *Limit) watch() {
	process.Lock()
	defer process.Unlock()
	if !slices.Contains(process.limits, l) {
		return
	}
	if !process.makeRoom(0) {
		process.stopAll()
		return
	}
	l.timer.Reset(measureEvery)
}

// Bytes returns the limit.
func (l *Limit) Bytes() int64 { return l.total() }

// Fits reports whether the process has room for extra bytes. It may collect
// garbage to make that room.
func (l *Limit) Fits(extra int64) bool {
	process.Lock()
	defer process.Unlock()
	return !slices.Contains(process.limits, l) || process.makeRoom(extra)
}

// Release ends the limit and its context.
func (l *Limit) Release() {
	l.cancel(nil)
	if l.timer == nil {
		return
	}
	process.Lock()
	defer process.Unlock()
	l.timer.Stop()
	process.dismiss(l)
}

// Reached is the error of meeting a limit of so many bytes.
type Reached int64

func (bytes Reached) Error() string {
	amount, unit := float64(bytes), "bytes"
	for _, larger := range [...]string{"KiB", "MiB", "GiB"} {
		if amount >= 1024 {
			amount, unit = amount/1024, larger
		}
	}
	return fmt.Sprintf("memory limit of %.4g %s reached", amount, unit)
}
