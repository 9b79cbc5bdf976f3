package source

import (
	"fmt"
	"math/bits"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/internal/testkit/tooltest"
	"github.com/latebrake-tools/modelcheck/internal/tools/gate"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model/braking"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/report"
)

func checked(t *testing.T, s *subject.Subject, model string, o explore.Options, properties ...string) *report.Report {
	t.Helper()
	r, err := s.Check(t.Context(), subject.Plan{Models: []string{model}, Properties: properties, Options: o})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// verdicts has the length of each trace that must be a shortest one.
func verdicts(r *report.Report) (lines []string) {
	for _, p := range r.Properties {
		line := fmt.Sprint(p.Name, " ", p.Verdict)
		if p.Trace != nil && !p.Kind.IsLiveness() {
			line += fmt.Sprint(" in ", len(p.Trace.Steps))
		}
		lines = append(lines, line)
	}
	return lines
}

func mutantOf(t *testing.T, p Policy, m mutant) Policy {
	t.Helper()
	q, err := policy.Compile(p.With(m.entry))
	if err != nil {
		t.Fatalf("%s: %v", m.name, err)
	}
	return Policy{q}
}

func TestBrakesThatAreRetracedAreAlikeInASearch(t *testing.T) {
	tooltest.Long(t)
	p := edited(t, "")
	shortcuts, original := p.Shortcuts(), checked(t, p.Bare(), braking.Name, explore.Options{})
	// Each of these differs only in a handler that another starts, or only in a frame.
	differing := []string{
		"on.placement_result: drop acknowledge", "on.suspend_brakes: drop clear_estimate", "on.drive_denied: drop run suspend_brakes",
		"on.car_driven: swap cap_speed and limit_reverse", "on.rival_stuck: swap require rival and suspend_rival_heat",
	}
	retraced := 0
	for _, m := range mutantsOf(p.Policy) {
		q := mutantOf(t, p, m)
		if !shortcuts.Unchanged(braking.Name, q) {
			differing = slices.DeleteFunc(differing, func(name string) bool { return name == m.name })
			continue
		}
		retraced++
		if !tooltest.Sampled(retraced, 24) {
			continue
		}
		r := checked(t, q.Bare(), braking.Name, explore.Options{})
		got, err := q.Compare(t.Context(), p, braking.Name, explore.Options{})
		if err != nil || got.Verdict != alike || r.Models[0].States != original.Models[0].States || !slices.Equal(verdicts(r), verdicts(original)) {
			t.Errorf("%s is taken to leave the brakes unchanged, yet has %d states and %q, and lockstep gives %+v, %v", m.name, r.Models[0].States, verdicts(r), got, err)
		}
	}
	if retraced < 24 || len(differing) > 0 {
		t.Errorf("%d mutants were retraced, among them %q", retraced, differing)
	}
}

func TestTheReducedRaceHasTheVerdictsOfTheWhole(t *testing.T) {
	tooltest.Long(t)
	p := loaded(t, `invariants.own = "!motor_drove || !restarted || same_pawn"`, "callbacks=1", fmt.Sprint("late_placement=", tooltest.Soaking()))
	reduced, seen := p.Shortcuts().Reduced, map[invariants.Verdict]bool{}
	for i, m := range mutantsOf(p.Policy) {
		q := mutantOf(t, p, m)
		aboutPawns := m.name == "gates.placement: fix same_pawn at true" || m.name == "gates.checkpoint: drop sample_same_pawn" || m.name == "on.restart: drop forget_pawn"
		if race.Same(p.Policy, q.Policy) || !aboutPawns && !tooltest.Sampled(i, 16) {
			continue
		}
		whole := checked(t, q.Bare(), race.Name, explore.Options{FailFast: true})
		if diff := cmp.Diff(verdicts(whole), verdicts(checked(t, reduced(q), race.Name, explore.Options{FailFast: true}))); diff != "" {
			t.Errorf("%s (-whole +reduced):\n%s", m.name, diff)
		}
		seen[whole.Verdict] = true
	}
	if !seen[invariants.Proved] || !seen[invariants.Violated] {
		t.Errorf("the verdicts were all alike: %v", seen)
	}
}

// Blame shares its searches, and skips the sets that change nothing. A plain search of every set must agree.
func TestBlameIsASmallestSetByPlainSearches(t *testing.T) {
	tooltest.Long(t)
	base := loaded(t, "", narrowWorld...)
	candidate := loaded(t, `
		on.pause = ["new_epoch", "set pause", "pause_world"]
		on.menu_opened = ["open_menu", "run suspend_brakes", "pause_world"]
		on.menu_closed = ["close_menu", "clear focus", "clear pause", "run suspend_brakes", "unpause_world"]
		on.placement_result = ["require current_attempt && guard_awaiting", "acknowledge if verified", "bind_moved_pawn if verified"]`, narrowWorld...)
	r, err := gate.Run(t.Context(), gate.Base{Source: base}, candidate, gate.Options{Models: []string{race.Name}})
	if err != nil {
		t.Fatal(err)
	}
	patch, fewest := candidate.Patch(base), map[string][]string{}
	for set := uint(1); set < 1<<len(patch.Edits); set++ {
		var indexes []int
		var keys []string
		for i, e := range patch.Edits {
			if set>>i&1 != 0 {
				indexes, keys = append(indexes, i), append(keys, e.Subject)
			}
		}
		applied, err := patch.Apply(indexes)
		if err != nil {
			t.Fatal(err)
		}
		for _, p := range checked(t, applied.Bare(), race.Name, explore.Options{}).Violations() {
			if fewest[p.Name] == nil || bits.OnesCount(set) < len(fewest[p.Name]) {
				fewest[p.Name] = keys
			}
		}
	}
	blamed := map[string][]string{}
	for _, blame := range r.Change.Blame {
		for _, name := range blame.Properties {
			for _, e := range blame.Edits {
				blamed[name] = append(blamed[name], e.Subject)
			}
		}
	}
	if diff := cmp.Diff(fewest, blamed); diff != "" || len(fewest["no-checkpoint-splice"]) != 2 || len(fewest["restart-is-answered"]) != 1 {
		t.Errorf("the plain searches blame %v (-plain +gate):\n%s", fewest, diff)
	}
}
