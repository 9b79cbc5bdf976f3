package snapshot

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/latebrake-tools/modelcheck/internal/values/deep"
)

// eachRefBelow is eachRef for what ref refers to. The variables in a map are copies.
func eachRefBelow(sh *deep.Shape, ref reflect.Value, visit func(*deep.Shape, reflect.Value)) {
	if sh.Elem.Flat || ref.IsNil() || sh.IsZone() {
		return
	}
	switch ref.Kind() {
	case reflect.Pointer:
		sh.Elem.EachRef(ref.Elem(), visit, nil)
	case reflect.Slice:
		for i := range ref.Len() {
			sh.Elem.EachRef(ref.Index(i), visit, nil)
		}
	case reflect.Map:
		for it := ref.MapRange(); it.Next(); {
			sh.Elem.EachRef(deep.Addressable(it.Value()), visit, nil)
		}
	}
}

// walkRefs calls visit for each reference that can be reached from v, outer ones
// first, and goes below it if visit returns true.
func walkRefs(sh *deep.Shape, v reflect.Value, visit func(*deep.Shape, reflect.Value) bool) {
	var descend func(*deep.Shape, reflect.Value)
	descend = func(sh *deep.Shape, ref reflect.Value) {
		if visit(sh, ref) {
			eachRefBelow(sh, ref, descend)
		}
	}
	sh.EachRef(v, descend, nil)
}

// holdsMap reports whether a map can be reached from a value of this shape.
func holdsMap(sh *deep.Shape, above ...*deep.Shape) bool {
	if sh.Flat || slices.Contains(above, sh) {
		return false
	}
	above = append(above, sh)
	return sh.Key != nil || sh.Elem != nil && holdsMap(sh.Elem, above...) ||
		slices.ContainsFunc(sh.Fields, func(f deep.Field) bool { return holdsMap(f.Shape, above...) })
}

// A span is n values of one shape, side by side in memory.
type span struct {
	base unsafe.Pointer
	elem *deep.Shape
	n    int
}

func (s span) start() uintptr { return uintptr(s.base) }

func (s span) end() uintptr { return s.start() + uintptr(s.n)*s.elem.Type.Size() }

func (s span) values() reflect.Value { return reflect.SliceAt(s.elem.Type, s.base, s.n) }

func (s span) memory() []byte { return unsafe.Slice((*byte)(s.base), s.end()-s.start()) }

// maxSpare is how much of a slice's spare capacity counts.
const maxSpare = 64

// spanOf returns the memory of a slice or a pointer, and false if it has none that
// could be edited.
func spanOf(sh *deep.Shape, ref reflect.Value) (span, bool) {
	s := span{ref.UnsafePointer(), sh.Elem, 1}
	if ref.Kind() == reflect.Slice {
		s.n = min(ref.Cap(), ref.Len()+maxSpare)
	}
	return s, ref.Kind() != reflect.Map && s.base != nil && s.end() > s.start() && !sh.IsZone()
}
