package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/latebrake-tools/modelcheck/internal/cli/console"
	"github.com/latebrake-tools/modelcheck/internal/imposed"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/internal/text/escape"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/traces"
	"github.com/latebrake-tools/modelcheck/traces/text"
)

func (a App) replayCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "replay FILE",
		Short: "Run a trace's events again, to see whether its violation is gone",
		Long: `Run the saved events again and name the first step that differs. The exit code
is 1 if the violation still happens and 0 if it is gone. For a witness or a plain
run it is 0 if the events still show the same.

There is no search, except where one run cannot decide the property, as for a
dead end. The limits apply to that search.`,
		Example: a.examples("trace replay trace.json", "trace replay trace.json $FLAG $ARG"),
	}
	instead := a.argumentFlag(cmd, "replay on this instead of the one in the trace")
	var assume []string
	if a.hasArgument() {
		console.AssumeFlag(cmd, &assume)
	}
	console.SearchFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		t, err := console.ReadTrace(cmd, args[0])
		if err != nil {
			return err
		}
		if t.Mismatch != nil {
			return fmt.Errorf("%s is of a program that ran in the design's place, so replay it on that:\n  %s lockstep --replay %s -- %s",
				args[0], cmd.Root().Name(), escape.ShellWord(args[0]), escape.JoinEach(t.Mismatch.Command, " ", escape.ShellWord))
		}
		s, err := a.loadFor(cmd, t, *instead, assume)
		if err != nil {
			return err
		}
		replayed, err := subject.Replay(cmd.Context(), s, t)
		if err != nil {
			return err
		}
		if replayed.Status == traces.NeedsSearch {
			if err := decideBySearch(cmd, s, t, replayed); err != nil {
				return err
			}
		}
		page := style.NewPage(console.Style(cmd))
		code := describeReplay(page, s, t, replayed)
		err = console.Print(cmd, page.Flush)
		if o := t.Origin; code == console.Failed && *instead == "" && a.hasArgument() && o.IsFile() {
			console.Note(cmd, "This ran the copy of %s that the trace carries. To try a fix, add --%s %s", o.Name, a.flagFor(s), escape.ShellWord(o.Name))
		}
		return errors.Join(console.Exit(code), err)
	}
	return cmd
}

// decideBySearch searches for what a replay alone could not decide.
func decideBySearch(cmd *cobra.Command, s *Subject, t *traces.Trace, replayed *traces.Replayed) error {
	plan := subject.Plan{Models: []string{t.Model}, Options: console.SearchOptions(cmd)}
	if t.Property != nil {
		plan.Properties = []string{t.Property.Name}
	}
	r, err := s.Check(cmd.Context(), plan)
	if err != nil {
		return err
	}
	if failure := r.Models[0].Failure; failure != nil {
		replayed.Status, replayed.Reason = traces.Failed, failure.Message
		replayed.Trace = cmp.Or(failure.Trace, replayed.Trace)
		return nil
	}
	for _, p := range r.Properties {
		switch {
		case p.Verdict == invariants.Error:
			replayed.Status, replayed.Reason = traces.Failed, p.Reason
		case p.Verdict == invariants.Violated && t.Purpose != traces.ModelError:
			replayed.Status, replayed.Reason = traces.Reproduced, "one run cannot decide it, and a search finds it still broken"
		default:
			continue
		}
		replayed.Trace = cmp.Or(p.Trace, replayed.Trace)
		return nil
	}
	switch m := r.Models[0]; {
	case replayed.Outside: // the search stays inside it too
	case m.Complete:
		replayed.Status, replayed.Reason = traces.Gone, "one run cannot decide it, and a complete search finds nothing wrong"+insideConstraint(m.Assumptions)
	default:
		replayed.Reason = "one run cannot decide it, and the search stopped: " + m.Stopped
	}
	return nil
}

func describeReplay(page style.Page, s *Subject, t *traces.Trace, replayed *traces.Replayed) console.Code {
	console.AddTrace(page, replayed.Trace, text.Options{})
	page.Gap()
	switch d := replayed.Difference; {
	case d == nil && replayed.Status == traces.Interrupted:
		page.Paragraph(style.Plain.Of("The replay did not come to its end."))
	case d == nil:
		page.Paragraph(style.Plain.Of("Every saved step happens as it did."))
	case d.Step == 0:
		page.Paragraph(style.Bold.Of("The first difference is in the initial state: "), style.Plain.Of(d.Message))
	default:
		page.Paragraph(style.Bold.Sprintf("The first difference is at step %d, %s: ", d.Step, d.Action), style.Plain.Of(d.Message))
	}
	var others []string
	for _, f := range replayed.Others {
		if !f.NotPromised {
			others = append(others, f.Name)
		}
	}
	if len(others) > 0 {
		page.Paragraph(style.Warn.Of("These events break other properties: " + strings.Join(others, ", ")))
	}

	word, code := judgeReplay(t.Purpose, replayed.Status)
	what := "the run"
	if t.Property != nil {
		what = t.Property.Name
	}
	page.Hang(code.Tone().Of(word+": "), style.Bold.Sprintf("%s on %s: %s.", what, s.Name(), replayed.Reason))
	if bounds := imposed.Among(replayed.Trace.Assumptions); bounds != "" && replayed.Status == traces.Gone {
		page.Indent(len(word) + 2).Paragraph(style.Dim.Of("assuming " + bounds))
	}
	return code
}

func judgeReplay(purpose traces.Purpose, status traces.Status) (string, console.Code) {
	wanted := purpose == traces.Witness || purpose == traces.Run
	switch {
	case status == traces.Failed:
		return "error", console.Broken
	case status == traces.NeedsSearch || status == traces.Interrupted:
		return "undecided", console.Undecided
	case status == traces.Reproduced && wanted:
		return "reproduced", console.OK
	case status == traces.Reproduced:
		return "violated", console.Failed
	case wanted:
		return "mismatched", console.Failed
	}
	return "gone", console.OK
}
