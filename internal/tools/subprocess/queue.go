package subprocess

import (
	"io"
	"sync"
)

// A queue writes lines from a goroutine of its own, so that a program which is waiting for
// its answers to be read cannot block whoever should read them.
type queue struct {
	gathered []byte // not yet flushed
	wake     chan struct{}

	mu      sync.Mutex
	flushed []byte
	closing bool
}

// newQueue returns one that writes to w until it is closed, or done is.
func newQueue(w io.WriteCloser, done <-chan struct{}) *queue {
	q := &queue{wake: make(chan struct{}, 1)}
	go func() {
		defer w.Close()
		var data []byte
		for closing := false; !closing; {
			select {
			case <-done:
				return
			case <-q.wake:
			}
			q.mu.Lock()
			data, q.flushed, closing = q.flushed, data[:0], q.closing
			q.mu.Unlock()
			// A program that has gone cannot be written to. Its output and exit status then say why.
			_, _ = w.Write(data)
		}
	}()
	return q
}

// writeLine takes over gathered, to which a line has been appended.
func (q *queue) writeLine(gathered []byte) {
	const pipeful = 64 << 10
	if q.gathered = append(gathered, '\n'); len(q.gathered) >= pipeful {
		q.flush()
	}
}

func (q *queue) flush() {
	if len(q.gathered) > 0 {
		q.handOver(false)
	}
}

func (q *queue) close() { q.handOver(true) }

func (q *queue) handOver(closing bool) {
	q.mu.Lock()
	if q.closing = closing; len(q.flushed) == 0 {
		q.flushed, q.gathered = q.gathered, q.flushed
	} else {
		q.flushed, q.gathered = append(q.flushed, q.gathered...), q.gathered[:0]
	}
	q.mu.Unlock()
	select {
	case q.wake <- struct{}{}:
	default:
	}
}
