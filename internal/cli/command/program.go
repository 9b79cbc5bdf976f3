package command

import (
	"cmp"
	"errors"
	"os/exec"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/latebrake-tools/modelcheck/internal/cli/console"
)

// A program is the user's, which follows "--" on the command line of conform or lockstep.
type program struct {
	words       []string
	callTimeout time.Duration
}

func (p *program) addFlags(cmd *cobra.Command) {
	cmd.Flags().DurationVar(&p.callTimeout, "call-timeout", 10*time.Second, "how long the program may take over one answer, its start included")
}

// take returns the arguments that come before the program.
func (p *program) take(cmd *cobra.Command, args []string) ([]string, error) {
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		if args, p.words = args[:dash:dash], args[dash:]; len(p.words) == 0 {
			return nil, console.UsageError(cmd, "the command after -- is missing")
		}
	}
	return args, nil
}

func (p *program) checkFlags(cmd *cobra.Command) error {
	switch {
	case len(p.words) == 0 && cmd.Flags().Changed("call-timeout"):
		return console.UsageError(cmd, "--call-timeout needs a program to test, after --")
	case p.callTimeout <= 0:
		return console.UsageError(cmd, "--call-timeout must be more than zero")
	}
	return nil
}

// claim keeps every output away from the program and from the files that its arguments name.
func (p *program) claim(cmd *cobra.Command) error {
	if len(p.words) == 0 {
		return nil
	}
	path, _ := exec.LookPath(p.words[0]) // starting it reports one that is missing
	problems := []error{console.InputsAs(cmd, "the driver", cmp.Or(path, p.words[0]))}
	for _, word := range p.words[1:] {
		_, value, _ := strings.Cut(word, "=")
		problems = append(problems, console.InputsAs(cmd, "an argument of the driver", word, value))
	}
	return errors.Join(problems...)
}
