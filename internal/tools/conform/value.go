package conform

import (
	"fmt"
	"math"
	"slices"
)

// Type is the Go types that a field can have. A string is one of an enumeration's names.
type Type interface {
	bool | int32 | float64 | [2]float64 | [3]float64 | string
}

// A Value is the content of a field, and has that field's [Type].
type Value any

// typeNames describes each type, by its zero value, as a line must write it.
var typeNames = map[Value]string{
	false: "true or false", int32(0): "a whole number that fits in 32 bits", 0.0: "a number",
	[2]float64{}: "a list of 2 numbers", [3]float64{}: "a list of 3 numbers", "": "a name in quotes",
}

// A Field is one input or output of an op.
type Field struct {
	Name     string
	zero     Value
	typeName string
	get      func() Value
	set      func(Value)
}

// Var returns an input or an output that is held in a variable.
func Var[T Type](name string, variable *T) Field {
	f := Func(name, func() T { return *variable })
	f.set = func(v Value) { *variable = v.(T) }
	return f
}

// Func returns an output that is computed after each call.
func Func[T Type](name string, compute func() T) Field {
	var zero T
	return Field{Name: name, zero: zero, typeName: typeNames[zero], get: func() Value { return compute() }}
}

// doubles returns the n doubles in v, and zeros after them.
func doubles(v Value) (x [3]float64, n int) {
	switch v := v.(type) {
	case float64:
		return [3]float64{v}, 1
	case [2]float64:
		return [3]float64{v[0], v[1]}, 2
	case [3]float64:
		return v, 3
	}
	return x, 0
}

// fromDoubles is the inverse of doubles.
func fromDoubles(x [3]float64, n int) Value {
	switch n {
	case 1:
		return x[0]
	case 2:
		return [2]float64(x[:2])
	}
	return x
}

const (
	// tolerance is how far two doubles may be apart: maths libraries and fused
	// multiply-adds change last bits.
	tolerance = 1e-9
	// relativeTolerance takes over above 100,000, where last bits grow towards tolerance.
	relativeTolerance = 1e-14
)

// sameDouble reports whether two answers of this rule count as one.
func (r *Rule) sameDouble(a, b float64) bool {
	if a == b || math.IsNaN(a) && math.IsNaN(b) {
		return true
	}
	return !r.Exact && math.Abs(a-b) <= max(tolerance, relativeTolerance*min(math.Abs(a), math.Abs(b)))
}

func (r *Rule) sameValue(a, b Value) bool {
	if a == b {
		return true
	}
	x, n := doubles(a)
	y, _ := doubles(b)
	return n > 0 && slices.EqualFunc(x[:n], y[:n], r.sameDouble)
}

// agrees is the quick test, made on every call, of whether there are no differences.
func (r *Rule) agrees(want, got []Value) bool { return slices.EqualFunc(want, got, r.sameValue) }

// differences lists the outputs of an answered call, and the elements of
// vectors, that are not what the rule wants.
func (r *Rule) differences(c Call, want []Value) (found []Difference) {
	compare := func(name string, want, got Value) {
		if !r.sameValue(want, got) {
			found = append(found, Difference{Field: name, Want: appendValue(nil, want), Got: appendValue(nil, got)})
		}
	}
	for i, f := range r.Op(c.Op).Out {
		wanted, n := doubles(want[i])
		if n <= 1 {
			compare(f.Name, want[i], c.Out[i])
			continue
		}
		got, _ := doubles(c.Out[i])
		for j := range n {
			compare(fmt.Sprintf("%s[%d]", f.Name, j), wanted[j], got[j])
		}
	}
	return found
}
