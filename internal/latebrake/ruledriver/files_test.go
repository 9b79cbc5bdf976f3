package ruledriver

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"

	"github.com/latebrake-tools/modelcheck/internal/files/jsonfile"
	"github.com/latebrake-tools/modelcheck/internal/files/textfile"
	"github.com/latebrake-tools/modelcheck/internal/testkit/escapetest"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/internal/tools/conform"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

var game = Numbers{rules.GameVerifier(), rules.GameFee, rules.GameHeat(), rules.GameSpeedLimits(), rules.GameEstimate()}

var suite = game.Suite()

const recordedCalls = 3153

func recordedFile(rule string) string {
	return filepath.Join("..", "..", "..", "policy", "rules", "testdata", "calls", rule+".jsonl")
}

// recorded returns the calls recorded from the game, for some rules.
func recorded(t testing.TB, names ...string) string {
	var all []byte
	for _, rule := range names {
		data, err := os.ReadFile(recordedFile(rule))
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, data...)
	}
	return string(all)
}

func checkText(t testing.TB, text string) (*conform.Report, error) {
	return suite.CheckFiles(t.Context(), []string{"-"}, strings.NewReader(text), nil)
}

func reportText(t *testing.T, r *conform.Report) string {
	var text strings.Builder
	if err := r.WriteText(&text, style.Style{}); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestTheGamesCallsConformHoweverTheyAreSaved(t *testing.T) {
	clean := recorded(t, suite.Names...)
	windows := "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n")
	var wide []byte
	for _, unit := range utf16.Encode([]rune(windows)) {
		wide = binary.LittleEndian.AppendUint16(wide, unit)
	}
	for name, text := range map[string]string{
		"clean":                clean,
		"BOM and CRLF":         windows,
		"UTF-16":               string(wide),
		"blank lines":          "\n" + strings.ReplaceAll(clean, "\n", " \n\t\n"),
		"no last line end":     strings.TrimSpace(clean),
		"spaces":               strings.NewReplacer(",", " , ", ":", ": ", "{", "{ ", "]", " ]").Replace(clean),
		"5 for 5.0":            strings.NewReplacer(".0,", ",", ".0]", "]").Replace(clean),
		"5.0 for 5":            strings.ReplaceAll(clean, `"gate_count":4`, `"gate_count":4.0`),
		"escapes":              strings.ReplaceAll(clean, "rule", `r\u0075le`),
		"no empty in, version": strings.ReplaceAll(clean, `"in":{},`, `"format":1,`),
	} {
		report, err := checkText(t, text)
		if calls, _ := report.Totals(); err != nil || report.Verdict != invariants.Tested || calls != recordedCalls {
			t.Errorf("%s: %v\n%s", name, err, reportText(t, report))
		}
	}
}

func TestAFileThatWasMangledSaysHow(t *testing.T) {
	clean := recorded(t, "recovery")
	var doubled, wide []byte
	for line := range strings.Lines(clean) {
		doubled = append(doubled, line+line...)
	}
	for _, unit := range utf16.Encode([]rune(clean)) {
		wide = binary.LittleEndian.AppendUint16(wide, unit)
	}
	for text, want := range map[string]string{
		string(doubled):                         "every line comes twice",
		clean + string(wide):                    "mixes UTF-8 with UTF-16",
		"\xff\xfe" + string(wide) + clean:       "goes on in another encoding",
		string(wide):                            "UTF-16 with no byte order mark",
		clean + "\x00\x00":                      "NUL",
		clean + "{\n  \"rule\": \"drive\"\n}\n": "several lines",
	} {
		if report, err := checkText(t, text); err == nil || !strings.Contains(err.Error(), want) || report.Verdict != invariants.Error {
			t.Errorf("got %v, %v; want %q", report.Verdict, err, want)
		}
	}
}

