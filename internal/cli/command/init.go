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
	"github.com/latebrake-tools/modelcheck/internal/latebrake/source"
	"github.com/latebrake-tools/modelcheck/internal/machine"
	"github.com/latebrake-tools/modelcheck/internal/text/escape"
)

func initCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "init [FILE]",
		Short: "Write a small machine, or a copy of the default policy, to start from",
		Long: `Write a commented file for you to edit and check: with --machine a small machine,
and otherwise a copy of the default policy in format 2, for any number of pawns and
results and ready for features of your own. FILE is machine.toml or policy.toml by
default. It never overwrites a file. With -, it prints the text.`,
		Example: "  modelcheck init --machine editor.toml\n  modelcheck check editor.toml\n  modelcheck init race.toml",
		Args:    cobra.MaximumNArgs(1),
	}
	isMachine := cmd.Flags().Bool("machine", false, "write a machine that stands alone")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		defaultFile, output := "policy.toml", source.Starter()
		if *isMachine {
			defaultFile, output = "machine.toml", machine.Starter()
		}
		path := append(args, defaultFile)[0]
		if path == "" {
			return errors.New("the file name is empty: name a file, or leave it out for " + defaultFile)
		}
		if path != "-" {
			if err := create(path, output); err != nil {
				return err
			}
			output = escape.Text(fmt.Sprintf("Wrote %s. Edit it, then run: modelcheck check %s\n", path, fileArgument(path)))
		}
		return console.Print(cmd, func(w io.Writer) error {
			_, err := io.WriteString(w, output)
			return err
		})
	}
	return cmd
}

func create(path, text string) error {
	if err := console.PrepareFile(path); err != nil {
		return err
	}
	err := safefile.Create(path, []byte(text))
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s already exists, and init never overwrites: name another file, or delete this one first", path)
	}
	return err
}

// fileArgument returns path as it must be typed to name the file.
func fileArgument(path string) string {
	if slices.Contains(builtinPolicies, path) {
		return "./" + path
	}
	return escape.ShellWord(path)
}
