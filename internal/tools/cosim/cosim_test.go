package cosim_test

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/machine"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/internal/tools/cosim"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/traces"
)

func guardFile(t *testing.T) subject.Replaceable {
	return open(t, "../../../examples/machines/guard.toml")
}

func written(t *testing.T, text string) subject.Replaceable {
	t.Helper()
	path := filepath.Join(t.TempDir(), "m.toml")
	if err := os.WriteFile(path, []byte("format = 2\nmachine = \"m\"\n"+text), 0o600); err != nil {
		t.Fatal(err)
	}
	return open(t, path)
}

func open(t *testing.T, path string) subject.Replaceable {
	t.Helper()
	loaded, err := machine.Kind.Open(traces.Origin{Name: path})
	if err != nil {
		t.Fatal(err)
	}
	return loaded.(subject.Replaceable)
}

func options(faults string) cosim.Options {
	o := cosim.Options{Command: append([]string{os.Args[0], asProgram}, strings.Fields(faults)...), CallTimeout: time.Minute, Seed: 1}
	if faults == "hangs" {
		o.CallTimeout = 2 * time.Second
	}
	return o
}

func run(t *testing.T, o cosim.Options) (*report.Report, report.Property) {
	t.Helper()
	r, err := cosim.Run(t.Context(), guardFile(t), o)
	if err != nil {
		t.Fatal(err)
	}
	return r, r.Properties[0]
}

func TestVerdicts(t *testing.T) {
	const refused = "restart(place=refused)"
	for _, c := range []struct {
		faults  string
		verdict invariants.Verdict
		says    string
		steps   string // of the trace, or "?" for any
	}{
		{"", invariants.Tested, "", ""},
		{"digits", invariants.Tested, "", ""},
		{"key", invariants.Proved, "", ""},

		{"starts-shut", invariants.Violated, "From the start the program has gates.can_race: false instead of true", ""},
		{"untagged", invariants.Violated, "It then breaks no-race-without-placement if frame comes next", "restart(place=landed,late) restart(place=refused,late) place_result(landed,stale,older)"},
		{"untagged shy", invariants.Violated, "That breaks no-race-without-placement", "restart(place=landed,late) restart(place=refused,late) place_result(landed,stale,older) frame"},
		{"untagged key", invariants.Violated, "gates.can_race: true instead of false", "?"},
		{"starts-shut", invariants.Violated, "That breaks no invariant in this step or the next", ""},
		{"starts-shut forgets-all", invariants.Violated, "do not fit all that it does next", ""},
		{"forgets", invariants.Violated, "calls: none instead of place. The world's answers do not fit", "?"},
		{"eighth", invariants.Violated, "At step 8", strings.Repeat(refused+" ", 7) + refused},
		{"eighth shy", invariants.Violated, "At step 9 the program has effects.drove: true", strings.Repeat(refused+" ", 8) + "frame"},
		{"wraps", invariants.Violated, "At step 18", "?"},

		{"eighth key", invariants.Error, "The key lies: no pair", "?"},
		{"one-key", invariants.Error, `The key "x" lies`, "?"},
		{"drifting-key", invariants.Error, "went on to different keys", "?"},
		{"key-at-first", invariants.Error, `give a "key" in the answer to every new and step`, "?"},
		{"shared", invariants.Error, "its copies share something", "?"},
		{"misspells", invariants.Error, `unknown gate "can_rave"; did you mean "can_race"`, "?"},
		{"dies", invariants.Error, "assertion failed: placed", refused + " frame"},
		{"hangs", invariants.Error, "gave no answer within 2s", refused + " frame"},
		{"logs", invariants.Error, "logs belong on stderr", refused + " frame"},
		{"doubles", invariants.Error, "each request has one answer", "?"},
		{"floods", invariants.Error, "longer than the limit", refused + " frame"},
		{"leaks", invariants.Error, "exit status 23", ""},
	} {
		t.Run(c.faults, func(t *testing.T) {
			t.Parallel()
			r, p := run(t, options(c.faults))
			said, steps := p.Reason, ""
			if p.Trace != nil {
				said, steps = said+p.Trace.Summary, strings.Join(p.Trace.Actions(), " ")
			}
			if r.Verdict != c.verdict || p.Verdict != c.verdict || !strings.Contains(said, c.says) || c.steps != "?" && steps != c.steps {
				t.Errorf("got %v, %q after %q; want %v, %q after %q", r.Verdict, said, steps, c.verdict, c.says, c.steps)
			}
		})
	}
}

