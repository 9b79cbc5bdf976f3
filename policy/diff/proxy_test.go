package diff_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/testkit/tooltest"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/diff"
)

const maySample = "gates.may_sample = \"circuit_ready && chassis_ready && !inactive\"\n"

func TestAnInvariantIsHollowedOutByMeaning(t *testing.T) {
	tooltest.Long(t)
	const (
		helper    = maySample + "invariants.mine = \"!(may_sample && in_menu)\"\n"
		viaHelper = `gates.sample = "may_sample"`
		mirror    = "invariants.mine = \"!in_menu || menu_open\"\n"
		mayPay    = "gates.may_pay = \"racing\"\n"
		onOutput  = "invariants.mine = \"!(recover && held)\"\n"
		rest      = `"stage_fee", "new_revision", "run suspend_brakes", "move_to_landing"]`
		photo     = "latches = [\"photo\", \"decoy\"]\ninvariants.mine = \"!held || photo\"\non.pause = [\"set pause\", \"set photo\", \"new_epoch\", \"pause_world\"]\n"
	)
	for i, c := range []struct {
		name, shared, base, candidate string
		says                          string // nothing for a change that is allowed
	}{
		{"widened beside the helper", helper, viaHelper, `gates.sample = "may_sample || chassis_ready"`, "the gate sample can be true"},
		{"the same truth table", helper, viaHelper, `gates.sample = "chassis_ready"`, "the gate sample can be true"},
		{"the helper named to no effect", helper, viaHelper, `gates.sample = "may_sample ? true : !circuit_ready"`, "the gate sample can be true"},
		{"the helper turned round", helper, viaHelper, `gates.sample = "!may_sample"`, "the gate sample can be true"},
		{"widened past its other term", helper, `gates.sample = "may_sample && !finished"`, `gates.sample = "may_sample || finished"`, "sample can be true"},
		{"a way round made wider", helper, `gates.sample = "may_sample || finished"`, `gates.sample = "may_sample || finished || focus"`, "sample can be true"},
		{"written out by an earlier change", helper, "", `gates.sample = "chassis_ready"`, "speaks of may_sample"},
		{"written out in the invariant too", "invariants.mine = \"!(in_menu && !menu_open && !world_paused && !pause && !focus)\"\n", "", `gates.sample = "chassis_ready"`, "sample can be true"},
		{"true by its helper's definition", maySample + "invariants.mine = \"!(may_sample && menu_open)\"\n", viaHelper, `gates.sample = "may_sample || chassis_ready"`, "sample can be true"},
		{"through another helper", helper + "gates.bad = \"may_sample && in_menu\"\n", "gates.mid = \"may_sample\"\ngates.sample = \"mid\"", "gates.mid = \"may_sample || focus\"\ngates.sample = \"mid\"", "sample can be true"},
		{"beside a claim on an effect", maySample + "invariants.mine = \"!(in_menu && (may_sample || fee_charged))\"\n", viaHelper, `gates.sample = "may_sample || focus"`, "sample can be true"},
		{"of the earlier state", maySample + "invariants.mine = \"!before(may_sample && in_menu)\"\n", viaHelper, `gates.sample = "may_sample || focus"`, "sample can be true"},
		{"what is owed, narrowed", maySample + "invariants.mine = \"!must_race || may_sample\"\n", viaHelper, `gates.sample = "may_sample && guard_initial"`, "sample can be false"},
		{"a step's condition", mayPay + "invariants.mine = \"!(may_pay && held)\"\n", `on.recover = ["require may_pay", ` + rest, `on.recover = ["require may_pay || pause", ` + rest, "recover can run"},
		{"a gate of the game, widened in a handler", onOutput, "", `on.recover = ["require recover || pause", ` + rest, "recover can run"},
		{"a step before its require", onOutput, "", `on.recover = ["stage_fee", "require recover", "new_revision", "run suspend_brakes", "move_to_landing"]`, `recover can run "stage_fee"`},
		{"another step before its require", onOutput, "", `on.recover = ["charge_fee", "require recover", "new_revision", "run suspend_brakes", "move_to_landing"]`, "recover can run a step"},
		{"a require made true first", onOutput, "", `on.recover = ["clear pause", "clear focus", "require recover", ` + rest, "recover can run"},
		{"the step moved to another event", onOutput + "latches = [\"paid\"]\n", `on.focus_gained = ["run suspend_both_cars", "set paid if recover"]`, `on.pawn_changed = ["set paid"]`, `"set paid" can run`},
		{"a latch swapped for a decoy", photo, `gates.sample = "chassis_ready && !photo"`, `gates.sample = "chassis_ready && !(photo && decoy)"`, "speaks of photo"},
		{"a fact that steps write", "invariants.mine = \"!guard_verified || placed || !same_pawn\"\n", "", `gates.placement = "can_race(same_pawn) || guard_rejected && same_pawn"`, "speaks of guard_verified"},
		{"a fact that a step reads", mirror, `on.recover = ["require !menu_open", ` + rest, `on.recover = ["require !menu_open || focus", ` + rest, "speaks of menu_open"},
		{"the initial states let off", "", `invariants.mine = "!(clock && held)"`, `invariants.mine = "!(clock && held) || before(guard_initial && guard_verified)"`, "is edited"},

		{"written out", helper, viaHelper, `gates.sample = "!inactive && chassis_ready && circuit_ready"`, ""},
		{"the helper written in terms of the gate", "invariants.mine = \"!(may_sample && in_menu)\"\n", maySample + viaHelper, `gates.may_sample = "sample"`, ""},
		{"a step moved past a gate that reads its fact", mirror, "", `on.rival_stuck = ["suspend_rival_heat", "require rival", "move_rival"]`, ""},
		{"narrowed", helper, viaHelper, `gates.sample = "may_sample && !finished"`, ""},
		{"narrowed and written out", helper, viaHelper, `gates.sample = "!finished && !inactive && chassis_ready && circuit_ready"`, ""},
		{"widened within the helper", helper, `gates.sample = "may_sample && !finished"`, viaHelper, ""},
		{"a way round made narrower", helper, `gates.sample = "may_sample || finished"`, viaHelper, ""},
		{"another gate widened", helper, viaHelper, viaHelper + "\ngates.restart_warning = \"!placement\"", ""},
		{"another handler changed", helper, viaHelper, viaHelper + "\non.rival_stuck = [\"suspend_rival_heat\", \"require rival\", \"move_rival\"]", ""},
		{"the helper only describes the case", "invariants.mine = \"!(inactive && clock_ran)\"\n", "", `gates.sample = "chassis_ready && !finished"`, ""},
		{"the invariant names the gate itself", maySample + "invariants.mine = \"!sample || may_sample\"\n", viaHelper, `gates.sample = "may_sample || focus"`, ""},
		{"the gate that it is there to judge", onOutput, "", `gates.recover = "racing || finished"`, ""},
		{"an equal gate of the game", onOutput, "", `gates.rival = "chassis_ready"`, ""},
		{"a require made an if", onOutput, "", `on.recover = ["switch_to pay if racing && guard_initial"]` + "\non.pay = [" + rest, ""},
		{"a guarded step added", onOutput, "", `on.recover = ["require recover", "new_epoch", ` + rest, ""},
	} {
		const feature = "\nstate.laps = \"0..1\"\non.gate_scored = [\"laps = 1\"]"
		base, candidate := c.shared+c.base, c.shared+c.candidate
		pairs := map[string][2]*policy.Policy{"format 1": {edited(t, base), edited(t, candidate)}}
		if tooltest.Sampled(i, 2) {
			pairs["a feature added"] = [2]*policy.Policy{edited(t, base), layered(t, candidate+feature)}
		}
		if tooltest.Sampled(i+1, 2) {
			pairs["a feature removed"] = [2]*policy.Policy{layered(t, base+feature), edited(t, candidate)}
		}
		for sides, pair := range pairs {
			var got string
			for _, w := range diff.Compare(pair[0], pair[1]).Weakenings() {
				got += w.Subject + ": " + w.Message
			}
			if c.says == "" && got != "" || c.says != "" && (!strings.HasPrefix(got, "invariants.mine: ") || !strings.Contains(got, c.says)) {
				t.Errorf("%s, %s: got %q, want %q", c.name, sides, got, c.says)
			}
		}
	}
}

