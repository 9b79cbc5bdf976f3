package command

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/latebrake-tools/modelcheck/internal/cli/console"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/source"
	"github.com/latebrake-tools/modelcheck/policy"
)

// policyFlag adds --policy to a command whose arguments are something else.
func policyFlag(cmd *cobra.Command, name *string, usage string) {
	*name = policy.Default
	console.PathFlag(cmd, name, "policy", "POLICY", usage+" (default "+*name+")")
	_ = cmd.RegisterFlagCompletionFunc("policy", machinesAndPolicies.complete) // fails only for an unknown flag
}

var builtinPolicies = builtinNames()

func builtinNames() []string {
	var names []string
	for _, b := range policy.Builtins() {
		names = append(names, b.Name)
	}
	return names
}

// policyTables returns those that no machine has.
func policyTables() (tables []string) {
	for _, setting := range policy.Vocabulary().Settings {
		table, _, _ := strings.Cut(setting.Key, ".")
		tables = append(tables, table)
	}
	return append(slices.Compact(tables), policy.DenialTable, policy.ExcusedTable)
}

// loadPolicy is for the commands that work only on a race policy.
func loadPolicy(cmd *cobra.Command, name string, assume ...string) (*policy.Policy, error) {
	loaded, err := machinesAndPolicies.load(cmd, name, assume...)
	if err != nil {
		return nil, err
	}
	p, is := loaded.(source.Policy)
	if !is {
		return nil, fmt.Errorf("%s is a %s, and %s works only on a policy of the game", name, loaded.Kind().Noun, cmd.Name())
	}
	return p.Policy, nil
}
