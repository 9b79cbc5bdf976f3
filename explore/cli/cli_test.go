package cli_test

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/spf13/cobra"

	"github.com/latebrake-tools/modelcheck/explore/cli"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/traces"
)

var formats = []string{"text", "json", "junit", "sarif", "github", "markdown", "html"}

type outcome struct {
	code           int
	stdout, stderr string
}

func run(t *testing.T, app cli.App, stdin string, args ...string) outcome {
	t.Helper()
	t.Setenv("GITHUB_STEP_SUMMARY", "")
	t.Setenv("FORCE_COLOR", "")
	var stdout, stderr bytes.Buffer
	code := app.Run(t.Context(), args, strings.NewReader(stdin), &stdout, &stderr)
	return outcome{code, stdout.String(), stderr.String()}
}

func decode[T any](t *testing.T, text string) (document T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &document); err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return document
}

func TestEveryFormatExitsWithTheVerdict(t *testing.T) {
	differs := func(name string, x int64) invariants.Property[counter] {
		return invariants.Always(name, func(c *counter) bool { return c.X != x })
	}
	violated := cli.For(counting(3), differs("A", 0), differs("B", 2), below("C", 4))
	panics := invariants.Always("P", func(*counter) bool { panic("no") })
	for _, format := range formats {
		for want, app := range map[int]cli.App{
			0: cli.For(counting(3), below("C", 4)),
			1: violated,
			3: cli.For(counting(-1), below("C", 1000)),
			4: cli.For(counting(3), differs("A", 0), panics),
		} {
			if got := run(t, app, "", "check", "--format", format, "--max-states", "10"); got.code != want || got.stdout == "" {
				t.Errorf("--format %s: exit code %d, want %d\n%s%s", format, got.code, want, got.stdout, got.stderr)
			}
		}
	}

	r := decode[report.Report](t, run(t, violated, "", "check", "--format", "json").stdout)
	a, b, c := r.Properties[0], r.Properties[1], r.Properties[2]
	if r.Format != 1 || r.Verdict != invariants.Violated || r.Policy != "counter" || r.Models[0].States != 4 ||
		a.Model != "counter" || len(a.Trace.Steps) != 0 || len(b.Trace.Steps) != 2 || c.Verdict != invariants.Proved {
		t.Errorf("wrong report: %+v", r)
	}
}

func TestOutputIsTheSameForAnyNumberOfWorkers(t *testing.T) {
	for _, args := range [][]string{
		{"check", "--format", "json"}, {"check"}, {"check", "--format", "json", "--max-states", "500"},
		{"find", "floor == 200 && stopped", "--format", "json"}, {"graph", "--fields", "door,stopped"},
	} {
		args = append(args, "--assume", "floors=400", "--assume", "interlock=off", "--workers")
		want := run(t, liftApp(), "", append(args, "1")...)
		for _, workers := range []string{"2", "8"} {
			if got := run(t, liftApp(), "", append(args, workers)...); got != want || got.stdout == "" {
				t.Errorf("%v %s differs from one worker:\n%v\n%v", args, workers, got, want)
			}
		}
	}
}

func TestEveryCommandHasAnExample(t *testing.T) {
	for _, app := range []cli.App{liftApp(), cli.For(counting(1))} {
		var root *cobra.Command
		app.Extend = func(cmd *cobra.Command) { root = cmd }
		run(t, app, "", "--help")
		var visit func(cmd *cobra.Command)
		visit = func(cmd *cobra.Command) {
			if !cmd.Hidden && (!strings.Contains(cmd.Example, cmd.CommandPath()) || strings.Contains(cmd.Example, "$")) {
				t.Errorf("%s has the example %q", cmd.CommandPath(), cmd.Example)
			}
			for _, child := range cmd.Commands() {
				visit(child)
			}
		}
		visit(root)
	}
}

type failingWriter struct{ err error }

func (w failingWriter) Write([]byte) (int, error) { return 0, w.err }

