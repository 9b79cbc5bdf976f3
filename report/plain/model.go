package plain

import (
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/report/internal/present"
	"github.com/latebrake-tools/modelcheck/traces/text"
)

// labelWidth fits the longest label of a model's rows, "unreachable".
const labelWidth = 12

func (p printer) model(m report.Model) {
	page := p.section(style.Bold.Of(m.Name+": "), style.Plain.Sprintf("%s, %s, depth %d",
		style.Count(m.States, "state"), style.Count(m.Transitions, "transition"), m.Depth))
	if m.Stopped != "" {
		page.Hang(style.Warn.Of("stopped").Pad(labelWidth), style.Plain.Of(m.Stopped))
	}
	if len(m.Spread) > 0 {
		var fields []style.Text
		for _, s := range m.Spread {
			fields = append(fields, style.Plain.Sprintf("%s (%s)", s.Field, style.Count(s.Values, "value")))
		}
		page.List(style.Dim.Of("most varied").Pad(labelWidth), fields)
	}
	p.assumptions(page, m)
	p.properties(page, m)
}

// mostNamed is the most passing properties that are named beside a failure.
const mostNamed = 3

// properties gives each a row in a report that passed. In any other, those that
// have nothing to tell share a row, so that the failures stand out.
func (p printer) properties(page style.Page, m report.Model) {
	var promises, witnesses []report.Property
	var words []string
	shared, names := map[string][]report.Property{}, 0
	for _, prop := range p.r.Properties {
		word, remark := describe(prop, m)
		switch {
		case prop.Model != m.Name || prop.NotPromised:
			continue
		case !p.passed() && (prop.Verdict.Passed() || prop.Verdict == invariants.Undecided && remark == ""):
			shared[word] = append(shared[word], prop)
			if len(shared[word]) == 1 {
				words = append(words, word)
			}
			continue
		case prop.Kind.IsWitness():
			witnesses = append(witnesses, prop)
		default:
			promises = append(promises, prop)
		}
		if size := style.Plain.Of(prop.Name).Width(); size <= page.Room()/2 {
			names = max(names, size)
		}
	}
	for _, word := range words {
		props := shared[word]
		var items []style.Text
		for _, prop := range props {
			items = append(items, style.Plain.Of(prop.Name))
		}
		if props[0].Verdict.Passed() && len(props) > mostNamed {
			items = []style.Text{style.Plain.Of(style.Count(len(props), "property"))}
		}
		page.List(toneOf(props[0].Verdict).Of(word).Pad(labelWidth), items)
	}
	for _, prop := range append(promises, witnesses...) {
		word, remark := describe(prop, m)
		if present.IsEmpty(p.r, prop) {
			remark = "but its premise is never true"
		}
		name := style.Join(style.Plain.Of(prop.Name).Pad(names), style.Space(2))
		page.Hang(style.Join(toneOf(prop.Verdict).Of(word).Pad(labelWidth), name), style.Dim.Of(remark))
	}
}

// assumptions are explained beside a pass, which is worth only as much as they
// are, and merely listed beside a failure. One about storage may be why a
// failure was missed, so it is always explained.
func (p printer) assumptions(page style.Page, m report.Model) {
	label := style.Dim.Of("assuming").Pad(labelWidth)
	var packed []style.Text
	for _, a := range m.Assumptions {
		setting := style.Plain.Sprintf("%s = %s", a.Name, a.Value)
		if a.Meaning == "" || !p.passed() && !slices.Contains(m.Storage, a) {
			packed = append(packed, setting)
			continue
		}
		// Further lines are set in, so that each assumption's name stands out.
		const inset = 2
		for _, line := range style.Join(setting, style.Dim.Of(": "+a.Meaning)).Wrap(page.Room() - labelWidth - inset) {
			page.Line(label, line)
			label = style.Space(labelWidth + inset)
		}
		label = style.Space(labelWidth)
	}
	if len(packed) > 0 {
		page.List(label, packed)
	}
}

