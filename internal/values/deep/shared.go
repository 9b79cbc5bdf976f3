package deep

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"
	"unsafe"
)

// HasPointers reports whether S can hold a pointer.
func (t *Type[S]) HasPointers() bool { return t.pointers }

// Shared returns the paths of a pointer in s and of another part of s that is,
// or points at, the same value. [Type.Copy] would part the two.
func (t *Type[S]) Shared(s *S) (first, second string, found bool) {
	w := sharing{places: map[location]place{}}
	w.walk(t.root, reflect.ValueOf(s).Elem(), place{})
	tidy := func(path string) string { return cmp.Or(strings.TrimPrefix(path, "."), "state") }
	return tidy(w.first), tidy(w.second), w.found
}

type sharing struct {
	places        map[location]place
	first, second string
	found         bool
}

// A location holds its address as a pointer, so that the memory is not reused.
type location struct {
	shape   *shape
	address unsafe.Pointer
}

// A place is one way to reach a value.
type place struct {
	path    string
	pointed bool // the last step went through a pointer
}

func (w *sharing) walk(sh *shape, v reflect.Value, at place) {
	if w.found || sh.typ.Size() == 0 || sh.typ == timeZone {
		return
	}
	here := location{sh, v.Addr().UnsafePointer()}
	if other, seen := w.places[here]; seen {
		if other.pointed || at.pointed {
			w.first, w.second, w.found = other.path, at.path, true
		}
		return
	}
	w.places[here] = at
	switch v.Kind() {
	case reflect.Pointer:
		if !v.IsNil() {
			w.walk(sh.elem, v.Elem(), place{at.path, true})
		}
	case reflect.Struct:
		for _, f := range sh.fields {
			if !f.effect {
				w.walk(f.shape, f.of(v), place{path: at.path + "." + f.name})
			}
		}
	case reflect.Array, reflect.Slice:
		for i := range v.Len() {
			w.walk(sh.elem, v.Index(i), place{path: fmt.Sprintf("%s[%d]", at.path, i)})
		}
	case reflect.Map:
		for _, e := range sh.entries(v) {
			w.walk(sh.elem, e.item, place{path: at.path + "[" + e.key.String() + "]"})
		}
	}
}
