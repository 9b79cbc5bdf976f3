package examples_test

// These tests feed modelcheck.hpp by hand. Building depot.cpp is one too: it
// defines Unreal's macros, and forbids what iOS 15 lacks.

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/testkit/tooltest"
)

func TestNumbersSurviveTheHeaderExactly(t *testing.T) {
	program := depot(t)
	numbers := []float64{0, math.Copysign(0, -1), 0.1, 1.0 / 3, -305, 1e15, 1e15 - 1, 1e22, 1e23, 1 << 53, 1<<53 + 2, math.Nextafter(5, 6), math.Nextafter(2, 3),
		math.MaxFloat64, math.SmallestNonzeroFloat64, 0x1p-1022}
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		numbers = append(numbers, math.Float64frombits(random.Uint64()&^(1<<52)), float64(random.Int64N(1e13))/math.Pow10(random.IntN(14)))
	}
	spellings := [][2]string{{`"NaN"`, `"NaN"`}, {`"Inf"`, `"Inf"`}, {`"-Inf"`, `"-Inf"`}, {"0.1", "0.1"}, {"2.50E+2", "250"}, {"1e-07", "1e-07"}}
	var input strings.Builder
	for _, s := range spellings {
		fmt.Fprintln(&input, s[0])
	}
	for i, x := range numbers {
		fmt.Fprintln(&input, strconv.FormatFloat(x, "gfe"[i%3], -1, 64))
	}
	roundTrip := func(t *testing.T, half string) {
		lines := strings.Fields(run(t, input.String(), program, "numbers").stdout)
		if len(lines) != 1+len(spellings)+len(numbers) || lines[0] != half {
			t.Fatalf("got %d lines, which begin with %.1q; want the locale to write %s", len(lines), lines, half)
		}
		for i, line := range lines[1:] {
			text := strings.TrimSuffix(strings.TrimPrefix(line, `{"x":`), "}")
			if i < len(spellings) {
				if text != spellings[i][1] {
					t.Errorf("%s came back as %s", spellings[i][0], text)
				}
			} else if got, err := strconv.ParseFloat(text, 64); err != nil || math.Float64bits(got) != math.Float64bits(numbers[i-len(spellings)]) {
				t.Errorf("%v came back as %s", numbers[i-len(spellings)], text)
			}
		}
	}
	t.Run("C", func(t *testing.T) {
		t.Setenv("LC_ALL", "C")
		roundTrip(t, "0.5")
	})
	t.Run("decimal comma", func(t *testing.T) {
		source := writeFile(t, "comma.def", "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \"\"\ngrouping -1\nEND LC_NUMERIC\n")
		folder := filepath.Dir(source)
		run(t, "", tooltest.Need(t, "localedef"), "-c", "-i", source, filepath.Join(folder, "comma")) // it warns of the other categories
		t.Setenv("LOCPATH", folder)
		t.Setenv("LC_ALL", "comma")
		roundTrip(t, "0,5")
	})
}

func TestABitFieldCountsAsABooleanAndAByteAsACount(t *testing.T) {
	run(t, "", modelcheck(t), "conform", "--rule", "drive", "--", depot(t), "conform").expect(t, 0, "Conforms")

	log := run(t, "", depot(t), "log")
	log.expect(t, 0, `"verified":1,"world_paused":0,"recovery_count":1`)
	run(t, log.stdout, modelcheck(t), "audit", "-").expect(t, 0)
	run(t, run(t, "", depot(t), "log", "paused").stdout, modelcheck(t), "audit", "-").expect(t, 1, "world_paused")
}

func TestTheLogOfAMachineIsAudited(t *testing.T) {
	audit := []string{modelcheck(t), "audit", "--policy", filepath.Join("machines", "guard.toml"), "-"}
	run(t, run(t, "", depot(t), "guard-log").stdout, audit...).expect(t, 0, "legal: 3 calls")
	run(t, run(t, "", depot(t), "guard-log", "stale").stdout, audit...).expect(t, 1, "gates.can_race is true, expected false")
}

const (
	depotInputs = `"blocked":[false,true],"weather":"dry","at_gate":null,"jammed":false`
	depotNew    = `{"op":"new","id":0,"state":{"night":true,` + depotInputs + "}}\n"
)

