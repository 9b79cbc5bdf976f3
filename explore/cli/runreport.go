package cli

import (
	"context"
	"errors"
	"io"

	"github.com/latebrake-tools/modelcheck/internal/cli/console"
	"github.com/latebrake-tools/modelcheck/internal/imposed"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/traces"
	"github.com/latebrake-tools/modelcheck/traces/scenario"
	"github.com/latebrake-tools/modelcheck/traces/text"
)

// runFormat is the version of the JSON form of runResults.
const runFormat = 1

type runResults struct {
	Format    int         `json:"format"`
	Scenarios []runResult `json:"scenarios"`
}

type runResult struct {
	File    string            `json:"file"`
	Status  status            `json:"status"`
	Steps   int               `json:"steps"`
	Error   string            `json:"error,omitempty"` // why it is invalid or stopped
	Failure *scenario.Failure `json:"failure,omitempty"`
	// Imposed has the bounds that the run needed, and the user did not state.
	Imposed string        `json:"imposed,omitempty"`
	Trace   *traces.Trace `json:"trace,omitempty"`

	source string
}

type status string

const (
	passed  status = "passed"
	failed  status = "failed"
	invalid status = "invalid"
	stopped status = "stopped"
	broken  status = "error"
)

var statusCodes = map[status]console.Code{
	passed: console.OK, failed: console.Failed, invalid: console.BadInput, stopped: console.Undecided, broken: console.Broken,
}

func statusOf(failure *scenario.Failure, err error) status {
	switch {
	case errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded):
		return stopped
	case err != nil:
		return invalid
	case failure == nil:
		return passed
	case failure.ModelError:
		return broken
	}
	return failed
}

// record keeps what the session did.
func (r *runResult) record(s *Subject, session *scenario.Session, show bool) {
	r.Steps, r.Imposed = session.Steps(), imposed.Among(session.Assumptions())
	switch {
	case r.Failure != nil:
		r.Trace = session.Trace(r.Failure.Property)
	case show:
		r.Trace = session.Trace(nil)
	default:
		return
	}
	r.Trace.Origin = s.Origin
}

func (results runResults) code() console.Code {
	code := console.OK
	for _, r := range results.Scenarios {
		code = code.And(statusCodes[r.Status])
	}
	return code
}

func (results runResults) WriteText(w io.Writer, s style.Style) error {
	page := style.NewPage(s)
	good, said := 0, ""
	for _, r := range results.Scenarios {
		line := style.Join(statusCodes[r.Status].Tone().Of(string(r.Status)).Pad(9), style.Plain.Of(r.File))
		if r.Status == passed {
			good++
			line = style.Join(line, style.Dim.Sprintf(" (%s)", style.Count(r.Steps, "step")))
		}
		if r.Imposed != "" {
			line = style.Join(line, style.Dim.Of(", assuming "+r.Imposed))
		}
		page.Line(line)
		if r.Status == stopped && r.Error != said {
			page.Indent(2).Paragraph(style.Plain.Of(r.Error))
			said = r.Error
		}
		if r.Trace != nil {
			page.Gap()
			console.AddTrace(page.Indent(2), r.Trace, text.Options{})
			page.Gap()
		}
		if r.Failure != nil {
			page.Indent(2).Quote([]model.Note{{Span: r.Failure.At, Text: r.Failure.Message}}, func(string) string { return r.source })
			page.Gap()
		}
	}
	if total := len(results.Scenarios); total > 1 {
		page.Gap()
		page.Line(results.code().Tone().Sprintf("%d of %d scenarios passed.", good, total))
	}
	return page.Flush(w)
}
