package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/latebrake-tools/modelcheck/internal/cli/console"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
	"github.com/latebrake-tools/modelcheck/report/viewer"
	"github.com/latebrake-tools/modelcheck/traces"
	"github.com/latebrake-tools/modelcheck/traces/export"
	"github.com/latebrake-tools/modelcheck/traces/scenario"
	"github.com/latebrake-tools/modelcheck/traces/text"
)

func (a App) traceCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "trace",
		Short:   "Show, replay, view or export a saved trace",
		Long:    "Work with a trace that check --out saved. A trace needs no other file.",
		Example: a.examples("trace show trace.json", "trace replay trace.json", "trace view trace.json --out trace.html"),
	}
	for _, child := range []*cobra.Command{a.showCommand(), a.replayCommand(), a.viewCommand(), a.exportCommand()} {
		child.Args = cobra.ExactArgs(1)
		child.ValidArgsFunction = cobra.FixedCompletions([]string{"json"}, cobra.ShellCompDirectiveFilterFileExt)
		cmd.AddCommand(child)
	}
	return cmd
}

func (a App) showCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "show FILE",
		Short:   "Print a trace, with the fields that each step changed",
		Example: a.examples("trace show trace.json", "trace show trace.json --full", "trace show trace.json --fields NAME,NAME"),
	}
	var options text.Options
	cmd.Flags().BoolVar(&options.Full, "full", false, "show every field at every step")
	console.NamesFlag(cmd, &options.Fields, "fields", "show only these fields, at every step")
	cmd.MarkFlagsMutuallyExclusive("full", "fields")
	console.LimitFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		t, err := console.ReadTrace(cmd, args[0])
		if err != nil {
			return err
		}
		if err := checkFields(t, options.Fields); err != nil {
			return err
		}
		page := style.NewPage(console.Style(cmd))
		console.AddTrace(page, t, options)
		page.Gap()
		page.Paragraph(style.Dim.Of(provenance(t)))
		return console.Print(cmd, page.Flush)
	}
	return cmd
}

func checkFields(t *traces.Trace, names []string) error {
	known := make([]string, len(t.Fields))
	for i, f := range t.Fields {
		known[i] = f.Name
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return fmt.Errorf("the trace has no field %q; %s", name, cmp.Or(suggest.Hint(name, known), "it has none at all"))
		}
	}
	return nil
}

// provenance says what a trace was recorded on.
func provenance(t *traces.Trace) string {
	sentence := "Recorded on model " + t.Model
	if t.Origin != nil && t.Origin.Name != "" {
		sentence += " of " + t.Origin.Name
	}
	for i, assumption := range t.Assumptions {
		sentence += ", "
		if i == 0 {
			sentence += "assuming "
		}
		sentence += assumption.Name + " = " + assumption.Value
	}
	return sentence + "."
}

func (a App) viewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "view FILE",
		Short:   "Write a trace as one web page that works offline",
		Example: a.examples("trace view trace.json --out trace.html"),
	}
	out := console.OutFlag(cmd)
	console.LimitFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		t, err := console.ReadTrace(cmd, args[0])
		if err != nil {
			return err
		}
		if *out == "" && console.IsTerminal(cmd.OutOrStdout()) {
			return console.UsageError(cmd, "a web page is of no use in a terminal; add --out PAGE.html")
		}
		tool := console.Tool(cmd)
		if !a.canBuild(cmd, t) {
			tool.Name = "" // so the page gives none of its commands
		}
		return out.Write(cmd, func(w io.Writer) error { return viewer.Trace(w, t, tool) })
	}
	return cmd
}

// canBuild reports whether t's model is one of this program's. Any program can view any trace.
func (a App) canBuild(cmd *cobra.Command, t *traces.Trace) bool {
	if a.hasArgument() && t.Origin == nil {
		return false
	}
	_, err := console.Load(cmd, t.Model, func() (Model, error) {
		s, err := a.Load(*cmp.Or(t.Origin, &traces.Origin{}))
		if err != nil {
			return Model{}, err
		}
		return s.Model(t.Model)
	})
	return err == nil
}

func (a App) exportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export FILE",
		Short: "Turn a trace into a scenario, a tester's checklist, a diagram or ITF",
		Long: `Write a trace in another format:

  scenario  its events as a file for the run command, to keep as a test
  qa        a Markdown checklist: do this, force that failure, expect this
  mermaid   a sequence diagram
  itf       the Informal Trace Format of Apalache and Quint`,
		Example: a.examples("trace export trace.json --format qa", "trace export trace.json --format scenario --out bug.scenario"),
	}
	var format string
	console.ChoiceFlag(cmd, &format, "format", "what to write", "scenario", "qa", "mermaid", "itf")
	out := console.OutFlag(cmd)
	console.LimitFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		t, err := console.ReadTrace(cmd, args[0])
		if err != nil {
			return err
		}
		write := map[string]func(io.Writer, *traces.Trace) error{
			"qa": export.QA, "mermaid": export.Mermaid, "itf": export.ITF,
			"scenario": func(w io.Writer, t *traces.Trace) error {
				s, err := a.loadFor(cmd, t, "", nil)
				if err != nil {
					return err
				}
				// A replay can say which function is stuck. Writing the scenario reports all else.
				if replayed, err := subject.Replay(cmd.Context(), s, t); err == nil && replayed.Status == traces.Interrupted {
					return console.Fail(console.Undecided, errors.New(replayed.Reason))
				}
				return writeScenario(w, s, t, string(*out))
			},
		}[format]
		return out.Write(cmd, func(w io.Writer) error { return write(w, t) })
	}
	return cmd
}

// writeScenario writes t as a scenario that is to be saved at path, if that is
// known, and that ends with the lines given.
func writeScenario(w io.Writer, s *Subject, t *traces.Trace, path string, end ...scenario.Line) error {
	sc, err := s.Transcribe(t)
	if err != nil {
		return fmt.Errorf("cannot make a scenario of the trace: %w", err)
	}
	sc.Lines = append(sc.Lines, end...)
	s.Relocate(sc, path)
	_, err = io.WriteString(w, sc.String())
	return err
}

// loadFor builds the subject that t was recorded on, or else the one that is
// named instead, under t's overrides and then those of assume.
func (a App) loadFor(cmd *cobra.Command, t *traces.Trace, instead string, assume []string) (*Subject, error) {
	origin := traces.Origin{Name: a.Argument.Default}
	if t.Origin != nil {
		origin = *t.Origin
	}
	if instead != "" {
		origin.Name, origin.Sources = instead, nil
	}
	if len(assume) > 0 {
		origin.Assume = console.Overriding(origin.Assume, assume)
	}
	return a.load(cmd, origin)
}
