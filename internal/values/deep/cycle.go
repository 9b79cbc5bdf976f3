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
	path, found := ancestors{}.findCycle(t.root, reflect.ValueOf(s).Elem())
	if !found {
		return nil
	}
	slices.Reverse(path)
	return fmt.Errorf("%s%s leads back to a value that contains it; a state cannot be cyclic, so refer to it by index", rootName[S](), strings.Join(path, ""))
}

// ancestors holds the references between the root and the value being looked at.
type ancestors map[reference]bool

type reference struct {
	shape   *shape
	address uintptr
	length  int
}

// findCycle returns the path to a cycle under v, innermost part first.
func (above ancestors) findCycle(sh *shape, v reflect.Value) ([]string, bool) {
	if sh.flat {
		return nil, false
	}
	if kind := v.Kind(); kind != reflect.Struct && kind != reflect.Array {
		if v.IsNil() {
			return nil, false
		}
		ref := reference{shape: sh, address: v.Pointer()}
		if kind == reflect.Slice {
			ref.length = v.Len()
		}
		if above[ref] {
			return nil, true
		}
		above[ref] = true
		defer delete(above, ref)
	}
	return above.findCycleInside(sh, v)
}

func (above ancestors) findCycleInside(sh *shape, v reflect.Value) ([]string, bool) {
	switch v.Kind() {
	case reflect.Pointer:
		return above.findCycle(sh.elem, v.Elem())
	case reflect.Struct:
		for _, f := range sh.fields {
			if path, found := above.findCycle(f.shape, f.of(v)); found {
				return append(path, "."+f.name), true
			}
		}
	case reflect.Array, reflect.Slice:
		for i := range v.Len() {
			if path, found := above.findCycle(sh.elem, v.Index(i)); found {
				return append(path, fmt.Sprintf("[%d]", i)), true
			}
		}
	case reflect.Map:
		for _, e := range sh.entries(v) {
			if path, found := above.findCycle(sh.elem, e.item); found {
				return append(path, "["+e.key.String()+"]"), true
			}
		}
	}
	return nil, false
}
