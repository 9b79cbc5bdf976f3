package ci

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/text/escape"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/report/internal/present"
)

const (
	// maxSummary is the size above which GitHub drops a step's whole summary.
	maxSummary = 1 << 20
	// maxOpen is how many failures show their trace unfolded.
	maxOpen = 1
)

// Markdown writes r for a job summary or a comment, in at most 1 MiB.
func Markdown(w io.Writer, r *report.Report) error {
	_, err := io.WriteString(w, markdown(r, maxSummary))
	return err
}

// AppendSummary adds [Markdown] to a GitHub step summary, the file that
// GITHUB_STEP_SUMMARY names, shortened to fit beside what is already there.
func AppendSummary(path string, r *report.Report) (err error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	gap := ""
	if info.Size() > 0 {
		gap = "\n\n"
	}
	room := maxSummary - int(info.Size()) - len(gap)
	text := markdown(r, room)
	if len(text) > room {
		return fmt.Errorf("%s: the step summary is full; write this report from a step of its own", path)
	}
	if _, err := file.WriteString(gap + text); err != nil {
		return errors.Join(err, file.Truncate(info.Size()))
	}
	return nil
}

// markdown writes the verdict, and then as many whole blocks as fit in limit.
func markdown(r *report.Report, limit int) string {
	d := document{report: r, files: filesOf(r)}
	entries := present.Entries(r)
	for i, e := range entries {
		if e.Standing.Fails() || e.Standing == present.Caveat {
			d.failure(e, i < maxOpen)
		}
	}
	d.change(entries)
	d.properties(entries)
	d.findings("Never happened", present.NeverHappened(r))
	d.models()

	mark := marks[present.Proved]
	if len(entries) > 0 && (!present.Passed(r) || entries[0].Standing == present.Caveat) {
		mark = marks[entries[0].Standing]
	}
	var b strings.Builder
	fmt.Fprintf(&b, "## %s %s: %s\n\n%s\n", mark, prose(cmp.Or(r.Policy, r.Tool.Name)), present.Outcome(r), prose(present.Headline(r)))
	const notice = "\n**%s left out to fit; the JSON and HTML reports have everything.**\n"
	room, leftOut := limit-len(notice)-len("1,000,000 sections"), 0
	for _, block := range d.blocks {
		if b.Len()+len(block)+1 > room {
			leftOut++
			continue
		}
		b.WriteString("\n" + block)
	}
	if leftOut > 0 {
		fmt.Fprintf(&b, notice, style.Count(leftOut, "section"))
	}
	return b.String()
}

var marks = map[present.Standing]string{
	present.Error: "💥", present.Violated: "❌", present.Refused: "❌", present.Undecided: "⚠️", present.Caveat: "⚠️",
	present.Proved: "✅", present.Tested: "✅", present.Reached: "✅", present.Remark: "ℹ️",
}

// A document is a list of blocks, each of which may be left out on its own.
type document struct {
	report *report.Report
	files  files
	blocks []string
}

func (d *document) add(paragraphs ...string) {
	paragraphs = slices.DeleteFunc(paragraphs, func(p string) bool { return p == "" })
	for i, p := range paragraphs {
		paragraphs[i] = strings.TrimSuffix(p, "\n") + "\n"
	}
	d.blocks = append(d.blocks, strings.Join(paragraphs, "\n"))
}

func prose(s string) string { return escape.Markdown(escape.Cut(s, maxSentence)) }
func code(s string) string  { return escape.Code(escape.Cut(s, maxSentence)) }

func labelled(label, s string) string {
	if s == "" {
		return ""
	}
	return "**" + label + ":** " + prose(s)
}

func folded(title, body string, open bool) string {
	tag := "<details>"
	if open {
		tag = "<details open>"
	}
	return tag + "<summary>" + escape.XML(escape.Line(escape.Cut(title, maxName))) + "</summary>\n\n" + body + "\n</details>\n"
}

