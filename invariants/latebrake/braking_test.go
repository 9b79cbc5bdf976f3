package latebrake_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/invariants/latebrake"
	"github.com/latebrake-tools/modelcheck/model/braking"
	"github.com/latebrake-tools/modelcheck/policy"
)

func checkBrakes(t *testing.T, p *policy.Policy, workers int) *explore.Result {
	t.Helper()
	r, err := explore.Check(t.Context(), braking.New(p, braking.Options{}).Machine(), latebrake.Braking(p), explore.Options{Workers: workers})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// brakeFault returns the shortest run that breaks a property of the brakes.
func brakeFault(t *testing.T, p *policy.Policy, property string, workers int) string {
	t.Helper()
	all := checkBrakes(t, p, workers).Properties
	got := all[slices.IndexFunc(all, func(o explore.Outcome) bool { return o.Name == property })]
	if got.Verdict != invariants.Violated {
		t.Fatalf("%s is %v, want violated", property, got.Verdict)
	}
	return strings.Join(got.Trace.Actions(), " ")
}

func TestWiringIsProvedAndNumbersAreOnlyTested(t *testing.T) {
	numbers := []string{
		"brake-fade-bounded", "invalid-frame-is-neutral", "handbrake-is-independent", "reverse-is-capped",
		"speed-caps-are-exact", "heat-follows-its-curve", "estimate-keeps-its-limits",
	}
	for _, name := range []string{"latebrake", "v0.5.52", "deferred-recovery"} {
		for _, o := range checkBrakes(t, builtin(t, name), 0).Properties {
			want := invariants.Proved
			if slices.Contains(numbers, o.Name) {
				want = invariants.Tested
			}
			if o.Verdict != want {
				t.Errorf("%s: %s is %v, want %v", name, o.Name, o.Verdict, want)
			}
		}
	}
}

func TestWiringIsNotProvedForOtherNumbersThanThePromised(t *testing.T) {
	for _, o := range checkBrakes(t, edited(t, "heat.warn_at = 0.25"), 0).Properties {
		if o.Verdict == invariants.Proved && !o.Kind.IsWitness() {
			t.Errorf("%s is proved", o.Name)
		}
	}
}

func TestEachBrakeFaultHasOneShortestTrace(t *testing.T) {
	for _, c := range []struct{ fault, property, trace string }{
		{"estimate-survives-pause", "no-stale-estimate", "frame(service,slowing=1000,frames=4) pause"},
		{"heat-survives-restart", "heat-kept-until-restart", "frame(service,heat=1,speed=5000) restart(landed)"},
		{"deep-fade", "brake-fade-bounded", "frame(service,heat=1,speed=5000)"},
		{"fast-reverse", "reverse-is-capped", "frame(speed=-2700)"},
	} {
		for _, workers := range []int{1, 2, 8} {
			if got := brakeFault(t, builtin(t, c.fault), c.property, workers); got != c.trace {
				t.Errorf("%s on %d workers: got %q, want %q", c.fault, workers, got, c.trace)
			}
		}
	}
}

func TestOtherBrakeMistakesAreCaught(t *testing.T) {
	for _, c := range []struct{ edit, property, lastEvent string }{
		{`on.focus_lost = ["require !focus && !menu_open && !finished", "set focus", "new_epoch", "pause_world"]`, "no-stale-estimate", "lose_focus"},
		{`on.menu_opened = ["open_menu", "new_epoch", "pause_world"]`, "no-stale-estimate", "open_menu"},
		{`on.recover = ["require recover", "stage_fee", "new_revision", "move_to_landing"]`, "no-stale-estimate", "recover"},
		{`on.drive_denied = ["neutralise"]`, "no-stale-estimate", "frame"},
		{`gates.estimate_readout = "estimate_live"`, "no-stale-estimate", "frame"},
		{`estimate.min_pairs = 2`, "no-stale-estimate", "frame"},
		{`estimate.max_distance_m = 2001`, "no-stale-estimate", "frame"},
		{`on.suspend_brakes = ["reset_heat", "clear_estimate"]`, "heat-kept-until-restart", "recover"},
		{`on.reset_brakes = ["reset_heat", "clear_estimate", "suspend_rival_heat"]`, "heat-kept-until-restart", "restart"},
		{"heat.cooling = 0\nheat.airflow = 0", "heat-kept-until-restart", "frame"},
		{`on.suspend_brakes = ["clear_estimate"]`, "heat-is-suspended", "re"},
		{`heat.fade_above = 0.61`, "brake-fade-bounded", "frame"},
		{`heat.max_frame_s = 0.11`, "invalid-frame-is-neutral", "frame"},
		{`heat.handbrake_rate = 4.1`, "handbrake-is-independent", "frame"},
		{`on.car_driven = ["sample_heat", "sample_estimate", "cap_speed"]`, "reverse-is-capped", "frame"},
		{`on.car_driven = ["sample_heat", "sample_estimate", "limit_reverse"]`, "no-stale-estimate", "frame"},
		{`on.car_driven = ["sample_heat", "sample_estimate", "limit_reverse", "cap_speed"]`, "speed-caps-are-exact", "frame"},
		{`latches = ["twin"]
			on.placement_result = ["require current_attempt && guard_awaiting", "acknowledge", "bind_moved_pawn if verified", "set twin if same_address && !same_pawn"]
			on.reset_brakes = ["suspend_heat", "reset_heat if !twin", "clear_estimate", "reset_rival_heat"]`, "heat-kept-until-restart", "restart"},
		{`gates.heat_warning = "heat_high && hud_has_room && !compact_hud && (heat_sampled || estimate_live)"`, "advisories-match-brakes", "drive"},
		{`heat.warn_at = 0.9
			promises.heat_warn_at = 0.9
			gates.heat_warning = "false"`, "advisories-match-brakes", ""},
		{`gates.heat_warning = "heat_high && hud_has_room && !compact_hud"`, "advisories-match-brakes", ""},
	} {
		events := strings.Fields(brakeFault(t, edited(t, c.edit), c.property, 0))
		if last := events[len(events)-1]; !strings.HasPrefix(last, c.lastEvent) {
			t.Errorf("%s: %s breaks on %v, want it to end in %s", c.edit, c.property, events, c.lastEvent)
		}
	}
}
