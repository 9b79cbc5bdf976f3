// Package mutate measures how much a proof forbids. It makes every small edit of a
// source's design, and sees whether each that changes behaviour breaks a property.
package mutate

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/hidden"
	"github.com/latebrake-tools/modelcheck/internal/limits/watchdog"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/report"
)

// Options adjust [Run].
type Options struct {
	Models []string // none: all
	Shard  Shard
	// Search limits each search. Its workers each take one mutant at a time, and
	// share MaxMemory. A mutant that needs more than its share is tried again alone.
	Search explore.Options
	// Progress, if set, is told of each mutant that is done, from any goroutine.
	Progress func(done, total int)

	leastShare int64 // 0 for the constant
}

// A Shard is one of Count parts of the work, from 1. The zero value is all of it.
type Shard struct{ Index, Count int }

func (s Shard) has(i int) bool { return s.Count == 0 || i%s.Count == s.Index-1 }

// An UnprovedError says that the source itself does not pass its check.
type UnprovedError struct {
	Policy  string
	Verdict invariants.Verdict
	Stopped string // the limit that the check met, if any
}

func (e *UnprovedError) Error() string {
	if e.Verdict == invariants.Undecided && e.Stopped != "" {
		return fmt.Sprintf("the check of %s itself ends in %q, so no mutant was tried: %s", e.Policy, e.Verdict, e.Stopped)
	}
	return fmt.Sprintf("the check of %s itself ends in %q, so its mutants would show nothing; `modelcheck check %[1]s` says why", e.Policy, e.Verdict)
}

// A run judges the mutants of one source.
type run struct {
	*subject.Mutation
	source subject.Editable
	models []string
	search explore.Options
}

// leastShare is the memory that a worker needs for its models and a modest search.
const leastShare = 64 << 20

// Run judges a source's mutants. If ctx ends, those that are left are undecided.
func Run(ctx context.Context, source subject.Editable, o Options) (*Report, error) {
	mutation, err := source.Mutation()
	if err != nil {
		return nil, err
	}
	t := &run{Mutation: mutation, source: source, search: o.Search}
	proof, err := t.Original.Check(ctx, subject.Plan{Models: o.Models, Options: o.Search})
	if err != nil {
		return nil, err
	}
	if !proof.Verdict.Passed() {
		unproved := &UnprovedError{Policy: source.Origin().Name, Verdict: proof.Verdict}
		for _, m := range proof.Models {
			unproved.Stopped = cmp.Or(unproved.Stopped, m.Stopped)
		}
		return nil, unproved
	}
	for _, m := range proof.Models {
		t.models = append(t.models, m.Name)
	}
	workers := cmp.Or(o.Search.Workers, runtime.GOMAXPROCS(0))
	if o.Search.MaxMemory > 0 {
		workers = int(max(1, min(int64(workers), o.Search.MaxMemory/cmp.Or(o.leastShare, leastShare))))
	}
	hidden.Put(&t.search, hidden.Audited{}) // by the proof above
	t.search.Workers, t.search.FailFast, t.search.Progress = 1, true, nil
	t.search.MaxMemory = o.Search.MaxMemory / int64(workers)

	var chosen []subject.Mutant
	for i, m := range t.Mutants {
		if o.Shard.has(i) {
			chosen = append(chosen, m)
		}
	}
	results := make([]Result, len(chosen))
	var done atomic.Int64
	inParallel(workers, len(chosen), func(i int) {
		results[i] = t.judge(ctx, chosen[i])
		if o.Progress != nil {
			o.Progress(int(done.Add(1)), len(chosen))
		}
	})
	alone := *t
	alone.search.MaxMemory = o.Search.MaxMemory
	for i, result := range results {
		if workers > 1 && result.Status == Undecided && strings.Contains(result.Reason, "memory limit") {
			results[i] = alone.judge(ctx, chosen[i])
		}
	}
	r := t.report(o, results)
	if o.Shard.Count <= 1 && r.Undecided+r.Errors == 0 {
		r.Idle = t.idle(ctx, proof, chosen, results, workers)
	}
	return r, nil
}

