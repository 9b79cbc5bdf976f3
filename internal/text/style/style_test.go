package style

import (
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/model"
)

func lay(s Style, add func(Page)) string {
	var b strings.Builder
	page := NewPage(s)
	add(page)
	_ = page.Flush(&b)
	return b.String()
}

func TestLayout(t *testing.T) {
	words := func(texts ...string) (items []Text) {
		for _, text := range texts {
			items = append(items, Plain.Of(text))
		}
		return items
	}
	for want, add := range map[string]func(Page){
		"  a: one two three four five\n     six\n":      func(p Page) { p.Indent(2).Hang(Bold.Of("a: "), Plain.Of("one two three four fi"), Dim.Of("ve six")) },
		"first = 1, second = 2,\nthird = 300000\n":      func(p Page) { p.List(nil, words("first = 1", "second = 2", "third = 300000")) },
		"日本語 日本語 日本語 日本語\n日本語\n":                        func(p Page) { p.Paragraph(Plain.Of(strings.Repeat("日本語 ", 5))) },
		"some words that fill a line,\n:\\:notice::x\n": func(p Page) { p.Paragraph(Plain.Of("some words that fill a line, ::notice::x")) },
		"##\\[group]\n": func(p Page) { p.Line(Bold.Of("#"), Plain.Of("#[group]")) },
		"a\n\nb\n":      func(p Page) { p.Gap(); p.Line(Plain.Of("a ")); p.Gap(); p.Gap(); p.Line(Plain.Of("b")) },
	} {
		if got := lay(Style{Width: 30}, add); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestCaretsStandUnderTheirSpanInALongLine(t *testing.T) {
	for before := range 150 {
		source := "first\n\té" + strings.Repeat("a", before) + "HERE" + strings.Repeat("z", 150-before)
		mark := model.Note{Span: model.Span{File: "f", Line: 2, Column: before + 3, EndColumn: before + 7}, Text: "why"}
		got := lay(Style{Width: 60}, func(p Page) { p.Quote([]model.Note{mark}, func(string) string { return source }) })
		lines := strings.Split(got, "\n")
		quoted, _, found := strings.Cut(lines[1], "HERE")
		carets, _, _ := strings.Cut(lines[2], "^^^^")
		if !found || Plain.Of(quoted).Width() != Plain.Of(carets).Width() || Plain.Of(lines[1]).Width() > 60 || Plain.Of(lines[2]).Width() > 60 {
			t.Fatalf("after %d characters:\n%s", before, got)
		}
	}
}

// A trace file may point anywhere.
func FuzzQuote(f *testing.F) {
	f.Add("a = 1\n", 1, 9, -3, 10)
	f.Add("\n", 1, 0, 1<<30, 0)
	f.Fuzz(func(t *testing.T, source string, line, column, end, width int) {
		mark := model.Note{Span: model.Span{File: "f", Line: line, Column: column, EndColumn: end}, Text: "why"}
		got := lay(Style{Width: width % 200}, func(p Page) { p.Quote([]model.Note{mark}, func(string) string { return source }) })
		if !strings.Contains(got, "why") {
			t.Errorf("the label is lost: %q", got)
		}
	})
}

func TestNumbers(t *testing.T) {
	got := strings.Join([]string{Number(-123456), Number(999), Count(1, "step"), Count(1234567, "property"), Count(0, "witness"), Bytes(3 << 29), Bytes(5 << 20)}, "; ")
	if want := "-123,456; 999; 1 step; 1,234,567 properties; 0 witnesses; 1.5 GiB; 5 MiB"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
