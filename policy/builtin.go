package policy

import (
	"embed"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// Default names the built-in policy that is checked when none is given.
const Default = "latebrake"

//go:embed *.toml faults/*.toml
var embedded embed.FS

// A Builtin is a policy that ships with the program.
type Builtin struct {
	Name string
	// Fault marks a policy that shows a known mistake and must fail.
	Fault  bool
	Source Source
}

// Builtins returns the default policy, then the other sound ones, then the faults.
func Builtins() []Builtin {
	var all []Builtin
	for _, pattern := range []string{"*.toml", "faults/*.toml"} {
		paths, _ := fs.Glob(embedded, pattern) // the pattern is well formed
		for _, p := range paths {
			text, _ := embedded.ReadFile(p) // Glob has just found it
			b := Builtin{
				Name:   strings.TrimSuffix(path.Base(p), ".toml"),
				Fault:  path.Dir(p) != ".",
				Source: Source{Name: "built-in/" + path.Base(p), Builtin: true, Text: strings.ReplaceAll(string(text), "\r\n", "\n")},
			}
			if b.Name == Default {
				all = slices.Insert(all, 0, b)
			} else {
				all = append(all, b)
			}
		}
	}
	return all
}
