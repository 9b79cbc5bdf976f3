package style

import (
	"strconv"
	"strings"

	"github.com/latebrake-tools/modelcheck/model"
)

// Quote adds each note's place, its line of source and the note's text under the
// span. Neighbouring notes share a place and a line where they can. source
// returns a file's text, or "" if it is not known.
func (p Page) Quote(notes []model.Note, source func(file string) string) {
	gutter := 0
	for _, m := range notes {
		gutter = max(gutter, len(strconv.Itoa(m.Line)))
	}
	var last model.Span
	var lastShown string
	for _, m := range notes {
		line, ok := lineOf(source(m.File), m.Line)
		if !ok {
			p.Hang(Join(Place(m.Span), Space(2)), Plain.Of(m.Text))
			last = model.Span{}
			continue
		}
		if m.File != last.File || m.Line != last.Line {
			p.Line(Place(m.Span))
			lastShown = ""
		}
		bar := Join(Space(gutter+2), Dim.Of(" │ "))
		room := p.Indent(bar.Width()).Room()
		before, span, after := window(line, m.Span, room)
		if shown := Join(before, span, after); shown.String() != lastShown {
			p.Line(Dim.Sprintf("%*d │ ", gutter+2, m.Line), shown)
			lastShown = shown.String()
		}
		p.underline(bar, before.Width(), max(span.Width(), 1), Plain.Of(m.Text), room)
		last = m.Span
	}
}

// Place returns file:line:column, the form that editors can open.
func Place(s model.Span) Text {
	if s.Column < 1 {
		return Accent.Sprintf("%s:%d", s.File, s.Line)
	}
	return Accent.Sprintf("%s:%d:%d", s.File, s.Line, s.Column)
}

// underline puts the label after the carets, before them or below them,
// whichever has room.
func (p Page) underline(bar Text, offset, size int, label Text, room int) {
	const readable = 40 // columns for a label of several lines
	carets := Bad.Of(strings.Repeat("^", size))
	lead, after := Join(Space(offset), carets, Space(1)), room-offset-size-1
	switch {
	case label.Width() <= after || after >= readable:
	case label.Width() < offset:
		p.Line(bar, Space(offset-label.Width()-1), label, Space(1), carets)
		return
	default:
		p.Line(bar, lead)
		lead = Space(max(min(offset, room-min(label.Width(), readable)), 0))
	}
	for _, line := range label.Wrap(room - lead.Width()) {
		p.Line(bar, lead, line)
		lead = Space(lead.Width())
	}
}

func lineOf(text string, number int) ([]rune, bool) {
	for line := range strings.Lines(text) {
		number--
		if number == 0 {
			return []rune(strings.ReplaceAll(strings.TrimRight(line, " \r\n"), "\t", " ")), true
		}
	}
	return nil, false
}

// window splits line around s, and trims both ends until it fits in room.
func window(line []rune, s model.Span, room int) (before, span, after Text) {
	start := min(max(s.Column, 1)-1, len(line))
	end := min(max(s.EndColumn, start+1)-1, len(line), start+room-2)
	from, to := 0, len(line)
	if to > room {
		if end >= room {
			from = max(min(start-(room-2-(end-start))/2, len(line)-(room-1)), 0)
		}
		to = min(from+room-2, len(line))
		if to == len(line)-1 {
			to++
		}
		from, to = min(from, start), max(to, end)
	}
	before, span, after = Plain.Of(string(line[from:start])), Bold.Of(string(line[start:end])), Plain.Of(string(line[end:to]))
	if from > 0 {
		before = Join(Dim.Of("…"), before)
	}
	if to < len(line) {
		after = Join(after, Dim.Of("…"))
	}
	return before, span, after
}

// Pointer returns a text of one line above a caret under the character at offset.
func Pointer(text string, offset int) string {
	line := []rune(strings.NewReplacer("\t", " ", "\n", " ").Replace(text))
	before, span, after := window(line, model.Span{Column: offset + 1, EndColumn: offset + 2}, DefaultWidth-2)
	return "  " + Join(before, span, after).String() + "\n" + Space(2+before.Width()).String() + "^"
}
