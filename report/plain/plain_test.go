package plain

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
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