func inParallel(workers, n int, do func(i int)) {
	var group errgroup.Group
	group.SetLimit(workers)
	for i := range n {
		group.Go(func() error {
			do(i)
			return nil
		})
	}
	_ = group.Wait() // no call fails
}

// judge checks a mutant and, if it breaks nothing, compares it with the source.
func (t *run) judge(ctx context.Context, m subject.Mutant) Result {
	result := Result{Name: m.Name, At: m.At, Value: m.Value, key: m.Key}
	mutant, err := m.Build()
	if err != nil {
		return result.with(Invalid, err.Error())
	}
	if ctx.Err() != nil {
		return result.with(Undecided, "it was not tried: "+watchdog.Interruption(ctx))
	}
	touched := slices.DeleteFunc(slices.Clone(t.models), func(name string) bool { return t.Unchanged != nil && t.Unchanged(name, mutant) })
	open := ""
	for _, name := range touched {
		r := t.refutedNarrowly(ctx, m, name)
		if r == nil {
			r, err = t.check(ctx, mutant, name)
		}
		switch {
		case err != nil:
			return result.with(Error, err.Error())
		case r.Verdict == invariants.Error && t.ErrorsKill:
			return result.failedIn(r)
		case r.Verdict == invariants.Error:
			return result.with(Error, "the "+name+" model itself failed")
		case r.Verdict == invariants.Violated:
			return result.killedBy(r)
		case r.Verdict == invariants.Undecided:
			open = r.Models[0].Stopped
		}
	}
	if open != "" {
		return result.with(Undecided, open)
	}
	for _, name := range touched {
		compared, err := mutant.Compare(ctx, t.source, name, t.search)
		switch {
		case err != nil:
			return result.with(Error, fmt.Sprintf("model %s in lockstep: %v", name, err))
		case compared.Verdict == invariants.Violated:
			result.Model, result.Trace = name, compared.Trace // with no Origin, since the files do not hold the edit
			return result.with(Survived, "")
		case compared.Verdict == invariants.Undecided:
			open = compared.Stopped
		}
	}
	if open != "" {
		return result.with(Undecided, open)
	}
	return result.with(Equivalent, "")
}

// check searches one model of a mutant, in its reduced form unless a lasso needs the real one.
func (t *run) check(ctx context.Context, mutant subject.Editable, model string) (*report.Report, error) {
	plan := subject.Plan{Models: []string{model}, Options: t.search}
	if t.Reduced != nil {
		r, err := t.Reduced(mutant).Check(ctx, plan)
		if err != nil || !slices.ContainsFunc(r.Violations(), func(p report.Property) bool { return p.Kind.IsLiveness() }) {
			return r, err
		}
	}
	return mutant.Bare().Check(ctx, plan)
}

// refutedNarrowly returns a check of a mutant under a model's narrow overrides, if that finds a bad state
// or step, which the whole has too. What is only missing there, such as a witness, says nothing.
func (t *run) refutedNarrowly(ctx context.Context, m subject.Mutant, model string) *report.Report {
	if t.Narrow[model] == nil {
		return nil
	}
	narrow, err := m.Build(t.Narrow[model]...)
	if err != nil {
		return nil
	}
	r, err := narrow.Bare().Check(ctx, subject.Plan{Models: []string{model}, Options: t.search})
	if err == nil && (r.Verdict == invariants.Error || r.Verdict == invariants.Violated) &&
		!slices.ContainsFunc(r.Violations(), func(p report.Property) bool { return !isSafety(p) }) {
		return r
	}
	return nil
}

func (r Result) killedBy(check *report.Report) Result {
	broken := check.Violations()
	r.killers = namesOf(broken)
	r.Property, r.Model = broken[0].Name, broken[0].Model
	if broken[0].Trace != nil {
		r.Steps = new(len(broken[0].Trace.Steps))
	}
	return r.with(Killed, "")
}

// failedIn is killedBy for a check that ended in a run-time error.
func (r Result) failedIn(check *report.Report) Result {
	r.killers, r.Model = namesOf(check.Violations()), check.Models[0].Name
	return r.with(Killed, "a run-time error")
}
