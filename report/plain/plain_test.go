package plain

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/latebrake-tools/modelcheck/internal/testkit/escapetest"
	"github.com/latebrake-tools/modelcheck/internal/testkit/sample"
	"github.com/latebrake-tools/modelcheck/report"
)

var update = flag.Bool("update", false, "rewrite the files under testdata")

func render(t *testing.T, r *report.Report, o Options) string {
	t.Helper()
	var b strings.Builder
	if err := Write(&b, r, o); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestReports(t *testing.T) {
	for name, r := range map[string]*report.Report{"clean": sample.Clean(), "mixed": sample.Mixed(), "gate": sample.Gate()} {
		path, got := filepath.Join("testdata", name+".txt"), render(t, r, Options{Width: 80})
		if *update {
			if err := os.WriteFile(path, []byte(got), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		want, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(strings.ReplaceAll(string(want), "\r\n", "\n"), got); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}

		colored := render(t, r, Options{Width: 80, Color: true})
		if bare := regexp.MustCompile(`\x1b\[[\d;]*m`).ReplaceAllString(colored, ""); bare == colored || bare != got {
			t.Errorf("%s: colour must add colour and nothing else:\n%s", name, cmp.Diff(got, bare))
		}
	}
}

func TestNamesStayText(t *testing.T) {
	for _, name := range escapetest.Names() {
		escapetest.CheckShown(t, render(t, sample.Named(name), Options{}), name)
	}
}

func TestAnAllowedChangeTakesAtMostFifteenLines(t *testing.T) {
	for _, edits := range []int{0, 1, 5, 12, 300} {
		r := sample.Hollow()
		r.Change = sample.Gate().Change
		c := r.Change
		c.Allowed, c.Accepted, c.Weakenings = true, slices.Repeat(c.Weakenings, 1+edits), nil
		c.Edits = slices.Repeat(c.Edits[:1], edits)
		for _, width := range []int{30, 100} {
			var b strings.Builder
			if err := WriteBrief(&b, r, Options{Width: width}); err != nil {
				t.Fatal(err)
			}
			if lines := strings.Count(b.String(), "\n"); lines > 15 {
				t.Errorf("%d edits take %d lines:\n%s", edits, lines, &b)
			}
			words := strings.Join(strings.Fields(b.String()), " ")
			for _, want := range []string{"badges = 2", c.Accepted[0].Message, "Nothing ever asks.", "Queue and Log share an array", "allowed: " + c.Summary} {
				if !strings.Contains(words, want) {
					t.Errorf("with %d edits, %q is missing:\n%s", edits, want, &b)
				}
			}
			if edits == 300 && !regexp.MustCompile(`changed +and 29\d more`).MatchString(words) {
				t.Errorf("the edits that are left out are not counted:\n%s", &b)
			}
		}
	}
}

func TestARefusedChangeIsNeverBrief(t *testing.T) {
	var b strings.Builder
	if err := WriteBrief(&b, sample.Gate(), Options{}); err != nil || b.String() != render(t, sample.Gate(), Options{}) {
		t.Errorf("got %v and\n%s", err, &b)
	}
}