func TestOutputThatIsLostIsNoSuccess(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "a.scenario", "door\n")
	write(t, "t.json", run(t, liftApp(), "", "find", "stopped", "--format", "trace").stdout)
	for _, args := range [][]string{
		{"check"}, {"check", "--format", "json"}, {"find", "stopped"}, {"graph"}, {"run"}, {"run", "a.scenario"},
		{"trace", "show", "t.json"}, {"trace", "replay", "t.json"}, {"trace", "view", "t.json"}, {"trace", "export", "t.json"},
		{"--help"}, {"help", "check"}, {"--version"}, {"completion", "bash"},
	} {
		if got := run(t, liftApp(), "", args...); got.code != 0 {
			t.Fatalf("%v: %+v", args, got)
		}
		for _, err := range []error{syscall.ENOSPC, syscall.EPIPE} {
			var stderr bytes.Buffer
			code := liftApp().Run(t.Context(), args, strings.NewReader(""), failingWriter{err}, &stderr)
			if code != 2 || err == syscall.ENOSPC && !strings.Contains(stderr.String(), err.Error()) {
				t.Errorf("%v with %v: exit code %d, %q", args, err, code, &stderr)
			}
		}
		ended, cancel := context.WithCancel(t.Context())
		cancel()
		if code := liftApp().Run(ended, args, strings.NewReader(""), new(bytes.Buffer), new(bytes.Buffer)); code != 3 {
			t.Errorf("%v, interrupted: exit code %d, want 3", args, code)
		}
	}
}

func TestAfterCheckFailsAPassAndKeepsOtherCodes(t *testing.T) {
	app := liftApp()
	app.AfterCheck = func(*cobra.Command, *cli.Subject, *report.Report) error { return os.ErrInvalid }
	for setting, want := range map[string]int{"interlock=on": 2, "interlock=off": 1, "motor=panics": 4} {
		if got := run(t, app, "", "check", "--assume", setting); got.code != want || got.stdout == "" || !strings.Contains(got.stderr, "invalid") {
			t.Errorf("%s: %+v, want exit code %d", setting, got, want)
		}
	}
}

func TestModelsMayNotShareAPropertyName(t *testing.T) {
	app := cli.App{Name: "lamps", Load: func(traces.Origin) (*cli.Subject, error) {
		return &cli.Subject{Models: []cli.Model{cli.NewModel("a", lampModel), cli.NewModel("b", lampModel)}}, nil
	}}
	if got := run(t, app, "", "check"); got.code != 2 || !strings.Contains(got.stderr, "both have a property") {
		t.Errorf("%+v", got)
	}
}

// With symmetry, only one of (1,0) and (0,1) would be visited.
func TestQueriesMayTellSymmetricStatesApart(t *testing.T) {
	type pair struct{ A, B bool }
	app := cli.For(model.Machine[pair]{
		Init:       []pair{{}},
		Actions:    []model.Action[pair]{{Name: "a", Do: func(p *pair) { p.A = true }}, {Name: "b", Do: func(p *pair) { p.B = true }}},
		Symmetries: []func(*pair){func(p *pair) { p.A, p.B = p.B, p.A }},
	})
	for _, expression := range []string{"A && !B", "B && !A"} {
		if got := run(t, app, "", "find", expression); got.code != 0 {
			t.Errorf("%s: %+v", expression, got)
		}
	}
	if got := run(t, app, "", "graph"); strings.Count(got.stdout, `[label="A = `) != 4 {
		t.Errorf("want four nodes: %+v", got)
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestAConstraintIsNoFix(t *testing.T) {
	t.Chdir(t.TempDir())
	sound, panicking := counting(5), counting(5)
	panicking.Actions = append(panicking.Actions, model.Action[counter]{Name: "fail", When: func(c *counter) bool { return c.X == 2 }, Do: func(*counter) { panic("no") }})
	for file, m := range map[string]model.Machine[counter]{"found/small.json": sound, "found/counter.error.json": panicking} {
		if got := run(t, cli.For(m, below("small", 4)), "", "check", "--out", "found"); got.code == 0 {
			t.Fatal(got)
		}
		m.Constraint = func(c *counter) bool { return c.X < 2 }
		got := run(t, cli.For(m, below("small", 4)), "", "trace", "replay", file)
		if got.code != 3 || !strings.Contains(got.stdout, "leaves the machine's Constraint") {
			t.Errorf("%s: got %+v", file, got)
		}
	}
}
