// Package ci writes a report in the formats that CI services read: JUnit XML,
// SARIF, GitHub workflow commands and Markdown.
//
// Each points at the line of the user's own file that is most to blame, by its
// path from the root of the git repository. Each stays within the limits of the
// services that read it, and says what it left out to do so.
package ci

import (
	"fmt"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/text/escape"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/report/internal/present"
	"github.com/latebrake-tools/modelcheck/traces"
	"github.com/latebrake-tools/modelcheck/traces/text"
)

const (
	maxName     = 200      // bytes of a name or a title
	maxSentence = 1000     // bytes of a summary, a promise or a source line
	maxTrace    = 48 << 10 // bytes of one trace as text
)

// explain writes an entry in plain text: first the point, then the trace.
func (f files) explain(e present.Entry) string {
	lines := append([]string{e.Lead()}, e.Details...)
	for _, edit := range e.Blame {
		lines = append(lines, "Blame: "+f.locate(edit))
	}
	text := escape.Lines(lines, maxSentence)
	if e.Trace != nil {
		text += "\n\n" + traceText(e.Trace, maxTrace) + "\n"
	}
	if e.Command != "" && e.Standing.Fails() {
		text += "\nReproduce: " + escape.Line(e.Command)
	}
	return strings.TrimSpace(text)
}

// locate returns a finding's message behind its place.
func (f files) locate(finding report.Finding) string {
	if finding.At == nil {
		return finding.Message
	}
	return f.where(*finding.At) + ": " + finding.Message
}

func traceText(t *traces.Trace, limit int) string {
	return clip(strings.TrimRight(text.String(t), "\n"), limit)
}

// clip fits s into limit bytes by leaving out lines from its middle.
func clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	const notice = "… %s left out; the JSON report has everything …"
	room := limit - len(notice) - len("1,000,000,000 lines\n")
	lines := strings.Split(s, "\n")
	last := len(lines) - 1
	// Counted from the back, so that the first line is the first to be kept.
	kept := style.KeepEnds(len(lines), len(lines), room, func(i int) int {
		lines[last-i] = escape.Cut(lines[last-i], limit/4)
		return len(lines[last-i]) + 1
	})
	if kept.Gap() > 0 {
		lines = slices.Replace(lines, len(lines)-kept.Tail, len(lines)-kept.Head, fmt.Sprintf(notice, style.Count(kept.Gap(), "line")))
	}
	return strings.Join(lines, "\n")
}

// describeChange tells what a change does, in plain text.
func describeChange(f files, c *report.Change) string {
	lines := []string{"Compared with " + c.Base + ": " + c.Summary}
	add := func(heading string, findings []report.Finding) {
		for _, finding := range findings {
			lines = append(lines, heading+f.locate(finding))
			for _, detail := range finding.Details {
				lines = append(lines, "  "+detail)
			}
		}
	}
	add("Edit: ", c.Edits)
	add("Accepted: ", c.Accepted)
	if len(c.Fixed) > 0 {
		lines = append(lines, "Fixed: "+strings.Join(c.Fixed, ", "))
	}
	return escape.JoinEach(lines, "\n", escape.Line)
}

// describeModel tells how far a model was searched and what that assumed.
func describeModel(m report.Model) string {
	lines := []string{m.Name + ": " + present.Extent(m)}
	for _, a := range m.Assumptions {
		lines = append(lines, withDetail("Assumes "+a.Name+" = "+a.Value, a.Meaning))
	}
	return escape.JoinEach(lines, "\n", escape.Line)
}

// withDetail returns "text: detail", or only text if there is no detail.
func withDetail(text, detail string) string {
	if detail == "" {
		return text
	}
	return text + ": " + detail
}

// unused returns what never happened in the user's own files.
func (f files) unused(r *report.Report) []report.Finding {
	return slices.DeleteFunc(present.NeverHappened(r), func(finding report.Finding) bool { return !f.owns(finding.At) })
}
