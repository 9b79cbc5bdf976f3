package source

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/reference"
	"github.com/latebrake-tools/modelcheck/internal/testkit/tooltest"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/invariants/latebrake"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/traces"
)

var unboundedPolicies = flag.Int("unbounded", 3, `how many random policies to check with "any" and with numbers`)

// smallGame has few states beside those of its pawns and results.
var smallGame = []string{
	`gates.sample = "false"`, `on.pause_key = []`, `on.focus_lost = []`, `on.menu_opened = []`, `on.menu_closed = []`,
}

func withAny(t *testing.T, lines ...string) Policy {
	t.Helper()
	text := "format = 2\nextends = 'latebrake'\nassume.pawns = 'any'\nassume.callbacks = 'any'\n" + strings.Join(slices.Concat(smallGame, lines), "\n")
	p, err := policy.LoadWith(func(string) (string, error) { return text, nil }, "any.toml")
	if err != nil {
		t.Fatal(err)
	}
	return Policy{p}
}

func checkRace(t *testing.T, p Policy, o explore.Options, properties ...string) *report.Report {
	t.Helper()
	return checked(t, p.Bare(), race.Name, o, properties...)
}

// verdictAndRun returns a verdict with the actions of its trace.
func verdictAndRun(p report.Property) string {
	if p.Trace == nil {
		return p.Verdict.String()
	}
	return p.Verdict.String() + ": " + strings.Join(p.Trace.Actions(), " ")
}

// census counts the pawns alive. None is ever destroyed that was not there, but the abstraction does not know that.
var census = []string{
	"assume.late_placement = false", `on.restart = []`,
	`truth.spawned = "0..8"`, `truth.gone = "0..4"`,
	`watch.census = ["spawned = min(spawned + 1, 8) if did(spawn)", "gone = min(gone + 1, 4) if did(destroy) && spawned < 3"]`,
}

func TestOnlyRealRunsSettleAPropertyOfAnyNumber(t *testing.T) {
	tooltest.Long(t)
	const impossible = "gone > spawned + 1"
	p := withAny(t, append(census,
		`invariants.few = "spawned < 5 || gone > 0"`, `invariants.bounded = "spawned <= 8"`,
		`invariants.sane = "!(`+impossible+`)"`, `witnesses.insane = "`+impossible+`"`,
		`witnesses.three-go = "gone == 3"`, `witnesses.never = "gone == 2 && spawned == 0"`,
		`always_possible.recovers = "spawned == 8 && has_pawn"`,
		`leads_to.settles = { from = "`+impossible+`", to = "gone == 0" }`,
		`always_possible.starts-over = "spawned < 4"`,
	)...)
	want := map[string]string{
		"few":      "violated: spawn(B) spawn(C) spawn(D) spawn(E) spawn(F)",
		"bounded":  "proved",
		"sane":     "undecided",
		"insane":   "undecided",
		"three-go": "proved: ",
		"never":    "violated",
		"recovers": "proved",
		"settles":  "undecided",

		"starts-over": "violated: spawn(B) spawn(C) spawn(D) spawn(E)",
	}
	var names []string
	for name := range want {
		names = append(names, name)
	}
	for _, got := range checkRace(t, p, explore.Options{}, names...).Properties {
		if w := want[got.Name]; verdictAndRun(got) != w && !(strings.HasSuffix(w, ": ") && strings.HasPrefix(verdictAndRun(got), w)) {
			t.Errorf("%s is %s (%s), want %s", got.Name, verdictAndRun(got), got.Reason, w)
		}
	}
	found, err := p.Bare().Find(t.Context(), race.Name, impossible, explore.Options{})
	if err != nil || found.Trace != nil || found.Model.Complete {
		t.Errorf("find gives %+v, %v for what only the abstraction reaches", found, err)
	}
}

