package conform

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/latebrake-tools/modelcheck/invariants"
)

// Implementation answers calls as they are made. A *Driver is one.
type Implementation interface {
	// answer returns a call's outputs. Its error may be notOffered.
	answer(ctx context.Context, r *rule, c call) ([]value, error)
	// finish says that there are no more calls.
	finish(ctx context.Context) error
}

// notOffered is the name of a rule that an implementation says it does not have.
type notOffered string

func (n notOffered) Error() string { return "the driver does not offer " + string(n) }

// Plan says what CheckLive asks.
type Plan struct {
	// Rules are the rules to test, which must all be offered. With none, every offered rule is tested.
	Rules []string
	// Sequences is the number of random sequences for each rule, after its boundaries.
	Sequences int64
	// Seed chooses them. A rule's sequences do not depend on which other rules are tested.
	Seed uint64
}

// CheckLive puts each rule's boundary cases and random sequences to an
// implementation. It leaves a rule at its first mismatch, which it shrinks.
//
// The report is valid even with an error, and holds what was found before it.
func CheckLive(ctx context.Context, n Numbers, impl Implementation, plan Plan) (*Report, error) {
	report := newReport("not reached")
	for _, r := range allRules {
		result := report.result(r)
		if len(plan.Rules) > 0 && !slices.Contains(plan.Rules, r.name) {
			result.Untested = "not chosen"
			continue
		}
		err := trial{n, impl, r}.all(ctx, plan, report)
		if errors.Is(err, notOffered(r.name)) && result.Calls == 0 {
			result.Untested = "the driver does not offer it"
			if len(plan.Rules) == 0 {
				continue
			}
		}
		if err != nil {
			return report.finish(ctx, err)
		}
	}
	if calls, _ := report.totals(); calls == 0 {
		return report.finish(ctx, fmt.Errorf("%w, so nothing was checked", notOffered("any rule")))
	}
	return report.finish(ctx, finishDriver(ctx, impl))
}

func finishDriver(ctx context.Context, impl Implementation) error {
	if impl == nil {
		return nil
	}
	return impl.finish(ctx)
}

// finish gives the report its verdict. If ctx has ended, that is the true cause of err.
func (r *Report) finish(ctx context.Context, err error) (*Report, error) {
	_, mismatches := r.totals()
	interrupted := err != nil && ctx.Err() != nil
	switch {
	case err != nil && !interrupted:
		r.Verdict = invariants.Error
	case mismatches > 0:
		r.Verdict = invariants.Violated
	case interrupted:
		r.Verdict = invariants.Undecided
	default:
		r.Verdict = invariants.Tested
	}
	if interrupted {
		err = context.Cause(ctx)
	}
	if err != nil {
		r.Stopped = err.Error()
	}
	for i := range r.Rules {
		if r.Rules[i].Calls > 0 {
			r.Rules[i].Untested = ""
		}
	}
	return r, err
}

// A trial runs sequences of one rule on an implementation and on the reference.
type trial struct {
	numbers Numbers
	impl    Implementation
	rule    *rule
}

// An outcome is a sequence with its answers, as far as the first mismatch.
type outcome struct {
	calls sequence
	want  []value // the right answer to the last call, or nil if all matched
}

func (o outcome) failed() bool { return o.want != nil }

func (t trial) sequences(plan Plan) iter.Seq[sequence] {
	return func(yield func(sequence) bool) {
		for _, calls := range t.rule.boundaries(t.numbers) {
			if !yield(calls) {
				return
			}
		}
		d := dice{rand.New(rand.NewPCG(plan.Seed, uint64(slices.Index(allRules, t.rule))))}
		for i := int64(0); t.rule.random != nil && i < plan.Sequences; i++ {
			if !yield(t.rule.random(t.numbers, d)) {
				return
			}
		}
	}
}

func (t trial) all(ctx context.Context, plan Plan, report *Report) error {
	result := report.result(t.rule)
	for calls := range t.sequences(plan) {
		found, err := t.run(ctx, calls)
		result.Calls += int64(len(found.calls))
		if err != nil {
			return err
		}
		if found.failed() {
			m, err := t.shrink(ctx, found)
			result.Mismatches++
			report.Mismatches = append(report.Mismatches, m)
			return err
		}
	}
	return nil
}

func (t trial) run(ctx context.Context, calls sequence) (outcome, error) {
	reference := t.rule.start(t.numbers)
	var o outcome
	for _, c := range calls {
		var err error
		c.out = nil
		if c.out, err = t.impl.answer(ctx, t.rule, c); err != nil {
			return o, err
		}
		o.calls = append(o.calls, c)
		if want := reference(c.op, c.in); !t.rule.agrees(want, c.out) {
			o.want = want
			break
		}
	}
	return o, nil
}
