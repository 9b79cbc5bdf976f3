package plain

import (
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/report/internal/present"
	"github.com/latebrake-tools/modelcheck/traces/text"
)

// change says what a change is and does. What refuses it comes later, in blame.
func (p printer) change() {
	c := p.r.Change
	if c == nil {
		return
	}
	heading := style.Bold.Sprintf("Changes from %s", c.Base)
	switch {
	case len(c.Edits) > 0:
		p.findings(heading, c.Edits)
	case len(c.Differences)+len(c.Weakenings)+len(c.Accepted) == 0:
		p.section(heading).Paragraph(style.Plain.Of("no change in behaviour"))
	}
	for _, t := range c.Differences {
		page := p.section(style.Bold.Sprintf("The shortest run of %s on which the two differ", t.Model))
		if len(p.r.Violations()) == 0 {
			trace(page, t)
			continue
		}
		// One trace in full is enough, and a violation's says more.
		if t.Summary != "" {
			page.Paragraph(style.Plain.Of(t.Summary))
		}
		page.Indent(2).Paragraph(style.Accent.Of(text.Brief(t)))
	}
	if len(c.Fixed) > 0 {
		p.section(style.Bold.Of("Fixed by the change")).Paragraph(style.Good.Of(strings.Join(c.Fixed, ", ")))
	}
	p.findings(style.Warn.Of("Weakens the check, and was accepted"), c.Accepted)
}

func (p printer) blame() {
	c := present.ChangeOf(p.r)
	for _, b := range c.Blame {
		p.findings(style.Join(style.Bold.Of("To blame for "), style.Bad.Of(strings.Join(b.Properties, ", "))), b.Edits)
	}
	p.findings(style.Bad.Of("Weakens the check itself"), c.Weakenings)
}

func (p printer) findings(heading style.Text, list []report.Finding) {
	if len(list) == 0 {
		return
	}
	page := p.section(heading)
	for _, f := range list {
		finding(page, f)
	}
}
