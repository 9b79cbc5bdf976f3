package search

import (
	"slices"
	"sync"
	"time"
)

const (
	maxChunk = 256 // states
	// chunkBytes bounds a chunk's successors if every action is enabled.
	chunkBytes = 2 << 20
	// chunkTime is how long a chunk may take before chunks get smaller, so that
	// a slow model is still shared out evenly.
	chunkTime       = 2 * time.Millisecond
	chunksPerWorker = 4 // in flight
)

// A queue hands out chunks of stored states and takes them back in order.
// There is no barrier between levels, and a frontier too narrow to share is
// left to one worker while the others sleep.
type queue struct {
	mu      sync.Mutex
	wake    sync.Cond
	helpers sync.WaitGroup
	workers int // started
	idle    int
	done    bool

	next, stored    int // states handed out, and states there are
	depth, levelEnd int // of the oldest state that is not committed
	lastLevel       int // as in the ledger
	size, maxSize   int

	flight     []*chunk // in queue order
	spare      []*chunk
	committing bool
}

// drain works through the queue, and returns when every worker has stopped.
func (s *Search[S]) drain(x *expander[S]) {
	q := &s.queue
	q.wake.L, q.workers, q.lastLevel = &q.mu, 1, s.ledger.lastLevel
	q.stored, q.levelEnd = s.store.Len(), s.store.Len()
	perState := 8 * max(1, len(s.codec.Care())) * max(1, len(s.machine.Actions))
	q.size, q.maxSize = 1, max(1, min(maxChunk, chunkBytes/perState))
	q.done = s.ledger.stopped != ""
	defer q.helpers.Wait()
	s.work(x)
}

func (s *Search[S]) work(x *expander[S]) {
	q := &s.queue
	defer s.leave(x)
	var finished *chunk
	for {
		c, commit := s.assign(finished)
		if c == nil {
			x.left = true
			return
		}
		if commit {
			q.retire(c, s.commit(x, c), &s.ledger)
			finished = nil
			continue
		}
		began := time.Since(s.started)
		x.expand(c)
		c.ended = time.Since(s.started)
		c.took, finished = c.ended-began, c
	}
}

// leave ends the search for all. It also runs if a function of the model ends
// the worker's goroutine, as testing.T.Fatal does.
func (s *Search[S]) leave(x *expander[S]) {
	q := &s.queue
	s.halt.Store(true)
	q.mu.Lock()
	defer q.mu.Unlock()
	if !x.left {
		s.ledger.broken = &Finding{Init: -1, Fault: x.calling() + " ended its goroutine; return a value instead of calling Fatal or Goexit"}
	}
	q.done = true
	q.wake.Broadcast()
}

// assign waits for a chunk to commit or else to expand, and returns nil at the end.
func (s *Search[S]) assign(finished *chunk) (c *chunk, commit bool) {
	q := &s.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	if finished != nil {
		finished.expanded = true
	}
	for !q.done && !s.halt.Load() {
		switch {
		case len(q.flight) > 0 && q.flight[0].expanded && !q.committing:
			q.committing = true
			return q.flight[0], true
		case q.next < q.stored && len(q.flight) < chunksPerWorker*q.workers:
			c := q.claim()
			if q.stored-q.next >= q.size {
				s.recruit()
			}
			c.shared = q.workers-q.idle > 1
			return c, false
		case len(q.flight) == 0:
			return nil, false
		}
		q.idle++
		q.wake.Wait()
		q.idle--
	}
	return nil, false
}

// recruit sets one more worker going, if there can be one.
func (s *Search[S]) recruit() {
	q := &s.queue
	if q.idle > 0 {
		q.wake.Signal()
	} else if q.workers < s.config.Workers {
		q.workers++
		q.helpers.Go(func() { s.work(s.newExpander()) })
	}
}

// claim takes the next states, all of one level.
func (q *queue) claim() *chunk {
	if len(q.spare) == 0 {
		q.spare = append(q.spare, new(chunk))
	}
	c := q.spare[len(q.spare)-1]
	q.spare, q.flight = q.spare[:len(q.spare)-1], append(q.flight, c)
	c.first, c.end, c.depth = q.next, min(q.next+q.size, q.levelEnd), q.depth
	if q.next >= q.levelEnd {
		c.end, c.depth = min(q.next+q.size, q.stored), q.depth+1
	}
	c.expanded, c.leaves = false, c.depth >= q.lastLevel
	q.next = c.end
	return c
}

// retire publishes what committing c has changed.
func (q *queue) retire(c *chunk, goOn bool, l *ledger) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.flight, q.spare = slices.Delete(q.flight, 0, 1), append(q.spare, c)
	q.committing, q.done = false, q.done || !goOn
	q.stored, q.lastLevel = int(l.States), l.lastLevel
	q.depth, q.levelEnd = l.level, l.levelEnd
	if c.took > chunkTime {
		q.size = max(1, q.size/2)
	} else if c.took < chunkTime/4 {
		q.size = min(q.maxSize, q.size*2)
	}
}
