package command

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/latebrake-tools/modelcheck/internal/cli/console"
	"github.com/latebrake-tools/modelcheck/internal/tools/mutate"
)

func (s sources) mutateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mutate [" + s.argument() + "]",
		Short: "Show that the properties notice every small edit of the design",
		Long: `Drop and negate each condition, drop each step, swap neighbouring steps and nudge
each number; in a machine, also flip comparisons and exchange enumeration values.
Each mutant is killed by a property, is equivalent to the original, or survives.
A survivor gives exit code 1, unless [waivers] says why it may.`,
		Example: `  modelcheck mutate race.toml
  modelcheck mutate --shard 2/4 --format json`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: s.complete,
	}
	var (
		format, shard string
		assume        []string
		options       mutate.Options
	)
	console.ChoiceFlag(cmd, &format, "format", "what to print", "text", "json")
	console.PathFlag(cmd, &shard, "shard", "I/N", "judge only the Ith of N equal parts of the mutants")
	console.Complete(cmd, "shard")
	console.AssumeFlag(cmd, &assume)
	console.ModelFlag(cmd, &options.Models)
	console.SearchFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		options.Shard, err = parseShard(shard)
		if err != nil {
			return console.UsageError(cmd, "%v", err)
		}
		name := append(args, s.fallback)[0]
		if name == "" {
			return errors.New(s.argument() + " is empty")
		}
		loaded, err := s.load(cmd, name, assume...)
		if err != nil {
			return err
		}
		options.Search = console.SearchOptions(cmd)
		options.Progress = func(done, total int) { console.ShowProgress(cmd, fmt.Sprintf("%d of %d mutants", done, total)) }
		r, err := mutate.Run(cmd.Context(), loaded, options)
		if unproved, is := errors.AsType[*mutate.UnprovedError](err); is {
			return console.Fail(console.CodeFor(unproved.Verdict), err)
		} else if err != nil {
			return err
		}
		return errors.Join(console.ExitFor(r.Verdict()), console.PrintAs(cmd, format, boundedMutation{r, comparedWithin(loaded)}))
	}
	return cmd
}

func parseShard(text string) (mutate.Shard, error) {
	if text == "" {
		return mutate.Shard{}, nil
	}
	first, second, _ := strings.Cut(text, "/")
	index, errIndex := strconv.Atoi(first)
	count, errCount := strconv.Atoi(second)
	if errIndex != nil || errCount != nil || index < 1 || index > count {
		return mutate.Shard{}, fmt.Errorf("--shard %q must be I/N with I from 1 to N, such as 2/4", text)
	}
	return mutate.Shard{Index: index, Count: count}, nil
}
