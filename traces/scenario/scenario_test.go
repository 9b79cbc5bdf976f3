package scenario

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/files/textfile"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

type tank struct {
	Level    int
	Disabled bool
	Marks    [2]int
	Spilt    bool `model:"effect"`
}

// play parses and runs a scenario on a tank that spills above level 2.
func play(t *testing.T, text string) error {
	pour := func(name string, amount int) model.Action[tank] {
		return model.Action[tank]{Name: name, Do: func(s *tank) { s.Level += amount; s.Spilt = s.Level > 2 }}
	}
	m := model.Machine[tank]{
		Init: []tank{{}, {Level: 2}, {Level: 9}},
		Actions: []model.Action[tank]{
			pour("pour(1, slow)", 1), pour("pour(2)", 2), pour("bob's turn", 0), pour("expect", 0), pour("machine", 0), pour("machine stops", 0),
			{Name: "pour(0)", When: func(*tank) bool { return false }, Do: func(*tank) {}},
			{Name: "crack", Do: func(*tank) { panic("cracked") }},
		},
	}
	props := []invariants.Property[tank]{
		invariants.Step("no-spill", func(_ *tank, _ string, s *tank) bool { return !s.Spilt }).Symptom(),
		invariants.Always("fits", func(s *tank) bool { return s.Level <= 2 }),
		invariants.Sometimes("full", func(s *tank) bool { return s.Level == 2 }),
		invariants.AlwaysPossible("drains", func(s *tank) bool { return s.Level == 0 }),
	}
	sc, err := Parse("s", text)
	if err != nil {
		return err
	}
	session, err := Start(sc, m, props)
	if err != nil {
		return err
	}
	return session.Run(t.Context(), sc)
}

