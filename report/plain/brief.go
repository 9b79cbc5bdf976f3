package plain

import (
	"bytes"
	"io"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/report/internal/present"
	"github.com/latebrake-tools/modelcheck/traces/text"
)

// briefLines is the most lines that [WriteBrief] gives an allowed change.
const briefLines = 15

// WriteBrief is [Write], but it tells of an allowed change in at most 15 lines: what the proof assumes,
// the edits, the caveats and the verdict. It says how many of each kind it has left out.
func WriteBrief(w io.Writer, r *report.Report, o Options) error {
	if r.Change == nil || !r.Change.Allowed {
		return Write(w, r, o)
	}
	var out bytes.Buffer
	for limit := (briefLimit{items: briefLines, wraps: true, details: true}); ; limit = limit.tighter() {
		out.Reset()
		p := printer{style.NewPage(style.Style(o)), r}
		p.allowed(limit)
		_ = p.Flush(&out) // a buffer does not fail
		if bytes.Count(out.Bytes(), []byte("\n")) <= briefLines || limit == limit.tighter() {
			_, err := out.WriteTo(w)
			return err
		}
	}
}

// A briefLimit says how much of each list is shown.
type briefLimit struct {
	items   int
	wraps   bool // otherwise an item has one line, however long
	details bool
}

// tighter returns the next limit to try. Under the last, each list takes one line or two.
func (l briefLimit) tighter() briefLimit {
	if l.wraps {
		return briefLimit{items: l.items, wraps: l.details}
	}
	return briefLimit{items: max(l.items-1, 1)}
}

func (p printer) allowed(limit briefLimit) {
	c := p.r.Change
	p.assumed(limit)
	var differences, excused, holding []report.Finding
	for _, t := range c.Differences {
		differences = append(differences, report.Finding{Message: strings.TrimSpace(t.Model + ": " + text.Brief(t) + ". " + t.Summary)})
	}
	for _, prop := range p.r.Properties {
		f := report.Finding{Message: prop.Name + ", " + present.Found(prop) + ": " + prop.Excuse}
		if prop.IsExcused() && prop.Verdict.Passed() {
			holding = append(holding, f)
		} else if prop.IsExcused() {
			excused = append(excused, f)
		}
	}
	excused = append(excused, holding...) // the last are the ones left out
	p.rows(style.Bold.Of("changed"), c.Edits, limit)
	p.rows(style.Bold.Of("differs"), differences, limit)
	if len(c.Fixed) > 0 {
		p.rows(style.Good.Of("fixed"), []report.Finding{{Message: strings.Join(c.Fixed, ", ")}}, limit)
	}
	p.rows(style.Warn.Of("accepted"), c.Accepted, limit)
	p.rows(style.Warn.Of("excused"), excused, limit)
	p.rows(style.Warn.Of("caveat"), p.r.Caveats(), limit)
	rest := "--verbose has each property and assumption in full"
	if n := len(present.NeverHappened(p.r)); n > 0 {
		rest += ", and " + style.Count(n, "thing") + " that never happened"
	}
	p.Line(style.Dim.Of(rest + "."))
	p.verdict()
}

// assumed lists the assumptions of all models, each once.
func (p printer) assumed(limit briefLimit) {
	var settings []string
	for _, m := range p.r.Models {
		for _, a := range m.Assumptions {
			if setting := a.Name + " = " + a.Value; !slices.Contains(settings, setting) {
				settings = append(settings, setting)
			}
		}
	}
	label := style.Dim.Of("assuming").Pad(briefLabelWidth)
	switch {
	case settings == nil:
	case limit.wraps:
		var items []style.Text
		for _, setting := range settings {
			items = append(items, style.Plain.Of(setting))
		}
		p.List(label, items)
	default:
		p.Line(label, style.Plain.Of(strings.Join(settings, ", ")))
	}
}

// briefLabelWidth fits the longest label of a brief report, "accepted".
const briefLabelWidth = 10

func (p printer) rows(label style.Text, list []report.Finding, limit briefLimit) {
	label = label.Pad(briefLabelWidth)
	shown := len(list)
	if shown > limit.items+1 { // the count takes a line itself
		shown = limit.items
	}
	for _, f := range list[:shown] {
		row := style.Join(placeOf(f), style.Plain.Of(f.Message))
		if !limit.wraps {
			p.Line(label, row)
			continue
		}
		p.Hang(label, row)
		for i := 0; limit.details && i < len(f.Details); i++ {
			p.Indent(briefLabelWidth + 2).Paragraph(style.Plain.Of(f.Details[i]))
		}
	}
	if shown < len(list) {
		p.Line(label, style.Plain.Sprintf("and %s more", style.Number(len(list)-shown)))
	}
}
