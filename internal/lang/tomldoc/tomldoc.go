// Package tomldoc reads TOML into a flat list of entries that remember where
// each key, value and character stood.
package tomldoc

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/latebrake-tools/modelcheck/internal/files/textfile"
	"github.com/latebrake-tools/modelcheck/model"
)

// An Entry is one key with its value, or a table's heading.
type Entry struct {
	Path  []Text // the table's name, then the key; dotted keys are split
	Value Value
}

// A Value is a TOML value. Inline tables become entries of their own.
type Value struct {
	Kind   Kind
	At     model.Span
	Bool   bool
	Number float64
	Text   Text
	Items  []Value
	// Keys names the Items of a table that a reader has put together from its entries.
	Keys []Text
}

// Get returns the value of a key in such a table.
func (v Value) Get(key string) (Value, bool) {
	if i := slices.IndexFunc(v.Keys, func(k Text) bool { return k.String() == key }); i >= 0 {
		return v.Items[i], true
	}
	return Value{}, false
}

// Kind is the type of a [Value].
type Kind uint8

// The kinds of [Value]. Other stands for dates, times and tables within lists.
const (
	Other Kind = iota
	Table
	Bool
	Number
	String
	List
	Faulty // see [ParseAll]
)

func (k Kind) String() string {
	return [...]string{"a date or a table", "a table", "true or false", "a number", "text in quotes", "a list", "faulty"}[k]
}

// Parse reads text, which must have LF line ends. Its errors are [textfile.Error]s.
// With an error, it returns the entries that came before.
func Parse(file, text string) ([]Entry, error) {
	r := reader{places: newLocator(file, text), seen: map[string]model.Span{}}
	r.parser.Reset([]byte(text))
	var table []Text
	for r.err == nil && r.parser.NextExpression() {
		switch n := r.parser.Expression(); n.Kind {
		case unstable.Table:
			table = r.path(nil, n)
			r.add(table, Value{Kind: Table, At: table[0].Span()})
		case unstable.ArrayTable:
			var names []string
			path := r.path(nil, n)
			for _, part := range path {
				names = append(names, part.String())
			}
			r.fail(path[0].Span(), "a heading takes single brackets: write [%s]", strings.Join(names, "."))
		case unstable.KeyValue:
			r.keyValue(table, n)
		}
	}
	if r.err != nil {
		return r.entries, r.err
	}
	// The decoder knows the rules that the parser leaves out, and the position
	// of each fault.
	var whole map[string]any
	if err := toml.Unmarshal([]byte(text), &whole); err != nil {
		return r.entries, explain(file, text, err)
	}
	return r.entries, nil
}

// ErrorAt returns an error that prints as file:line:column: message.
func ErrorAt(at model.Span, format string, args ...any) error {
	return textfile.Errorf(at.File, at.Line, at.Column, format, args...)
}

type reader struct {
	parser  unstable.Parser
	places  *locator
	entries []Entry
	seen    map[string]model.Span
	keys    int
	err     error
}

// These limits are far above what a reader can use. The decoder's time grows with
// the square of the keys, and each key carries the name of its table.
const (
	maxPath      = 16 // parts of a key
	maxKeys      = 10_000
	maxTableName = 1024 // characters
)

func (r *reader) fail(at model.Span, format string, args ...any) {
	if r.err == nil {
		r.err = ErrorAt(at, format, args...)
	}
}

func (r *reader) path(prefix []Text, n *unstable.Node) []Text {
	path := prefix[:len(prefix):len(prefix)]
	for keys := n.Key(); keys.Next(); {
		key := r.text(keys.Node())
		if len(path) == maxPath {
			r.fail(key.Span(), "this key is nested more than %d deep", maxPath)
			break
		}
		path = append(path, key)
	}
	for _, table := range path[:len(path)-1] {
		if table.Len() > maxTableName {
			r.fail(table.Span(), "a table's name can have up to %d characters, and this one has %d", maxTableName, table.Len())
		}
	}
	r.keys += max(1, len(path)-len(prefix)-1) // each dot may make a table
	if r.keys > maxKeys {
		r.fail(path[len(path)-1].Span(), "a file can have up to %d keys: check that it is the right file", maxKeys)
	}
	return path
}

const duplicateKey = "duplicate key"

func (r *reader) add(path []Text, v Value) {
	var id strings.Builder
	for _, part := range path {
		fmt.Fprintf(&id, "%q", part.String())
	}
	key := path[len(path)-1]
	if first, twice := r.seen[id.String()]; twice {
		r.fail(key.Span(), "%s %q: line %d already has it; keep one of the two", duplicateKey, key, first.Line)
	}
	r.seen[id.String()] = key.Span()
	r.entries = append(r.entries, Entry{path, v})
}

func (r *reader) keyValue(table []Text, n *unstable.Node) {
	path := r.path(table, n)
	at := path[len(path)-1].Span()
	if n.Value().Kind != unstable.InlineTable {
		r.add(path, r.value(n.Value(), at))
		return
	}
	r.add(path, Value{Kind: Table, At: at})
	for inner := n.Value().Children(); r.err == nil && inner.Next(); {
		r.keyValue(path, inner.Node())
	}
}

// value converts n. A list has no position of its own and takes its key's.
func (r *reader) value(n *unstable.Node, key model.Span) Value {
	v := Value{At: key}
	if n.Raw.Length > 0 {
		v.At = r.places.span(int(n.Raw.Offset), int(n.Raw.Length))
	}
	switch n.Kind {
	case unstable.Bool:
		v.Kind, v.Bool = Bool, string(n.Data) == "true"
	case unstable.Integer, unstable.Float:
		v.Kind, v.Number = Number, number(n.Data)
	case unstable.String:
		v.Kind, v.Text = String, r.text(n)
	case unstable.Array:
		v.Kind = List
		for items := n.Children(); r.err == nil && items.Next(); {
			v.Items = append(v.Items, r.value(items.Node(), key))
		}
	case unstable.InlineTable: // in a list, where it is only counted
		for inner := n.Children(); r.err == nil && inner.Next(); {
			r.path(nil, inner.Node())
			r.value(inner.Node().Value(), key)
		}
	}
	return v
}

// number decodes a numeric literal. One that is malformed fails the whole
// document afterwards.
func number(literal []byte) float64 {
	var doc struct{ N any }
	if toml.Unmarshal(append([]byte("N="), literal...), &doc) != nil {
		return 0
	}
	if whole, ok := doc.N.(int64); ok {
		return float64(whole)
	}
	f, _ := doc.N.(float64)
	return f
}

func (r *reader) text(n *unstable.Node) Text {
	return r.places.text(string(n.Data), int(n.Raw.Offset), int(n.Raw.Length))
}
