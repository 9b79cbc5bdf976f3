package conform

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/text/escape"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/invariants"
)

// WriteText writes the report for people: the mismatches, each rule's result, and the verdict.
func (r *Report) WriteText(w io.Writer, s style.Style) error {
	page := style.NewPage(s)
	for _, m := range r.Mismatches {
		m.write(page)
		page.Gap()
	}
	var rows [][]style.Text
	for _, result := range r.Rules {
		rows = append(rows, result.row())
	}
	for _, row := range style.Align(rows) {
		page.Indent(2).Line(row...)
	}
	page.Gap()
	page.Paragraph(style.Plain.Of(r.Scope))
	page.Gap()
	page.Paragraph(r.conclusion())
	return page.Flush(w)
}

func (r RuleResult) row() []style.Text {
	status, detail := style.Good.Of("matches"), style.Count(r.Calls, "call")
	switch {
	case r.Untested != "":
		status, detail = style.Warn.Of("untested"), r.Untested
	case r.Mismatches > 0:
		status, detail = style.Bad.Of("MISMATCH"), style.Number(r.Mismatches)+" of "+detail
	case r.Cycles > 0:
		detail += fmt.Sprintf(", with %s repeated %d times", style.Count(r.Cycles, "cycle"), rounds)
	}
	return []style.Text{status, style.Plain.Of(r.Name), style.Plain.Of(detail)}
}

func (r *Report) conclusion() style.Text {
	calls, mismatches := r.Totals()
	tested := len(slices.DeleteFunc(slices.Clone(r.Rules), func(r RuleResult) bool { return r.Calls == 0 }))
	word, text := style.Good.Of("Conforms"), fmt.Sprintf("no difference from policy %s in %s, on %d of %d rules.",
		r.Policy, style.Count(calls, "call"), tested, len(r.Rules))
	switch {
	case mismatches > 0:
		word, text = style.Bad.Of("Does not conform"), fmt.Sprintf("the answer differs from policy %s in %s.", r.Policy, style.Count(mismatches, "call"))
		if int64(len(r.Mismatches)) < mismatches {
			text += fmt.Sprintf(" Shown are up to %d a rule, and none that directly follows another.", mostMismatches)
		}
		if r.Stopped != "" {
			text += " The run ended early, so there may be more."
		}
	case r.Verdict != invariants.Tested:
		word, text = style.Warn.Of("Not decided"), fmt.Sprintf("the run ended early, after %s.", style.Count(calls, "call"))
	}
	return style.Join(word, style.Plain.Of(": "+text))
}

func (m Mismatch) write(page style.Page) {
	place, note := "", ""
	if m.File != "" {
		place = fmt.Sprintf("%s:%d: ", m.File, m.Line)
	}
	if m.ShrunkFrom > 0 {
		note = fmt.Sprintf(" (shrunk from %d calls to %d)", m.ShrunkFrom, len(m.Calls))
	}
	page.Line(style.Bold.Of(place), style.Bad.Sprintf("%s.%s does not match", m.Rule, m.Op), style.Dim.Of(note))
	page.Gap()
	body := page.Indent(2)
	m.writeCalls(body)
	page.Gap()
	rows := [][]style.Text{{style.Dim.Of("output"), style.Dim.Of("want"), style.Dim.Of("got")}}
	for _, d := range m.Differences {
		rows = append(rows, []style.Text{style.Plain.Of(d.Field), style.Good.Of(bare(d.Want)), style.Bad.Of(bare(d.Got))})
	}
	for _, row := range style.Align(rows) {
		body.Line(row...)
	}
	page.Gap()
	if m.Flaky {
		body.Paragraph(style.Warn.Of(`The driver answered otherwise when it was asked again: "new" may not reset all of its state.`))
	}
	if m.Repeat != "" {
		body.Line(style.Plain.Of("Repeat with: "), style.Accent.Of(m.Repeat))
	}
}

// writeCalls numbers the calls by their lines, or else from 1, and writes a run of equal calls once.
func (m Mismatch) writeCalls(page style.Page) {
	width := len(strconv.Itoa(max(m.Line, len(m.Calls))))
	for i := 0; i < len(m.Calls); i++ {
		c, number, times := m.Calls[i], m.Calls[i].Line, 1
		if number == 0 {
			number = i + 1
		}
		// The last call is the mismatch, and always has its own line.
		for ; i+2 < len(m.Calls) && m.Calls[i+1].op == c.op && slices.Equal(m.Calls[i+1].inputs, c.inputs); i++ {
			times++
		}
		words := []style.Text{style.Bold.Of(c.op)}
		if len(c.inputs) > 0 {
			words = append(words, style.Plain.Of(" "+strings.Join(c.inputs, " ")))
		}
		if times > 1 {
			words = append(words, style.Dim.Sprintf(" (%d times)", times))
		}
		page.Hang(style.Dim.Sprintf("%*d  ", width, number), words...)
		if i == 0 && m.Omitted > 0 {
			page.Line(style.Space(width+2), style.Dim.Sprintf("... %s left out", style.Count(m.Omitted, "call")))
		}
	}
}

// bare returns a JSON value without the quotes of a string, unless they show something.
func bare(value []byte) string {
	text := string(value)
	if inner := strings.Trim(text, `"`); inner != "" && !strings.Contains(inner, " ") {
		text = inner
	}
	return escape.Cut(text, 60)
}
