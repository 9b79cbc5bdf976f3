package lockstep

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/models"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/traces"
)

// edited returns the default policy with the given lines on top of it.
func edited(t *testing.T, lines string, assume ...string) *policy.Policy {
	t.Helper()
	p, err := policy.LoadWith(func(string) (string, error) { return "extends = \"latebrake\"\n" + lines, nil }, "edit.toml", assume...)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func compareIn(t *testing.T, model string, base, candidate *policy.Policy, o explore.Options) Outcome {
	t.Helper()
	r, err := Compare(t.Context(), base, candidate, Options{Models: []string{model}, Search: o})
	if err != nil {
		t.Fatal(err)
	}
	if r.Verdict != r.Models[0].Verdict {
		t.Errorf("the verdict is %v, and its one model's is %v", r.Verdict, r.Models[0].Verdict)
	}
	return r.Models[0]
}

const untagged = `on.placement_result = ["require guard_awaiting", "acknowledge", "bind_moved_pawn if verified"]`

// Most of these differ only in something that one policy's own search forgets or
// never tries.
var differing = []struct {
	name, base, candidate string
	steps                 int
	field                 string
}{
	{"a gate, from the start", "", `gates.rival = "false"`, 0, "gates.rival"},
	{"an engine call", "", `on.focus_gained = ["unpause_world"]`, 2, "asked_unpause"},
	{"the fee", "", `recovery.fee_s = 4`, 1, "fee_s"},
	{"a stale result", "", untagged, 3, "gates.clock"},
	{"a dead pawn's address", "", `gates.placement = "can_race(same_address)"`, 4, "gates.clock"},
	{"an old sample", "", `gates.checkpoint = "racing && sample_same_pawn && sample_same_revision"`, 4, "scored"},
	{"another pawn's revision", `gates.checkpoint = "racing && sample_same_epoch && sample_same_pawn"`,
		`gates.checkpoint = "racing && sample_same_epoch && (sample_same_pawn || !sample_same_revision)"`, 4, "scored"},
	{"two limits within the promise", `teleport.position_cm = 3`, `teleport.position_cm = 4`, 1, "gates.clock"},
	{"two limits past the promise", `teleport.heading_deg = 170`, `teleport.heading_deg = 200`, 1, "gates.clock"},
	{"a check that only NaN needs", `teleport.checks = ["position", "tilt"]`, `teleport.checks = ["finite_pose", "position", "tilt"]`, 1, "gates.clock"},
	{"a refusal of a third call", `on.menu_opened = ["open_menu", "new_epoch", "pause_world", "unpause_world if world_paused", "pause_world if !world_paused"]`,
		`on.menu_opened = ["open_menu", "new_epoch", "pause_world"]`, 1, "asked_unpause"},
	{"a refused fee", `on.rival_stuck = ["require rival", "move_rival", "charge_fee"]`,
		`on.rival_stuck = ["require rival", "charge_fee", "move_rival"]`, 1, "rival_moved"},
	{"a RECOVER that only one turns down", "",
		`on.recover = ["require recover || menu_open", "stage_fee", "new_revision", "move_to_landing"]`, 2, "teleported"},
	{"a result with no pawn", `on.recover = ["require !has_pawn", "move_to_landing"]` + "\nassume.late_recovery = true",
		`on.recover = []` + "\nassume.late_recovery = true", 2, "in_flight"},
}

func TestTheShortestDifferenceIsFoundInEitherDirection(t *testing.T) {
	for _, c := range differing {
		t.Run(c.name, func(t *testing.T) {
			a, b := edited(t, c.base), edited(t, c.candidate)
			for _, order := range [][2]*policy.Policy{{a, b}, {b, a}} {
				got := compareIn(t, race.Name, order[0], order[1], explore.Options{MaxDepth: 5})
				if got.Verdict != Different {
					t.Fatalf("the verdict is %v", got.Verdict)
				}
				if len(got.Trace.Steps) != c.steps || !strings.Contains(got.Trace.Summary, c.field+" is ") {
					t.Errorf("got %v: %s\nwant %s to differ in %d steps", got.Trace.Actions(), got.Trace.Summary, c.field, c.steps)
				}
				mustReplay(t, got.Trace)
			}
			plain, err := pairRace(a, b, true).compare(t.Context(), explore.Options{MaxDepth: 5})
			if err != nil || plain.Verdict != Different || len(plain.Trace.Steps) != c.steps {
				t.Errorf("with no reduction: %+v, %v", plain, err)
			}
		})
	}
}

// mustReplay plays a trace on the ordinary model that its origin describes.
func mustReplay(t *testing.T, trace *traces.Trace) {
	t.Helper()
	p, err := models.Load(*trace.Origin)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := traces.Record(race.New(p, race.Options{}).Machine(), trace.Init, trace.Actions(), nil, traces.Run); err != nil {
		t.Error(err)
	}
}

func TestOtherBeliefsWithTheSameBehaviourAreAlike(t *testing.T) {
	for name, edit := range map[string]string{
		"another latch": `
			latches = ["manual"]
			gates.inactive = "world_paused || menu_open || focus || pause || (manual && !manual)"
			on.focus_gained = ["set manual"]`,
		"a handle that is never used": `on.placement_result = ["require current_attempt && guard_awaiting", "acknowledge", "bind_moved_pawn"]`,
		"a redundant check":           `teleport.checks = ["engine", "position", "heading", "tilt", "physics", "motion"]`,
	} {
		t.Run(name, func(t *testing.T) {
			small := []string{"pawns=1", "callbacks=1"}
			if got := compareIn(t, race.Name, edited(t, "", small...), edited(t, edit, small...), explore.Options{}); got.Verdict != Alike || got.Trace != nil {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestBothRunInTheCandidatesWorld(t *testing.T) {
	narrow := edited(t, untagged, "late_placement=false", "pawns=1")
	if got := compareIn(t, race.Name, edited(t, ""), narrow, explore.Options{}); got.Verdict != Alike {
		t.Errorf("with no late results, a tag changes %v", got.Differences)
	}
	if got := compareIn(t, race.Name, narrow, edited(t, ""), explore.Options{}); got.Verdict != Different {
		t.Errorf("with late results the verdict is %v", got.Verdict)
	}
}

func TestALimitLeavesItUndecided(t *testing.T) {
	base, candidate := edited(t, ""), edited(t, untagged)
	if got := compareIn(t, race.Name, base, candidate, explore.Options{MaxDepth: 2}); got.Verdict != Undecided || got.Reason == "" {
		t.Errorf("got %+v", got)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if r, err := Compare(ctx, base, candidate, Options{}); err != nil || r.Verdict != Undecided {
		t.Errorf("after an interrupt: %+v, %v", r, err)
	}
}

func TestAnUnknownModelIsAnError(t *testing.T) {
	p := edited(t, "")
	if _, err := Compare(t.Context(), p, p, Options{Models: []string{"rase"}}); err == nil || !strings.Contains(err.Error(), "race") {
		t.Errorf("got %v", err)
	}
}

func TestTheBrakesAreComparedToo(t *testing.T) {
	for edit, want := range map[string]string{
		`heat.cooling = 0.0401`:                                  "heat_level is ",
		`speed.simulation_reverse_cm_s = 999`:                    "forward_cm_s is ",
		`gates.heat_warning = "heat_sampled && heat_high"`:       "compact_heat_warning is true",
		`on.focus_gained = ["run suspend_brakes"]`:               "rival_heat_sampled is true",
		`on.suspend_brakes = ["clear_estimate", "suspend_heat"]`: "",
		untagged: "", // who may race is the other model's to compare
	} {
		got := compareIn(t, "braking", edited(t, ""), edited(t, edit), explore.Options{})
		if want == "" && got.Verdict != Alike || want != "" && (got.Verdict != Different || !strings.Contains(got.Trace.Summary, want)) {
			t.Errorf("%s: got %v with %v, want %q", edit, got.Verdict, got.Differences, want)
		}
	}
}

// Each policy has a handle of its own, so one event can stand in two ways to the two.
func TestHandlesThatNameDifferentPawnsAreToldApart(t *testing.T) {
	const address = `
		latches = ["seen"]
		assume = { pawns = 1, callbacks = 1 }
		on.placement_result = ["require current_attempt && guard_awaiting", "acknowledge", "bind_moved_pawn", "clear seen"]
		on.pawn_changed = [%s"set seen if has_pawn && !same_address && guard_rejected"]`
	const rebinding = `
		on.focus_gained = ["bind_possessed_pawn if guard_initial"]
		on.rival_stuck = [%s]
		on.pawn_changed = ["suspend_rival_heat if guard_initial && same_pawn"]
		on.focus_lost = []`
	for _, c := range []struct{ model, policy, edit string }{
		{race.Name, address, `"neutralise if seen && same_address && guard_rejected", `},
		{"braking", rebinding, `"bind_possessed_pawn if guard_initial && has_pawn && !same_pawn && same_address"`},
	} {
		with, without := edited(t, fmt.Sprintf(c.policy, c.edit)), edited(t, fmt.Sprintf(c.policy, ""))
		for _, order := range [][2]*policy.Policy{{with, without}, {without, with}, {with, with}} {
			want := Different
			if order[0] == order[1] {
				want = Alike
			}
			if got := compareIn(t, c.model, order[0], order[1], explore.Options{}); got.Verdict != want {
				t.Errorf("%s: got %v, want %v", c.model, got.Verdict, want)
			}
		}
	}
}

func TestAMenuThatOnlyOneClosesIsLeftToTheRace(t *testing.T) {
	const policy = `on.menu_closed = [%s"set pause", "run suspend_brakes"]`
	closed, open := edited(t, fmt.Sprintf(policy, `"close_menu", `)), edited(t, fmt.Sprintf(policy, ""))
	if got := compareIn(t, "braking", closed, open, explore.Options{}); got.Verdict != Alike {
		t.Errorf("got %+v", got)
	}
}
