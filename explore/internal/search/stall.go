package search

import (
	"bytes"
	"fmt"
	"time"

	"github.com/latebrake-tools/modelcheck/internal/each/instance"
	"github.com/latebrake-tools/modelcheck/internal/limits/watchdog"
)

// A role is a kind of function in a model.
type role uint8

const (
	inSearch role = iota
	inWhen
	inArgs
	inDo
	inProperty
	inSymmetry
	inConstraint
	inProgress
)

// A position is the call that a worker is making.
type position struct {
	role   role
	index  int    // of the action, the property or the symmetry
	state  int    // its number
	action string // the step from that state that a property is asked about, if it is known
}

// position may be called from another goroutine while x is stuck. Locks or atomic
// writes in the innermost loops would cost more than the calls they watch, so it
// reads without. That is safe once the search is halted: x then begins no chunk or
// block, and so moves none of the slices that are read here.
//
//go:norace
func (x *expander[S]) position() position {
	p := position{x.role, x.index, x.first + x.on, x.via}
	asked, t, b := bytes.IndexByte(x.evaluating, unanswered), x.stepping, &x.block
	if t == noStep {
		if asked >= 0 {
			p.state = x.first + asked
		}
		return p
	}
	t = min(t+max(0, asked), len(b.from)-1)
	p.state = x.first + int(b.from[t])
	for _, r := range b.ranges {
		if p.role == inProperty && r.start <= t {
			// To name an instance, the model's own functions would have to be called.
			if p.action = x.machine.Actions[r.action].Name; x.families[r.action].List != nil {
				p.action = noName
			}
		}
	}
	return p
}

// setPosition notes that the next calls are about the i-th of the loaded states.
func (x *expander[S]) setPosition(i int) {
	x.role, x.on, x.via, x.stepping, x.evaluating = inSearch, i, noName, noStep, x.answers[:0]
}

// currentFunction names the function that was called last.
func (x *expander[S]) currentFunction() string { return x.function(x.role, x.index) }

// function names one of the user's functions, or returns "the search".
func (s *Search[S]) function(r role, index int) string {
	switch actions := s.machine.Actions; {
	case r == inWhen && index < len(actions):
		return fmt.Sprintf("When of action %q", actions[index].Name)
	case r == inArgs && index < len(actions):
		return instance.Function(actions[index].Name)
	case r == inDo && index < len(actions):
		return fmt.Sprintf("Do of action %q", actions[index].Name)
	case r == inProperty && index < len(s.props):
		return fmt.Sprintf("property %q", s.props[index].Name)
	case r == inConstraint:
		return "Constraint"
	case r == inSymmetry && index == len(s.machine.Symmetries):
		return "Canonical"
	case r == inSymmetry:
		return fmt.Sprintf("symmetry %d", index)
	case r == inProgress:
		return "Progress"
	}
	return "the search"
}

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
	if st.action != noName && !s.reduced {
		sum.Stalled(st.Fault, run, st.action)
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
