package history

import (
	"context"
	"errors"
	"fmt"

	"github.com/latebrake-tools/modelcheck/internal/limits/watchdog"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/internal/values/deep"
)

// firstEffort is how many steps a stretch may spend on finding all its endings
// before the check goes on with those that it has.
const firstEffort = 1 << 13

type checker[S, I, O any] struct {
	Spec[S, I, O]
	schedule
	typ       *deep.Type[S]
	calls     []Call[I, O]
	maxMemory int64
	watchdog  *watchdog.Watchdog
	current   *stretch[S, I, O]
}

// A checkpoint is what is known at a cut between two stretches.
type checkpoint[S any] struct {
	at     int32   // the first mark after the cut
	open   []int32 // the calls that span the cut
	worlds []world[S]
	// partial is set once some possible worlds may be missing. A legal history
	// can still be shown legal from here, but no history illegal.
	partial bool
	allowed allowance // of the stretch that ends here
}

// check goes through the history one stretch at a time. Finding every ending of
// a stretch can cost far more than finding one, so it settles for some; if it
// then gets stuck, it returns to the last full checkpoint and tries harder.
func (c *checker[S, I, O]) check(ctx context.Context) *Result[S] {
	var full, previous, at checkpoint[S]
	cramped := false
	for p := (plan{effort: firstEffort, stuck: -1}); ; {
		to := c.cutAfter(at.at, len(at.open), fewestReturns, mostReturns)
		s := c.newStretch(ctx, at, to, p.allowance(at.at, to))
		c.current = s
		next, found := s.search(p.effort)
		stuck := c.spans[s.owed()].end
		cramped = cramped || errors.Is(s.stopped, errMemory)
		widened := !found && s.withheld && s.stopped == nil && p.widen(at.at, stuck)
		switch {
		case s.failure != nil || found && int(next.at) == len(c.marks):
			return c.conclude(s, previous, found)
		case found && ctx.Err() == nil:
			if previous, at = at, next; !next.partial {
				full = next
			}
		case widened:
		case (at.partial || s.withheld) && !cramped && ctx.Err() == nil:
			if at.partial {
				previous, at = full, full
			}
			p.deepen(stuck)
		default:
			if ctx.Err() != nil {
				s.stopped = stopReason(ctx)
			} else if cramped {
				s.stopped = fmt.Errorf("the memory budget of %s ran out", style.Size(c.maxMemory))
			}
			return c.conclude(s, previous, false)
		}
	}
}

var (
	errMemory = errors.New("the memory budget ran out")
	errEffort = errors.New("enough endings were found")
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

// conclude makes the result from the last stretch. Its timeline starts at the
// checkpoint before that stretch's own, to show what led up to the end.
func (c *checker[S, I, O]) conclude(s *stretch[S, I, O], from checkpoint[S], legal bool) *Result[S] {
	r := &Result[S]{Culprit: s.owed()}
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
	c.attachTimeline(s.ctx, r, from, allowance{s.from.allowed.most + s.allowed.most, max(s.from.allowed.until, s.allowed.until)})
	return r
}

// copyOf cannot fail, because a cyclic state is never kept.
func (c *checker[S, I, O]) copyOf(s *state[S]) S {
	dup, _ := c.typ.Copy(&s.value)
	return dup
}
