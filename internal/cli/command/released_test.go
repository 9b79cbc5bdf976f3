package command_test

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

var lock = flag.Bool("lock", false, "record the commands, flags and JSON fields as those of a release")

// corrected has the released lines that were themselves the fault.
var corrected = []string{
	// The key is GitHub's, which warns of any value but the one that it works out.
	"printed sarif .runs[].results[].partialFingerprints.primaryLocationLineHash string",
}

// Each line of the list is something that a user's script may rely on. The
// program may gain lines, and must lose none.
func TestNothingReleasedIsLost(t *testing.T) {
	root, err := filepath.Abs(filepath.Join("..", "..", ".."))
	if err != nil {
		t.Fatal(err)
	}
	list := filepath.Join(root, "testdata", "released", "interface.txt")
	t.Chdir(t.TempDir()) // where completion finds no files to offer
	present := commandLines(t)
	present = slices.Concat(present, declaredFields(), printedFields(t, root))
	slices.Sort(present)
	present = slices.Compact(present)
	if *lock {
		if err := os.WriteFile(list, []byte(strings.Join(present, "\n")+"\n"), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	released, err := os.ReadFile(list)
	if err != nil || len(released) == 0 {
		t.Fatalf("%s is missing or empty: %v", list, err)
	}
	for line := range strings.Lines(string(released)) {
		if _, kept := slices.BinarySearch(present, strings.TrimSpace(line)); !kept && !slices.Contains(corrected, strings.TrimSpace(line)) {
			t.Errorf("released, and now lost: %s", line)
		}
	}
}

// commandLines lists each command and flag, with the words that it offers.
func commandLines(t *testing.T) []string {
	var lines []string
	offers := func(prefix string, cmd *cobra.Command, complete cobra.CompletionFunc) {
		if complete == nil {
			return
		}
		words, _ := complete(cmd, nil, "")
		for _, offer := range words {
			word, _, _ := strings.Cut(offer, "\t")
			lines = append(lines, prefix+" choice "+word)
		}
	}
	for _, cmd := range commands(t) {
		path := cmd.CommandPath()
		lines = append(lines, "command "+path)
		offers("command "+path, cmd, cmd.ValidArgsFunction)
		offers("command "+path, cmd, cobra.FixedCompletions(cmd.ValidArgs, cobra.ShellCompDirectiveDefault))
		cmd.InitDefaultHelpFlag()
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			name := "flag " + path + " --" + f.Name
			if f.NoOptDefVal == "" {
				lines = append(lines, name+" takes a value")
			} else {
				lines = append(lines, name+" stands alone")
			}
			if f.Shorthand != "" {
				lines = append(lines, name+" shorthand -"+f.Shorthand)
			}
			// The fields of a state belong to one version of a model.
			if complete, _ := cmd.GetFlagCompletionFunc(f.Name); f.Name != "fields" {
				offers(name, cmd, complete)
			}
		})
	}
	return lines
}
