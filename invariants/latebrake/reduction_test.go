package latebrake_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/testkit/tooltest"
	"github.com/latebrake-tools/modelcheck/invariants/latebrake"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
)

// sight is what a search to some depth finds: each verdict with the length of its
// trace, and every combination of the fields that a query could read.
type sight struct {
	Verdicts []string
	States   map[string]bool
}

func look(t *testing.T, p *policy.Policy, o race.Options, depth int) sight {
	t.Helper()
	m := race.New(p, o).Machine()
	fields := map[string]bool{}
	for _, f := range race.New(p, race.Options{}).Machine().Fields {
		// The sample's field is defined as one that could still score.
		fields[f.Name] = !f.Effect && f.Name != "checkpoint_sample"
	}
	seen := sight{States: map[string]bool{}}
	r, err := explore.Visit(t.Context(), m, latebrake.Race(p), explore.Options{MaxDepth: depth}, func(s *race.State) {
		var key strings.Builder
		for _, f := range m.Fields {
			if fields[f.Name] {
				key.WriteString(f.Get(s).String() + " ")
			}
		}
		seen.States[key.String()] = true
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, o := range r.Properties {
		line := fmt.Sprint(o.Name, " ", o.Verdict)
		if o.Trace != nil {
			line += fmt.Sprint(" in ", len(o.Trace.Steps))
		}
		seen.Verdicts = append(seen.Verdicts, line)
	}
	return seen
}

// The search tries one teleport outcome of each class, skips choices that repeat
// another, and forgets what the policy never reads. None of that may show.
func TestReductionsChangeNothing(t *testing.T) {
	tooltest.Long(t)
	same := func(t *testing.T, p *policy.Policy, depth int) {
		if diff := cmp.Diff(look(t, p, race.Options{Unreduced: true}, depth), look(t, p, race.Options{}, depth)); diff != "" {
			t.Errorf("(-unreduced +reduced):\n%.2000s", diff)
		}
	}
	// The fourth step costs the most. A quick run takes it where stale results and dead pawns are the point.
	depthFor := func(name string) int {
		if tooltest.Soaking() || name == "untagged-callback" || strings.Contains(name, "dead handle") || strings.Contains(name, "outlive") {
			return 4
		}
		return 3
	}
	for i, name := range []string{"untagged-callback", "latebrake", "staged-copy-late", "deferred-recovery", "shallow-verifier", "unchecked-restart"} {
		if tooltest.Sampled(i, 2) {
			t.Run(name, func(t *testing.T) { same(t, builtin(t, name), depthFor(name)) })
		}
	}
	for name, edit := range map[string]string{
		"stale results set a latch": "latches = [\"seen\"]\non.placement_result = [\"set seen if !verified\", \"require current_attempt\", \"acknowledge\", \"bind_moved_pawn\"]",
		"a stale result drops a dead handle": "assume.pawns = 1\n" +
			`on.placement_result = ["forget_pawn if has_pawn && !same_pawn", "require current_attempt", "acknowledge", "bind_moved_pawn"]`,
		"a helper binds":             "on.bind = [\"bind_moved_pawn\"]\non.placement_result = [\"acknowledge if current_attempt\", \"run bind\"]",
		"samples outlive their pawn": `gates.checkpoint = "racing && (sample_same_revision != sample_same_pawn)"`,
		"several pause calls":        `on.menu_opened = ["open_menu", "pause_world", "unpause_world if pause", "pause_world if !focus"]`,
	} {
		t.Run(name, func(t *testing.T) { same(t, edited(t, edit), depthFor(name)) })
	}
	t.Run("to any depth", func(t *testing.T) {
		same(t, builtin(t, policy.Default, "pawns=1", "callbacks=1", fmt.Sprint("late_placement=", tooltest.Soaking())), 0)
	})
}
