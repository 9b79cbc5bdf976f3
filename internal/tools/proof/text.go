package proof

import (
	"cmp"
	"fmt"
	"io"

	"github.com/latebrake-tools/modelcheck/internal/text/style"
)

// WriteText writes each difference, and then the status with its summary.
func (r *Result) WriteText(w io.Writer, s style.Style) error {
	page := style.NewPage(s)
	for _, d := range r.Differences {
		place := r.Record
		if d.Line > 0 {
			place += fmt.Sprint(":", d.Line)
		}
		page.Line(style.Plain.Of(place+": "), style.Bold.Of(d.Field))
		page.Indent(4).Line(style.Dim.Of("recorded "), style.Plain.Of(cmp.Or(d.Recorded, "nothing")))
		page.Indent(4).Line(style.Dim.Of("derived  "), style.Plain.Of(cmp.Or(d.Derived, "nothing")))
	}
	page.Gap()
	tone := style.Bad
	switch r.Status {
	case Verified:
		tone = style.Good
	case Undecided:
		tone = style.Warn
	}
	page.Hang(tone.Of(string(r.Status)+": "), style.Bold.Of(r.Summary))
	return page.Flush(w)
}
