// Package command is the modelcheck program: the generic command line, loaded
// with the game's models and extended by the game's own commands.
package command

import (
	"github.com/spf13/cobra"

	"github.com/latebrake-tools/modelcheck/explore/cli"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/models"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/traces"
)

// App returns the program.
func App() cli.App {
	return cli.App{
		Name:    "modelcheck",
		Summary: "Prove that a race policy keeps the game's promises",
		Description: "modelcheck runs a LateBrake policy under every order of events. It proves the game's\n" +
			"promises, or shows the shortest order that breaks one.\n\n" +
			"POLICY is a TOML file or a built-in name; `modelcheck list policies` shows those.",
		Argument: cli.Argument{Name: "POLICY", Default: policy.Default, Names: builtinNames(), Extension: "toml"},
		Load: func(o traces.Origin) (*cli.Subject, error) {
			p, err := models.Load(o)
			if err != nil {
				return nil, err
			}
			return models.Subject(p)
		},
		AfterCheck: writeProof,
		Extend: func(root *cobra.Command) {
			root.AddCommand(gateCommand(), verifyCommand(), mutateCommand(), conformCommand(), auditCommand(), initCommand(), listCommand())
			useGameExamples(root)
			addProofFlag(root)
		},
	}
}
