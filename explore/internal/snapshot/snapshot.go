// Package snapshot copies states so that plain Go cannot tell the copy from the
// original: what is shared, nil or has spare capacity still is. A search stores the
// normal form of package deep, which has none of those details. Package aliasing
// runs the model on both, to see whether they matter.
package snapshot

import (
	"bytes"
	"maps"
	"reflect"

	"github.com/latebrake-tools/modelcheck/internal/values/deep"
)

// A State is a state as plain Go holds it, with all that [deep.Type.Copy] would lose.
//
// Its memory is private, so a function may edit it. Where the state referred to
// memory of the user's, such as a package's variable, it holds a copy, and
// remembers the original for as long as the two are equal.
type State[S any] struct {
	Value     *S
	typ       *deep.Type[S]
	externals map[deep.Reference]external // by the reference to the copy
}

// An external is memory of the user's and the state's copy of it, each as a pointer, a
// slice or a map.
type external struct {
	original, private reflect.Value
	// initial memory was only the initial state's, which a step is free to edit.
	initial bool
}

// maxExternals bounds the work of comparing each copy with its original.
const maxExternals = 64

// Initial returns a snapshot of the initial state s. Like each method that returns a
// State, it returns nil if parts of s overlap as different types. S must not be flat.
func Initial[S any](t *deep.Type[S], s *S) *State[S] {
	st := &State[S]{Value: s, typ: t, externals: map[deep.Reference]external{}}
	walkRefs(t.Root, st.value(), func(sh *deep.Shape, ref reflect.Value) bool {
		if _, hasMemory := spanOf(sh, ref); hasMemory && ref.Kind() == reflect.Pointer {
			st.addExternal(sh, ref, true)
		}
		return true
	})
	return st.Copy()
}

// Stored returns a snapshot of s as a search stores it.
func Stored[S any](t *deep.Type[S], s *S) *State[S] {
	dup, _ := t.Stored(s) // the caller's states have no cycle
	return &State[S]{Value: &dup, typ: t, externals: map[deep.Reference]external{}}
}

func (st *State[S]) value() reflect.Value { return reflect.ValueOf(st.Value).Elem() }

func (st *State[S]) addExternal(sh *deep.Shape, ref reflect.Value, initial bool) {
	if len(st.externals) < maxExternals {
		held := deep.Addressable(ref)
		st.externals[sh.ReferenceTo(ref)] = external{held, held, initial}
	}
}

// Copy returns a copy of st that shares nothing with it, and has no effects set.
func (st *State[S]) Copy() *State[S] {
	dup := &State[S]{typ: st.typ, externals: map[deep.Reference]external{}}
	dup.Value = (*S)(clone(st.typ.Root, st.value(), func(from deep.Reference, to reflect.Value) {
		if ext, is := st.externals[from]; is {
			ext.private = deep.Addressable(to)
			dup.externals[from.Shape.ReferenceTo(to)] = ext
		}
	}))
	if dup.Value == nil {
		return nil
	}
	return dup
}

// edited reports whether the copy no longer equals the original.
func (ext external) edited(sh *deep.Shape) bool {
	return sh.Validate(ext.private, "") != nil || !bytes.Equal(sh.AppendKey(nil, ext.private), sh.AppendKey(nil, ext.original))
}

// EditedOutside reports whether a step on st would, in plain Go, have edited memory
// that an earlier step had brought into the state from outside.
func (st *State[S]) EditedOutside() bool {
	for at, ext := range st.externals {
		if !ext.initial && ext.edited(at.Shape) {
			return true
		}
	}
	return false
}

// Next returns the state that a step has made of st. rerun is the result of the
// same step on another copy, so what both refer to comes from outside. Neither
// may be cyclic.
func (st *State[S]) Next(rerun *S) *State[S] {
	next := &State[S]{Value: st.Value, typ: st.typ, externals: maps.Clone(st.externals)}
	maps.DeleteFunc(next.externals, func(at deep.Reference, ext external) bool { return ext.edited(at.Shape) })
	inRerun := map[deep.Reference]bool{}
	walkRefs(st.typ.Root, reflect.ValueOf(rerun).Elem(), func(sh *deep.Shape, ref reflect.Value) bool {
		_, hasMemory := spanOf(sh, ref)
		inRerun[sh.ReferenceTo(ref)] = hasMemory || ref.Kind() == reflect.Map && !ref.IsNil()
		return true
	})
	walkRefs(st.typ.Root, st.value(), func(sh *deep.Shape, ref reflect.Value) bool {
		if inRerun[sh.ReferenceTo(ref)] {
			next.addExternal(sh, ref, false)
		}
		return true
	})
	return next.Copy()
}

// Addressed returns a copy of st whose pointers have their original addresses, for
// functions that only read it; or nil if no pointer has one.
func (st *State[S]) Addressed() *S {
	return st.addressed(func(*deep.Shape, external) bool { return true })
}

// AddressedFor is [State.Addressed] for a step that has been tried on a copy of st.
// It leaves out the fields in writes, and what may hold a map, which cannot be put
// back. The step may still edit the user's memory because of an address. undo then
// puts that right, and reports true.
func (st *State[S]) AddressedFor(writes Writes) (s *S, undo func() bool) {
	written := map[deep.Reference]bool{}
	st.eachPointer(func(field string, sh *deep.Shape, ref reflect.Value) bool {
		if writes[field] {
			written[sh.ReferenceTo(ref)] = true
		}
		return writes[field]
	})
	var saved backup
	s = st.addressed(func(sh *deep.Shape, ext external) bool {
		safe := !written[sh.ReferenceTo(ext.private)] && !sh.Maps && !sh.Interfaces
		if safe {
			saved = append(saved, backUp(sh, ext.original)...)
		}
		return safe
	})
	return s, saved.restore
}

// addressed gives their original addresses to the pointers that choose accepts.
func (st *State[S]) addressed(choose func(*deep.Shape, external) bool) *S {
	chosen := maps.Clone(st.externals)
	maps.DeleteFunc(chosen, func(at deep.Reference, ext external) bool {
		return at.Shape.Type.Kind() != reflect.Pointer || !choose(at.Shape, ext)
	})
	if len(chosen) == 0 {
		return nil
	}
	return (*S)(clone(st.typ.Root, st.value(), func(from deep.Reference, to reflect.Value) {
		if ext, is := chosen[from]; is {
			to.Set(ext.original)
		}
	}))
}
