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
// What is not promised passes, with its trace as output.
func JUnit(w io.Writer, r *report.Report) error {
	f, entries := filesOf(r), present.Entries(r)
	var body strings.Builder
	tests, counts := 0, map[string]int{}
	add := func(e present.Entry, place, text string) {
		element := cmp.Or(junitElements[e.Standing], "system-out")
		tests++
		counts[element]++
		body.WriteString(junitCase(e, element, place, clip(text, max(junitText/(len(entries)+3), 2*maxName))))
	}
	for _, e := range entries {
		place := ""
		if at, ok := f.best(places(e)...); ok {
			place = fmt.Sprintf(` file=%s line="%d"`, attribute(f.paths[at.File], maxSentence), at.Line)
		}
		add(e, place, f.explain(e))
	}
	if r.Change != nil {
		add(present.Entry{Topic: "change", ID: "edits"}, "", describeChange(f, r.Change))
	}
	search := []string{present.Tally(r)}
	for _, m := range r.Models {
		search = append(search, describeModel(m))
	}
	for _, finding := range present.NeverHappened(r) {
		search = append(search, escape.Line("Never happened: "+f.locate(finding)))
	}
	// Jenkins rejects a report without cases, and GitLab shows no output but theirs.
	add(present.Entry{Topic: "search", ID: "extent and assumptions"}, "", strings.Join(search, "\n"))

	attributes := fmt.Sprintf(`name=%s tests="%d" failures="%d" errors="%d" skipped="0" time="%.3f"`,
		attribute(cmp.Or(r.Policy, r.Tool.Name), maxName), tests, counts["failure"], counts["error"], r.Elapsed.Seconds())
	_, err := fmt.Fprintf(w, junitFile, attributes, &body)
	return err
}

// junitElements has the element for each standing that is no pass.
var junitElements = map[present.Standing]string{
	present.Violated: "failure", present.Refused: "failure", present.Undecided: "error", present.Error: "error",
}

// junitCase returns the case of e, with text inside an element. place is attributes or nothing.
func junitCase(e present.Entry, element, place, text string) string {
	class, result := cmp.Or(e.Model, e.Topic, "change"), ""
	if e.Standing == present.Remark {
		class += ".not-promised"
	} else if element != "system-out" {
		result = fmt.Sprintf(" type=%q message=%s", e.Standing, attribute(e.Lead(), maxSentence))
	}
	// GitLab reads "[[ATTACHMENT|path]]" in a case's output as a file to link.
	text = escape.XML(strings.ReplaceAll(text, "[[ATTACHMENT|", `[\[ATTACHMENT|`))
	start := fmt.Sprintf(`<testcase classname=%s name=%s time="0"%s>`, attribute(class, maxName), attribute(e.ID, maxSentence), place)
	return fmt.Sprintf("    %s\n      <%s%s>%s</%[2]s>\n    </testcase>\n", start, element, result, text)
}

func attribute(s string, limit int) string { return `"` + escape.XML(escape.CutLine(s, limit)) + `"` }
