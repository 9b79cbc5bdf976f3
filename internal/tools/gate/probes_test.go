package gate

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/latebrake/probe"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/report"
)

func small(t testing.TB, lines string) *policy.Policy {
	t.Helper()
	text := "extends = \"latebrake\"\nassume = { pawns = 1, callbacks = 1 }\n" + lines
	p, err := policy.LoadWith(func(string) (string, error) { return text, nil }, "small.toml")
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestALimitOnTheProbesIsNoPass(t *testing.T) {
	p := small(t, `invariants.mine = "!(fee_charged && in_menu)"`)
	passed := report.Property{}
	passed.Name, passed.Verdict = "mine", invariants.Proved
	j := &judge{candidate: p, r: &report.Report{Verdict: invariants.Proved, Properties: []report.Property{passed}}}
	probes := probe.Of(p.Invariants[0], nil)
	if got := j.starved(t.Context(), p, probes, nil, nil); got != nil || !j.r.Verdict.Passed() {
		t.Fatalf("with no limit, got %v and %+v", j.r.Verdict, got)
	}
	stopped, stop := context.WithCancel(t.Context())
	stop()
	j.starved(stopped, p, probes, nil, nil)
	if j.r.Verdict != invariants.Undecided || !strings.Contains(j.verdict(), "still judge the game") {
		t.Errorf("got %v: %s", j.r.Verdict, j.verdict())
	}
}

func TestMoreProbesThanOnePolicyHoldsAreAllDecided(t *testing.T) {
	lines := "gates.h0 = \"in_menu && (scored || fee_charged) || time_lost && false\"\n"
	const helpers = policy.MaxDefinitions / 3
	for i := range helpers {
		lines += fmt.Sprintf("gates.h%d = \"h%d\"\n", i+1, i)
	}
	p := small(t, lines+fmt.Sprintf("invariants.mine = \"!h%d\"", helpers))
	probes := probe.Of(p.Invariants[0], nil)
	if _, err := probe.Policy(p, probes); err == nil || len(probes) != 3 {
		t.Fatalf("%v fit in one policy", probes)
	}
	verdicts := new(judge).judges(t.Context(), p, probes)
	for name, want := range map[string]invariants.Verdict{"scored": invariants.Violated, "fee_charged": invariants.Violated, "time_lost": invariants.Proved} {
		if got := verdicts[probe.Probe{Invariant: "mine", Negated: name}]; got != want {
			t.Errorf("the probe of %s is %v, want %v", name, got, want)
		}
	}
}

func TestNamesThatSomeFileSystemTakesForOne(t *testing.T) {
	for other, want := range map[string]bool{"CAFÉ.toml": true, "cafe\u0301.toml": true, "café.toml. ": true, "cafe.toml": false} {
		if sameName("café.toml", other) != want {
			t.Errorf("%q: want %t", other, want)
		}
	}
}
