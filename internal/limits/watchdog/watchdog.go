// Package watchdog lets a library call return although a function of the
// user's does not.
//
// Go cannot end a goroutine from outside. So the work runs on a goroutine of its
// own, and marks each call into the user's code. Once the context has ended, a
// call that goes on for too long is abandoned: the caller carries on without it,
// and should the function ever return, its goroutine ends there. Work is only
// ever abandoned inside such a call, so whatever it wrote before is safe to read.
package watchdog

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"time"
)

// These count from the end of the context.
const (
	callGrace  = 250 * time.Millisecond // for one call
	totalGrace = 700 * time.Millisecond // for all the work under one Watchdog
	pollEvery  = 10 * time.Millisecond
)

// A Watchdog watches one piece of work at a time.
type Watchdog struct {
	ctx     context.Context
	ended   time.Time   // when ctx was first seen to have ended
	expired atomic.Bool // totalGrace is spent

	// Only the work writes these.
	calls    uint64
	function string // the last to be called
	refused  bool   // a call came after that

	current atomic.Uint64 // the number of the call in progress, or 0
}

// New returns a Watchdog that gives up on work soon after ctx ends.
func New(ctx context.Context) *Watchdog { return &Watchdog{ctx: ctx} }

// A Fault says why work did not come to its end.
type Fault struct {
	// Function had not returned. It is empty if time ran out between two calls.
	Function string
	// Exited reports that it ended its goroutine, as testing.T.Fatal does.
	Exited bool
	// Reason is the [Interruption] of the context, unless Exited.
	Reason string
}

// Error describes f in a clause that stands alone.
func (f *Fault) Error() string { return f.Where("") }

// Where is [Fault.Error] with a place, such as [After] gives.
func (f *Fault) Where(place string) string {
	if place != "" {
		place = " " + place
	}
	switch {
	case f.Exited:
		return f.Function + " ended its goroutine" + place + "; return a value instead of calling Fatal or Goexit"
	case f.Function == "":
		return f.Reason
	}
	return fmt.Sprintf("%s while %s was stuck%s", f.Reason, f.Function, place)
}

// After names the state that the given steps lead to, by the last few of them.
func After(steps []string) string {
	const most = 8
	switch n := len(steps); {
	case n == 0:
		return "in the initial state"
	case n == 1:
		return "after the step " + steps[0]
	case n > most:
		return fmt.Sprintf("after %d steps that end in %s", n, strings.Join(steps[n-most:], ", "))
	}
	return "after the steps " + strings.Join(steps, ", ")
}

// Interruption says in a few words why ctx, which has ended, did.
func Interruption(ctx context.Context) string {
	switch cause := context.Cause(ctx); {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return "time limit reached"
	case errors.Is(cause, context.Canceled):
		return "interrupted"
	default:
		return cause.Error()
	}
}

// Run calls work on another goroutine, and returns nil if it comes to its end.
// A panic in work is passed on to the caller.
//
// The functions that work defers may run at any time after a Fault, so they must
// not write to anything that the caller reads.
func (w *Watchdog) Run(work func()) *Fault {
	var returned bool
	var cause any
	done := make(chan struct{})
	w.function, w.refused = "", false
	go func() {
		defer close(done)
		defer func() { cause = withStack(recover()) }()
		work()
		returned = true
	}()
	switch {
	case !w.await(done):
		return &Fault{Function: w.function, Reason: Interruption(w.ctx)}
	case returned:
		return nil
	case cause != nil:
		panic(cause)
	case w.refused:
		return &Fault{Reason: Interruption(w.ctx)}
	}
	return &Fault{Function: w.function, Exited: true}
}

// withStack adds to a runtime error the stack that passing it on would lose.
func withStack(cause any) any {
	if err, is := cause.(runtime.Error); is {
		return fmt.Errorf("%w\n\n%s", err, debug.Stack())
	}
	return cause
}

// await reports true once done is closed, and false if it abandons a call first.
func (w *Watchdog) await(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	case <-w.ctx.Done():
	}
	if w.ended.IsZero() {
		w.ended = time.Now()
	}
	w.expired.Store(time.Since(w.ended) > totalGrace)
	poll := time.NewTicker(pollEvery)
	defer poll.Stop()
	watched, since := w.current.Load(), time.Now()
	for {
		select {
		case <-done:
			return true
		case <-poll.C:
		}
		w.expired.Store(time.Since(w.ended) > totalGrace)
		if call := w.current.Load(); call != watched || call == 0 {
			watched, since = call, time.Now()
		} else if time.Since(since) > callGrace && w.current.CompareAndSwap(call, 0) {
			return false
		}
	}
}

// Enter marks the start of a call to the named function, and returns what
// [Watchdog.Leave] needs. Only the work may call it, and calls do not nest.
func (w *Watchdog) Enter(function string) (call uint64) {
	if w.expired.Load() {
		w.refused = true
		runtime.Goexit()
	}
	call = w.calls + 1
	w.calls, w.function = call, function
	w.current.Store(call)
	return call
}

// Leave marks the end of a call, and ends the goroutine if that was abandoned.
// Defer it, since the function may panic.
func (w *Watchdog) Leave(call uint64) {
	if !w.current.CompareAndSwap(call, 0) {
		runtime.Goexit()
	}
}

// Call calls f between [Watchdog.Enter] and [Watchdog.Leave]. If f is abandoned
// it may still run, so the caller must not read what f writes.
func (w *Watchdog) Call(function string, f func()) {
	defer w.Leave(w.Enter(function))
	f()
}
