// Package lockstep runs two policies on the same events, and finds the shortest
// run on which they behave differently or proves that there is none.
//
// It searches a machine whose state is a pair, one for each policy, so the two may
// believe anything they like as long as they do the same.
package lockstep

import (
	"context"
	"fmt"
	"slices"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/traces"
)

// A Verdict is what a comparison found. The zero value is not a pass.
type Verdict uint8

// The verdicts.
const (
	// Undecided: a limit or an interrupt came first.
	Undecided Verdict = iota
	// Alike: no order of events tells the policies apart.
	Alike
	// Different: a shortest trace does.
	Different
)

func (v Verdict) String() string { return [...]string{"undecided", "alike", "different"}[v] }

// Options say what to compare, and how hard.
type Options struct {
	Models []string // none: all
	// Search applies to each model's search by itself.
	Search explore.Options
}

// A Result is the comparison of two policies.
type Result struct {
	// Verdict is Different if any model's is, and Alike only if every model's is.
	Verdict Verdict
	Models  []Outcome
}

// An Outcome is the comparison in one model.
type Outcome struct {
	Model   string
	Verdict Verdict
	States  int64  // pairs of states that were visited
	Reason  string // why it is undecided
	// Differences are those at the end of Trace.
	Differences []Difference
	// Trace runs under the candidate, and its Summary says what differs.
	Trace *traces.Trace
}

// A Difference is one thing in which the policies disagree.
type Difference struct {
	Field     string      `json:"field"`
	Base      model.Value `json:"base"`
	Candidate model.Value `json:"candidate"`
}

// Traces returns the trace of each model in which the policies differ.
func (r *Result) Traces() []*traces.Trace {
	var all []*traces.Trace
	for _, o := range r.Models {
		if o.Trace != nil {
			all = append(all, o.Trace)
		}
	}
	return all
}

// Compare runs base and candidate side by side in each model. There is one world
// for both: the one that the candidate's [assume] and [promises] describe.
//
// The error is for an unknown model or one that failed.
func Compare(ctx context.Context, base, candidate *policy.Policy, o Options) (*Result, error) {
	var names []string
	for _, w := range worlds {
		names = append(names, w.name)
	}
	for _, name := range o.Models {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("unknown model %q; %s", name, suggest.Hint(name, names))
		}
	}
	base, err := inWorldOf(candidate, base)
	if err != nil {
		return nil, err
	}
	r := &Result{Verdict: Alike}
	for _, w := range worlds {
		if len(o.Models) > 0 && !slices.Contains(o.Models, w.name) {
			continue
		}
		outcome, err := w.pair(base, candidate).compare(ctx, o.Search)
		if err != nil {
			return nil, fmt.Errorf("model %s in lockstep: %w", w.name, err)
		}
		if r.Models = append(r.Models, outcome); r.Verdict != Different && outcome.Verdict != Alike {
			r.Verdict = outcome.Verdict
		}
	}
	return r, nil
}

// inWorldOf returns p with the assumptions and promises of world.
func inWorldOf(world, p *policy.Policy) (*policy.Policy, error) {
	if p.Assume == world.Assume && p.Promises == world.Promises {
		return p, nil
	}
	ofWorld := func(e policy.Entry) bool {
		table, _ := e.Split()
		return table == policy.AssumeTable || table == policy.PromiseTable
	}
	d := p.Document
	d.Entries = slices.DeleteFunc(slices.Clone(d.Entries), ofWorld)
	for _, e := range world.Entries {
		if ofWorld(e) {
			d.Entries = append(d.Entries, e)
		}
	}
	return policy.Compile(d)
}
