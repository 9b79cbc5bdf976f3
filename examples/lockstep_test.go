package examples_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/testkit/tooltest"
)

const (
	proved = "proved      lockstep"
	tested = "tested      lockstep"
)

// Each of these is a file, with the flags that keep its run short.
var (
	guardFile = []string{"machines/guard.toml"}
	depotFile = []string{"testdata/depot.toml", "--walk-steps", "2000"}
	smallRace = race(1)
)

func race(callbacks int) []string {
	return []string{"latebrake", "--assume", "pawns=1", "--assume", fmt.Sprint("callbacks=", callbacks), "--walk-steps", "20000"}
}

// promptRace has a third of the steps of smallRace, since no result is late. A soak takes them all.
func promptRace() []string {
	return append(race(1), "--assume", fmt.Sprint("late_placement=", tooltest.Soaking()))
}

func lockstep(t testing.TB, file []string, command ...string) ending {
	t.Helper()
	return run(t, "", slices.Concat([]string{modelcheck(t), "lockstep"}, file, []string{"--"}, command)...)
}

func exportTests(t *testing.T, file []string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "tests.jsonl")
	run(t, "", slices.Concat([]string{modelcheck(t), "lockstep", "--export-tests", path}, file)...).expect(t, 0)
	return path
}

var violated = regexp.MustCompile(`violated +lockstep +in (\d+) step`)

// expectMismatch requires a trace of at most so many steps, after which the named part of the answer differs.
func (e ending) expectMismatch(t *testing.T, steps int, differs string) {
	t.Helper()
	e.expect(t, 1, "≠ "+differs+" ")
	if found := violated.FindStringSubmatch(e.stdout); found == nil {
		t.Errorf("there is no mismatch in\n%s", e.stdout)
	} else if got, _ := strconv.Atoi(found[1]); got > steps {
		t.Errorf("want a trace of %d steps, got\n%s", steps, e.stdout)
	}
}

func TestTheDirectorFollowsThePolicy(t *testing.T) {
	tooltest.Long(t)
	lockstep(t, promptRace(), director(t)).expect(t, 0, tested)
	keyed := lockstep(t, promptRace(), director(t), "--key")
	if keyed.expect(t, 0, proved, "gates.checkpoint"); strings.Contains(keyed.stdout, "late_answers = alike") != tooltest.Soaking() {
		t.Errorf("the proof should assume late answers alike exactly if there are any:\n%s", keyed.stdout)
	}
}

func TestEachWiringSlipIsCaughtByAShortTrace(t *testing.T) {
	tooltest.Long(t)
	slips := map[string]struct {
		steps   int
		differs string
	}{
		"missed-epoch":       {4, "effects.scored"},
		"missed-revision":    {3, "effects.scored"},
		"kept-sample":        {5, "effects.scored"},
		"older-tag":          {3, "state.guard"},
		"tag-after-move":     {2, "state.guard"},
		"raw-pointer":        {4, "gates.placement"},
		"binds-possessed":    {4, "gates.placement"},
		"eighth-retry":       {8, "state.guard"},
		"eighth-roll":        {8, "state.guard"},
		"late-nan":           {2, "state.guard"},
		"early-unlatch":      {2, "state.focus"},
		"focus-resumes":      {2, "state.focus"},
		"pause-needs-engine": {1, "state.pause"},
		"menu-forgotten":     {2, "effects.clock_ran"},
		"unsaved-restart":    {3, "calls"},
		"rival-left-behind":  {1, "effects.rival_moved"},
		"rival-unguarded":    {1, "effects.rival_moved"},
		"trusts-engine":      {1, "effects.fee_s"},
		"free-recovery":      {1, "calls"},
	}
	if listed := strings.Count(run(t, "", director(t), "--help").stderr, "\n  "); listed != len(slips) {
		t.Errorf("the director has %d slips, and this test %d", listed, len(slips))
	}
	for slip, want := range slips {
		t.Run(slip, func(t *testing.T) {
			file, command := smallRace, []string{director(t), "--slip", slip}
			switch slip {
			case "older-tag": // it takes two results in flight
				file = race(2)
			case "missed-epoch", "kept-sample", "eighth-retry", "eighth-roll": // these show only after every transition is taken
				file = promptRace()
			case "late-nan":
				if !tooltest.Soaking() {
					t.Skip("the next test finds it too")
				}
			}
			lockstep(t, file, command...).expectMismatch(t, want.steps, want.differs)
		})
	}
}

