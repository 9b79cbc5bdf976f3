package escape_test

import (
	"encoding/json"
	"encoding/xml"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/testkit/escapetest"
	"github.com/latebrake-tools/modelcheck/internal/text/escape"
)

func TestExactOutput(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{escape.Line("café Car::Move(1)"), "café Car::Move(1)"},
		{escape.Line("a\nb\t\x1b\u202e\xff\u0085"), `a\nb\t\x1b\u202e\xff\u0085`},
		{escape.Line("\u00a0 :::x"), "\u00a0 :\\::x"},
		{escape.Line("a ###[b] ##vso[c]"), `a ###\[b] ##vso\[c]`},
		{escape.Text("a\r\n\t::b\rc\n"), "a\n\t:\\:b\\rc\n"},
		{escape.Cut("ééééé", 8), "éé…"},
		{escape.Cut("ééé", 6), "ééé"},
		{escape.Markdown("same_pawn is 5.0 (a-b): ok"), "same_pawn is 5.0 (a-b): ok"},
		{escape.Markdown("  1. _a_ <b>|http://c www.d"), `1\. \_a\_ \<b\>\|http\://c www\.d`},
		{escape.Markdown("a && b &&amp; c &"), `a && b &\&amp; c \&`},
		{escape.Code("`a``"), "``` `a`` ```"},
		{escape.CodeCell("a || b"), "`a \\|\\| b`"},
		{escape.Fence("text", "```\n"), "````text\n```\n````\n"},
		{escape.DOT(`x"y\`, "a&b"), `"x\"y\\\na&amp;b"`},
		{escape.Mermaid("a;b#", "<c>"), "a#59;b#35;<br/>#60;c#62;"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

func FuzzNothingActsInALog(f *testing.F) {
	for _, name := range escapetest.Names() {
		f.Add(name)
	}
	f.Add("\U000e0001\x7f\uffff\xff")
	f.Fuzz(func(t *testing.T, s string) {
		for _, out := range []string{
			escape.Line(s), escape.Text(s), escape.Markdown(s), escape.Code(s),
			escape.Fence("", s), escape.DOT(s), escape.Mermaid(s), escape.XML(s),
		} {
			escapetest.CheckLog(t, out)
			if out == "" && strings.TrimSpace(s) != "" {
				t.Errorf("a format loses %q", s)
			}
		}
		if once := escape.Line(s); escape.Line(once) != once {
			t.Errorf("Line changes its own output %q", once)
		}

		var text string
		if err := xml.Unmarshal([]byte("<a>"+escape.XML(s)+"</a>"), &text); err != nil || text != escape.Text(s) {
			t.Errorf("XML reads back as %q, %v", text, err)
		}

		data, _ := json.Marshal(s)
		escapetest.CheckLog(t, string(escape.JSON(data)))
		if err := json.Unmarshal(escape.JSON(data), &text); err != nil || text != string([]rune(s)) {
			t.Errorf("JSON reads back as %q, %v", text, err)
		}
	})
}

func TestMarkdownShowsTextLiterally(t *testing.T) {
	more := []string{"# a", "- a", "1) a", "---", "===", "> a", "**a**", "__a__", "~~a~~", "www.a.example", "a@b.example", `a\`, "```"}
	for _, name := range append(escapetest.Names(), more...) {
		text, tags := escapetest.RenderMarkdown(t, escape.Markdown(name))
		if text != escapetest.Shown(name)+"\n" || tags != "<p></p>" {
			t.Errorf("%q is shown as %q in %s", name, text, tags)
		}
	}
}
