package console

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/latebrake-tools/modelcheck/internal/text/escape"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/report"
)

// ArgumentFlag is the key of the root command's annotation that names the flag
// which stands for the program's argument, such as "policy".
const ArgumentFlag = "argument-flag"

// advise says what to run after a check that did not pass.
func (o *Reports) advise(cmd *cobra.Command, r *report.Report, saved []string) {
	limited := slices.ContainsFunc(r.Models, func(m report.Model) bool { return len(m.Spread) > 0 })
	switch {
	case len(saved) > 0:
		trace, file := r.Tool.Name+" trace ", escape.ShellWord(saved[0])
		replay := trace + "replay " + file
		if flag := cmd.Root().Annotations[ArgumentFlag]; flag != "" && r.Origin.IsFile() {
			replay += " --" + flag + " " + escape.ShellWord(r.Origin.Name)
		}
		Note(cmd, "Saved %s in %s. Next, step through the first in a browser, and replay it after a fix:\n  %sview %s --out trace.html\n  %s",
			style.Count(len(saved), "trace"), o.traces, trace, file, replay)
	case o.traces == "" && len(failingTraces(r)) > 0:
		Note(cmd, "Next: add --out DIR to save each trace, then view, replay or export it with '%s trace'.", r.Tool.Name)
	case r.Verdict == invariants.Undecided && limited && !errors.Is(context.Cause(cmd.Context()), context.Canceled) && cmd.Flags().Lookup("simulate") != nil:
		Note(cmd, "Next: raise the limit, shrink the model, or hunt for faults with --simulate 100.")
	}
}
