package naive_test

import (
	"fmt"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/traces"
)

// differences returns a sentence for each way in which explore's result and the
// naive one disagree on one machine without symmetries: in counts, verdicts or
// traces. It does not compare lassos, of which any fair one is right, nor the
// path to a property's error, nor anything but the verdict once an action has
// failed.
func differences(fast, slow *explore.Result) []string {
	var found []string
	compare := func(what string, a, b any) {
		if a, b := fmt.Sprint(a), fmt.Sprint(b); a != b {
			found = append(found, fmt.Sprintf("%s: the search has %s, the naive one %s", what, a, b))
		}
	}
	compare("verdict", fast.Verdict, slow.Verdict)
	compare("complete", fast.Complete, slow.Complete)
	if fast.Failure != nil || slow.Failure != nil {
		compare("an action failed", fast.Failure != nil, slow.Failure != nil)
		return found
	}
	compare("states", fast.States, slow.States)
	compare("transitions", fast.Transitions, slow.Transitions)
	compare("depth", fast.Depth, slow.Depth)
	compare("actions that never fired", fast.Unfired, slow.Unfired)
	compare("empty premises", emptyPremises(fast), emptyPremises(slow))
	compare("properties", len(fast.Properties), len(slow.Properties))
	for i, a := range fast.Properties[:min(len(fast.Properties), len(slow.Properties))] {
		b := slow.Properties[i]
		compare("verdict of "+a.Name, a.Verdict, b.Verdict)
		if a.Verdict == b.Verdict && a.Verdict != invariants.Error && !a.Kind.IsLiveness() {
			compare("trace of "+a.Name, route(a.Trace), route(b.Trace))
		}
	}
	return found
}

func emptyPremises(r *explore.Result) (names []string) {
	for _, v := range r.Vacuity {
		if v.Property != "" {
			names = append(names, v.Property)
		}
	}
	return names
}

func route(t *traces.Trace) string {
	if t == nil {
		return "none"
	}
	return fmt.Sprintf("%q from initial state %d", t.Actions(), t.Init)
}
