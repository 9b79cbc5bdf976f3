package history

import (
	"fmt"
	"iter"
	"slices"
	"sync"
	"sync/atomic"
)

// A Recorder collects the calls of a concurrent Go program. It stamps them from
// one counter, so no two share a time. The zero value is ready for use by many
// goroutines.
type Recorder[I, O any] struct {
	clock atomic.Int64
	mu    sync.Mutex
	calls []Call[I, O]
}

// Do records a call of do by client, and returns its output. The call is
// pending until do returns, and stays so if do panics.
func (r *Recorder[I, O]) Do(client string, in I, do func() O) O {
	r.mu.Lock()
	i := len(r.calls)
	r.calls = append(r.calls, Call[I, O]{Client: client, In: in, Start: r.clock.Add(1), Pending: true})
	r.mu.Unlock()

	out := do()
	end := r.clock.Add(1)

	r.mu.Lock()
	defer r.mu.Unlock()
	r.calls[i].Out, r.calls[i].End, r.calls[i].Pending = out, end, false
	return out
}

// Calls returns the calls so far, in order of their start.
func (r *Recorder[I, O]) Calls() []Call[I, O] {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.calls)
}

// An Event is the start or the return of a call, as a log has it.
type Event[I, O any] struct {
	ID     string // the same for a call and its return; free again after that
	Return bool
	Time   int64
	Line   int

	Client string // of a start
	In     I      // of a start
	Out    O      // of a return
}

// Pair joins each return to the start that came before it with the same ID. A
// start with no return is a pending call. The error is an [InputError].
func Pair[I, O any](events iter.Seq[Event[I, O]]) ([]Call[I, O], error) {
	var calls []Call[I, O]
	open := map[string]int{}
	for e := range events {
		i, isOpen := open[e.ID]
		switch {
		case !e.Return && isOpen:
			return nil, &InputError{e.Line, fmt.Sprintf("call %q starts again before it has returned; give each call its own id", e.ID)}
		case !e.Return:
			open[e.ID] = len(calls)
			calls = append(calls, Call[I, O]{Client: e.Client, In: e.In, Start: e.Time, Pending: true, Line: e.Line})
		case !isOpen:
			return nil, &InputError{e.Line, fmt.Sprintf("call %q returns, but it never started or has already returned", e.ID)}
		case e.Time < calls[i].Start:
			return nil, &InputError{e.Line, fmt.Sprintf("call %q returns at %d, before it starts at %d", e.ID, e.Time, calls[i].Start)}
		default:
			calls[i].Out, calls[i].End, calls[i].Pending = e.Out, e.Time, false
			delete(open, e.ID)
		}
	}
	return calls, nil
}
