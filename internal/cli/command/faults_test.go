package command_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/cli/command"
	"github.com/latebrake-tools/modelcheck/internal/testkit/tooltest"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/report"
)

// run runs one command line, and returns its stdout.
func run(t testing.TB, want int, args ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	if code := command.App().Run(t.Context(), args, strings.NewReader(""), &stdout, &stderr); code != want {
		t.Fatalf("%v: exit code %d, want %d\n%s%s", args, code, want, &stdout, &stderr)
	}
	return stdout.String()
}

func TestTheGateRefusesEachFaultAndBlamesItsLines(t *testing.T) {
	tooltest.Long(t)
	git, folder := tooltest.Need(t, "git"), t.TempDir()
	// A fault is gated against the policy that it spoils, in the least world that shows it. Those of features get the race alone.
	type setting struct{ file, base, assume string }
	const narrow = "pawns = 1, callbacks = 1, late_placement = false"
	plain, late, features := setting{"plain.toml", policy.Default, narrow}, setting{"late.toml", policy.Default, "pawns = 1"}, setting{"next.toml", "latebrake-next", narrow}
	extend := func(s setting, name string) (file string) {
		file = filepath.Join(folder, s.file)
		if err := os.WriteFile(file, fmt.Appendf(nil, "extends = %q\nassume = { %s }\n", name, s.assume), 0o666); err != nil {
			t.Fatal(err)
		}
		return file
	}
	for _, s := range []setting{plain, late, features} {
		extend(s, s.base)
	}
	for _, args := range []string{"init -q", "add .", "-c user.name=Test -c user.email=test@example.com commit -qm start"} {
		if output, err := exec.Command(git, append([]string{"-C", folder}, strings.Fields(args)...)...).CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v\n%s", args, err, output)
		}
	}
	faults := slices.DeleteFunc(slices.Clone(policy.Builtins()), func(b policy.Builtin) bool { return !b.Fault })
	if len(faults) == 0 {
		t.Fatal("there is no built-in fault")
	}
	for i, b := range faults {
		if !tooltest.Sampled(i, 6) {
			continue
		}
		t.Run(b.Name, func(t *testing.T) {
			base, args := plain, []string{"gate", "--base", "HEAD", "--format", "json", "--max-states", "40000"}
			if strings.Contains(b.Source.Text, fmt.Sprintf("extends = %q", features.base)) {
				base, args = features, append(args, "--model", "race")
			} else if strings.Contains(b.Name, "late") || b.Name == "untagged-callback" {
				base = late
			}
			var r report.Report
			if err := json.Unmarshal([]byte(run(t, 1, append(args, extend(base, b.Name))...)), &r); err != nil {
				t.Fatal(err)
			}
			if r.Change.Allowed || len(r.Change.Weakenings) > 0 || len(r.Change.Blame) == 0 {
				t.Fatalf("got %+v", r.Change)
			}
			for _, blame := range r.Change.Blame {
				if len(blame.Edits) == 0 || slices.ContainsFunc(blame.Edits, func(e report.Finding) bool { return e.At == nil || !strings.Contains(e.At.File, b.Name) }) {
					t.Errorf("%v is blamed on %+v", blame.Properties, blame.Edits)
				}
			}
		})
	}
}

func TestEveryScenarioPasses(t *testing.T) {
	folder := filepath.Join("..", "..", "..", "traces", "scenarios")
	run(t, 0, "run", folder)

	files, _ := filepath.Glob(filepath.Join(folder, "*.scenario"))
	table, err := os.ReadFile(filepath.Join("..", "..", "..", "docs", "qa.md"))
	if err != nil || len(files) == 0 {
		t.Fatalf("%d scenarios, %v", len(files), err)
	}
	for _, file := range files {
		if !strings.Contains(string(table), filepath.Base(file)) {
			t.Errorf("docs/qa.md does not list %s", filepath.Base(file))
		}
	}
}
