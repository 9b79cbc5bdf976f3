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

// CheckShown is [CheckLog] for an output that must also show name. It passes over
// the backslashes of escapes, and over white space, where lines may be wrapped.
func CheckShown(t testing.TB, output, name string) {
	t.Helper()
	CheckLog(t, output)
	bare := strings.NewReplacer(`\`, "", " ", "", "\n", "").Replace
	if !strings.Contains(bare(output), bare(Shown(name))) {
		t.Errorf("%q is not shown in:\n%s", name, output)
	}
}

// CheckLog fails the test if a line of output could act on a terminal or be read
// as a workflow command. It says nothing of what the output lacks: see [CheckShown].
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
