package ci_test

import (
	"encoding/xml"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/latebrake-tools/modelcheck/internal/testkit/escapetest"
	"github.com/latebrake-tools/modelcheck/internal/testkit/sample"
	"github.com/latebrake-tools/modelcheck/internal/text/escape"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/report/ci"
)

type junitCase struct {
	Name    string  `xml:"name,attr"`
	File    string  `xml:"file,attr"`
	Line    int     `xml:"line,attr"`
	Failure *string `xml:"failure"`
	Error   *string `xml:"error"`
	Skipped *string `xml:"skipped"`
	Output  string  `xml:"system-out"`
}

// readJUnit returns the cases by name, and the result of each that does not pass.
func readJUnit(t *testing.T, r *report.Report) (cases map[string]junitCase, results map[string]string) {
	t.Helper()
	var doc struct {
		Tests    int         `xml:"tests,attr"`
		Failures int         `xml:"failures,attr"`
		Errors   int         `xml:"errors,attr"`
		Skipped  int         `xml:"skipped,attr"`
		Cases    []junitCase `xml:"testsuite>testcase"`
	}
	text := written(t, ci.JUnit, r)
	escapetest.CheckLog(t, text)
	if err := xml.Unmarshal([]byte(text), &doc); err != nil {
		t.Fatal(err)
	}
	cases, results = map[string]junitCase{}, map[string]string{}
	for _, c := range doc.Cases {
		cases[c.Name] = c
		if c.Failure != nil {
			results[c.Name] = "failure"
			doc.Failures--
		}
		if c.Skipped != nil {
			doc.Skipped--
		}
		if c.Error != nil {
			results[c.Name] = "error"
			doc.Errors--
		}
	}
	if len(cases) != doc.Tests || doc.Failures != 0 || doc.Errors != 0 || doc.Skipped != 0 {
		t.Errorf("the counts do not match the distinct cases:\n%s", text)
	}
	return cases, results
}

func TestJUnitFailsWhatFailsTheRun(t *testing.T) {
	refused, cutShort, twice := sample.Clean(), sample.Clean(), sample.Violated()
	refused.Change = &report.Change{Summary: "no"}
	cutShort.Verdict = invariants.Undecided
	twice.Properties[0].Name, twice.Properties[0].Model = "no-stranger", "hatch"
	for _, c := range []struct {
		report *report.Report
		want   map[string]string
	}{
		{sample.Clean(), map[string]string{}},
		{sample.Mixed(), map[string]string{"no-stranger": "failure", "answered": "failure", "drains": "error", "model-error": "error"}},
		{sample.Gate(), map[string]string{"no-stranger": "failure", "assume.badges": "failure"}},
		{refused, map[string]string{"verdict": "failure"}},
		{cutShort, map[string]string{"verdict": "error"}},
		{twice, map[string]string{"door/no-stranger": "failure"}},
	} {
		if _, got := readJUnit(t, c.report); !cmp.Equal(got, c.want) {
			t.Errorf("got %v, want %v", got, c.want)
		}
	}
}

func TestJUnitCarriesPlaceTraceAndChange(t *testing.T) {
	cases, _ := readJUnit(t, sample.Gate())
	broken := cases["no-stranger"]
	if broken.File != sample.File || broken.Line != 5 {
		t.Errorf("points at %s:%d", broken.File, broken.Line)
	}
	wantAll(t, *broken.Failure, "violated in 3 steps", "Blame: doors/front door.toml:5", "answer(yes)")
	wantAll(t, cases["edits"].Output, "newly allowed: !same_badge", "Fixed: one-request")
	wantAll(t, cases["difference"].Output, "Only the new door unlocks.")
	wantAll(t, cases["extent and assumptions"].Output, "1,200 states", "badges = 2")
}

// GitLab keeps no text of a case that does not fail, but for that of its skipped element.
func TestJUnitShowsGitLabWhatAPassRestsOn(t *testing.T) {
	allowed := sample.Hollow()
	allowed.Change = sample.Gate().Change
	allowed.Change.Allowed, allowed.Change.Accepted, allowed.Change.Weakenings = true, allowed.Change.Weakenings, nil
	cases, failed := readJUnit(t, allowed)
	if len(failed) > 0 {
		t.Errorf("an allowed change has %v", failed)
	}
	shown := ""
	for _, c := range cases {
		if c.Skipped != nil {
			shown += *c.Skipped + "\n"
		}
	}
	wantAll(t, shown, "Accepted: ", allowed.Change.Accepted[0].Message, "Edit: ", "newly allowed: !same_badge", "Only the new door unlocks.",
		"badges = 2", "Nothing ever asks.", "Queue and Log share an array", "Tested, not proved: ")
	for _, p := range allowed.Properties {
		if skipped := cases[p.Name].Skipped != nil; skipped != p.NotPromised {
			t.Errorf("%s: skipped is %t", p.Name, skipped)
		}
	}
}

func TestJUnitShortensALongTrace(t *testing.T) {
	cases, _ := readJUnit(t, sample.Many(1, sample.Long(10_000, 50)))
	text := *cases["p0"].Failure
	wantAll(t, text, " 1. count", "lines left out", "10000. count")
	if len(text) > 64<<10 {
		t.Errorf("%d bytes in one case", len(text))
	}
}

func TestJUnitKeepsNamesLiteral(t *testing.T) {
	for _, name := range escapetest.Names() {
		_, results := readJUnit(t, sample.Named(name))
		if results[escape.Line(name)] != "failure" {
			t.Errorf("no case named %q in %q", name, results)
		}
	}
}
