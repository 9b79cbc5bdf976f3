package runlog_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/machine"
	"github.com/latebrake-tools/modelcheck/internal/machine/runlog"
	"github.com/latebrake-tools/modelcheck/internal/testkit/logtest"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/internal/tools/audit"
	"github.com/latebrake-tools/modelcheck/traces"
)

func read(t testing.TB, path string) string {
	text, err := os.ReadFile(filepath.Join("..", "..", "..", filepath.FromSlash(path)))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func subjectOf(t testing.TB, file string) *audit.Subject[*runlog.Details] {
	source, err := machine.Kind.Load(traces.Origin{Name: "m.toml"}, func(string) (string, error) { return file, nil })
	if err != nil {
		t.Fatal(err)
	}
	subject, err := runlog.Subject(source.(*machine.Source).Program())
	if err != nil {
		t.Fatal(err)
	}
	return subject
}

// logOf makes a log from lines such as `call ask "thread":"a"`. A line `do ask CALL -> RETURN` is both records.
func logOf(model string, lines ...string) string {
	if !strings.HasPrefix(lines[0], "begin") {
		lines = append([]string{"begin " + model}, lines...)
	}
	return logtest.Of(lines...)
}

func auditOf(t testing.TB, s *audit.Subject[*runlog.Details], log string) (audit.Verdict, string, error) {
	report, err := s.Files(t.Context(), []string{"-"}, strings.NewReader(log), 0)
	var text strings.Builder
	if err := report.WriteText(&text, style.Style{Width: 300}); err != nil {
		t.Fatal(err)
	}
	return report.Verdict, text.String(), err
}

const (
	// mutex is a plain protocol: it has no design.
	mutex = `format = 2
		machine = "mutex"
		types.worker = { interchangeable = "2" }
		state.holder = "worker?"
		effects.woke = "bool"
		events.take = { args = ["w: worker"], when = "holder == none", do = ["holder = w"] }
		events.give = { args = ["w: worker"], when = "holder == w", do = ["holder = none", "set woke"] }`
	// door has an input that a call writes, and a step that can fail.
	door = `format = 2
		machine = "door"
		state = { open = "bool", pushes = "0..2" }
		events.push = {}
		calls.swing = { outcomes = ["moved", "stuck"], do = ["open = outcome == moved"] }
		on.push = ["call swing", "pushes += 1 if open"]`
)

func TestVerdicts(t *testing.T) {
	guard, sample := read(t, "examples/machines/guard.toml"), read(t, "testdata/formats/2/machine.toml")
	late := func(attempt string) string {
		return `do restart -> "answers":[{"outcome":"landed","late":true` + attempt + `}]`
	}
	first, second := late(`,"attempt":1`), late(`,"attempt":2`)
	const verified, awaiting = ` -> "state":{"guard":"verified"}`, ` -> "state":{"guard":"awaiting"}`
	for _, c := range []struct {
		name, file string
		lines      []string
		want       audit.Verdict
		says       string
	}{
		{"any outcome", guard, []string{`do restart` + verified, `do restart -> "state":{"guard":"rejected"}`}, audit.Legal, "never compared: calls, effects.drove, gates.can_race."},
		{"the outcome given", guard, []string{`do restart "answers":[{"outcome":"refused"}]` + verified}, audit.Illegal, "state.guard is verified, expected rejected or awaiting"},
		{"truth", guard, []string{`do restart -> "truth":{"on_grid":false},"gate.can_race":1`}, audit.Illegal, "gates.can_race is true, expected false\n  m.toml:28:13: can_race is"},
		{"an effect that is left out", guard, []string{`do frame -> "effects":{}`}, audit.Illegal, "effects.drove is false, expected true"},
		{"a call too many", guard, []string{`do restart -> "calls":[{"name":"place"},{"name":"place"}],"answers":[{},{"late":true}]`}, audit.Illegal, "calls is [place,place], expected [place]\n  m.toml"},
		{"an answer too few", guard, []string{`do restart -> "answers":[]`}, audit.Illegal, "answers.length is 0, expected 1"},
		{"a wrong start", guard, []string{`begin guard "state":{"guard":"verified"}`, `do frame`}, audit.Illegal, "no run begins in this state\n  state.guard is verified, expected initial"},
		{"a log that says nothing", guard, []string{`do restart -> "state":{},"truth":{"on_grid":true}`, `do place_result`}, audit.Legal, "next to nothing"},

		{"a stale result is ignored", guard, []string{first, second, `do place_result "attempt":1` + awaiting, `do place_result "attempt":2` + verified}, audit.Legal, ""},
		{"a stale result is heeded", guard, []string{first, second, `do place_result "attempt":1` + verified}, audit.Illegal, "the steps ended here, because current_attempt"},
		{"a result with no attempt is of any", guard, []string{first, second, `do place_result` + verified}, audit.Legal, ""},
		{"an attempt that no answer gives", guard, []string{late(""), late(""), `do place_result "attempt":7` + awaiting, `do place_result "attempt":8` + verified}, audit.Legal, ""},
		{"is the same each time", guard, []string{late(""), late(""), `do place_result "attempt":7` + awaiting, `do place_result "attempt":7` + verified}, audit.Illegal, "stdin:8"},
		{"and is no named one", guard, []string{first, `do place_result "attempt":7`}, audit.Illegal, "No earlier call of place with this attempt was answered late."},
		{"a result before its call", guard, []string{`do place_result`, first}, audit.Illegal, "No earlier call of place was"},
		{"a result with another outcome", guard, []string{first, `do place_result "args":{"outcome":"refused"}`}, audit.Illegal, "args.outcome is refused, expected landed"},
		{"the result of a call that never returned", guard, []string{`call restart "thread":"a"`, `do place_result "attempt":1` + verified}, audit.Legal, "1 never returned"},

		{"a result inside its call", guard, []string{`call restart`, `do place_result "args":{"outcome":"landed"}` + verified, `return restart "gate.can_race":true`}, audit.Legal, `only "args" were compared`},
		{"binds the outcome", guard, []string{`call restart`, `do place_result "args":{"outcome":"refused"}`, `return restart "gate.can_race":true`}, audit.Illegal, "gates.can_race is true"},
		{"and comes once", guard, []string{`call restart`, `do place_result`, `do place_result`, `return restart`}, audit.Illegal, "logged inside it"},
		{"an older one is not the call's own", guard, []string{first, `call restart`, `do place_result "attempt":1,"args":{"outcome":"landed"}`, `return restart "state":{"guard":"rejected"}`}, audit.Legal, "3 calls"},
		{"and is compared", guard, []string{first, `call restart`, `do place_result "attempt":1 -> "state":{"guard":"initial"}`, `return restart`}, audit.Illegal, "state.guard is initial"},
		{"an attempt that two calls have", guard, []string{first, first, `do place_result "attempt":1` + verified}, audit.Legal, "Two late calls have the attempt 1"},
		{"an older one inside a call", guard, []string{first, `call restart`, `do place_result "attempt":1` + verified, `return restart "answers":[{"attempt":2}]`}, audit.Legal, "3 calls"},

		{"an input that shows an event", sample, []string{`do ask "inputs":{"online":false}`, `do ask "inputs":{"online":true} -> "calls":[{"name":"claim"}]`}, audit.Legal, "gates.may_ask.\n\nLegal"},
		{"one that nothing shows", sample, []string{`do ask "inputs":{"online":false}`, `do ask -> "calls":[{"name":"claim"}]`}, audit.Legal, "The ask on line 4 is explained only if something happened that the log does not show: connect."},
		{"one that no event gives", sample, []string{`do ask "inputs":{"online":true}`, `do ask "inputs":{"online":false}`}, audit.Illegal, "inputs.online is false, expected true"},
		{"an event that cannot happen", sample, []string{`do connect`, `do connect`}, audit.Outside, "its condition does not hold: !online"},
		{"a worker too many", sample, []string{`do ask "args":{"w":2}`}, audit.Outside, "w is 0..1"},
		{"a call's argument", sample, []string{`do ask "args":{"w":0} -> "calls":[{"name":"claim","args":{"w":1}}]`}, audit.Illegal, "calls[0].args.w is 1, expected 0"},
		{"inputs before a call and after", door, []string{`do push "inputs":{"open":false} -> "answers":[{"inputs":{"open":true}}],"state":{"pushes":1}`}, audit.Legal, ""},
		{"the wrong ones after", door, []string{`do push -> "answers":[{"outcome":"stuck","inputs":{"open":true}}]`}, audit.Illegal, "answers[0]."},
		{"a run-time error", door, []string{`do push -> "state":{"pushes":1}`, `do push -> "state":{"pushes":2}`, `do push -> "state":{"pushes":3}`}, audit.Error, "pushes would become 3"},

		{"a plain protocol", mutex, []string{`do take "args":{"w":1}`, `do give -> "effects":{"woke":true},"state":{"holder":null}`}, audit.Legal, ""},
		{"hides no event", mutex, []string{`do take "args":{"w":1}`, `do take "args":{"w":0}`}, audit.Illegal, "its condition does not hold: holder == none"},
		{"and owns its effects", mutex, []string{`do take`, `do give -> "effects":{}`}, audit.Illegal, "effects.woke is false"},
	} {
		subject := subjectOf(t, c.file)
		if verdict, text, err := auditOf(t, subject, logOf(subject.Model, c.lines...)); err != nil || verdict != c.want || !strings.Contains(text, c.says) {
			t.Errorf("%s: want %v and %q, got %v\n%s", c.name, c.want, c.says, err, text)
		}
	}
}

func TestMistakesHaveAPlaceAndAFix(t *testing.T) {
	subject := subjectOf(t, read(t, "testdata/formats/2/machine.toml"))
	for line, says := range map[string]string{
		`do aks`:                       `stdin:2:24: unknown call "aks"; did you mean "ask"?`,
		`do ask -> "state":{"trys":1}`: `stdin:3:41: unknown variable "trys"; did you mean "tries"?`,
		`do ask -> "state":{"at":["idel","idle"]}`:    `"at" has no value "idel"; did you mean "idle"?`,
		`do ask -> "state":{"at":[0,1]}`:              `"at" must be a name in quotes, such as "idle", not 0`,
		`do ask -> "state":{"at":["idle"]}`:           `must have 2 elements, not 1`,
		`do ask -> "state":{"asker":"none"}`:          `write none as null`,
		`do ask -> "state":{"tries":null}`:            `leave out what is not known`,
		`do ask -> "state":{"tries":"1"}`:             `a whole number without quotes`,
		`do ask -> "state":{"tries":0.5}`:             `a whole number`,
		`do ask -> "state":{"busy":2}`:                `true or false`,
		`do ask -> "state":{"busy":1,"busy":1}`:       `"busy" appears twice`,
		`do ask -> "state":{"busy":1},"latch.busy":1`: `is also given in "state"`,
		`do ask -> "state":{"granted":true}`:          `write it as "effects":{"granted":...}`,
		`do ask -> "state":[]`:                        `must be an object`,
		`do ask -> "tries":1`:                         `write it as "state":{"tries":...}`,
		`do ask "w":1`:                                `write it as "args":{"w":...}`,
		`do ask "state":{}`:                           `belongs on the return`,
		`do ask "gate.may_ask":true`:                  `belongs on the return`,
		`do ask "args":{"w":0} -> "args":{"w":1}`:     `"args.w" differs from what the call on line 2 says`,
		`do reset "args":{"w":0}`:                     `reset has none`,
		`do ask "attempt":1`:                          `goes in "answers"`,
		`do claim_result "result_of":0`:               `give the call's answer an "attempt"`,
		`do ask -> "calls":["claim"]`:                 `a list of objects`,
		`do ask -> "calls":[{}]`:                      `a call needs its "name"`,
		`do ask -> "calls":[{"name":"clam"}]`:         `did you mean "claim"?`,
		`do ask -> "calls":[{"outcome":"ok"}]`:        `it belongs in "answers"`,
		`do ask -> "calls":[],"answers":[{}]`:         `one answer for each call`,
		`do ask -> "answers":[{"outcome":"okay"}]`:    `did you mean "ok"?`,
		`do ask -> "answers":[{"lat":true}]`:          `did you mean "late"?`,
		`begin sample "inputs":{"online":true}`:       `begin has no "inputs"`,
		`begin race "pawn":1`:                         `this audit is of "sample"`,
	} {
		if verdict, _, err := auditOf(t, subject, logOf("sample", line)); verdict == audit.Legal || err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: want %q, got %v", line, says, err)
		}
	}
}

