package machine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/machine"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/traces"
)

// openTables loads a file's tables, whose first line is line 3.
func openTables(tables string, overrides ...string) (subject.Editable, error) {
	text := "format = 2\nmachine = \"m\"\n" + tables
	return machine.Kind.Load(traces.Origin{Name: "m.toml", Assume: overrides}, func(string) (string, error) { return text, nil })
}

func checkTables(t *testing.T, tables string, overrides ...string) *report.Report {
	t.Helper()
	source, err := openTables(tables, overrides...)
	if err != nil {
		t.Fatal(err)
	}
	s, err := source.Subject()
	if err != nil {
		t.Fatal(err)
	}
	r, err := s.Check(t.Context(), subject.Plan{})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func wantLines(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func verdictLines(r *report.Report) (lines []string) {
	for _, p := range r.Properties {
		line := fmt.Sprint(p.Name, " ", p.Verdict)
		if p.Trace != nil {
			line += fmt.Sprint(" ", p.Trace.Actions())
		}
		lines = append(lines, line)
	}
	return lines
}

func causeLines(trace *traces.Trace) []string {
	lines := []string{trace.Summary}
	for _, note := range trace.Causes {
		lines = append(lines, fmt.Sprintf("%d:%d %s", note.Line, note.Column, note.Text))
	}
	return lines
}

func TestFairnessDoesNotChooseAnOutcome(t *testing.T) {
	const tables = `[state]
paid = "bool"
[events.try]
fair = "strong"
do = ["call pay"]
[calls.pay]
outcomes = [%s]
[on]
pay_result = ["paid = true if outcome == accepted"]
[leads_to]
gets-paid = { from = "true", to = "paid" }`
	wantLines(t, verdictLines(checkTables(t, fmt.Sprintf(tables, `"accepted"`))), "gets-paid proved")
	wantLines(t, verdictLines(checkTables(t, fmt.Sprintf(tables, `"accepted", "refused"`))), "gets-paid violated [try(pay=refused) try(pay=refused)]")
}

func TestAStepInvariantIsCheckedInTheInitialState(t *testing.T) {
	wantLines(t, verdictLines(checkTables(t, `[state]
ready = "bool"
[effects]
drove = "bool"
[events.go]
do = ["ready = true", "drove = true"]
[invariants]
both = "ready && implies(drove, ready)"
step = "drove && implies(drove, ready)"`)), "both violated []", "step proved")
}

func TestAResultThatMayNeverComeDoesNotPreventADeadlock(t *testing.T) {
	const tables = `[state]
phase = ["idle", "waiting"]
[events.go]
when = "phase == idle"
[calls.ask]
outcomes = ["done"]
late = true
%s
[on]
go = ["phase = waiting", "call ask"]
ask_result = ["phase = idle"]
[no_deadlock]
alive = false`
	wantLines(t, verdictLines(checkTables(t, fmt.Sprintf(tables, ""))), "alive violated [go(ask=done,late)]")
	wantLines(t, verdictLines(checkTables(t, fmt.Sprintf(tables, `fair = "weak"`))), "alive proved")
}

func TestARunTimeErrorNamesTheActionOfTheRealRun(t *testing.T) {
	for _, symmetry := range []string{"symmetry=true", "symmetry=false"} {
		failure := checkTables(t, `[types]
worker = { interchangeable = 3 }
[state]
jobs = "[worker]0..1"
[events.take]
args = ["w: worker"]
do = ["jobs[w] += 1"]`, symmetry).Models[0].Failure
		const cause = "jobs[w] would become 2, outside its range 0..1; give the step a condition, cap the value with min or max, or widen the range"
		wantLines(t, append(causeLines(failure.Trace), failure.Message),
			"Step 2, take(0), then fails: "+cause+".",
			"9:8 step 2, take(0), fails here, where jobs[0] is 1",
			"m.toml:9:8: "+cause+` (in action "take(0)")`)
	}
}

func TestAnErrorInAStepInvariantKeepsItsStepUnderSymmetry(t *testing.T) {
	r := checkTables(t, `[types]
worker = { interchangeable = 2 }
[state]
busy = "[worker]bool"
owner = "worker?"
[events.take]
args = ["w: worker"]
do = ["owner = w"]
[events.other]
[invariants]
i = "did(take) || busy[owner]"`)
	wantLines(t, verdictLines(r), "i error [other]")
	wantLines(t, causeLines(r.Properties[0].Trace)[1:], "13:24 the promise has no value here, where did(take) is false and owner is none")
}

func TestCausesLeadBackToTheStepThatForgot(t *testing.T) {
	trace := checkTables(t, `[state]
count = "0..2"
[truth]
frames = "0..3"
struck = "bool"
[effects]
strike = "bool"
[events.pause]
[events.frame]
do = ["frames = min(frames + 1, 3)"]
[gates]
due = "count == 2"
[on]
pause = ["count = 0"]
frame = ["count = min(count + 1, 2)", "strike = true if due"]
[watch]
seen = ["struck = true if strike"]
[invariants]
punished = "implies(frames >= 2, struck)"`).Properties[0].Trace
	wantLines(t, causeLines(trace),
		"At the end, frames is 2 and struck is false.",
		"17:40 in step 3, strike = true was skipped, because count == 2 is false (count is 1)",
		"14:8 this decided that due is false",
		"17:11 in step 3, this set count to 1",
		"16:11 in step 2, this set count to 0")
}

func TestARunSaysWhatNeverHappened(t *testing.T) {
	var got []string
	for _, f := range checkTables(t, `[state]
n = "0..3"
spare = "bool"
[events.tick]
[events.never]
args = ["i: 0..3"]
when = "n > 2"
do = ["spare = true"]
[events.partly]
args = ["i: 0..3"]
when = "i == n"
[gates]
unread = "n == 1"
[on]
tick = ["n += 1 if n < 2", "run reset if n == 3"]
reset = ["n = 0", "n = 1"]
[invariants]
tested = "implies(n == 2, n > 1) && !(n == 1 && n == 2)"
premise = "all(i in 3..4, implies(n == i, spare))"
part = "n < 3 && (n != 3 || spare)"
frozen = "!spare"
stepped = "!did(never)"`).Vacuity {
		got = append(got, fmt.Sprintf("%s %d %s", f.Kind, f.At.Line, f.Message))
	}
	wantLines(t, got,
		"premise 21 Promise premise was never put to the test: n == i is never true.",
		"promise 22 A part of promise part was never put to the test: n != 3 is never false.",
		"premise 23 Promise frozen was never put to the test: no step that ran writes spare.",
		"event 7 Event never never fired: its when, n > 2, is never true.",
		"step 18 None of the 2 steps of on.reset ever ran.",
		`step 17 Step "run reset if n == 3" of on.tick never ran.`,
		"gate 15 Gate unread has no effect: nothing reads it.")
}

func TestOverridesSetConstantsAndWhatFollowsFromThem(t *testing.T) {
	const tables = "[constants]\nLIMIT = 2\nTOP = \"LIMIT + 1\"\n[state]\nn = { type = \"0..TOP\", start = \"any\" }\n[events.e]"
	if m := checkTables(t, tables, "LIMIT=5").Models[0]; m.States != 7 || fmt.Sprint(m.Assumptions) != "[{LIMIT 5 } {TOP 6 }]" {
		t.Errorf("got %+v, want 7 states under LIMIT = 5 and TOP = 6", m)
	}
	for override, want := range map[string]string{
		"LIMT=5":    `cannot set "LIMT=5": m.toml has no constant "LIMT"; did you mean "LIMIT"?`,
		"pawns=2":   `cannot set "pawns=2": m.toml has no constant "pawns"; it has LIMIT, TOP`,
		"LIMIT=two": `cannot set "LIMIT=two": a constant is a whole number of up to 15 digits; write LIMIT=3, say`,
		"LIMIT=-5":  "m.toml:7:15: the range 0..-4 is empty; its lowest value comes first",
	} {
		if _, err := openTables(tables, override); err == nil || err.Error() != want {
			t.Errorf("%s:\n got %v\nwant %s", override, err, want)
		}
	}
}

func TestAnErrorInAStateInvariantHasAShortestTrace(t *testing.T) {
	wantLines(t, verdictLines(checkTables(t, `[state]
f = { type = "bool", start = "any" }
o = "bool?"
[effects]
x = "bool"
[events.e]
do = ["f = true", "x = true"]
[invariants]
i = "!f || o"`)), "i error []")
}

func TestStrongFairnessDoesNotChooseTheMoment(t *testing.T) {
	const tables = `[state]
busy = "bool"
open = "bool"
[events.tick]
fair = "weak"
[events.press]
fair = "strong"
when = "%s"
[on]
tick = ["busy = !busy"]
press = ["require !busy", "open = true"]
[leads_to]
opens = { from = "true", to = "open" }`
	for when, want := range map[string]invariants.Verdict{"true": invariants.Violated, "!busy": invariants.Proved} {
		if got := checkTables(t, fmt.Sprintf(tables, when)).Verdict; got != want {
			t.Errorf("with when = %q: got %v, want %v", when, got, want)
		}
	}
}

func TestAStepInvariantThatSparesTheStartSaysSo(t *testing.T) {
	r := checkTables(t, `[state]
x = { type = "0..3", start = 3 }
[effects]
paid = "0..1"
[events.e]
do = ["x = 0", "paid = 1"]
[invariants]
spares = "x + paid <= 2"
holds = "x + paid <= 3"`)
	if got := r.Models[0].Assumptions; len(got) != 1 || got[0].Name != "spares" || got[0].Value != "of steps only" {
		t.Errorf("got %v, want one assumption, on spares", got)
	}
}

func TestCountersWrap(t *testing.T) {
	for tables, want := range map[string]int64{
		`n = "0..7"` + "\n[events.e]\n" + `do = ["n = (n + 2) % 8"]`:  4,
		`n = "0..6"` + "\n[events.e]\n" + `do = ["n = (n + 2) % 7"]`:  7,
		`n = "0..6"` + "\n[events.e]\n" + `do = ["n = (n + 16) % 7"]`: 7,
		`n = "0..6"` + "\n[events.e]\n" + `do = ["n = (n + 2) % 6"]`:  3,
	} {
		r := checkTables(t, "[state]\na = \"bool\"\nz = \"bool\"\n"+tables+"\n[invariants]\napart = \"!a && !z\"")
		if got := r.Models[0].States; got != want || r.Verdict != invariants.Proved {
			t.Errorf("%s: %v with %d states, want proved with %d", tables, r.Verdict, got, want)
		}
	}
}

func TestWhatIsTrueAtTheStartWhateverTheStepIsFoundThere(t *testing.T) {
	const tables = `[state]
x = { type = "0..1", start = 1 }
[effects]
alarm = "bool"
[events.e]
do = ["x = 0"]
[witnesses]
either = "x == 1 || alarm"
quiet = "!alarm"`
	wantLines(t, verdictLines(checkTables(t, tables)), "either proved []", "quiet proved [e]")
	source, err := openTables(tables)
	if err != nil {
		t.Fatal(err)
	}
	for expression, steps := range map[string]int{"x == 1 || alarm": 0, `x == 1 || action != "e"`: 0, "!alarm": 1, `action == "e"`: 1} {
		found, err := source.Bare().Find(t.Context(), "", expression, explore.Options{})
		if err != nil || found.Trace == nil || len(found.Trace.Steps) != steps {
			t.Errorf("%s: got %+v, %v; want a run of %d steps", expression, found, err, steps)
		}
	}
}

func TestAFaultAtOneStartHidesNoViolationAtAnother(t *testing.T) {
	wantLines(t, verdictLines(checkTables(t, `[state]
o = { type = "bool?", start = "any" }
a = "[bool]bool"
[events.e]
[invariants]
i = "a[o] && did(e)"`)), "i violated []")
}

func TestACounterexampleIsGoneOnlyIfItIsFromEveryLikeStart(t *testing.T) {
	const tables = "state.%s = { type = '0..1', start = 'any' }\nstate.bad = 'bool'\nevents.go = {}\non.go = ['set bad if %[1]s == %d']\ninvariants.ok = '!bad'"
	saved := checkTables(t, fmt.Sprintf(tables, "a", 1)).Properties[0].Trace
	for value, want := range map[int]traces.Status{0: traces.Reproduced, 1: traces.Reproduced, 2: traces.Gone} {
		source, err := openTables(fmt.Sprintf(tables, "renamed", value))
		if err != nil {
			t.Fatal(err)
		}
		if r, err := source.Bare().Replay(saved); err != nil || r.Status != want {
			t.Errorf("with a fault at %d: got %+v, %v; want %v", value, r, err, want)
		}
	}
}
