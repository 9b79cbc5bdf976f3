// Package suggest finds the valid name that a misspelt one was meant to be.
package suggest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

const (
	longest    = 200 // bounds the work spent on a name that is plainly no typo
	mostListed = 160 // bytes of names that a hint lists
)

// Hint returns the end of an error message about a word that is none of the names. That is a question
// such as `did you mean "motor"?` if a name is like the word, and otherwise the names, if they are few.
// It returns "" if there are none.
func Hint(word string, names []string) string {
	if len(names) == 0 {
		return ""
	}
	return ListOr(word, names, "no known name is like it")
}

// ListOr is [Hint] with advice for when the names are too many to list.
func ListOr(word string, names []string, advice string) string {
	return HintOr(word, names, cmp.Or(listed(names), advice))
}

// HintOr asks whether the name that is most like word was meant. If none is like it, it returns the advice.
func HintOr(word string, names []string, advice string) string {
	if name := cmp.Or(Close(word, names), nearest(word, names, beginsAlike), nearest(word, names, sharesAPart)); name != "" {
		return Ask(word, name)
	}
	return advice
}

// Ask asks whether name was meant by word.
func Ask(word, name string) string {
	if strings.EqualFold(name, word) {
		return fmt.Sprintf("letter case matters: did you mean %q?", name)
	}
	return fmt.Sprintf("did you mean %q?", name)
}

// Close returns the name that word is most likely a slip for, or "".
func Close(word string, names []string) string { return nearest(word, names, isClose) }

func listed(names []string) string {
	var distinct []string
	size := 0
	for _, name := range names {
		if slices.Contains(distinct, name) {
			continue
		}
		distinct, size = append(distinct, name), size+len(name)+len(", ")
		if size > mostListed {
			return ""
		}
	}
	switch len(distinct) {
	case 0:
		return ""
	case 1:
		return "there is only " + distinct[0]
	}
	return "there are " + strings.Join(distinct, ", ")
}

// nearest returns the name that is the fewest edits from word, among those that are like it in lower
// case. Of equally near ones it returns the earliest.
func nearest(word string, names []string, like func(word, name string) bool) string {
	word = strings.ToLower(strings.Trim(word[:min(len(word), longest)], `"`))
	best, least := "", 0
	for _, name := range names {
		lower := strings.ToLower(name)
		if !like(word, lower) {
			continue
		}
		if cost := levenshtein.ComputeDistance(word, lower); best == "" || cost < least {
			best, least = name, cost
		}
	}
	return best
}

func isClose(word, name string) bool {
	if strings.HasPrefix(name, "--") { // the dashes of two flags are no likeness
		word, name = strings.TrimLeft(word, "-"), name[len("--"):]
	}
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

// beginsAlike reports whether two short words begin alike and differ in little else, as okay and ok do.
func beginsAlike(word, name string) bool {
	word, name = strings.TrimLeft(word, "-"), strings.TrimLeft(name, "-")
	return min(len(word), len(name)) >= 2 && word[:2] == name[:2] && levenshtein.ComputeDistance(word, name) <= min(2, max(len(word), len(name))/2)
}

// sharesAPart reports whether name has word as one or more of its parts, as world_paused has paused,
// or whether the two are one event with different arguments.
func sharesAPart(word, name string) bool {
	event, _, _ := strings.Cut(word, "(")
	if other, _, _ := strings.Cut(name, "("); event != "" && isClose(event, other) {
		return true
	}
	parts := func(s string) string {
		return " " + strings.Join(strings.FieldsFunc(s, func(r rune) bool { return strings.ContainsRune("_-. :(),", r) }), " ") + " "
	}
	return len(word) > 2 && strings.Contains(parts(name), parts(word))
}
