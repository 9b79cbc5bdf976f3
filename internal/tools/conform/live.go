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
	// Answer returns a call's outputs. Its error may be [NotOffered].
	Answer(ctx context.Context, r *Rule, c Call) ([]Value, error)
	// Finish says that there are no more calls.
	Finish(ctx context.Context) error
}

// NotOffered is the name of a rule that an implementation says it does not have.
type NotOffered string

func (n NotOffered) Error() string { return "the driver does not offer " + string(n) }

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
func (s Suite) CheckLive(ctx context.Context, impl Implementation, plan Plan) (*Report, error) {
	report := s.newReport("not reached")
	for i, r := range s.Rules {
		result := report.result(r)
		if len(plan.Rules) > 0 && !slices.Contains(plan.Rules, r.Name) {
			result.Untested = "not chosen"
			continue
		}
		err := tester{impl, r}.all(ctx, plan.sequences(r, i), report)
		if errors.Is(err, NotOffered(r.Name)) && result.Calls == 0 {
			result.Untested = "the driver does not offer it"
			if len(plan.Rules) == 0 {
				continue
			}
		}
		if err != nil {
			return report.finish(ctx, err)
		}
	}
	if calls, _ := report.Totals(); calls == 0 {
		return report.finish(ctx, fmt.Errorf("%w, so nothing was checked", NotOffered("any rule")))
	}
	return report.finish(ctx, finishDriver(ctx, impl))
}

func finishDriver(ctx context.Context, impl Implementation) error {
	if impl == nil {
		return nil
	}
	return impl.Finish(ctx)
}

// finish gives the report its verdict. If ctx has ended, that is the true cause of err.
func (r *Report) finish(ctx context.Context, err error) (*Report, error) {
	_, mismatches := r.Totals()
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

// A tester runs sequences of one rule on an implementation and on the reference.
type tester struct {
	impl Implementation
	rule *Rule
}

// An outcome is a sequence with its answers, as far as the first mismatch.
type outcome struct {
	calls Sequence
	want  []Value // the right answer to the last call, or nil if all matched
}

func (o outcome) failed() bool { return o.want != nil }

// sequences yields the boundary cases and then the random sequences of the suite's rule number index.
func (plan Plan) sequences(r *Rule, index int) iter.Seq[Sequence] {
	return func(yield func(Sequence) bool) {
		for _, calls := range r.Boundaries() {
			if !yield(calls) {
				return
			}
		}
		random := rand.New(rand.NewPCG(plan.Seed, uint64(index)))
		for i := int64(0); r.Random != nil && i < plan.Sequences; i++ {
			if !yield(r.Random(random)) {
				return
			}
		}
	}
}

func (t tester) all(ctx context.Context, sequences iter.Seq[Sequence], report *Report) error {
	result := report.result(t.rule)
	for calls := range sequences {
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

func (t tester) run(ctx context.Context, calls Sequence) (outcome, error) {
	reference := t.rule.Start()
	var o outcome
	for _, c := range calls {
		var err error
		c.Out = nil
		if c.Out, err = t.impl.Answer(ctx, t.rule, c); err != nil {
			return o, err
		}
		o.calls = append(o.calls, c)
		if want := reference(c.Op, c.In); !t.rule.agrees(want, c.Out) {
			o.want = want
			break
		}
	}
	return o, nil
}
