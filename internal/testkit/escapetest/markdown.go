package escapetest

import (
	"bytes"
	"html"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	renderer "github.com/yuin/goldmark/renderer/html"
)

var tag = regexp.MustCompile(`<[^>]*>`)

// RenderMarkdown reads GitHub Flavored Markdown, and returns the text that a
// reader sees and the HTML tags around it.
func RenderMarkdown(t testing.TB, source string) (text, tags string) {
	t.Helper()
	var page bytes.Buffer
	markdown := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(renderer.WithUnsafe()))
	if err := markdown.Convert([]byte(source), &page); err != nil {
		t.Fatal(err)
	}
	return html.UnescapeString(tag.ReplaceAllString(page.String(), "")), strings.Join(tag.FindAllString(page.String(), -1), "")
}

// CheckMarkdown fails the test unless the document that write makes of each of
// [Names] shows that name, and has the same structure as for a harmless one.
func CheckMarkdown(t *testing.T, write func(name string) string) {
	t.Helper()
	_, plainTags := RenderMarkdown(t, write("harmless"))
	for _, name := range Names() {
		source := write(name)
		CheckLog(t, source)
		text, tags := RenderMarkdown(t, source)
		if !strings.Contains(text, Shown(name)) {
			t.Errorf("%q is not shown in:\n%s", name, text)
		}
		if tags != plainTags {
			t.Errorf("%q changes the structure of:\n%s", name, source)
		}
	}
}

// Shown returns one of [Names] as a reader should see it.
func Shown(name string) string {
	return strings.NewReplacer("\n", `\n`, "\x1b", `\x1b`, "\u202e", `\u202e`).Replace(name)
}
