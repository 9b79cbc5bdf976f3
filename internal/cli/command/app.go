// Package command is the modelcheck program. It wires the generic command line and
// the tools to the kinds of source, and adds the game's own commands.
package command

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/latebrake-tools/modelcheck/explore/cli"
	"github.com/latebrake-tools/modelcheck/internal/cli/console"
	"github.com/latebrake-tools/modelcheck/traces"
)

// App returns the program.
func App() cli.App {
	app := machinesAndPolicies.app(machinesAndPolicies.lockstepCommand, conformCommand, auditCommand, initCommand, listCommand)
	app.Summary = "Prove that a state machine keeps its promises"
	app.Description = `modelcheck runs a state machine under every order of events. It proves its
promises, or shows the shortest order that breaks one.

MACHINE is a TOML file that describes a machine; "modelcheck init --machine" writes one.
POLICY is a TOML file or a built-in name for the racing game LateBrake;
"modelcheck list policies" shows the names.`
	extend := app.Extend
	app.Extend = func(root *cobra.Command) {
		extend(root)
		useExamples(root)
		for _, path := range takeConstants {
			cmd, _, _ := root.Find(strings.Fields(path)) // the program has each
			console.SetFlag(cmd)
			_ = cmd.RegisterFlagCompletionFunc("set", completeConstants) // the flag is new
		}
	}
	return app
}

// takeConstants are the commands that load a machine under --set.
var takeConstants = []string{"check", "find", "graph", "run", "trace replay", "gate", "mutate", "lockstep", "list"}

// app returns a program with every command that works on any source, and more.
func (s sources) app(more ...func() *cobra.Command) cli.App {
	names := s.arguments()
	last := len(names) - 1
	return cli.App{
		Name:     "modelcheck",
		Argument: cli.Argument{Name: names[last], Aliases: names[:last], Default: s.fallback, Names: s.builtins, Extension: s.extension()},
		Load: func(o traces.Origin) (*cli.Subject, error) {
			loaded, err := s.open(o)
			if err != nil {
				return nil, err
			}
			built, err := loaded.Subject()
			if err != nil {
				return nil, err
			}
			named := *built
			named.Noun = loaded.Kind().Noun
			return &named, nil
		},
		AfterCheck: s.writeProof,
		Extend: func(root *cobra.Command) {
			root.AddCommand(s.gateCommand(), s.verifyCommand(), s.mutateCommand())
			for _, command := range more {
				root.AddCommand(command())
			}
			addProofFlag(root)
		},
	}
}
