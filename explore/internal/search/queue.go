package search

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/latebrake-tools/modelcheck/internal/limits/watchdog"
)

const (
	maxChunk = 1024 // states
	// stateBytes bounds a chunk's states, so that they stay in the first-level
	// cache while every When is called on them.
	stateBytes = 28 << 10
	// stepBytes bounds a chunk's successors if every action is enabled.
	stepBytes = 4 << 20
	// chunkTime is how long a chunk may take before chunks get smaller, so that
	// a slow model is still shared out evenly.
	chunkTime       = 4 * time.Millisecond
	chunksPerWorker = 4 // in flight
	// earlyLookupWorkers is the number of busy workers from which they look for known states
	// themselves. With fewer, the first can do it all, and nothing is looked up twice.
	earlyLookupWorkers = 4
	// spins is how often a worker polls for a wake-up before it sleeps: some tens of
	// microseconds, which is less than being woken takes.
	spins = 1 << 16
)

// A queue hands out chunks of stored states and takes them back in order.
//
// The first worker commits every chunk, which keeps the newest part of the store
// in one core's cache, and expands chunks in between. The others only expand.
// There is no barrier between levels, and a frontier too narrow to share is left
// to the first worker while the others sleep.
type queue struct {
	mu          sync.Mutex
	first, rest waiters
	helpers     sync.WaitGroup
	workers     int // started
	done        bool

	next, stored    int // states handed out, and states there are
	depth, levelEnd int // of the oldest state that is not committed
	lastLevel       int // as in the commit log
	size, maxSize   int

	via      []uint16 // as in a chunk, for the states from next on
	inFlight []*chunk // in queue order
	spare    []*chunk
}

// waiters are workers with nothing to do. Their methods need the queue's lock.
type waiters struct {
	sleep   sync.Cond
	count   int
	wakeups atomic.Uint32
}

func (w *waiters) wait() {
	seen := w.wakeups.Load()
	w.count++
	w.sleep.L.Unlock()
	for i := 0; i < spins && w.wakeups.Load() == seen; i++ {
	}
	w.sleep.L.Lock()
	if w.wakeups.Load() == seen {
		w.sleep.Wait()
	}
	w.count--
}

func (w *waiters) wake() {
	if w.count > 0 {
		w.wakeups.Add(1)
		w.sleep.Signal()
	}
}

// runWorkers works through the queue, and returns when every worker has stopped.
func (s *Search[S]) runWorkers() {
	q := &s.queue
	q.first.sleep.L, q.rest.sleep.L, q.workers, q.lastLevel = &q.mu, &q.mu, 1, s.log.lastLevel
	size := 8 * max(1, len(s.codec.Care()))
	q.size, q.maxSize = 1, max(1, min(maxChunk, max(64, stateBytes/size&^7), stepBytes/size/max(1, len(s.machine.Actions))))
	defer q.helpers.Wait()
	s.idle = s.runWorker(func(x *expander[S]) {
		if err := x.addInitialStates(); err != nil {
			s.log.stopped = s.stopReason(err)
		}
		q.via, s.log.via = s.log.via, nil
		q.stored, q.levelEnd, q.done = s.store.Len(), s.store.Len(), s.log.stopped != ""
		s.work(x, true)
	})
}

// runWorker runs a worker under a watchdog of its own, and then ends the search
// for all. It returns the worker's expander if that can be used again.
func (s *Search[S]) runWorker(work func(x *expander[S])) *expander[S] {
	x := s.newExpander()
	x.watch = watchdog.New(s.Context)
	defer s.leave()
	stalled := x.guard(func() { work(x) })
	if stalled == nil {
		return x
	}
	s.queue.mu.Lock()
	defer s.queue.mu.Unlock()
	if stalled.outranks(s.log.stall) {
		s.log.stall = stalled
	}
	return nil
}

func (s *Search[S]) work(x *expander[S], first bool) {
	var finished *chunk
	for {
		c, commit := s.assign(finished, first)
		if c == nil {
			return
		}
		if commit {
			goOn := s.commit(x, c)
			s.retire(c, goOn)
			finished = nil
			continue
		}
		began := time.Since(s.started)
		x.expand(c)
		c.ended = time.Since(s.started)
		c.took, finished = c.ended-began, c
	}
}

// leave ends the search for all.
func (s *Search[S]) leave() {
	q := &s.queue
	s.halt.Store(true)
	q.mu.Lock()
	defer q.mu.Unlock()
	q.done = true
	q.first.wake()
	q.rest.wake() // and each that leaves wakes the next
}

// assign waits for a chunk to commit or else to expand, and returns nil at the end.
func (s *Search[S]) assign(finished *chunk, first bool) (c *chunk, commit bool) {
	q := &s.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	if finished != nil {
		finished.expanded = true
		q.first.wake()
	}
	for !q.done && !s.halt.Load() {
		switch {
		case first && len(q.inFlight) > 0 && q.inFlight[0].expanded:
			if len(q.inFlight) > 1 {
				s.addWorker()
			}
			return q.inFlight[0], true
		case q.hasWork(q.size), first && q.hasWork(1):
			c := q.claim()
			s.addWorker()
			c.lookUpEarly = q.workers-q.rest.count >= earlyLookupWorkers
			return c, false
		case !first:
			q.rest.wait()
		case len(q.inFlight) > 0:
			q.first.wait()
		default:
			return nil, false
		}
	}
	return nil, false
}

// hasWork reports whether a chunk may be claimed, and n states wait for that.
func (q *queue) hasWork(n int) bool {
	return q.stored-q.next >= n && len(q.inFlight) < chunksPerWorker*q.workers
}

// addWorker sets one more worker going, if there can be one and it has work.
func (s *Search[S]) addWorker() {
	switch q := &s.queue; {
	case !q.hasWork(q.size):
	case q.rest.count > 0:
		q.rest.wake()
	case q.workers < s.config.Workers:
		q.workers++
		q.helpers.Go(func() { s.runWorker(func(x *expander[S]) { s.work(x, false) }) })
	}
}

// claim takes the next states, all of one level.
func (q *queue) claim() *chunk {
	if len(q.spare) == 0 {
		q.spare = append(q.spare, new(chunk))
	}
	c := q.spare[len(q.spare)-1]
	q.spare, q.inFlight = q.spare[:len(q.spare)-1], append(q.inFlight, c)
	c.first, c.end, c.depth = q.next, min(q.next+q.size, q.levelEnd), q.depth
	if q.next >= q.levelEnd {
		c.end, c.depth = min(q.next+q.size, q.stored), q.depth+1
	}
	c.expanded, c.noSteps = false, c.depth >= q.lastLevel
	if q.next = c.end; len(q.via) > 0 {
		c.via, q.via = q.via[:c.end-c.first], q.via[c.end-c.first:]
	}
	return c
}

// retire publishes what committing c has changed.
func (s *Search[S]) retire(c *chunk, goOn bool) {
	q, l := &s.queue, &s.log
	q.mu.Lock()
	defer q.mu.Unlock()
	q.inFlight, q.spare = slices.Delete(q.inFlight, 0, 1), append(q.spare, c)
	q.done = q.done || !goOn
	q.via, l.via = append(q.via, l.via...), l.via[:0]
	q.stored, q.lastLevel = int(l.States), l.lastLevel
	q.depth, q.levelEnd = l.level, l.levelEnd
	if c.took > chunkTime {
		q.size = max(1, q.size/2)
	} else if c.took < chunkTime/4 {
		q.size = min(q.maxSize, q.size*2)
	}
	q.size = min(q.size, s.maxCopies())
}
