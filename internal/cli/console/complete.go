package console

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
)

// Complete has the shell offer words, and no files, for a flag that cmd has.
func Complete(cmd *cobra.Command, flag string, words ...string) {
	if err := cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)); err != nil {
		panic(err) // the flag is missing or has a completion: a fault in the command
	}
}

// CompleteFiles offers the names that start with what was typed, together with
// folders and the files of one extension, or of any if it is empty. A shell by
// itself offers either words or files.
func CompleteFiles(typed, extension string, names ...string) ([]string, cobra.ShellCompDirective) {
	var offers []string
	for _, name := range names {
		if strings.HasPrefix(name, typed) {
			offers = append(offers, name)
		}
	}
	dir, start := filepath.Split(typed)
	entries, _ := os.ReadDir(filepath.Clean(dir)) // a folder that cannot be read offers nothing
	for _, entry := range entries {
		switch name := entry.Name(); {
		case !strings.HasPrefix(name, start), start == "" && name[0] == '.':
		case entry.IsDir():
			offers = append(offers, dir+name+"/")
		case extension == "" || filepath.Ext(name) == "."+extension:
			offers = append(offers, dir+name)
		}
	}
	if len(offers) == 1 && strings.HasSuffix(offers[0], "/") {
		return offers, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
	}
	return offers, cobra.ShellCompDirectiveNoFileComp
}
