// Package style lays out text for a terminal or a log: colour, wrapping and
// quoted source lines. Everything that passes through it is escaped, so a name
// can neither move the cursor nor act as a CI command.
package style

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/latebrake-tools/modelcheck/internal/text/escape"
)

// A Tone is how a piece of text looks in colour. Its value is the terminal's code.
type Tone string

// The tones.
const (
	Plain  Tone = ""
	Bold   Tone = "1"
	Dim    Tone = "2"
	Bad    Tone = "1;31"
	Good   Tone = "32"
	Warn   Tone = "33"
	Accent Tone = "36"
)

// Text is escaped text for one line or one paragraph, in several tones.
type Text []run

type run struct {
	tone Tone
	text string
}

// Of returns s in tone t.
func (t Tone) Of(s string) Text {
	if s == "" {
		return nil
	}
	return Text{{t, escape.Line(s)}}
}

// Sprintf is [Tone.Of] with formatting.
func (t Tone) Sprintf(format string, args ...any) Text { return t.Of(fmt.Sprintf(format, args...)) }

// Join puts parts one after another.
func Join(parts ...Text) Text { return slices.Concat(parts...) }

// Space returns n spaces, or nothing if n is not positive.
func Space(n int) Text { return Plain.Of(strings.Repeat(" ", max(n, 0))) }

// Pad returns t with enough spaces to fill the given number of columns.
func (t Text) Pad(columns int) Text { return Join(t, Space(columns-t.Width())) }

// Align pads the cells of a table, but for the last of each row, to stand in columns two spaces apart.
func Align(rows [][]Text) [][]Text {
	for column := range len(rows[0]) - 1 {
		widest := 0
		for _, row := range rows {
			widest = max(widest, row[column].Width())
		}
		for _, row := range rows {
			row[column] = row[column].Pad(widest + 2)
		}
	}
	return rows
}

// String returns t without colour.
func (t Text) String() string {
	var b strings.Builder
	for _, r := range t {
		b.WriteString(r.text)
	}
	return b.String()
}

// Width returns the number of columns that t takes.
func (t Text) Width() int {
	n := 0
	for _, part := range t {
		for _, r := range part.text {
			n += runeWidth(r)
		}
	}
	return n
}

func runeWidth(r rune) int {
	if r < unicode.MaxASCII {
		return 1
	}
	if unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf) {
		return 0
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

// words splits t at its spaces.
func (t Text) words() []Text {
	var words []Text
	open := false
	for _, r := range t {
		for i, piece := range strings.Split(r.text, " ") {
			open = open && i == 0
			if piece == "" {
				continue
			}
			if !open {
				words, open = append(words, nil), true
			}
			words[len(words)-1] = append(words[len(words)-1], run{r.tone, piece})
		}
	}
	return words
}

// Wrap breaks t at spaces into lines of at most the given width. A longer word
// stays whole, so that names can still be searched for and copied.
func (t Text) Wrap(columns int) []Text {
	if t.Width() <= columns {
		return []Text{t}
	}
	return fill(t.words(), columns)
}

// fill puts as many pieces on each line as fit, with a space between them.
func fill(pieces []Text, columns int) []Text {
	lines, used := []Text{nil}, 0
	for _, piece := range pieces {
		size, last := piece.Width(), len(lines)-1
		switch {
		case used == 0:
			lines[last], used = slices.Clone(piece), size
		case used+1+size <= columns:
			lines[last], used = append(append(lines[last], run{text: " "}), piece...), used+1+size
		default:
			lines, used = append(lines, slices.Clone(piece)), size
		}
	}
	return lines
}

// render returns t as one line. Pieces that are safe alone can join into a CI
// command; such a line is escaped again and loses its colour.
func (t Text) render(color bool) string {
	plain := strings.TrimRight(t.String(), " ")
	if safe := escape.Line(plain); safe != plain || !color {
		return safe
	}
	var b strings.Builder
	for _, r := range t {
		if r.tone == Plain {
			b.WriteString(r.text)
		} else {
			b.WriteString("\x1b[" + string(r.tone) + "m" + r.text + "\x1b[0m")
		}
	}
	return strings.TrimRight(b.String(), " ")
}
