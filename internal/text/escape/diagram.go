package escape

import (
	"fmt"
	"strings"
	"unicode"
)

var (
	dotReplacer = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;", "[", "&#91;")
	xmlReplacer = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;", "'", "&apos;")
)

// DOT returns a Graphviz string, with its quotes, that shows each of lines on a
// line of its own. It is for any shape but record.
func DOT(lines ...string) string {
	escaped := make([]string, len(lines))
	for i, line := range lines {
		escaped[i] = dotReplacer.Replace(visible(line, false))
	}
	return `"` + strings.Join(escaped, `\n`) + `"`
}

// Mermaid returns a label, without quotes, that shows each of lines on a line of
// its own. In a flowchart, put it between double quotes.
func Mermaid(lines ...string) string {
	var b strings.Builder
	for i, line := range lines {
		if i > 0 {
			b.WriteString("<br/>")
		}
		for _, r := range visible(line, false) {
			if r > unicode.MaxASCII || unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" .,_-+=()!?/'", r) {
				b.WriteRune(r)
			} else {
				fmt.Fprintf(&b, "#%d;", r)
			}
		}
	}
	return b.String()
}

// XML returns [Text] of s as the content of an XML or HTML element. For an
// attribute, in which a parser turns newlines into spaces, pass it a [Line].
func XML(s string) string { return xmlReplacer.Replace(Text(s)) }
