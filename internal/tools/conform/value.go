package conform

import (
	"encoding/json"
	"math"
	"strconv"
)

// kind is the type of a field.
type kind uint8

const (
	aFlag   kind = iota // true or false
	aCount              // a 32-bit integer
	aNumber             // a double
	aPair               // [x, y]
	aTriple             // [x, y, z]
	aName               // one of an enumeration's names
)

// size returns the count of doubles in a value of this kind.
func (k kind) size() int {
	return [...]int{aNumber: 1, aPair: 2, aTriple: 3, aName: 0}[k]
}

// A value is the content of a field, whose kind says how to read it. Flags and
// counts are the first number.
type value struct {
	numbers [3]float64
	name    string
}

func flag(b bool) value {
	if b {
		return number(1)
	}
	return number(0)
}

func count(n int32) value       { return number(float64(n)) }
func number(x float64) value    { return value{numbers: [3]float64{x}} }
func pair(x, y float64) value   { return value{numbers: [3]float64{x, y}} }
func triple(v [3]float64) value { return value{numbers: v} }
func name(text string) value    { return value{name: text} }
func (v value) flag() bool      { return v.numbers[0] != 0 }
func (v value) count() int32    { return int32(v.numbers[0]) }
func (v value) number() float64 { return v.numbers[0] }

// json writes a value as a call file has it.
func (v value) json(k kind) json.RawMessage {
	switch k {
	case aFlag:
		return strconv.AppendBool(nil, v.flag())
	case aCount:
		return strconv.AppendInt(nil, int64(v.count()), 10)
	case aNumber:
		return appendNumber(nil, v.number())
	case aName:
		text, _ := json.Marshal(v.name) // a string cannot fail
		return text
	}
	text := appendNumber([]byte{'['}, v.numbers[0])
	for _, x := range v.numbers[1:k.size()] {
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

// json writes a call as one line, without its end. A call that is not answered has no "out".
func (c call) json(r *rule) json.RawMessage {
	o := r.op(c.op)
	text := appendObject([]byte(`{"rule":"`+r.name+`","op":"`+c.op+`","in":`), o.in, c.in)
	if c.out != nil {
		text = appendObject(append(text, `,"out":`...), o.out, c.out)
	}
	return append(text, '}')
}

func appendObject(text []byte, fields []field, values []value) []byte {
	text = append(text, '{')
	for i, f := range fields {
		if i > 0 {
			text = append(text, ',')
		}
		text = append(text, `"`+f.name+`":`...)
		text = append(text, values[i].json(f.kind)...)
	}
	return append(text, '}')
}

// nonFinite are the numbers that every rule must refuse.
var nonFinite = []float64{math.NaN(), math.Inf(1), math.Inf(-1)}

// around returns each limit between its two neighbours among the doubles.
func around(limits ...float64) []float64 {
	var numbers []float64
	for _, x := range limits {
		numbers = append(numbers, math.Nextafter(x, math.Inf(-1)), x, math.Nextafter(x, math.Inf(1)))
	}
	return numbers
}

// flags returns the low n bits of bits, the highest first.
func flags(bits, n int) []value {
	values := make([]value, n)
	for i := range values {
		values[i] = flag(bits>>(n-1-i)&1 != 0)
	}
	return values
}
