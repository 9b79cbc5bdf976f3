package command

import (
	"github.com/spf13/cobra"

	"github.com/latebrake-tools/modelcheck/internal/console"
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
