package ci

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/text/escape"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/report/internal/present"
)

// junitText is the room for the texts of all cases. Escaping can make it six
// times as long, and GitLab refuses a file of 30 MB.
const junitText = 4 << 20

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
// What is not promised passes, with its trace as output. An excused promise is
// skipped, so that it neither fails nor counts as passed.
func JUnit(w io.Writer, r *report.Report) error {
	f, entries := filesOf(r), present.Entries(r)
	textLimit := max(junitText/(len(entries)+3), 2*maxName)
	var cases []string
	counts := map[string]int{}
	for _, e := range entries {
		place := ""
		if at, ok := f.best(places(e)...); ok {
			place = fmt.Sprintf(` file=%s line="%d"`, attribute(f.paths[at.File], maxSentence), at.Line)
		}
		counts[junitResults[e.Standing]]++
		cases = append(cases, junitCase(e, place, clip(f.explain(e), textLimit)))
	}
	if r.Change != nil {
		cases = append(cases, junitCase(present.Entry{Topic: "change", ID: "edits"}, "", clip(describeChange(f, r.Change), textLimit)))
	}
	// Jenkins rejects a report without cases, and GitLab shows no output but theirs.
	cases = append(cases, junitCase(present.Entry{Topic: "search", ID: "extent and assumptions"}, "", clip(describeSearch(f, r), textLimit)))

	attributes := fmt.Sprintf(`name=%s tests="%d" failures="%d" errors="%d" skipped="%d" time="%.3f"`,
		attribute(cmp.Or(r.Policy, r.Tool.Name), maxName), len(cases), counts["failure"], counts["error"], counts["skipped"], r.Elapsed.Seconds())
	_, err := fmt.Fprintf(w, junitFile, attributes, strings.Join(cases, ""))
	return err
}

// junitResults has the element for each standing that is no pass.
var junitResults = map[present.Standing]string{
	present.Violated: "failure", present.Refused: "failure", present.Undecided: "error", present.Error: "error",
	present.Excused: "skipped",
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
	if e.Standing == present.Excused {
		body = fmt.Sprintf("<skipped message=%s/>\n      %s", attribute(e.Title()+". "+e.Details[0], maxSentence), body)
	} else if result := junitResults[e.Standing]; result != "" {
		body = fmt.Sprintf("<%[1]s type=%q message=%s>%s</%[1]s>", result, e.Standing, attribute(e.Lead(), maxSentence), text)
	}
	start := fmt.Sprintf(`<testcase classname=%s name=%s time="0"%s>`, attribute(class, maxName), attribute(e.ID, maxSentence), place)
	return "    " + start + "\n      " + body + "\n    </testcase>\n"
}

func describeSearch(f files, r *report.Report) string {
	lines := []string{present.Tally(r)}
	for _, m := range r.Models {
		lines = append(lines, describeModel(m))
	}
	for _, finding := range present.NeverHappened(r) {
		lines = append(lines, escape.Line("Never happened: "+f.locate(finding)))
	}
	return strings.Join(lines, "\n")
}

func attribute(s string, limit int) string { return `"` + escape.XML(escape.CutLine(s, limit)) + `"` }
