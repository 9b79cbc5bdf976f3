package ci_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/testkit/escapetest"
	"github.com/latebrake-tools/modelcheck/internal/testkit/sample"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/report/ci"
)

// written returns what write makes of r in the root of a repository.
func written(t *testing.T, write func(io.Writer, *report.Report) error, r *report.Report) string {
	t.Helper()
	return writtenIn(t, ".", write, r)
}

func writtenIn(t *testing.T, folder string, write func(io.Writer, *report.Report) error, r *report.Report) string {
	t.Helper()
	root := t.TempDir()
	for _, dir := range []string{".git", folder} {
		if err := os.MkdirAll(filepath.Join(root, dir), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(filepath.Join(root, folder))
	var b strings.Builder
	if err := write(&b, r); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func wantAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%.4000s", part, text)
		}
	}
}

func TestPlaceIsInTheUsersOwnFile(t *testing.T) {
	r := sample.Violated() // its first cause is in a built-in source
	wantAll(t, written(t, ci.GitHub, r), "::error file=doors/front door.toml,line=5,endLine=5,col=9,endColumn=17,")
	wantAll(t, writtenIn(t, "game", ci.GitHub, r), "::error file=game/doors/front door.toml,line=5,")

	trace := r.Violations()[0].Trace
	trace.Causes, trace.Steps[2].Notes = trace.Causes[:1], nil
	wantAll(t, written(t, ci.GitHub, r), "::error file=doors/front door.toml,line=1,endLine=1,col=1,endColumn=21,")

	r.Origin.Sources[0].Builtin = true
	wantAll(t, written(t, ci.GitHub, r), "::error title=no-stranger")
	r.Origin = nil
	wantAll(t, written(t, ci.GitHub, r), "::error title=no-stranger")
}

func TestMarkdown(t *testing.T) {
	wantAll(t, written(t, ci.Markdown, sample.Clean()),
		"## ✅ doors/front door.toml: proved", "| `closes-gently` | tested | Samples: 9 speeds |",
		"not promised: can happen in 3 steps", "assumes `badges = 2`")
	wantAll(t, written(t, ci.Markdown, sample.Mixed()),
		": error\n", "Do of swap panicked", "undecided. State limit of 1200 reached", "violated by an endless run")
	wantAll(t, written(t, ci.Markdown, sample.Gate()),
		": refused\n", "**Blame** `doors/front door.toml:5`: open allows more.\n  - `open = \"answered\"`", "answer(yes)",
		"`doorcheck check 'doors/front door.toml' --property no-stranger`", "badges is narrowed", "delay is raised",
		"Only the new door unlocks.", "### Fixed")
}

func TestMarkdownKeepsNamesLiteral(t *testing.T) {
	escapetest.CheckMarkdown(t, func(name string) string { return written(t, ci.Markdown, sample.Named(name)) })
}

func TestSummaryFitsBesideWhatIsThere(t *testing.T) {
	r := sample.Many(30, sample.Long(1000, 50))
	for _, used := range []int{0, 1<<20 - 5000, 1<<20 - 10} {
		path := filepath.Join(t.TempDir(), "summary.md")
		before := strings.Repeat("x", used)
		if err := os.WriteFile(path, []byte(before), 0o666); err != nil {
			t.Fatal(err)
		}
		err := ci.AppendSummary(path, r)
		data, _ := os.ReadFile(path)
		added, kept := strings.CutPrefix(string(data), before)
		if full := used == 1<<20-10; !kept || len(data) > 1<<20 || (err != nil) != full || full && added != "" {
			t.Fatalf("after %d bytes: now %d, error %v", used, len(data), err)
		} else if !full {
			wantAll(t, added, "30 violated", "left out to fit")
		}
	}
}