// The base's sample is its helper, so the invariant loses its hold exactly if the
// candidate's sample can be true where the helper is false.
func TestHollowingDependsOnlyOnTheTruthTable(t *testing.T) {
	tooltest.Long(t)
	const shared = "gates.helper = \"circuit_ready && !menu_open\"\ninvariants.mine = \"!(helper && in_menu)\"\n"
	names := []string{"circuit_ready", "menu_open", "finished", "helper"}
	tables := []uint8{0xAA, 0xCC, 0xF0, 0xAA &^ 0xCC}
	r := rand.New(rand.NewPCG(1, 2))
	var random func(depth int) (string, uint8)
	random = func(depth int) (string, uint8) {
		if depth == 0 {
			i := r.IntN(len(names))
			return names[i], tables[i]
		}
		a, ta := random(r.IntN(depth))
		b, tb := random(depth - 1)
		switch r.IntN(4) {
		case 0:
			return fmt.Sprintf("(%s || %s)", a, b), ta | tb
		case 1:
			return fmt.Sprintf("(%s && !%s)", a, b), ta &^ tb
		}
		return fmt.Sprintf("(%s && %s)", a, b), ta & tb
	}
	base, refused := edited(t, shared+`gates.sample = "helper"`), map[bool]int{}
	for range 150 {
		text, table := random(3)
		got := len(diff.Compare(base, edited(t, fmt.Sprintf("%sgates.sample = %q", shared, text))).Weakenings()) > 0
		refused[got]++
		if got != (table&^tables[3] != 0) {
			t.Errorf("sample = %s: refused is %t", text, got)
		}
	}
	if refused[true] < 20 || refused[false] < 20 {
		t.Errorf("too few of one answer: %v", refused)
	}
}
