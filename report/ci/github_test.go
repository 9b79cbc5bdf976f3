package ci_test

import (
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/testkit/escapetest"
	"github.com/latebrake-tools/modelcheck/internal/testkit/sample"
	"github.com/latebrake-tools/modelcheck/internal/text/escape"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/report/ci"
)

type annotation struct{ title, message string }

var command = regexp.MustCompile(`^::(error|warning|notice) (?:file=[^:,]+(?:,\w+=\d+){4},)?title=([^:,]+)::(.*)$`)

// readGitHub returns the annotations by level. Nothing else may act as a command.
func readGitHub(t *testing.T, r *report.Report) map[string][]annotation {
	t.Helper()
	unescape := func(s string) string {
		escapetest.CheckLog(t, "x"+s)
		text, err := url.PathUnescape(s)
		if err != nil {
			t.Fatal(err)
		}
		escapetest.CheckLog(t, text)
		return text
	}
	levels := map[string][]annotation{}
	for line := range strings.SplitSeq(written(t, ci.GitHub, r), "\n") {
		if m := command.FindStringSubmatch(line); m != nil {
			levels[m[1]] = append(levels[m[1]], annotation{unescape(m[2]), unescape(m[3])})
		} else {
			escapetest.CheckLog(t, line)
		}
	}
	return levels
}

func TestGitHubLevels(t *testing.T) {
	if got := readGitHub(t, sample.Clean()); len(got) != 0 {
		t.Errorf("a clean run has annotations: %v", got)
	}
	got := readGitHub(t, sample.Gate())
	if len(got["error"]) != 2 || len(got["warning"]) != 1 || len(got["notice"]) != 2 {
		t.Fatalf("got %v", got)
	}
	wantAll(t, got["error"][0].message, "nobody checked", "Blame:", "answer(yes)")
	wantAll(t, got["error"][1].title, "assume.badges")
}

func TestGitHubStaysWithinItsLimits(t *testing.T) {
	errors := readGitHub(t, sample.Many(12, sample.Long(500, 50)))["error"]
	if len(errors) != 10 {
		t.Fatalf("%d errors", len(errors))
	}
	wantAll(t, errors[0].message, "left out", "500. count")
	wantAll(t, errors[9].title+errors[9].message, "3 more errors", "p9:", "p11:")
	if len(errors[0].message) > 4096 {
		t.Errorf("a message of %d bytes would be cut", len(errors[0].message))
	}
}

func TestGitHubKeepsNamesLiteral(t *testing.T) {
	for _, name := range escapetest.Names() {
		got := readGitHub(t, sample.Named(name))
		if len(got["error"]) != 2 || len(got["warning"]) != 1 || len(got["notice"]) != 3 {
			t.Fatalf("%q gives %v", name, got)
		}
		wantAll(t, got["warning"][0].title, escape.Line(name)+": accepted")
	}
}
