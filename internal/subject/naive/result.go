package naive

import (
	"slices"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/limits/watchdog"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/traces"
)

func (c *checker[S]) result() *explore.Result {
	r := &explore.Result{
		Complete: c.stopped == "", Stopped: c.stopped, Assumptions: c.machine.Assumptions,
		States: int64(len(c.nodes)) - c.cut, Transitions: c.transitions,
	}
	for _, n := range c.nodes {
		if !n.outside {
			r.Depth = n.depth
		}
	}
	var counted []invariants.Verdict
	for _, w := range c.watchers {
		o := c.outcome(w)
		r.Properties = append(r.Properties, o)
		if !o.NotPromised || o.Verdict == invariants.Error {
			counted = append(counted, o.Verdict)
		}
		if r.Complete && c.cut == 0 && w.Kind == invariants.KindLeadsTo && w.found == nil && !slices.Contains(w.marks[0], true) {
			r.Vacuity = append(r.Vacuity, explore.Vacuity{Property: w.Name, Message: "the premise of " + w.Name + " is never true"})
		}
	}
	if c.failure != nil {
		r.Failure = &explore.Failure{Message: c.failure.fault, Trace: c.trace(c.failure, nil, traces.ModelError)}
		counted = append(counted, invariants.Error)
	}
	if c.stuck != nil {
		r.Stuck = &explore.Failure{Message: c.stuck.fault, Trace: c.trace(c.stuck, nil, traces.ModelError)}
	}
	if !r.Complete {
		counted = append(counted, invariants.Undecided)
	}
	r.Verdict = invariants.Proved
	if len(counted) > 0 {
		r.Verdict = counted[0]
	}
	for _, v := range counted {
		r.Verdict = r.Verdict.And(v)
	}
	for i, a := range c.machine.Actions {
		if r.Complete && !c.fired[i] {
			r.Unfired = append(r.Unfired, a.Name)
		}
	}
	return r
}

func (c *checker[S]) outcome(w *watcher[S]) explore.Outcome {
	o, f := explore.Outcome{Info: w.Info}, w.found
	switch {
	case c.stopped != "" && (f == nil || c.tooLong(f)):
		o.Reason = c.stopped
	case f == nil && c.cut > 0 && w.needsGraph():
		o.Reason = "the Constraint cut a run short"
	case f == nil && w.Kind.IsWitness():
		o.Verdict, o.Reason = invariants.Violated, "never happens"
	case f == nil && w.Samples != "":
		o.Verdict = invariants.Tested
	case f == nil:
		o.Verdict = invariants.Proved
	case f.fault != "":
		o.Verdict, o.Reason, o.Trace = invariants.Error, f.fault, c.trace(f, &w.Info, traces.ModelError)
	case w.Kind.IsWitness():
		o.Verdict, o.Trace = invariants.Proved, c.trace(f, &w.Info, traces.Witness)
	default:
		o.Verdict, o.Trace = invariants.Violated, c.trace(f, &w.Info, traces.Counterexample)
	}
	return o
}

// trace returns as much of f as replays. One that stops short differs from
// explore's, and is noticed that way.
func (c *checker[S]) trace(f *finding, info *invariants.Info, purpose traces.Purpose) (t *traces.Trace) {
	c.replays.Run(func() { // with no trace if a function does not return
		var err error
		t, err = traces.Record(watchdog.Machine(c.replays, c.plain), f.init, f.actions, info, purpose)
		if err == nil {
			t.Loop = f.loop
		}
	})
	return t
}
