package export

// This file ends a checklist with what a tester can see of the failure.

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/latebrake-tools/modelcheck/internal/text/escape"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/traces"
)

const expectAtEnd = "- [ ] **Expect at the end:**\n"

// evidence lists the facts that fail, as they are at the end. A step lists only what
// changes and is not quiet, and such a fact may be neither.
func (c checklist) evidence(t *traces.Trace) {
	if t.Mismatch != nil {
		c.differences(t.Mismatch.Answers)
		return
	}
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
	fields := tellingFields(t, ending)
	if len(fields) == 0 || t.Purpose == traces.ModelError {
		return
	}
	c.WriteString(expectAtEnd)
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

// differences lists where a program's answer is not the design's.
func (c checklist) differences(answers []traces.Answers) {
	if slices.ContainsFunc(answers, traces.Answers.Differs) {
		c.WriteString(expectAtEnd)
	}
	for _, a := range answers {
		if a.Differs() {
			c.answer(a)
		}
	}
}

// tellingFields returns the fields that t's summary names. If it names none, a property is
// shown by what the last step set, which is ending. With no summary, any field may be the one.
func tellingFields(t *traces.Trace, ending []traces.Binding) []model.FieldInfo {
	those := func(keep func(model.FieldInfo) bool) []model.FieldInfo {
		return slices.DeleteFunc(slices.Clone(t.Fields), func(f model.FieldInfo) bool { return !keep(f) })
	}
	if named := those(func(f model.FieldInfo) bool { return mentions(t.Summary, f.Name) }); len(named) > 0 || t.Property == nil {
		return named
	}
	return those(func(f model.FieldInfo) bool {
		inLastStep := slices.ContainsFunc(ending, func(b traces.Binding) bool { return b.Field == f.Name })
		return inLastStep || t.Summary == "" && !f.Quiet
	})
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

// sequel says how to go on, where the fault is in what does or does not follow the last step.
func (c checklist) sequel(t *traces.Trace) {
	switch {
	case loopsAt(t, len(t.Steps)):
		c.box("Wait", "nothing more happens, however long")
	case t.Loop != nil:
		c.box("Repeat", fmt.Sprintf("steps %d to %d, which can go on forever", *t.Loop+1, len(t.Steps)))
	case t.Purpose != traces.Counterexample || t.Property == nil:
	case t.Property.Kind == invariants.KindNoDeadlock:
		c.box("Try to go on", "no further step is possible")
	case t.Property.Kind == invariants.KindAlwaysPossible:
		c.box("Try to go on", "no further steps reach what is promised")
	}
}

// finding stands in for the summary of a machine that tells no story.
func finding(t *traces.Trace) string {
	const asExpected = "every step went as expected"
	switch {
	case t.Purpose == traces.ModelError:
		return asExpected + ", and the run ended in an error"
	case t.Property != nil && t.Purpose == traces.Counterexample:
		return asExpected + ", which breaks " + t.Property.Name
	case t.Property != nil && t.Purpose == traces.Witness:
		return asExpected + ", which reaches " + t.Property.Name
	}
	return asExpected
}
