package text

import (
	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/traces"
)

// writeAnswers sets the design's answer to the last step beside the program's.
func writeAnswers(page style.Page, m *traces.Mismatch) {
	if m == nil || len(m.Answers) == 0 {
		return
	}
	const gap = 2
	names, designs := 0, len("design")
	for _, row := range m.Answers {
		names = max(names, style.Plain.Of(row.Name).Width())
		designs = max(designs, min(style.Plain.Of(row.Design).Width(), page.Room()/2))
	}
	line := func(mark, name, design, program style.Text) {
		page.Line(mark.Pad(gap), name.Pad(names), style.Space(gap), design.Pad(designs), style.Space(gap), program)
	}
	page.Gap()
	line(style.Text{}, style.Text{}, style.Dim.Of("design"), style.Dim.Of("program"))
	for _, row := range m.Answers {
		if row.Differs() {
			line(style.Bad.Of("≠"), style.Bold.Of(row.Name), style.Good.Of(row.Design), style.Bad.Of(row.Program))
		} else {
			line(style.Text{}, style.Plain.Of(row.Name), style.Plain.Of(row.Design), style.Plain.Of(row.Program))
		}
	}
}
