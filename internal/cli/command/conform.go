package command

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/latebrake-tools/modelcheck/internal/cli/console"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/ruledriver"
	"github.com/latebrake-tools/modelcheck/internal/text/escape"
	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
	"github.com/latebrake-tools/modelcheck/internal/tools/conform"
	"github.com/latebrake-tools/modelcheck/internal/tools/subprocess"
)

// conformRun holds the flags and arguments of one conform command.
type conformRun struct {
	program
	files                []string
	policy, format, save string
	rules                []string
	seed, sequences      int64
}

func conformCommand() *cobra.Command {
	run := conformRun{seed: 1, sequences: 200}
	cmd := &cobra.Command{
		Use:   "conform {--calls FILE... | -- COMMAND...}",
		Short: "Compare the game's own code with the rules that the proof is about",
		Long: "Compare an implementation of the game's rules with the code that the proof runs.\n\n" +
			"With --calls, check calls that the game recorded, one JSON object a line; - is stdin.\n" +
			"With COMMAND, start that program and put every boundary case and seeded random\n" +
			"sequences to it, a line at a time; a mismatch is shrunk to the fewest calls.\n" +
			"With both, put the calls in the files to the program.\n\n" +
			"docs/conformance.md has the line format, and examples/cpp an adapter for C++.",
		Example: "  modelcheck conform --calls recorded/*.jsonl\n" +
			"  modelcheck conform --policy race.toml -- ./driver\n" +
			"  modelcheck conform --rule recovery --save slip.jsonl -- ./driver",
		DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := run.takeArguments(cmd, args); err != nil {
				return err
			}
			return run.execute(cmd)
		},
	}
	cmd.Flags().StringArrayVar(&run.files, "calls", nil, "check the calls in this `FILE`, and in any files named after it")
	policyFlag(cmd, &run.policy, "take the rules' numbers from this policy")
	console.ChoiceFlag(cmd, &run.format, "format", "how to print the result", "text", "json")
	console.NamesFlag(cmd, &run.rules, "rule", "test only this rule, which the program must offer (repeatable)")
	console.CountFlag(cmd, &run.sequences, "sequences", fmt.Sprintf("random sequences for each rule (default %d)", run.sequences), math.MaxInt64)
	console.CountFlag(cmd, &run.seed, "seed", fmt.Sprintf("choose other random sequences (default %d)", run.seed), math.MaxInt64)
	console.PathFlag(cmd, &run.save, "save", "FILE", "write the shrunk calls of each mismatch here, as a call file")
	run.addFlags(cmd)
	console.TimeoutFlag(cmd)
	console.Complete(cmd, "rule", ruleNames...)
	return cmd
}

var ruleNames = ruledriver.Numbers{}.Suite().Names

// takeArguments splits the arguments at "--", and refuses flags that would do nothing.
func (r *conformRun) takeArguments(cmd *cobra.Command, args []string) error {
	args, err := r.take(cmd, args)
	switch {
	case err != nil:
		return err
	case len(r.files) == 0 && len(args) > 0:
		return console.UsageError(cmd, "put --calls before %q if it is a file of calls, or -- if it is a program", args[0])
	case len(r.files) == 0 && len(r.words) == 0:
		return console.UsageError(cmd, "give --calls FILE for recorded calls, or -- COMMAND for a program to test")
	}
	if err := r.checkFlags(cmd); err != nil {
		return err
	}
	r.files = append(r.files, args...)
	for _, flag := range []string{"rule", "sequences", "seed", "save"} {
		if len(r.files) > 0 && cmd.Flags().Changed(flag) {
			return console.UsageError(cmd, "--%s is for generated calls, so it does not go with --calls", flag)
		}
	}
	for _, name := range r.rules {
		if !slices.Contains(ruleNames, name) {
			return fmt.Errorf("unknown rule %q; %s", name, suggest.Hint(name, ruleNames))
		}
	}
	return r.claimFiles(cmd)
}

func (r *conformRun) claimFiles(cmd *cobra.Command) error {
	problems := []error{console.InputsAs(cmd, "a file of calls", r.files...), r.claim(cmd)}
	if r.save != "" {
		problems = append(problems, console.Output(cmd, "--save", r.save))
	}
	return errors.Join(problems...)
}

func (r *conformRun) execute(cmd *cobra.Command) error {
	p, err := loadPolicy(cmd, r.policy)
	if err != nil {
		return err
	}
	var impl conform.Implementation
	if len(r.words) > 0 {
		driver, err := conform.StartDriver(r.words, r.callTimeout)
		if err != nil {
			return err
		}
		defer driver.Stop()
		impl = driver
	}
	braking := p.Braking()
	suite := ruledriver.Numbers{Verifier: p.Verifier(), Fee: p.Fee(), Heat: braking.Heat, Speed: braking.Speed, Estimate: braking.Estimate}.Suite()
	var report *conform.Report
	if len(r.files) > 0 {
		report, err = suite.CheckFiles(cmd.Context(), r.files, cmd.InOrStdin(), impl)
	} else {
		plan := conform.Plan{Rules: r.rules, Sequences: r.sequences, Seed: uint64(r.seed)}
		report, err = suite.CheckLive(cmd.Context(), impl, plan)
		for i := range report.Mismatches {
			report.Mismatches[i].Repeat = r.repeat(cmd, report.Mismatches[i].Rule)
		}
	}
	report.Policy = p.Name
	return r.conclude(cmd, report, err)
}

// conclude prints the report, unless bad input left nothing in it worth reading.
// stopped is what ended the run early, if anything did.
func (r *conformRun) conclude(cmd *cobra.Command, report *conform.Report, stopped error) error {
	switch {
	case stopped == nil:
	case cmd.Context().Err() != nil:
		stopped = console.Fail(console.Undecided, stopped)
	case errors.Is(stopped, subprocess.ErrBroken):
		stopped = console.Fail(console.Broken, stopped)
	case len(report.Mismatches) == 0:
		return stopped
	}
	err := console.PrintAs(cmd, r.format, report)
	if r.save != "" { // with no mismatch it becomes empty, so that an old file does not look current
		err = errors.Join(err, console.WriteOutput(cmd, r.save, report.WriteCalls))
	}
	if len(report.Mismatches) > 0 {
		err = errors.Join(err, console.Exit(console.Failed))
	}
	return errors.Join(err, stopped)
}

// repeat returns the command line that tests one rule again in the same way.
func (r *conformRun) repeat(cmd *cobra.Command, rule string) string {
	words := []string{"--rule", rule}
	for _, name := range []string{"policy", "seed", "sequences", "call-timeout"} {
		if flag := cmd.Flags().Lookup(name); flag.Changed {
			words = append(words, "--"+name, flag.Value.String())
		}
	}
	return cmd.CommandPath() + " " + escape.JoinEach(slices.Concat(words, []string{"--"}, r.words), " ", escape.ShellWord)
}
