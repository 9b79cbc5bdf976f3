package machines_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/machine"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/traces"
)

// faults gives each fault's only broken promise, and the length of the shortest way to break it.
var faults = map[string]struct {
	breaks string
	steps  int
}{
	"guard-untagged":         {"no-race-without-placement", 4}, // two restarts, the first one's answer, a frame
	"lease-unfenced":         {"no-stale-write", 5},            // a grant, its end, another, and a write under each
	"lock-check-then-set":    {"one-inside", 6},                // two workers want, test and enter
	"payment-fresh-key":      {"charged-at-most-once", 2},      // a try whose answer is late, and another
	"philosophers-all-alike": {"never-stuck", 5},               // each takes one fork
	"steward-pause-forgives": {"no-free-shortcut", 6},          // leave, four frames and a pause among them
}

func check(t *testing.T, path string) *report.Report {
	t.Helper()
	source, err := machine.Kind.Open(traces.Origin{Name: path})
	if err != nil {
		t.Fatal(err)
	}
	s, err := source.Subject()
	if err != nil {
		t.Fatal(err)
	}
	r, err := s.Check(t.Context(), subject.Plan{Options: explore.Options{Strict: true}})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestEachMachinePassesAndItsFaultBreaksOnePromise(t *testing.T) {
	for name, want := range faults {
		t.Run(name, func(t *testing.T) {
			sound, _, _ := strings.Cut(name, "-")
			if r := check(t, sound+".toml"); !r.Verdict.Passed() || len(r.Vacuity) > 0 {
				t.Errorf("%s is %s, with the remarks %v", sound, r.Verdict, r.Vacuity)
			}
			broken := check(t, filepath.Join("faults", name+".toml")).Violations()
			if len(broken) != 1 || broken[0].Name != want.breaks || len(broken[0].Trace.Steps) != want.steps {
				t.Errorf("want only %s, in %d steps; got %+v", want.breaks, want.steps, broken)
			}
		})
	}
}

func TestEveryFileIsTested(t *testing.T) {
	var want []string
	for name := range faults {
		sound, _, _ := strings.Cut(name, "-")
		want = append(want, sound+".toml", filepath.Join("faults", name+".toml"))
	}
	sound, _ := filepath.Glob("*.toml") // the patterns are well formed
	faulty, _ := filepath.Glob(filepath.Join("faults", "*.toml"))
	for _, path := range slices.Concat(sound, faulty) {
		if !slices.Contains(want, path) {
			t.Errorf("no test checks %s", path)
		}
	}
}
