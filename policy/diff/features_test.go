package diff_test

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/diff"
)

// layered loads files of format 2, of which each extends the one before, and the first latebrake.
func layered(t *testing.T, layers ...string) *policy.Policy {
	t.Helper()
	p, err := policy.LoadWith(func(path string) (string, error) {
		parent := "latebrake"
		if len(path) > 1 {
			parent = path[1:]
		}
		return "format = 2\nextends = \"" + parent + "\"\n" + layers[len(path)-1], nil
	}, strings.Repeat("f", len(layers)))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// countdown returns the tables of that example.
func countdown(t *testing.T) string {
	t.Helper()
	text, err := os.ReadFile("../../examples/policies/countdown.toml")
	if err != nil {
		t.Fatal(err)
	}
	return string(text[strings.Index(string(text), "\n[")+1:])
}

// refactorings are those of countdown.
var refactorings = map[string]string{
	"a constant":       "constants.LIGHTS = 3\ngates.green = \"LIGHTS == lights\"\nstate.lights = \"0..LIGHTS\"",
	"De Morgan":        `gates.inactive = "!(!world_paused and !menu_open and !focus and !pause)"`,
	"a helper":         "on.frame = [\"require counting\", \"run count\"]\non.count = [\"lights = lights + 1 if lights != 3\"]",
	"a split handler":  "on.hold = [\"set pause\", \"new_epoch\"]\non.pause = [\"run hold\", \"pause_world\"]",
	"require as if":    `on.recovery_result = ["commit_staged if verified"]`,
	"a latch as state": `state.focus = { type = "bool", means = "focus was lost" }`,
	"a restated may":   "[denials.clear-landing]\ndenies = [\"recover\"]\nmust = \"landing_blocked\"\nmay = \"landing_blocked == true\"\nmeans = \"words\"",
	"an empty hook":    `on.gate_scored = []`,
}

func TestARefactoringOfFeaturesKeepsTheDigest(t *testing.T) {
	want, _ := diff.Digest(layered(t, countdown(t)))
	for name, lines := range refactorings {
		if got, _ := diff.Digest(layered(t, countdown(t), lines)); got != want {
			t.Errorf("%s changes the digest", name)
		}
	}
}

func TestEachChangeOfFeaturesChangesItsPartOfTheDigest(t *testing.T) {
	whole, parts := diff.Digest(layered(t, countdown(t)))
	for lines, want := range map[string]string{
		`recovery.fee_s = 4`:                                     "recovery",
		`assume.pawns = 1`:                                       "assume",
		`state.lights = { type = "0..3", start = "1" }`:          "state.lights",
		`truth.could_count = "0..4"`:                             "truth.could_count",
		`gates.green = "lights == 2"`:                            "gates.checkpoint gates.clock gates.motor gates.recover gates.rival gates.sample on.frame on.recover on.rival_stuck",
		`gates.heat_warning = "heat_high"`:                       "gates.heat_warning",
		`on.gate_scored = ["add_penalty"]`:                       "on.gate_scored",
		`on.rival_moves = ["press restart"]`:                     "on.rival_moves",
		`on.drive_denied = ["neutralise", "run suspend_brakes"]`: "on.drive_denied",
		`on.recover = ["require recover", "run stage", "new_revision", "run suspend_brakes", "move_to_landing"]` + "\non.stage = [\"stage_fee\"]": "on.recover",
		`watch.countdown = ["inherited", "had_to_count = 0 if scored"]`:                                                                           "watch",
		`events.rival_moves = { when = "!held", do = ["inherited"] }`:                                                                             "events.rival_moves",
		`calls.save.outcomes = ["ok"]`:    "calls.save",
		`witnesses.green = "green"`:       "witnesses.green",
		`excused.can-always-race = "why"`: "excused.can-always-race",
		`denials.clear-landing = { denies = ["recover", "clock"], must = "landing_blocked" }`:       "denials.clear-landing",
		`denials.clear-landing = { denies = ["recover"], must = "landing_blocked", may = "true" }`:  "denials.clear-landing",
		`denials.clear-landing = { denies = ["recover"], must = "false", may = "landing_blocked" }`: "denials.clear-landing",
	} {
		other, changed := diff.Digest(layered(t, countdown(t), lines))
		maps.DeleteFunc(changed, func(key, sum string) bool { return parts[key] == sum })
		if d := cmp.Diff(want, strings.Join(slices.Sorted(maps.Keys(changed)), " ")); d != "" || other == whole {
			t.Errorf("%s: same digest %t\n%s", lines, other == whole, d)
		}
	}
}

func weakened(base, candidate *policy.Policy) (keys, words string) {
	var all []string
	for _, w := range diff.Compare(base, candidate).Weakenings() {
		all, words = append(all, w.Subject), words+w.Message+" "+strings.Join(w.Details, " ")+"\n"
	}
	slices.Sort(all)
	return strings.Join(all, " "), words
}

func TestARefactoringOfFeaturesIsNoEdit(t *testing.T) {
	base := layered(t, countdown(t))
	for name, lines := range refactorings {
		if c := diff.Compare(base, layered(t, countdown(t), lines)); len(c.Edits())+len(c.Weakenings()) > 0 || !c.SameRules() {
			t.Errorf("%s: edits %+v, weakenings %+v", name, c.Edits(), c.Weakenings())
		}
	}
}

func TestAFeatureIsAddedToFormat1AndRemovedAgain(t *testing.T) {
	const invariants = "invariants.a = \"!(sample && in_menu)\"\ninvariants.b = \"!(pause && clock_ran)\"\ninvariants.c = \"!(recover && held)\"\n"
	plain, lights := edited(t, invariants), layered(t, invariants, countdown(t))
	keys, words := weakened(plain, lights)
	if keys != "denials.clear-landing denials.wait-for-green" ||
		!strings.Contains(words, "While landing_blocked, the player is no longer owed: recover: RECOVER moves the car\n") {
		t.Errorf("adding it weakens %s:\n%s", keys, words)
	}
	if keys, _ := weakened(lights, plain); !strings.HasPrefix(keys, "denials.clear-landing denials.wait-for-green events.rival_moves ") {
		t.Errorf("removing it weakens %s", keys)
	}
}

// Each case has a layer that both policies have on top of countdown, and then the candidate's own.
func TestEveryWayToWeakenFeaturesIsSeen(t *testing.T) {
	const (
		landing = "denials.clear-landing"
		green   = "denials.wait-for-green"
		// A denial that trusts the design, one that follows an effect of the game's, and one that follows a call.
		trusting = "denials.wait-for-green = { denies = [\"clock\"], must = \"could_count < 3\", may = \"!green\" }\n"
		stunned  = "truth.stunned = \"bool\"\nwatch.stun = [\"stunned = rival_moved\"]\ndenials.stun = { denies = [\"rival\"], must = \"stunned\" }\n"
		towed    = "truth.towed = \"bool\"\ncalls.tow = { outcomes = [\"ok\"], do = [\"set towed\"] }\non.race_finished = [\"call tow\"]\ndenials.tow = { denies = [\"motor\"], must = \"towed\" }\n"
		horn     = "events.honk = { fair = \"weak\" }\neffects.honked = \"bool\"\n"
		photo    = "latches = [\"photo\"]\ninvariants.mine = \"!(photo && scored)\"\non.frame = [\"inherited\", \"set photo if lights == 2\"]\n"
		retry    = "events.retry = {}\non.retry = [\"press restart if finished\"]"
	)
	for _, c := range []struct{ shared, change, keys, says string }{
		{"", `denials.clear-landing = { denies = ["recover"], must = "inherited", may = "inherited || held" }`, landing, "applied while landing_blocked"},
		{"", `denials.clear-landing = { denies = ["recover", "motor"], must = "inherited" }`, landing, "no longer owed: motor: "},
		{"", `denials.clear-landing = { denies = ["recover"], must = "inherited && held", may = "landing_blocked" }`, landing, "may promise less"},
		{"", `denials.wait-for-green = { denies = ["clock"], must = "inherited", may = "inherited" }`, green, "no longer ruled out: recover"},
		{"", `watch.countdown = ["inherited", "had_to_count = 0 if scored"]`, green + " watch.countdown", "depends on watch.countdown, which changes"},
		{"", `watch.more = ["had_to_count = 0 if scored"]`, green + " watch.more", "depends on watch.more"},
		{"", `watch.countdown = ["inherited", "could_count = 3"]`, green + " watch.countdown", "has a must that depends on"},
		{"", `events.rival_moves.do = ["set landing_blocked"]`, landing + " events.rival_moves", "depends on events.rival_moves"},
		{"", `events.rival_moves = { when = "!landing_blocked", do = ["inherited"] }`, landing + " events.rival_moves", ""},
		{"", `events.debris.do = ["set landing_blocked"]`, landing, "depends on events.debris"},
		{"", `events.glitch.do = ["had_to_count = 0"]`, green, "depends on events.glitch"},
		{"", `state.landing_blocked = { type = "bool", start = "true" }`, landing + " state.landing_blocked", ""},
		{"", `truth.had_to_count = "-5..3"`, green + " truth.had_to_count", ""},
		{"", `on.focus_gained = ["inherited", "reset_race"]`, green, "depends on on.focus_gained"},
		{"", `on.rival_moves = ["press restart"]`, landing + " on.rival_moves", "depends on on.rival_moves"},
		{retry, `on.retry = ["press pause_key if finished"]`, "on.retry", "now presses pause_key"},
		{retry, `on.retry = ["press restart"]`, "on.retry", "may press restart at other times"},
		{retry, "on.retry = [\"run again\"]\non.again = [\"require !finished\", \"press restart\"]", "on.retry", "at other times"},
		{"events.unplug = {}", `on.unplug = ["press pause_key"]`, "on.unplug", "now presses pause_key"},
		{"constants.N = 3\ndenials.wait-for-green = { denies = [\"clock\"], must = \"inherited\", may = \"had_to_count < N\" }", `constants.N = 4`, "constants.N " + green, "a gate or a constant"},
		{trusting, `gates.green = "lights == 4 - 2"`, green, "a gate or a constant"},
		{trusting, `on.frame = ["lights += 1 if counting && !green && !landing_blocked"]`, green, "which change"},
		{trusting, `on.menu_closed = ["close_menu", "new_epoch", "unpause_world"]`, green, "on.menu_closed"},
		{stunned, `on.focus_gained = ["move_rival"]`, "denials.stun", "on.focus_gained"},
		{towed, `on.gate_scored = ["call tow"]`, "denials.tow", "on.gate_scored"},
		{towed, `gates.checkpoint = "racing"`, "denials.tow", "gates.checkpoint"},
		{towed, `teleport.position_cm = 4`, "denials.tow", "numbers"},
		{"", `excused.clear-landing = "later"`, "excused.clear-landing", `clear-landing can fail and the check still pass: "later"`},
		{"", "assume.pawns = 1\npromises.fee_s = 4\nwaivers.x = \"y\"", "assume.pawns promises.fee_s waivers.x", ""},
		{`witnesses.go = "green"`, `witnesses.go = "lights == 2"`, "witnesses.go", ""},
		{horn, "events.time_out.fair = \"weak\"\non.time_out = [\"reset_guard\"]", "events.time_out", "is new and fair"},
		{photo, `on.gate_scored = ["clear photo"]`, "invariants.mine", "photo"},
		{photo, `on.restart = ["inherited", "lights = 3"]`, "invariants.mine", "photo"},
		{`invariants.mine = "!(rival && held)"`, `on.rival_moves = ["move_rival"]`, "invariants.mine", `speaks of rival, but now "move_rival" can run`},
		{`invariants.mine = "implies(recover, !landing_blocked)"`, `on.recover = ["require racing", "stage_fee", "move_to_landing"]`, "invariants.mine", "speaks of recover"},

		{"", horn + "truth.honks = \"0..1\"\non.honk = [\"set honked\"]\nwatch.horn = [\"honks = 1 if did(honk)\"]\n" +
			"invariants.heard = \"honked == did(honk)\"\nleads_to.once = { from = \"true\", to = \"honks == 1\" }", "", ""},
		{`leads_to.resumes = { from = "held", to = "held" }`, horn, "", ""},
		{"", "events.retry = {}\non.retry = [\"press restart\"]", "", ""},
		{retry, "on.retry = [\"run again\", \"suspend_heat\"]\non.again = [\"require finished\", \"press restart\"]", "", ""},
		{retry, `on.retry = []`, "", ""},
		{retry, `on.restart = ["inherited", "new_epoch"]`, "", ""},
		{"", "truth.laps = \"0..1\"\nwatch.countdown = [\"inherited\", \"laps = 1 if scored\"]", "", ""},
		{"", `on.frame = ["lights += 1 if counting && !green && !landing_blocked"]`, "", ""},
		{"", `on.placement_result = ["acknowledge", "bind_moved_pawn"]`, "", ""},
		{`invariants.mine = "implies(recover, !landing_blocked)"`, `gates.recover = "inherited && has_pawn"`, "", ""},
		{`excused.clear-landing = "later"`, `excused.clear-landing = "soon"`, "", ""},
		{trusting, `gates.heat_warning = "heat_high"`, "", ""},
	} {
		keys, words := weakened(layered(t, countdown(t), c.shared), layered(t, countdown(t), c.shared, c.change))
		if keys != c.keys || !strings.Contains(words, c.says) {
			t.Errorf("%s\nweakens %q, want %q and %q:\n%s", c.change, keys, c.keys, c.says, words)
		}
	}
}

func TestARenamedVariableIsFollowed(t *testing.T) {
	renamed := strings.NewReplacer("had_to_count", "due", "landing_blocked", "blocked", "lights", "lamps").Replace(countdown(t))
	if keys, words := weakened(layered(t, countdown(t)), layered(t, renamed)); keys != "" {
		t.Error(words)
	}
}

func TestEachEditOfFeaturesAppliesAlone(t *testing.T) {
	base := edited(t, "")
	candidate := layered(t, countdown(t), "recovery.fee_s = 4\nteleport.checks = [\"engine\"]")
	patch := diff.Compare(base, candidate).Patch()
	seen := map[string]bool{}
	for i, e := range patch.Edits {
		p, err := patch.Apply([]int{i})
		if err != nil {
			t.Fatalf("%s: %v", e.Message, err)
		}
		digest, _ := diff.Digest(p)
		if edits := diff.Compare(base, p).Edits(); seen[digest] || !slices.ContainsFunc(edits, func(found diff.Edit) bool { return found.Subject == e.Subject }) {
			t.Errorf("%s alone gives %+v", e.Message, edits)
		}
		seen[digest] = true
	}
	if len(patch.Edits) != 12 {
		t.Errorf("%d edits: %+v", len(patch.Edits), patch.Edits)
	}
}

func TestABaseKeepsTheNamesThatFormat2Takes(t *testing.T) {
	base := edited(t, "gates.none = \"true\"\ngates.racing = \"circuit_ready && driver && !inactive && !finished && none\"\n"+
		"on.frame = [\"run suspend_brakes\"]\non.pawn_changed = [\"run frame\"]")
	if c := diff.Compare(base, layered(t, `witnesses.scores = "scored"`)); !c.SameRules() || len(c.Weakenings()) > 0 {
		t.Errorf("edits %+v, weakenings %+v", c.Edits(), c.Weakenings())
	}
}
