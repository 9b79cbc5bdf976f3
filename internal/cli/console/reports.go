package console

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/latebrake-tools/modelcheck/internal/files/safefile"
	"github.com/latebrake-tools/modelcheck/internal/text/escape"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/report/ci"
	"github.com/latebrake-tools/modelcheck/report/plain"
	"github.com/latebrake-tools/modelcheck/report/viewer"
)

var reportFormats = []string{"text", "json", "junit", "sarif", "github", "markdown", "html"}

func writeReport(w io.Writer, format string, r *report.Report, s style.Style) error {
	switch format {
	case "json":
		return r.WriteJSON(w)
	case "junit":
		return ci.JUnit(w, r)
	case "sarif":
		return ci.SARIF(w, r)
	case "github":
		return ci.GitHub(w, r)
	case "markdown":
		return ci.Markdown(w, r)
	case "html":
		return viewer.Report(w, r)
	}
	return plain.Write(w, r, plain.Options(s))
}

// Reports holds the flags that say where a report goes.
type Reports struct {
	// ArgumentFlag names the flag that stands for what was checked, such as "policy".
	ArgumentFlag string
	// Brief shortens the printed text of an allowed change. A report in a file is always whole.
	Brief bool

	format string
	files  []reportFile
	traces traceFolder
}

// A reportFile is a report that a flag asks for.
type reportFile struct {
	flag, format, path string
	bare               bool // the flag takes only a path, which could be any argument
}

// htmlPath is the type of what --html parses into.
type htmlPath string

// HTMLFlag adds --html FILE. The command claims and writes the file; if it fails
// before that, the page shows its errors.
func HTMLFlag(cmd *cobra.Command, path *string, usage string) {
	PathFlag(cmd, (*htmlPath)(path), "html", "FILE", usage)
}

// ReportFlags adds --format, --report, --out and --strict.
func ReportFlags(cmd *cobra.Command) *Reports {
	o := new(Reports)
	ChoiceFlag(cmd, &o.format, "format", "what to print", reportFormats...)
	addFlag(cmd, o, "report", "FORMAT=FILE", "also write a report to a file (repeatable)", func(text string) error {
		f, err := parseReport(text)
		o.files = append(o.files, f)
		return err
	})
	PathFlag(cmd, &o.traces, "out", "DIR", "save each violation's trace as DIR/PROPERTY.json")
	cmd.Flags().Bool("strict", false, "fail on an empty proof, and on one that assumes that storing a state changes nothing")
	_ = cmd.MarkFlagDirname("out") // fails only for an unknown flag
	var prefixes []string
	for _, format := range reportFormats {
		prefixes = append(prefixes, format+"=")
	}
	_ = cmd.RegisterFlagCompletionFunc("report", cobra.FixedCompletions(prefixes, cobra.ShellCompDirectiveNoSpace))
	return o
}

func parseReport(text string) (reportFile, error) {
	format, path, _ := strings.Cut(text, "=")
	if path == "" || path == "-" {
		return reportFile{}, errors.New("write it as FORMAT=FILE, such as junit=report.xml; --format prints a report")
	}
	return reportFile{flag: "--report " + format, format: format, path: path}, checkChoice(format, reportFormats)
}

// summary returns the file of GitHub's job summary, if one is to be added to.
func (o *Reports) summary() string {
	if o.format != "github" {
		return ""
	}
	return os.Getenv("GITHUB_STEP_SUMMARY")
}

// claimOutputs claims the files of a command's [Out] or [Reports], before any long
// search can be wasted on them.
func claimOutputs(cmd *cobra.Command) error {
	if out := valueOf[Out](cmd, "out"); !out.isStdout() {
		return Output(cmd, "--out", string(out))
	}
	o := targetOf[Reports](cmd, "report")
	if o == nil {
		return nil
	}
	problems := []error{o.traces.claim(cmd)}
	for _, f := range o.files {
		problems = append(problems, Output(cmd, f.flag, f.path))
	}
	if summary := o.summary(); summary != "" {
		problems = append(problems, runOf(cmd).claims.addOutput(&claim{role: "GITHUB_STEP_SUMMARY", path: summary, stream: safefile.IsStream(summary)}))
	}
	return errors.Join(problems...)
}