func TestScenariosThatPass(t *testing.T) {
	for _, text := range []string{
		"pour(1,slow)\npour ( 1 ,  slow )\nexpect Level == 2 # full\nexpect reached full\n\n\n",
		"  # first\nformat 1\n\tbob's turn # it's his\n\"expect\"",
		"given Level > 0\ngiven Level < 9\nexpect Level == 2",
		"init 2\nexpect violated fits",
		"init\u00a02\nexpect\u00a0violated\u00a0fits\nexpect\u00a0Level\u00a0>\u00a00",
		"machine stops\nmachine", // actions, since they name no file
		"machine my tank.toml\npour(2)",
		"init 1\npour(2)\nexpect Spilt\nexpect violated no-spill\nexpect  violated  fits\npour(2)",
		"expect disabled pour(0)\nexpect not Disabled\nexpect all(Marks, # == 0) # all",
	} {
		if err := play(t, text); err != nil {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestFailuresPointAtTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"pour(2)\n  expect Level == 1":                   "s:2:10: this is false: Level = 2",
		"pour(2)\npour(2)":                               "s:2:1: this event breaks no-spill, fits",
		"init 1\npour(2)\nexpect violated fits":          "s:2:1: this event breaks no-spill",
		"init 1\npour(2)\npour(2)\nexpect violated fits": "s:2:1: this event breaks no-spill, fits",
		"init 2\nexpect true":                            "s:2:8: the initial state breaks fits",
		"pour(2)\nexpect violated fits":                  "s:2:17: these events do not break fits; if that is the fix, delete this line",
		"expect reached full":                            "s:1:16: full has not been reached",
		"expect disabled pour(2)":                        "s:1:17: pour(2) can happen in this state",
		"pour(0)":                                        "s:1:1: pour(0) cannot happen in this state; these can: pour(1, slow), pour(2)",
		"given Level == 5\npour(2)":                      "s:1:7: no initial state is as given; in the last one tried, this is false: Level = 9",
		"crack":                                          `s:1:1: Do of action "crack" panicked: cracked`,
	} {
		failure, ok := errors.AsType[*Failure](play(t, text))
		if !ok || failure.Error() != want || failure.ModelError != (text == "crack") {
			t.Errorf("%q: got %v, want %s", text, failure, want)
		}
	}
}

func TestAFailureNamesTheCauseBeforeTheSymptom(t *testing.T) {
	if failure, _ := errors.AsType[*Failure](play(t, "pour(2)\npour(2)")); failure.Property.Name != "fits" {
		t.Errorf("got %s", failure.Property.Name)
	}
}

func TestBadText(t *testing.T) {
	for text, want := range map[string]string{
		"":                             "s: the scenario has no event",
		"policy a\n# pour(2)":          "s: the scenario has no event",
		"format 2\nnew words":          "s:1:8: this scenario has format 2",
		"format one":                   `s:1:8: unknown format "one"`,
		"pour(2)\nmodel a":             "s:2:7: model must stand before",
		"policy a\npolicy b":           "s:2:8: policy is already stated on line 1",
		"init -1":                      "s:1:6: init takes the index",
		"init 3\npour(2)":              "s:1:6: the initial states are numbered 0 to 2",
		"expect":                       "s:1:1: something must follow expect",
		`"pour(2)`:                     "s:1:1: a name in quotes must end",
		"policy “a”":                   "s:1:8: curly quotes",
		"puor(2)":                      `s:1:1: unknown action "puor(2)"; did you mean "pour(2)"?`,
		"expect disabled puor(0)":      `s:1:17: unknown action "puor(0)"`,
		"Expect Level == 0":            `s:1:1: unknown action or keyword "Expect"; letter case matters`,
		"crack\nexpect Spilt && Levle": `s:2:17: unknown field "Levle"`,
		"given Levle > 0\npour(2)":     `s:1:7: unknown field "Levle"`,
		"expect disabled or Spilt":     `s:1:8: unknown field "disabled"`,
		"expect violated fit":          `s:1:17: unknown property fit; did you mean "fits"?`,
		"expect violated full":         "s:1:17: full is a witness; write expect reached full",
		"expect violated drains":       "s:1:17: drains is about all that could follow",
		strings.Repeat("x", MaxLine+1): "s:1:1: the line has 16385 bytes",
	} {
		problem, ok := errors.AsType[*textfile.Error](play(t, text))
		if !ok || !strings.HasPrefix(problem.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", text, problem, want)
		}
	}
}

// Whatever parses must mean the same once written, and must run without a panic.
func FuzzScenario(f *testing.F) {
	f.Add("format 1\npolicy \"a b.toml\"\nassume a = 1\ngiven Level > 0\n\npour( 2 ) # x\nexpect violated fits\nexpect disabled \"a\\n#\"")
	f.Add("init 1\nbob's turn\nexpect any(Marks, # > 0) || 'a#' == \"\"\nexpect reached full")
	f.Fuzz(func(t *testing.T, text string) {
		text, err := textfile.Decode("s", []byte(text))
		if err != nil {
			return
		}
		if err := play(t, text); err != nil && !strings.HasPrefix(err.Error(), "s:") {
			t.Errorf("an error without its place: %v", err)
		}
		sc, err := Parse("s", text)
		if err != nil || len(text) > MaxLine/10 {
			return
		}
		again, err := Parse("s", sc.String())
		if err != nil || !slices.EqualFunc(sc.Lines, again.Lines, func(a, b Line) bool { return a.Kind == b.Kind && a.Text == b.Text }) {
			t.Errorf("%+v reads back as %+v, %v, from:\n%s", sc, again, err, sc)
		}
	})
}

func TestAnExpectationThatWouldBeMisreadIsAComment(t *testing.T) {
	for expression, want := range map[string]Kind{"Level > 0": Expect, `Name == "a # b"`: Expect, "Level > 0 &&\nLevel < 9": Comment, "Level > 0 # x": Comment} {
		if got := Expectation(expression); got.Kind != want || strings.Contains(got.String(), "\n") {
			t.Errorf("%q gives %q", expression, got)
		}
	}
}

func TestEndlessAssumptionsAreRefused(t *testing.T) {
	if _, err := Parse("s", strings.Repeat("assume a=1\n", 2000)+"pour(2)"); err == nil || !strings.HasPrefix(err.Error(), "s:1001:8: a scenario can state up to 1000") {
		t.Errorf("got %v", err)
	}
}
