// Package casetest runs a data file of short cases for the language.
//
// Lines of "---" divide the cases. A line that must get an error ends in
//
//	### COLUMN: START OF THE MESSAGE
//
// which is taken off before the case is loaded. A case fails on an error that no line
// expects, so one that expects none must load.
package casetest

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

// File is the name under which load must report errors in a case.
const File = "case.toml"

// Run loads each case of a file, after the lines of head.
func Run(t *testing.T, path, head string, load func(text string) error) {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	start := 1
	for text := range strings.SplitSeq(strings.ReplaceAll(string(data), "\r\n", "\n"), "\n---\n") {
		lines := strings.Split(text, "\n")
		var want, got []string
		for i, line := range lines {
			code, expected, _ := strings.Cut(line, "### ")
			if expected != "" {
				want = append(want, fmt.Sprintf("%s:%d:%s", File, i+2+strings.Count(head, "\n"), expected))
			}
			lines[i] = strings.TrimRight(code, " ")
		}
		if err := load(head + "\n" + strings.Join(lines, "\n")); err != nil {
			got = strings.Split(err.Error(), "\n")
		}
		slices.Sort(want)
		slices.Sort(got)
		if !slices.EqualFunc(got, want, strings.HasPrefix) {
			t.Errorf("%s:%d:\n got %q\nwant %q", path, start, got, want)
		}
		start += len(lines) + 1
	}
}
