package source

import (
	"slices"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/internal/testkit/tooltest"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/report"
)

// broken returns each promise that a check finds broken, with its trace.
func broken(t *testing.T, p Policy, models ...string) (found []string, _ *report.Report) {
	t.Helper()
	r, err := p.Bare().Check(t.Context(), subject.Plan{Models: models})
	if err != nil {
		t.Fatal(err)
	}
	for _, each := range r.Properties {
		switch {
		case each.Verdict.Passed() || each.NotPromised:
		case each.Verdict == invariants.Violated && each.Trace != nil:
			found = append(found, each.Name+": "+strings.Join(each.Trace.Actions(), " "))
		default:
			found = append(found, each.Name+": "+each.Verdict.String())
		}
	}
	return found, r
}

func TestEachFaultOfAFeatureFailsForItsOwnReason(t *testing.T) {
	tooltest.Long(t)
	const green = "tick tick tick "
	for name, want := range map[string][]string{
		"latebrake-next":            nil,
		"unchecked-rival-placement": {"rival-starts-from-grid: restart(landed,place_rival=rejected) " + green + "tick"},
		"unverified-rival-recovery": {"rival-recovery-is-verified: " + green + "recover_rival(rescue_rival=rejected)"},
		"lights-survive-restart":    {"no-sample-before-green: " + green + "restart(landed)", "wait-for-green: " + green + "restart(landed) tick"},
		"pause-cheats-steward":      {"every-excursion-is-a-strike: " + green + "leave_track tick tick pause pause tick", "every-third-strike-costs: "},
	} {
		t.Run(name, func(t *testing.T) {
			world, models := quickWorld, []string(nil)
			if !tooltest.Soaking() { // no fault needs a late result, or touches the brakes
				world, models = narrowWorld, []string{"race"}
			}
			p, err := policy.Load(name, world...)
			if err != nil {
				t.Fatal(err)
			}
			if got, _ := broken(t, Policy{p}, models...); !slices.EqualFunc(got, want, strings.HasPrefix) {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

func TestWhatFeaturesCanDo(t *testing.T) {
	tooltest.Long(t)
	const pit = `state.pit = "bool"
events.pit_key.actor = "player"
on.pit_key = ["pit = !pit"]
gates.motor = "inherited && !pit"
`
	for _, c := range []struct {
		name, lines string
		want        []string
	}{
		{"stop the car with no denial", pit, []string{"authority-is-granted: pit_key tick"}},
		{"deny it", pit + `denials.pit = { denies = ["motor"], must = "pit" }`, nil},
		{"deny more than the design does", pit + `denials.pit = { denies = ["motor", "clock"], must = "pit" }`, []string{"pit: pit_key tick"}},
		{"excuse it", pit + `excused.authority-is-granted = "not yet"`, nil},
		{"deny everything", `gates.racing = "false"
gates.motor = "false"
denials.all = { denies = ["clock", "recover", "motor", "rival", "checkpoint"], must = "true" }`,
			[]string{"can-always-race: ", "paid-recovery: violated", "finished-race: violated", "faded-brakes: violated", "heat-warning-shown: violated", "live-estimate: violated"}},
		{"press a key", `events.retry.actor = "player"
on.retry = ["press restart if finished"]
witnesses.retried = "did(retry) && restart_pressed && !placed"`, nil},
		{"restart without pressing", `events.retry.actor = "player"
on.retry = ["reset_race"]`, []string{"clock-loses-no-time: retry", "frozen-while-suspended", "no-recovery-without-authority", "no-checkpoint-splice"}},
		{"pause without pressing", `events.unplug.actor = "player"
on.unplug = ["run pause", "run suspend_brakes"]`, []string{"frozen-while-suspended", "no-recovery-without-authority", "authority-is-granted: unplug(refused) tick", "engine-follows-pause: unplug"}},
		{"add a penalty", `on.gate_scored = ["add_penalty"]
invariants.no-fee = "implies(penalised, !fee_charged)"`, nil},
		{"commit a copy over a penalty", `on.recover = ["require recover", "stage_fee", "new_revision", "run suspend_brakes", "add_penalty", "move_to_landing"]`,
			[]string{"clock-loses-no-time: recover(landed)", "authority-is-granted: recover(landed,add_penalty=refused)"}},
		{"cool the brakes in a hook", `on.gate_scored = ["reset_heat"]`, []string{"heat-kept-until-restart: drive(warning,no-baseline,scores)"}},
		{"hide a warning by an input that truth sets", `state.dim = "bool"
watch.dimmer = ["dim = restarted"]
gates.heat_warning = "inherited && !dim"`, []string{"advisories-match-brakes: "}},
	} {
		t.Run(c.name, func(t *testing.T) {
			world := narrowWorld
			if tooltest.Soaking() {
				world = quickWorld
			}
			if got, _ := broken(t, loaded(t, "format = 2\n"+c.lines, world...)); !slices.EqualFunc(got, c.want, strings.HasPrefix) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestFeaturesThatTouchNoOtherAddTheirStates(t *testing.T) {
	states := func(features ...string) int64 {
		lines, frame := "format = 2\n", `on.frame = ["inherited"`
		for _, name := range features {
			lines += strings.ReplaceAll("state.X = \"0..4\"\ninvariants.X-counts = \"implies(X != before(X), clock_ran)\"\n", "X", name)
			frame += strings.ReplaceAll(`, "X = (X + 1) % 5 if racing && X_on"`, "X", name)
			lines += strings.ReplaceAll("state.X_on = \"bool\"\nevents.X_key.do = [\"X_on = !X_on\"]\n", "X", name)
		}
		found, r := broken(t, edited(t, lines+frame+"]"), "race")
		if found != nil {
			t.Fatal(found)
		}
		return r.Models[0].States
	}
	none, one, three := states(), states("a"), states("a", "b", "c")
	if one <= none || three-none != 3*(one-none) {
		t.Errorf("no feature gives %d states, one %d and three %d", none, one, three)
	}
}
