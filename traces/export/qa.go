package export

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/text/escape"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/traces"
)

// maxExpected is the most of one value, in bytes, that a tester is asked to compare.
const maxExpected = 200

// QA writes t as a Markdown checklist for a tester: for each step, which fault
// to force, what to do and what the model expects. Where a program answered
// otherwise than its design, the checklist expects what the program did.
func QA(w io.Writer, t *traces.Trace) error {
	c := checklist{bufio.NewWriter(w), fieldsByName(t)}
	fmt.Fprintf(c, "# %s\n", escape.Markdown(title(t)))
	if t.Property != nil {
		c.paragraph("Promise", t.Property.Promise)
		c.paragraph("Excuse", t.Property.Excuse)
	}
	if t.Mismatch == nil {
		c.paragraph("In the model", t.Summary)
	} else {
		c.paragraph("In the comparison", t.Summary)
	}
	if len(t.Causes) > 0 {
		cause := t.Causes[0]
		c.paragraph("Cause", fmt.Sprintf("%s:%d: %s", cause.File, cause.Line, cause.Text))
	}
	if t.Advice != nil {
		c.paragraph("Advice", t.Advice.Text)
		fmt.Fprintf(c, "\n%s\n", strings.TrimSuffix(escape.Fence("toml", escape.JoinEach(t.Advice.Lines, "\n", escape.Line)), "\n"))
	}

	c.WriteString("\n## Before you start\n\n")
	c.box("Use", build(t))
	set := slices.DeleteFunc(slices.Clone(t.Start), func(b traces.Binding) bool { return c.fields[b.Field].Quiet || b.Value.IsZero() })
	if len(set) == 0 || t.Mismatch != nil && len(t.Steps) == 0 { // the program may start otherwise
		c.box("Start", "afresh")
	} else {
		c.box("Start", "afresh, with")
		c.bindings(set)
	}

	for i, outcome := range outcomes(t, maxExpected) {
		c.step(t.Steps[i], i)
		if t.Mismatch != nil && i == len(t.Steps)-1 {
			c.answers(t.Mismatch.Answers)
		} else {
			c.expect(outcome)
		}
	}

	c.WriteString("\n## Result\n\n")
	c.evidence(t)
	c.sequel(t)
	c.box("Reproduced", escape.Markdown(cmp.Or(t.Summary, finding(t))))
	c.box("Not reproduced", "the first step that went otherwise was number \\_\\_\\_")
	if t.Mismatch == nil {
		c.WriteString("\nThese steps were run on a model, not on the real system.\n")
	} else {
		c.WriteString("\nThese steps were run on the program, with a model in place of the world around it.\n")
	}
	return c.Flush()
}

// build says in Markdown what to test, or is empty if t does not know.
func build(t *traces.Trace) string {
	switch {
	case t.Mismatch != nil:
		return "a build with the code that ran as " + escape.Code(escape.JoinEach(t.Mismatch.Command, " ", escape.ShellWord))
	case t.Origin != nil && t.Origin.Name != "":
		return "a build that behaves as " + escape.Code(t.Origin.Name) + " says"
	}
	return ""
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

func (c checklist) step(step traces.Step, i int) {
	fmt.Fprintf(c, "\n## Step %d: %s\n\n", i+1, escape.Code(step.Action))
	if step.Perform != "" && step.Description != "" {
		fmt.Fprintf(c, "%s\n\n", escape.Markdown(step.Description))
	}
	if isLateAnswer(step, i) {
		fmt.Fprintf(c, "This answers the request of step %d: hold that answer back until now.\n\n", step.Answers)
	}
	c.box("Force", escape.Markdown(step.Force))
	c.box("Do", escape.Markdown(cmp.Or(step.Perform, sentence(step))))
}

func (c checklist) expect(outcome []traces.Binding) {
	if len(outcome) > 0 {
		c.WriteString("- [ ] **Expect:**\n")
		c.bindings(outcome)
	} else {
		c.box("Expect", "no visible change")
	}
}

// answers expects the program's answer to the last step.
func (c checklist) answers(answers []traces.Answers) {
	if len(answers) == 0 {
		c.box("Expect", "the failure under Result")
		return
	}
	c.WriteString("- [ ] **Expect:**\n")
	for _, a := range answers {
		c.answer(a)
	}
}

// answer lists a value of the program's, and the design's beside it if that is another.
func (c checklist) answer(a traces.Answers) {
	fmt.Fprintf(c, "  - %s is %s", escape.Code(a.Name), escape.Code(escape.Cut(a.Program, maxExpected)))
	if a.Differs() {
		fmt.Fprintf(c, ", where the design has %s", escape.Code(escape.Cut(a.Design, maxExpected)))
	}
	c.WriteString("\n")
}
