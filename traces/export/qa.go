package export

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/latebrake-tools/modelcheck/internal/text/escape"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/traces"
)

// maxExpected is the most of one value, in bytes, that a tester is asked to compare.
const maxExpected = 200

// QA writes t as a Markdown checklist for a tester: for each step, which fault
// to force, what to do and what the model expects.
func QA(w io.Writer, t *traces.Trace) error {
	c := checklist{bufio.NewWriter(w), fieldsByName(t)}
	fmt.Fprintf(c, "# %s\n", escape.Markdown(title(t)))
	if t.Property != nil {
		c.paragraph("Promise", t.Property.Promise)
		c.paragraph("Excuse", t.Property.Excuse)
	}
	c.paragraph("In the model", t.Summary)
	if len(t.Causes) > 0 {
		cause := t.Causes[0]
		c.paragraph("Cause", fmt.Sprintf("%s:%d: %s", cause.File, cause.Line, cause.Text))
	}
	if t.Advice != nil {
		c.paragraph("Advice", t.Advice.Text)
		fmt.Fprintf(c, "\n%s\n", strings.TrimSuffix(escape.Fence("toml", escape.JoinEach(t.Advice.Lines, "\n", escape.Line)), "\n"))
	}

	c.WriteString("\n## Before you start\n\n")
	if t.Origin != nil && t.Origin.Name != "" {
		c.box("Use", "a build that behaves as "+escape.Code(t.Origin.Name)+" says")
	}
	set := slices.DeleteFunc(slices.Clone(t.Start), func(b traces.Binding) bool { return c.fields[b.Field].Quiet || b.Value.IsZero() })
	if len(set) == 0 {
		c.box("Start", "afresh")
	} else {
		c.box("Start", "afresh, with")
		c.bindings(set)
	}

	for i, outcome := range outcomes(t, maxExpected) {
		c.step(t.Steps[i], i, outcome)
	}

	c.WriteString("\n## Result\n\n")
	c.evidence(t)
	if loopsAt(t, len(t.Steps)) {
		c.box("Wait", "nothing more happens, however long")
	} else if t.Loop != nil {
		c.box("Repeat", fmt.Sprintf("steps %d to %d, which can go on forever", *t.Loop+1, len(t.Steps)))
	}
	c.box("Reproduced", escape.Markdown(cmp.Or(t.Summary, "every step went as expected")))
	c.box("Not reproduced", "the first step that went otherwise was number \\_\\_\\_")
	c.WriteString("\nThese steps were run on a model, not on the real system.\n")
	return c.Flush()
}

// mentions reports whether text has name, and not just as part of a longer word.
func mentions(text, name string) bool {
	inWord := func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	for from := 0; name != "" && strings.Contains(text[from:], name); from++ {
		from += strings.Index(text[from:], name)
		before, _ := utf8.DecodeLastRuneInString(text[:from])
		after, _ := utf8.DecodeRuneInString(text[from+len(name):])
		if !inWord(before) && !inWord(after) {
			return true
		}
	}
	return false
}

// evidence lists, as they are at the end, the fields that t's summary names. A step lists only what
// changes and is not quiet, and the fact that fails may be neither. For a run that breaks or
// witnesses a property and has no summary, it lists the quiet fields of the last step.
func (c checklist) evidence(t *traces.Trace) {
	last, ending := map[string]model.Value{}, []traces.Binding(nil)
	set := func(bindings []traces.Binding) {
		for _, b := range bindings {
			last[b.Field] = b.Value
		}
	}
	set(t.Start)
	for _, step := range t.Steps {
		set(step.Changes)
		ending = slices.Concat(step.Effects, step.Changes)
	}
	set(ending)
	fields := slices.DeleteFunc(slices.Clone(t.Fields), func(f model.FieldInfo) bool {
		if t.Summary == "" && t.Property != nil {
			return !f.Quiet || !slices.ContainsFunc(ending, func(b traces.Binding) bool { return b.Field == f.Name })
		}
		return !mentions(t.Summary, f.Name)
	})
	if len(fields) == 0 || t.Purpose == traces.ModelError {
		return
	}
	c.WriteString("- [ ] **Expect at the end:**\n")
	for _, f := range fields {
		if value, isSet := last[f.Name]; isSet {
			c.bindings([]traces.Binding{{Field: f.Name, Value: value}})
		} else if f.Meaning == "" {
			fmt.Fprintf(c, "  - no %s in the last step\n", escape.Code(f.Name))
		} else {
			fmt.Fprintf(c, "  - no %s in the last step (it would mean: %s)\n", escape.Code(f.Name), escape.Markdown(f.Meaning))
		}
	}
}

type checklist struct {
	*bufio.Writer
	fields map[string]model.FieldInfo
}

func (c checklist) paragraph(label, text string) {
	if text != "" {
		fmt.Fprintf(c, "\n**%s:** %s\n", label, escape.Markdown(text))
	}
}

func (c checklist) box(label, markdown string) {
	if markdown != "" {
		fmt.Fprintf(c, "- [ ] **%s:** %s\n", label, markdown)
	}
}

// bindings lists values, each with its field's meaning.
func (c checklist) bindings(bindings []traces.Binding) {
	for _, b := range bindings {
		fmt.Fprintf(c, "  - %s is %s", escape.Code(b.Field), escape.Code(escape.Cut(b.Value.String(), maxExpected)))
		switch meaning := escape.Markdown(c.fields[b.Field].Meaning); {
		case meaning == "":
		case b.Value.String() == "false":
			fmt.Fprintf(c, " (true would mean: %s)", meaning)
		default:
			fmt.Fprintf(c, " (%s)", meaning)
		}
		c.WriteString("\n")
	}
}

func (c checklist) step(step traces.Step, i int, outcome []traces.Binding) {
	fmt.Fprintf(c, "\n## Step %d: %s\n\n", i+1, escape.Code(step.Action))
	if step.Perform != "" && step.Description != "" {
		fmt.Fprintf(c, "%s\n\n", escape.Markdown(step.Description))
	}
	if isLateAnswer(step, i) {
		fmt.Fprintf(c, "This answers the request of step %d: hold that answer back until now.\n\n", step.Answers)
	}
	c.box("Force", escape.Markdown(step.Force))
	c.box("Do", escape.Markdown(cmp.Or(step.Perform, sentence(step))))
	if len(outcome) > 0 {
		c.WriteString("- [ ] **Expect:**\n")
		c.bindings(outcome)
	} else {
		c.box("Expect", "no visible change")
	}
}
