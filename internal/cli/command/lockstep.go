package command

import (
	"errors"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/latebrake-tools/modelcheck/internal/cli/console"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/internal/tools/cosim"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/traces"
)

// lockstepRun holds the flags and arguments of one lockstep command.
type lockstepRun struct {
	sources
	program
	reports         *console.Reports
	name            string
	replay, export  string
	assume          []string
	seed, walkSteps int64
	everyCycle      bool
}

func (s sources) lockstepCommand() *cobra.Command {
	run := lockstepRun{sources: s, seed: 1}
	cmd := &cobra.Command{
		Use:   "lockstep [" + s.argument() + "] {-- PROGRAM... | --export-tests FILE}",
		Short: "Run your own code through every transition of the proof",
		Long: `Run a program in the place of the design, which is [gates] and [on], and compare
the two after every step. The program keeps copies of itself, a line of JSON at a time.

It is taken through every transition, round short cycles and on random walks, which
is a test. If it gives keys, its product with the design is searched, which is a proof.
A mismatch gives exit code 1 and a short trace.

docs/lockstep.md has more, and examples/cpp a header that does the program's side.`,
		Example: `  modelcheck lockstep guard.toml -- python3 guard.py
  modelcheck lockstep race.toml --out traces -- ./director
  modelcheck lockstep --replay traces/lockstep.json -- ./director
  modelcheck lockstep race.toml --export-tests race.tests.jsonl`,
		DisableFlagsInUseLine: true,
		ValidArgsFunction:     s.complete,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := run.takeArguments(cmd, args); err != nil {
				return err
			}
			return run.execute(cmd)
		},
	}
	run.reports = console.ReportFlags(cmd)
	_ = cmd.Flags().MarkHidden("strict") // a lockstep run has no caveat
	console.AssumeFlag(cmd, &run.assume)
	console.PathFlag(cmd, &run.replay, "replay", "TRACE", "take the program through this saved trace only")
	console.PathFlag(cmd, &run.export, "export-tests", "FILE", "run nothing, and write sequences of events with their answers")
	console.CountFlag(cmd, &run.seed, "seed", fmt.Sprintf("choose other random walks (default %d)", run.seed), math.MaxInt64)
	console.CountFlag(cmd, &run.walkSteps, "walk-steps", "steps of all random walks together (default 5 for each transition, from 5,000 to 500,000)", math.MaxInt64)
	cmd.Flags().BoolVar(&run.everyCycle, "every-cycle", false, "repeat each cycle of one or two steps, however many there are")
	run.addFlags(cmd)
	console.BoundFlags(cmd)
	return cmd
}

// takeArguments refuses flags that would do nothing.
func (r *lockstepRun) takeArguments(cmd *cobra.Command, args []string) error {
	args, err := r.take(cmd, args)
	switch {
	case err != nil:
		return err
	case len(args) > 1:
		return console.UsageError(cmd, "put -- before the program, as in: lockstep %s -- %s", args[0], args[1])
	case len(args) == 1 && args[0] == "":
		return errors.New(r.argument() + " is empty")
	case r.export == "" && len(r.words) == 0:
		return console.UsageError(cmd, "give -- PROGRAM to test a program, or --export-tests FILE")
	case r.export != "" && len(r.words) > 0:
		return console.UsageError(cmd, "--export-tests runs no program; leave out one or the other")
	}
	r.name = append(args, "")[0]
	idle := map[string][]string{
		"export-tests": {"replay", "format", "report", "out", "every-cycle", "max-states", "max-depth"},
		"replay":       {"seed", "walk-steps", "every-cycle", "max-states", "max-depth"},
	}
	for _, mode := range []string{"export-tests", "replay"} {
		for _, flag := range idle[mode] {
			if cmd.Flags().Changed(mode) && cmd.Flags().Changed(flag) {
				return console.UsageError(cmd, "--%s does not go with --%s", flag, mode)
			}
		}
	}
	if r.export != "" {
		err = console.Output(cmd, "--export-tests", r.export)
	}
	return errors.Join(r.checkFlags(cmd), r.claim(cmd), err, r.reports.Expect(cmd, cosim.Properties()))
}

// source returns the one that is named, or else that of the trace, which may be nil.
func (r *lockstepRun) source(cmd *cobra.Command, saved *traces.Trace) (subject.Replaceable, error) {
	origin := traces.Origin{Name: r.fallback}
	if saved != nil && saved.Origin != nil {
		origin = *saved.Origin
	}
	if r.name != "" {
		origin.Name, origin.Sources = r.name, nil
	}
	origin.Assume = console.Overriding(origin.Assume, r.assume)
	loaded, err := console.Load(cmd, origin.Name, func() (subject.Editable, error) { return r.open(origin) })
	if err != nil {
		return nil, err
	}
	return loaded.(subject.Replaceable), console.Sources(cmd, loaded.Origin()) // each kind of this program's is
}

func (r *lockstepRun) execute(cmd *cobra.Command) (err error) {
	var saved *traces.Trace
	if r.replay != "" {
		if saved, err = console.ReadTrace(cmd, r.replay); err != nil {
			return err
		}
	}
	source, err := r.source(cmd, saved)
	if err != nil {
		return err
	}
	options := cosim.Options{
		Command: r.words, CallTimeout: r.callTimeout, Limits: console.SearchOptions(cmd), Seed: uint64(r.seed), EveryCycle: r.everyCycle,
		Progress: func(line string) { console.ShowProgress(cmd, line) },
	}
	if cmd.Flags().Changed("walk-steps") {
		options.WalkSteps = &r.walkSteps
	}
	var result *report.Report
	switch {
	case r.export != "":
		return r.exportTests(cmd, source, options)
	case saved != nil:
		result, err = cosim.Replay(cmd.Context(), source, saved, options)
	default:
		result, err = cosim.Run(cmd.Context(), source, options)
	}
	if err != nil {
		return err
	}
	for _, name := range []string{"replay", "seed", "walk-steps", "every-cycle", "call-timeout"} {
		if flag := cmd.Flags().Lookup(name); flag.Changed {
			result.Lockstep.Flags = append(result.Lockstep.Flags, "--"+name+"="+flag.Value.String())
		}
	}
	return r.reports.Write(cmd, result)
}

func (r *lockstepRun) exportTests(cmd *cobra.Command, source subject.Replaceable, o cosim.Options) error {
	tests, err := cosim.Export(cmd.Context(), source, o)
	switch {
	case err != nil && cmd.Context().Err() != nil:
		return console.Fail(console.Undecided, fmt.Errorf("%s was not written: %w", r.export, err))
	case errors.Is(err, cosim.ErrDesign):
		return console.Fail(console.Broken, fmt.Errorf("%s was not written: %w", r.export, err))
	case err != nil:
		return err
	}
	if err := console.WriteOutput(cmd, r.export, tests.Write); err != nil {
		return err
	}
	console.Note(cmd, "Wrote %s of %s in all to %s. They cover %s.", style.Count(tests.Sequences(), "sequence"), style.Count(tests.Steps, "step"), r.export, tests.Covers)
	return nil
}
