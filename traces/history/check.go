package history

// How a history is checked.
//
// The invocations and responses of all calls are put in one order of events
// (schedule.go), and cut into segments where few calls are open. Porcupine, which
// implements the search of Wing and Gong with Lowe's memoisation, looks for
// linearizations of one segment at a time (segment.go). Its state is a whole set of
// configurations (config.go), so a nondeterministic Spec is checked by the subset
// construction (space.go). The configurations that reach a cut are a checkpoint,
// from which the next segment starts. Pending calls are left out at first, and let
// in by iterative deepening (pending.go).
//
// Two invariants make the verdicts sound:
//   - Each configuration of a checkpoint is reached by some linearization of the
//     events before the cut. So a history whose last segment ends in one is Legal.
//   - A checkpoint that is not partial has every such configuration, except those
//     that differ from one of its own only in having used more pending calls. Illegal
//     is given only for a segment that starts from such a checkpoint, and whose search
//     was neither pruned nor stopped.

import (
	"context"
	"errors"
	"fmt"

	"github.com/latebrake-tools/modelcheck/internal/limits/watchdog"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/internal/values/deep"
)

// firstEffort is how many steps a segment may spend on finding all its final
// configurations before the check goes on with those that it has.
const firstEffort = 1 << 13

type checker[S, I, O any] struct {
	Spec[S, I, O]
	schedule
	typ       *deep.Type[S]
	calls     []Call[I, O]
	indexes   []int // of the calls in the whole history, if they are one key's
	maxMemory int64
	watchdog  *watchdog.Watchdog
	current   *segment[S, I, O]
}

// A checkpoint is what is known at a cut between two segments.
type checkpoint[S any] struct {
	at      int32   // the first event after the cut
	open    []int32 // the calls that span the cut
	configs []config[S]
	// partial is set once some possible configurations may be missing. A legal history
	// can still be shown legal from here, but no history illegal.
	partial bool
	allowed pendingBound // of the segment that ends here
}

func (c *checker[S, I, O]) run(ctx context.Context) *Result[S] {
	c.schedule = newSchedule(c.calls)
	var checked *Result[S]
	if fault := c.watchdog.Run(func() { checked = c.check(ctx) }); fault != nil {
		return c.faulted(fault)
	}
	return checked
}

// check goes through the history one segment at a time. Finding every final
// configuration of a segment can cost far more than finding one, so it settles for
// some; if it then gets stuck, it returns to the last full checkpoint and tries harder.
func (c *checker[S, I, O]) check(ctx context.Context) *Result[S] {
	var full, previous, at checkpoint[S]
	outOfMemory := false
	p := deepening{effort: firstEffort, stuck: -1}
	for {
		to := c.cutAfter(at.at, len(at.open), fewestReturns, mostReturns)
		s := c.newSegment(ctx, at, to, p.pendingBound(at.at, to))
		c.current = s
		next, found := s.search(p.effort)
		stuck := c.spans[s.firstMissing()].end
		outOfMemory = outOfMemory || errors.Is(s.stopped, errMemory)
		widened := false
		if !found && s.pruned && s.stopped == nil {
			widened = p.widen(at.at, stuck)
		}
		switch {
		case s.failure != nil || found && int(next.at) == len(c.events):
			return c.conclude(s, previous, found)
		case found && ctx.Err() == nil:
			previous, at = at, next
			if !next.partial {
				full = next
			}
		case widened: // search the same segment again
		case (at.partial || s.pruned) && !outOfMemory && ctx.Err() == nil:
			if at.partial {
				previous, at = full, full
			}
			p.deepen(stuck)
		default:
			if ctx.Err() != nil {
				s.stopped = stopReason(ctx)
			} else if outOfMemory {
				s.stopped = fmt.Errorf("the memory budget of %s ran out", style.Size(c.maxMemory))
			}
			return c.conclude(s, previous, false)
		}
	}
}

var (
	errMemory = errors.New("the memory budget ran out")
	errEffort = errors.New("enough final configurations were found")
)

func stopReason(ctx context.Context) error {
	switch cause := context.Cause(ctx); {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return errors.New("time ran out")
	case errors.Is(cause, context.Canceled):
		return errors.New("the check was interrupted")
	default:
		return cause
	}
}

// conclude makes the result from the last segment. Its timeline starts at the
// checkpoint before that segment's own, to show what led up to the end.
func (c *checker[S, I, O]) conclude(s *segment[S, I, O], from checkpoint[S], legal bool) *Result[S] {
	r := &Result[S]{Culprit: s.firstMissing()}
	switch {
	case s.failure != nil:
		r.Verdict, r.Culprit, r.Reason = Error, int(s.failedCall), s.failure.Error()
	case legal:
		r.Verdict, r.Culprit = Legal, noCall
	case s.stopped != nil:
		r.Reason = fmt.Sprintf("%v at %s", s.stopped, c.locate(r.Culprit))
	default:
		r.Verdict, r.Reason = Illegal, "no order of the calls explains "+c.locate(r.Culprit)
		for _, state := range s.stuckIn {
			r.Before = append(r.Before, c.copyOf(state))
		}
	}
	c.attachTimeline(s.ctx, r, from, pendingBound{s.from.allowed.most + s.allowed.most, max(s.from.allowed.until, s.allowed.until)})
	return r
}

// copyOf cannot fail, because a cyclic state is never kept.
func (c *checker[S, I, O]) copyOf(s *state[S]) S {
	dup, _ := c.typ.Copy(&s.value)
	return dup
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