func (d *document) failure(e present.Entry, open bool) {
	if e.Standing == present.Undecided && e.Property != nil {
		return // the table says all that there is to say
	}
	var list strings.Builder
	if e.At != nil {
		list.WriteString(d.item("", e.At, "", e.Details))
	}
	for _, edit := range e.Blame {
		list.WriteString(d.item("**Blame** ", edit.At, edit.Message, edit.Details))
	}
	if e.At == nil {
		for _, detail := range e.Details {
			list.WriteString("- " + prose(detail) + "\n")
		}
	}
	if e.Trace != nil && len(e.Trace.Causes) > 0 {
		cause := e.Trace.Causes[0]
		list.WriteString(d.item("**Cause** ", &cause.Span, cause.Text, nil))
	}
	reproduce := ""
	if command := present.Command(d.report.Tool, d.report.Origin, e); command != "" {
		reproduce = "**Reproduce:** " + code(command)
	}
	d.add(fmt.Sprintf("### %s %s: %s", marks[e.Standing], code(e.ID), e.Label),
		prose(e.Summary), labelled("Promise", e.Promise()), list.String(), reproduce)
	d.trace("Trace of "+e.ID, e, open)
}

func (d *document) trace(title string, e present.Entry, open bool) {
	if e.Trace != nil {
		d.add(folded(title, escape.Fence("text", traceText(e.Trace, maxTrace)), open))
	}
}

// item is one point of a list: a place, what is said of it, and its source line.
func (d *document) item(label string, at *model.Span, message string, details []string) string {
	var words []string
	if at != nil {
		words = append(words, code(d.files.where(*at)))
		if line := strings.TrimSpace(d.files.line(*at)); line != "" {
			details = append([]string{line}, details...)
		}
	}
	if message != "" {
		words = append(words, prose(message))
	}
	text := "- " + label + strings.Join(words, ": ") + "\n"
	for _, detail := range details {
		text += "  - " + code(detail) + "\n"
	}
	return text
}

func (d *document) findings(heading string, findings []report.Finding) {
	if len(findings) == 0 {
		return
	}
	var list strings.Builder
	for _, finding := range findings {
		list.WriteString(d.item("", finding.At, finding.Message, finding.Details))
	}
	d.add("### "+heading, list.String())
}

func (d *document) change(entries []present.Entry) {
	c := d.report.Change
	if c == nil {
		return
	}
	d.findings("Changed from "+code(c.Base), c.Edits)
	d.findings("Accepted weakenings", c.Accepted)
	for _, e := range entries {
		if e.Standing == present.Differs {
			d.add("### "+code(e.Model)+" "+e.Label, prose(e.Summary))
			d.trace("Trace of the difference", e, c.Allowed)
		}
	}
	if len(c.Fixed) > 0 {
		var list strings.Builder
		for _, name := range c.Fixed {
			list.WriteString("- " + code(name) + "\n")
		}
		d.add("### Fixed", list.String())
	}
}

func (d *document) properties(entries []present.Entry) {
	var rows strings.Builder
	for _, e := range entries {
		if e.Property == nil {
			continue
		}
		label, remarks := e.Label, append([]string{e.Promise()}, e.Details...)
		if e.Standing == present.Remark {
			label = "not promised: " + label
		}
		if e.Trace == nil && e.Summary != "" {
			label += ". " + prose(e.Summary)
		}
		fmt.Fprintf(&rows, "| %s | %s | %s | %s |\n", marks[e.Standing],
			escape.CodeCell(escape.Cut(e.ID, maxName)), label, prose(strings.Join(remarks, " ")))
	}
	if rows.Len() > 0 {
		d.add("### Properties", "| | Property | Verdict | Promise |\n|---|---|---|---|\n"+rows.String())
	}
	for _, e := range entries {
		if e.Standing == present.Remark {
			d.trace("Not promised: "+e.ID, e, false)
		}
	}
}

func (d *document) models() {
	var list strings.Builder
	for _, m := range d.report.Models {
		fmt.Fprintf(&list, "- %s: %s\n", code(m.Name), prose(present.Extent(m)))
		for _, a := range m.Assumptions {
			list.WriteString("  - assumes " + code(a.Name+" = "+a.Value))
			if a.Meaning != "" {
				list.WriteString(": " + prose(a.Meaning))
			}
			list.WriteString("\n")
		}
		for _, spread := range m.Spread {
			fmt.Fprintf(&list, "  - %s took %s\n", code(spread.Field), style.Count(spread.Values, "value"))
		}
	}
	if list.Len() > 0 {
		d.add("### What was searched", list.String())
	}
}
