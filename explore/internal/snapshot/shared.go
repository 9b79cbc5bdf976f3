package snapshot

import (
	"cmp"
	"reflect"
	"strings"
	"time"
	"unsafe"

	"github.com/latebrake-tools/modelcheck/internal/values/deep"
)

// Shared returns the paths of a pointer in s and of another part of s that is,
// or points at, the same value. [deep.Type.Copy] would part the two.
func Shared[S any](t *deep.Type[S], s *S) (first, second string, found bool) {
	w := sharing{places: map[location]place{}}
	w.walk(t.Root, reflect.ValueOf(s).Elem(), place{})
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
	shape   *deep.Shape
	address unsafe.Pointer
}

// A place is one way to reach a value.
type place struct {
	path    string
	pointed bool // the last step went through a pointer
}

func (w *sharing) walk(sh *deep.Shape, v reflect.Value, at place) {
	if w.found || sh.Type.Size() == 0 || sh.Type == reflect.TypeFor[time.Location]() {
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
	for part := range sh.Parts(v) {
		if !part.Effect {
			w.walk(part.Shape, part.Value, place{at.path + part.Step(), v.Kind() == reflect.Pointer})
		}
	}
}
