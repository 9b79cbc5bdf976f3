package tomldoc

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/latebrake-tools/modelcheck/model"
)

// Text is a string that knows where each of its characters stood.
type Text struct {
	value  string
	places []place // one for each character, and one for the end
}

type place struct {
	file         *string
	line, column int32
}

// Placed returns a Text that was never in a file. All of it counts as standing at at.
func Placed(value string, at model.Span) Text {
	places := make([]place, utf8.RuneCountInString(value)+1)
	for i := range places {
		places[i] = place{&at.File, int32(at.Line), int32(at.Column)}
	}
	places[len(places)-1].column = int32(at.EndColumn)
	return Text{value, places}
}

// OneLine returns a Text that was never in a file. Its i-th character stands in column i+1.
func OneLine(value string) Text {
	t := Placed(value, model.Span{Line: 1})
	for i := range t.places {
		t.places[i].column = int32(i + 1)
	}
	return t
}

func (t Text) String() string { return t.value }

// Collapsed returns t on one line, with single spaces between its words.
func (t Text) Collapsed() string { return strings.Join(strings.Fields(t.value), " ") }

// Len returns the number of characters.
func (t Text) Len() int { return max(len(t.places)-1, 0) }

// Slice returns characters from up to to, both clamped to the text.
func (t Text) Slice(from, to int) Text {
	if t.places == nil {
		return t
	}
	to = max(0, min(to, t.Len()))
	from = max(0, min(from, to))
	if len(t.value) == t.Len() { // ASCII
		return Text{t.value[from:to], t.places[from : to+1]}
	}
	return Text{string([]rune(t.value)[from:to]), t.places[from : to+1]}
}

// Replace returns t with other text in the place of its characters from up to to. Each
// character keeps its own position.
func (t Text) Replace(from, to int, with Text) Text {
	head, tail := t.Slice(0, from), t.Slice(to, t.Len())
	return Text{head.value + with.value + tail.value, slices.Concat(head.places[:head.Len()], with.places[:with.Len()], tail.places)}
}

// Offset returns where part begins in t, if it was sliced from t.
func (t Text) Offset(part Text) (int, bool) {
	i := cap(t.places) - cap(part.places)
	return i, len(part.places) > 0 && i >= 0 && i+len(part.places) <= len(t.places) && &t.places[i] == &part.places[0]
}

// Trim returns t without the white space around it.
func (t Text) Trim() Text {
	const space = " \t\n"
	lead := len(t.value) - len(strings.TrimLeft(t.value, space))
	trail := len(t.value) - len(strings.TrimRight(t.value, space))
	return t.Slice(lead, max(lead, t.Len()-trail))
}

// Span returns where t stands, cut at the end of its first line.
func (t Text) Span() model.Span {
	if t.places == nil {
		return model.Span{}
	}
	first := t.places[0]
	end := first.column + 1
	for i, p := range t.places {
		if p.line != first.line || *p.file != *first.file {
			continue // text may be spliced in from another file
		}
		if end = max(end, p.column); i < t.Len() && *t.places[i+1].file != *p.file {
			end = max(end, p.column+1)
		}
	}
	return model.Span{File: *first.file, Line: int(first.line), Column: int(first.column), EndColumn: int(end)}
}

// A locator turns byte offsets into lines and columns. It is linear as long as
// the offsets mostly grow.
type locator struct {
	file, source string
	offset       int
	here         place
}

func newLocator(file, source string) *locator {
	return &locator{file: file, source: source, here: place{&file, 1, 1}}
}

func (l *locator) at(offset int) place {
	if offset < l.offset {
		l.offset, l.here = 0, place{l.here.file, 1, 1}
	}
	for _, r := range l.source[l.offset:offset] {
		l.here.column++
		if r == '\n' {
			l.here = place{l.here.file, l.here.line + 1, 1}
		}
	}
	l.offset = offset
	return l.here
}

func (l *locator) span(offset, length int) model.Span {
	p := l.at(offset)
	line, _, _ := strings.Cut(l.source[offset:offset+length], "\n")
	column := int(p.column)
	return model.Span{File: l.file, Line: int(p.line), Column: column, EndColumn: column + utf8.RuneCountInString(line)}
}

// text places the characters of value, which is the decoded form of the key or
// string at offset.
func (l *locator) text(value string, offset, length int) Text {
	raw := l.source[offset : offset+length]
	escapes := strings.HasPrefix(raw, `"`)
	i := opening(raw)
	places := make([]place, 0, len(value)+1)
	for range value {
		for escapes && joinsLines(raw[i:]) {
			i = len(raw) - len(strings.TrimLeft(raw[i+1:], " \t\r\n"))
		}
		places = append(places, l.at(offset+i))
		i = min(len(raw), i+width(raw[i:], escapes))
	}
	return Text{value, append(places, l.at(offset+i))}
}

// opening returns the length of what comes before a string's first character.
func opening(raw string) int {
	for _, quote := range []string{"\"\"\"\n", "'''\n", `"""`, "'''", `"`, "'"} {
		if strings.HasPrefix(raw, quote) {
			return len(quote)
		}
	}
	return 0
}

func joinsLines(raw string) bool {
	return len(raw) > 1 && raw[0] == '\\' && strings.IndexByte(" \t\r\n", raw[1]) >= 0
}

// width returns the bytes that the first character of raw takes up.
func width(raw string, escapes bool) int {
	if !escapes || len(raw) < 2 || raw[0] != '\\' {
		_, size := utf8.DecodeRuneInString(raw)
		return size
	}
	switch raw[1] {
	case 'x':
		return len(`\xFF`)
	case 'u':
		return len(`\uFFFF`)
	case 'U':
		return len(`\U0010FFFF`)
	}
	return len(`\n`)
}
