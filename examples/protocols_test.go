package examples_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/examples/paxoscommit"
	"github.com/latebrake-tools/modelcheck/examples/raft"
	"github.com/latebrake-tools/modelcheck/examples/tokenring"
	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/subject/naive"
	"github.com/latebrake-tools/modelcheck/internal/testkit/tooltest"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/traces"
)

// decide returns the verdicts of a machine, after replaying each trace.
func decide[S any](t *testing.T, m model.Machine[S], props []invariants.Property[S], o explore.Options) *explore.Result {
	t.Helper()
	r, err := explore.Check(t.Context(), m, props, o)
	if err != nil || r.Failure != nil {
		t.Fatalf("%s: %v, %+v", m.Name, err, r)
	}
	for _, outcome := range r.Properties {
		if outcome.Trace == nil {
			continue
		}
		if again, err := traces.Replay(outcome.Trace, m, props); err != nil || again.Status != traces.Reproduced {
			t.Errorf("%s does not replay: %+v, %v", outcome.Name, again, err)
		}
	}
	return r
}

// proves checks m, and counts its states again with the naive search.
func proves[S any](t *testing.T, m model.Machine[S], props []invariants.Property[S]) {
	t.Helper()
	r := decide(t, m, props, explore.Options{})
	m.Symmetries = nil
	whole := decide(t, m, props, explore.Options{})
	plain, err := naive.Check(t.Context(), m, props, explore.Options{})
	if err != nil || r.Verdict != invariants.Proved || plain.Verdict != invariants.Proved || whole.States != plain.States || whole.Transitions != plain.Transitions {
		t.Errorf("%s: %v in %d states; the naive search gives %+v, %v", m.Name, r.Verdict, whole.States, plain, err)
	}
}

func TestPaxosCommitRefinesTransactionCommit(t *testing.T) {
	proves(t, paxoscommit.Machine([]int{0}), paxoscommit.Properties)
	apart := decide(t, paxoscommit.Machine([]int{0}, []int{1}), paxoscommit.Properties, explore.Options{FailFast: true})
	if o := apart.Properties[0]; o.Verdict != invariants.Violated || !strings.Contains(o.Trace.Summary, "No action of transaction commit") {
		t.Errorf("with quorums that do not meet: %+v", o)
	}
	if tooltest.Soaking() { // the count is TLC's
		if r := decide(t, paxoscommit.Machine([]int{0, 1}, []int{0, 2}, []int{1, 2}), paxoscommit.Properties, explore.Options{}); r.Verdict != invariants.Proved || r.States != 1_321_761 {
			t.Errorf("with majorities of three: %v in %d states", r.Verdict, r.States)
		}
	}
}

func TestRaftElectsTwoLeadersOnlyIfAVoteIsForgotten(t *testing.T) {
	proves(t, raft.Machine(1, false), raft.Properties)
	o := decide(t, raft.Machine(1, true), raft.Properties, explore.Options{}).Properties[0]
	if o.Verdict != invariants.Violated || len(o.Trace.Steps) != 8 || !slices.Contains(o.Trace.Actions(), "crash(c)") {
		t.Errorf("got %v by %v", o.Verdict, o.Trace)
	}
	if tooltest.Soaking() {
		if r := decide(t, raft.Machine(2, false), raft.Properties, explore.Options{}); r.Verdict != invariants.Proved {
			t.Errorf("with two terms: %v", r.Verdict)
		}
	}
}

func TestTheTokenRingStabilisesOnlyWithEnoughValues(t *testing.T) {
	proves(t, tokenring.Machine(4), tokenring.Properties)
	if o := decide(t, tokenring.Machine(3), tokenring.Properties, explore.Options{}).Properties[0]; o.Verdict != invariants.Violated || o.Trace.Loop == nil {
		t.Errorf("got %+v", o)
	}
}
