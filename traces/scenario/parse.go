package scenario

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/latebrake-tools/modelcheck/internal/files/textfile"
	"github.com/latebrake-tools/modelcheck/model"
)

// maxAssumptions is far more than a model has.
const maxAssumptions = 1000

// Parse reads a scenario. Errors begin with file:line:column. Names are checked
// later, against a machine.
func Parse(file, text string) (*Scenario, error) {
	s, number, body := &Scenario{}, 0, false
	seen, lines, assumed := map[Kind]int{}, 0, 0
	for raw := range strings.Lines(text) {
		if code := strings.TrimSpace(raw); code != "" && code[0] != '#' {
			lines++
		}
	}
	s.Lines = make([]Line, 0, lines) // growing would take several times the memory
	for raw := range strings.Lines(text) {
		number++
		line, err := ParseLine(file, number, raw)
		switch {
		case err != nil:
			return nil, err
		case line.Kind == Comment:
			continue
		case !line.Kind.inHeader():
			body = true
		case body:
			return nil, line.errorf(0, "%s must stand before the first event and the first expect", line.Kind)
		case seen[line.Kind] > 0 && line.Kind != Assume && line.Kind != Given:
			return nil, line.errorf(0, "%s is already stated on line %d", line.Kind, seen[line.Kind])
		}
		if line.Kind == Policy && seen[Machine] > 0 || line.Kind == Machine && seen[Policy] > 0 {
			return nil, line.errorf(0, "line %d already says what to run on; keep one of the two", seen[Machine]+seen[Policy])
		}
		if line.Kind == Assume {
			assumed++
		}
		if assumed > maxAssumptions {
			return nil, line.errorf(0, "a scenario can state up to %d assumptions", maxAssumptions)
		}
		seen[line.Kind] = number
		if line.Kind != format {
			s.Lines = append(s.Lines, line)
		}
	}
	if !body {
		return nil, &textfile.Error{File: file, Message: "the scenario has no event and no expect, so it would test nothing"}
	}
	return s, nil
}

// keyword matches a line's keyword and the space after it. The two-word ones need
// a name to follow, so that a field may be called "reached" or "disabled".
// A space may be a no-break one, as in a line pasted from a page.
var keyword = regexp.MustCompile(strings.ReplaceAll(
	`^(?:(expect +(?:violated|reached|disabled)) +[\pL\pN_"./]|(format|policy|machine|model|assume|init|given|expect) +\S)`, " ", `[\s\p{Zs}]`))

var operatorWord = regexp.MustCompile(`^(and|or|in|not in)[\s\p{Zs}]`)

// isKeyword reports whether an action of this name must be quoted.
func isKeyword(word string) bool {
	return Kind(word).inHeader() && Kind(word) != Machine || Kind(word) == Expect
}

// ParseLine reads one line. A blank line is a [Comment].
func ParseLine(file string, number int, raw string) (Line, error) {
	line := Line{At: model.Span{File: file, Line: number, Column: 1}}
	if len(raw) > MaxLine {
		return line, line.errorf(0, "the line has %d bytes, and the limit is %d", len(raw), MaxLine)
	}
	code := strings.TrimRightFunc(withoutComment(raw), unicode.IsSpace)
	text := strings.TrimLeftFunc(code, unicode.IsSpace)
	if text == "" {
		line.Kind = Comment
		return line, nil
	}
	if match := keyword.FindStringSubmatch(text); match != nil && (Kind(match[2]) != Machine || strings.ContainsAny(text, pathSigns)) {
		words := match[1] + match[2]
		if match[1] != "" && operatorWord.MatchString(strings.TrimSpace(text[len(words):])) {
			words = string(Expect)
		}
		line.Kind, text = Kind(strings.Join(strings.Fields(words), " ")), strings.TrimSpace(text[len(words):])
	}
	line.Text = text
	line.At.EndColumn = utf8.RuneCountInString(code) + 1
	line.At.Column = line.At.EndColumn - utf8.RuneCountInString(text)
	return line, line.finish()
}

// finish takes the quotes off a name and checks what needs no machine.
func (l *Line) finish() error {
	if l.Kind == Event && isKeyword(l.Text) {
		return l.errorf(0, "something must follow %s; for an action of that name, write %q", l.Text, l.Text)
	}
	if l.Kind.takesName() && strings.ContainsAny(string([]rune(l.Text)[0]), "“”‘’") {
		return l.errorf(0, `curly quotes, as word processors write them, are not quotes here; use "`)
	}
	if l.Kind.takesName() && l.Text[0] == '"' {
		name, err := strconv.Unquote(l.Text)
		if err != nil {
			return l.errorf(0, `a name in quotes must end the line with its closing quote; inside it, write \" and \\`)
		}
		l.Text = name
	}
	switch n, err := strconv.Atoi(l.Text); {
	case l.Kind == format && n > Format:
		return l.errorf(0, "this scenario has format %d, and this program reads format %d; use a newer one", n, Format)
	case l.Kind == format && n != Format:
		return l.errorf(0, "unknown format %q; write format %d", l.Text, Format)
	case l.Kind == Init && (err != nil || n < 0):
		return l.errorf(0, "init takes the index of an initial state, from 0; given takes an expression")
	}
	return nil
}

// withoutComment cuts a line at a # that starts a word outside quotes and
// brackets. Inside brackets it is the element of any(list, # > 0).
func withoutComment(line string) string {
	depth := 0
	for i := 0; i < len(line); i++ {
		switch c := line[i]; c {
		case '"', '\'':
			// An apostrophe inside a word opens nothing.
			if i == 0 || slices.Contains([]byte(" \t([,=<>"), line[i-1]) {
				i = closingQuote(line, i)
			}
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
		case '#':
			if depth <= 0 && (i == 0 || line[i-1] == ' ' || line[i-1] == '\t') {
				return line[:i]
			}
		}
	}
	return line
}

// closingQuote returns where the quote at open ends, or the line's length.
func closingQuote(line string, open int) int {
	i := open + 1
	for ; i < len(line) && line[i] != line[open]; i++ {
		if line[i] == '\\' {
			i++
		}
	}
	return i
}
