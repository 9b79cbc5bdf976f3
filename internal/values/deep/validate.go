package deep

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// Validate returns an error with the path to a part of s that contains itself, or to an interface
// that holds what a state cannot. It costs nothing unless S is recursive or has an interface.
func (t *Type[S]) Validate(s *S) error {
	if !t.Root.recursive && !t.Root.Interfaces {
		return nil
	}
	return t.Root.Validate(reflect.ValueOf(s).Elem(), rootName[S]())
}

// Validate is [Type.Validate] for the addressable v, which is called name.
func (sh *Shape) Validate(v reflect.Value, name string) error {
	path, err := ancestors{}.findFault(sh, v)
	if err == nil {
		return nil
	}
	slices.Reverse(path)
	return fmt.Errorf("%s%s %w", name, strings.Join(path, ""), err)
}

// ancestors holds the references between the root and the value being looked at.
type ancestors map[Reference]bool

var (
	errCycle = errors.New("leads back to a value that contains it; a state cannot be cyclic, so refer to it by index")
	errKey   = errors.New("has a key with a pointer in it, which has no lasting identity; use a plain value as the key")
)

// findFault returns the path to a fault under v, innermost part first.
func (above ancestors) findFault(sh *Shape, v reflect.Value) ([]string, error) {
	switch kind := v.Kind(); {
	case !sh.recursive && !sh.Interfaces:
		return nil, nil
	case kind == reflect.Struct || kind == reflect.Array || v.IsNil():
	case kind == reflect.Interface:
		if _, err := sh.Held(v.Elem().Type()); err != nil {
			return nil, fmt.Errorf("holds a %v, but %w", v.Elem().Type(), err)
		}
	case kind == reflect.Map && sh.Key.Interfaces && slices.ContainsFunc(v.MapKeys(), sh.Key.HoldsPointer):
		return nil, errKey
	default:
		ref := sh.ReferenceTo(v)
		if above[ref] {
			return nil, errCycle
		}
		above[ref] = true
		defer delete(above, ref)
	}
	for part := range sh.Parts(v) {
		if path, err := above.findFault(part.Shape, part.Value); err != nil {
			return append(path, part.Step()), err
		}
	}
	return nil, nil
}

// Immutable reports whether assignment copies v: it is flat, or would be if its interfaces were what they hold.
func (sh *Shape) Immutable(v reflect.Value) bool {
	switch {
	case sh.Flat || sh.editable:
		return sh.Flat
	case v.Kind() == reflect.Struct:
		return !slices.ContainsFunc(sh.Fields, func(f Field) bool { return !f.Flat && !f.Immutable(v.Field(f.index)) })
	case v.Kind() == reflect.Array:
		for i := range v.Len() {
			if !sh.Elem.Immutable(v.Index(i)) {
				return false
			}
		}
		return true
	case v.IsNil():
		return true
	}
	held, err := sh.Held(v.Elem().Type())
	return err == nil && held.Immutable(v.Elem())
}

// HoldsPointer reports whether v has a pointer type inside, or one that is not supported.
func (sh *Shape) HoldsPointer(v reflect.Value) bool {
	if sh.Pointers || !sh.Interfaces {
		return sh.Pointers
	}
	if v.Kind() == reflect.Interface && !v.IsNil() {
		held, err := sh.Held(v.Elem().Type())
		return err != nil || held.HoldsPointer(v.Elem())
	}
	for part := range sh.Parts(Addressable(v)) {
		if part.HoldsPointer(part.Value) {
			return true
		}
	}
	return false
}
