package ruledriver

import (
	"context"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/latebrake-tools/modelcheck/internal/tools/conform"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

// fake is an implementation in this process: the rules with other numbers, or with a twist.
type fake struct {
	numbers Numbers
	only    []string
	twist   func(c call, out []value)
	suite   conform.Suite
}

func (f *fake) Answer(_ context.Context, r *conform.Rule, c call) ([]value, error) {
	if f.only != nil && !slices.Contains(f.only, r.Name) {
		return nil, conform.NotOffered(r.Name)
	}
	if f.suite.Rules == nil {
		f.suite = f.numbers.Suite()
	}
	out := f.suite.Rules[slices.Index(suite.Names, r.Name)].Answer(c)
	if f.twist != nil {
		f.twist(c, out)
	}
	return out, nil
}

func (f *fake) Finish(context.Context) error { return nil }

// withoutCycles leaves the boundaries and the random sequences to find a fault by themselves.
func withoutCycles(n Numbers) conform.Suite {
	s := n.Suite()
	for _, r := range s.Rules {
		r.Starts = nil
	}
	return s
}

func checkFake(t *testing.T, f *fake, plan conform.Plan) *conform.Report {
	t.Helper()
	report, err := withoutCycles(game).CheckLive(t.Context(), f, plan)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// Any number that a rule reads must show in the boundary cases alone when it is
// wrong: a limit by its last bit, and a coefficient by a millionth.
func TestBoundariesCatchEveryWrongNumber(t *testing.T) {
	unused := []string{"WarnAt", "ServiceRate", "HandbrakeRate", "CoastRate", "ArcadeForwardCMS", "SimulationForwardCMS"}
	lastBit := []string{
		"PositionCM", "HeadingDeg", "TiltDeg", "LinearCMS", "AngularDegS", "MinFrameS", "MaxFrameS",
		"MinSpeedCMS", "MaxSpeedCMS", "HeatAboveCMS", "ArcadeReverseCMS", "SimulationReverseCMS",
		"MaxDecelerationCMS2", "MinConfirmedS", "MaxDistanceM",
	}
	wrong := game
	numbers := numbersIn("", reflect.ValueOf(&wrong).Elem())
	if len(numbers) <= len(unused)+len(lastBit) {
		t.Fatalf("found only %d numbers", len(numbers))
	}
	for name, x := range numbers {
		_, short, _ := strings.Cut(name[1:], ".")
		if slices.Contains(unused, short) {
			continue
		}
		values := []float64{*x * (1 - 1e-6), *x * (1 + 1e-6)}
		if slices.Contains(lastBit, short) || name == ".Fee" {
			values = append(values, math.Nextafter(*x, 0))
		}
		for _, *x = range values {
			if checkFake(t, &fake{numbers: wrong}, conform.Plan{}).Verdict != invariants.Violated {
				t.Errorf("%s = %v passes", name, *x)
			}
		}
		wrong = game
	}
	for _, wrong.Estimate.MinPairs = range []int32{2, 4} {
		if checkFake(t, &fake{numbers: wrong}, conform.Plan{}).Verdict != invariants.Violated {
			t.Errorf("MinPairs = %d passes", wrong.Estimate.MinPairs)
		}
	}
}

func numbersIn(path string, v reflect.Value) map[string]*float64 {
	found := map[string]*float64{}
	if x, ok := v.Addr().Interface().(*float64); ok {
		found[path] = x
	}
	for i := 0; v.Kind() == reflect.Struct && i < v.NumField(); i++ {
		for name, x := range numbersIn(path+"."+v.Type().Field(i).Name, v.Field(i)) {
			found[name] = x
		}
	}
	return found
}

func TestBoundariesCatchEverySkippedCheck(t *testing.T) {
	for bit := range 8 {
		wrong := game
		wrong.Verifier.Skip = 1 << bit
		if checkFake(t, &fake{numbers: wrong}, conform.Plan{Rules: []string{"teleport"}}).Verdict != invariants.Violated {
			t.Errorf("a verifier without the check for %v passes", rules.TeleportDecision(bit))
		}
	}
}

func TestBoundariesTakeEveryTransitionAndEveryDrive(t *testing.T) {
	seen := map[string]bool{}
	before := ""
	checkFake(t, &fake{numbers: game, twist: func(c call, out []value) {
		if c.Op == "evaluate" {
			seen[string(c.JSON(suite.Rules[1]))] = true
			return
		}
		if c.Op != conform.New {
			seen[before+string(c.JSON(suite.Rules[0]))] = true
		}
		before = out[len(out)-1].(string)
	}}, conform.Plan{Rules: []string{"restart_guard", "drive"}})
	if want := 4*len(guardCalls) + 128; len(seen) != want {
		t.Errorf("saw %d cases, want %d", len(seen), want)
	}
}

func TestOddNumbersStillGiveAFiniteRun(t *testing.T) {
	for _, x := range []float64{0, 1e-300, 1e300} {
		odd := game
		for _, number := range numbersIn("", reflect.ValueOf(&odd).Elem()) {
			*number = x
		}
		odd.Estimate.MinPairs = math.MaxInt32
		if report, err := odd.Suite().CheckLive(t.Context(), &fake{numbers: odd}, conform.Plan{Sequences: 5}); !report.Verdict.Passed() {
			t.Errorf("with every number at %v: %v, %v", x, report.Verdict, err)
		}
	}
}

// thirdRejection is a fault that only a long random sequence reaches.
func thirdRejection() *fake {
	rejections, before := 0, value("")
	return &fake{numbers: game, twist: func(c call, out []value) {
		state := &out[len(out)-1]
		if c.Op == conform.New {
			rejections = 0
		} else if *state == "rejected-placement" && before != *state {
			rejections++
		}
		before = *state
		if rejections == 3 {
			*state = "initial-spawn"
		}
	}}
}

func TestAFailureShrinksToTheFewestCallsAndRepeats(t *testing.T) {
	for seed := range uint64(20) {
		plan := conform.Plan{Rules: []string{"restart_guard"}, Sequences: 200, Seed: seed}
		report := checkFake(t, thirdRejection(), plan)
		if len(report.Mismatches) != 1 || len(report.Mismatches[0].Calls) != 7 {
			t.Fatalf("seed %d: want new and three rejected requests, got\n%s", seed, reportText(t, report))
		}
		if diff := cmp.Diff(reportText(t, report), reportText(t, checkFake(t, thirdRejection(), plan))); diff != "" {
			t.Errorf("seed %d gave two reports:\n%s", seed, diff)
		}
		var saved strings.Builder
		report.WriteCalls(&saved)
		expectDifference(t, saved.String(), "state")
	}
}

func TestAMismatchThatDoesNotRepeatStillFails(t *testing.T) {
	calls := 0
	report := checkFake(t, &fake{numbers: game, twist: func(_ call, out []value) {
		calls++
		if calls == 100 {
			out[len(out)-1] = "lost"
		}
	}}, conform.Plan{Rules: []string{"restart_guard"}})
	if report.Verdict != invariants.Violated || !report.Mismatches[0].Flaky {
		t.Errorf("got\n%s", reportText(t, report))
	}
}

func TestRulesThatAreNotOffered(t *testing.T) {
	report := checkFake(t, &fake{numbers: game, only: []string{"drive"}}, conform.Plan{})
	if text := reportText(t, report); !report.Verdict.Passed() || strings.Count(text, "the driver does not offer it") != 6 {
		t.Errorf("got\n%s", text)
	}
	for want, plan := range map[string]conform.Plan{"any rule": {}, "teleport": {Rules: []string{"teleport"}}} {
		report, err := suite.CheckLive(t.Context(), &fake{only: []string{}}, plan)
		if report.Verdict.Passed() || err == nil || !strings.Contains(err.Error(), "does not offer "+want) {
			t.Errorf("got %v, %v", report.Verdict, err)
		}
	}
}
