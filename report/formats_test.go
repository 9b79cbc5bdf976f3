package report_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/files/textfile"
	"github.com/latebrake-tools/modelcheck/internal/testkit/sample"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/report/ci"
	"github.com/latebrake-tools/modelcheck/report/plain"
	"github.com/latebrake-tools/modelcheck/report/viewer"
)

var writers = map[string]func(io.Writer, *report.Report) error{
	"text":  func(w io.Writer, r *report.Report) error { return plain.Write(w, r, plain.Options{}) },
	"json":  func(w io.Writer, r *report.Report) error { return r.WriteJSON(w) },
	"junit": ci.JUnit, "sarif": ci.SARIF, "github": ci.GitHub, "markdown": ci.Markdown, "html": viewer.Report,
}

// written returns r in a format, with single spaces and no backslashes.
func written(t *testing.T, format string, r *report.Report) string {
	t.Helper()
	var b strings.Builder
	if err := writers[format](&b, r); err != nil {
		t.Fatal(err)
	}
	return strings.Join(strings.Fields(strings.ReplaceAll(b.String(), `\`, "")), " ")
}

func wantIn(t *testing.T, format string, r *report.Report, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if text := written(t, format, r); !strings.Contains(text, part) {
			t.Errorf("%s lacks %q:\n%.3000s", format, part, text)
		}
	}
}

func TestEveryFormatCountsWitnessesApart(t *testing.T) {
	for format := range writers {
		want := "1 proved, 1 tested, 1 reached"
		if format == "json" {
			want = `"proved": 1, "tested": 1, "reached": 1 }`
		}
		wantIn(t, format, sample.Clean(), want)
	}
}

func TestEveryFormatExplainsEachAssumptionOfAPass(t *testing.T) {
	r := sample.Clean()
	var meanings []string
	for i := range 12 {
		meanings = append(meanings, fmt.Sprintf("the hinge %s is number %d", strings.Repeat("turns freely and ", 8), i))
		r.Models[0].Assumptions = append(r.Models[0].Assumptions, model.Assumption{Name: fmt.Sprint("hinge", i), Value: "true", Meaning: meanings[i]})
		meanings[i] = strings.Join(strings.Fields(meanings[i]), " ")
	}
	for format := range writers {
		wantIn(t, format, r, meanings...)
	}
}

func TestEveryFormatShowsCaveatsBesideAViolationToo(t *testing.T) {
	failing := sample.Hollow()
	failing.Verdict, failing.Properties = invariants.Violated, sample.Violated().Properties
	for format := range writers {
		wantIn(t, format, sample.Hollow(), "Nothing ever asks.", "Queue and Log share an array")
		wantIn(t, format, failing, "Nothing ever asks.", "Queue and Log share an array")
	}
	wantIn(t, "junit", sample.Hollow(), `failures="0" errors="0"`)
	wantIn(t, "github", sample.Hollow(), "::warning file=", "but has 1 empty proof and 1 storage assumption.")
	wantIn(t, "sarif", sample.Hollow(), `"level": "warning"`)
}

func TestStrictFailsOnCaveatsAndEveryFormatSaysWhy(t *testing.T) {
	r := sample.Hollow()
	r.Strict()
	r.Strict()
	if r.Verdict != invariants.Violated || len(r.StrictFailures) != 2 || r.Counts().Violated != 0 {
		t.Fatalf("got %v, %v and %+v", r.Verdict, r.Counts(), r.StrictFailures)
	}
	const why = "has 1 empty proof and 1 storage assumption, which --strict does not allow."
	wantIn(t, "text", r, "violated: "+sample.File+" "+why)
	wantIn(t, "markdown", r, "❌", why)
	wantIn(t, "html", r, why, `"fails":true`)
	wantIn(t, "github", r, "::error file=", "title=empty-proof/invariants.one-request%3A fails under --strict")
	wantIn(t, "junit", r, `failures="2"`, `<testcase classname="empty-proof"`)
	wantIn(t, "sarif", r, `"ruleId": "empty-proof", "ruleIndex": 0, "level": "error"`, `"ruleId": "storage-assumption"`)
	wantIn(t, "json", r, `"verdict": "violated"`, `"strict_failures"`)
}

func TestStrictSparesOtherVacuityAndWhatIsNotPromised(t *testing.T) {
	r := sample.Hollow()
	r.Models[0].Storage, r.Vacuity[1].Subject = nil, "no-tailgating"
	r.Strict()
	if !r.Verdict.Passed() || len(r.StrictFailures) > 0 {
		t.Errorf("got %v for %+v", r.Verdict, r.StrictFailures)
	}
}

func TestAddCarriesWhatASearchFoundEmpty(t *testing.T) {
	lamp := model.Machine[bool]{Name: "lamp", Init: []bool{false}, Actions: []model.Action[bool]{{Name: "flip", Do: func(on *bool) { *on = !*on }}}}
	never := func(*bool) bool { return false }
	empty := []invariants.Property[bool]{invariants.LeadsTo("mended", never, never)}
	for _, c := range []struct {
		props  []invariants.Property[bool]
		strict bool
		last   string
	}{
		{nil, false, "empty: lamp has no promise to check, so this run shows nothing."},
		{nil, true, "violated: lamp has 1 model with no promise to check, which --strict does not allow."},
		{empty, false, "proved: lamp keeps 1 property, but has 1 empty proof."},
		{empty, true, "violated: lamp has 1 empty proof, which --strict does not allow."},
	} {
		result, err := explore.Check(t.Context(), lamp, c.props, explore.Options{Strict: c.strict})
		if err != nil {
			t.Fatal(err)
		}
		r := &report.Report{Policy: "lamp"}
		r.Add("lamp", result)
		if text := written(t, "text", r); !strings.HasSuffix(text, c.last) {
			t.Errorf("the text does not end in %q:\n%s", c.last, text)
		}
	}
}

func TestEveryFormatSaysThatARunFailedOnItsInput(t *testing.T) {
	r := report.OfErrors("a.toml", []error{&textfile.Error{File: "formats_test.go", Line: 2, Message: "no such key"}, errors.New("no such revision")})
	for format := range writers {
		wantIn(t, format, r, "no such key", "no such revision")
	}
	wantIn(t, "text", r, "error: the run failed on its input, so nothing was checked.")
	wantIn(t, "markdown", r, "a.toml: error The run failed on its input")
	wantIn(t, "html", r, "<title>a.toml: error</title>")
	wantIn(t, "junit", r, `errors="2"`, `formats_test.go" line="2"`)
	wantIn(t, "sarif", r, `"executionSuccessful": false`, `"ruleId": "input-error"`)
	wantIn(t, "github", r, "formats_test.go,line=2,")
	wantIn(t, "json", r, `"verdict": "error"`)

	r.Verdict = invariants.Undecided
	for _, format := range []string{"text", "markdown", "html"} {
		wantIn(t, format, r, "run was stopped before it checked anything")
	}
}

func TestNoFormatTakesAPartialRunForAWholeOne(t *testing.T) {
	partial, compared := sample.Clean(), sample.Clean()
	partial.Partial = "Only what --model names was checked."
	wantIn(t, "text", partial, "under the assumptions above. "+partial.Partial)
	compared.Lockstep = &report.Lockstep{NeverCompared: []string{"state.m"}, PartlyCompared: []string{"gates.full"}}
	for lead, r := range map[string]*report.Report{
		"partial-check: not all was checked. " + partial.Partial:                     partial,
		"never-compared: never compared. The run shows nothing of state.m.":          compared,
		"partly-compared: not in every answer. Only some steps compared gates.full.": compared,
	} {
		_, summary, _ := strings.Cut(lead, ". ")
		wantIn(t, "junit", r, `failures="0" errors="0"`, ">"+lead+"</skipped>")
		wantIn(t, "github", r, "::warning ", "::"+lead)
		wantIn(t, "sarif", r, `"level": "warning", "message": { "text": "`+lead)
		wantIn(t, "markdown", r, "## ⚠️ "+sample.File, summary)
		wantIn(t, "html", r, `"omission":true`, summary)
	}
}
