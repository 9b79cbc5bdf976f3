package mutate

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/traces/text"
)

var tones = map[Status]style.Tone{
	Killed: style.Good, Equivalent: style.Dim, Invalid: style.Dim, Waived: style.Warn, Undecided: style.Warn, Survived: style.Bad, Error: style.Bad,
}

var headings = map[invariants.Verdict]style.Text{
	invariants.Proved: style.Good.Of("no survivor: "), invariants.Violated: style.Bad.Of("survived: "),
	invariants.Undecided: style.Warn.Of("undecided: "), invariants.Error: style.Bad.Of("error: "),
}

// WriteText writes a line for each mutant, and then what needs a reader.
func (r *Report) WriteText(w io.Writer, s style.Style) error {
	page := style.NewPage(s)
	for _, m := range r.Mutants {
		page.Hang(tones[m.Status].Of(string(m.Status)).Pad(12), style.Plain.Of(m.Name), style.Dim.Of(m.detail()))
	}
	for _, m := range r.Mutants {
		if m.Status == Survived {
			m.explain(page, r.advice)
		}
	}
	for _, unused := range r.UnusedWaivers {
		page.Gap()
		page.Paragraph(style.Place(unused.At), style.Plain.Sprintf(": the waiver of %q is not needed: %s", unused.Mutant, unused.Reason))
	}
	if len(r.Idle) > 0 {
		page.Gap()
		page.Hang(style.Warn.Of("Kills nothing: "), style.Plain.Of(strings.Join(r.Idle, ", ")))
	}
	page.Gap()
	page.Hang(headings[r.Verdict()], style.Bold.Of(r.summary()))
	return page.Flush(w)
}

func (m Result) detail() string {
	switch {
	case m.Status == Killed && m.Steps == nil:
		return " (" + m.Property + " is out of reach)"
	case m.Status == Killed:
		return " (" + m.Property + ", " + style.Count(*m.Steps, "step") + ")"
	case m.Reason != "":
		return " (" + m.Reason + ")"
	}
	return ""
}

func (m Result) explain(page style.Page, advice string) {
	page.Gap()
	page.Paragraph(style.Place(m.At), style.Plain.Of(": "), style.Bad.Of("survivor "), style.Bold.Of(m.Name))
	body := page.Indent(2)
	body.Hang(style.Dim.Of("Edit     "), style.Plain.Of(m.key+" = "+m.Value))
	body.Hang(style.Dim.Of("Differs  "), style.Plain.Of(m.Trace.Summary))
	if len(m.Trace.Steps) > 0 {
		body.Hang(style.Dim.Of("Events   "), style.Accent.Of(text.Brief(m.Trace)))
	}
	body.Hang(style.Dim.Of("Next     "), style.Plain.Of(advice))
	body.Indent(9).Line(style.Plain.Of(strconv.Quote(m.Name) + ` = "REASON"`))
}

func (r *Report) summary() string {
	parts := []string{fmt.Sprint(r.Killed, " killed"), fmt.Sprint(r.Equivalent, " equivalent"), fmt.Sprint(r.Survived, " survived")}
	rest := []string{fmt.Sprint(r.Waived, " waived"), fmt.Sprint(r.Invalid, " invalid"), fmt.Sprint(r.Undecided, " undecided"), fmt.Sprint(r.Errors, " in error")}
	parts = append(parts, slices.DeleteFunc(rest, func(part string) bool { return strings.HasPrefix(part, "0 ") })...)
	what := style.Count(len(r.Mutants), "mutant") + " of " + r.Policy
	if r.Shard != "" {
		what += " in shard " + r.Shard
	}
	return what + ": " + strings.Join(parts, ", ") + "."
}
