// Package plain writes a report as text for a terminal or a log.
package plain

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/internal/text/wording"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/report/internal/present"
	"github.com/latebrake-tools/modelcheck/traces"
	"github.com/latebrake-tools/modelcheck/traces/text"
)

// Options say how the text looks. The zero value is 100 columns without colour.
type Options struct {
	Color bool
	Width int
}

// Write writes r: each model with its assumptions and properties, then the most
// telling violation in full and the others briefly, and last the verdict, where
// the eye rests in a terminal or a failed job's log.
func Write(w io.Writer, r *report.Report, o Options) error {
	p := printer{style.NewPage(style.Style(o)), r}
	for _, f := range r.InputErrors {
		for line := range strings.SplitSeq(f.Message, "\n") {
			p.Line(style.Plain.Of(line))
		}
	}
	for _, m := range r.Models {
		p.model(m)
	}
	if p.passed() {
		p.notPromised()
	}
	p.coverage()
	p.excused()
	// What never happened may explain a witness that is out of reach. Beside a
	// counterexample it is noise.
	if broken := r.Violations(); len(broken) == 0 || broken[0].Trace == nil {
		p.vacuity()
	}
	p.change()
	p.violations()
	p.errors()
	p.blame()
	p.caveats()
	p.Gap()
	p.verdict()
	return p.Flush(w)
}

type printer struct {
	style.Page
	r *report.Report
}

func (p printer) passed() bool { return p.r.Verdict.Passed() }

// section starts a part of the report and returns the page for its content.
func (p printer) section(heading ...style.Text) style.Page {
	p.Gap()
	p.Paragraph(heading...)
	return p.Indent(2)
}

// trace adds t in full.
func trace(page style.Page, t *traces.Trace) {
	page.Embed(func(w io.Writer, s style.Style, margin int) error {
		return text.Write(w, t, text.Options{Color: s.Color, Width: s.Width, Indent: margin})
	})
}

// brief adds a property with a sentence and its trace's action names.
func brief(page style.Page, tone style.Tone, prop report.Property) {
	name := tone.Of(prop.Name + ": ")
	switch t := prop.Trace; {
	case t != nil && t.Summary == "" && prop.Promise == "":
		page.Hang(name, style.Accent.Of(text.Brief(t)))
	case t != nil:
		page.Paragraph(name, style.Plain.Of(cmp.Or(t.Summary, prop.Promise)))
		page.Indent(2).Paragraph(style.Accent.Of(text.Brief(t)))
	case prop.Kind.IsWitness() && prop.Promise != "":
		page.Paragraph(name, style.Plain.Of("No order of events reaches this goal: "+prop.Promise))
	case prop.Reason != "":
		page.Paragraph(name, style.Plain.Of(strings.TrimSpace(prop.Promise+" ("+prop.Reason+")")))
	default:
		page.Paragraph(name, style.Plain.Of(strings.TrimSpace(prop.Promise)))
	}
}

func (p printer) violations() {
	heading, broken := "Violated", p.r.Violations()
	var advised []string
	if len(broken) > 0 && broken[0].Trace != nil {
		if advice := broken[0].Trace.Advice; advice != nil {
			advised = append(advised, advice.Text)
		}
		p.Gap()
		trace(p.Page, broken[0].Trace)
		heading, broken = "Also violated", broken[1:]
	}
	if len(broken) > 0 {
		page := p.section(style.Bold.Of(heading))
		for _, prop := range broken {
			brief(page, style.Bad, prop)
			if t := prop.Trace; t != nil && t.Advice != nil && !slices.Contains(advised, t.Advice.Text) {
				advised = append(advised, t.Advice.Text)
				page.Indent(2).Paragraph(style.Plain.Of(t.Advice.Text))
				for _, line := range t.Advice.Lines {
					page.Indent(4).Line(style.Accent.Of(line))
				}
			}
		}
	}
}

