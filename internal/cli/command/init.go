package command

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/spf13/cobra"

	"github.com/latebrake-tools/modelcheck/internal/cli/console"
	"github.com/latebrake-tools/modelcheck/internal/files/safefile"
	"github.com/latebrake-tools/modelcheck/internal/text/escape"
	"github.com/latebrake-tools/modelcheck/policy"
)

const defaultFile = "policy.toml"

func initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init [FILE]",
		Short: "Write a commented copy of the default policy",
		Long: "Write a commented copy of the default policy to FILE (" + defaultFile + " by default), for you to\n" +
			"edit and check. It never overwrites a file. With -, it prints the policy.",
		Example: "  modelcheck init race.toml\n  modelcheck check race.toml",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			path := append(args, defaultFile)[0]
			output := policy.Builtins()[0].Source.Text
			if path != "-" {
				if err := create(path, output); err != nil {
					return err
				}
				output = escape.Text(fmt.Sprintf("Wrote %s. Edit it, then run: modelcheck check %s\n", path, policyArgument(path)))
			}
			return console.Print(cmd, func(w io.Writer) error {
				_, err := io.WriteString(w, output)
				return err
			})
		},
	}
}

func create(path, text string) error {
	if path == "" {
		return errors.New("the file name is empty: name a file, or leave it out for " + defaultFile)
	}
	if err := console.PrepareFile(path); err != nil {
		return err
	}
	err := safefile.Create(path, []byte(text))
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s already exists, and init never overwrites: name another file, or delete this one first", path)
	}
	return err
}

// policyArgument returns path as it must be typed to name the file.
func policyArgument(path string) string {
	if slices.Contains(policies.builtins, path) {
		return "./" + path
	}
	return escape.ShellWord(path)
}
