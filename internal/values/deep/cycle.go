package deep

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// Acyclic returns an error with the path to a part of s that contains itself.
// It costs nothing unless S is a recursive type.
func (t *Type[S]) Acyclic(s *S) error {
	if !t.recursive {
		return nil
	}
	path, found := ancestors{}.findCycle(t.Root, reflect.ValueOf(s).Elem())
	if !found {
		return nil
	}
	slices.Reverse(path)
	return fmt.Errorf("%s%s leads back to a value that contains it; a state cannot be cyclic, so refer to it by index", rootName[S](), strings.Join(path, ""))
}

// Cyclic reports whether a part of the addressable v contains itself.
func (sh *Shape) Cyclic(v reflect.Value) bool {
	_, found := ancestors{}.findCycle(sh, v)
	return found
}

// ancestors holds the references between the root and the value being looked at.
type ancestors map[Reference]bool

// findCycle returns the path to a cycle under v, innermost part first.
func (above ancestors) findCycle(sh *Shape, v reflect.Value) ([]string, bool) {
	if sh.Flat {
		return nil, false
	}
	if kind := v.Kind(); kind != reflect.Struct && kind != reflect.Array {
		if v.IsNil() {
			return nil, false
		}
		ref := sh.ReferenceTo(v)
		if above[ref] {
			return nil, true
		}
		above[ref] = true
		defer delete(above, ref)
	}
	for part := range sh.Parts(v) {
		if path, found := above.findCycle(part.Shape, part.Value); found {
			return append(path, part.Step()), true
		}
	}
	return nil, false
}
