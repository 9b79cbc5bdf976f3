package console

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/latebrake-tools/modelcheck/internal/text/escape"
	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
)

// A Process is where a command line runs.
type Process struct {
	Args []string // without the program's name
	// Dedicated says that the process does nothing else, so that the memory limit
	// can apply to all of it and not only to its searches.
	Dedicated bool
	// DefaultMemory returns the memory limit of a command that is given none.
	DefaultMemory func() int64
}

// Execute runs root, prints its errors and returns the exit code. It gives every
// command the same messages for bad usage, enforces its limits, and writes the
// errors of one that fails into the reports that it was asked for.
func Execute(ctx context.Context, root *cobra.Command, p Process) Code {
	r := &run{Process: p, progress: progressLine{out: root.ErrOrStderr(), width: terminalWidth(root.ErrOrStderr())}}
	for _, stream := range []*claim{redirected("standard output", root.OutOrStdout()), redirected("standard error", root.ErrOrStderr())} {
		if stream != nil {
			r.claims.outputs = append(r.claims.outputs, stream)
		}
	}
	r.supervise(root)
	root.SetArgs(append([]string{}, p.Args...)) // nil would mean os.Args
	root.SilenceErrors, root.SilenceUsage = true, true
	// A command with subcommands runs only to say that one is missing.
	root.SetUsageTemplate(strings.Replace(root.UsageTemplate(), "{{if .Runnable}}", "{{if not .HasAvailableSubCommands}}", 1))
	root.SetFlagErrorFunc(explainFlag)
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	addExamples(root)
	var helpErr error
	help := root.HelpFunc()
	root.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		// cobra would drop the error of a failed write.
		helpErr = Print(cmd, func(w io.Writer) error {
			defer cmd.SetOut(cmd.OutOrStdout())
			cmd.SetOut(w)
			help(cmd, args)
			return nil
		})
	})
	explainUsage(root)

	cmd, err := root.ExecuteContextC(context.WithValue(ctx, runKey{}, r))
	r.progress.show("")
	code, problems := Outcome(errors.Join(err, helpErr))
	if code == OK && ctx.Err() != nil {
		code, problems = Undecided, []error{errors.New("interrupted")}
	}
	if len(problems) == 0 {
		return code
	}
	for i, err := range problems {
		problems[i] = escape.Abridged(err)
		note(root, "%s: %v", root.Name(), problems[i])
	}
	_, unwritten := Outcome(r.reportFailure(cmd, code, problems))
	for _, err := range unwritten {
		note(root, "%s: %v", root.Name(), err)
	}
	return code
}

// addExamples gives examples to the commands that cobra adds.
func addExamples(root *cobra.Command) {
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "help":
			cmd.Example = "  " + cmd.CommandPath() + " check"
		case "completion":
			cmd.Example = "  source <(" + cmd.CommandPath() + " bash)"
			for _, shell := range cmd.Commands() {
				shell.Example = "  " + shell.CommandPath() + " > FILE"
			}
		}
	}
}

// UsageError returns an error that ends by pointing at cmd's help.
func UsageError(cmd *cobra.Command, format string, args ...any) error {
	return fmt.Errorf("%s\nRun '%s --help' for its usage and examples", fmt.Sprintf(format, args...), cmd.CommandPath())
}

// explainUsage makes a missing or unknown subcommand an error, where cobra would
// print help and exit 0, and words the errors about arguments.
func explainUsage(cmd *cobra.Command) {
	if check := cmd.Args; !cmd.Runnable() {
		cmd.Args, cmd.RunE = cobra.ArbitraryArgs, unknownCommand
		// A misspelt command matters more than the flags that were meant for it.
		cmd.Flags().SetInterspersed(false)
	} else if check != nil {
		cmd.Args = func(cmd *cobra.Command, args []string) error {
			if check(cmd, args) == nil {
				return nil
			}
			given := "none"
			if len(args) > 0 {
				given = strings.Trim(fmt.Sprintf("%q", args), "[]")
			}
			return UsageError(cmd, "wrong arguments (%s); the usage is: %s", given, cmd.UseLine())
		}
	}
	for _, child := range cmd.Commands() {
		explainUsage(child)
	}
}

func unknownCommand(cmd *cobra.Command, args []string) error {
	var names []string
	for _, child := range cmd.Commands() {
		if child.IsAvailableCommand() {
			names = append(names, child.Name())
		}
	}
	if len(args) == 0 {
		fmt.Fprintf(cmd.ErrOrStderr(), "%s\n\n%s", cmp.Or(cmd.Long, cmd.Short), cmd.UsageString())
		return Exit(BadInput)
	}
	return UsageError(cmd, "unknown command %q; %s", args[0], suggest.Hint(args[0], names))
}

func explainFlag(cmd *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var names []string
		cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, "--"+f.Name) })
		word := "--" + unknown.GetSpecifiedName()
		if group := unknown.GetSpecifiedShortnames(); group != "" {
			word = "-" + group
		}
		return UsageError(cmd, "unknown flag %s; %s", word, suggest.HintOr(word, names, cmd.Name()+" has none like it"))
	}
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		return fmt.Errorf("--%s %q: %w", invalid.GetFlag().Name, invalid.GetValue(), invalid.Unwrap())
	}
	return UsageError(cmd, "%v", err)
}
