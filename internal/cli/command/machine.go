package command

import (
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/latebrake-tools/modelcheck/internal/machine"
	"github.com/latebrake-tools/modelcheck/traces"
)

// completeConstants offers the constants of the last machine that the line names.
func completeConstants(cmd *cobra.Command, args []string, _ string) (offers []string, _ cobra.ShellCompDirective) {
	if flag := cmd.Flags().Lookup("machine"); flag != nil && flag.Changed {
		args = []string{flag.Value.String()}
	}
	for _, name := range slices.Backward(args) {
		loaded, _ := machinesAndPolicies.open(traces.Origin{Name: name}) // any other word offers nothing
		if m, is := loaded.(*machine.Source); is {
			for _, c := range m.Machine().Constants {
				offers = append(offers, cobra.CompletionWithDesc(c.Name+"=", "now "+strconv.FormatInt(c.Value, 10)))
			}
			break
		}
	}
	return offers, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}
