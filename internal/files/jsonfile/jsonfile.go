// Package jsonfile reads users' JSON strictly, and writes the JSON that commands print.
//
// Unmarshalling loses what a good message needs: where each value stands, the
// letter case of keys, and keys that appear twice. So [Parse] has encoding/json
// validate the text once, and a [Value] is then a slice of that text, which is
// cut into its members on demand. Cutting allocates nothing, and relies on the
// text being valid. It reads each byte once for each level of nesting that the
// caller descends, so callers must bound the depth.
//
// Package explore depends on this one, so it uses only the standard library.
package jsonfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/text/escape"
)

// A Value is one value within a valid JSON text. The zero Value is absent.
type Value struct {
	Text   []byte
	Offset int // in bytes, from the start of the whole text
}

// A Fault is what is wrong with a text, and at which byte.
type Fault struct {
	Offset  int
	Message string
}

// Parse returns the value that is the whole of text. A fault is at the first
// byte that cannot be JSON, or at len(text) if the text ends too soon.
func Parse(text []byte) (Value, *Fault) {
	if json.Valid(text) {
		rest := bytes.TrimLeft(text, space)
		return Value{bytes.TrimRight(rest, space), len(text) - len(rest)}, nil
	}
	fault := &Fault{Message: json.Unmarshal(text, new(json.RawMessage)).Error()}
	// A zero byte is invalid anywhere, so an early end fails there and not at the last real byte.
	err := json.Unmarshal(append(bytes.Clone(text), 0), new(json.RawMessage))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		fault.Offset = int(syntax.Offset) - 1
	}
	return Value{}, fault
}

const space = " \t\r\n"

// Faultf returns a fault at v.
func (v Value) Faultf(format string, args ...any) *Fault {
	return &Fault{v.Offset, fmt.Sprintf(format, args...)}
}

// Present reports whether v is a value and not the zero Value.
func (v Value) Present() bool { return v.Text != nil }

// StartsWith tells the kinds of value apart by their first byte.
func (v Value) StartsWith(c byte) bool { return v.Present() && v.Text[0] == c }

// String returns the value as a message quotes it.
func (v Value) String() string { return escape.Cut(string(v.Text), 60) }

// Unquoted returns the content of a string.
func (v Value) Unquoted() []byte {
	if bytes.IndexByte(v.Text, '\\') < 0 {
		return v.Text[1 : len(v.Text)-1]
	}
	var text string
	_ = json.Unmarshal(v.Text, &text) // the text is valid
	return []byte(text)
}

// Index returns the index of a string among names, or -1.
func (v Value) Index(names []string) int { return slices.Index(names, string(v.Unquoted())) }

// Elements yields the elements of an array.
func (v Value) Elements() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for item, at := v.next(1); item.Present(); item, at = v.next(at) {
			if !yield(item) {
				return
			}
		}
	}
}

// Members yields each key of an object with its value, as they are written.
func (v Value) Members() iter.Seq2[Value, Value] {
	return func(yield func(key, value Value) bool) {
		for key, at := v.next(1); key.Present(); key, at = v.next(at) {
			var value Value
			value, at = v.next(at)
			if !yield(key, value) {
				return
			}
		}
	}
}

// Fields puts each value of an object into values, at the index of its key
// among keys. It returns the first key that is unknown or repeated, if any. It
// reads on after that key, so that the caller can look at a version first:
// another version may have other keys.
func (v Value) Fields(keys []string, values []Value) (bad Value, repeated bool) {
	clear(values)
	for key, value := range v.Members() {
		i := key.Index(keys)
		if i >= 0 && !values[i].Present() {
			values[i] = value
		} else if !bad.Present() {
			bad, repeated = key, i >= 0
		}
	}
	return bad, repeated
}

// next returns the first item of an array or object from v.Text[at] on, and
// where it ends. After the last item it returns the zero Value.
func (v Value) next(at int) (item Value, end int) {
	inside := v.Text[:len(v.Text)-1]
	for at < len(inside) && isSeparator(inside[at]) {
		at++
	}
	if at == len(inside) {
		return Value{}, at
	}
	end = endOfValue(inside, at)
	return Value{inside[at:end], v.Offset + at}, end
}

func isSeparator(c byte) bool { return c == ',' || c == ':' || c <= ' ' }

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
		case depth == 0 && isSeparator(c):
			return at
		}
	}
	return at
}

// Write writes a document whole, indented, and safe to print in a CI log.
func Write[T any](w io.Writer, document T) error {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(document); err != nil {
		return err
	}
	_, err := w.Write(escape.JSON(data.Bytes()))
	return err
}
