package ci

import (
	"bytes"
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

// JUnit writes r as JUnit XML, with a case for each property.
//
// A violation, a refused weakening or a strict run's caveat is a failure. An
// undecided property or a fault in the model or the input is an error, never a
// skip, which services count as a pass.
// What is not promised passes, with its trace as output.
func JUnit(w io.Writer, r *report.Report) error {
	f, entries := filesOf(r), present.Entries(r)
	textLimit := max(junitText/(len(entries)+3), 2*maxName)
	var cases []junitCase
	for _, e := range entries {
		cases = append(cases, junitCaseOf(r, f, e))
	}
	if r.Change != nil {
		cases = append(cases, junitCase{class: "change", name: "edits", text: describeChange(f, r.Change)})
	}
	// Jenkins rejects a report without cases, and GitLab shows no output but theirs.
	cases = append(cases, junitCase{class: "search", name: "extent and assumptions", text: describeSearch(r, f)})

	var body bytes.Buffer
	counts := map[string]int{}
	for _, c := range cases {
		counts[c.result]++
		c.write(&body, textLimit)
	}
	attributes := fmt.Sprintf(`name=%s tests="%d" failures="%d" errors="%d" skipped="0" time="%.3f"`,
		attribute(cmp.Or(r.Policy, r.Tool.Name), maxName), len(cases), counts["failure"], counts["error"], r.Elapsed.Seconds())
	_, err := fmt.Fprintf(w, `<?xml version="1.0" encoding="UTF-8"?>
<testsuites %[1]s>
  <testsuite %[1]s>
%[2]s  </testsuite>
</testsuites>
`, attributes, &body)
	return err
}

type junitCase struct {
	class, name   string
	file          string
	line          int
	result        string // "failure", "error" or nothing
	kind, message string
	text          string
}

func junitCaseOf(r *report.Report, f files, e present.Entry) junitCase {
	c := junitCase{
		class: cmp.Or(e.Model, e.Topic, "change"), name: e.ID,
		kind: string(e.Standing), message: e.Lead(), text: explain(r, f, e),
	}
	switch e.Standing {
	case present.Violated, present.Refused:
		c.result = "failure"
	case present.Undecided, present.Error:
		c.result = "error"
	case present.Remark:
		c.class += ".not-promised"
	}
	if at, ok := f.best(places(e)...); ok {
		c.file, c.line = f.paths[at.File], at.Line
	}
	return c
}

func (c junitCase) write(w *bytes.Buffer, textLimit int) {
	fmt.Fprintf(w, `    <testcase classname=%s name=%s time="0"`, attribute(c.class, maxName), attribute(c.name, maxSentence))
	if c.file != "" {
		fmt.Fprintf(w, ` file=%s line="%d"`, attribute(c.file, maxSentence), c.line)
	}
	// GitLab reads "[[ATTACHMENT|path]]" in a case's output as a file to link.
	text := escape.XML(strings.ReplaceAll(clip(c.text, textLimit), "[[ATTACHMENT|", `[\[ATTACHMENT|`))
	if c.result == "" {
		fmt.Fprintf(w, ">\n      <system-out>%s</system-out>\n", text)
	} else {
		fmt.Fprintf(w, ">\n      <%[1]s type=%q message=%s>%s</%[1]s>\n", c.result, c.kind, attribute(c.message, maxSentence), text)
	}
	w.WriteString("    </testcase>\n")
}

func attribute(s string, limit int) string {
	return `"` + escape.XML(escape.Line(escape.Cut(s, limit))) + `"`
}

func describeSearch(r *report.Report, f files) string {
	lines := []string{present.Tally(r)}
	for _, m := range r.Models {
		lines = append(lines, describeModel(m))
	}
	for _, finding := range present.NeverHappened(r) {
		lines = append(lines, escape.Line("Never happened: "+f.locate(finding)))
	}
	return strings.Join(lines, "\n")
}
