package source

import (
	"fmt"
	"slices"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/traces"
)

// loaded returns the default policy with the given lines on top of it.
func loaded(t testing.TB, lines string, assume ...string) Policy {
	t.Helper()
	p, err := policy.LoadWith(func(string) (string, error) { return "extends = \"latebrake\"\n" + lines, nil }, "edit.toml", assume...)
	if err != nil {
		t.Fatal(err)
	}
	return Policy{p}
}

// edited is loaded in a small world.
func edited(t testing.TB, lines string) Policy {
	t.Helper()
	return loaded(t, lines, quickWorld...)
}

func TestProbesThatDoNotFitInOnePolicyFitOneByOne(t *testing.T) {
	lines := "gates.h0 = \"in_menu && (scored || fee_charged) || time_lost && false\"\n"
	const helpers = policy.MaxDefinitions / 3
	for i := range helpers {
		lines += fmt.Sprintf("gates.h%d = \"h%d\"\n", i+1, i)
	}
	p := edited(t, lines+fmt.Sprintf("invariants.mine = \"!h%d\"", helpers))
	want := map[string]invariants.Verdict{"scored": invariants.Violated, "fee_charged": invariants.Violated, "time_lost": invariants.Proved}
	probes := slices.DeleteFunc(p.Diff(p).Probes, func(probe subject.Probe) bool { return probe.Where != "" })
	if _, _, err := p.Probed(probes); err == nil || len(probes) != len(want) {
		t.Fatalf("%v fit in one policy", probes)
	}
	for _, probe := range probes {
		s, names, err := p.Probed([]subject.Probe{probe})
		if err != nil {
			t.Fatal(err)
		}
		r, err := s.Check(t.Context(), subject.Plan{Properties: names})
		if err != nil || r.Verdict != want[probe.Negated] {
			t.Errorf("the probe of %s gives %+v, %v", probe.Negated, r, err)
		}
	}
}

// A name that a model no longer has would let find take a miss among samples for a proof.
func TestEverySampledFieldExists(t *testing.T) {
	p, err := Kind.Open(traces.Origin{Name: "staged-copy-late"})
	if err != nil {
		t.Fatal(err)
	}
	for _, m := range p.Bare().Models {
		fields, err := m.Fields()
		sampled := sampledFields(m.Name(), p.(Policy).Policy)
		if err != nil || len(sampled) == 0 {
			t.Fatalf("model %s samples %v: %v", m.Name(), sampled, err)
		}
		for _, name := range sampled {
			if !slices.ContainsFunc(fields, func(f model.FieldInfo) bool { return f.Name == name }) {
				t.Errorf("model %s has no field %s", m.Name(), name)
			}
		}
	}
}