// The key is true, and no state has the ending of a teleport that is held back. The harm needs the other start.
func TestAFaultInOneLateEndingIsNotProvedAway(t *testing.T) {
	tooltest.Long(t)
	lockstep(t, smallRace, director(t), "--key", "--slip", "late-nan").expect(t, 1, "violated    lockstep  in 2 steps", "no-race-without-placement")
}

func TestTheDirectorReplaysExportedTests(t *testing.T) {
	tooltest.Long(t)
	tests := exportTests(t, smallRace)
	run(t, "", director(t), "--tests", tests).expect(t, 0, "Passed")
	run(t, "", director(t), "--tests", tests, "--slip", "trusts-engine").expect(t, 1, "recover: fee_s is 5, not 0")
	run(t, "", director(t), "--tests", tests, "--slip", "eighth-retry").expect(t, 1, "restart: placement is true, not false")
	run(t, "", director(t), "--tests", tests, "--slip", "late-nan").expect(t, 1, "placement_result: ")
}

// depotSlips gives what each slip gets wrong, and the steps that show it.
var depotSlips = map[string]struct {
	steps             int
	differs, replayed string
}{
	"wrong-bay":   {1, "calls", "load: calls is "},
	"extra-call":  {2, "calls", `load: calls is [{"name":"lift"`},
	"no-call":     {1, "calls", "load: calls is [], not "},
	"untagged":    {3, "state.stock", "lift_result: "},
	"always-calm": {3, "effects.calm", "ship: calm is true, not false"},
	"no-night":    {1, "state.night", "dusk: night is 0, not true"},
}

func TestAClassFollowsAMachineWithEveryKindOfValue(t *testing.T) {
	e := lockstep(t, depotFile, depot(t), "serve")
	if e.expect(t, 0, proved); strings.Contains(e.stdout, "Never compared") {
		t.Errorf("the depot shows all that it has, but got\n%s", e.stdout)
	}
	for slip, want := range depotSlips {
		t.Run(slip, func(t *testing.T) {
			lockstep(t, depotFile, depot(t), "serve", slip).expectMismatch(t, want.steps, want.differs)
		})
	}
	lockstep(t, depotFile, depot(t), "serve", "unbound").expect(t, 4, `the event "rain" has no binding`)
}

func TestAClassThatCannotBeCopiedReplaysExportedTests(t *testing.T) {
	tests := exportTests(t, depotFile)
	text, err := os.ReadFile(tests)
	if err != nil {
		t.Fatal(err)
	}
	run(t, "", depot(t), "replay", tests).expect(t, 0, fmt.Sprintf("returned after %d steps", strings.Count(string(text), `"op":"step"`)))
	for slip, want := range depotSlips {
		run(t, "", depot(t), "replay", tests, slip).expect(t, 1, want.replayed, "\n  want {", "\n  got  {", "returned after")
	}
	for slip, message := range map[string]string{
		"unbound":  `rain: the event "rain" has no binding`,
		"misspelt": `ship: the tests have no "shiped"`,
		"no-input": `tests.jsonl:2: new: there is no input "jam"`,
	} {
		run(t, "", depot(t), "replay", tests, slip).expect(t, 1, message, "returned after")
	}
}

func TestStoredTestsStillReplay(t *testing.T) {
	run(t, "", guard(t), "../testdata/formats/1/exported-tests.jsonl").expect(t, 0)
}

func TestTheGuardIsProvedInBothLanguages(t *testing.T) {
	t.Run("C++", func(t *testing.T) { lockstep(t, guardFile, guard(t)).expect(t, 0, proved) })
	t.Run("Python", func(t *testing.T) {
		python := tooltest.Need(t, "python3")
		lockstep(t, guardFile, python, "python/guard.py").expect(t, 0, proved)
		lockstep(t, guardFile, python, "python/guard.py", "--slip", "untagged").expectMismatch(t, 3, "state.guard")
	})
}
