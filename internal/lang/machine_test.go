package lang_test

import (
	"io/fs"
	"slices"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/testkit/casetest"
)

// checkMachine loads the first of several files, which are given as name and text.
func checkMachine(files ...string) (*lang.Machine, error) {
	chain, err := lang.LoadMachine(files[0], lang.MachineFiles(func(path string) (string, error) {
		if i := slices.Index(files, path); i >= 0 {
			return files[i+1], nil
		}
		return "", fs.ErrNotExist
	}))
	if err != nil {
		return nil, err
	}
	return lang.CheckMachine(chain, true)
}

func TestMachineMistakes(t *testing.T) {
	casetest.Run(t, "testdata/machine_errors.txt", "format = 2\nmachine = \"m\"\n[events.tick]", func(text string) error {
		_, err := checkMachine(casetest.File, text)
		return err
	})
}

func TestMistakesInTheTopOfAMachine(t *testing.T) {
	for text, want := range map[string]string{
		"machine = \"m\"\n[events.go]":                                 "m.toml:1:1: machine belongs to format 2: write format = 2 on the first line",
		"format = 1\nmachine = \"m\"\n[events.go]":                     "m.toml:2:1: machine belongs to format 2: write format = 2 on the first line",
		"format = \"2\"\nmachine = \"m\"\n[events.go]":                 "m.toml:1:10: the format is a whole number with no quotes: write format = 2",
		"format = 3\nwhat = 1":                                         "m.toml:1:10: this modelcheck reads formats up to 2: write format = 2, or upgrade modelcheck for a newer one",
		"format = 2\n[events.go]":                                      `m.toml:1:1: the machine has no name: write machine = "NAME" above the first table, or extends if this adds to a policy or another machine`,
		"format = 2\nname = \"m\"\n[events.go]":                        `m.toml:2:1: unknown key "name"; did you mean "machine"?`,
		"format = 2\n[events.go]\nmachine = \"m\"":                     "m.toml:3:1: machine does not belong in [events.go]: move it above the first table",
		"format = 2\nmachine = \"m\"":                                  "m.toml:1:1: the machine has no events, so nothing can happen; add a table such as [events.tick]",
		"format = 2\nextends = \"m.toml\"":                             "m.toml:2:12: extends goes round in a cycle: m.toml -> m.toml; remove extends from one of them",
		"format = 2\nmachine = \"m\"\n[events.go]\n[gates.a]\nb = 1\n": "m.toml:4:2: gates.a must be one expression in quotes, not a table; join conditions with &&",
	} {
		if _, err := checkMachine("m.toml", text); err == nil || err.Error() != want {
			t.Errorf("%q:\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestInheritedIsSplicedAndKeepsItsPlaceInTheBase(t *testing.T) {
	m, err := checkMachine("top.toml", `format = 2
extends = "base.toml"
[events.go]
when = "inherited && b"
[events.stop]
when = "inherited && b"
do = ["inherited"]
[gates]
open = "!inherited"
[on]
go = ["clear a", "inherited", "set b"]
[invariants]
fine = { holds = "inherited || open" }
`, "base.toml", `format = 2
machine = "m"
latches = ["a", "b"]
[events.go]
when = "a || b"
fair = "weak"
[events.stop]
[gates]
open = "a || b"
[on]
go = ["a = true if open"]
[invariants]
fine = "a"
`)
	if err != nil {
		t.Fatal(err)
	}
	got := []string{m.Events[0].When.Written(), m.Events[1].When.Written(), m.Gates[0].Expr.Written(), m.Promises[0].Holds.Written()}
	for _, step := range m.Events[0].Handler.Steps {
		got = append(got, step.Text.Span().File+": "+step.Text.String())
	}
	got = append(got, m.Gates[0].Expr.Args[0].Text.Span().File, string(m.Events[0].Fair))
	want := []string{
		"(a || b) && b", "(true) && b", "!(a || b)", "(a) || open",
		"top.toml: clear a", "base.toml: a = true if open", "top.toml: set b", "base.toml", "",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestAMisspeltReplacementIsRefused(t *testing.T) {
	_, err := checkMachine("top.toml", "format = 2\nextends = \"base.toml\"\nconstants.CLIENT = 1\nconstants.OTHER = 1\ngates.can_rase = \"true\"\ngates.spare = \"true\"\n"+
		"types.levle = \"0..3\"\nstate.limti = \"bool\"\ncalls.wirte.outcomes = [\"ok\"]",
		"base.toml", "format = 2\nmachine = \"m\"\nconstants.CLIENTS = 2\ngates = { can_race = \"CLIENTS > 1\", spare = \"true\", spares = \"true\" }\nevents.go.when = \"can_race\"\n"+
			"types.level = \"0..2\"\ntruth.limit = \"level\"\ncalls.write.outcomes = [\"ok\"]")
	const want = `top.toml:3:11: unknown constant "CLIENT": it replaces none, and nothing uses it; did you mean "CLIENTS"?
top.toml:5:7: unknown gate "can_rase": it replaces none, and nothing uses it; did you mean "can_race"?
top.toml:7:7: unknown type "levle": it replaces none, and nothing uses it; did you mean "level"?
top.toml:8:7: unknown variable "limti": it replaces none, and nothing uses it; did you mean "limit"?
top.toml:9:7: unknown call "wirte": it replaces none, and nothing uses it; did you mean "write"?`
	if err == nil || err.Error() != want {
		t.Errorf("got %v\nwant %s", err, want)
	}
}
