// Package suggest finds the valid name that a misspelt one was meant to be.
package suggest

import (
	"fmt"
	"slices"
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

// Close is [Nearest] among the names that word is likely a slip for, if there are any.
func Close(word string, names []string) string {
	lower := strings.ToLower(word[:min(len(word), longest)])
	return Nearest(word, slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return !isClose(lower, strings.ToLower(name))
	}))
}

func isClose(word, name string) bool {
	short, long := word, name
	if len(short) > len(long) {
		short, long = long, short
	}
	if len(short) > 3 && 2*len(short) >= len(long) && (strings.HasPrefix(long, short) || strings.HasSuffix(long, short)) {
		return true
	}
	if len(long)-len(short) > 3 {
		return false
	}
	distance := levenshtein.ComputeDistance(word, name)
	swapped := distance == 2 && len(word) > 2 && slices.Equal(slices.Sorted(slices.Values([]byte(word))), slices.Sorted(slices.Values([]byte(name))))
	return swapped || distance <= min(3, (len(long)+1)/4)
}

// HintOr is [Hint] if a name is [Close], and otherwise the given advice.
func HintOr(word string, names []string, advice string) string {
	if name := Close(word, names); name != "" {
		return Hint(word, []string{name})
	}
	return advice
}