func depotStep(from, id int, event, args, more string) string {
	return fmt.Sprintf(`{"op":"step","from":%d,"id":%d,"event":%q,"args":{%s},"inputs":{%s},%s}`+"\n", from, id, event, args, depotInputs, more)
}

func TestEachCopyKeepsItsOwnPendingResults(t *testing.T) {
	const sand, late, none = `"b":0,"c":"sand"`, `"answers":[{"outcome":"done","late":true}]`, `"answers":[]`
	result := func(from, id, number int) string {
		return depotStep(from, id, "lift_result", sand+`,"outcome":"done"`, fmt.Sprintf(`"result_of":%d,%s`, number, none))
	}
	requests, stocked := depotNew, []bool{false}
	for _, step := range []struct {
		request string
		stocked bool
	}{
		{depotStep(0, 1, "load", sand, late), false},
		{depotStep(1, 2, "load", sand, late), false},
		// A sibling, whose second late call has the third tag.
		{depotStep(1, 3, "load", sand, `"answers":[{"outcome":"dropped"},{"outcome":"dropped"}]`), false},
		{depotStep(3, 3, "load", sand, late), false},
		{result(1, 4, 0), true},
		{result(2, 4, 0), false},
		{result(2, 4, 1), true},
		{result(3, 4, 1), true},
		{`{"op":"drop","id":1}` + "\n", false},
		{strings.Repeat(" ", 200_000) + result(3, 1, 1), true}, // longer than a block
		{strings.TrimSpace(result(2, 2, 1)), true},             // with no line end
	} {
		requests, stocked = requests+step.request, append(stocked, step.stocked)
	}
	e := run(t, requests, depot(t), "serve")
	e.expect(t, 0)
	answers := strings.Split(strings.TrimSpace(e.stdout), "\n")
	if len(answers) != len(stocked) {
		t.Fatalf("got %d answers to %d requests", len(answers), len(stocked))
	}
	for i, answer := range answers {
		if strings.Contains(answer, `"stock":["sand","empty"]`) != stocked[i] {
			t.Errorf("answer %d is %s; want stock: %v", i+1, answer, stocked[i])
		}
	}
}

func TestAProgramThatStraysKeepsAnswering(t *testing.T) {
	const steel = `"b":1,"c":"steel"`
	run(t, depotNew+depotStep(0, 1, "load", steel, `"answers":[]`), depot(t), "serve", "extra-call").
		expect(t, 0, `{"calls":[{"name":"lift","args":{`+steel+`}}]`)

	// The result is sent before modelcheck has seen that its call is missing.
	const sand = `"b":0,"c":"sand"`
	requests := depotNew + depotStep(0, 1, "load", sand, `"answers":[{"outcome":"done","late":true}]`) +
		depotStep(1, 2, "lift_result", sand+`,"outcome":"done"`, `"result_of":0,"answers":[]`)
	if e := run(t, requests, depot(t), "serve", "no-call"); e.exit != 0 || strings.Count(e.stdout, `"calls":[]`) != 3 {
		t.Errorf("got %+v", e)
	}
}

func TestABadRequestEndsTheProgramWithItsCause(t *testing.T) {
	const none = `"answers":[]`
	for cause, request := range map[string]string{
		`the event "snow" has no binding`:           depotStep(0, 1, "snow", "", none),
		`there is no "b" in {"bay":0}`:              depotStep(0, 1, "ship", `"bay":0`, none),
		"b is -1, which is not a whole number":      depotStep(0, 1, "ship", `"b":-1`, none),
		`c is "coal", which is not one of`:          depotStep(0, 1, "load", `"b":0,"c":"coal"`, none),
		"answers no late call":                      depotStep(0, 1, "lift_result", "", `"result_of":0,`+none),
		"there is no copy to step from":             depotStep(7, 1, "dusk", "", none),
		`there is no input "blocked"`:               `{"op":"step","from":0,"id":1,"event":"dusk"}`,
		"the op is unknown":                         `{"op":"merge","id":0}`,
		"no usable id":                              `{"op":"drop"}`,
		"no request of `modelcheck lockstep`: {":    `{"op":"drop","id":0`,
		"no request of `modelcheck lockstep`: {\"a": `{"a":` + strings.Repeat("[", 100_000),
	} {
		e := run(t, depotNew+request, depot(t), "serve")
		if e.expect(t, 1, cause); strings.Count(e.stdout, "\n") != 1 || !strings.HasSuffix(e.stdout, "}\n") {
			t.Errorf("%s: want only the answer before it, got %s", cause, e.stdout)
		}
	}
}

