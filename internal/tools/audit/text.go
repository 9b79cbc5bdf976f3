package audit

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/text/escape"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
)

// The most characters that the text gives to a thread's name and to a call.
const (
	threadWidth = 24
	callWidth   = 400
)

// WriteText writes the report for people: each session's finding, then the verdict.
func (r *Report) WriteText(w io.Writer, s style.Style) error {
	page := style.NewPage(s)
	for _, f := range r.Sessions {
		f.write(page)
	}
	page.Gap()
	page.Paragraph(r.conclusion())
	return page.Flush(w)
}

func (r *Report) conclusion() style.Text {
	word, text := style.Warn.Of("Not decided"), "the audit did not get to the end of every log."
	switch r.Verdict {
	case Legal:
		word, text = style.Good.Of("Legal"), r.conclusions[Legal]
	case Illegal:
		word, text = style.Bad.Of("Illegal"), r.conclusions[Illegal]
	case Outside:
		word, text = style.Warn.Of("Outside the assumptions"), r.conclusions[Outside]
	case Error:
		word, text = style.Bad.Of("Error"), "the audit itself failed."
	}
	return style.Join(word, style.Plain.Of(": "+text))
}

func (f *Finding) headline() style.Text {
	place, tone, text := f.File, style.Warn, f.Reason
	switch {
	case f.Call != nil:
		place += ":" + strconv.Itoa(f.Call.Line)
	case f.Line > 0:
		place += ":" + strconv.Itoa(f.Line)
	}
	switch f.Verdict {
	case Legal:
		tone, text = style.Good, style.Count(f.Calls, "call")+" on "+style.Count(f.Threads, "thread")
		if f.NeverReturned > 0 {
			text += fmt.Sprintf(", of which %s never returned", style.Number(f.NeverReturned))
		}
	case Illegal, Error:
		tone = style.Bad
	}
	verdict := strings.Replace(f.Verdict.String(), "-", " the ", 1)
	return style.Join(style.Bold.Of(place+": "), tone.Of(verdict), style.Plain.Of(": "+text))
}

func (f *Finding) write(page style.Page) {
	page.Line(f.headline())
	body := page.Indent(2)
	if f.Call != nil {
		page.Gap()
		f.writeCalls(page)
		page.Gap()
	}
	for _, d := range f.Differences {
		body.Paragraph(style.Bad.Of(d.sentence()))
	}
	for _, reason := range f.Because {
		body.Paragraph(style.Dim.Of(reason.Place+": "), style.Plain.Of(reason.Text))
	}
	for _, note := range f.Notes {
		body.Paragraph(style.Plain.Of(note))
	}
	if f.Assume != "" {
		body.Paragraph(style.Plain.Of("To cover it, run both check and audit with "), style.Accent.Of("--assume "+f.Assume))
	}
	if f.Call != nil {
		page.Gap()
	}
}

func (d Difference) sentence() string {
	return fmt.Sprintf("%s is %s, expected %s", d.Field, d.Logged, strings.Join(d.Expected, " or "))
}

// writeCalls lists the finding's call among its neighbours, each with the lines of its two records.
func (f *Finding) writeCalls(page style.Page) {
	calls := append(slices.Clone(f.Context), *f.Call)
	slices.SortFunc(calls, func(a, b Call) int { return a.Line - b.Line })
	lines, threads := make([]style.Text, len(calls)), make([]style.Text, len(calls))
	var linesWidth, threadsWidth int
	for i, c := range calls {
		lines[i] = style.Dim.Sprintf("%d-%d", c.Line, c.ReturnLine)
		if c.ReturnLine == 0 {
			lines[i] = style.Dim.Sprintf("%d-", c.Line)
		}
		threads[i] = style.Dim.Of(escape.Cut(c.Thread, threadWidth))
		linesWidth, threadsWidth = max(linesWidth, lines[i].Width()+2), max(threadsWidth, threads[i].Width()+2)
	}
	for i, c := range calls {
		mark, tone, remark := "  ", style.Plain, ""
		switch {
		case c.Line == f.Call.Line:
			mark, tone = "> ", style.Bold
		case c.ReturnLine == 0:
			remark = " (never returned)"
		case c.Overlaps:
			remark = " (overlaps)"
		}
		lead := style.Join(tone.Of(mark), lines[i].Pad(linesWidth), threads[i].Pad(threadsWidth))
		page.Hang(lead, tone.Of(escape.Cut(c.Text, callWidth)), style.Dim.Of(remark))
	}
}
