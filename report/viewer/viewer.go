// Package viewer writes a report or a trace as one HTML page that needs no
// network, no server and no other file.
package viewer

import (
	"cmp"
	"fmt"
	"io"

	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/internal/webpage"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/report/internal/present"
	"github.com/latebrake-tools/modelcheck/traces"
)

// MaxSize is the most bytes that a page has. To stay under it a long trace
// loses the values of its middle steps, and then those steps; the page says which.
const MaxSize = 16 << 20

// Report writes the page for a whole report.
func Report(w io.Writer, r *report.Report) error {
	head := header{
		Tool: r.Tool.Name, Version: r.Tool.Version, Subject: cmp.Or(r.Policy, r.Tool.Name),
		Outcome: present.Outcome(r), Headline: present.Headline(r), Overview: overviewOf(r),
	}
	return write(w, content{head, r.Origin, present.Entries(r)})
}

// Trace writes the page for one trace. The commands on the page name the tool;
// without one, there are none.
func Trace(w io.Writer, t *traces.Trace, tool report.Tool) error {
	head := header{Tool: tool.Name, Version: tool.Version, Subject: t.Model}
	if t.Origin != nil {
		head.Subject = cmp.Or(t.Origin.Name, t.Model)
	}
	return write(w, content{head, t.Origin, []present.Entry{present.OfTrace(t, tool)}})
}

// write packs c into less and less room until the page fits. The first try
// nearly always does; the room is an estimate because escaping comes later.
func write(w io.Writer, c content) error {
	title := c.Subject + ": " + c.Outcome
	if c.Overview == nil {
		title = c.entries[0].Title()
	}
	for room := MaxSize / 8 * 7; room > MaxSize/64; room /= 2 {
		html, err := webpage.Render(title, c.fallback(), c.pack(room))
		if err != nil {
			return err
		}
		if html.Len() <= MaxSize {
			_, err := html.WriteTo(w)
			return err
		}
	}
	return fmt.Errorf("the report does not fit in a page of %s; write it as JSON instead", style.Bytes(MaxSize))
}