func TestTheReportSaysWhatWasCompared(t *testing.T) {
	for faults, want := range map[string][2]string{"": {"state.guard", ""}, "shy": {"state.guard gates.can_race", ""}, "sometimes": {"state.guard", "gates.can_race"}} {
		r, _ := run(t, options(faults))
		if got := [2]string{strings.Join(r.Lockstep.NeverCompared, " "), strings.Join(r.Lockstep.PartlyCompared, " ")}; got != want {
			t.Errorf("%q: never and partly compared are %q, want %q", faults, got, want)
		}
		checked, err := guardFile(t).Bare().Check(t.Context(), subject.Plan{})
		if err != nil || r.Models[0].States != checked.Models[0].States || r.Models[0].Transitions != checked.Models[0].Transitions {
			t.Errorf("%q: lockstep took %+v, and check %+v (%v)", faults, r.Models[0], checked.Models[0], err)
		}
	}
}

func TestALimitIsNoPass(t *testing.T) {
	for faults, limits := range map[string]explore.Options{"": {MaxStates: 5}, "key": {MaxDepth: 2}, "counting-key": {MaxStates: 500}} {
		o := options(faults)
		o.Limits = limits
		if r, p := run(t, o); r.Verdict != invariants.Undecided || !strings.HasPrefix(r.Lockstep.Covered[1], "among the states that were reached") ||
			!strings.Contains(p.Reason, "limit") || !strings.HasPrefix(r.Lockstep.Covered[0], "some transitions") {
			t.Errorf("%q: got %v, %q, %q", faults, r.Verdict, p.Reason, r.Lockstep.Covered)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	o := options("")
	o.Progress = func(string) { cancel() }
	if r, err := cosim.Run(ctx, guardFile(t), o); err != nil || r.Verdict != invariants.Undecided {
		t.Errorf("an interrupted run gives %+v, %v", r, err)
	}
}

// The mismatch needs the oldest of many results that look the same, so the trace must say which it was.
func TestAMismatchIsSavedAndReplayed(t *testing.T) {
	_, p := run(t, options("wraps"))
	data, err := p.Trace.Encode()
	if err != nil {
		t.Fatal(err)
	}
	saved, err := traces.Load("saved.json", data)
	if err != nil {
		t.Fatal(err)
	}
	if last := saved.Steps[len(saved.Steps)-1]; last.Answers != 1 || !strings.Contains(last.Description, "from step 1 ") {
		t.Errorf("the last step answers step %d: %s", last.Answers, last.Description)
	}
	for faults, want := range map[string]invariants.Verdict{"wraps": invariants.Violated, "": invariants.Tested, "key": invariants.Tested} {
		if r, err := cosim.Replay(t.Context(), guardFile(t), saved, options(faults)); err != nil || r.Verdict != want {
			t.Errorf("%q: got %+v, %v; want %v", faults, r, err, want)
		}
	}
	saved.Steps[0].Action = "place_result(landed)"
	if _, err := cosim.Replay(t.Context(), guardFile(t), saved, options("")); err == nil || !strings.Contains(err.Error(), "step 1 of the trace") {
		t.Errorf("a step that cannot happen gives %v", err)
	}
}

func TestExportedTestsTellTheRightGuardFromEachWrongOne(t *testing.T) {
	tests, err := cosim.Export(t.Context(), guardFile(t), cosim.Options{Seed: 1})
	var file bytes.Buffer
	if err != nil || tests.Write(&file) != nil {
		t.Fatal(err)
	}
	lines := slices.Collect(bytes.Lines(file.Bytes()))
	var head struct{ Steps int }
	if err := json.Unmarshal(lines[0], &head); err != nil || head.Steps+tests.Sequences() != len(lines)-1 {
		t.Fatalf("%s has %d lines after it (%v)", lines[0], len(lines)-1, err)
	}
	for _, fault := range []string{"", "untagged", "eighth", "starts-shut"} {
		var g guard
		passes := !slices.ContainsFunc(lines[1:], func(line []byte) bool {
			var r struct {
				request
				Want struct{ Gates map[string]any }
			}
			if err := json.Unmarshal(line, &r); err != nil {
				t.Fatal(err)
			} else if r.Op == "new" {
				g = guard{state: "initial", faults: []string{fault}}
			}
			return g.answer(r.request)["gates"].(map[string]any)["can_race"] != r.Want.Gates["can_race"]
		})
		if passes != (fault == "") {
			t.Errorf("with the fault %q, passes = %t", fault, passes)
		}
	}
}

// Each dead end is dropped with no step between, and there are more than can be sent ahead.
func TestManyDeadEnds(t *testing.T) {
	source := written(t, `state.n = "0..2500"
events.pick = { args = ["k: 1..2500"], when = "n == 0" }
gates.can_race = "n >= 0"
on.pick = ["n = k"]`)
	for faults, want := range map[string]invariants.Verdict{"": invariants.Tested, "key": invariants.Proved} {
		o := options(faults)
		o.WalkSteps = new(int64(0))
		if r, err := cosim.Run(t.Context(), source, o); err != nil {
			t.Fatal(err)
		} else if r.Verdict != want || r.Models[0].States != 2501 {
			t.Errorf("%q: got %v in %d states: %s", faults, r.Verdict, r.Models[0].States, r.Properties[0].Reason)
		}
	}
}

func TestWhatCannotBeComparedIsNamed(t *testing.T) {
	source := written(t, `effects = { drove = "bool", rang = "bool" }
events = { frame = {}, push.do = ["drove = true"] }
gates = { can_race = "true", loud = "rang" }
on.frame = ["drove = true", "rang = false"]`)
	r, err := cosim.Run(t.Context(), source, options("key"))
	if err != nil {
		t.Fatal(err)
	}
	if got := strings.Join(r.Lockstep.NeverCompared, " "); r.Verdict != invariants.Proved || got != "effects.drove gates.loud" {
		t.Errorf("got %v without %q: %s", r.Verdict, got, r.Properties[0].Reason)
	}
	var file bytes.Buffer
	if tests, err := cosim.Export(t.Context(), source, cosim.Options{}); err != nil || tests.Write(&file) != nil {
		t.Fatal(err)
	} else if first, _, _ := strings.Cut(file.String(), "\n"); !strings.Contains(first, `"optional":["effects.drove","gates.loud"]`) {
		t.Errorf("the tests begin with %s", first)
	}
}

func TestAProofSaysWhatItAssumesOfLateCalls(t *testing.T) {
	still := written(t, `events.frame.when = "false"
gates.can_race = "true"
on.frame = ["require can_race"]`)
	for want, source := range map[string]subject.Replaceable{"key late_calls": guardFile(t), "key": still} {
		r, err := cosim.Run(t.Context(), source, options("key"))
		if err != nil {
			t.Fatal(err)
		}
		var names []string
		for _, a := range r.Models[0].Assumptions {
			names = append(names, a.Name)
		}
		if got, covered := strings.Join(names, " "), strings.Join(r.Lockstep.Covered, "; "); got != want || strings.Contains(covered, " 0 steps") ||
			want != "key" && !strings.Contains(covered, "every order of up to 2 events") { // no such run of the guard's is longer
			t.Errorf("it assumes %q, and covers %s; want %q", got, covered, want)
		}
	}
}
