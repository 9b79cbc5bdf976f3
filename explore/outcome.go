package explore

import (
	"errors"
	"fmt"
	"slices"

	"github.com/latebrake-tools/modelcheck/explore/internal/search"
	"github.com/latebrake-tools/modelcheck/internal/limits/watchdog"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/traces"
)

// resultOf gives each property its verdict, and the run its own.
func resultOf[S any](w *watchdog.Watchdog, m model.Machine[S], props []invariants.Property[S], sum *search.Summary) *Result {
	if sum.Reduced {
		m.Assumptions = append(slices.Clip(m.Assumptions), model.Assumption{
			Name: "symmetry", Value: "true",
			Meaning: "states that differ only by the machine's renamings behave alike, and count as one",
		})
	}
	if m.Constraint != nil {
		m.Assumptions = append(slices.Clip(m.Assumptions), constraintAssumption(fmt.Sprintf("cut %d of the states reached", sum.Cut)))
	}
	r := &Result{
		Complete: sum.Stopped == "", Stopped: sum.Stopped,
		States: sum.States - sum.Cut, Transitions: sum.Transitions, Depth: sum.Depth,
		Properties:  make([]Outcome, len(props)),
		Assumptions: slices.Clone(m.Assumptions),
		Unfired:     sum.Unfired,
		Vacuity:     vacuityOf(props, sum),
		Failure:     failureOf(w, m, sum.Failure),
		Stuck:       failureOf(w, m, sum.Stuck),
	}
	for i, p := range props {
		r.Properties[i] = outcomeOf(w, m, p, sum.Findings[i], sum)
	}
	r.Verdict = overallVerdict(r)
	return r
}

func outcomeOf[S any](w *watchdog.Watchdog, m model.Machine[S], p invariants.Property[S], f *search.Finding, sum *search.Summary) Outcome {
	o := Outcome{Info: p.Info()}
	switch {
	case f == nil && sum.Stopped != "":
		o.Reason = sum.Stopped
	case f == nil && o.Kind.IsWitness():
		o.Verdict, o.Reason = invariants.Violated, fmt.Sprintf("never happens in any of the %d reachable states", sum.States-sum.Cut)
		if sum.Cut > 0 {
			o.Reason += " inside the Constraint"
		}
	case f == nil && o.Samples != "":
		o.Verdict = invariants.Tested
	case f == nil:
		o.Verdict = invariants.Proved
	case f.Undecided != "":
		o.Reason = f.Undecided
	case f.Fault != "":
		o.Verdict, o.Reason, o.Trace = invariants.Error, f.Fault, record(w, m, f, &o.Info, traces.ModelError)
	default:
		return replayed(w, m, p, f)
	}
	return o
}

// replayed returns the outcome of a counterexample or a witness.
func replayed[S any](w *watchdog.Watchdog, m model.Machine[S], p invariants.Property[S], f *search.Finding) Outcome {
	o, watched := Outcome{Info: p.Info()}, watchdog.Properties(w, []invariants.Property[S]{p})
	var err error
	fault := w.Run(func() { o.Trace, err = replayFinding(watchdog.Machine(w, m), watched[0], f) })
	switch {
	case fault != nil && fault.Exited:
		o.Verdict, o.Reason = invariants.Error, fault.Where(replayOf(f.Actions))
	case fault != nil:
		o.Reason = fault.Where(replayOf(f.Actions))
	case err != nil:
		o.Verdict, o.Reason = invariants.Error, err.Error()
	case o.Kind.IsWitness():
		o.Verdict = invariants.Proved
	default:
		o.Verdict = invariants.Violated
	}
	return o
}

func replayOf(steps []string) string { return search.InReplay + " that ends " + watchdog.After(steps) }

// overallVerdict never passes a search that is not complete, even if every
// property is a witness that was found: an action could still fail further on.
func overallVerdict(r *Result) invariants.Verdict {
	verdict, promised := invariants.Tested, false
	for _, o := range r.Properties {
		if !o.NotPromised || o.Verdict == invariants.Error {
			verdict, promised = verdict.And(o.Verdict), true
		}
	}
	switch {
	case r.Failure != nil:
		return invariants.Error
	case !r.Complete:
		return verdict.And(invariants.Undecided)
	case !promised:
		return invariants.Proved
	}
	return verdict
}

// record returns as much of a run as can be played, or nil if it is not known or
// one of the machine's functions does not return.
func record[S any](w *watchdog.Watchdog, m model.Machine[S], run *search.Finding, info *invariants.Info, purpose traces.Purpose) (t *traces.Trace) {
	m.Resolve = nil
	w.Run(func() { // the first fault is the one to report, whatever this one meets
		t, _ = traces.Record(watchdog.Machine(w, m), run.Init, run.Actions, info, purpose)
	})
	return t
}

// failureOf returns the fault that f describes, with the path to it; nil for nil.
func failureOf[S any](w *watchdog.Watchdog, m model.Machine[S], f *search.Finding) *Failure {
	if f == nil {
		return nil
	}
	return &Failure{Message: f.Fault, Trace: record(w, m, f, nil, traces.ModelError)}
}

// replayFinding plays a counterexample or a witness on the plain machine, and
// returns an error, with the path to it, if it does not show what it should.
func replayFinding[S any](m model.Machine[S], p invariants.Property[S], f *search.Finding) (*traces.Trace, error) {
	m.Resolve = nil
	info := p.Info()
	player, err := traces.Start(m, f.Init, p)
	if err != nil {
		return nil, err
	}
	t, err := confirm(player, p, f)
	if err != nil {
		return player.Trace(&info, traces.ModelError),
			fmt.Errorf("the model is not deterministic: the trace for property %q does not replay: %w", info.Name, err)
	}
	return t, nil
}

func confirm[S any](player *traces.Player[S], p invariants.Property[S], f *search.Finding) (*traces.Trace, error) {
	for _, action := range f.Actions {
		if err := player.Fire(action); err != nil {
			return nil, err
		}
	}
	if f.Loop != nil {
		return player.Lasso(p, *f.Loop)
	}
	info := p.Info()
	if info.Kind != invariants.KindAlwaysPossible { // which no single state shows
		switch found := player.Findings(); {
		case len(found) == 0:
			return nil, errors.New("the property gave another answer")
		case found[0].Verdict == invariants.Error:
			return nil, errors.New(found[0].Reason)
		}
	}
	if info.Kind.IsWitness() {
		return player.Trace(&info, traces.Witness), nil
	}
	return player.Counterexample(p), nil
}
