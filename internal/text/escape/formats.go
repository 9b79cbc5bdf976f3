package escape

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

var (
	dotReplacer = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;", "[", "&#91;")
	xmlReplacer = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;", "'", "&apos;")
)

// DOT returns a Graphviz string, with its quotes, that shows each of lines on a
// line of its own. It is for any shape but record.
func DOT(lines ...string) string {
	return `"` + JoinEach(lines, `\n`, func(line string) string { return dotReplacer.Replace(visible(line, false)) }) + `"`
}

// Mermaid returns a label, without quotes, that shows each of lines on a line of
// its own. In a flowchart, put it between double quotes.
func Mermaid(lines ...string) string {
	return JoinEach(lines, "<br/>", func(line string) string {
		var b strings.Builder
		for _, r := range visible(line, false) {
			if r > unicode.MaxASCII || unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" .,_-+=()!?/'", r) {
				b.WriteRune(r)
			} else {
				fmt.Fprintf(&b, "#%d;", r)
			}
		}
		return b.String()
	})
}

// XML returns [Text] of s as the content of an XML or HTML element. For an
// attribute, in which a parser turns newlines into spaces, pass it a [Line].
func XML(s string) string { return xmlReplacer.Replace(Text(s)) }

// JSON returns a document that means the same as the valid JSON in data, with
// hidden characters and command markers written as \u escapes.
func JSON(data []byte) []byte {
	// Outside strings JSON has no '#' and nothing beyond ASCII, so no parsing is needed.
	data = innerMarker.ReplaceAll(data, []byte(`$1\u005b`))
	hiddenInString := func(r rune) bool { return r >= 0x7f && hidden(r) }
	var out []byte
	for {
		i := bytes.IndexFunc(data, hiddenInString)
		if i < 0 {
			return append(out, data...)
		}
		r, size := utf8.DecodeRune(data[i:])
		out = append(out, data[:i]...)
		for _, unit := range utf16.AppendRune(nil, r) {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
		data = data[i+size:]
	}
}

// ShellWord quotes a word that a shell would take apart.
func ShellWord(word string) string {
	if strings.ContainsAny(word, " \t\\'\"$&;|<>(){}*?[]#~!`") {
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return word
}
