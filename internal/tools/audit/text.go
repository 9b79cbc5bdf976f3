package audit

import (
	"cmp"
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
	if title := verdicts[r.Verdict].title; r.caveat() != "" { // not wrapped, so that a search of a job's log finds it
		page.Line(style.Warn.Of(title), style.Plain.Of(": "+r.conclusion()))
	} else {
		page.Paragraph(verdicts[r.Verdict].tone.Of(title), style.Plain.Of(": "+r.conclusion()))
	}
	return page.Flush(w)
}

func (r *Report) conclusion() string {
	if r.Verdict == Error {
		return "the audit itself failed."
	}
	conclusion := cmp.Or(r.conclusions[r.Verdict], "the audit did not get to the end of every log.")
	if caveat := r.caveat(); caveat != "" {
		return strings.TrimSuffix(conclusion, ".") + ", but " + caveat + "."
	}
	return conclusion
}

// caveat says why a legal verdict shows less than it seems to, or is empty.
func (r *Report) caveat() string {
	if r.Verdict != Legal {
		return ""
	}
	empty, noted := 0, 0
	for _, f := range r.Sessions {
		if f.Empty {
			empty++
		} else if len(f.Notes) > 0 {
			noted++
		}
	}
	var clauses []string
	if empty > 0 {
		clauses = append(clauses, "nothing was observed in "+style.Count(empty, "session"))
	}
	if noted > 0 {
		clauses = append(clauses, "see the notes on "+style.Count(noted, "session"))
	}
	return strings.Join(clauses, "; ")
}

func (f *Finding) headline() style.Text {
	tone := verdicts[f.Verdict].tone
	if f.isEmptyPass() {
		tone = style.Warn
	}
	return style.Join(style.Bold.Of(f.place()+": "), tone.Of(f.Verdict.words()), style.Plain.Of(": "+f.summary()))
}

func (v Verdict) words() string { return strings.Replace(v.String(), "-", " the ", 1) }

// place names the finding's call, or else its session.
func (f *Finding) place() string {
	switch {
	case f.Call != nil:
		return f.File + ":" + strconv.Itoa(f.Call.Line)
	case f.Line > 0:
		return f.File + ":" + strconv.Itoa(f.Line)
	}
	return f.File
}

func (f *Finding) summary() string {
	if f.Verdict != Legal {
		return f.Reason
	}
	text := style.Count(f.Calls, "call") + " on " + style.Count(f.Threads, "thread")
	if f.NeverReturned > 0 {
		text += fmt.Sprintf(", of which %s never returned", style.Number(f.NeverReturned))
	}
	return text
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
	var rows [][]style.Text
	threads := shortThreads(calls)
	for _, c := range calls {
		mark, tone, remark := "  ", style.Plain, ""
		switch {
		case c.Line == f.Call.Line:
			mark, tone = "> ", style.Bold
		case c.ReturnLine == 0:
			remark = " (never returned)"
		case c.Overlaps:
			remark = " (overlaps)"
		}
		lines := strconv.Itoa(c.Line) + "-"
		if c.ReturnLine > 0 {
			lines += strconv.Itoa(c.ReturnLine)
		}
		rows = append(rows, []style.Text{
			style.Join(tone.Of(mark), style.Dim.Of(lines)),
			style.Dim.Of(threads[c.Thread]),
			style.Join(tone.Of(escape.Cut(c.Text, callWidth)), style.Dim.Of(remark)),
		})
	}
	for _, row := range style.Align(rows) {
		page.Hang(style.Join(row[0], row[1]), row[2])
	}
}

// shortThreads cuts the middle out of the calls' long thread names, since threads tend to differ at the
// end. If two would still read alike, it cuts less.
func shortThreads(calls []Call) map[string]string {
	for width := threadWidth; ; width *= 2 {
		short, distinct := map[string]string{}, map[string]bool{}
		for _, c := range calls {
			name := c.Thread
			if letters := []rune(name); len(letters) > width {
				name = string(letters[:width/2-1]) + "…" + string(letters[len(letters)-width/2:])
			}
			short[c.Thread], distinct[name] = name, true
		}
		if len(distinct) == len(short) || width > maxThreadText/2 {
			return short
		}
	}
}
