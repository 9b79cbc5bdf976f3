package conform

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/latebrake-tools/modelcheck/internal/minimize"
)

// Plan says what CheckLive asks.
type Plan struct {
	// Rules are the rules to test, which must all be offered. With none, every offered rule is tested.
	Rules []string
	// Sequences is the number of random sequences for each rule, after its boundaries and cycles.
	Sequences int64
	// Seed chooses them. A rule's sequences do not depend on which other rules are tested.
	Seed uint64
}

// CheckLive puts each rule's boundary cases, cycles and random sequences to an
// implementation. It leaves a rule at its first mismatch, which it shrinks.
//
// The report is valid even with an error, and holds what was found before it.
func (s Suite) CheckLive(ctx context.Context, impl Implementation, plan Plan) (*Report, error) {
	report := s.newReport("not reached")
	for i, r := range s.Rules {
		result := &report.Rules[i]
		if len(plan.Rules) > 0 && !slices.Contains(plan.Rules, r.Name) {
			result.Untested = "not chosen"
			continue
		}
		t := tester{ctx: ctx, impl: impl, rule: r, budget: shrinkBudget}
		t.search(plan.Sequences, rand.New(rand.NewPCG(plan.Seed, uint64(i))))
		result.Calls, result.Cycles = t.calls, t.cycles
		if t.failure != nil {
			result.Mismatches = 1
			report.Mismatches = append(report.Mismatches, t.shrink())
		}
		if errors.Is(t.err, NotOffered(r.Name)) && result.Calls == 0 {
			result.Untested = "the driver does not offer it"
			if len(plan.Rules) == 0 {
				continue
			}
		}
		if t.err != nil {
			return report.finish(ctx, t.err)
		}
	}
	if calls, _ := report.Totals(); calls == 0 {
		return report.finish(ctx, fmt.Errorf("%w, so nothing was checked", NotOffered("any rule")))
	}
	return report.finish(ctx, impl.Finish(ctx))
}

// A tester looks for a sequence of one rule on which an implementation and the
// reference differ, and then for a smaller one.
type tester struct {
	ctx  context.Context
	impl Implementation
	rule *Rule

	calls   int64    // that were answered
	cycles  int      // that were repeated to the end
	failure Sequence // the latest sequence that failed, with its answers, as far as the mismatch
	want    []Value  // the right answer to its last call
	budget  int      // calls that are left for shrinking
	err     error    // of the implementation, after which it is asked nothing more
}

// search runs the boundary cases, the cycles and then n random sequences, until one fails.
func (t *tester) search(n int64, random *rand.Rand) {
	passes := func(calls Sequence) bool { return !t.run(calls) && t.err == nil }
	for _, calls := range t.rule.Boundaries() {
		if !passes(calls) {
			return
		}
	}
	for _, c := range t.rule.cycles() {
		for calls := range c.sequences(t.rule.Moves) {
			if !passes(calls) {
				return
			}
		}
		t.cycles++
	}
	for ; n > 0 && t.rule.Random != nil; n-- {
		if !passes(t.rule.Random(random)) {
			return
		}
	}
}

// run makes some calls, and keeps them if they fail.
func (t *tester) run(calls Sequence) (failed bool) {
	var answered Sequence
	for _, c := range calls {
		c.Out, t.err = t.impl.Answer(t.ctx, t.rule, Call{Op: c.Op, In: c.In})
		if t.err != nil {
			return false
		}
		t.calls++
		answered = append(answered, c)
		if want := t.rule.Answer(c); !t.rule.agrees(want, c.Out) {
			t.failure, t.want = answered, want
			return true
		}
	}
	return false
}

// shrinkBudget is the most calls that shrinking one mismatch may make.
const shrinkBudget = 200_000

// shrink describes the failure after making it as small as it can: within
// the budget, until no one or two calls can be dropped and no number rounded.
// After an error it describes the smallest failure so far.
func (t *tester) shrink() Mismatch {
	length := len(t.failure)
	repeats := t.try(t.failure)
	for improved := repeats; improved; {
		improved = t.dropBlocks() || t.shorterBoundary() || t.roundNumbers() || t.dropPair()
	}
	m := newMismatch(t.rule, t.failure, t.want)
	m.Flaky = !repeats && t.err == nil
	if len(t.failure) < length {
		m.ShrunkFrom = length
	}
	return m
}

// try is run within the budget.
func (t *tester) try(calls Sequence) (failed bool) {
	if t.spent() {
		return false
	}
	t.budget -= len(calls)
	return t.run(calls)
}

func (t *tester) spent() bool { return t.err != nil || t.budget <= 0 }

// middle returns the calls that may be dropped. The first call always stays: it is
// "new", or the only one. So does the last, which is the mismatch.
func (t *tester) middle() []Call { return t.failure[1:max(1, len(t.failure)-1)] }

// tryMiddle is try for other calls between the first and the last. It is a [minimize.Test].
func (t *tester) tryMiddle(middle []Call) ([]Call, bool) {
	failed := t.try(slices.Concat(t.failure[:1], middle, t.failure[len(t.failure)-1:]))
	return t.middle(), failed
}

// dropBlocks drops neighbouring calls, many and then fewer at a time.
func (t *tester) dropBlocks() bool {
	before := len(t.failure)
	minimize.DropBlocks(t.ctx, t.middle(), before/2, t.tryMiddle)
	return len(t.failure) < before
}

// dropPair drops two calls that are needed only by each other, such as a request and its result.
func (t *tester) dropPair() (dropped bool) {
	searching, stop := context.WithCancel(t.ctx)
	defer stop()
	minimize.DropPairs(searching, t.middle(), func(middle []Call) ([]Call, bool) {
		middle, dropped = t.tryMiddle(middle)
		if dropped || t.spent() {
			stop()
		}
		return middle, dropped
	})
	return dropped
}

// shorterBoundary looks among the rule's boundary cases for one that fails
// sooner. Other inputs can do in fewer calls what no deletion does.
func (t *tester) shorterBoundary() bool {
	shorter := len(t.failure) - 1
	return shorter > 0 && slices.ContainsFunc(t.rule.Boundaries(), func(calls Sequence) bool {
		return t.try(calls[:min(shorter, len(calls))])
	})
}

// roundNumbers makes the inputs easier to read, so that the digits which remain matter.
func (t *tester) roundNumbers() (rounded bool) {
	for i := 0; i < len(t.failure) && !t.spent(); i++ {
		for j, input := range t.failure[i].In {
			_, n := doubles(input)
			for k := 0; k < n && i < len(t.failure); k++ {
				rounded = t.roundNumber(i, j, k) || rounded
			}
		}
	}
	return rounded
}

// roundNumber rounds double k of input j of call i.
func (t *tester) roundNumber(i, j, k int) (failed bool) {
	x, n := doubles(t.failure[i].In[j])
	for _, rounded := range roundings(x[k]) {
		x[k] = rounded
		calls := slices.Clone(t.failure)
		calls[i].In = slices.Clone(calls[i].In)
		calls[i].In[j] = fromDoubles(x, n)
		failed = t.try(calls)
		if failed {
			break
		}
	}
	return failed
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
