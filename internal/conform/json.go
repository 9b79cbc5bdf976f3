package conform

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"regexp"
	"unicode/utf8"

	"github.com/latebrake-tools/modelcheck/internal/escape"
)

// A piece is one JSON value within a line that encoding/json has found valid.
// Unmarshalling would lose what the messages need: each value's column, the
// exact letter case of keys, and keys that appear twice.
type piece struct {
	text   []byte
	offset int // in bytes, from the start of the line
}

// A fault is what is wrong with a line, and at which byte.
type fault struct {
	offset  int
	message string
}

func (p piece) faultf(format string, args ...any) *fault {
	return &fault{p.offset, fmt.Sprintf(format, args...)}
}

func (f *fault) column(line []byte) int { return utf8.RuneCount(line[:f.offset]) + 1 }

func (p piece) present() bool { return p.text != nil }

func (p piece) startsWith(c byte) bool { return p.present() && p.text[0] == c }

// String returns the piece as a message quotes it.
func (p piece) String() string { return escape.Cut(string(p.text), 60) }

// unquoted returns the content of a string.
func (p piece) unquoted() []byte {
	if bytes.IndexByte(p.text, '\\') < 0 {
		return p.text[1 : len(p.text)-1]
	}
	var text string
	_ = json.Unmarshal(p.text, &text) // the line is valid
	return []byte(text)
}

// items yields the elements of an array, or an object's keys and values in turn.
func (p piece) items() iter.Seq[piece] {
	return func(yield func(piece) bool) {
		inside := p.text[:len(p.text)-1]
		for at := 1; at < len(inside); at++ {
			if separates(inside[at]) {
				continue
			}
			end := endOfValue(inside, at)
			if !yield(piece{inside[at:end], p.offset + at}) {
				return
			}
			at = end
		}
	}
}

func separates(c byte) bool { return c == ',' || c == ':' || c <= ' ' }

func endOfValue(text []byte, at int) int {
	for depth := 0; at < len(text); at++ {
		switch c := text[at]; {
		case c == '"':
			for at++; text[at] != '"'; at++ {
				if text[at] == '\\' {
					at++
				}
			}
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		case depth == 0 && separates(c):
			return at
		}
	}
	return at
}

// object returns the JSON object that is the whole of a line.
func object(line []byte) (piece, *fault) {
	if !json.Valid(line) {
		return piece{}, explainSyntax(line)
	}
	text := bytes.TrimLeft(line, " \t")
	whole := piece{bytes.TrimRight(text, " \t"), len(line) - len(text)}
	if !whole.startsWith('{') {
		return piece{}, whole.faultf("%s", notACall)
	}
	return whole, nil
}

const notACall = `this is no call: each line must be one JSON object, {"rule":...,"op":...,"in":{...},"out":{...}}`

// syntaxSlips are the usual reasons for invalid JSON. Each pattern is matched
// against the line, with a NUL before the byte at which the parser gave up.
var syntaxSlips = []struct {
	pattern *regexp.Regexp
	message string
}{
	{regexp.MustCompile(`\x00[“”‘’„]`), `a curly quote: write a straight one, "`},
	{regexp.MustCompile(`\x00'`), `a single quote: JSON needs double ones, "`},
	{regexp.MustCompile(`^\s*([^{\s\x00]|\x00[^{])`), notACall},
	{regexp.MustCompile(`\d,\x00\d`), "a decimal comma: write numbers with a point, as the C locale does"},
	{regexp.MustCompile(`(?i)(\x00(nan|inf)|n\x00an|\x00#(inf|ind|qnan))`), nonFiniteSpelling},
	{regexp.MustCompile(`\x00(True|False|TRUE|FALSE)`), "true and false must be in lower case"},
	{regexp.MustCompile(`,\s*\x00[}\]]`), "JSON allows no comma before a closing bracket"},
	{regexp.MustCompile(`}\s*\x00[{,]`), "each call must have a line of its own, with no comma after it"},
	{regexp.MustCompile(`\x00$`), "the call ends too soon: it was cut off, or is spread over several lines instead of one"},
}

const nonFiniteSpelling = `write a number that is not finite as "NaN", "Inf" or "-Inf", with the quotes`

func explainSyntax(line []byte) *fault {
	// The zero byte is invalid anywhere, so an early end fails there and not at the last real byte.
	err := json.Unmarshal(append(bytes.Clone(line), 0), new(json.RawMessage))
	offset := 0
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset = min(max(int(syntax.Offset)-1, 0), len(line))
	}
	marked := bytes.Join([][]byte{line[:offset], line[offset:]}, []byte{0})
	for _, slip := range syntaxSlips {
		if slip.pattern.Match(marked) {
			return &fault{offset, slip.message}
		}
	}
	return &fault{offset, "this is not JSON: " + err.Error()}
}
