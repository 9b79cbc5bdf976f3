package command

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/explore/cli"
	"github.com/latebrake-tools/modelcheck/internal/cli/console"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/internal/tools/proof"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/traces"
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
			return fmt.Errorf("will not write over %s, which is not a proof record; what is to be checked goes first, as in `check my.toml --proof FILE`", path)
		}
		return nil
	}
}

func (s sources) writeProof(cmd *cobra.Command, checked *cli.Subject, r *report.Report) error {
	path := cmd.Flags().Lookup("proof").Value.String()
	if path == "" {
		return nil
	}
	loaded, err := s.open(*checked.Origin)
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

// kindOfRecord returns the kind of the named source, or of the one that the record names.
// If that cannot be read, the record's models tell.
func (s sources) kindOfRecord(file *proof.File, name string) *subject.Kind {
	guess := s.usual()
	if models := file.Models(); len(models) > 0 && !slices.ContainsFunc(models, func(m string) bool { return guess.Version(m) != 0 }) {
		guess = s.kinds[0]
	}
	kind, read := s.kindOf(traces.Origin{Name: cmp.Or(name, file.Source(guess.Extension))}, guess.ReadFile, guess)
	primed := *kind
	primed.Load = func(o traces.Origin, _ reader) (subject.Editable, error) { return kind.Load(o, read) }
	return &primed
}

var verifyCodes = map[proof.Status]console.Code{
	proof.Verified: console.OK, proof.Stale: console.Failed, proof.Edited: console.Failed, proof.Refuted: console.Failed,
	proof.Undecided: console.Undecided, proof.Broken: console.Broken,
}

func (s sources) verifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify FILE [" + s.argument() + "]",
		Short: "Derive a proof record again with a second, naive checker",
		Long: `Derive a record of "check --proof" again, with a checker that shares no search code
with check. Exit 1 names each field of a stale or edited record.

With no second argument it takes the file that the record names.`,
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
		kind, _ := console.Load(cmd, args[0], func() (*subject.Kind, error) { return s.kindOfRecord(file, name), nil })
		result, err := proof.Verify(cmd.Context(), kind, file, name, console.SearchOptions(cmd))
		if err != nil {
			return err
		}
		return errors.Join(console.Exit(verifyCodes[result.Status]), console.PrintAs(cmd, format, result))
	}
	return cmd
}
