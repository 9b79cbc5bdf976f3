package deep

import (
	"reflect"
	"slices"
	"unsafe"
)

// eachRef calls visit for each slice, map and pointer variable in the addressable
// v, without following any. It passes over effects, and gives them to effect if
// that is not nil.
func (sh *shape) eachRef(v reflect.Value, visit, effect func(*shape, reflect.Value)) {
	if sh.flat && (effect == nil || !sh.effects) {
		return
	}
	switch v.Kind() {
	case reflect.Struct:
		for _, f := range sh.fields {
			if !f.effect {
				f.eachRef(f.of(v), visit, effect)
			} else if effect != nil {
				effect(f.shape, f.of(v))
			}
		}
	case reflect.Array:
		for i := range v.Len() {
			sh.elem.eachRef(v.Index(i), visit, effect)
		}
	default:
		visit(sh, v)
	}
}

// eachRefBelow is eachRef for what ref refers to. The variables in a map are copies.
func (sh *shape) eachRefBelow(ref reflect.Value, visit func(*shape, reflect.Value)) {
	if sh.elem.flat || ref.IsNil() || sh.isZone() {
		return
	}
	switch ref.Kind() {
	case reflect.Pointer:
		sh.elem.eachRef(ref.Elem(), visit, nil)
	case reflect.Slice:
		for i := range ref.Len() {
			sh.elem.eachRef(ref.Index(i), visit, nil)
		}
	case reflect.Map:
		for it := ref.MapRange(); it.Next(); {
			sh.elem.eachRef(addressable(it.Value()), visit, nil)
		}
	}
}

// walkRefs calls visit for each reference that can be reached from v, outer ones
// first, and goes below it if visit returns true.
func (sh *shape) walkRefs(v reflect.Value, visit func(*shape, reflect.Value) bool) {
	var descend func(*shape, reflect.Value)
	descend = func(sh *shape, ref reflect.Value) {
		if visit(sh, ref) {
			sh.eachRefBelow(ref, descend)
		}
	}
	sh.eachRef(v, descend, nil)
}

// isZone reports whether sh is the pointer in a time.Time. Nothing edits a zone,
// so it is safe to share.
func (sh *shape) isZone() bool { return sh.typ.Kind() == reflect.Pointer && sh.elem.typ == timeZone }

// holdsMap reports whether a map can be reached from a value of this shape.
func (sh *shape) holdsMap(above ...*shape) bool {
	if sh.flat || slices.Contains(above, sh) {
		return false
	}
	above = append(above, sh)
	return sh.key != nil || sh.elem != nil && sh.elem.holdsMap(above...) ||
		slices.ContainsFunc(sh.fields, func(f field) bool { return f.holdsMap(above...) })
}

func (sh *shape) referenceTo(ref reflect.Value) reference {
	r := reference{shape: sh, address: ref.Pointer()}
	if ref.Kind() == reflect.Slice {
		r.length = ref.Len()
	}
	return r
}

// A span is n values of one shape, side by side in memory.
type span struct {
	base unsafe.Pointer
	elem *shape
	n    int
}

func (s span) start() uintptr { return uintptr(s.base) }

func (s span) end() uintptr { return s.start() + uintptr(s.n)*s.elem.typ.Size() }

func (s span) values() reflect.Value { return reflect.SliceAt(s.elem.typ, s.base, s.n) }

func (s span) memory() []byte { return unsafe.Slice((*byte)(s.base), s.end()-s.start()) }

// mostSpare is how much of a slice's spare capacity counts.
const mostSpare = 64

// spanOf returns the memory of a slice or a pointer, and false if it has none that
// could be edited.
func (sh *shape) spanOf(ref reflect.Value) (span, bool) {
	s := span{ref.UnsafePointer(), sh.elem, 1}
	if ref.Kind() == reflect.Slice {
		s.n = min(ref.Cap(), ref.Len()+mostSpare)
	}
	return s, ref.Kind() != reflect.Map && s.base != nil && s.end() > s.start() && !sh.isZone()
}