// errors shows each run-time error or fault in the model, and the way to it.
func (p printer) errors() {
	shown := map[string]bool{}
	show := func(name, message string, t *traces.Trace) {
		if shown[message] {
			return
		}
		shown[message] = true
		if first, evidence, has := strings.Cut(message, "\n"); has && p.r.Lockstep != nil {
			message = first
			defer p.evidence(evidence)
		}
		if t == nil {
			p.section(style.Bad.Of(name), style.Bold.Of(" fails with an error")).Paragraph(style.Plain.Of(message))
			return
		}
		explained := *t
		explained.Summary = message
		p.Gap()
		trace(p.Page, &explained)
	}
	for _, m := range p.r.Models {
		if m.Failure != nil {
			show(m.Name, m.Failure.Message, m.Failure.Trace)
		}
	}
	for _, prop := range p.r.Properties {
		if prop.Verdict == invariants.Error {
			show(prop.Name, prop.Reason, prop.Trace)
		}
	}
}

func (p printer) verdict() {
	r := p.r
	word, tone, sentence := r.Verdict.String(), toneOf(r.Verdict), summary(r)
	switch {
	case r.Change != nil && r.Change.Allowed:
		word, tone, sentence = "allowed", style.Good, r.Change.Summary
	case r.Change != nil:
		word, tone, sentence = "refused", style.Bad, r.Change.Summary
	case present.Outcome(r) == "empty":
		word, tone = "empty", style.Warn
	}
	partial := r.Change == nil && r.Verdict.Passed() && r.Partial != "" // a change's summary says so itself
	if partial {
		sentence += " " + r.Partial
	}
	if r.Change == nil && !partial && len(r.Caveats()) == 0 && r.Counts().Excused == 0 {
		p.Hang(tone.Of(word+": "), style.Bold.Of(sentence))
		return
	}
	// Not wrapped, so that a search of a job's log finds every reason and caveat.
	p.Line(tone.Of(word+": "), style.Bold.Of(sentence))
}

func toneOf(v invariants.Verdict) style.Tone {
	switch {
	case v.Passed():
		return style.Good
	case v == invariants.Undecided:
		return style.Warn
	}
	return style.Bad
}

// summary counts the verdicts in a sentence.
func summary(r *report.Report) string {
	counts := r.Counts()
	switch {
	case len(r.InputErrors) > 0:
		return present.Unchecked(r)
	case r.Lockstep != nil:
		return present.Compared(r)
	case r.Verdict == invariants.Error:
		return fmt.Sprintf("the check of %s hit %s, so nothing is proved.", r.Policy, wording.Fault(r))
	case r.Verdict == invariants.Violated:
		return r.Policy + " " + wording.Broken(r) + "."
	case r.Verdict == invariants.Undecided && counts.Undecided == 0:
		return fmt.Sprintf("the search of %s is not complete%s. This is not a pass.", r.Policy, whyStopped(r))
	case r.Verdict == invariants.Undecided:
		return fmt.Sprintf("%s has %s still open%s. This is not a pass.", r.Policy, style.Count(counts.Undecided, "property"), whyStopped(r))
	case counts.Total() == 0:
		return fmt.Sprintf("%s has no promise to check%s, so this run shows nothing.", r.Policy, wording.Excused(counts))
	}
	sentence := r.Policy + " keeps " + wording.Kept(counts)
	if slices.ContainsFunc(r.Models, func(m report.Model) bool { return len(m.Assumptions) > 0 }) {
		if counts.Excused > 0 {
			sentence += ","
		}
		sentence += " under the assumptions above"
	}
	if caveats := wording.Caveats(r.Caveats()); caveats != "" {
		sentence += ", but has " + caveats
	}
	return sentence + "."
}

func whyStopped(r *report.Report) string {
	for _, m := range r.Models {
		if m.Stopped != "" {
			return " (" + m.Stopped + ")"
		}
	}
	return ""
}
