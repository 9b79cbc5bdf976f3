// Package escapetest has the names that break output formats, for the tests of
// every writer.
package escapetest

import (
	"strings"
	"testing"
	"unicode"
)

// Names returns texts that are markup in some format.
func Names() []string {
	return []string{
		`a!b`, `x"y\`, `</script><b>`, `]]>`, `50%,a:b`, `{0}`, `a|b`, `##[group]x`,
		"a\n::notice::x", "a\x1b[31mb", "::error::x", "a\u202eb", "[x](1)", "`a``b", "<!--", "a&lt;b;",
	}
}

// CheckLog fails the test if a line of output could act on a terminal or be read
// as a workflow command.
func CheckLog(t testing.TB, output string) {
	t.Helper()
	for line := range strings.SplitSeq(output, "\n") {
		if strings.HasPrefix(strings.TrimSpace(line), "::") || strings.Contains(line, "##[") {
			t.Errorf("a line reads as a workflow command: %.200q", line)
		}
		if strings.ContainsFunc(line, acts) {
			t.Errorf("a line holds a control character: %.200q", line)
		}
	}
}

func acts(r rune) bool {
	return r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
}
