// Package explore visits every reachable state of a machine and decides its
// properties.
//
// The search is exact: states are stored whole and never told apart by a
// fingerprint alone. It is breadth-first, so every trace is a shortest one;
// among equally short traces it gives the first in the order of Init and then of
// Actions. It runs on all cores, and its verdicts, counts and traces are the
// same for any number of them, unless time or memory cut it short.
package explore

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"

	"github.com/latebrake-tools/modelcheck/explore/internal/aliasing"
	"github.com/latebrake-tools/modelcheck/explore/internal/search"
	"github.com/latebrake-tools/modelcheck/internal/hidden"
	"github.com/latebrake-tools/modelcheck/internal/limits/watchdog"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

// Check searches m and decides every one of props in a single run.
//
// It returns an error only if it cannot start: m has no initial state, two
// actions or properties share a name, or S holds something that is no plain
// value, such as a func. Everything else is in the Result. A limit or the end of
// ctx leaves the open properties undecided, and Check then returns within about a
// second even if one of the machine's functions does not. A panic, a call of
// runtime.Goexit, a When or a property that edits its state, and a function that is
// seen to give two results are errors, with the path to the state.
func Check[S any](ctx context.Context, m model.Machine[S], props []invariants.Property[S], o Options) (*Result, error) {
	return Visit(ctx, m, props, o, nil)
}

// Visit is [Check] that also calls visit once for each state that it counts, in
// breadth-first order, when the search is over. The calls come from the caller's
// goroutine, and visit may keep what it is given. If ctx ends or memory runs out
// before the last call, the result is not complete.
func Visit[S any](ctx context.Context, m model.Machine[S], props []invariants.Property[S], o Options, visit func(s *S)) (*Result, error) {
	config, err := o.config()
	if err != nil {
		return nil, err
	}
	s, err := search.New(m, props, config)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	sum := s.Run(ctx)
	stored := aliasing.Compare(s, sum, search.Constrained(m), props)
	if visit != nil {
		for state := range s.States(int(sum.States)) {
			if m.Constraint == nil || sum.Failure != nil || m.Constraint(state) {
				visit(state)
			}
			if s.Context.Err() != nil {
				sum.Stopped, sum.Unfired = cmp.Or(sum.Stopped, watchdog.Interruption(s.Context)), nil
				break
			}
		}
	}
	r := resultOf(s.Watchdog, m, props, sum)
	r.Storage = stored.Differences
	r.Assumptions = slices.Concat(r.Assumptions, fairnessOf(m, props), stored.Sharing, r.Storage)
	if o.Strict {
		r.failStrictly()
	}
	if sum.Limited && sum.Stuck == nil {
		r.Spread = spreadOf(m, s, int(sum.States))
	}
	return r, nil
}

func (o Options) config() (search.Config, error) {
	if min(int64(o.Workers), int64(o.MaxDepth), o.MaxStates, o.MaxMemory) < 0 {
		return search.Config{}, errors.New("the options Workers, MaxDepth, MaxStates and MaxMemory cannot be negative; use 0 for the default")
	}
	config := search.Config{
		Workers:  cmp.Or(o.Workers, runtime.GOMAXPROCS(0)),
		MaxDepth: o.MaxDepth, MaxStates: o.MaxStates, MaxMemory: o.MaxMemory, FailFast: o.FailFast,
		Audited: hidden.In(&o.audited) != nil,
	}
	if o.Progress != nil {
		config.Progress = func(c search.Counts) { o.Progress(Progress(c)) }
	}
	return config, nil
}
