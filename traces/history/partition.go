package history

import (
	"context"

	"github.com/latebrake-tools/modelcheck/internal/limits/watchdog"
	"github.com/latebrake-tools/modelcheck/internal/panics"
)

// checkByKey checks the calls of each key by themselves, in the order of their first. That is enough,
// since linearizability is local. It returns the worst result, and of illegal ones that which returns first.
func (c *checker[S, I, O]) checkByKey(ctx context.Context) *Result[S] {
	parts, failed := c.partition()
	if failed != nil {
		return failed
	}
	rank := [...]int{Legal: 0, Undecided: 1, Illegal: 2, Error: 3}
	var worst *Result[S]
	for _, indexes := range parts {
		part := *c
		part.calls, part.indexes, part.watchdog = make([]Call[I, O], len(indexes)), indexes, watchdog.New(ctx)
		for i, index := range indexes {
			part.calls[i] = c.calls[index]
		}
		r := part.run(ctx)
		if r.Culprit != noCall {
			r.Culprit = indexes[r.Culprit]
		}
		if worst == nil || rank[r.Verdict] > rank[worst.Verdict] || r.Verdict == Illegal && worst.Verdict == Illegal && c.calls[r.Culprit].End < c.calls[worst.Culprit].End {
			worst = r
		}
		if r.Verdict == Error || r.Verdict == Undecided && ctx.Err() != nil { // a function of the Spec may still be running
			break
		}
	}
	return worst
}

// partition returns the indexes of each key's calls, or else the result of a Partition that fails.
func (c *checker[S, I, O]) partition() (parts [][]int, failed *Result[S]) {
	const function = "Partition"
	var panicked *Result[S]
	fault := c.watchdog.Run(func() {
		at, numbers := 0, map[string]int{}
		defer func() {
			if cause := recover(); cause != nil {
				panicked = &Result[S]{Verdict: Error, Culprit: at, Reason: panics.Describe(function+" of "+c.number(at), cause)}
			}
		}()
		for ; at < len(c.calls); at++ {
			var key string
			c.watchdog.Call(function, func() { key = c.Partition(c.calls[at]) })
			if _, known := numbers[key]; !known {
				numbers[key], parts = len(parts), append(parts, nil)
			}
			parts[numbers[key]] = append(parts[numbers[key]], at)
		}
	})
	if fault != nil && fault.Exited {
		return nil, &Result[S]{Verdict: Error, Culprit: noCall, Reason: fault.Error()}
	} else if fault != nil {
		return nil, &Result[S]{Culprit: noCall, Reason: fault.Error()}
	}
	return parts, panicked
}