func TestEveryOutputIsCompared(t *testing.T) {
	for _, r := range game.Suite().Rules { // not suite, whose state the checks below change
		seen := map[string]bool{}
		for _, calls := range r.Boundaries() {
			var before string
			for _, c := range calls {
				c.Out = r.Answer(c)
				for i, f := range r.Op(c.Op).Out {
					if !seen[c.Op+f.Name] {
						seen[c.Op+f.Name] = true
						expectDifference(t, before+string(spoiled(c, i).JSON(r)), f.Name)
					}
				}
				before += string(c.JSON(r)) + "\n"
			}
		}
		outputs := 0
		for _, o := range r.Ops {
			outputs += len(o.Out)
		}
		if len(seen) != outputs {
			t.Errorf("the boundaries of %s reach %d of its %d outputs", r.Name, len(seen), outputs)
		}
	}
}

// spoiled returns c with output i just too far from what it was.
func spoiled(c call, i int) call {
	const tooFar = 2e-9 // twice the tolerance
	c.Out = append([]value{}, c.Out...)
	switch v := c.Out[i].(type) {
	case bool:
		c.Out[i] = !v
	case int32:
		c.Out[i] = v ^ 1
	case string:
		c.Out[i] = v + "x"
	case float64:
		c.Out[i] = v + tooFar
	case pair:
		c.Out[i] = pair{v[0], v[1] + tooFar}
	}
	return c
}

func expectDifference(t *testing.T, text, field string) {
	t.Helper()
	report, err := checkText(t, text)
	if err != nil || report.Verdict != invariants.Violated || len(report.Mismatches) != 1 {
		t.Fatalf("%s: %v, %v", text, report.Verdict, err)
	}
	if found := report.Mismatches[0].Differences; len(found) != 1 || !strings.HasPrefix(found[0].Field, field) {
		t.Errorf("%s: got %s, want only %s", text, found, field)
	}
}

func TestOnlyRecoveryIsComparedExactly(t *testing.T) {
	heat := `{"rule":"brake_heat","op":"new","in":{},"out":{"valid":false,"heat":0.2000000009,"multiplier":1}}`
	if report, err := checkText(t, heat); report.Verdict != invariants.Tested {
		t.Errorf("got %v, %v", report.Verdict, err)
	}
	expectDifference(t, strings.Replace(heat, "0.2000000009", `"NaN"`, 1), "heat")
	race, _, _ := strings.Cut(recorded(t, "recovery"), "\n")
	expectDifference(t, strings.Replace(race, `"elapsed_s":0.0`, `"elapsed_s":5e-324`, 1), "elapsed_s")
}

const (
	newGuard = `{"rule":"restart_guard","op":"new","in":{},"out":{"state":"initial-spawn"}}` + "\n"
	request  = `{"rule":"restart_guard","op":"request","in":{},"out":{"state":"awaiting-placement"}}` + "\n"
	limit    = `{"rule":"reverse_limit","op":"limit","in":{"velocity_cm_s":[1,2],"forward":[1,0],"arcade":true},` +
		`"out":{"valid":true,"limited":false,"velocity_cm_s":[1,2]}}` + "\n"
	wrongResult = `{"rule":"restart_guard","op":"result","in":{"verified":false},"out":{"accepted":true,"state":"verified-placement"}}` + "\n"
)

func TestAMismatchShowsItsPlaceItsCallsAndItsFields(t *testing.T) {
	report, err := checkText(t, newGuard+request+newGuard+limit+strings.Repeat(request, 60)+wrongResult+wrongResult)
	if err != nil {
		t.Fatal(err)
	}
	report.Policy = "p"
	want := `stdin:65: restart_guard.result does not match

   3  new
      ... 11 calls left out
  16  request (49 times)
  65  result verified=false

  output    want                got
  accepted  false               true
  state     rejected-placement  verified-placement

  MISMATCH  restart_guard   2 of 65 calls
  untested  drive           no calls
  untested  teleport        no calls
  untested  recovery        no calls
  untested  brake_heat      no calls
  matches   reverse_limit   1 call
  untested  brake_distance  no calls

Only the policy's numbers were used, not its gates or handlers. To compare a program with those, use
modelcheck lockstep.

Does not conform: the answer differs from policy p in 2 calls. Shown are up to 3 a rule, and none
that directly follows another.
`
	if diff := cmp.Diff(want, reportText(t, report)); diff != "" {
		t.Error(diff)
	}
}

