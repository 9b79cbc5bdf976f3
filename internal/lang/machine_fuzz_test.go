package lang_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/files/textfile"
	"github.com/latebrake-tools/modelcheck/internal/lang"
)

// fuzzedMachine declares something of every kind, for a fuzzed step or type to name.
const fuzzedMachine = `format = 2
machine = "fuzzed"

[constants]
N = 3

[types]
worker = { interchangeable = "N" }
phase = ["idle", "held"]
slot = "-1..N"

[state]
on = "bool"
n = "slot"
owner = "worker?"
at = "[worker]phase"
grid = "[slot][phase]0..2?"

[truth]
t = "bool"

[effects]
e = "bool"

[calls.ask]
args = ["k: slot"]
outcomes = ["ok", "failed"]
late = true

[gates]
free = "owner == none"

[events.go]
args = ["w: worker"]

[on]
go = ["run help", "call ask(n) if free"]
help = ["e = true"]
`

// tomlString quotes any text for TOML.
func tomlString(text string) string {
	var quoted strings.Builder
	for _, r := range text {
		if r < ' ' || r == 0x7f || r == '"' || r == '\\' {
			fmt.Fprintf(&quoted, `\u%04x`, r)
		} else {
			quoted.WriteRune(r)
		}
	}
	return `"` + quoted.String() + `"`
}

// A place is where fuzzed text goes: between two pieces of TOML, before a line of fuzzedMachine.
type place struct{ line, opening, prefix, closing string }

var (
	stepPlaces = []place{
		{"help =", "ask_result = [", "", "]"},
		{`args = ["w: worker"]`, "do = [", "", "]"},
		{"[on]", "[watch]\nlook = [", "", "]"},
	}
	typePlaces = []place{
		{"[state]", "fuzzed = ", "", ""},
		{"[truth]", "fuzzed = { type = ", "", `, start = "any" }`},
		{"[on]", "[events.fuzzed]\nargs = [", "a: ", "]"},
		{"[on]", "[watch]\nlook = [", "t = true for a in ", "]"},
	}
)

// check checks fuzzedMachine with the text in this place. Each error must point into the file.
func (p place) check(t *testing.T, text string) error {
	file := strings.Replace(fuzzedMachine, p.line, p.opening+tomlString(p.prefix+text)+p.closing+"\n"+p.line, 1)
	chain, err := lang.LoadMachine("m.toml", lang.MachineFiles(func(string) (string, error) { return file, nil }))
	if err == nil {
		_, err = lang.CheckMachine(chain, true)
	}
	if err == nil {
		return nil
	}
	mistakes, lines := []error{err}, strings.Split(file, "\n")
	if several, ok := err.(interface{ Unwrap() []error }); ok {
		mistakes = several.Unwrap()
	}
	for _, mistake := range mistakes {
		at, ok := errors.AsType[*textfile.Error](mistake)
		if !ok || at.Line < 1 || at.Line > len(lines) || at.Column < 1 || at.Column > len(lines[at.Line-1])+1 {
			t.Errorf("%s: an error with no place in the file: %v", text, mistake)
		}
	}
	return err
}

var (
	validSteps = []string{
		"set on", "clear on if n > 0", "n += 1", "n -= N % 2 if n in 0..2", "owner = none", "run help if current_attempt",
		"switch_to help if outcome == ok", "require !free && k in [0, 1]", "call ask(min(k + 1, N)) if outcome == 'failed'", "new_tag ask",
		"at[v] = idle for v in worker if v != owner", "grid[i][p] = i < 0 ? none : 1 for i in -1..N for p in phase",
		"t = implies(did(ask_result), before(at) == at)", "t = count(v in worker, at[v] == held) <= 1", "t = at[w] == held",
	}
	validTypes = []string{"bool", "bool?", "0..N-1", "-2..-1?", "worker?", "phase", "[worker]phase", "[bool][0..1]worker?", "min(N, 2)..N * 2"}
)

// fuzz tries text in each of the places. Seeds that were all refused at once would leave most
// of the checker out, so each valid one must be accepted somewhere.
func fuzz(f *testing.F, places []place, valid []string, faulty ...string) {
	for i := range places {
		for _, seed := range slices.Concat(valid, faulty) {
			f.Add(uint8(i), seed)
		}
	}
	f.Fuzz(func(t *testing.T, i uint8, text string) {
		err := places[int(i)%len(places)].check(t, text)
		if slices.Contains(valid, text) && !slices.ContainsFunc(places, func(p place) bool { return p.check(t, text) == nil }) {
			t.Errorf("%s is refused everywhere: %v", text, err)
		}
	})
}

func FuzzStep(f *testing.F) {
	fuzz(f, stepPlaces, validSteps, "", "inherited", "n := 1", "call ask(", "on = for in if", "at[ = 'if")
}

func FuzzType(f *testing.F) {
	fuzz(f, typePlaces, validTypes, "", "1...3", "[0,3]", "[[bool]", "fuzzed?", "3..0", "0..9007199254740992", "[0..99999]bool")
}