// Expect returns an error if the trace of one of these properties would be saved
// in a file that has another use.
func (o *Reports) Expect(cmd *cobra.Command, properties []invariants.Info) error {
	for _, p := range properties {
		if o.traces == "" || p.NotPromised || p.Kind.IsWitness() {
			continue
		}
		if err := runOf(cmd).claims.checkFree("--out", o.traces.pathOf(p)); err != nil {
			return err
		}
	}
	return nil
}

// Write sends r everywhere that the flags say, and returns what the command
// should return. One output that fails does not keep back the others. Only now
// are an earlier run's traces removed from --out.
func (o *Reports) Write(cmd *cobra.Command, r *report.Report) error {
	if err := Sources(cmd, r.Origin); err != nil {
		return err
	}
	r.Tool = Tool(cmd)
	cleared := o.traces.clear(cmd)
	saved, err := o.traces.save(cmd, r)
	problems := []error{Exit(reportCode(r)), cleared, err}
	for _, f := range o.files {
		problems = append(problems, WriteOutput(cmd, f.path, func(w io.Writer) error {
			return writeReport(w, f.format, r, style.Style{})
		}))
	}
	if summary := o.summary(); summary != "" {
		problems = append(problems, runOf(cmd).change(summary, func() error { return ci.AppendSummary(summary, r) }))
	}
	// Standard output comes last: its reader may have gone.
	problems = append(problems, Print(cmd, func(w io.Writer) error {
		if o.Brief && o.format == "text" {
			return plain.WriteBrief(w, r, plain.Options(Style(cmd)))
		}
		return writeReport(w, o.format, r, Style(cmd))
	}))
	for _, path := range o.traces.leftovers(r, saved) {
		Note(cmd, "%s is not from this run. It was left, since it is not a trace as --out saves them.", path)
	}
	if o.format == "text" {
		o.advise(cmd, r, saved)
	}
	return errors.Join(problems...)
}

// advise says what to run after a check that did not pass.
func (o *Reports) advise(cmd *cobra.Command, r *report.Report, saved []string) {
	limited := slices.ContainsFunc(r.Models, func(m report.Model) bool { return len(m.Spread) > 0 })
	switch {
	case len(saved) > 0:
		trace, file := r.Tool.Name+" trace ", escape.ShellWord(saved[0])
		replay := trace + "replay " + file
		if l := r.Lockstep; l != nil {
			replay = r.Tool.Name + " lockstep --replay " + file + " -- " + escape.JoinEach(l.Command, " ", escape.ShellWord)
		} else if o.ArgumentFlag != "" && r.Origin.IsFile() {
			replay += " --" + o.ArgumentFlag + " " + escape.ShellWord(r.Origin.Name)
		}
		Note(cmd, "Saved %s in %s. Next, step through the first in a browser, and replay it after a fix:\n  %sview %s --out trace.html\n  %s",
			style.Count(len(saved), "trace"), o.traces, trace, file, replay)
	case o.traces == "" && len(failingTraces(r)) > 0 && r.Lockstep != nil:
		if !cmd.Flags().Changed("replay") {
			Note(cmd, "Next: add --out DIR to save the trace, then view it with '%s trace view', or run it again with --replay.", r.Tool.Name)
		}
	case o.traces == "" && len(failingTraces(r)) > 0:
		Note(cmd, "Next: add --out DIR to save each trace, then view, replay or export it with '%s trace'.", r.Tool.Name)
	case r.Verdict == invariants.Undecided && limited && !errors.Is(context.Cause(cmd.Context()), context.Canceled) && cmd.Flags().Lookup("simulate") != nil:
		Note(cmd, "Next: raise the limit, shrink the model, or hunt for faults with --simulate 100.")
	}
}

// Tool names the program that cmd is part of.
func Tool(cmd *cobra.Command) report.Tool {
	return report.Tool{Name: cmd.Root().Name(), Version: cmd.Root().Version}
}

func reportCode(r *report.Report) Code {
	code := CodeFor(r.Verdict)
	if c := r.Change; c != nil && !c.Allowed && (code == OK || len(c.Weakenings) > 0) {
		return code.And(Failed)
	}
	return code
}