func TestOnlyAWholeFileOfTestsPasses(t *testing.T) {
	const (
		header = `{"modelcheck_tests":1,"source":"C:\\a \"b\"\\","steps":2,"effects":{"drove":false}}` + "\n"
		shown  = `"gates":{"can_race":true},"state":{"guard":"initial"}}}` + "\n"
		begin  = `{"op":"new","state":{"guard":"initial"},"want":{"calls":[],"effects":{},` + shown
		frame  = `{"op":"step","event":"frame","args":{},"inputs":{},"answers":[],"want":{"calls":[],"effects":{"drove":true},` + shown
		whole  = header + begin + frame + frame
	)
	replay := func(text string) ending { return run(t, "", guard(t), writeFile(t, "tests.jsonl", text)) }
	edited := func(old, replacement string) string { return strings.Replace(whole, old, replacement, 1) }

	for _, text := range []string{whole, strings.TrimSpace(whole), "\ufeff" + strings.ReplaceAll(whole, "\n", "\r\n\r\n"), strings.ReplaceAll(whole, `":`, `" : `)} {
		replay(text).expect(t, 0)
	}
	optional := func(names, text string) string {
		return strings.Replace(text, `"steps"`, `"optional":[`+names+`],"steps"`, 1)
	}
	replay(optional(`"gates.can_race"`, edited(`"can_race":true`, ""))).expect(t, 0)
	replay(optional(`"effects.drove"`, edited(`{"drove":true}`, "{}"))).expect(t, 0)
	for _, c := range []struct{ text, message string }{
		{optional(`"gates.can_race"`, edited(`"can_race":true`, `"can_race":false`)), "can_race is true, not false"},
		{optional(`"gates.can_race","state.guard"`, strings.Replace(header, `"steps":2`, `"steps":0`, 1)+`{"op":"new","want":{"calls":[],"effects":{}}}`), "nothing was compared"},
		{"", "tests.jsonl: the file has no tests"},
		{strings.Replace(header, `"steps":2`, `"steps":0`, 1), "the file has no tests"},
		{header + begin + frame, "has 1 steps, and its first line says 2"},
		{whole + frame, "has 3 steps"},
		{whole[:len(whole)-2], "tests.jsonl:4: the line is not one JSON object"},
		{whole + whole, "tests.jsonl:5: the line is not a whole"},
		{begin + frame, "tests.jsonl:1: this is not the first line"},
		{header + frame + frame, `tests.jsonl:2: a step comes before the first "new"`},
		{strings.Join(strings.Split(whole, ""), "\x00"), "UTF-16"},
		{edited(`_tests":1`, `_tests":2`), "the tests are in format 2"},
		{edited(`"steps":2,`, ""), `there is no "steps"`},
		{edited(`"want"`, `"wont"`), "tests.jsonl:2: the line is not a whole"},
		{edited(`"frame"`, `"blink"`), `tests.jsonl:3: blink: the event "blink" has no binding`},
		{edited(`{"drove":true}`, "{}"), "tests.jsonl:3: frame: drove is true, not false (the sequence begins on line 2)\n  want {"},
		{edited(`{"drove":true}`, `{"drove":true,"flew":true}`), `the tests have no "flew"`},
		{edited(`"can_race":true`, `"can_race":false`), "tests.jsonl:2: new: can_race is true, not false"},
		{edited(`"can_race":true`, ""), `the tests have no "can_race"`},
		{edited(`"calls":[]`, `"calls":[{"name":"place"}]`), `calls is [], not [{"name":"place"}]`},
	} {
		replay(c.text).expect(t, 1, c.message)
	}
	run(t, "", guard(t), "absent.jsonl").expect(t, 1, "absent.jsonl: cannot open")
	run(t, "", guard(t), "testdata").expect(t, 1, "testdata: cannot ")
}
