package policy_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/files/textfile"
	"github.com/latebrake-tools/modelcheck/policy"
)

// fuzzedPolicy declares something of every kind, for fuzzed text to name.
const fuzzedPolicy = head2 + `constants.N = 2
types.side = { interchangeable = "N" }
state = { n = "0..N", at = "[side]bool", wet = "bool?" }
truth.t = "bool"
effects.e = "bool"
calls.ask = { args = ["k: 0..N"], outcomes = ["ok", "failed"], late = true }
events.go.args = ["w: side"]
gates.full = "n == N"
on.help = ["e = true"]
on.pause = ["inherited", "run help"]
`

// fuzzedPlaces have %s for a string, and the first for any TOML.
var fuzzedPlaces = []string{
	"%s", "on.go = [%s]", "on.ask_result = [%s]", "on.frame = [%s]", "on.car_driven = [%s]", `on.restart = ["inherited", %s]`, "on.recovery_result = [%s]",
	"events.go.do = [%s]", "watch.look = [%s]", "events.go.when = %s", "gates.motor = %s", "gates.checkpoint = %s", "gates.heat_warning = %s",
	"invariants.kept = %s", `denials.held = { denies = ["clock"], must = %s }`, `truth.u = { type = "bool", start = %s }`,
}

// loadFuzzed requires that each mistake has a place in its file.
func loadFuzzed(t *testing.T, place int, text string) error {
	text = strings.ReplaceAll(strings.ToValidUTF8(text, "?"), "\r", "")
	if place > 0 {
		text = "'''" + text + "'''"
	}
	file := fuzzedPolicy + fmt.Sprintf(fuzzedPlaces[place], text)
	_, err := loadFiles(map[string]string{"p.toml": file})
	if err == nil || len(file) > policy.MaxFileSize {
		return err
	}
	mistakes := []error{err}
	if several, ok := err.(interface{ Unwrap() []error }); ok {
		mistakes = several.Unwrap()
	}
	for _, mistake := range mistakes {
		at, ok := errors.AsType[*textfile.Error](mistake)
		if !ok || !placed.MatchString(mistake.Error()) || at.Line < 1 || at.Column < 1 || at.File == "p.toml" && at.Line > strings.Count(file, "\n")+1 {
			t.Errorf("%s: an error with no place in a file: %v", text, mistake)
		}
	}
	return err
}

// FuzzFeatures checks that any text in a policy of format 2 is either compiled or refused with a
// place. Seeds that were all refused would leave most of the compiler out, so each must be accepted.
func FuzzFeatures(f *testing.F) {
	seeds := map[string]int{
		"[excused]\ncan-always-race = 'why'\n[leads_to.dries]\nfor = 's in side'\nfrom = 'at[s]'\nto = '!held'":    0,
		"[events.pit]\nfair = 'strong'\n[denials.pit-lane]\ndenies = ['rival']\nmust = 'full'\nmay = 'n > 0 || t'": 0,
		"press restart if at[w] && !finished":                   1,
		"call ask(min(k + 1, N)) if outcome == failed && !full": 2,
		"add_penalty if n % 2 == 1":                             3,
		"require !full":                                         4,
		"at[s] = career_saved for s in side":                    5,
		"wet = verified ? current_attempt : none":               6,
		"t = may_race != same_address":                          7,
		"t = did(tick) && before(placed) if penalised || e":     8,
		"count(s in side, at[s]) < N && !held":                  9,
		"inherited && can_race(wet == true)":                    10,
		"inherited || sample_same_epoch && n in 1..N":           11,
		"heat_high && n in [0, 2]":                              12,
		"implies(did(ask_result), before(at) == at)":            13,
		"drive(true, t, full, false, false, finished, placed)":  14,
		"n == 0": 15,
	}
	for text, place := range seeds {
		f.Add(uint8(place), text)
		f.Add(uint8(place+3), text)
	}
	f.Fuzz(func(t *testing.T, i uint8, text string) {
		place := int(i) % len(fuzzedPlaces)
		err := loadFuzzed(t, place, text)
		if own, isSeed := seeds[text]; isSeed && own == place && err != nil {
			t.Errorf("%s is refused: %v", text, err)
		}
	})
}
