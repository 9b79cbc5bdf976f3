package search

import (
	"context"
	"errors"

	"github.com/latebrake-tools/modelcheck/explore/internal/headroom"
	"github.com/latebrake-tools/modelcheck/explore/internal/raw"
	"github.com/latebrake-tools/modelcheck/explore/internal/store"
	"github.com/latebrake-tools/modelcheck/internal/limits/memlimit"
	"github.com/latebrake-tools/modelcheck/internal/limits/watchdog"
)

// A search meets its memory limit in one of two ways. It counts its own tables,
// and so refuses to grow one in time. And package memlimit measures the process,
// which also has the workers' copies, garbage, and what the model keeps.

const (
	// smallSearch is the size in bytes below which a search does not ask the system
	// how much memory there is, which would take longer than the search.
	smallSearch = 4 << 20
	// smallGrowth is not worth measuring the process for.
	smallGrowth = 1 << 20
	// copiedBytes bounds what the states of one chunk or block refer to.
	copiedBytes = 256 << 10
)

// limitMemory returns a context that also ends at the memory limit.
func (s *Search[S]) limitMemory(ctx context.Context) (context.Context, *memlimit.Limit) {
	if s.config.MaxMemory > 0 {
		return memlimit.Start(ctx, s.config.MaxMemory, s.mapped)
	}
	return memlimit.StartWithin(ctx, headroom.Usable, s.mapped)
}

// memory returns the size of the search's tables.
func (s *Search[S]) memory() int64 {
	return s.store.Bytes() + s.graph.bytes.Load() + s.codec.Bytes() + s.canonicals.bytes.Load() + s.labelled.bytes.Load()
}

// mapped returns the part of memory that is outside the Go heap.
func (s *Search[S]) mapped() int64 {
	if !raw.CanMap {
		return 0
	}
	return s.store.Bytes() + s.graph.bytes.Load()
}

// hasRoom reports whether the search may take extra bytes more.
func (s *Search[S]) hasRoom(extra int64) bool {
	total := s.memory() + extra
	if s.config.MaxMemory == 0 && total < smallSearch {
		return true
	}
	return total <= s.limit.Bytes() && (extra < smallGrowth || s.limit.Fits(extra))
}

// stopReason names the limit behind err, which ended some work.
func (s *Search[S]) stopReason(err error) string {
	switch {
	case errors.Is(err, store.ErrMemory):
		return memlimit.Reached(s.limit.Bytes()).Error()
	case s.ctx.Err() != nil:
		return watchdog.Interruption(s.ctx)
	case s.Context.Err() != nil:
		return watchdog.Interruption(s.Context)
	}
	return "the operating system refused more memory"
}

// The collector paces itself by its own heap, in which the store is not. A model that makes garbage would
// then have it running half of the time. So a search of some size holds a block that it never touches.
const (
	ballastFrom  = 1 << 14 // states
	ballastBytes = 24 << 20
)

func (s *Search[S]) takeBallast() {
	if s.ballast == nil && s.log.States >= ballastFrom && !s.codec.Flat() && s.limit.Bytes() >= 32*ballastBytes {
		s.ballast = make([]byte, ballastBytes)
	}
}

// maxCopies returns how many states may be copied at a time.
func (s *Search[S]) maxCopies() int { return max(1, copiedBytes/max(1, s.codec.ReferencedBytes())) }
