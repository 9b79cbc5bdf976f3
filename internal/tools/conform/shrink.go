package conform

import (
	"context"
	"math"
	"slices"
	"strconv"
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
	for repeats && (s.dropRuns(ctx) || s.shorterBoundary(ctx) || s.roundNumbers(ctx) || s.dropPairs(ctx)) {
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

// dropRuns drops neighbouring calls, many and then fewer at a time. The first
// call always stays: it is "new", or the only one.
func (s *shrinker) dropRuns(ctx context.Context) (dropped bool) {
	for size := len(s.best.calls) / 2; size > 0; size /= 2 {
		for at := 1; at+size < len(s.best.calls); {
			if s.try(ctx, slices.Concat(s.best.calls[:at], s.best.calls[at+size:])) {
				dropped = true
			} else {
				at += size
			}
		}
	}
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

// dropPairs drops two calls that are needed only by each other, such as a request and its result.
func (s *shrinker) dropPairs(ctx context.Context) bool {
	calls := s.best.calls
	for i := 1; i < len(calls) && !s.spent(); i++ {
		for j := i + 1; j < len(calls)-1; j++ {
			if s.try(ctx, slices.Concat(calls[:i], calls[i+1:j], calls[j+1:])) {
				return true
			}
		}
	}
	return false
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
	for _, x := range rounder(s.best.calls[i].In[j].Numbers[k]) {
		calls := slices.Clone(s.best.calls)
		calls[i].In = slices.Clone(calls[i].In)
		calls[i].In[j].Numbers[k] = x
		if s.try(ctx, calls) {
			return true
		}
	}
	return false
}

// rounder returns the numbers near x that have fewer digits, after 0.
func rounder(x float64) []float64 {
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
