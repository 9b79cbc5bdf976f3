package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/latebrake-tools/modelcheck/internal/cli/console"
	"github.com/latebrake-tools/modelcheck/internal/files/jsonfile"
	"github.com/latebrake-tools/modelcheck/internal/imposed"
	"github.com/latebrake-tools/modelcheck/internal/lang/syntax"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/internal/text/escape"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/traces"
	"github.com/latebrake-tools/modelcheck/traces/scenario"
	"github.com/latebrake-tools/modelcheck/traces/text"
)

func (a App) findCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "find EXPR",
		Short: "Find the shortest way to a state, or prove that there is none",
		Long: `Search for a state in which the expression holds. The exit code is 0 with a
shortest trace to one, and 1 with the proof that there is none.

An expression compares fields, and joins conditions with &&, || and !. For a file
that has a language of its own, it is in that language. One that names an effect,
the action or before(FIELD) is a question about a step.`,
		Example: a.examples("find 'FIELD == VALUE && !OTHER'", "find 'FIELD != before(FIELD)' $ARG", "find 'EFFECT' --format trace --out found.json"),
	}
	var format string
	loader, model := a.takeArgument(cmd, 1), console.OneModelFlag(cmd, "the first that has the fields")
	console.ChoiceFlag(cmd, &format, "format", "what to print", "text", "json", "trace", "scenario")
	out := console.OutFlag(cmd)
	console.SearchFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if _, err := os.Stat(args[0]); err == nil && a.isArgumentFile(args[0]) {
			return console.UsageError(cmd, "the expression goes first, as in: %s 'EXPR' %s", cmd.CommandPath(), escape.ShellWord(args[0]))
		}
		s, err := loader.load(cmd, args)
		if err != nil {
			return err
		}
		if *model == "" {
			*model = s.ModelFor(args[0])
		}
		found, err := s.Find(cmd.Context(), *model, args[0], console.SearchOptions(cmd))
		if err != nil {
			return pointAt(args[0], inModel(s, *model, err))
		}
		answer := newAnswer(s, args[0], found)
		return errors.Join(console.Exit(answer.code), answer.write(cmd, format, out))
	}
	return cmd
}

// inModel says which of several models an error is about.
func inModel(s *Subject, model string, err error) error {
	if len(s.Models) < 2 || !slices.Contains(s.ModelNames(), model) {
		return err
	}
	return fmt.Errorf("in model %s, %w", model, err)
}

// pointAt shows where in an expression its fault is.
func pointAt(expression string, err error) error {
	problem, ok := errors.AsType[*syntax.Error](err)
	if !ok {
		return err
	}
	return fmt.Errorf("column %d of the expression: %w\n%s", problem.Offset+1, err, style.Pointer(expression, problem.Offset))
}

// answerFormat is the version of an answer's JSON form.
const answerFormat = 1

// An answer is the outcome of find.
type answer struct {
	Format     int           `json:"format"`
	Answer     string        `json:"answer"`
	Policy     string        `json:"policy"`
	Expression string        `json:"expression"`
	Model      report.Model  `json:"model"`
	Trace      *traces.Trace `json:"trace,omitempty"`

	subject  *Subject
	code     console.Code
	sentence string
}

func newAnswer(s *Subject, expression string, found *subject.Found) answer {
	a := answer{Format: answerFormat, Policy: s.Name(), Expression: expression, Model: found.Model, Trace: found.Trace, subject: s}
	states := style.Count(a.Model.States, "state")
	switch {
	case a.Model.Failure != nil:
		a.Answer, a.code, a.sentence = "error", console.Broken, a.Model.Failure.Message
	case a.Trace != nil && len(a.Trace.Steps) == 0:
		a.Answer, a.sentence = "found", "it holds from the start."
	case a.Trace != nil && imposed.Among(a.Model.Assumptions) != "":
		a.Answer, a.sentence = "found", fmt.Sprintf("it holds after %s; a way with more than the search's bounds may be shorter.", style.Count(len(a.Trace.Steps), "step"))
	case a.Trace != nil:
		a.Answer, a.sentence = "found", fmt.Sprintf("it holds after %s, and no way is shorter.", style.Count(len(a.Trace.Steps), "step"))
	case a.Model.Complete:
		a.Answer, a.code = "never", console.Failed
		a.sentence = fmt.Sprintf("%s holds nowhere in the %s that %s can reach%s.", expression, states, a.Model.Name, insideConstraint(a.Model.Assumptions))
	default:
		a.Answer, a.code = "undecided", console.Undecided
		a.sentence = fmt.Sprintf("not found in %s, but the search stopped: %s.", states, a.Model.Stopped)
	}
	return a
}

// insideConstraint qualifies a claim about all that a search met, if the machine has a Constraint.
func insideConstraint(assumptions []model.Assumption) string {
	if slices.ContainsFunc(assumptions, func(a model.Assumption) bool { return a.Name == imposed.Constraint }) {
		return " inside its Constraint"
	}
	return ""
}

func (a answer) write(cmd *cobra.Command, format string, out *console.Out) error {
	if a.Trace == nil && (format == "trace" || format == "scenario") {
		console.Note(cmd, "%s: %s", a.Answer, a.sentence)
		if a.code == console.Failed && len(a.Model.Assumptions) > 0 {
			console.Note(cmd, "assuming %s", strings.Join(imposed.Settings(a.Model.Assumptions), ", "))
		}
		return nil
	}
	return out.Write(cmd, func(w io.Writer) error {
		switch format {
		case "json":
			return jsonfile.Write(w, a)
		case "trace":
			return jsonfile.Write(w, a.Trace)
		case "scenario":
			run := *a.Trace
			run.Summary = "" // the expectation says it
			return writeScenario(w, a.subject, &run, string(*out), scenario.Expectation(a.Expression))
		}
		page := style.NewPage(out.Style(cmd))
		a.describe(page)
		return page.Flush(w)
	})
}

func (a answer) describe(page style.Page) {
	if a.Model.Failure != nil && a.Model.Failure.Trace != nil {
		console.AddTrace(page, a.Model.Failure.Trace, text.Options{})
	} else if a.Trace != nil {
		console.AddTrace(page, a.Trace, text.Options{})
	}
	page.Gap()
	page.Hang(a.code.Tone().Of(a.Answer+": "), style.Bold.Of(a.sentence))
	var assumptions []style.Text
	for _, setting := range imposed.Settings(a.Model.Assumptions) {
		assumptions = append(assumptions, style.Plain.Of(setting))
	}
	if a.code == console.Failed && len(assumptions) > 0 {
		page.Indent(len(a.Answer)+2).List(style.Dim.Of("assuming "), assumptions)
	}
}
