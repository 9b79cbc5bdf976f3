package ci

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/text/escape"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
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
	d := document{files: filesOf(r), lockstep: r.Lockstep != nil}
	entries := present.Entries(r)
	for i, e := range entries {
		if e.Standing.Alarms() {
			d.failure(e, i < maxOpen)
		}
	}
	d.change(present.ChangeOf(r), entries)
	d.properties(entries)
	var coverage []string
	for _, line := range present.CoverageOf(r) {
		if line.Label == present.Covered { // the others are caveats
			coverage = append(coverage, "- "+prose(line.Text))
		}
	}
	d.section(present.Covered, coverage)
	d.section("Never happened", d.items("", present.NeverHappened(r)...))
	d.models(r.Models)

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
	present.Proved: "✅", present.Tested: "✅", present.Reached: "✅", present.Remark: "ℹ️", present.Excused: "➖",
}

// A document is a list of blocks, each of which may be left out on its own.
type document struct {
	files    files
	lockstep bool
	blocks   []string
}

func (d *document) add(paragraphs ...string) {
	var kept []string
	for _, p := range paragraphs {
		if p != "" {
			kept = append(kept, strings.TrimSuffix(p, "\n")+"\n")
		}
	}
	d.blocks = append(d.blocks, strings.Join(kept, "\n"))
}

// section adds a heading with the lines of a list or a table, if there are any.
func (d *document) section(heading string, lines []string) {
	if len(lines) > 0 {
		d.add("### "+heading, strings.Join(lines, "\n"))
	}
}

func prose(s string) string { return escape.Markdown(escape.Cut(s, maxSentence)) }
func code(s string) string  { return escape.Code(escape.Cut(s, maxSentence)) }

func (d *document) failure(e present.Entry, open bool) {
	if e.Standing == present.Undecided && e.Property != nil {
		return // the table says all that there is to say
	}
	list := d.items("**Blame** ", e.Blame...)
	if e.At != nil {
		list = append(d.items("", report.Finding{At: e.At, Details: e.Details}), list...)
	} else {
		for _, detail := range e.Details {
			list = append(list, "- "+prose(detail))
		}
	}
	if e.Trace != nil && len(e.Trace.Causes) > 0 {
		cause := e.Trace.Causes[0]
		list = append(list, d.items("**Cause** ", report.Finding{At: &cause.Span, Message: cause.Text})...)
	}
	var promise, advice, reproduce string
	if e.Trace != nil && e.Trace.Advice != nil {
		advice = prose(e.Trace.Advice.Text) + "\n\n" + escape.Fence("toml", escape.Lines(e.Trace.Advice.Lines, maxSentence))
	}
	if e.Promise != "" {
		promise = "**Promise:** " + prose(e.Promise)
	}
	if e.Command != "" {
		reproduce = "**Reproduce:** " + code(e.Command)
	}
	d.add(fmt.Sprintf("### %s %s: %s", marks[e.Standing], code(e.ID), e.Label), prose(e.Summary), promise, strings.Join(list, "\n"), advice, reproduce)
	d.trace("Trace of "+e.ID, e, open)
}

// trace adds the entry's trace, folded under a title.
func (d *document) trace(title string, e present.Entry, open bool) {
	tag := "<details>"
	if open {
		tag = "<details open>"
	}
	if e.Trace != nil {
		summary := "<summary>" + escape.XML(escape.CutLine(title, maxName)) + "</summary>"
		d.add(tag+summary, escape.Fence("text", traceText(e.Trace, maxTrace)), "</details>")
	}
}

// items returns the lines of a list: for each finding its place, what is said of it, and its source line.
func (d *document) items(label string, findings ...report.Finding) (lines []string) {
	for _, f := range findings {
		var words []string
		if f.At != nil {
			words = append(words, code(d.files.where(*f.At)))
			if line := strings.TrimSpace(d.files.line(*f.At)); line != "" {
				f.Details = append([]string{line}, f.Details...)
			}
		}
		if f.Message != "" {
			words = append(words, prose(f.Message))
		}
		lines = append(lines, "- "+label+strings.Join(words, ": "))
		for _, detail := range f.Details {
			lines = append(lines, "  - "+code(detail))
		}
	}
	return lines
}

func (d *document) change(c *report.Change, entries []present.Entry) {
	d.section("Changed from "+code(c.Base), d.items("", c.Edits...))
	d.section("Accepted weakenings", d.items("", c.Accepted...))
	for _, e := range entries {
		if e.Standing == present.Differs {
			d.add("### "+code(e.Model)+" "+e.Label, prose(e.Summary))
			d.trace("Trace of the difference", e, c.Allowed)
		}
	}
	var fixed []string
	for _, name := range c.Fixed {
		fixed = append(fixed, "- "+code(name))
	}
	d.section("Fixed", fixed)
}

func (d *document) properties(entries []present.Entry) {
	var rows []string
	for _, e := range entries {
		if e.Property == nil {
			continue
		}
		label, remarks := e.Label, append([]string{e.Promise}, e.Details...)
		if d.lockstep {
			remarks = remarks[:1] // the rest has a section
		}
		if e.Standing == present.Remark {
			label = "not promised: " + label
		}
		if e.Trace == nil && e.Summary != "" {
			label += ". " + prose(e.Summary)
		}
		name := escape.CodeCell(escape.Cut(e.ID, maxName))
		rows = append(rows, fmt.Sprintf("| %s | %s | %s | %s |", marks[e.Standing], name, label, prose(strings.Join(remarks, " "))))
	}
	if len(rows) > 0 {
		d.section("Properties", append([]string{"| | Property | Verdict | Promise |", "|---|---|---|---|"}, rows...))
	}
	for _, e := range entries {
		if e.Standing == present.Remark {
			d.trace("Not promised: "+e.ID, e, false)
		} else if e.Standing == present.Excused {
			d.trace("Excused: "+e.ID, e, false)
		}
	}
}

func (d *document) models(models []report.Model) {
	var list []string
	for _, m := range models {
		list = append(list, "- "+code(m.Name)+": "+prose(present.Extent(m)))
		for _, a := range m.Assumptions {
			list = append(list, withDetail("  - assumes "+code(a.Name+" = "+a.Value), prose(a.Meaning)))
		}
		for _, spread := range m.Spread {
			list = append(list, "  - "+code(spread.Field)+" took "+style.Count(spread.Values, "value"))
		}
	}
	d.section("What was searched", list)
}
