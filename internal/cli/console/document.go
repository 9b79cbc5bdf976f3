package console

import (
	"io"

	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/traces"
	"github.com/latebrake-tools/modelcheck/traces/text"
)

// AddTrace lays out t on a page, whose style replaces that of o.
func AddTrace(page style.Page, t *traces.Trace, o text.Options) {
	page.Embed(func(w io.Writer, s style.Style, margin int) error {
		o.Color, o.Width, o.Indent = s.Color, s.Width, margin
		return text.Write(w, t, o)
	})
}
