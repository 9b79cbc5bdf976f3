package conform

import (
	"encoding/json"
	"math"
	"strconv"
)

// Kind is the type of a field.
type Kind uint8

// The kinds.
const (
	FlagKind   Kind = iota // true or false
	CountKind              // a 32-bit integer
	NumberKind             // a double
	PairKind               // [x, y]
	TripleKind             // [x, y, z]
	NameKind               // one of an enumeration's names
)

// Field returns a field of this kind.
func (k Kind) Field(name string) Field { return Field{name, k} }

// Size returns the count of doubles in a value of this kind.
func (k Kind) Size() int {
	return [...]int{NumberKind: 1, PairKind: 2, TripleKind: 3, NameKind: 0}[k]
}

// A Value is the content of a field, whose kind says how to read it. Flags and
// counts are the first number.
type Value struct {
	Numbers [3]float64
	Name    string
}

// Flag returns a value of [FlagKind]. The other kinds' constructors follow.
func Flag(b bool) Value {
	if b {
		return Number(1)
	}
	return Number(0)
}

func Count(n int32) Value       { return Number(float64(n)) }
func Number(x float64) Value    { return Value{Numbers: [3]float64{x}} }
func Pair(x, y float64) Value   { return Value{Numbers: [3]float64{x, y}} }
func Triple(v [3]float64) Value { return Value{Numbers: v} }
func Name(text string) Value    { return Value{Name: text} }
func (v Value) Flag() bool      { return v.Numbers[0] != 0 }
func (v Value) Count() int32    { return int32(v.Numbers[0]) }
func (v Value) Number() float64 { return v.Numbers[0] }

// json writes a value as a call file has it.
func (v Value) json(k Kind) json.RawMessage {
	switch k {
	case FlagKind:
		return strconv.AppendBool(nil, v.Flag())
	case CountKind:
		return strconv.AppendInt(nil, int64(v.Count()), 10)
	case NumberKind:
		return appendNumber(nil, v.Number())
	case NameKind:
		text, _ := json.Marshal(v.Name) // a string cannot fail
		return text
	}
	text := appendNumber([]byte{'['}, v.Numbers[0])
	for _, x := range v.Numbers[1:k.Size()] {
		text = appendNumber(append(text, ','), x)
	}
	return append(text, ']')
}

// appendNumber writes the shortest digits that read back as x. They always have
// a point or an exponent, so that no language takes them for an integer.
func appendNumber(text []byte, x float64) []byte {
	switch size := math.Abs(x); {
	case math.IsNaN(x):
		return append(text, `"NaN"`...)
	case math.IsInf(x, 1):
		return append(text, `"Inf"`...)
	case math.IsInf(x, -1):
		return append(text, `"-Inf"`...)
	case size >= 1e17 || size < 1e-6 && size > 0:
		return strconv.AppendFloat(text, x, 'e', -1, 64)
	case x == math.Trunc(x):
		return strconv.AppendFloat(text, x, 'f', 1, 64)
	}
	return strconv.AppendFloat(text, x, 'f', -1, 64)
}

// JSON writes a call as one line, without its end. A call that is not answered has no "out".
func (c Call) JSON(r *Rule) json.RawMessage {
	o := r.Op(c.Op)
	text := appendObject([]byte(`{"rule":"`+r.Name+`","op":"`+c.Op+`","in":`), o.In, c.In)
	if c.Out != nil {
		text = appendObject(append(text, `,"out":`...), o.Out, c.Out)
	}
	return append(text, '}')
}

func appendObject(text []byte, fields []Field, values []Value) []byte {
	text = append(text, '{')
	for i, f := range fields {
		if i > 0 {
			text = append(text, ',')
		}
		text = append(text, `"`+f.Name+`":`...)
		text = append(text, values[i].json(f.Kind)...)
	}
	return append(text, '}')
}
