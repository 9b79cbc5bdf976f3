package console

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/latebrake-tools/modelcheck/internal/files/safefile"
	"github.com/latebrake-tools/modelcheck/internal/files/textfile"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/report/ci"
)

// InputExtension is the key of the root command's annotation that gives the
// extension of the program's input files, such as "toml".
const InputExtension = "input-extension"

// reportFailure writes the problems that ended a run into each report that the
// run was asked for and did not write, so that none keeps an earlier verdict.
func (r *run) reportFailure(cmd *cobra.Command, code Code, problems []error) error {
	files, others := requestedReports(cmd, r.Args)
	failure := report.OfErrors("", problems)
	failure.Tool = Tool(cmd)
	if code == Undecided {
		failure.Verdict = invariants.Undecided
	}
	for _, problem := range problems {
		if placed, is := errors.AsType[*textfile.Error](problem); is {
			others = append(others, placed.File)
		}
	}
	_ = Inputs(cmd, others...) // a report that clashes is left alone
	var errs []error
	for _, f := range files {
		if !r.claims.has(f.path) {
			_ = Output(cmd, f.flag, f.path) // likewise
		}
		due, blocking := r.claims.markDone(f.path), r.abandoned.Load() && safefile.IsStream(f.path)
		if due && !blocking && !f.mayBeInput(cmd) {
			errs = append(errs, safefile.WriteFunc(f.path, func(w io.Writer) error { return writeReport(w, f.format, failure, style.Style{}) }))
		}
	}
	return errors.Join(append(errs, r.printFailure(cmd, failure, problems))...)
}

func (r *run) printFailure(cmd *cobra.Command, failure *report.Report, problems []error) error {
	o := targetOf[Reports](cmd, "report")
	switch {
	case o == nil || o.format == "text" || !slices.Contains(reportFormats, o.format) || r.printing.Load():
	case r.printed.Load() && o.format == "github":
		_ = ci.GitHubErrors(cmd.OutOrStdout(), problems) // they are on stderr already
	case !r.printed.Load():
		_ = writeReport(cmd.OutOrStdout(), o.format, failure, style.Style{}) // likewise
		due := o.summary() != "" && r.claims.markDone(o.summary())
		if due {
			return ci.AppendSummary(o.summary(), failure)
		}
	}
	return nil
}

// requestedReports finds the report files on a command line, which need not be
// one that parses, and returns its other words, any of which may name an input.
func requestedReports(cmd *cobra.Command, args []string) (files []reportFile, others []string) {
	for ; len(args) > 0 && args[0] != "--"; args = args[1:] {
		word, text, joined := strings.Cut(args[0], "=")
		name, isFlag := strings.CutPrefix(word, "--")
		isHTML := targetOf[htmlPath](cmd, name) != nil
		switch {
		case isFlag && (isHTML || targetOf[Reports](cmd, name) != nil):
			if !joined && len(args) > 1 {
				args, text = args[1:], args[1]
			}
			if f, err := parseReport(text); !isHTML && err == nil {
				files = append(files, f)
			} else if isHTML && text != "" && text[0] != '-' {
				files = append(files, reportFile{flag: "--html", format: "html", path: text, bare: true})
			}
		case isFlag:
			others = append(others, text)
		default:
			others = append(others, args[0])
		}
	}
	return files, append(others, args...)
}

// mayBeInput reports whether f could be an input that the run never came to: a
// file that the model would have been built from, or the argument that a flag
// took because its own was left out.
func (f reportFile) mayBeInput(cmd *cobra.Command) bool {
	target, err := filepath.EvalSymlinks(f.path)
	if err != nil {
		target = f.path
	}
	extension := strings.ToLower(filepath.Ext(target))
	if own := cmd.Root().Annotations[InputExtension]; own != "" && extension == "."+strings.ToLower(own) && own != f.format {
		return true
	}
	if !f.bare || strings.HasPrefix(extension, ".htm") || safefile.IsStream(f.path) {
		return false
	}
	file, err := os.Open(f.path)
	if err != nil {
		return false
	}
	defer file.Close()
	var first [2]byte
	n, _ := file.Read(first[:])
	return n > 0 && string(first[:]) != "<!"
}