func TestATrapOrAnErrorOfTheAbstractionAloneIsUndecided(t *testing.T) {
	tooltest.Long(t)
	for _, c := range []struct {
		line, want string
		verdict    invariants.Verdict
	}{
		{`always_possible.own = "!sticky"`, "no real run", invariants.Undecided},
		{`watch.error = ["small = gone + 2 if gone > spawned + 1"]`, "no real run", invariants.Undecided},
		{`watch.error = ["small = spawned if gone == 0"]`, "spawn(B) spawn(C) spawn(D)", invariants.Error},
	} {
		lines := append(slices.Clip(census), `truth.sticky = "bool"`, `truth.small = "0..3"`, `watch.sticks = ["set sticky if gone > spawned + 1", "small = 0 if ticked"]`, c.line)
		if !strings.Contains(c.line, "own") {
			lines = append(lines, `invariants.own = "small < 4 || sticky"`)
		}
		r := checkRace(t, withAny(t, lines...), explore.Options{}, "own")
		got := r.Models[0].Stopped
		if f := r.Models[0].Failure; f != nil {
			got = strings.Join(f.Trace.Actions(), " ")
		}
		if r.Verdict != c.verdict || !strings.Contains(got, c.want) {
			t.Errorf("%s: %v, with %q; want %v, with %q", c.line, r.Verdict, got, c.verdict, c.want)
		}
	}
}

// Each of three late results can come. The abstraction may take one for the last of its kind, and is then trapped.
// A real run has those events too, but is not.
func TestATrapMustHoldForTheRealState(t *testing.T) {
	tooltest.Long(t)
	p := withAny(t, `state.moves = "0..3"`, `on.restart = ["require moves < 3", "moves += 1", "move_to_grid"]`, `on.placement_result = []`,
		`truth = { sent = "0..3", come = "0..3" }`, `always_possible.own = "come >= sent"`,
		`watch.post = ["sent = min(sent + 1, 3) if restart_pressed && !answered", "come = min(come + 1, 3) if did(deliver)"]`)
	onePawn, _, _ := p.Assuming("pawns=1") // a valid number
	p = onePawn.(Policy)
	if got := checkRace(t, p, explore.Options{}, "own").Properties[0]; got.Verdict != invariants.Undecided {
		t.Errorf("it is %s", verdictAndRun(got))
	}
}

// Here only a stale result binds a pawn. The abstraction can take one to be about any, so its way back to racing proves nothing.
func TestAPossibilityThatRestsOnAGuessIsNotProved(t *testing.T) {
	tooltest.Long(t)
	p := withAny(t, `on.placement_result = ["acknowledge if current_attempt", "bind_moved_pawn if !current_attempt"]`, `gates.racing = "circuit_ready && driver && !world_paused"`)
	onePawn, _, _ := p.Assuming("pawns=1") // a valid number
	p = onePawn.(Policy)
	got := checkRace(t, p, explore.Options{}, "can-always-race").Properties[0]
	if got.Verdict != invariants.Undecided || !strings.Contains(got.Reason, "cannot count on") {
		t.Errorf("can-always-race is %s (%s)", verdictAndRun(got), got.Reason)
	}
}

func TestLivenessOfAnyNumberKeepsItsFairness(t *testing.T) {
	tooltest.Long(t)
	for fair, want := range map[string]invariants.Verdict{`fair = "weak"`: invariants.Proved, "": invariants.Violated} {
		p := withAny(t, "events.again = { "+fair+" }", `on.again = ["press restart"]`, `leads_to.own = { from = "!restarted", to = "restarted || finished" }`)
		got := checkRace(t, p, explore.Options{}, "own").Properties[0]
		if got.Verdict != want || got.Trace != nil && got.Trace.Loop == nil {
			t.Errorf("with %q it is %s", fair, verdictAndRun(got))
		}
	}
}

