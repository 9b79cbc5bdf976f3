package tomldoc

import (
	"errors"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"

	"github.com/latebrake-tools/modelcheck/model"
)

// slips are the usual causes of a syntax error, by the look of its line.
var slips = []struct {
	line  *regexp.Regexp
	cause string
}{
	{regexp.MustCompile(`^(<{7}|={7}|>{7})`), "this is a merge conflict marker: finish the merge"},
	{regexp.MustCompile(`^[^#]*[“”„‘’]`), `curly quotes are not TOML: write straight ones (")`},
	{regexp.MustCompile(`^[^#]*\x{a0}`), "this line has a no-break space: replace it with a plain one"},
	{regexp.MustCompile(`=\s*-?\w+\.{2,3}-?\w[^"']*$`), `a range needs quotes around it, as in key = "0..3"`},
	{regexp.MustCompile(`=\s*\[\s*[a-zA-Z_]\w*\s*[,\]]\s*[\w\s,\]]*(#|$)`), `text needs quotes around it, as in key = ["one", "two"] or key = "[index]type"`},
	{regexp.MustCompile(`=\s*[-+]?\d+,\d`), "a number takes a decimal point and no comma: write 5.5 or 1350"},
	{regexp.MustCompile(`=\s*[-+]?(\.\d+|\d+\.)\s*(#|$)`), "a decimal point needs a digit on each side: write 0.5 or 5.0"},
	{regexp.MustCompile(`=\s*[-+]?[\d.]+\s*[a-zA-Z°%][a-zA-Z/]*\s*(#|$)`), "a number takes no unit: the key names it"},
	{regexp.MustCompile(`=\s*(True|TRUE|False|FALSE|NaN|NAN|Inf|INF)\b`), "letter case matters: TOML writes true, false, nan and inf in lower case"},
	{regexp.MustCompile(`=\s*[!(a-zA-Z_][^"']*$`), `text needs quotes around it, as in key = "text"; a switch is true or false`},
	{regexp.MustCompile(`=\s*"[A-Za-z.]*:?\\`), `a backslash starts an escape: write a path with / instead`},
	{regexp.MustCompile(`^\s*(//|;)`), "a comment starts with #"},
	{regexp.MustCompile(`^\s*\w+\s*:`), "a key and its value are joined by =, not by a colon"},
}

// explain turns a TOML error into one with a position and, where the line shows
// a familiar slip, the fix.
func explain(file, text string, err error) error {
	at := model.Span{File: file, Line: 1, Column: 1}
	message := "not valid TOML: " + strings.TrimPrefix(err.Error(), "toml: ")
	decode, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return ErrorAt(at, "%s", message)
	}
	lines := strings.Split(text, "\n")
	row, column := decode.Position()
	at.Line = max(1, min(row, len(lines)))
	line := lines[at.Line-1]
	at.Column = 1 + utf8.RuneCountInString(line[:max(0, min(column-1, len(line)))])
	for _, slip := range slips {
		if slip.line.MatchString(line) {
			return ErrorAt(at, "%s", slip.cause)
		}
	}
	return ErrorAt(at, "%s", message)
}
