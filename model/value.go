package model

import "math"

// A Value is a field's content in a form that every report can write.
// The zero Value is [NoValue].
type Value struct {
	Kind  ValueKind
	Bool  bool
	Int   int64
	Float float64
	Text  string
	Keys  []Value // of a map or a record, in the order of Items
	Items []Value // of a list, a map or a record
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
