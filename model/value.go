package model

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// A Value is a field's content in a form that every report can write.
// The zero Value is [NoValue].
type Value struct {
	Kind  ValueKind
	Bool  bool
	Int   int64
	Float float64
	Text  string
	Keys  []Value // of a map or a record, in the order of Items
	Items []Value // of a list, a set, a bag, a map or a record
	Uint  uint64
}

// ValueKind says which part of a [Value] is in use.
type ValueKind uint8

// The kinds of [Value].
const (
	NoValue ValueKind = iota // a nil pointer
	BoolValue
	IntValue
	FloatValue
	TextValue
	ListValue
	MapValue    // sorted by key
	RecordValue // a struct: Keys are its field names, as text
	UintValue   // a whole number too large for an IntValue
	SetValue    // Items are in a fixed order
	BagValue    // likewise, each as often as it is there
)

// Bool returns b as a [Value].
func Bool(b bool) Value { return Value{Kind: BoolValue, Bool: b} }

// Int returns n as a [Value].
func Int(n int64) Value { return Value{Kind: IntValue, Int: n} }

// Uint returns n as a [Value]: an [IntValue] if it fits one, so that each number
// has one form.
func Uint(n uint64) Value {
	if n <= math.MaxInt64 {
		return Int(int64(n))
	}
	return Value{Kind: UintValue, Uint: n}
}

// Float returns f as a [Value].
func Float(f float64) Value { return Value{Kind: FloatValue, Float: f} }

// Text returns s as a [Value].
func Text(s string) Value { return Value{Kind: TextValue, Text: s} }

// List returns items as a [Value].
func List(items ...Value) Value { return Value{Kind: ListValue, Items: items} }

// Equal reports whether v and w are of one kind and hold the same content.
// Every NaN equals every other, and 0.0 differs from -0.0, as in a search.
func (v Value) Equal(w Value) bool {
	if v.Kind != w.Kind {
		return false
	}
	switch v.Kind {
	case NoValue:
		return true
	case BoolValue:
		return v.Bool == w.Bool
	case IntValue:
		return v.Int == w.Int
	case UintValue:
		return v.Uint == w.Uint
	case FloatValue:
		return math.Float64bits(v.Float) == math.Float64bits(w.Float) || math.IsNaN(v.Float) && math.IsNaN(w.Float)
	case TextValue:
		return v.Text == w.Text
	}
	return slices.EqualFunc(v.Keys, w.Keys, Value.Equal) && slices.EqualFunc(v.Items, w.Items, Value.Equal)
}

// IsZero reports whether v is nil, false, 0, empty text, an empty list, set, bag or map,
// or a record of such values.
func (v Value) IsZero() bool {
	if v.Kind == RecordValue {
		return !slices.ContainsFunc(v.Items, func(item Value) bool { return !item.IsZero() })
	}
	return len(v.Items) == 0 && v.Equal(Value{Kind: v.Kind})
}

// String returns v on one line, for people: true, 3, 2.5, idle, "two words",
// [1, 2], {1, 2}, {a: 1, b: 2} or nil. Text is quoted unless it is one plain word, so
// the result never holds a control character.
func (v Value) String() string {
	var b strings.Builder
	v.write(&b)
	return b.String()
}

func (v Value) write(b *strings.Builder) {
	switch v.Kind {
	case BoolValue:
		b.WriteString(strconv.FormatBool(v.Bool))
	case IntValue:
		b.WriteString(strconv.FormatInt(v.Int, 10))
	case UintValue:
		b.WriteString(strconv.FormatUint(v.Uint, 10))
	case FloatValue:
		b.WriteString(formatFloat(v.Float))
	case TextValue:
		if isPlainWord(v.Text) {
			b.WriteString(v.Text)
		} else {
			b.WriteString(strconv.Quote(v.Text))
		}
	case ListValue:
		v.writeItems(b, '[', ']')
	case MapValue, RecordValue, SetValue, BagValue:
		v.writeItems(b, '{', '}')
	default:
		b.WriteString("nil")
	}
}

func (v Value) writeItems(b *strings.Builder, left, right byte) {
	b.WriteByte(left)
	for i, item := range v.Items {
		if i > 0 {
			b.WriteString(", ")
		}
		if i < len(v.Keys) {
			v.Keys[i].write(b)
			b.WriteString(": ")
		}
		item.write(b)
	}
	b.WriteByte(right)
}

// isPlainWord reports whether text can be shown bare without being taken for
// a value of another kind.
func isPlainWord(text string) bool {
	switch text {
	case "", "true", "false", "nil", "NaN":
		return false
	}
	for i, r := range text {
		inner := unicode.IsDigit(r) || r == '-' || r == '.'
		if !unicode.IsLetter(r) && r != '_' && (i == 0 || !inner) {
			return false
		}
	}
	return true
}

// formatFloat returns the shortest text that reads back as f and never as an integer.
func formatFloat(f float64) string {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return strconv.FormatFloat(f, 'g', -1, 64)
	}
	if size := math.Abs(f); size != 0 && (size < 1e-6 || size >= 1e15) {
		return strconv.FormatFloat(f, 'e', -1, 64)
	}
	text := strconv.FormatFloat(f, 'f', -1, 64)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}
