package history

import (
	"runtime"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/limits/watchdog"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
)

// The Spec's functions, as messages name them.
const (
	stepName          = "the Spec's Step"
	internalName      = "the Spec's Internal"
	describeCallName  = "the Spec's DescribeCall"
	describeStateName = "the Spec's DescribeState"
)

// withPorcupine calls search, which runs porcupine. That calls the Spec on a
// goroutine of its own and would wait for ever if the Spec ended it, so the
// caller's goroutine then ends too, where the watchdog sees it.
func (s *space[S, I, O]) withPorcupine(search func()) {
	finished := make(chan struct{})
	go func() {
		search()
		close(finished)
	}()
	select {
	case <-finished:
	case <-s.exited:
		runtime.Goexit()
	}
}

// faulted makes the result of a check that a function of the Spec did not return
// to. That may still be running, so the result calls none of them again.
func (c *checker[S, I, O]) faulted(fault *watchdog.Fault) *Result[S] {
	s, plain := c.current, *c
	plain.Step, plain.Internal, plain.DescribeCall, plain.DescribeState = nil, nil, nil, nil
	r := &Result[S]{Culprit: s.firstMissing(), Reason: fault.Error()}
	if fault.Function == stepName || fault.Function == internalName {
		r.Culprit, r.Reason = int(s.lastAsked.call), fault.Where(plain.placeOf(s.space))
	}
	if fault.Exited {
		r.Verdict = Error
	} else if r.Culprit == noCall {
		r.Culprit = s.firstMissing()
	}
	plain.attachTimeline(s.ctx, r, s.from, pendingBound{})
	return r
}

// placeOf says what s last asked the Spec, and after which calls.
func (c *checker[S, I, O]) placeOf(s *space[S, I, O]) string {
	place := "in the state " + clip(show(s.lastAsked.from.value), maxCallText)
	if s.lastAsked.call != noCall {
		place = "at " + c.locate(int(s.lastAsked.call)) + ", " + place
	}
	return place + c.after(s)
}

// after names the last few calls of the order that s is trying.
func (c *checker[S, I, O]) after(s *space[S, I, O]) string {
	const most = 8
	var names []string
	earlier := 0
	for _, m := range c.events[:s.start] {
		if m.returns && !c.calls[m.call].Pending {
			earlier++
		}
	}
	for n := s.order; n != nil && n.before != nil; n = n.before {
		switch {
		case c.calls[n.call].Pending:
		case len(names) < most:
			names = append(names, c.number(int(n.call)))
		default:
			earlier++
		}
	}
	if earlier > 0 {
		names = append(names, style.Count(earlier, "earlier call"))
	}
	if len(names) == 0 {
		return ""
	}
	slices.Reverse(names)
	return ", after " + strings.Join(names, ", ")
}
