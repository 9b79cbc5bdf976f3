package ruledriver

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/latebrake-tools/modelcheck/internal/testkit/tooltest"
	"github.com/latebrake-tools/modelcheck/internal/tools/conform"
	"github.com/latebrake-tools/modelcheck/invariants"
)

// buildSample compiles examples/cpp/driver.cpp as strictly as a game would.
func buildSample(t *testing.T) string {
	tooltest.Need(t, "g++")
	folder := filepath.Join("..", "..", "..", "examples", "cpp")
	// go test runs again when a folder that it listed changes, but cannot see what g++ reads.
	if _, err := os.ReadDir(folder); err != nil {
		t.Fatal(err)
	}
	program := filepath.Join(t.TempDir(), "driver.exe")
	output, err := exec.Command("g++", "-std=c++20", "-ffp-contract=off", "-fno-exceptions", "-fno-rtti",
		"-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", "-Werror",
		"-o", program, filepath.Join(folder, "driver.cpp")).CombinedOutput()
	if err != nil {
		t.Fatalf("g++: %v\n%s", err, output)
	}
	return program
}

func start(t *testing.T, command ...string) *conform.Driver {
	driver, err := conform.StartDriver(command, time.Minute)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(driver.Stop)
	return driver
}

func TestCppSample(t *testing.T) {
	program := buildSample(t)

	t.Run("conforms", func(t *testing.T) {
		if !tooltest.Soaking() {
			t.Skip("the test of docs/conformance.md makes this run")
		}
		report, err := suite.CheckLive(t.Context(), start(t, program), conform.Plan{Rules: suite.Names, Sequences: 50})
		if !report.Verdict.Passed() {
			t.Errorf("%v\n%s", err, reportText(t, report))
		}
	})

	t.Run("answers the game's calls", func(t *testing.T) {
		var files []string
		for _, rule := range suite.Names {
			files = append(files, recordedFile(rule))
		}
		report, err := suite.CheckFiles(t.Context(), files, nil, start(t, program))
		if calls, _ := report.Totals(); !report.Verdict.Passed() || calls != recordedCalls {
			t.Errorf("%v\n%s", err, reportText(t, report))
		}
	})

	slips := map[string]struct {
		rule, field string
		calls       int // the fewest that show it
	}{
		"late-result":        {"restart_guard", "accepted", 4},
		"any-pawn":           {"restart_guard", "can_race", 4},
		"drive-without-grid": {"drive", "decision", 1},
		"per-axis-speed":     {"teleport", "decision", 1},
		"strict-distance":    {"teleport", "decision", 1},
		"unwrapped-angles":   {"teleport", "decision", 1},
		"charge-before-move": {"recovery", "elapsed_s", 2},
		"rounded-fee":        {"recovery", "charged", 3},
		"suspend-cools":      {"brake_heat", "heat", 3},
		"nan-frame":          {"brake_heat", "valid", 2},
		"raw-heading":        {"reverse_limit", "velocity_cm_s[0]", 1},
		"stale-baseline":     {"brake_distance", "accepted", 4},
	}
	usage, _ := exec.Command(program, "--help").CombinedOutput()
	if listed := strings.Count(string(usage), "\n  "); listed != len(slips) {
		t.Errorf("the sample has %d slips, and this test %d", listed, len(slips))
	}
	for slip, want := range slips {
		t.Run(slip, func(t *testing.T) {
			report, err := suite.CheckLive(t.Context(), start(t, program, "--slip", slip), conform.Plan{Rules: []string{want.rule}})
			if report.Verdict != invariants.Violated {
				t.Fatalf("got %v, %v", report.Verdict, err)
			}
			if m := report.Mismatches[0]; len(m.Calls) != want.calls || m.Differences[0].Field != want.field {
				t.Errorf("want %s after %d calls, got\n%s", want.field, want.calls, reportText(t, report))
			}
		})
	}
}
