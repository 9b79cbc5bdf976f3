// Package jsonline reads the JSON object on one line of a user's file, and
// says at which column it is wrong and what the usual cause is.
package jsonline

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"regexp"
	"unicode/utf8"

	"github.com/latebrake-tools/modelcheck/internal/text/escape"
)

// A Value is one JSON value within a line that encoding/json has found valid.
// Unmarshalling would lose what the messages need: each value's column, the
// exact letter case of keys, and keys that appear twice.
type Value struct {
	Text   []byte // nil for a value that is absent
	offset int    // in bytes, from the start of the line
}

// A Fault is what is wrong with a line, and at which byte.
type Fault struct {
	offset  int
	Message string
}

// Faultf returns a fault at p.
func (p Value) Faultf(format string, args ...any) *Fault {
	return &Fault{p.offset, fmt.Sprintf(format, args...)}
}

// Column returns the fault's column in its line, in characters from 1.
func (f *Fault) Column(line []byte) int { return utf8.RuneCount(line[:f.offset]) + 1 }

// Present reports whether p is a value and not the zero Value.
func (p Value) Present() bool { return p.Text != nil }

// StartsWith tells the kinds of value apart by their first byte.
func (p Value) StartsWith(c byte) bool { return p.Present() && p.Text[0] == c }

// String returns the value as a message quotes it.
func (p Value) String() string { return escape.Cut(string(p.Text), 60) }

// Unquoted returns the content of a string.
func (p Value) Unquoted() []byte {
	if bytes.IndexByte(p.Text, '\\') < 0 {
		return p.Text[1 : len(p.Text)-1]
	}
	var text string
	_ = json.Unmarshal(p.Text, &text) // the line is valid
	return []byte(text)
}

// Items yields the elements of an array, or an object's keys and values in turn.
func (p Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		inside := p.Text[:len(p.Text)-1]
		for at := 1; at < len(inside); at++ {
			if separates(inside[at]) {
				continue
			}
			end := endOfValue(inside, at)
			if !yield(Value{inside[at:end], p.offset + at}) {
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

// Object returns the JSON object that is the whole of a line. notAnObject is the
// message for a line that holds something else.
func Object(line []byte, notAnObject string) (Value, *Fault) {
	if !json.Valid(line) {
		return Value{}, explainSyntax(line, notAnObject)
	}
	text := bytes.TrimLeft(line, " \t")
	whole := Value{bytes.TrimRight(text, " \t"), len(line) - len(text)}
	if !whole.StartsWith('{') {
		return Value{}, whole.Faultf("%s", notAnObject)
	}
	return whole, nil
}

// syntaxSlips are the usual reasons for invalid JSON. Each pattern is matched
// against the line, with a NUL before the byte at which the parser gave up.
var syntaxSlips = []struct {
	pattern *regexp.Regexp
	message string
}{
	{regexp.MustCompile(`^\s*{.*\x00$`), endsTooSoon},
	{regexp.MustCompile(`\x00[“”‘’„]`), `a curly quote: write a straight one, "`},
	{regexp.MustCompile(`\x00'`), `a single quote: JSON needs double ones, "`},
	{regexp.MustCompile(`^\s*([^{\s\x00]|\x00[^{])`), ""}, // no object
	{regexp.MustCompile(`\d,\x00\d`), "a decimal comma: write numbers with a point, as the C locale does"},
	{regexp.MustCompile(`(?i)(\x00(nan|inf)|n\x00an|\x00#(inf|ind|qnan))`), nonFiniteSpelling},
	{regexp.MustCompile(`\x00(True|False|TRUE|FALSE)`), "true and false must be in lower case"},
	{regexp.MustCompile(`,\s*\x00[}\]]`), "JSON allows no comma before a closing bracket"},
	{regexp.MustCompile(`}\s*\x00[{,]`), "each call must have a line of its own, with no comma after it"},
}

const (
	nonFiniteSpelling = `write a number that is not finite as "NaN", "Inf" or "-Inf", with the quotes`
	endsTooSoon       = "the call ends too soon: it was cut off, or is spread over several lines instead of one"
)

// CutShort reports whether the line is JSON as far as it goes, as one that a crash cut off is.
func (f *Fault) CutShort() bool { return f.Message == endsTooSoon }

func explainSyntax(line []byte, notAnObject string) *Fault {
	// The zero byte is invalid anywhere, so an early end fails there and not at the last real byte.
	err := json.Unmarshal(append(bytes.Clone(line), 0), new(json.RawMessage))
	offset := 0
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset = min(max(int(syntax.Offset)-1, 0), len(line))
	}
	marked := bytes.Join([][]byte{line[:offset], line[offset:]}, []byte{0})
	for _, slip := range syntaxSlips {
		if slip.pattern.Match(marked) {
			return &Fault{offset, cmp.Or(slip.message, notAnObject)}
		}
	}
	return &Fault{offset, "this is not JSON: " + err.Error()}
}
