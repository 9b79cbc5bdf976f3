package escape

import (
	"strings"
	"unicode"
)

// Markdown returns s as literal text on one line of GitHub Flavored Markdown. It
// is safe at the start of a line, in a heading and in a table's cell.
func Markdown(s string) string {
	runes := []rune(strings.TrimSpace(visible(s, false)))
	var b strings.Builder
	for i, r := range runes {
		if markup(runes, i) {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return b.String()
}

// markup reports whether text[i] could be read as markup. It spares what cannot,
// so that the source stays readable.
func markup(text []rune, i int) bool {
	word := func(j int) bool {
		return j >= 0 && j < len(text) && (unicode.IsLetter(text[j]) || unicode.IsDigit(text[j]))
	}
	switch text[i] {
	case '\\', '`', '*', '[', ']', '<', '>', '|', '#', '~', '$', '@':
		return true
	case '&': // an entity
		return i+1 == len(text) || text[i+1] != '&' && text[i+1] != ' '
	case '_':
		return !word(i-1) || !word(i+1)
	case '-', '+', '=':
		return i == 0
	case ':': // a command's marker, or a URL
		return i == 0 || i+1 < len(text) && text[i+1] == '/'
	case '.', ')': // a numbered list, or a URL
		numbered := i > 0 && i < 10 && strings.Trim(string(text[:i]), "0123456789") == "" && !word(i+1)
		return numbered || i >= 3 && strings.EqualFold(string(text[i-3:i+1]), "www.")
	}
	return false
}

// Code returns s as a Markdown code span, with its backticks. In a table use
// [CodeCell].
func Code(s string) string {
	s = Line(s)
	if s == "" {
		return "` `"
	}
	ticks := backticks(s, 1)
	if strings.TrimSpace(s) != "" && strings.Trim(s, "` ") != s {
		s = " " + s + " "
	}
	return ticks + s + ticks
}

// CodeCell is [Code] for a table's cell, where a bar would end the cell.
func CodeCell(s string) string { return strings.ReplaceAll(Code(s), "|", `\|`) }

// Fence returns text as a fenced Markdown block that ends in a newline.
func Fence(language, text string) string {
	text = strings.TrimRight(Text(text), "\n")
	ticks := backticks(text, 3)
	return ticks + language + "\n" + text + "\n" + ticks + "\n"
}

// backticks returns a run of backticks that is longer than any in s.
func backticks(s string, atLeast int) string {
	for run := range strings.FieldsFuncSeq(s, func(r rune) bool { return r != '`' }) {
		atLeast = max(atLeast, len(run)+1)
	}
	return strings.Repeat("`", atLeast)
}
