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

// explain says what stalled, with the steps to it if they can be played again.
func (s *Search[S]) explain(st *stall) *Finding {
	f := &Finding{Init: -1}
	if st.Function != "" && st.role != inProgress && st.state < s.store.Len() {
		f = s.PathTo(st.state)
	}
	if f.Init < 0 {
		f.Fault = st.Error()
		return f
	}
	if st.action != noAction && !s.reduced {
		f.Actions = append(f.Actions, s.machine.Actions[st.action].Name)
	}
	f.Fault = st.Where(watchdog.After(f.Actions))
	return f
}
