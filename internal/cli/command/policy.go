package command

import (
	"github.com/spf13/cobra"

	"github.com/latebrake-tools/modelcheck/internal/cli/console"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/source"
	"github.com/latebrake-tools/modelcheck/policy"
)

// policyFlag adds --policy to a command whose arguments are something else.
func policyFlag(cmd *cobra.Command, name *string, usage string) {
	*name = policy.Default
	console.PathFlag(cmd, name, "policy", "POLICY", usage+" (default "+*name+")")
	_ = cmd.RegisterFlagCompletionFunc("policy", policies.complete) // fails only for an unknown flag
}

func builtinNames() []string {
	var names []string
	for _, b := range policy.Builtins() {
		names = append(names, b.Name)
	}
	return names
}

// loadPolicy is for the commands that work only on a race policy.
func loadPolicy(cmd *cobra.Command, name string, assume ...string) (*policy.Policy, error) {
	loaded, err := policies.load(cmd, name, assume...)
	if err != nil {
		return nil, err
	}
	return loaded.(source.Policy).Policy, nil
}
