package lang

// This file cuts the text of a step at what stands in no bracket or quote.

import (
	"regexp"
	"strings"
	"unicode"
)

// outsideBrackets returns the offsets of the characters in no bracket or quote.
func outsideBrackets(runes []rune) (offsets []int) {
	depth, quote := 0, rune(0)
	for i, r := range runes {
		switch {
		case quote != 0:
			if r == quote {
				quote = 0
			}
		case r == '"' || r == '\'':
			quote = r
		case r == '(' || r == '[':
			depth++
		case r == ')' || r == ']':
			depth = max(0, depth-1)
		case depth == 0:
			offsets = append(offsets, i)
		}
	}
	return offsets
}

var loopHead = regexp.MustCompile(`^for\s+\w+\s+in\b`)

// clauses cuts a step before each "for" and "if". If a file of format 1 has taken for as a name,
// that begins a clause only in "for NAME in", where no name could stand.
func clauses(text Text, forIsAName bool) (parts []Text) {
	runes, from := []rune(text.String()), 0
	inWord := func(i int) bool {
		return i >= 0 && i < len(runes) && (runes[i] == '_' || unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	for _, i := range outsideBrackets(runes) {
		for _, word := range []string{"for", "if"} {
			end := min(i+len(word), len(runes))
			if string(runes[i:end]) != word || inWord(i-1) || inWord(end) {
				continue
			}
			if word == "if" || !forIsAName || loopHead.MatchString(string(runes[i:])) {
				parts, from = append(parts, text.Slice(from, i).Trim()), i
			}
		}
	}
	return append(parts, text.Slice(from, len(runes)).Trim())
}

// splitArguments cuts "(A, B)" at its commas. No text has no arguments.
func splitArguments(text Text) (args []Text, ok bool) {
	if s := text.String(); !strings.HasPrefix(s, "(") || !strings.HasSuffix(s, ")") {
		return nil, s == ""
	}
	inner, from := text.Slice(1, text.Len()-1).Trim(), 0
	if inner.Len() == 0 {
		return nil, true
	}
	runes := []rune(inner.String())
	for _, i := range outsideBrackets(runes) {
		if runes[i] == ',' {
			args, from = append(args, inner.Slice(from, i).Trim()), i+1
		}
	}
	return append(args, inner.Slice(from, len(runes)).Trim()), true
}