// A world with a bound has only runs that one with none has too.
func TestAnyFindsAllThatABoundDoes(t *testing.T) {
	tooltest.Long(t)
	seen := map[string]int{}
	for seed := range uint64(*unboundedPolicies) {
		random := rand.New(rand.NewPCG(seed, 11))
		e := reference.NewEditor(random, []string{policy.Default, "untagged-callback", "raw-address", "deferred-recovery"}[seed%4], append(slices.Clip(smallGame), `latches = ["x"]`)...)
		for range random.IntN(4) {
			e.Edit()
		}
		p := Policy{e.Policy}
		if seed%3 == 2 {
			f := reference.WithFeatures(e, reference.Recipe{Observers: 1, MaxValues: 8})
			p, e.Text = Policy{f.Policy}, f.Text
		}
		numbers := []string{fmt.Sprint("pawns=", 1+random.IntN(2)), fmt.Sprint("callbacks=", 1+random.IntN(2))}
		lifted := [][]string{{"pawns=any", "callbacks=any"}, {"pawns=any", numbers[1]}, {numbers[0], "callbacks=any"}}[random.IntN(3)]
		var reports [2]*report.Report
		var sides [2]Policy
		for i, assume := range [][]string{numbers, lifted} {
			assumed, _, err := p.Assuming(assume...)
			if err != nil {
				t.Fatal(err)
			}
			sides[i] = assumed.(Policy)
			reports[i] = checkRace(t, sides[i], explore.Options{MaxStates: int64(min(*unboundedPolicies, 20)) * 10_000})
		}
		for i, bounded := range reports[0].Properties {
			if err := agrees(sides[1], bounded, reports[1].Properties[i], reports[1].Models[0], seen); err != nil {
				t.Errorf("seed %d, %v against %v: %s %v, under\n%s", seed, lifted, numbers, bounded.Name, err, e.Text)
			}
		}
	}
	if t.Log(seen); seen["violated"] == 0 || seen["proved"] == 0 {
		t.Error("nothing was compared")
	}
}

func agrees(p Policy, bounded, got report.Property, search report.Model, seen map[string]int) error {
	seen[got.Verdict.String()]++
	stopped := search.Failure != nil || strings.Contains(search.Stopped, "limit")
	if bounded.Trace != nil && bounded.Kind != invariants.KindAlwaysPossible && bounded.Verdict != invariants.Error {
		if got.Trace == nil && (!stopped || got.Verdict != invariants.Undecided) || got.Trace != nil && len(got.Trace.Steps) > len(bounded.Trace.Steps) && got.Trace.Loop == nil {
			return fmt.Errorf("is %s, but with a bound %s", verdictAndRun(got), verdictAndRun(bounded))
		}
	}
	if got.Trace == nil || got.Kind == invariants.KindAlwaysPossible || got.Kind.IsLiveness() || got.Verdict == invariants.Error {
		return nil
	}
	props := slices.DeleteFunc(latebrake.Race(p.Policy), func(each invariants.Property[race.State]) bool { return each.Info().Name != got.Name })
	player, err := traces.Start(race.New(p.Policy, race.Options{Unreduced: true}).Machine(), got.Trace.Init, props...)
	for _, action := range got.Trace.Actions() {
		if err == nil {
			err = player.Fire(action)
		}
	}
	if err != nil || len(player.Findings()) == 0 {
		return fmt.Errorf("is %s, which a replay does not show (%v)", verdictAndRun(got), err)
	}
	return nil
}

func TestManyPawnsGetTheSameOutcomesWithoutTheirGraph(t *testing.T) {
	tooltest.Long(t)
	for _, edit := range []string{`assume.late_placement = false`, `on.placement_result = []`} {
		lines := append(slices.Clip(smallGame), "assume.pawns = 3", "assume.callbacks = 1", `on.recover = []`, edit)
		p := Policy{reference.NewEditor(nil, policy.Default, lines...).Policy}
		want, err := explore.Check(t.Context(), race.New(p.Policy, race.Options{}).Machine(), latebrake.Race(p.Policy), explore.Options{})
		if err != nil {
			t.Fatal(err)
		}
		got := checkRace(t, p, explore.Options{})
		if m := got.Models[0]; m.States != want.States || m.Transitions != want.Transitions || !slices.Equal(m.Assumptions, want.Assumptions) || got.Verdict != want.Verdict {
			t.Errorf("%s: %+v, want %+v", edit, m, want)
		}
		for i, o := range want.Properties {
			if g := got.Properties[i]; g.Name != o.Name || verdictAndRun(g) != verdictAndRun(report.Property{Outcome: o}) {
				t.Errorf("%s: %s is %s, want %s %s", edit, g.Name, verdictAndRun(g), o.Name, verdictAndRun(report.Property{Outcome: o}))
			}
		}
	}
}
