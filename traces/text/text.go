// Package text writes a trace for people: the promise, what went wrong, the
// numbered events with the fields that each changed, and the source lines that
// let it happen.
//
// Names and values are escaped, so the text is safe in a terminal and a CI log.
package text

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/traces"
)

// Options say what to show and how. The zero value shows the fields that
// changed, without colour, in 100 columns.
type Options struct {
	Color  bool
	Width  int
	Indent int // columns before each line, counted in Width
	// Full shows every field after every step, quiet ones included.
	Full bool
	// Fields is like Full for the named fields, and hides all others.
	Fields []string
}

func (o Options) page() style.Page {
	return style.NewPage(style.Style{Color: o.Color, Width: o.Width}).Indent(o.Indent)
}

// Write writes the whole of t.
func Write(w io.Writer, t *traces.Trace, o Options) error {
	page := o.page()
	writeHeading(page, t)
	page.Gap()
	body := page.Indent(2)
	run := newRun(body, t, o)
	run.writeStart()
	run.writeSteps(0, t.Loop)
	if sentence := Ending(t); t.Loop != nil {
		body.Hang(style.Warn.Of("↻ "), style.Warn.Of(sentence))
	} else if sentence != "" {
		body.Paragraph(style.Warn.Of(sentence))
	}
	writeAnswers(body, t.Mismatch)
	writeCauses(body, t)
	if t.Advice != nil {
		body.Gap()
		body.Paragraph(style.Plain.Of(t.Advice.Text))
		for _, line := range t.Advice.Lines { // not wrapped, so that they can be pasted
			body.Indent(2).Line(style.Accent.Of(line))
		}
	}
	return page.Flush(w)
}

// String returns what [Write] writes with the default options.
func String(t *traces.Trace) string {
	var b strings.Builder
	_ = Write(&b, t, Options{}) // a Builder cannot fail
	return b.String()
}

// WriteSteps writes only the steps that follow the first skip, as numbered in t.
func WriteSteps(w io.Writer, t *traces.Trace, skip int, o Options) error {
	run := newRun(o.page(), t, o)
	run.writeSteps(skip, nil)
	return run.page.Flush(w)
}

// WriteState writes the fields of t's last state.
func WriteState(w io.Writer, t *traces.Trace, o Options) error {
	run := newRun(o.page(), t, o)
	for _, step := range t.Steps {
		run.apply(step.Changes)
	}
	writeRows(run.page, run.rows(nil, true))
	return run.page.Flush(w)
}

// briefSteps is the most actions that [Brief] names.
const briefSteps = 12

// Brief returns t's action names in one line, which is not escaped. It leaves
// out the middle of a long trace and says so.
func Brief(t *traces.Trace) string {
	names, ending := t.Actions(), ""
	switch {
	case t.Loop == nil || *t.Loop < 0:
	case *t.Loop >= len(names):
		ending = " → nothing more, forever"
	default:
		names[*t.Loop] = "loop: " + names[*t.Loop]
		ending = fmt.Sprintf(" → back to step %d, forever", *t.Loop+1)
	}
	if left := len(names) - briefSteps; left > 1 {
		names = slices.Replace(names, briefSteps/2, briefSteps/2+left, "("+style.Number(left)+" more)")
	} else if len(names) == 0 {
		names = []string{"the initial state"}
	}
	return strings.Join(names, " → ") + ending
}

func writeHeading(page style.Page, t *traces.Trace) {
	page.Paragraph(title(t))
	promise, summary := "Promise", "Problem"
	switch {
	case t.Purpose == traces.Witness:
		promise, summary = "Goal", "Result"
	case t.Purpose == traces.Run:
		summary = "Result"
	case t.Property != nil && t.Property.NotPromised && t.Property.Excuse == "":
		promise, summary = "Claim", "Result"
	}
	row := func(label, sentence string) {
		if sentence != "" {
			page.Indent(2).Hang(style.Dim.Of(label).Pad(9), style.Plain.Of(sentence))
		}
	}
	if t.Property != nil {
		row(promise, t.Property.Promise)
		row("Excuse", t.Property.Excuse)
	}
	row(summary, t.Summary)
}

func title(t *traces.Trace) style.Text {
	when := "in " + style.Count(len(t.Steps), "step")
	if len(t.Steps) == 0 {
		when = "in the initial state"
	}
	name := cmp.Or(t.Model, "the machine")
	if t.Property != nil {
		name = t.Property.Name
	}
	switch {
	case t.Purpose == traces.ModelError:
		return style.Join(style.Bad.Of(name), style.Bold.Of(" fails with an error "+when))
	case t.Purpose == traces.Run || t.Property == nil:
		return style.Bold.Sprintf("A run of %s, %s", cmp.Or(t.Model, "the machine"), style.Count(len(t.Steps), "step"))
	case t.Mismatch != nil && len(t.Steps) > 0:
		return style.Join(style.Bad.Of("The program"), style.Bold.Of(" differs from the design after "+style.Count(len(t.Steps), "step")))
	case t.Mismatch != nil:
		return style.Join(style.Bad.Of("The program"), style.Bold.Of(" differs from the design "+when))
	case t.Purpose == traces.Witness:
		return style.Join(style.Good.Of(name), style.Bold.Of(" is reached "+when))
	case t.Property.Excuse != "" && t.Loop != nil:
		return style.Join(style.Warn.Of(name), style.Bold.Of(" is excused, and is broken by a run that never ends"))
	case t.Property.Excuse != "":
		return style.Join(style.Warn.Of(name), style.Bold.Of(" is excused, and is broken "+when))
	case t.Property.NotPromised:
		return style.Join(style.Warn.Of(name), style.Bold.Of(" is not promised, and fails "+when))
	case t.Loop != nil:
		when = "by a run that never ends"
	}
	return style.Join(style.Bad.Of(name), style.Bold.Of(" is violated "+when))
}

// Ending returns a sentence on how a lasso goes on, or on a last state whose
// fault is what cannot follow it. For any other trace it returns "".
func Ending(t *traces.Trace) string {
	switch {
	case t.Loop != nil && *t.Loop >= len(t.Steps):
		return "Nothing more has to happen: the run may stay in this state forever."
	case t.Loop != nil && *t.Loop == len(t.Steps)-1:
		return fmt.Sprintf("Step %d can repeat forever.", len(t.Steps))
	case t.Loop != nil:
		return fmt.Sprintf("Back to step %d: steps %d to %d can repeat forever.", *t.Loop+1, *t.Loop+1, len(t.Steps))
	case t.Purpose != traces.Counterexample || t.Property == nil:
		return ""
	case t.Property.Kind == invariants.KindNoDeadlock:
		return "No action is enabled in this state."
	case t.Property.Kind == invariants.KindAlwaysPossible:
		return "From this state, no order of events reaches the goal."
	}
	return ""
}

func writeCauses(page style.Page, t *traces.Trace) {
	if len(t.Causes) == 0 {
		return
	}
	sources := map[string]string{}
	for _, source := range slices.Backward(cmp.Or(t.Origin, &traces.Origin{}).Sources) { // the first of a name counts
		sources[source.Name] = source.Text
	}
	page.Gap()
	page.Quote(t.Causes, func(file string) string { return sources[file] })
}
