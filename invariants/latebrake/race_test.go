package latebrake_test

import (
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/testkit/tooltest"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/invariants/latebrake"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
)

// edited loads the default policy with the given lines on top of it.
func edited(t testing.TB, lines string, assume ...string) *policy.Policy {
	t.Helper()
	p, err := policy.LoadWith(func(path string) (string, error) {
		if path != "edit.toml" {
			return "", fs.ErrNotExist
		}
		return "extends = \"latebrake\"\n" + lines, nil
	}, "edit.toml", assume...)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func builtin(t testing.TB, name string, assume ...string) *policy.Policy {
	t.Helper()
	p, err := policy.Load(name, assume...)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// counterexample returns the shortest run that breaks one property, as action
// names with spaces between them.
func counterexample(t *testing.T, p *policy.Policy, property string, workers int) string {
	t.Helper()
	props := slices.DeleteFunc(latebrake.Race(p), func(prop invariants.Property[race.State]) bool { return prop.Info().Name != property })
	r, err := explore.Check(t.Context(), race.New(p, race.Options{}).Machine(), props, explore.Options{FailFast: true, Workers: workers})
	if err != nil || len(r.Properties) != 1 {
		t.Fatalf("checking %s: %v, with %d properties", property, err, len(props))
	}
	if got := r.Properties[0]; got.Verdict != invariants.Violated {
		t.Fatalf("%s is %v, want violated", property, got.Verdict)
	}
	return strings.Join(r.Properties[0].Trace.Actions(), " ")
}

func mustProve(t *testing.T, p *policy.Policy) {
	t.Helper()
	r, err := explore.Check(t.Context(), race.New(p, race.Options{}).Machine(), latebrake.Race(p), explore.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, o := range r.Properties {
		if o.Verdict != invariants.Proved {
			t.Errorf("%s is %v (%s)", o.Name, o.Verdict, o.Reason)
		}
	}
	if !r.Complete || len(r.Unfired) > 0 && p.Name == policy.Default {
		t.Errorf("complete = %v, actions that never fired: %v", r.Complete, r.Unfired)
	}
}

// small is the least world that still has late results and a second pawn.
var small = []string{"callbacks=1"}

func TestSoundPoliciesAreProved(t *testing.T) {
	tooltest.Long(t)
	for _, b := range policy.Builtins() {
		if p := builtin(t, b.Name); !b.Fault && p.Features == nil { // package source checks the others, in parts
			if b.Name != policy.Default && !tooltest.Soaking() {
				p = builtin(t, b.Name, small...)
			}
			t.Run(b.Name, func(t *testing.T) { mustProve(t, p) })
		}
	}
}

func TestEachFaultHasOneShortestTraceForAnyNumberOfWorkers(t *testing.T) {
	for _, c := range []struct{ fault, property, trace string }{
		{"fee-before-move", "no-fee-without-teleport", "recover(refused)"},
		{"shallow-verifier", "no-fee-without-teleport", "recover(upside_down)"},
		{"unchecked-restart", "no-race-without-placement", "restart(refused) tick"},
		{"recover-on-physics-only", "no-recovery-without-authority", "restart(refused) recover(landed)"},
		{"drive-omits-placement", "no-race-without-placement", "restart(refused) tick"},
		{"any-pawn", "authority-stays-with-pawn", "restart(landed) spawn(B) possess(B) tick"},
		{"raw-address", "authority-stays-with-pawn", "restart(landed) destroy(A) spawn(A,same_address) possess(A) tick"},
		{"untagged-callback", "stale-callback-ignored", "restart(landed,late) restart(landed,late) deliver(stale1)"},
		{"resume-clears-rejection", "latch-survives-resume", "restart(refused) pause pause"},
		{"revision-after-move", "no-checkpoint-splice", "tick recover(refused) cross"},
		{"no-pause-latch", "frozen-while-suspended", "pause(refused) tick"},
		{"staged-copy-late", "clock-loses-no-time", "recover(landed,late) tick deliver(recovery)"},
		{"unguarded-late-recovery", "no-recovery-without-authority", "recover(landed,late) recover(landed)"},
		{"unguarded-late-recovery", "fee-exactly-once", "recover(landed,late) tick finish"},
		{"deny-all", "authority-is-granted", "tick"},
	} {
		t.Run(c.fault, func(t *testing.T) {
			for _, workers := range []int{1, 2, 8} {
				if got := counterexample(t, builtin(t, c.fault), c.property, workers); got != c.trace {
					t.Errorf("%d workers: got %q, want %q", workers, got, c.trace)
				}
			}
		})
	}
}

func TestAStaleSuccessAnswersANewerRestartWithoutTags(t *testing.T) {
	got := counterexample(t, builtin(t, "v0.5.52", "late_placement=true"), "no-race-without-placement", 0)
	if want := "restart(landed,late) restart(refused,late) deliver(stale1) tick"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// The obvious cure for the late staged copy, charging on delivery, is not one:
// by then the clock may stand where rounding refuses the fee.
func TestChargingOnDeliveryCanLoseTheFee(t *testing.T) {
	d := builtin(t, "deferred-recovery").Document
	entry, _ := edited(t, `on.recovery_result = ["require current_attempt", "new_recovery_tag", "charge_fee if verified"]`).Find("on.recovery_result")
	p, err := policy.Compile(d.With(entry))
	if err != nil {
		t.Fatal(err)
	}
	if got, want := counterexample(t, p, "fee-exactly-once", 0), "recover(landed,late) deliver(recovery,rounding)"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

type editCase struct{ name, edit, property, trace string }

func checkEdits(t *testing.T, cases []editCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			if diff := cmp.Diff(c.trace, counterexample(t, edited(t, c.edit), c.property, 0)); diff != "" {
				t.Errorf("trace (-want +got):\n%s", diff)
			}
		})
	}
}

// Each defect that the game once had, as the policy that it had then.
func TestPastDefectsAreCaught(t *testing.T) {
	checkEdits(t, []editCase{
		{"race resumes behind the menu", `
			gates.inactive = "world_paused || focus || pause"
			on.pause_key = ["switch_to resume if inactive", "run pause"]`,
			"frozen-while-suspended", "open_menu(refused) tick"},
		{"pause key unpauses behind the menu", `
			gates.inactive = "world_paused || focus || pause"
			on.pause_key = ["switch_to resume if inactive", "run pause"]
			invariants.no-clock-once-paused-in-menu = "!(menu_open && asked_unpause && clock)"`,
			"no-clock-once-paused-in-menu", "open_menu pause"},
		{"teleport scores a gate", `gates.checkpoint = "racing && sample_same_pawn && sample_same_epoch"`,
			"no-checkpoint-splice", "tick recover(landed) cross"},
		{"pawn swap scores a gate", `gates.checkpoint = "racing && sample_same_revision && sample_same_epoch"`,
			"no-checkpoint-splice", "tick spawn(B) possess(B) cross"},
		{"splice across a pause", `gates.checkpoint = "racing && sample_same_pawn && sample_same_revision"`,
			"no-checkpoint-splice", "tick pause pause cross"},
		{"rival drives a finished race", `gates.rival = "circuit_ready && driver && !inactive"`,
			"frozen-while-suspended", "tick finish tick"},
		{"rival drives without a healthy player", `gates.rival = "circuit_ready && !inactive && !finished"`,
			"no-race-without-driver", "restart(physics_lost) tick"},
		{"RECOVER while the race is stopped", `gates.recover = "has_pawn && !finished"`,
			"no-recovery-without-authority", "recover(landed)"},
		{"RECOVER in the menu", `gates.recover = "circuit_ready && driver && !finished && !world_paused && !pause && !focus"`,
			"no-recovery-without-authority", "open_menu(refused) recover(landed)"},
		{"race runs in the background", `on.focus_lost = []`,
			"frozen-while-suspended", "lose_focus tick"},
		{"motor trusts the engine on lost focus", `gates.motor = "chassis_ready && drive(true, circuit_ready, menu_open, world_paused || pause, false, finished, placement)"`,
			"frozen-while-suspended", "lose_focus(refused) tick"},
		{"motor trusts the engine in the menu", `gates.motor = "chassis_ready && drive(true, true, false, world_paused || pause, focus, false, placement)"`,
			"frozen-while-suspended", "open_menu(refused) tick"},
		{"a denied car keeps its momentum", `on.drive_denied = []`,
			"frozen-while-suspended", "pause(refused) tick"},
		{"refused manual pause is forgotten", `on.pause = ["new_epoch", "pause_world"]`,
			"frozen-while-suspended", "pause(refused) tick"},
	})
}

// Edits that no built-in fault shows, among them one for each remaining property.
func TestOtherMistakesAreCaught(t *testing.T) {
	checkEdits(t, []editCase{
		{"fee twice", `on.recovery_result = ["require verified", "commit_staged", "charge_fee"]`, "fee-exactly-once", "recover(landed)"},
		{"fee a little high", `recovery.fee_s = 5.000000000001`, "fee-exactly-once", "recover(landed)"},
		{"a stale result pays", `on.placement_result = ["charge_fee if !current_attempt"]`, "fee-exactly-once", "restart(landed,late) restart(landed) deliver(stale1)"},
		{"rival pays", `on.rival_stuck = ["require rival", "move_rival", "charge_fee"]`, "fee-exactly-once", "recover_rival"},
		{"moves though the fee is refused", `
			on.recover = ["require recover", "new_revision", "move_to_landing"]
			on.recovery_result = ["charge_fee if verified"]`, "no-recovery-without-authority", "recover(landed,counter_full)"},
		{"one step too lax", `teleport.position_cm = 5.000000000000001`, "no-fee-without-teleport", "recover(position_past_bound)"},
		{"one step too strict", `teleport.tilt_deg = 1.9999999999999998`, "fee-exactly-once", "recover(pitch_at_bound)"},
		{"regained focus resumes", `on.focus_gained = ["clear focus", "unpause_world"]`, "frozen-while-suspended", "lose_focus gain_focus tick"},
		{"possession binds", `on.pawn_changed = ["bind_possessed_pawn"]`, "authority-stays-with-pawn", "restart(landed) spawn(B) possess(B) tick"},
		{"possession unbinds", `on.pawn_changed = ["forget_pawn"]`, "authority-is-granted", "restart(landed) unpossess possess(A) tick"},
		{"result binds the wrong pawn", `on.placement_result = ["require current_attempt && guard_awaiting", "acknowledge", "bind_possessed_pawn"]`,
			"authority-stays-with-pawn", "restart(landed,late) spawn(B) possess(B) deliver(latest) tick"},
		{"no warning", `gates.restart_warning = "false"`, "warning-matches-denial", "restart(refused)"},
		{"rival left behind", `on.restart = ["require career_saved", "request_placement", "reset_race", "move_to_grid"]`, "restart-starts-afresh", "restart(landed)"},
		{"restart despite a failed save", `on.restart = ["request_placement", "reset_race", "move_to_grid", "move_rival"]`, "restart-starts-afresh", "tick finish restart(save_failed)"},
		{"menu does not pause", `on.menu_opened = ["open_menu", "new_epoch"]`, "engine-follows-pause", "open_menu"},
		{"a latch that nothing clears", `
			latches = ["stuck"]
			gates.inactive = "world_paused || menu_open || focus || pause || stuck"
			on.focus_gained = ["set stuck"]`, "can-always-race", "gain_focus"},
		{"result never taken", `on.placement_result = []`, "restart-is-answered", "restart(landed)"},
		{"own invariant of a state", `invariants.menu-pauses = "!menu_open || world_paused"`, "menu-pauses", "open_menu(refused)"},
		{"own invariant of the first state", `invariants.ready = "circuit_ready"`, "ready", ""},
	})
}

// Each of these needs an event or a value that a model could easily leave out.
func TestRareRunsAreNotLost(t *testing.T) {
	const lateCommit = `
		assume = { late_recovery = true, callbacks = 1 }
		latches = ["old"]
		on.recover = ["require recover", "stage_fee", "move_to_landing"]
		on.recovery_result = ["commit_staged if old"]
		on.focus_gained = ["reset_race", "set old"]
		`
	checkEdits(t, []editCase{
		{"the rival's recovery stops the player", `on.rival_stuck = ["require rival", "suspend_rival_heat", "move_rival", "neutralise"]`,
			"authority-is-granted", "recover_rival"},
		{"a refused RECOVER stops the player", `on.recover = ["require recover", "neutralise", "stage_fee", "new_revision", "move_to_landing"]`,
			"authority-is-granted", "recover(landed,counter_full)"},
		{"only an invariant sees a broken pawn possessed", `
			on.pawn_changed = []
			invariants.healthy = "before(has_pawn) || !has_pawn || chassis_ready"`, "healthy", "unpossess possess(A,broken)"},
		{"the live race overtakes a copy", lateCommit + `invariants.kept = "!time_lost || race_reset"`,
			"kept", "recover(landed,late) gain_focus tick deliver(recovery)"},
		{"a second fee is refused where the first was not", `
			latches = ["stuck"]
			on.recovery_result = ["require verified", "commit_staged", "set stuck", "stage_fee", "clear stuck"]
			invariants.free = "!stuck"`, "free", "recover(landed,counter_full2)"},
		{"an address comes back after another", `
			assume.pawns = 1
			latches = ["other"]
			on.pawn_changed = ["set other if has_pawn && guard_verified && !same_address"]
			on.reset_brakes = ["clear other"]
			invariants.never-back = "!(other && same_address && !same_pawn)"`,
			"never-back", "restart(landed) destroy(A) spawn(A) possess(A) destroy(A) spawn(A,placed_address) possess(A)"},
		{"a refused move breaks the physics", `invariants.unharmed = "!teleported || car_moved || chassis_ready || !before(chassis_ready)"`,
			"unharmed", "restart(refused_physics_lost)"},
		{"focus is regained twice", `
			latches = ["once", "twice"]
			on.focus_lost = ["clear once"]
			on.focus_gained = ["set twice if once", "set once"]
			invariants.single = "!twice"`, "single", "gain_focus gain_focus"},
		{"the brakes are reset before the save", `on.restart = ["run reset_brakes", "require career_saved", "request_placement", "reset_race", "move_to_grid", "move_rival"]`,
			"restart-starts-afresh", "tick finish restart(save_failed)"},
	})
}

func TestHarmlessEditsAreProved(t *testing.T) {
	for name, edit := range map[string]string{
		"gates spelt out": `
			gates.placement = "guard_initial or (guard_verified and same_pawn)"
			gates.motor = "racing"`,
		"a stale result drops a dead handle": `
			on.placement_result = ["forget_pawn if has_pawn && !same_pawn", "require current_attempt && guard_awaiting", "acknowledge", "bind_moved_pawn if verified"]
			invariants.reads-addresses = "same_address || !same_pawn"`,
		"another fee, promised": "recovery.fee_s = 4.3\npromises.fee_s = 4.3",
		"true invariants": `
			invariants.fee-needs-authority = "!fee_charged || before(may_race)"
			invariants.verified-means-restarted = "!guard_verified || restarted"`,
	} {
		world := small
		if strings.Contains(name, "dead handle") { // with a second pawn, it could be a living one
			world = []string{"pawns=1"}
		}
		t.Run(name, func(t *testing.T) { mustProve(t, edited(t, edit, world...)) })
	}
}
