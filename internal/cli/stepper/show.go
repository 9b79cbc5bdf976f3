package stepper

import (
	"io"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/cli/console"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/traces"
	"github.com/latebrake-tools/modelcheck/traces/scenario"
	"github.com/latebrake-tools/modelcheck/traces/text"
)

var commands = [][2]string{
	{"NAME or NUMBER", `fire an event; put a name in "quotes" if it is also a command`},
	{"list [WORD]", "describe the events that can happen now, or those with the word"},
	{"undo", "take back the last event"},
	{"show [EXPR]", "print every field, or the value of an expression"},
	{"trace", "print the run so far"},
	{"expect EXPR", "test an expression, and keep it for the scenario"},
	{"given EXPR", "start in the first initial state where the expression holds"},
	{"save FILE", "write the run as a scenario"},
	{"quit", "leave, as Ctrl-D does"},
}

func (st *stepper) help() {
	for _, c := range commands {
		st.page.Indent(2).Hang(style.Bold.Of(c[0]).Pad(16), style.Plain.Of(c[1]))
	}
}

func commandNames() []string {
	names := []string{"help"}
	for _, c := range commands[1:] {
		names = append(names, strings.Fields(c[0])[0])
	}
	return names
}

// misspeltCommand returns the command that a word is close to, and closer than to any
// action, or "".
func (st *stepper) misspeltCommand(word string) string {
	names := commandNames()
	nearest := suggest.Close(word, slices.Concat(st.session.Actions(), names))
	if nearest == word || !slices.Contains(names, nearest) {
		return ""
	}
	return nearest
}

// completions returns the words that the Tab key may finish, given what stands
// before the word.
func (st *stepper) completions(before string) []string {
	var words []string
	if before != "" {
		for _, f := range st.session.Fields() {
			words = append(append(words, f.Name), f.Choices...)
		}
		return words
	}
	words = commandNames()
	enabled, _ := st.session.Enabled() // firing would show the error
	for _, a := range enabled {
		words = append(words, a.Name)
	}
	return words
}

func (st *stepper) enabled() ([]scenario.Action, error) {
	enabled, err := st.session.Enabled()
	if err != nil {
		return nil, &scenario.Failure{Message: err.Error(), ModelError: true}
	}
	return enabled, nil
}

func (st *stepper) trace() *traces.Trace {
	t := st.session.Trace(nil)
	t.Origin = st.subject.Origin
	return t
}

func (st *stepper) showTrace() { console.AddTrace(st.page, st.trace(), text.Options{}) }

func (st *stepper) showStep(t *traces.Trace) {
	st.page.Indent(2).Embed(func(w io.Writer, s style.Style, margin int) error {
		return text.WriteSteps(w, t, len(t.Steps)-1, text.Options{Color: s.Color, Width: s.Width, Indent: margin})
	})
}

func (st *stepper) showState(full bool) {
	st.page.Indent(2).Embed(func(w io.Writer, s style.Style, margin int) error {
		return text.WriteState(w, st.trace(), text.Options{Color: s.Color, Width: s.Width, Indent: margin, Full: full})
	})
}

func (st *stepper) show(expression string) error {
	if expression == "" {
		st.showState(true)
		return nil
	}
	value, err := st.session.Eval(scenario.Line{Text: expression})
	if err == nil {
		st.page.Indent(2).Paragraph(style.Bold.Of(value.String()))
	}
	return err
}

func (st *stepper) showFindings() {
	for _, f := range st.session.NewFindings() {
		lead, detail := style.Bad.Of("violated: "), f.Promise
		switch {
		case f.Verdict == invariants.Error:
			lead, detail = style.Bad.Of("error: "), f.Reason
			st.code = st.code.And(console.Broken)
		case f.Excuse != "":
			lead, detail = style.Warn.Of("excused: "), f.Excuse
		case f.NotPromised:
			lead = style.Warn.Of("not promised: ")
		case f.Verdict.Passed():
			lead = style.Good.Of("reached: ")
		default:
			st.code = st.code.And(console.Failed)
		}
		if detail != "" {
			detail = ": " + detail
		}
		st.page.Indent(2).Hang(lead, style.Bold.Of(f.Name), style.Dim.Of(detail))
	}
}

// fewChoices is the most events that are listed after each step, with their
// numbers. Of more, only the families are named.
const fewChoices = 12

func (st *stepper) showChoices() error {
	enabled, err := st.enabled()
	if err != nil {
		return err
	}
	var items []style.Text
	named := map[string]bool{}
	for i, a := range enabled {
		family := st.session.EventOf(a.Name).Name
		shown := family
		if family != a.Name {
			shown += "(…)"
		}
		if len(enabled) <= fewChoices {
			items = append(items, style.Join(style.Dim.Sprintf("%d ", i+1), style.Accent.Of(a.Name)))
		} else if !named[family] {
			items, named[family] = append(items, style.Accent.Of(shown)), true
		}
	}
	if len(items) == 0 {
		items = append(items, style.Plain.Of("nothing can happen"))
	}
	// A long list is worth its room only when it has changed.
	if shown := style.Join(items...).String(); shown != st.choices || len(enabled) <= fewChoices {
		st.page.List(style.Dim.Of("next: "), items)
		st.choices = shown
	}
	return nil
}

func (st *stepper) list(word string) error {
	enabled, err := st.enabled()
	matches := func(a scenario.Action) bool {
		return strings.Contains(strings.ToLower(a.Name+" "+a.Description), strings.ToLower(word))
	}
	column := 0
	for _, a := range enabled {
		if matches(a) {
			column = max(column, style.Plain.Of(a.Name+"  ").Width())
		}
	}
	if column == 0 && err == nil {
		st.page.Line(style.Plain.Of("No such event can happen now."))
	}
	for i, a := range enabled {
		if matches(a) {
			name := style.Accent.Of(a.Name + "  ").Pad(min(column, st.page.Room()*2/5))
			st.page.Hang(style.Join(style.Dim.Sprintf("%4d ", i+1), name), style.Plain.Of(a.Description))
		}
	}
	return err
}
