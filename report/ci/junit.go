package ci

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/text/escape"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/report/internal/present"
)

// junitText is the room for the texts of all cases. Escaping can make it six times as long,
// a skipped case has its text twice, and GitLab refuses a file of 30 MB.
const junitText = 2 << 20

const junitFile = `<?xml version="1.0" encoding="UTF-8"?>
<testsuites %[1]s>
  <testsuite %[1]s>
%[2]s  </testsuite>
</testsuites>
`

// JUnit writes r as JUnit XML, with a case for each property.
//
// A violation, a refused weakening or a strict run's caveat is a failure. An
// undecided property or a fault in the model or the input is an error, never a
// skip, which services count as a pass.
//
// Only a property that holds passes. All else that a reader should see is a skipped case, since
// GitLab shows no text of a case that passes: an excused promise, a caveat, what is not promised,
// a change's edits, differences and accepted weakenings, and the assumptions.
func JUnit(w io.Writer, r *report.Report) error {
	f, entries := filesOf(r), present.Entries(r)
	textLimit := max(junitText/(len(entries)+3), 2*maxName)
	var cases []string
	counts := map[string]int{}
	add := func(e present.Entry, text string, at ...*model.Span) {
		place := ""
		if best, ok := f.best(at...); ok && e.Standing != note {
			place = fmt.Sprintf(` file=%s line="%d"`, attribute(f.paths[best.File], maxSentence), best.Line)
		}
		counts[junitResults[e.Standing]]++
		cases = append(cases, junitCase(e, place, clip(text, textLimit)))
	}
	for _, e := range entries {
		add(e, f.explain(e), places(e)...)
	}
	if c := r.Change; c != nil {
		add(present.Entry{Topic: "change", ID: "edits", Standing: note, Label: c.Summary}, describeChange(f, c))
	}
	// This one also keeps the report from being empty, which Jenkins rejects.
	add(present.Entry{Topic: "search", ID: "extent and assumptions", Standing: note, Label: present.Tally(r)}, describeSearch(f, r))

	attributes := fmt.Sprintf(`name=%s tests="%d" failures="%d" errors="%d" skipped="%d" time="%.3f"`,
		attribute(cmp.Or(r.Policy, r.Tool.Name), maxName), len(cases), counts["failure"], counts["error"], counts["skipped"], r.Elapsed.Seconds())
	_, err := fmt.Fprintf(w, junitFile, attributes, strings.Join(cases, ""))
	return err
}

// note is the standing of a case that only carries text.
const note present.Standing = "note"

// junitResults has the element for each standing that is no pass.
var junitResults = map[present.Standing]string{
	present.Violated: "failure", present.Refused: "failure", present.Undecided: "error", present.Error: "error",
	present.Excused: "skipped", present.Caveat: "skipped", present.Differs: "skipped", present.Remark: "skipped", note: "skipped",
}

// junitCase returns the case of e. place is the attributes that say where it is, or nothing.
func junitCase(e present.Entry, place, text string) string {
	class := cmp.Or(e.Model, e.Topic, "change")
	if e.Standing == present.Remark {
		class += ".not-promised"
	}
	// GitLab reads "[[ATTACHMENT|path]]" in a case's output as a file to link.
	text = escape.XML(strings.ReplaceAll(text, "[[ATTACHMENT|", `[\[ATTACHMENT|`))
	body := "<system-out>" + text + "</system-out>"
	message := e.Lead()
	if e.Standing == present.Excused {
		message = e.Title() + ". " + e.Details[0]
	}
	if result := junitResults[e.Standing]; result == "skipped" { // Jenkins shows the message and the output
		body = fmt.Sprintf("<skipped message=%s>%s</skipped>\n      %s", attribute(message, maxSentence), text, body)
	} else if result != "" {
		body = fmt.Sprintf("<%[1]s type=%q message=%s>%s</%[1]s>", result, e.Standing, attribute(message, maxSentence), text)
	}
	start := fmt.Sprintf(`<testcase classname=%s name=%s time="0"%s>`, attribute(class, maxName), attribute(e.ID, maxSentence), place)
	return "    " + start + "\n      " + body + "\n    </testcase>\n"
}

func describeSearch(f files, r *report.Report) string {
	lines := []string{present.Tally(r)}
	for _, m := range r.Models {
		lines = append(lines, describeModel(m))
	}
	for _, line := range present.CoverageOf(r) {
		lines = append(lines, escape.Line(line.Label+": "+line.Text))
	}
	for _, p := range r.Properties {
		if p.Verdict == invariants.Tested && p.Samples != "" {
			lines = append(lines, escape.Line("Tested, not proved: "+p.Name+", on "+p.Samples))
		}
	}
	for _, finding := range present.NeverHappened(r) {
		lines = append(lines, escape.Line("Never happened: "+f.locate(finding)))
	}
	return strings.Join(lines, "\n")
}

func attribute(s string, limit int) string { return `"` + escape.XML(escape.CutLine(s, limit)) + `"` }
