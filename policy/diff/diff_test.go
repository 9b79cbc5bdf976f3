package diff_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/diff"
)

func edited(t *testing.T, lines string) *policy.Policy {
	t.Helper()
	p, err := policy.LoadWith(func(string) (string, error) { return "extends = \"latebrake\"\n" + lines, nil }, "edit.toml")
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestARefactoringIsNoEditAndKeepsTheDigest(t *testing.T) {
	base := edited(t, "")
	want, _ := diff.Digest(base)
	for name, lines := range map[string]string{
		"De Morgan":            `gates.inactive = "!(!world_paused and !menu_open and !focus and !pause)"`,
		"a function spelt out": `gates.placement = "guard_initial or (guard_verified and same_pawn)"`,
		"a new helper":         "gates.over = \"finished\"\ngates.racing = \"circuit_ready && driver && !inactive && !over\"",
		"a split handler":      "on.hold = [\"set pause\", \"new_epoch\"]\non.pause = [\"run hold\", \"pause_world\"]",
		"require as if":        `on.recovery_result = ["commit_staged if verified"]`,
		"two requires":         `on.placement_result = ["require guard_awaiting", "require current_attempt", "acknowledge", "bind_moved_pawn if verified"]`,
		"5 for 5.0":            `recovery.fee_s = 5`,
		"a promise restated":   `promises.fee_s = 5`,
		"checks reordered":     `teleport.checks = ["motion", "finite_motion", "physics", "tilt", "heading", "position", "finite_pose", "engine"]`,
	} {
		p := edited(t, lines)
		c := diff.Compare(base, p)
		if got, _ := diff.Digest(p); got != want || len(c.Edits())+len(c.Weakenings()) > 0 {
			t.Errorf("%s: same digest %t, edits %+v", name, got == want, c.Edits())
		}
	}
}

func TestEditsSayWhatTheyMean(t *testing.T) {
	for lines, want := range map[string]string{
		`gates.restart_warning = "!placement && circuit_ready && !finished"`: "Gate restart_warning allows less. newly denied: ",
		`gates.estimate_readout = "estimate_live"`:                           "Gate estimate_readout allows more. newly allowed: estimate_live && compact_hud",
		`on.drive_denied = ["run suspend_brakes"]`:                           `On drive_denied, "neutralise" is dropped.`,
		`on.pawn_changed = ["run suspend_brakes", "forget_pawn"]`:            `On pawn_changed, "forget_pawn" is added after "clear_estimate".`,
		`on.recovery_result = ["commit_staged", "require verified"]`:         `moves`,
		`teleport.position_cm = 6`:                                           "teleport.position_cm goes from 5 to 6.",
	} {
		edits := diff.Compare(edited(t, ""), edited(t, lines)).Edits()
		if len(edits) != 1 || edits[0].At == nil || edits[0].At.File != "edit.toml" ||
			!strings.Contains(edits[0].Message+" "+strings.Join(edits[0].Details, " "), want) {
			t.Errorf("%s gives %+v, want %q", lines, edits, want)
		}
	}
}

func TestEveryWayToWeakenTheCheckIsSeen(t *testing.T) {
	const (
		own    = "invariants.mine = \"!(fee_charged && in_menu)\"\n"
		helper = "invariants.mine = \"!(fee_charged && hidden)\"\n"
		latch  = "latches = [\"photo\"]\ninvariants.mine = \"!(photo && clock)\"\n"
	)
	for _, c := range []struct {
		name, base, candidate string
		want                  []string
	}{
		{"fewer pawns", "", "assume.pawns = 1", []string{"assume.pawns"}},
		{"no late results", "", "assume.late_placement = false", []string{"assume.late_placement"}},
		{"a wider world", "", "assume.pawns = 3\nassume.late_recovery = true", nil},
		{"a promise", "", "promises.position_cm = 4", []string{"promises.position_cm"}},
		{"a promise taken back", "promises.heat_gain = 1", "", []string{"promises.heat_gain"}},
		{"a new invariant", "", own, nil},
		{"an invariant removed", own, "", []string{"invariants.mine"}},
		{"an invariant edited", own, `invariants.mine = "true"`, []string{"invariants.mine"}},
		{"an invariant reworded", own, `invariants.mine = "not in_menu or not fee_charged"`, nil},
		{"its helper emptied", helper + `gates.hidden = "menu_open"`, helper + `gates.hidden = "false"`, []string{"invariants.mine"}},
		{"its helper widened", helper + `gates.hidden = "menu_open"`, helper + `gates.hidden = "menu_open || focus"`, nil},
		{"its latch never set", latch + `on.focus_gained = ["set photo"]`, latch + `on.focus_gained = ["clear photo"]`, []string{"invariants.mine"}},
		{"a waiver", "", `waivers."heat.gain: raise" = "why not"`, []string{"waivers.heat.gain: raise"}},
	} {
		var got []string
		for _, w := range diff.Compare(edited(t, c.base), edited(t, c.candidate)).Weakenings() {
			got = append(got, w.Subject)
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
}

func TestEachEditOfAPatchAppliesAlone(t *testing.T) {
	base := edited(t, "")
	alone := []string{`recovery.fee_s = 4`, `on.drive_denied = ["neutralise"]`, `on.drive_denied = ["run suspend_brakes", "neutralise", "new_epoch"]`}
	patch := diff.Compare(base, edited(t, alone[0]+"\n"+`on.drive_denied = ["neutralise", "new_epoch"]`)).Patch()
	if len(patch.Edits) != len(alone) {
		t.Fatalf("got %+v", patch.Edits)
	}
	for i, lines := range alone {
		p, err := patch.Apply([]int{i})
		if err != nil {
			t.Fatal(err)
		}
		if edits := diff.Compare(edited(t, lines), p).Edits(); len(edits) > 0 {
			t.Errorf("edit %d is not %s: %+v", i, lines, edits)
		}
	}
}

// An invariant whose meaning is too large to work out has its digest taken from another
// condition. Stored proofs need that limit to fall where it always has.
func TestADigestNearTheLimitIsKept(t *testing.T) {
	_, parts := diff.Digest(edited(t, `
		latches = ["l00", "l01", "l02", "l03", "l04", "l05", "l06", "l07", "l08", "l09", "l10", "l11", "l12", "l13"]
		invariants.i = """l09 && placed || l00 && interrupted || l10 && restarted || l01 && ticked || l04 && focused ||
			l05 && race_over || focus && teleported || l07 && car_moved || l12 && scored || l02 && clock_ran ||
			has_pawn && may_race || l03 && in_menu || world_paused && motor_drove || pause && held || !l13"""`))
	if got, want := parts["invariants.i"], "de563c6093d2fa3c64b8a2cdb17884a654ddcf521ec4432107d86d3309b1adde"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
