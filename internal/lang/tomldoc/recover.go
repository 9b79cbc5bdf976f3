package tomldoc

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/files/textfile"
)

// maxRecoveries bounds how often one file is parsed again.
const maxRecoveries = 10

// keyLine matches the start of a line with a key, also if a slip joins it to its value.
var keyLine = regexp.MustCompile(`^\s*[\w.-]+\s*(:=|=|:)`)

// ParseAll is [Parse] that goes on after a mistake in a line that stands by itself. The key
// of such a line gets a value of the kind [Faulty]. If a mistake hides what follows it,
// whole is false.
func ParseAll(file, text string) (entries []Entry, mistakes []error, whole bool) {
	var faulty []int
	for {
		entries, err := Parse(file, text)
		if err == nil {
			for i, e := range entries {
				if slices.Contains(faulty, e.Path[len(e.Path)-1].Span().Line) {
					entries[i].Value.Kind = Faulty
				}
			}
			return entries, mistakes, true
		}
		lines := strings.Split(text, "\n")
		at, placed := errors.AsType[*textfile.Error](err)
		if placed && slices.Contains(faulty, at.Line) { // mending did not help
			return entries, mistakes, false
		}
		mistakes = append(mistakes, err)
		if !placed || len(faulty) == maxRecoveries {
			return entries, mistakes, false
		}
		line := lines[at.Line-1]
		key := keyLine.FindStringSubmatchIndex(line)
		if key == nil || !standsAlone(line) {
			return entries, mistakes, false
		}
		faulty, lines[at.Line-1] = append(faulty, at.Line), line[:key[2]]+"= 0"
		if strings.HasPrefix(at.Message, duplicateKey) {
			lines[at.Line-1] = ""
		}
		text = strings.Join(lines, "\n")
	}
}

// standsAlone reports whether a line closes all that it opens.
func standsAlone(line string) bool {
	n := func(s string) int { return strings.Count(line, s) }
	return n("[") == n("]") && n("{") == n("}") && n(`"""`)%2 == 0 && n("'''")%2 == 0
}
