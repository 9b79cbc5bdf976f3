// Package command is the modelcheck program. It wires the generic command line and
// the tools to a kind of source, and adds the game's own commands.
package command

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/latebrake-tools/modelcheck/explore/cli"
	"github.com/latebrake-tools/modelcheck/internal/cli/console"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/source"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/traces"
)

// App returns the program.
func App() cli.App {
	app := policies.app(conformCommand, auditCommand, initCommand, listCommand)
	app.Summary = "Prove that a race policy keeps the game's promises"
	app.Description = "modelcheck runs a LateBrake policy under every order of events. It proves the game's\n" +
		"promises, or shows the shortest order that breaks one.\n\n" +
		"POLICY is a TOML file or a built-in name; `modelcheck list policies` shows those."
	return app
}

// sources are what a command line can name: the files of one kind, and built-in names.
type sources struct {
	kind     *subject.Kind
	builtins []string
	fallback string // for a command that is given none
}

var policies = sources{source.Kind, builtinNames(), policy.Default}

// app returns a program with every command that works on any source, and more.
func (s sources) app(more ...func() *cobra.Command) cli.App {
	return cli.App{
		Name:     "modelcheck",
		Argument: cli.Argument{Name: s.argument(), Default: s.fallback, Names: s.builtins, Extension: s.extension()},
		Load: func(o traces.Origin) (*cli.Subject, error) {
			loaded, err := s.kind.Open(o)
			if err != nil {
				return nil, err
			}
			return loaded.Subject()
		},
		AfterCheck: s.writeProof,
		Extend: func(root *cobra.Command) {
			root.AddCommand(s.gateCommand(), s.verifyCommand(), s.mutateCommand())
			for _, command := range more {
				root.AddCommand(command())
			}
			useGameExamples(root)
			addProofFlag(root)
		},
	}
}

func (s sources) argument() string { return strings.ToUpper(s.kind.Noun) }

func (s sources) extension() string { return strings.TrimPrefix(s.kind.Extension, ".") }

func (s sources) complete(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	return console.CompleteFiles(typed, s.extension(), s.builtins...)
}

// load loads a source, and claims its files as inputs.
func (s sources) load(cmd *cobra.Command, name string, assume ...string) (subject.Editable, error) {
	loaded, err := console.Load(cmd, name, func() (subject.Editable, error) {
		return s.kind.Open(traces.Origin{Name: name, Assume: assume})
	})
	if err != nil {
		return nil, err
	}
	return loaded, console.Sources(cmd, loaded.Origin())
}