// A library that sorts keys puts objects before the version.
func TestARecordIsFoundWhateverItsOrder(t *testing.T) {
	log := `{"pid":7} {"begin":"guard","modelcheck":1}
		[{x}] {"answers":[{"outcome":"refused"}], "call": "restart", "modelcheck": 1}
		{"level":{"n":1}} {"calls":[{"args":{},"name":"place"}],"gates":{"can_race":true},"modelcheck":1,"return":"restart"}`
	if verdict, text, err := auditOf(t, subjectOf(t, read(t, "examples/machines/guard.toml")), log); verdict != audit.Illegal || !strings.Contains(text, "gates.can_race is true") {
		t.Errorf("got %v\n%s", err, text)
	}
}

func BenchmarkLongLog(b *testing.B) {
	const rounds = 25_000
	subject, lines := subjectOf(b, read(b, "examples/machines/guard.toml")), []string{}
	for i := range rounds {
		lines = append(lines,
			fmt.Sprintf(`do restart -> "calls":[{"name":"place"}],"answers":[{"late":true,"attempt":%d}]`, i), `do frame -> "effects":{}`,
			fmt.Sprintf(`do place_result "attempt":%d -> "state":{"guard":"verified"}`, i), `do frame -> "effects":{"drove":true}`)
	}
	log := logOf("guard", lines...)
	for b.Loop() {
		if verdict, text, err := auditOf(b, subject, log); verdict != audit.Legal {
			b.Fatal(text, err)
		}
	}
}
