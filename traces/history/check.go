package history

import (
	"context"
	"errors"
	"fmt"

	"github.com/latebrake-tools/modelcheck/internal/deep"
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
}

// A checkpoint is what is known at a cut between two stretches.
type checkpoint[S any] struct {
	at     int32   // the first mark after the cut
	open   []int32 // the calls that span the cut
	worlds []world[S]
	// partial is set once some possible worlds may be missing. A legal history
	// can still be shown legal from here, but no history illegal.
	partial bool
}

// check goes through the history one stretch at a time. Finding every ending of
// a stretch can cost far more than finding one, so it settles for some; if it
// then gets stuck, it returns to the last full checkpoint and tries harder.
func (c *checker[S, I, O]) check(ctx context.Context) *Result[S] {
	var full, previous, at checkpoint[S]
	cramped := false
	for effort := int64(firstEffort); ; {
		s := c.newStretch(ctx, at, c.cutAfter(at.at, len(at.open), fewestReturns, mostReturns))
		next, found := s.search(effort)
		cramped = cramped || errors.Is(s.stopped, errMemory)
		switch {
		case s.failure != nil || found && int(next.at) == len(c.marks):
			return c.conclude(s, previous, found)
		case found && ctx.Err() == nil:
			if previous, at = at, next; !next.partial {
				full = next
			}
		case at.partial && !cramped && ctx.Err() == nil:
			previous, at, effort = full, full, effort*8
		default:
			if ctx.Err() != nil {
				s.stopped = stopReason(ctx)
			} else if cramped {
				s.stopped = errMemory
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
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return errors.New("time ran out")
	}
	return errors.New("the check was interrupted")
}

// conclude makes the result from the last stretch. Its timeline starts at the
// checkpoint before that stretch's own, to show what led up to the end.
func (c *checker[S, I, O]) conclude(s *stretch[S, I, O], from checkpoint[S], legal bool) *Result[S] {
	r := &Result[S]{Culprit: int(s.members[min(s.furthest, len(s.members)-1)])}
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
	summary := *r
	r.timeline = func(headline string) ([]byte, error) { return c.timeline(summary, headline, from) }
	return r
}

// copyOf cannot fail, because a cyclic state is never kept.
func (c *checker[S, I, O]) copyOf(s *state[S]) S {
	dup, _ := c.typ.Copy(&s.value)
	return dup
}
