// Package stepper lets a person fire a machine's events one by one.
package stepper

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/latebrake-tools/modelcheck/internal/cli/console"
	"github.com/latebrake-tools/modelcheck/internal/files/safefile"
	"github.com/latebrake-tools/modelcheck/internal/files/textfile"
	"github.com/latebrake-tools/modelcheck/internal/limits/watchdog"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
	"github.com/latebrake-tools/modelcheck/traces/scenario"
)

type stepper struct {
	ctx         context.Context
	subject     *subject.Subject
	model       string
	session     *scenario.Session
	page        style.Page
	interactive bool   // a person is at the keys, so the choices follow each step
	choices     string // as last shown

	start []scenario.Line // the init and given lines
	body  []scenario.Line
	saved map[string]bool // the files that this session may write again
	code  console.Code
}

// Run reads commands from cmd's stdin until it ends. A script's exit code tells
// of its mistakes and of the promises that it broke; a person has seen them.
func Run(cmd *cobra.Command, s *subject.Subject, model string) error {
	st := &stepper{ctx: cmd.Context(), subject: s, model: model, page: style.NewPage(console.Style(cmd)), saved: map[string]bool{}}
	in := newInput(cmd, st.completions)
	st.interactive = in.terminal != nil
	st.page.Paragraph(style.Plain.Sprintf("Stepping through %s. Type an event's name, list or help.", s.Name()))
	if err := st.restart(nil); err != nil {
		if failure, is := errors.AsType[*scenario.Failure](err); is && failure.ModelError {
			return console.Fail(console.Broken, errors.New(failure.Message))
		}
		return err
	}
	finish := func(result error) error { return errors.Join(result, console.Print(cmd, st.page.Flush)) }
	for {
		if err := console.Print(cmd, st.page.Flush); err != nil {
			return err
		}
		line, err := in.next(cmd.Context(), fmt.Sprintf("%d> ", st.session.Steps()), st.page)
		word, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		quit := errors.Is(err, io.EOF) || rest == "" && (word == "quit" || word == "exit")
		switch {
		case st.ctx.Err() != nil:
			return finish(console.Fail(console.Undecided, errors.New(watchdog.Interruption(st.ctx))))
		case quit && st.interactive:
			return finish(nil)
		case quit:
			return finish(console.Exit(st.code))
		case err != nil:
			return err
		}
		err = st.execute(line, word, strings.TrimSpace(rest))
		if stuck, is := errors.AsType[*textfile.Error](err); is && stuck.Err != nil && st.ctx.Err() != nil {
			return finish(console.Fail(console.Undecided, errors.New(stuck.Message)))
		}
		st.report(err)
	}
}

func (st *stepper) execute(line, word, rest string) error {
	switch {
	case word == "help" && rest == "":
		st.help()
	case word == "trace" && rest == "":
		st.showTrace()
	case word == "undo" && rest == "":
		return st.undo()
	case word == "list":
		return st.list(rest)
	case word == "show":
		return st.show(rest)
	case word == "save":
		return st.save(rest)
	default:
		err := st.play(line)
		if _, unknown := errors.AsType[*textfile.Error](err); unknown && st.ctx.Err() == nil && !strings.Contains(word, "(") {
			if command := st.misspeltCommand(word); command != "" {
				return fmt.Errorf("unknown command or action %q; %s", word, suggest.Ask(word, command))
			}
		}
		return err
	}
	return nil
}

// report shows an error without its place, which is the line just typed.
func (st *stepper) report(err error) {
	if err == nil {
		return
	}
	message, code := err.Error(), console.BadInput
	if failure, ok := errors.AsType[*scenario.Failure](err); ok {
		message, code = failure.Message, console.Failed
		if failure.ModelError {
			code = console.Broken
		}
	} else if problem, ok := errors.AsType[*textfile.Error](err); ok {
		message = problem.Message
	}
	st.code = st.code.And(code)
	st.page.Paragraph(style.Bad.Of(message))
}

func (st *stepper) restart(start []scenario.Line) error {
	session, err := st.subject.Start(st.model, &scenario.Scenario{Lines: start})
	if err != nil {
		return err
	}
	st.session, st.start, st.body = session, start, session.Expectations()
	st.showState(false)
	st.showFindings()
	return st.showChoices()
}

// play takes a line of a scenario, or the number of an enabled action.
func (st *stepper) play(typed string) error {
	line, err := scenario.ParseLine("", 1, typed)
	if err != nil {
		return err
	}
	switch line.Kind {
	case scenario.Comment:
		return nil
	case scenario.Given, scenario.Init:
		if st.session.Steps() > 0 {
			return errors.New("the initial state can be chosen only before the first event; undo first")
		}
		return st.restart([]scenario.Line{line})
	case scenario.Event:
		if n, err := strconv.Atoi(strings.TrimSpace(typed)); err == nil {
			return st.fireNumber(n)
		}
		return st.fire(line)
	case scenario.Expect, scenario.Violated, scenario.Reached, scenario.Disabled:
		if err := st.session.DoContext(st.ctx, line); err != nil {
			return err
		}
		st.body = append(st.body, line)
		st.page.Line(style.Good.Of("It holds, and will be saved."))
		return nil
	}
	return fmt.Errorf("%s is for files; here, give it as a flag of the run command", line.Kind)
}

func (st *stepper) fireNumber(n int) error {
	enabled, err := st.enabled()
	if err != nil {
		return err
	}
	if n < 1 || n > len(enabled) {
		return fmt.Errorf("no event has the number %d; list shows the %d that can happen", n, len(enabled))
	}
	return st.fire(scenario.Line{Text: enabled[n-1].Name})
}

func (st *stepper) fire(line scenario.Line) error {
	if err := st.session.DoContext(st.ctx, line); err != nil {
		return err
	}
	t := st.trace()
	line.Text = t.Steps[len(t.Steps)-1].Action // as the machine spells it
	st.body = append(append(st.body, line), st.session.Expectations()...)
	st.showStep(t)
	st.showFindings()
	if st.interactive {
		return st.showChoices()
	}
	return nil
}

func (st *stepper) undo() error {
	undone := st.session.Undo()
	if !undone {
		return errors.New("there is nothing to undo")
	}
	for i, line := range slices.Backward(st.body) {
		if line.Kind == scenario.Event {
			st.page.Line(style.Plain.Of("Took back "), style.Accent.Of(line.Text), style.Plain.Of("."))
			st.body = st.body[:i]
			break
		}
	}
	if st.interactive {
		return st.showChoices()
	}
	return nil
}

func (st *stepper) save(path string) error {
	if unquoted, err := strconv.Unquote(path); err == nil {
		path = unquoted
	}
	switch {
	case path == "":
		return errors.New("give a file, as in: save my.scenario")
	case len(st.body) == 0:
		return errors.New("there is nothing to save yet")
	}
	t := st.trace()
	t.Init = 0 // st.start chooses it, in the user's own words
	sc := &scenario.Scenario{Lines: slices.Concat(scenario.Header(t), st.start, st.body)}
	st.subject.Relocate(sc, path)
	write := safefile.Create
	if st.saved[path] {
		write = safefile.Write
	}
	err := console.PrepareFile(path)
	if err == nil {
		err = write(path, []byte(sc.String()))
	}
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists, and was left as it is; choose another name", path)
	} else if err != nil {
		return err
	}
	st.saved[path] = true
	st.page.Paragraph(style.Good.Sprintf("Saved %s in %s.", style.Count(st.session.Steps(), "event"), path))
	return nil
}
