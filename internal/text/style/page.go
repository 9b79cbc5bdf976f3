package style

import (
	"bytes"
	"io"
)

const (
	// DefaultWidth is the width of text that goes to no terminal, and the most
	// that is used of a wider one.
	DefaultWidth = 100
	// leastRoom keeps deeply indented text from turning into a column of words.
	leastRoom = 24
)

// Style is what an output can show. The zero value is plain text at [DefaultWidth].
type Style struct {
	Color bool
	Width int
}

// A Page collects lines. Copies of a Page write to the same text.
type Page struct {
	style  Style
	margin int
	out    *bytes.Buffer
}

// NewPage returns an empty page.
func NewPage(s Style) Page {
	if s.Width <= 0 {
		s.Width = DefaultWidth
	}
	return Page{style: s, out: new(bytes.Buffer)}
}

// Indent returns a view of p whose lines start n columns further right.
func (p Page) Indent(n int) Page {
	p.margin += n
	return p
}

// Room returns the number of columns that a line may take.
func (p Page) Room() int { return max(p.style.Width-p.margin, leastRoom) }

// Line adds one line, however long.
func (p Page) Line(parts ...Text) {
	p.out.WriteString(Join(Space(p.margin), Join(parts...)).render(p.style.Color))
	p.out.WriteByte('\n')
}

// Gap adds an empty line, unless the page is empty or ends with one.
func (p Page) Gap() {
	if p.out.Len() > 0 && !bytes.HasSuffix(p.out.Bytes(), []byte("\n\n")) {
		p.out.WriteByte('\n')
	}
}

// Paragraph adds text, wrapped.
func (p Page) Paragraph(parts ...Text) { p.Hang(nil, parts...) }

// Hang adds lead and then body, which wraps to the right of lead.
func (p Page) Hang(lead Text, body ...Text) { p.List(lead, []Text{Join(body...)}) }

// List is [Page.Hang] for items with commas between them. It breaks lines
// between items where it can.
func (p Page) List(lead Text, items []Text) {
	room := p.Indent(lead.Width()).Room()
	var pieces []Text
	for i, item := range items {
		if i < len(items)-1 {
			item = Join(item, Dim.Of(","))
		}
		pieces = append(pieces, item.Wrap(room)...)
	}
	for _, line := range fill(pieces, room) {
		p.Line(lead, line)
		lead = Space(lead.Width())
	}
}

// Embed adds lines that another Page laid out with the style and margin given.
// write may fail only as w does, which is never.
func (p Page) Embed(write func(w io.Writer, s Style, margin int) error) {
	_ = write(p.out, p.style, p.margin)
}

// Flush writes the page to w in one call and empties it.
func (p Page) Flush(w io.Writer) error {
	_, err := p.out.WriteTo(w)
	return err
}
