package deep

import (
	"bytes"
	"maps"
	"reflect"
)

// A Live is a state as plain Go holds it, with all that [Type.Copy] would lose.
//
// Its memory is private, so a function may edit it. Where the state referred to
// memory of the user's, such as a package's variable, it holds a copy, and
// remembers the original for as long as the two are equal.
type Live[S any] struct {
	State *S
	typ   *Type[S]
	loans map[reference]loan // by the reference to the copy
}

// A loan is memory of the user's and the state's copy of it, each as a pointer, a
// slice or a map.
type loan struct {
	original, private reflect.Value
	// initial memory was only the initial state's, which a step is free to edit.
	initial bool
}

// mostLoans bounds the work of comparing each copy with its original.
const mostLoans = 64

// Live returns the initial state s. Like each method that returns a Live, it
// returns nil for a state whose parts overlap as different types. S must not be flat.
func (t *Type[S]) Live(s *S) *Live[S] {
	l := &Live[S]{State: s, typ: t, loans: map[reference]loan{}}
	t.root.walkRefs(l.value(), func(sh *shape, ref reflect.Value) bool {
		if _, hasMemory := sh.spanOf(ref); hasMemory && ref.Kind() == reflect.Pointer {
			l.lend(sh, ref, true)
		}
		return true
	})
	return l.Copy()
}

// StoredLive returns a Live that is a copy of s as a search stores it.
func (t *Type[S]) StoredLive(s *S) *Live[S] {
	dup, _ := t.Stored(s) // the caller's states have no cycle
	return &Live[S]{State: &dup, typ: t}
}

func (l *Live[S]) value() reflect.Value { return reflect.ValueOf(l.State).Elem() }

func (l *Live[S]) lend(sh *shape, ref reflect.Value, initial bool) {
	if len(l.loans) < mostLoans {
		held := addressable(ref)
		l.loans[sh.referenceTo(ref)] = loan{held, held, initial}
	}
}

// Copy returns a copy of l that shares nothing with it, and has no effects set.
func (l *Live[S]) Copy() *Live[S] {
	dup := &Live[S]{typ: l.typ, loans: map[reference]loan{}}
	dup.State = (*S)(l.typ.root.clone(l.value(), func(from reference, to reflect.Value) {
		if lent, is := l.loans[from]; is {
			lent.private = addressable(to)
			dup.loans[from.shape.referenceTo(to)] = lent
		}
	}))
	if dup.State == nil {
		return nil
	}
	return dup
}

// edited reports whether the copy no longer equals the original.
func (lent loan) edited(sh *shape) bool {
	_, cyclic := ancestors{}.findCycle(sh, lent.private)
	return cyclic || !bytes.Equal(sh.appendKey(nil, lent.private), sh.appendKey(nil, lent.original))
}

// EditedOutside reports whether a step on l would, in plain Go, have edited memory
// that an earlier step had brought into the state from outside.
func (l *Live[S]) EditedOutside() bool {
	for at, lent := range l.loans {
		if !lent.initial && lent.edited(at.shape) {
			return true
		}
	}
	return false
}

// Next returns the state that a step has made of l. rerun is the result of the
// same step on another copy, so what both refer to comes from outside. Neither
// may be cyclic.
func (l *Live[S]) Next(rerun *S) *Live[S] {
	next := &Live[S]{State: l.State, typ: l.typ, loans: map[reference]loan{}}
	for at, lent := range l.loans {
		if !lent.edited(at.shape) {
			next.loans[at] = lent
		}
	}
	inRerun := map[reference]bool{}
	l.typ.root.walkRefs(reflect.ValueOf(rerun).Elem(), func(sh *shape, ref reflect.Value) bool {
		_, hasMemory := sh.spanOf(ref)
		inRerun[sh.referenceTo(ref)] = hasMemory || ref.Kind() == reflect.Map && !ref.IsNil()
		return true
	})
	l.typ.root.walkRefs(l.value(), func(sh *shape, ref reflect.Value) bool {
		if inRerun[sh.referenceTo(ref)] {
			next.lend(sh, ref, false)
		}
		return true
	})
	return next.Copy()
}

// Addressed returns a copy of l whose pointers have their original addresses, for
// functions that only read it; or nil if no pointer has one.
func (l *Live[S]) Addressed() *S {
	return l.addressed(func(*shape, loan) bool { return true })
}

// AddressedFor is [Live.Addressed] for a step that has been tried on a copy of l.
// It leaves out the fields in writes, and what holds a map, which cannot be put
// back. The step may still edit the user's memory because of an address. undo then
// puts that right, and reports true.
func (l *Live[S]) AddressedFor(writes Writes) (s *S, undo func() bool) {
	written := map[reference]bool{}
	l.eachPointer(func(field string, sh *shape, ref reflect.Value) bool {
		if writes[field] {
			written[sh.referenceTo(ref)] = true
		}
		return writes[field]
	})
	var saved backup
	s = l.addressed(func(sh *shape, lent loan) bool {
		safe := !written[sh.referenceTo(lent.private)] && !sh.holdsMap()
		if safe {
			saved = append(saved, sh.backUp(lent.original)...)
		}
		return safe
	})
	return s, saved.restore
}

// addressed gives their original addresses to the pointers that choose accepts.
func (l *Live[S]) addressed(choose func(*shape, loan) bool) *S {
	chosen := maps.Clone(l.loans)
	maps.DeleteFunc(chosen, func(at reference, lent loan) bool {
		return at.shape.typ.Kind() != reflect.Pointer || !choose(at.shape, lent)
	})
	if len(chosen) == 0 {
		return nil
	}
	return (*S)(l.typ.root.clone(l.value(), func(from reference, to reflect.Value) {
		if lent, is := chosen[from]; is {
			to.Set(lent.original)
		}
	}))
}
