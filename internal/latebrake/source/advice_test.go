package source_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/latebrake/source"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/diff"
	"github.com/latebrake-tools/modelcheck/report"
)

func policyOf(t *testing.T, text string) source.Policy {
	t.Helper()
	p, err := policy.LoadWith(func(string) (string, error) { return text, nil }, "race.toml", "pawns=1", "callbacks=1", "late_placement=false")
	if err != nil {
		t.Fatal(err)
	}
	return source.Policy{Policy: p}
}

func outcomeOf(t *testing.T, text, property string) report.Property {
	t.Helper()
	s, err := policyOf(t, text).Subject()
	if err != nil {
		t.Fatal(err)
	}
	r, err := s.Check(t.Context(), subject.Plan{Properties: []string{property}})
	if err != nil {
		t.Fatal(err)
	}
	return r.Properties[0]
}

func TestTheAdvisedDenialIsWhatThePolicyLacks(t *testing.T) {
	const (
		owed  = "authority-is-granted"
		older = "extends = 'latebrake'\nlatches = ['photo']\non.focus_gained = ['run suspend_both_cars', 'set photo']\n"
		newer = "format = 2\nextends = 'latebrake'\nstate.n = '0..2'\nevents.e = { do = ['n = (n + 1) % 3'] }\n"
	)
	for text, want := range map[string]string{
		older + "gates.recover = 'racing && !photo'": `["recover"] "photo"`,
		older + "gates.motor = 'chassis_ready && drive(true, circuit_ready, menu_open, world_paused || pause || photo, focus, finished, placement)'": `["motor"] "photo"`,
		newer + "gates.racing = 'inherited && n < 2'":             `["clock", "recover", "rival", "checkpoint"] "n >= 2"`,
		newer + "gates.checkpoint = 'inherited && n + 1 != 2'":    `["checkpoint"] "!(n + 1 != 2)"`,
		newer + "on.recover = ['require n == 0', 'inherited']":    `["recover"] "n != 0"`,
		newer + "on.rival_stuck = ['require n < 1', 'inherited']": `["rival"] "n >= 1"`,
	} {
		advice := outcomeOf(t, text, owed).Trace.Advice
		if got := strings.TrimPrefix(advice.Lines[1], "denies = ") + strings.TrimPrefix(advice.Lines[2], "must ="); got != want {
			t.Errorf("%s\nadvises %s, want %s", text, got, want)
		}
		needsFormat := strings.HasPrefix(text, older)
		if strings.Contains(advice.Text, "format = 2") != needsFormat {
			t.Errorf("%s\nadvises %q", text, advice.Text)
		}
		if needsFormat {
			text = "format = 2\n" + text
		}
		if p := outcomeOf(t, text+"\n"+strings.Join(advice.Lines, "\n"), owed); p.Failed() {
			t.Errorf("%s\nstill fails with %v: %s", text, advice.Lines, p.Trace.Summary)
		}
	}
	if got := outcomeOf(t, "extends = 'deny-all'", owed).Trace.Advice.Lines; got[0] != "[denials.NAME]" || got[2] != `must = "EXPR"` {
		t.Errorf("a gate that is written as false gets %v", got)
	}
}

func TestARepairKeepsTheFeatures(t *testing.T) {
	const feature = "format = 2\nextends = 'latebrake'\nstate.wet = 'bool'\nevents.rain = { do = ['set wet'] }\ngates.clock = 'inherited && !wet'\n"
	for _, c := range []struct{ text, property, says string }{
		{feature, "authority-is-granted", "clock is false, because wet is true"},
		{feature + "on.recovery_result = ['commit_staged']", "no-fee-without-teleport", `latebrake also has "require verified"`},
		{"extends = 'lights-survive-restart'", "wait-for-green", `latebrake-next also has "lights = 0"`},
	} {
		if cause := outcomeOf(t, c.text, c.property).Trace.Causes[0]; !strings.HasPrefix(cause.Text, c.says) {
			t.Errorf("%s\nblames %+v, want %q", c.text, cause, c.says)
		}
	}
}

func TestTheStarterIsTheDefaultAndItsFeatureWorks(t *testing.T) {
	text := source.Starter()
	got, _ := diff.Digest(policyOf(t, text).Policy)
	if want, _ := diff.Digest(policyOf(t, "extends = 'latebrake'\nassume = { pawns = 'any', callbacks = 'any' }").Policy); got != want || !slices.Contains(strings.Split(text, "\n"), "format = 2") {
		t.Errorf("the starter has the digest %s, want %s in format 2", got, want)
	}
	at := strings.Index(text, "# [state]")
	text = text[:at] + strings.ReplaceAll(text[at:], "#", "")
	if !outcomeOf(t, text, "clear-landing").Failed() {
		t.Error("the denial holds before the gate heeds it")
	}
	text = strings.Replace(text, `recover = "racing"`, `recover = "racing && !landing_blocked"`, 1)
	for _, property := range []string{"clear-landing", "authority-is-granted"} {
		if outcomeOf(t, text, property).Failed() {
			t.Errorf("%s fails with the gate that the comment gives", property)
		}
	}
}
