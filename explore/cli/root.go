package cli

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/latebrake-tools/modelcheck/internal/cli/console"
	"github.com/latebrake-tools/modelcheck/traces"
)

const exitCodes = `Exit codes: 0 fine; 1 violated, refused or mismatched; 2 bad usage or input;
3 undecided; 4 a run-time error or a fault in the model.`

func (a App) root() *cobra.Command {
	root := &cobra.Command{
		Use:     a.Name,
		Short:   a.Summary,
		Long:    strings.TrimSpace(cmp.Or(a.Description, a.Summary) + "\n\n" + exitCodes),
		Version: cmp.Or(a.Version, moduleVersion()),
		Example: a.examples("check", "check --out traces", "trace show traces/PROPERTY.json"),
	}
	root.Annotations = map[string]string{console.InputExtension: a.Argument.Extension}
	root.SetVersionTemplate("{{.Name}} {{.Version}}\n")
	root.AddCommand(a.checkCommand(), a.traceCommand(), a.runCommand(), a.findCommand(), a.graphCommand())
	if a.Extend != nil {
		a.Extend(root)
	}
	a.completeNames(root)
	return root
}

// moduleVersion is the tag or the commit that Go stamped, with "+dirty" after an edit.
func moduleVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version
	}
	return "unknown (built without git's information)"
}

func (a App) hasArgument() bool { return a.Argument.Name != "" }

// flag returns the name of the flag that stands for the argument.
func (a App) flag() string { return strings.ToLower(a.Argument.Name) }

// flagFor returns the one of the argument's flags that suits s.
func (a App) flagFor(s *Subject) string { return cmp.Or(s.Noun, a.flag()) }

// placeholder stands for the argument in help and in messages.
func (a App) placeholder() string {
	return strings.Join(slices.Concat(a.Argument.Aliases, []string{a.Argument.Name}), "|")
}

// isArgumentFile reports whether a word names a file of the kind that the argument takes.
func (a App) isArgumentFile(word string) bool {
	info, err := os.Stat(word)
	return a.Argument.Extension != "" && strings.EqualFold(filepath.Ext(word), "."+a.Argument.Extension) && (err != nil || !info.IsDir())
}

// examples returns help's example lines. In each, $ARG stands for a file of the
// user's; such a line is left out if the app has no argument.
func (a App) examples(lines ...string) string {
	file := "my." + cmp.Or(a.Argument.Extension, a.flag())
	var shown []string
	for _, line := range lines {
		if a.hasArgument() || !strings.Contains(line, "$ARG") {
			shown = append(shown, "  "+a.Name+" "+strings.NewReplacer("$ARG", file, "$FLAG", "--"+a.flag()).Replace(line))
		}
	}
	return strings.Join(shown, "\n")
}

// argumentFlag adds the flags that stand for the app's argument, if it has one.
func (a App) argumentFlag(cmd *cobra.Command, usage string) *string {
	name := new(string)
	if !a.hasArgument() {
		return name
	}
	console.PathFlag(cmd, name, a.flag(), a.Argument.Name, usage)
	_ = cmd.RegisterFlagCompletionFunc(a.flag(), a.completeArgument) // the flag is new
	for _, alias := range a.Argument.Aliases {
		flag := strings.ToLower(alias)
		console.PathFlag(cmd, name, flag, alias, usage)
		_ = cmd.MarkFlagFilename(flag, a.Argument.Extension) // likewise
		cmd.MarkFlagsMutuallyExclusive(a.flag(), flag)
	}
	return name
}

// A loader loads the subject that a command line names.
type loader struct {
	app    App
	after  int // the number of arguments before the app's own
	assume []string
}

// takeArgument gives cmd the app's argument, after the given number of its own,
// and --assume.
func (a App) takeArgument(cmd *cobra.Command, after int) *loader {
	l := &loader{app: a, after: after}
	cmd.Args, cmd.ValidArgsFunction = cobra.ExactArgs(after), cobra.NoFileCompletions
	if !a.hasArgument() {
		return l
	}
	if a.Argument.Default == "" {
		cmd.Use, cmd.Args = cmd.Use+" "+a.placeholder(), cobra.ExactArgs(after+1)
	} else {
		cmd.Use, cmd.Args = cmd.Use+" ["+a.placeholder()+"]", cobra.RangeArgs(after, after+1)
		cmd.Long += "\n\nWithout " + a.placeholder() + " it takes " + a.Argument.Default + "."
	}
	cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(args) != after {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return a.completeArgument(cmd, args, typed)
	}
	console.AssumeFlag(cmd, &l.assume)
	return l
}

func (l *loader) load(cmd *cobra.Command, args []string) (*Subject, error) {
	name := l.app.Argument.Default
	if len(args) > l.after {
		// An unset variable in a script must not check the default instead.
		name = args[l.after]
		if name == "" {
			return nil, errors.New(l.app.placeholder() + " is empty")
		}
	}
	return l.app.load(cmd, traces.Origin{Name: name, Assume: l.assume})
}

// load calls a.Load, and claims the files that the subject is built from.
func (a App) load(cmd *cobra.Command, o traces.Origin) (*Subject, error) {
	s, err := console.Load(cmd, cmp.Or(o.Name, "the model"), func() (*Subject, error) { return a.Load(o) })
	if err != nil {
		return nil, err
	}
	if (s.Origin == nil || len(s.Origin.Sources) == 0) && !slices.Contains(a.Argument.Names, o.Name) {
		return s, console.Inputs(cmd, o.Name)
	}
	return s, console.Sources(cmd, s.Origin)
}
