// Package suggest finds the valid name that a misspelt one was meant to be.
package suggest

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// longest bounds the work spent on a name that is plainly no typo.
const longest = 200

// Nearest returns the name closest to word, the earliest of equally close ones,
// or "" if there are no names. A name that contains word counts as close.
func Nearest(word string, names []string) string {
	word = strings.ToLower(word[:min(len(word), longest)])
	best, least := "", 0
	for _, name := range names {
		lower := strings.ToLower(name)
		cost := 2 * levenshtein.ComputeDistance(word, lower)
		if len(word) > 2 && strings.Contains(lower, word) {
			cost = min(cost, 3)
		}
		if best == "" || cost < least {
			best, least = name, cost
		}
	}
	return best
}

// Hint returns a question such as `did you mean "motor"?` to end an error
// message with, or "" if there are no names.
func Hint(word string, names []string) string {
	switch name := Nearest(word, names); {
	case name == "":
		return ""
	case strings.EqualFold(name, word):
		return fmt.Sprintf("letter case matters: did you mean %q?", name)
	default:
		return fmt.Sprintf("did you mean %q?", name)
	}
}
