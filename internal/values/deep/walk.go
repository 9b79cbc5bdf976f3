package deep

import (
	"fmt"
	"iter"
	"reflect"
	"unsafe"
)

// EachRef calls visit for each slice, map and pointer variable in the addressable
// v, without following any. It passes over effects, and gives them to effect if
// that is not nil.
func (sh *Shape) EachRef(v reflect.Value, visit, effect func(*Shape, reflect.Value)) {
	if sh.Flat && (effect == nil || !sh.Effects) {
		return
	}
	switch v.Kind() {
	case reflect.Struct:
		for _, f := range sh.Fields {
			if f.Effect && effect != nil {
				effect(f.Shape, f.Of(v))
			} else if !f.Effect && (!f.Flat || f.Effects) {
				f.EachRef(f.Of(v), visit, effect)
			}
		}
	case reflect.Array:
		for i := range v.Len() {
			sh.Elem.EachRef(v.Index(i), visit, effect)
		}
	case reflect.Interface:
		if v.IsNil() || sh.held(v).Flat {
			return
		}
		// What an interface holds cannot be edited in place. A visit that only reads must not write to v.
		dup := Addressable(v.Elem())
		memory := unsafe.Slice((*byte)(dup.Addr().UnsafePointer()), dup.Type().Size())
		before := string(memory)
		sh.held(v).EachRef(dup, visit, effect)
		if before != string(memory) {
			v.Set(dup)
		}
	default:
		visit(sh, v)
	}
}

// A Part is a value directly inside another, or the one that a pointer points to.
type Part struct {
	*Shape
	Value  reflect.Value // addressable; of a map's item or of what an interface holds, a copy
	Effect bool
	step   string
	index  int // from 1, in an array or a slice
}

// Step returns what leads to p in a path: ".name", "[2]", "[key]" or nothing.
func (p Part) Step() string {
	if p.index > 0 {
		return fmt.Sprintf("[%d]", p.index-1)
	}
	return p.step
}

// Parts yields the parts of the addressable v; those of a map in the order of their keys.
func (sh *Shape) Parts(v reflect.Value) iter.Seq[Part] {
	return func(yield func(Part) bool) {
		switch v.Kind() {
		case reflect.Pointer:
			if !v.IsNil() {
				yield(Part{Shape: sh.Elem, Value: v.Elem()})
			}
		case reflect.Interface:
			if !v.IsNil() {
				yield(Part{Shape: sh.held(v), Value: Addressable(v.Elem())})
			}
		case reflect.Struct:
			for _, f := range sh.Fields {
				if !yield(Part{Shape: f.Shape, Value: f.Of(v), Effect: f.Effect, step: f.step}) {
					return
				}
			}
		case reflect.Array, reflect.Slice:
			for i := range v.Len() {
				if !yield(Part{Shape: sh.Elem, Value: v.Index(i), index: i + 1}) {
					return
				}
			}
		case reflect.Map:
			for _, e := range sh.entries(v) {
				if !yield(Part{Shape: sh.Elem, Value: e.item, step: "[" + e.key.String() + "]"}) {
					return
				}
			}
		}
	}
}

// A Reference identifies what a slice, a map or a pointer refers to.
type Reference struct {
	Shape   *Shape
	Address uintptr
	Length  int
}

// ReferenceTo returns the identity of the slice, map or pointer ref.
func (sh *Shape) ReferenceTo(ref reflect.Value) Reference {
	r := Reference{Shape: sh, Address: ref.Pointer()}
	if ref.Kind() == reflect.Slice {
		r.Length = ref.Len()
	}
	return r
}

// IsZone reports whether sh is the pointer in a time.Time. Nothing edits a zone,
// so it is safe to share.
func (sh *Shape) IsZone() bool { return sh.Type.Kind() == reflect.Pointer && sh.Elem.Type == timeZone }
