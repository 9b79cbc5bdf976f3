package command

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/explore/cli"
	"github.com/latebrake-tools/modelcheck/internal/cli/console"
	"github.com/latebrake-tools/modelcheck/internal/tools/proof"
	"github.com/latebrake-tools/modelcheck/report"
)

// addProofFlag gives check its --proof, which [sources.writeProof] carries out.
func addProofFlag(root *cobra.Command) {
	check, _, _ := root.Find([]string{"check"}) // every app has it
	var path string
	console.PathFlag(check, &path, "proof", "FILE", "if all is proved, write a record for verify to this file")
	check.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if path == "" {
			return nil
		}
		if err := console.Output(cmd, "--proof", path); err != nil {
			return err
		}
		for _, flag := range []string{"property", "model", "simulate"} {
			if cmd.Flags().Changed(flag) {
				return fmt.Errorf("--proof records a whole check: leave out --%s", flag)
			}
		}
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && !proof.Replaceable(path) {
			return fmt.Errorf("will not write over %s, which is not a proof record; the policy goes first, as in `check POLICY --proof FILE`", path)
		}
		return nil
	}
}

func (s sources) writeProof(cmd *cobra.Command, checked *cli.Subject, r *report.Report) error {
	path := cmd.Flags().Lookup("proof").Value.String()
	if path == "" {
		return nil
	}
	loaded, err := s.kind.Open(*checked.Origin)
	if err != nil {
		return err
	}
	limits := console.SearchOptions(cmd) // the census counts more states than a check with symmetries
	record, err := proof.New(cmd.Context(), path, loaded, checked, r, explore.Options{Workers: limits.Workers, MaxMemory: limits.MaxMemory})
	if errors.Is(err, proof.ErrInterrupted) {
		err = console.Fail(console.Undecided, err)
	}
	if err != nil {
		return fmt.Errorf("%s was not written: %w", path, err)
	}
	return console.WriteOutput(cmd, path, func(w io.Writer) error {
		_, err := w.Write(record.Encode())
		return err
	})
}

var verifyCodes = map[proof.Status]console.Code{
	proof.Verified: console.OK, proof.Stale: console.Failed, proof.Edited: console.Failed, proof.Refuted: console.Failed,
	proof.Undecided: console.Undecided, proof.Broken: console.Broken,
}

func (s sources) verifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify FILE [POLICY]",
		Short: "Derive a proof record again with a second, naive checker",
		Long: `Derive a record of "check --proof" again, with a checker that shares no search code
with check. Exit 1 names each field of a stale or edited record.

Without POLICY it takes the one that the record names.`,
		Example: `  modelcheck check race.toml --proof race.proof.json
  modelcheck verify race.proof.json`,
		Args: cobra.RangeArgs(1, 2),
		ValidArgsFunction: func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			if len(args) == 0 {
				return console.CompleteFiles(typed, "json")
			}
			return s.complete(cmd, args, typed)
		},
	}
	var format string
	console.ChoiceFlag(cmd, &format, "format", "what to print", "text", "json")
	console.BoundFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := console.Inputs(cmd, args[0]); err != nil {
			return err
		}
		file, err := console.Load(cmd, args[0], func() (*proof.File, error) { return proof.Read(args[0]) })
		if err != nil {
			return err
		}
		name := append(args, "")[1]
		if len(args) > 1 && name == "" {
			return errors.New(s.argument() + " is empty")
		}
		result, err := proof.Verify(cmd.Context(), s.kind, file, name, console.SearchOptions(cmd))
		if err != nil {
			return err
		}
		return errors.Join(console.Exit(verifyCodes[result.Status]), console.PrintAs(cmd, format, result))
	}
	return cmd
}
