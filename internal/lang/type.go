package lang

import (
	"fmt"
	"slices"
	"strings"
)

// A Type is the set of values that a variable or an expression of a machine can have.
// While a file is being checked, nil stands for the type of something faulty, and fits
// anywhere.
type Type struct {
	Kind TypeKind
	// Name is that of an interchangeable type, which is the same type only as itself.
	Name string
	// Lo and Hi bound a range. An interchangeable type is numbered from 0 to Hi.
	Lo, Hi int64
	Values []string // of an enumeration
	Index  *Type    // of an array
	// Elem is an array's element, or what an optional holds. It is nil for the word none.
	Elem *Type
}

// TypeKind is the form of a [Type].
type TypeKind uint8

// The forms of a [Type].
const (
	Boolean TypeKind = iota
	Range
	Enumeration
	Interchangeable
	Optional
	Array
)

var (
	boolean  = &Type{Kind: Boolean}
	noneType = &Type{Kind: Optional}
)

func between(lo, hi int64) *Type { return &Type{Kind: Range, Lo: lo, Hi: hi} }

func enumeration(values ...string) *Type { return &Type{Kind: Enumeration, Values: values} }

// Size returns the number of values of a type that is no array.
func (t *Type) Size() int64 {
	switch t.Kind {
	case Boolean:
		return 2
	case Enumeration:
		return int64(len(t.Values))
	case Optional:
		if t.Elem == nil {
			return 1
		}
		return 1 + t.Elem.Size()
	}
	return t.Hi - t.Lo + 1
}

// Cells returns the number of scalars in a value of the type.
func (t *Type) Cells() int {
	if t.Kind == Array {
		return int(t.Index.Size()) * t.Elem.Cells()
	}
	return 1
}

// Scalar returns the type of an array's innermost elements, or else t.
func (t *Type) Scalar() *Type {
	for t.Kind == Array {
		t = t.Elem
	}
	return t
}

// Plain returns what an optional holds, or else t.
func (t *Type) Plain() *Type {
	if t.is(Optional) && t.Elem != nil {
		return t.Elem
	}
	return t
}

func (t *Type) is(kind TypeKind) bool { return t != nil && t.Kind == kind }

// Equal reports whether t and u have the same values in the same order.
func (t *Type) Equal(u *Type) bool {
	if t == nil || u == nil {
		return t == u
	}
	return t.Kind == u.Kind && t.Name == u.Name && t.Lo == u.Lo && t.Hi == u.Hi &&
		slices.Equal(t.Values, u.Values) && t.Index.Equal(u.Index) && t.Elem.Equal(u.Elem)
}

// Within reports whether the range of a number, if t is one, lies within that of u.
func (t *Type) Within(u *Type) bool {
	t, u = t.Plain(), u.Plain()
	return t.Kind != Range || u.Lo <= t.Lo && t.Hi <= u.Hi
}

// String writes the type with its names and constants worked out: "[worker]0..2".
func (t *Type) String() string {
	switch t.Kind {
	case Boolean:
		return "bool"
	case Range:
		return fmt.Sprintf("%d..%d", t.Lo, t.Hi)
	case Enumeration:
		return "{" + strings.Join(t.Values, ", ") + "}"
	case Interchangeable:
		return t.Name
	case Array:
		return "[" + t.Index.String() + "]" + t.Elem.String()
	}
	if t.Elem == nil {
		return "none"
	}
	return t.Elem.String() + "?"
}

// words describes the type in a message.
func (t *Type) words() string {
	switch t.Kind {
	case Boolean:
		return "true or false"
	case Range:
		return "a number"
	case Enumeration:
		if len(t.Values) == 1 {
			return "a value of an enumeration"
		}
		return "one of " + strings.Join(t.Values, ", ")
	case Interchangeable:
		return "of type " + t.Name
	case Array:
		return "an array " + t.String()
	}
	if t.Elem == nil {
		return "none"
	}
	return t.Elem.words() + ", or none"
}

// accepts reports whether a value of type u can stand where t is wanted. A number may
// still be out of range, and an optional be none, when the machine runs.
func (t *Type) accepts(u *Type) bool {
	switch {
	case t == nil || u == nil:
		return true
	case u == noneType:
		return t.Kind == Optional
	}
	switch t, u = t.Plain(), u.Plain(); {
	case t.Kind != u.Kind:
		return false
	case t.Kind == Enumeration:
		return !slices.ContainsFunc(u.Values, func(value string) bool { return !slices.Contains(t.Values, value) })
	}
	return t.Kind == Range || t.Equal(u)
}

// join returns the least type that has the values of both, if there is one.
func join(t, u *Type) (*Type, bool) {
	switch {
	case t == nil || u == nil:
		return nil, true
	case t.Equal(u):
		return t, true
	case t == noneType:
		return join(u, t)
	case u == noneType:
		return &Type{Kind: Optional, Elem: t.Plain()}, t.Kind != Array
	case t.Kind == Optional || u.Kind == Optional:
		elem, ok := join(t.Plain(), u.Plain())
		return &Type{Kind: Optional, Elem: elem}, ok
	case t.Kind == Range && u.Kind == Range:
		return between(min(t.Lo, u.Lo), max(t.Hi, u.Hi)), true
	case t.Kind == Enumeration && u.Kind == Enumeration:
		more := slices.DeleteFunc(slices.Clone(u.Values), func(value string) bool { return slices.Contains(t.Values, value) })
		return enumeration(slices.Concat(t.Values, more)...), true
	}
	return nil, false
}
