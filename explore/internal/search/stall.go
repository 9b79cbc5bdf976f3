package search

import (
	"time"

	"github.com/latebrake-tools/modelcheck/internal/limits/watchdog"
)

// A stall is work that did not come to its end: a function of the user's was
// stuck or ended its goroutine, or time or memory ran out.
type stall struct {
	*watchdog.Fault
	position
}

// settleTime is how long an abandoned worker must stand still to be called stuck,
// and not merely slow.
const settleTime = 20 * time.Millisecond

// anyCall stands for the function that only a worker's position can name.
const anyCall = "the search"

// guard runs work under x's watchdog. After a stall x must not be used again.
func (x *expander[S]) guard(work func()) *stall {
	fault := x.watch.Run(work)
	if fault == nil {
		return nil
	}
	at := x.position()
	if !fault.Exited && fault.Function != "" {
		time.Sleep(settleTime)
	}
	if fault.Function != "" && at.role != inSearch && at == x.position() {
		fault.Function = x.function(at.role, at.index)
	} else if !fault.Exited {
		fault.Function = ""
	}
	return &stall{fault, at}
}

// outranks reports whether s, rather than other, is the one to tell the user of.
func (s *stall) outranks(other *stall) bool {
	switch {
	case other == nil:
		return true
	case s.Exited != other.Exited:
		return s.Exited
	case s.Function == "" || other.Function == "":
		return s.Function != ""
	}
	return s.state < other.state
}

// runAfterSearch does work that comes after the search, under w.
func (s *Search[S]) runAfterSearch(w *watchdog.Watchdog, work func(x *expander[S])) *stall {
	if s.idle == nil {
		s.idle = s.newExpander()
	}
	x := s.idle
	x.watch, x.afterSearch = w, true
	x.setPosition(0)
	var err error
	if stalled := x.guard(func() {
		defer recoverAbort(&err)
		work(x)
	}); stalled != nil {
		s.idle = nil
		return stalled
	}
	if err != nil {
		return &stall{Fault: &watchdog.Fault{Reason: s.stopReason(err)}}
	}
	return nil
}

// explain enters a worker's stall in sum.
func (s *Search[S]) explain(st *stall, sum *Summary) {
	run := &Finding{Init: -1}
	if st.Function != "" && st.role != inProgress && st.state < s.store.Len() {
		run = s.PathTo(st.state)
	}
	if st.action != noAction && !s.reduced {
		sum.Stalled(st.Fault, run, s.machine.Actions[st.action].Name)
	} else {
		sum.Stalled(st.Fault, run)
	}
}

// Stalled enters in sum that a function of the user's was stuck or ended its goroutine,
// after run, which may be unknown, and some further steps.
func (sum *Summary) Stalled(fault *watchdog.Fault, run *Finding, further ...string) {
	run.Fault = fault.Error()
	if run.Init >= 0 {
		run.Actions = append(run.Actions, further...)
		run.Fault = fault.Where(watchdog.After(run.Actions))
	}
	if fault.Exited {
		sum.Stopped, sum.Failure = modelFailed, run
	} else {
		sum.Stopped, sum.Stuck = run.Fault, run
	}
}
