// Package escape keeps users' text from being read as anything but text.
//
// Every function first makes hidden characters visible, as Go would quote them
// (\n, \x1b, \u202e), and breaks up the markers by which CI services find
// commands in a log. So any format may be printed in a CI job.
package escape

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Line returns s as part of one line of a terminal or a log. It is safe at the
// start of a line, and applying it twice changes nothing more.
func Line(s string) string { return defuse(visible(s, false)) }

// Text is [Line] for several lines: it keeps newlines and tabs. Pass whole
// outputs through it, since two safe pieces can join into a command's marker.
func Text(s string) string {
	lines := strings.Split(strings.ReplaceAll(s, "\r\n", "\n"), "\n")
	return JoinEach(lines, "\n", func(line string) string { return defuse(visible(line, true)) })
}

// JoinEach is [strings.Join] for what escape makes of each part.
func JoinEach(parts []string, separator string, escape func(string) string) string {
	escaped := make([]string, len(parts))
	for i, part := range parts {
		escaped[i] = escape(part)
	}
	return strings.Join(escaped, separator)
}

// Cut returns s if it has at most limit bytes, and otherwise as many whole
// characters as fit, with an ellipsis. Cut before escaping, never after.
func Cut(s string, limit int) string {
	const ellipsis = "…"
	if len(s) <= limit {
		return s
	}
	end := max(limit-len(ellipsis), 0)
	for end > 0 && !utf8.RuneStart(s[end]) {
		end--
	}
	return s[:end] + ellipsis
}

// CutLine is [Line] for s after [Cut].
func CutLine(s string, limit int) string { return Line(Cut(s, limit)) }

// Lines joins lines with newlines, each after [CutLine].
func Lines(lines []string, limit int) string {
	return JoinEach(lines, "\n", func(line string) string { return CutLine(line, limit) })
}

// hidden reports whether r moves the cursor, reorders text, cannot be seen or is
// forbidden in XML. The joiners stay, because scripts and emoji need them.
func hidden(r rune) bool {
	switch {
	case r < utf8.RuneSelf:
		return r < ' ' || r == 0x7f
	case r == '\u200c' || r == '\u200d':
		return false
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) || r == 0xfffe || r == 0xffff
}

func visible(s string, keepTabs bool) string {
	if utf8.ValidString(s) && !strings.ContainsFunc(s, hidden) {
		return s
	}
	var b strings.Builder
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		if invalid := r == utf8.RuneError && size == 1; invalid || hidden(r) && !(keepTabs && r == '\t') {
			quoted := strconv.QuoteToASCII(s[:size])
			b.WriteString(quoted[1 : len(quoted)-1])
		} else {
			b.WriteString(s[:size])
		}
		s = s[size:]
	}
	return b.String()
}

var (
	// GitHub trims leading space before it looks for "::".
	leadingMarker = regexp.MustCompile(`^([\s\pZ\x{200c}\x{200d}]*:):`)
	// "##[" counts anywhere in a line; Azure and TeamCity put a word inside it.
	innerMarker = regexp.MustCompile(`(##(?:vso|teamcity)?)\[`)
)

func defuse(line string) string {
	if strings.Contains(line, "::") {
		line = leadingMarker.ReplaceAllString(line, `$1\:`)
	}
	if strings.Contains(line, "##") {
		line = innerMarker.ReplaceAllString(line, `$1\[`)
	}
	return line
}

// Abridge shortens each line of a message that quotes a huge key or value. It
// keeps both ends, which say what is wrong and how to mend it.
func Abridge(message string) string {
	const longest, kept = 1200, 160
	return JoinEach(strings.Split(message, "\n"), "\n", func(line string) string {
		if len(line) <= longest {
			return line
		}
		return strings.ToValidUTF8(line[:kept]+"…"+line[len(line)-kept:], "")
	})
}

// Abridged returns err with a message that has been through [Abridge].
func Abridged(err error) error {
	if message := Abridge(err.Error()); message != err.Error() {
		return Reword(err, message)
	}
	return err
}

// Reword returns an error that wraps err but says only message: %.0w prints nothing.
func Reword(err error, message string) error { return fmt.Errorf("%s%.0w", message, err) }
