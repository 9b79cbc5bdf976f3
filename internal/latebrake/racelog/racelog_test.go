package racelog

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/latebrake-tools/modelcheck/internal/testkit/escapetest"
	"github.com/latebrake-tools/modelcheck/internal/testkit/logtest"
	"github.com/latebrake-tools/modelcheck/internal/testkit/tooltest"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/internal/tools/audit"
	"github.com/latebrake-tools/modelcheck/policy"
)

func load(t testing.TB, name string, assume ...string) *policy.Policy {
	t.Helper()
	p, err := policy.Load(name, assume...)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func auditText(ctx context.Context, p *policy.Policy, log string, maxMemory int64) (*audit.Report, error) {
	race := Subject(p, DefaultSlack)
	race.Timelines = true
	return race.Files(ctx, []string{"-"}, strings.NewReader(log), maxMemory)
}

// logOf makes a log from lines such as `call recover "thread":"a"`. A line
// `do tick INPUTS -> OBSERVED` is a call and its return.
func logOf(lines ...string) string {
	return logtest.Of(append([]string{`begin race "pawn":"A","circuit_ready":true`}, lines...)...)
}

func textOf(t testing.TB, r *audit.Report) string {
	t.Helper()
	var text strings.Builder
	if err := r.WriteText(&text, style.Style{Width: 300}); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestVerdicts(t *testing.T) {
	const crashed = `call recover "thread":"input"`
	count := func(n int) string { return fmt.Sprintf(`do tick -> "recovery_count":%d`, n) }
	for _, c := range []struct {
		name, policy string
		lines        []string
		want         audit.Verdict
		says         string
	}{
		{"the engine's answer may be anything", "latebrake", []string{`do recover`, count(0), `do recover`, count(1)}, audit.Legal, ""},
		{"a fee for a failed move", "latebrake", []string{`do recover -> "verified":false,"elapsed_s":5`}, audit.Illegal, "stdin:2: illegal"},
		{"the same under a policy that charges first", "fee-before-move", []string{`do recover -> "verified":false,"elapsed_s":5`}, audit.Legal, ""},
		{"a real clock", "latebrake", []string{`do tick "dt_s":0.5 -> "elapsed_s":0.5`, `do recover -> "elapsed_s":5.25`}, audit.Illegal, "elapsed_s is 5.25, expected"},
		{"racing after a rejection", "latebrake", []string{`do restart -> "verified":false`, `do tick -> "motor_drove":true`}, audit.Illegal, "motor_drove is true, expected false"},
		{"more pawns than the proof", "latebrake", []string{`do spawn "pawn":"B"`, `do spawn "pawn":"C"`, `do possess "pawn":"C"`, `do tick -> "motor_drove":true`}, audit.Legal, "3 pawns"},

		{"a call that never returned, never acting", "latebrake", []string{crashed, count(0), count(0)}, audit.Legal, ""},
		{"acting late", "latebrake", []string{crashed, count(0), count(1)}, audit.Legal, ""},
		{"acting at once", "latebrake", []string{crashed, count(1), count(1)}, audit.Legal, ""},
		{"undone", "latebrake", []string{crashed, count(1), count(0)}, audit.Illegal, "stdin:5: illegal"},

		{"equal times overlap across threads", "latebrake", []string{
			`do recover "thread":"a","at":1 -> "thread":"a","at":2,"verified":true`, `do tick "thread":"b","at":2 -> "thread":"b","at":3,"recovery_count":0`}, audit.Legal, ""},
		{"but not within one", "latebrake", []string{
			`do recover "thread":"a","at":1 -> "thread":"a","at":2,"verified":true`, `do tick "thread":"a","at":2 -> "thread":"a","at":3,"recovery_count":0`}, audit.Illegal, ""},

		{"focus that the game has already", "latebrake", []string{`do gain_focus`, `do gain_focus`}, audit.Legal, ""},
		{"a menu that is opened twice", "latebrake", []string{`do open_menu -> "menu_open":true`, `do open_menu`}, audit.Outside, "already open"},
		{"a second RECOVER and the finish while a result is due", "deferred-recovery", []string{
			`do recover "attempt":1 -> "late":true`, `do recover`, `do tick "crossing":"finish"`}, audit.Legal, ""},

		{"a late result that is assumed away", "v0.5.52", []string{`do restart "attempt":1 -> "late":true`, `do placement_result "attempt":1,"verified":true`}, audit.Outside, "late_placement"},
		{"which hides what follows", "v0.5.52", []string{`do restart -> "late":true`, `do tick -> "motor_drove":true`}, audit.Outside, ""},
		{"but not what came before", "v0.5.52", []string{count(7), `do restart -> "late":true`}, audit.Illegal, ""},
		{"a stale success", "latebrake", []string{
			`do restart "attempt":1 -> "late":true`, `do restart "attempt":2 -> "late":true`, `do placement_result "attempt":1,"verified":true -> "guard":"verified-placement"`}, audit.Illegal, "expected awaiting-placement"},
	} {
		r, err := auditText(t.Context(), load(t, c.policy), logOf(c.lines...), 0)
		if err != nil || r.Verdict != c.want || !strings.Contains(textOf(t, r), c.says) {
			t.Errorf("%s: want %v and %q; got %v, %v\n%s", c.name, c.want, c.says, r.Verdict, err, textOf(t, r))
		}
	}
}

func TestBadLogsAreNamedByLine(t *testing.T) {
	for log, want := range map[string]string{
		"":                                  "no records",
		"LogTemp: nothing of ours\n":        "no records",
		logOf():                             "no calls",
		logOf(`return tick`):                "stdin:2: tick returns, but no call",
		logOf(`do tik`):                     `did you mean "tick"`,
		logOf(`do tick -> "Elapsed_s":1`):   "lower case",
		logOf(`do tick "dt_s":0,5`):         "stdin:2:",
		logOf(`do tick "dt_s":1,"dt_s":1`):  "appears twice",
		logOf(`do tick "at":5 -> "at":4`):   "before its call",
		`{"modelcheck":"1","begin":"race"}`: "without quotes",
		`{"modelcheck":2,"begin":"race"}`:   "format 2",
		logOf() + `{"call":"tick"}` + "\n":  "lacks its version",
		`{"modelcheck":1,"call":"tick"}`:    "before any",
		logOf() + "{\"modelcheck\":1,\"ca\n" + `{"modelcheck":1,"call":"tick"}`: "ends too soon",
	} {
		if r, err := auditText(t.Context(), load(t, policy.Default), log, 0); err == nil || !strings.Contains(err.Error(), want) || r.Verdict == audit.Legal {
			t.Errorf("%q: got %v, want %q", log, err, want)
		}
	}
}

func example(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("..", "..", "..", "examples", "logs", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestLogsAsTheyReallyCome(t *testing.T) {
	for name, want := range map[string]audit.Verdict{"clean.jsonl": audit.Legal, "lost-tick.jsonl": audit.Illegal} {
		log := example(t, name)
		unreal := "Log file open\n" + strings.ReplaceAll(log, `{"modelcheck"`, "LogNet: {a} ok\n[2026.01.02-03.04.05:678][ 12]LogRace: Display: "+`{"modelcheck"`)
		crlf := strings.ReplaceAll(unreal, "\n", "\r\n")
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
		for form, text := range map[string]string{"plain": log, "1.0": strings.ReplaceAll(log, `"modelcheck":1`, `"modelcheck":1.0`), "Unreal": unreal, "BOM and CRLF": "\ufeff" + crlf, "UTF-16": wide, "cut": log[:len(log)-20], "cut UTF-16": wide[:len(wide)-41]} {
			r, err := auditText(t.Context(), load(t, policy.Default), text, 0)
			if err != nil || r.Verdict != want || (len(r.Warnings) > 0) != strings.HasPrefix(form, "cut") {
				t.Errorf("%s, %s: got %v, %v, %q", name, form, r.Verdict, err, r.Warnings)
			}
		}
	}
}

func TestTheThreadedSampleWritesBothKindsOfLog(t *testing.T) {
	compiler, program := tooltest.Need(t, "g++"), filepath.Join(t.TempDir(), "game.exe")
	source := filepath.Join("..", "..", "..", "examples", "cpp", "game.cpp")
	if output, err := exec.Command(compiler, "-std=c++20", "-ffp-contract=off", "-pthread", "-Wall", "-Wextra", "-Werror", "-o", program, source).CombinedOutput(); err != nil {
		t.Fatalf("g++: %v\n%s", err, output)
	}
	for want, args := range map[audit.Verdict][]string{audit.Legal: nil, audit.Illegal: {"--lose-tick"}} {
		log, err := exec.Command(program, args...).Output()
		if err != nil {
			t.Fatal(err)
		}
		if r, err := auditText(t.Context(), load(t, policy.Default), string(log), 0); err != nil || r.Verdict != want {
			t.Errorf("%v: got %v, %v\n%s\n%s", args, r.Verdict, err, textOf(t, r), log)
		}
	}
}

// crowded returns a log of frames that all overlap, and then a clock that none of
// their orders gives.
func crowded(frames int) string {
	var calls, returns []string
	for i := range frames {
		calls = append(calls, fmt.Sprintf(`call tick "id":%d,"thread":%[1]d,"dt_s":%v`, i, 1/float64(uint64(2)<<i)))
		returns = append(returns, fmt.Sprintf(`return tick "id":%d`, i))
	}
	return logOf(append(append(calls, returns...), `do pause -> "elapsed_s":99`)...)
}

func TestABudgetOrAnInterruptIsNoPass(t *testing.T) {
	p := load(t, policy.Default)
	if r, err := auditText(t.Context(), p, crowded(30), 4<<20); err != nil || r.Verdict != audit.Undecided && r.Verdict != audit.Illegal {
		t.Errorf("with little memory: got %v, %v", r.Verdict, err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if r, _ := auditText(ctx, p, example(t, "clean.jsonl"), 0); r.Verdict != audit.Undecided {
		t.Errorf("after an interrupt: got %v", r.Verdict)
	}
}

func TestNamesStayText(t *testing.T) {
	for _, name := range escapetest.Names() {
		quoted := strings.ReplaceAll(fmt.Sprintf("%q", name), `\x1b`, `\u001b`)
		r, err := auditText(t.Context(), load(t, policy.Default), logOf(
			`do spawn "pawn":`+quoted, `do possess "pawn":`+quoted, `call tick "thread":`+quoted, `return tick "recovery_count":3,"thread":`+quoted), 0)
		if err != nil || r.Verdict != audit.Illegal {
			t.Fatalf("%q: got %v, %v", name, r.Verdict, err)
		}
		escapetest.CheckShown(t, textOf(t, r), name)
		var page strings.Builder
		if err := r.WriteHTML(&page, "modelcheck"); err != nil || !strings.Contains(page.String(), "recovery_count is 3") || strings.Contains(page.String(), "</script><b>") {
			t.Errorf("%q: the timeline is not safe: %v", name, err)
		}
	}
}

func FuzzLog(f *testing.F) {
	p := load(f, policy.Default)
	f.Add(logOf(`call recover "thread":1`, `do restart "attempt":1 -> "late":true`, `do placement_result "attempt":1 -> "guard":"verified-placement"`))
	f.Add(logOf(`do spawn "pawn":2,"address":1`, `do destroy "pawn":"A"`, `do tick "dt_s":0.5,"crossing":"finish" -> "elapsed_s":0.5,"gate.clock":true`))
	f.Fuzz(func(t *testing.T, log string) {
		r, err := auditText(t.Context(), p, log, 1<<20)
		if r.Verdict == audit.Error || err != nil && r.Verdict == audit.Legal {
			t.Fatalf("got %v, %v", r.Verdict, err)
		}
		textOf(t, r)
		if err := r.WriteHTML(io.Discard, "modelcheck"); err != nil {
			t.Fatal(err)
		}
	})
}

// Every tenth frame overlaps a RECOVER that fails.
func BenchmarkAudit(b *testing.B) {
	for _, calls := range []int{100_000, 1_000_000} {
		var lines []string
		for i := 1; i <= calls*10/11; i++ {
			tick := fmt.Sprintf(`do tick "dt_s":0.015625 -> "elapsed_s":%v,"motor_drove":true,"guard":"initial-spawn"`, float64(i)/64)
			if lines = append(lines, tick); i%10 == 0 {
				lines = append(lines[:len(lines)-1], `call recover "thread":"input"`, tick, `return recover "thread":"input","recovery_count":0`)
			}
		}
		log, p := logOf(lines...), load(b, policy.Default)
		b.Run(fmt.Sprint("calls=", calls), func(b *testing.B) {
			for b.Loop() {
				if r, err := auditText(b.Context(), p, log, 0); err != nil || r.Verdict != audit.Legal {
					b.Fatalf("got %v, %v", r.Verdict, err)
				}
			}
		})
	}
}