func TestSeparateMismatchesAreShownUpToALimit(t *testing.T) {
	report, _ := checkText(t, newGuard+strings.Repeat(request+wrongResult, 10))
	if _, mismatches := report.Totals(); mismatches != 10 || len(report.Mismatches) != 3 {
		t.Errorf("counted %d and showed %d", mismatches, len(report.Mismatches))
	}
}

func TestAnswersStayText(t *testing.T) {
	for _, hostile := range escapetest.Names() {
		report, err := checkText(t, string(call{Op: conform.New, Out: []value{hostile}}.JSON(suite.Rules[0])))
		var document strings.Builder
		if err := errors.Join(err, jsonfile.Write(&document, report)); err != nil || len(report.Mismatches) != 1 {
			t.Fatalf("%q: %v", hostile, err)
		}
		escapetest.CheckLog(t, reportText(t, report)+document.String())
		var read struct {
			Mismatches []struct{ Differences []struct{ Got string } }
		}
		if err := json.Unmarshal([]byte(document.String()), &read); err != nil || read.Mismatches[0].Differences[0].Got != hostile {
			t.Errorf("the JSON does not give %q back: %v\n%s", hostile, err, &document)
		}
		got := strings.Trim(string(report.Mismatches[0].Differences[0].Got), `"`) // the text shows it as JSON spells it
		escapetest.CheckShown(t, reportText(t, report), got)
	}
}

func TestBadLinesAreNamedWithTheirCause(t *testing.T) {
	edit := func(old, new string) string { return strings.Replace(limit, old, new, 1) }
	for _, c := range [][2]string{
		{"", "stdin: there are no calls in it"},
		{"\ufeff \r\n\n", "stdin: there are no calls in it"},
		{request, `stdin:1:30: restart_guard keeps state from call to call, so its first call in a file must be "new"`},
		{limit + "LogTemp: hello", "stdin:2:1: this is no call"},
		{"[" + limit, "this is no call"},
		{"[1]", "this is no call"},
		{"{}", `a call needs both "rule" and "op"`},
		{"{\n}", "stdin:1:2: the call ends too soon"},
		{limit[:50], "stdin:1:51: the call ends too soon"},
		{edit("\n", ",\n"), "a line of its own"},
		{edit(`"rule"`, "“rule”"), "stdin:1:2: a curly quote"},
		{edit(`"rule"`, "'rule'"), "a single quote"},
		{edit("reverse_limit", "revrse_limit"), `stdin:1:9: unknown rule "revrse_limit"; did you mean "reverse_limit"?`},
		{edit(`"limit"`, `"limt"`), `did you mean "limit"?`},
		{edit(`"limit"`, `7`), "the op must be a name in quotes"},
		{edit("arcade", "Arcade"), `"Arcade" must be in lower case`},
		{edit("arcade", "arcad"), `unknown input "arcad"; did you mean "arcade"?`},
		{edit(`"op"`, `"time":1,"op"`), `unknown key "time"`},
		{edit(`"op"`, `"format":2,"op"`), "format 2"},
		{edit(`"op"`, `"unsupported":true,"op"`), "for a driver's answer"},
		{edit(`"valid":true`, `"valid":false,"valid":true`), `"valid" appears twice`},
		{edit(`"valid":true,`, ""), `the output "valid" is missing`},
		{`{"rule":"restart_guard","op":"new"}`, `the output "state" is missing`},
		{`{"rule":"restart_guard","op":"new","in":{"x":1}}`, "this op has none"},
		{`{"rule":"restart_guard","op":"new","in":[]}`, "the inputs must be an object"},
		{edit("true", "True"), "lower case"},
		{edit("true", "2"), `"arcade" must be true or false, not 2`},
		{edit("true}", "true,}"), "no comma before a closing bracket"},
		{edit("[1,2]", "[1]"), "must be a list of 2 numbers"},
		{edit("[1,2]", "[1,5,2]"), "a decimal comma"},
		{`{"rule":"recovery","op":"advance","in":{"dt_s":0,05}}`, "a decimal comma"},
		{`{"rule":"recovery","op":"pass_gate","in":{"gate":1.5}}`, "a whole number"},
		{`{"rule":"recovery","op":"pass_gate","in":{"gate":2147483648}}`, "32 bits"},
		{edit("[1,", `["1",`), "without quotes"},
		{edit("[1,", "[NaN,"), `"NaN", "Inf" or "-Inf"`},
		{edit("[1,", "[nan,"), `"NaN", "Inf" or "-Inf"`},
		{edit("[1,", "[-Infinity,"), `"NaN", "Inf" or "-Inf"`},
		{edit("[1,", `["inf",`), `"NaN", "Inf" or "-Inf"`},
		{edit("[1,", "[null,"), "cannot be null"},
		{edit("[1,", "[1e999,"), "too large for a double"},
		{edit("[1,", strings.Repeat("[", 100_000)), "this is not JSON"},
		{strings.Repeat(" ", textfile.MaxLine) + limit, "stdin:1: the line is longer than the limit"},
	} {
		report, err := checkText(t, c[0])
		if err == nil || !strings.Contains(err.Error(), c[1]) || report.Verdict != invariants.Error {
			t.Errorf("%.200s\ngot  %v\nwant %s", c[0], err, c[1])
		}
	}
}

