package command

import (
	"github.com/spf13/cobra"

	"github.com/latebrake-tools/modelcheck/internal/cli/console"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/models"
	"github.com/latebrake-tools/modelcheck/policy"
)

// policyFlag adds --policy to a command whose arguments are something else.
func policyFlag(cmd *cobra.Command, name *string, usage string) {
	*name = policy.Default
	console.PathFlag(cmd, name, "policy", "POLICY", usage+" (default "+*name+")")
	_ = cmd.RegisterFlagCompletionFunc("policy", completePolicy) // fails only for an unknown flag
}

func completePolicy(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	return console.CompleteFiles(typed, "toml", builtinNames()...)
}

func builtinNames() []string {
	var names []string
	for _, b := range policy.Builtins() {
		names = append(names, b.Name)
	}
	return names
}

// loadPolicy loads a policy, and claims its files as inputs.
func loadPolicy(cmd *cobra.Command, name string, assume ...string) (*policy.Policy, error) {
	p, err := console.Load(cmd, name, func() (*policy.Policy, error) { return policy.Load(name, assume...) })
	if err != nil {
		return nil, err
	}
	return p, console.Sources(cmd, models.Origin(p))
}
