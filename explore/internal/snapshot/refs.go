package snapshot

import (
	"reflect"
	"unsafe"

	"github.com/latebrake-tools/modelcheck/internal/values/deep"
)

// walkRefs calls visit for each reference that can be reached from v, outer ones
// first, and goes below it if visit returns true. The variables in a map are copies.
func walkRefs(sh *deep.Shape, v reflect.Value, visit func(*deep.Shape, reflect.Value) bool) {
	sh.EachRef(v, func(sh *deep.Shape, ref reflect.Value) {
		descend := visit(sh, ref)
		switch {
		case !descend || sh.Elem.Flat || ref.IsNil() || sh.IsZone():
		case ref.Kind() == reflect.Pointer:
			walkRefs(sh.Elem, ref.Elem(), visit)
		case ref.Kind() == reflect.Slice:
			for i := range ref.Len() {
				walkRefs(sh.Elem, ref.Index(i), visit)
			}
		default:
			for it := ref.MapRange(); it.Next(); {
				walkRefs(sh.Elem, deep.Addressable(it.Value()), visit)
			}
		}
	}, nil)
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
