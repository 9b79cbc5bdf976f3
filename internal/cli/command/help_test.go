package command_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/latebrake-tools/modelcheck/internal/cli/command"
)

// commands returns every command of the program that its help shows.
func commands(t *testing.T) []*cobra.Command {
	var root *cobra.Command
	app := command.App()
	extend := app.Extend
	app.Extend = func(c *cobra.Command) {
		extend(c)
		root = c
	}
	var out bytes.Buffer
	if code := app.Run(t.Context(), []string{"--help"}, nil, &out, &out); code != 0 {
		t.Fatalf("--help gave exit %d: %s", code, &out)
	}
	all := []*cobra.Command{root}
	for i := 0; i < len(all); i++ {
		for _, c := range all[i].Commands() {
			if c.IsAvailableCommand() {
				all = append(all, c)
			}
		}
	}
	if len(all) == 1 {
		t.Fatal("the program has no commands")
	}
	return all
}

func TestEveryHelpHasAnExample(t *testing.T) {
	for _, c := range commands(t) {
		if !strings.Contains(c.Example, "modelcheck ") {
			t.Errorf("%s --help has no example", c.CommandPath())
		}
	}
}
