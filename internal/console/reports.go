package console

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/latebrake-tools/modelcheck/internal/style"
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
	format string
	files  []reportFile
	traces traceFolder
}

type reportFile struct{ format, path string }

// Register adds --format, --report and --out.
func (o *Reports) Register(cmd *cobra.Command) {
	ChoiceFlag(cmd, &o.format, "format", "what to print", reportFormats...)
	cmd.Flags().Var(&value{kind: "FORMAT=FILE", parse: o.addFile}, "report", "also write a report to a file (repeatable)")
	PathFlag(cmd, (*string)(&o.traces), "out", "DIR", "save each violation's trace as DIR/PROPERTY.json")
	_ = cmd.MarkFlagDirname("out") // fails only for an unknown flag
	var prefixes []string
	for _, format := range reportFormats {
		prefixes = append(prefixes, format+"=")
	}
	_ = cmd.RegisterFlagCompletionFunc("report", cobra.FixedCompletions(prefixes, cobra.ShellCompDirectiveNoSpace))
}

func (o *Reports) addFile(text string) error {
	format, path, _ := strings.Cut(text, "=")
	if path == "" || path == "-" {
		return errors.New("write it as FORMAT=FILE, such as junit=report.xml; --format prints a report")
	}
	for _, other := range o.files {
		if filepath.Clean(other.path) == filepath.Clean(path) {
			return fmt.Errorf("%s would hold two reports", path)
		}
	}
	o.files = append(o.files, reportFile{format, path})
	return checkChoice(format, reportFormats)
}

// Prepare makes the folders, refuses those that cannot be written to, and
// removes an earlier run's traces from --out. Call it first of all, so that no
// long search is wasted and no run that ends early leaves stale traces.
func (o *Reports) Prepare() error {
	err := o.traces.clear()
	for _, f := range o.files {
		err = errors.Join(err, PrepareFile(f.path))
	}
	return err
}

// Spare returns an error if a report would be written over the file at path.
func (o *Reports) Spare(path string) error {
	if slices.ContainsFunc(o.files, func(f reportFile) bool { return SameFile(f.path, path) }) {
		return fmt.Errorf("will not write over %s, which is an input", path)
	}
	return nil
}

// Write sends r everywhere that the flags say, and returns what the command
// should return. One output that fails does not keep back the others.
func (o *Reports) Write(cmd *cobra.Command, r *report.Report) error {
	r.Tool = Tool(cmd)
	saved, err := o.traces.save(r)
	problems := []error{Exit(reportCode(r)), err}
	for _, f := range o.files {
		problems = append(problems, WriteFile(f.path, r.Origin, func(w io.Writer) error {
			return writeReport(w, f.format, r, style.Style{})
		}))
	}
	if summary := os.Getenv("GITHUB_STEP_SUMMARY"); summary != "" && o.format == "github" {
		problems = append(problems, ci.AppendSummary(summary, r))
	}
	// Standard output comes last: its reader may have gone.
	problems = append(problems, Print(cmd, func(w io.Writer) error { return writeReport(w, o.format, r, Style(cmd)) }))
	for _, path := range o.traces.leftovers(r, saved) {
		Note(cmd, "%s is not from this run. It was left, since it is not a trace as --out saves them.", path)
	}
	if o.format == "text" {
		o.advise(cmd, r, saved)
	}
	return errors.Join(problems...)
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
