package source

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/internal/testkit/tooltest"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/traces"
)

func compareIn(t *testing.T, model string, base, candidate Policy, o explore.Options) subject.Comparison {
	t.Helper()
	compared, err := candidate.Compare(t.Context(), base, model, o)
	if err != nil {
		t.Fatal(err)
	}
	if compared.Trace != nil {
		compared.Trace.Origin = candidate.Origin() // as the gate does
	}
	return compared
}

// The verdicts of a comparison.
const alike, different, undecided = invariants.Proved, invariants.Violated, invariants.Undecided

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
	tooltest.Long(t)
	for i, c := range differing {
		t.Run(c.name, func(t *testing.T) {
			a, b := loaded(t, c.base), loaded(t, c.candidate)
			for _, order := range [][2]Policy{{a, b}, {b, a}} {
				got := compareIn(t, race.Name, order[0], order[1], explore.Options{MaxDepth: 5})
				if got.Verdict != different {
					t.Fatalf("the verdict is %v", got.Verdict)
				}
				if len(got.Trace.Steps) != c.steps || !strings.Contains(got.Trace.Summary, c.field+" is ") {
					t.Errorf("got %v: %s\nwant %s to differ in %d steps", got.Trace.Actions(), got.Trace.Summary, c.field, c.steps)
				}
				mustReplay(t, got.Trace)
			}
			if c.steps > 3 && !tooltest.Sampled(i, 3) { // with no reduction, the fourth step is slow
				return
			}
			plain, err := pairRace(a.Policy, b.Policy, true).Compare(t.Context(), explore.Options{MaxDepth: 5})
			if err != nil || plain.Verdict != different || len(plain.Trace.Steps) != c.steps {
				t.Errorf("with no reduction: %+v, %v", plain, err)
			}
		})
	}
}

// mustReplay plays a trace on the ordinary model that its origin describes.
func mustReplay(t *testing.T, trace *traces.Trace) {
	t.Helper()
	p, err := Kind.Open(*trace.Origin)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := traces.Record(race.New(p.(Policy).Policy, race.Options{}).Machine(), trace.Init, trace.Actions(), nil, traces.Run); err != nil {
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
			if got := compareIn(t, race.Name, loaded(t, "", small...), loaded(t, edit, small...), explore.Options{}); got.Verdict != alike || got.Trace != nil {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestBothRunInTheCandidatesWorld(t *testing.T) {
	narrow := loaded(t, untagged, "late_placement=false", "pawns=1")
	if got := compareIn(t, race.Name, loaded(t, ""), narrow, explore.Options{}); got.Verdict != alike {
		t.Errorf("with no late results, a tag changes %v", got.Trace)
	}
	if got := compareIn(t, race.Name, narrow, loaded(t, ""), explore.Options{}); got.Verdict != different {
		t.Errorf("with late results the verdict is %v", got.Verdict)
	}
}

func TestALimitLeavesItUndecided(t *testing.T) {
	base, candidate := loaded(t, ""), loaded(t, untagged)
	if got := compareIn(t, race.Name, base, candidate, explore.Options{MaxDepth: 2}); got.Verdict != undecided || got.Stopped == "" {
		t.Errorf("got %+v", got)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if r, err := candidate.Compare(ctx, base, race.Name, explore.Options{}); err != nil || r.Verdict != undecided {
		t.Errorf("after an interrupt: %+v, %v", r, err)
	}
}

func TestAnUnknownModelIsAnError(t *testing.T) {
	p := loaded(t, "")
	if _, err := p.Compare(t.Context(), p, "rase", explore.Options{}); err == nil || !strings.Contains(err.Error(), "unknown model") {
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
		got := compareIn(t, "braking", loaded(t, ""), loaded(t, edit), explore.Options{})
		if want == "" && got.Verdict != alike || want != "" && (got.Verdict != different || !strings.Contains(got.Trace.Summary, want)) {
			t.Errorf("%s: got %v with %v, want %q", edit, got.Verdict, got.Trace, want)
		}
	}
}

// Each policy has a handle of its own, so one event can stand in two ways to the two.
func TestHandlesThatNameDifferentPawnsAreToldApart(t *testing.T) {
	tooltest.Long(t)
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
		with, without := loaded(t, fmt.Sprintf(c.policy, c.edit)), loaded(t, fmt.Sprintf(c.policy, ""))
		for _, order := range [][2]Policy{{with, without}, {without, with}, {with, with}} {
			want := different
			if order[0] == order[1] {
				want = alike
			}
			if got := compareIn(t, c.model, order[0], order[1], explore.Options{}); got.Verdict != want {
				t.Errorf("%s: got %v, want %v", c.model, got.Verdict, want)
			}
		}
	}
}

func TestAMenuThatOnlyOneClosesIsLeftToTheRace(t *testing.T) {
	const policy = `on.menu_closed = [%s"set pause", "run suspend_brakes"]`
	closed, open := loaded(t, fmt.Sprintf(policy, `"close_menu", `)), loaded(t, fmt.Sprintf(policy, ""))
	if got := compareIn(t, "braking", closed, open, explore.Options{}); got.Verdict != alike {
		t.Errorf("got %+v", got)
	}
}