// describe returns a property's verdict in a word, and what is worth adding.
func describe(prop report.Property, m report.Model) (word, remark string) {
	word, witness := prop.Verdict.String(), prop.Kind.IsWitness()
	switch {
	case witness && prop.Verdict.Passed():
		word = "reached"
	case witness && prop.Verdict == invariants.Violated:
		return "unreachable", ""
	}
	switch {
	case prop.Verdict == invariants.Undecided && prop.Reason != m.Stopped:
		return word, prop.Reason
	case prop.Verdict == invariants.Tested && !witness:
		return word, "on " + prop.Samples
	case prop.Trace == nil:
		return word, ""
	case prop.Trace.Loop != nil:
		return word, "by a run that never ends"
	case len(prop.Trace.Steps) == 0:
		return word, "in the initial state"
	}
	return word, "in " + style.Count(len(prop.Trace.Steps), "step")
}

// notPromised lists the remarks: what may happen without failing the check.
func (p printer) notPromised() {
	remarks := slices.DeleteFunc(slices.Clone(p.r.Properties), func(prop report.Property) bool {
		return !prop.NotPromised || prop.Verdict == invariants.Error || prop.IsExcused()
	})
	if len(remarks) == 0 {
		return
	}
	page := p.section(style.Bold.Of("Not promised"), style.Dim.Of(" (these fail nothing)"))
	for _, prop := range remarks {
		name := style.Warn.Of(prop.Name + ": ")
		switch {
		case prop.Trace != nil:
			brief(page, style.Warn, prop)
		case prop.Verdict == invariants.Undecided:
			page.Paragraph(name, style.Plain.Of("undecided"))
		case prop.Kind.IsWitness():
			page.Paragraph(name, style.Plain.Of("never happens"))
		default:
			page.Paragraph(name, style.Plain.Of("holds all the same"))
		}
	}
}

// excused lists the promises that are set aside, with the reason and what was found of each.
func (p printer) excused() {
	list := slices.DeleteFunc(slices.Clone(p.r.Properties), func(prop report.Property) bool { return !prop.IsExcused() })
	if len(list) == 0 {
		return
	}
	page := p.section(style.Bold.Of("Excused"), style.Dim.Of(" (these fail nothing, and do not count as proved)"))
	for _, prop := range list {
		page.Paragraph(style.Warn.Of(prop.Name+": "), style.Plain.Of(present.Found(prop)))
		body := page.Indent(2)
		body.Hang(style.Dim.Of("Excuse   "), style.Plain.Of(prop.Excuse))
		if t := prop.Trace; t != nil && prop.Verdict == invariants.Violated {
			if t.Summary != "" {
				body.Hang(style.Dim.Of("Problem  "), style.Plain.Of(t.Summary))
			}
			body.Hang(style.Dim.Of("Trace    "), style.Accent.Of(text.Brief(t)))
		}
	}
}

// mostUnfired is the most actions that the text names. The JSON has them all.
const mostUnfired = 20

func (p printer) vacuity() {
	findings := present.NeverHappened(p.r)
	if len(findings) == 0 {
		return
	}
	page := p.section(style.Bold.Of("Never happened"), style.Dim.Of(" (these fail nothing)"))
	var unfired []style.Text
	for _, f := range findings {
		if f.Kind == "action" {
			unfired = append(unfired, style.Accent.Of(f.Subject))
		} else {
			finding(page, f)
		}
	}
	if more := len(unfired) - mostUnfired; more > 1 {
		unfired = append(unfired[:mostUnfired], style.Plain.Sprintf("and %s more", style.Number(more)))
	}
	if len(unfired) > 0 {
		page.List(style.Plain.Of("- Actions that never fired: "), unfired)
	}
}

// caveats lists the empty proofs, and whatever else fails a strict run.
func (p printer) caveats() {
	harmless := slices.DeleteFunc(p.r.Caveats(), func(f report.Finding) bool {
		return f.Kind == report.KindStorage || present.FailsStrictly(p.r, f)
	})
	p.findings(style.Warn.Of("Empty proofs"), harmless)
	p.findings(style.Bad.Of("Not allowed under --strict"), p.r.StrictFailures)
}

func placeOf(f report.Finding) style.Text {
	if f.At == nil {
		return nil
	}
	return style.Join(style.Place(*f.At), style.Plain.Of(": "))
}

func finding(page style.Page, f report.Finding) {
	page.Hang(style.Plain.Of("- "), placeOf(f), style.Plain.Of(f.Message))
	for _, detail := range f.Details {
		page.Indent(4).Paragraph(style.Plain.Of(detail))
	}
}
