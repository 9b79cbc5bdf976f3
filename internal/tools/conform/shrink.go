package conform

import (
	"context"
	"math"
	"slices"
	"strconv"

	"github.com/latebrake-tools/modelcheck/internal/minimize"
)

// shrinkBudget is the most calls that shrinking one mismatch may make.
const shrinkBudget = 200_000

// A shrinker looks for a smaller sequence that still fails.
type shrinker struct {
	tester
	best   outcome
	budget int
	err    error
}

// shrink describes a failed outcome after making it as small as it can: within
// the budget, until no one or two calls can be dropped and no number rounded.
// With an error it describes the smallest failure so far.
func (t tester) shrink(ctx context.Context, found outcome) (Mismatch, error) {
	s := shrinker{tester: t, best: found, budget: shrinkBudget}
	repeats := s.try(ctx, found.calls)
	for improved := repeats; improved; {
		improved = s.dropBlocks(ctx) || s.shorterBoundary(ctx) || s.roundNumbers(ctx) || s.dropPair(ctx)
	}
	m := newMismatch(t.rule, s.best.calls, s.best.want)
	m.Flaky = !repeats && s.err == nil
	if len(s.best.calls) < len(found.calls) {
		m.ShrunkFrom = len(found.calls)
	}
	return m, s.err
}

// try keeps a sequence, up to its mismatch, if it has one.
func (s *shrinker) try(ctx context.Context, calls Sequence) bool {
	if s.spent() {
		return false
	}
	s.budget -= len(calls)
	var o outcome
	o, s.err = s.run(ctx, calls)
	if o.failed() {
		s.best = o
	}
	return o.failed()
}

func (s *shrinker) spent() bool { return s.err != nil || s.budget <= 0 }

// middle returns the calls that may be dropped. The first call always stays: it is
// "new", or the only one. So does the last, which is the mismatch.
func (s *shrinker) middle() []Call { return s.best.calls[1:max(1, len(s.best.calls)-1)] }

// tryMiddle is try for other calls between the first and the last.
func (s *shrinker) tryMiddle(ctx context.Context, middle []Call) bool {
	calls := s.best.calls
	return s.try(ctx, slices.Concat(calls[:1], middle, calls[len(calls)-1:]))
}

// dropBlocks drops neighbouring calls, many and then fewer at a time.
func (s *shrinker) dropBlocks(ctx context.Context) bool {
	before := len(s.best.calls)
	minimize.DropBlocks(ctx, s.middle(), before/2, func(middle []Call) ([]Call, bool) {
		fails := s.tryMiddle(ctx, middle)
		return s.middle(), fails
	})
	return len(s.best.calls) < before
}

// dropPair drops two calls that are needed only by each other, such as a request and its result.
func (s *shrinker) dropPair(ctx context.Context) (dropped bool) {
	searching, stop := context.WithCancel(ctx)
	defer stop()
	minimize.DropPairs(searching, s.middle(), func(middle []Call) ([]Call, bool) {
		dropped = s.tryMiddle(ctx, middle)
		if dropped || s.spent() {
			stop()
		}
		return s.middle(), dropped
	})
	return dropped
}

// shorterBoundary looks among the rule's boundary cases for one that fails
// sooner. Other inputs can do in fewer calls what no deletion does.
func (s *shrinker) shorterBoundary(ctx context.Context) bool {
	shorter := len(s.best.calls) - 1
	return shorter > 0 && slices.ContainsFunc(s.rule.Boundaries(), func(calls Sequence) bool {
		return s.try(ctx, calls[:min(shorter, len(calls))])
	})
}

// roundNumbers makes the inputs easier to read, so that the digits which remain matter.
func (s *shrinker) roundNumbers(ctx context.Context) (rounded bool) {
	for i := 0; i < len(s.best.calls) && !s.spent(); i++ {
		for j, f := range s.rule.Op(s.best.calls[i].Op).In {
			for k := 0; k < f.Kind.Size() && i < len(s.best.calls); k++ {
				rounded = s.roundNumber(ctx, i, j, k) || rounded
			}
		}
	}
	return rounded
}

// roundNumber rounds number k of input j of call i.
func (s *shrinker) roundNumber(ctx context.Context, i, j, k int) bool {
	for _, x := range roundings(s.best.calls[i].In[j].Numbers[k]) {
		calls := slices.Clone(s.best.calls)
		calls[i].In = slices.Clone(calls[i].In)
		calls[i].In[j].Numbers[k] = x
		kept := s.try(ctx, calls)
		if kept {
			return true
		}
	}
	return false
}

// roundings returns the numbers near x that have fewer digits, after 0.
func roundings(x float64) []float64 {
	if math.Float64bits(x) == 0 {
		return nil
	}
	candidates := []float64{0}
	for digits := 1; digits <= 6; digits++ {
		near, err := strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64)
		if err != nil || near == x || math.IsNaN(x) {
			break
		}
		candidates = append(candidates, near)
	}
	return slices.Compact(candidates)
}