func TestInterruptionEndsAWaitForInput(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	silent, feed := io.Pipe()
	defer feed.Close()
	go func() {
		io.WriteString(feed, limit)
		cancel()
	}()
	if report, err := suite.CheckFiles(ctx, []string{"-"}, silent, nil); report.Verdict != invariants.Undecided || err != context.Canceled {
		t.Errorf("got %v, %v", report.Verdict, err)
	}
}

func FuzzCallFile(f *testing.F) {
	f.Add(newGuard + request + wrongResult + limit)
	for _, rule := range suite.Names {
		f.Add(strings.Join(strings.SplitN(recorded(f, rule), "\n", 4)[:3], "\n"))
	}
	f.Fuzz(func(t *testing.T, text string) {
		report, err := checkText(t, text)
		if _, positioned := errors.AsType[*textfile.Error](err); err != nil && !positioned {
			t.Fatalf("error of type %T", err)
		}
		if calls, mismatches := report.Totals(); report.Verdict.Passed() != (err == nil && calls > 0 && mismatches == 0) {
			t.Fatalf("%v with %d calls, %d mismatches and error %v", report.Verdict, calls, mismatches, err)
		}
		for _, m := range report.Mismatches {
			if len(m.Differences) == 0 {
				t.Fatal("a mismatch without a difference")
			}
		}
		if err := jsonfile.Write(io.Discard, report); err != nil {
			t.Fatal(err)
		}
		reportText(t, report)
	})
}

// BenchmarkMillionCalls also reports the heap after each tenth of the input,
// which must not grow with it.
func BenchmarkMillionCalls(b *testing.B) {
	const copies = 1_000_000/recordedCalls + 1
	text := []byte(recorded(b, suite.Names...))
	b.SetBytes(int64(copies * len(text)))
	var peak uint64
	measure := readerFunc(func([]byte) (int, error) {
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		peak = max(peak, memory.HeapInuse)
		return 0, io.EOF
	})
	for b.Loop() {
		var parts []io.Reader
		for i := range copies {
			if parts = append(parts, bytes.NewReader(text)); i%(copies/10) == 0 {
				parts = append(parts, measure)
			}
		}
		report, err := suite.CheckFiles(b.Context(), []string{"-"}, io.MultiReader(parts...), nil)
		if calls, _ := report.Totals(); calls != copies*recordedCalls || !report.Verdict.Passed() {
			b.Fatal(calls, report.Verdict, err)
		}
	}
	b.ReportMetric(float64(peak)/(1<<20), "peak-heap-MiB")
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }
