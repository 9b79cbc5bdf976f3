package deep

import (
	"cmp"
	"reflect"
	"slices"
)

// A Loss is something in one field of a [Live] that [Type.Copy] does not keep.
type Loss struct {
	Kind  LossKind
	Field string // by its Go name, with dots for nested structs
	Other string // for Sharing, the field that it shares with, which may be itself
}

// LossKind says what a [Loss] is. The likelier to matter come first.
type LossKind uint8

// The kinds of [Loss].
const (
	Sharing LossKind = iota // two references to the same memory
	Outside                 // a reference to memory of the user's
	Zone                    // the address of a time.Time's zone
	NilMap
	EmptySlice
	SpareCapacity
)

// eachField calls visit for each stored field under v that is no plain struct.
func (sh *shape) eachField(v reflect.Value, name string, visit func(name string, sh *shape, v reflect.Value)) {
	if v.Kind() != reflect.Struct || name != "" && sh.typ.PkgPath() == "time" {
		visit(cmp.Or(name, "state"), sh, v)
		return
	}
	if name != "" {
		name += "."
	}
	for _, f := range sh.fields {
		if !f.effect {
			f.eachField(f.of(v), name+f.name, visit)
		}
	}
}

// Losses lists what storing l would lose, in the order of their kinds.
func (l *Live[S]) Losses() []Loss {
	type extent struct {
		start, end uintptr
		field      string
	}
	var losses []Loss
	var extents []extent
	seen := map[reference]bool{}
	l.typ.root.eachField(l.value(), "", func(field string, sh *shape, v reflect.Value) {
		if size := sh.typ.Size(); size > 0 {
			extents = append(extents, extent{v.UnsafeAddr(), v.UnsafeAddr() + size, field})
		}
		sh.walkRefs(v, func(sh *shape, ref reflect.Value) bool {
			at := sh.referenceTo(ref)
			if kind, lost := sh.lossIn(ref); lost {
				losses = append(losses, Loss{Kind: kind, Field: field})
			}
			if _, lent := l.loans[at]; lent {
				losses = append(losses, Loss{Kind: Outside, Field: field})
			}
			if s, hasMemory := sh.spanOf(ref); hasMemory {
				extents = append(extents, extent{s.start(), s.end(), field})
			} else if ref.Kind() == reflect.Map && !ref.IsNil() {
				extents = append(extents, extent{at.address, at.address + 1, field})
			}
			first := !seen[at]
			seen[at] = true
			return first
		})
	})
	slices.SortFunc(extents, func(a, b extent) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(b.end, a.end), cmp.Compare(a.field, b.field))
	})
	var furthest extent
	for _, e := range extents {
		if e.start < furthest.end {
			losses = append(losses, Loss{Sharing, min(e.field, furthest.field), max(e.field, furthest.field)})
		}
		if e.end > furthest.end {
			furthest = e
		}
	}
	slices.SortFunc(losses, func(a, b Loss) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Field, b.Field), cmp.Compare(a.Other, b.Other))
	})
	return slices.Compact(losses)
}

// lossIn returns what is lost of one reference, taken by itself.
func (sh *shape) lossIn(ref reflect.Value) (kind LossKind, lost bool) {
	switch {
	case ref.Kind() == reflect.Map:
		return NilMap, ref.IsNil()
	case ref.Kind() == reflect.Pointer:
		return Zone, sh.isZone() && !ref.IsNil()
	case ref.Len() == 0:
		return EmptySlice, !ref.IsNil()
	}
	return SpareCapacity, ref.Cap() > ref.Len()
}

// Losing returns a copy of l in which the fields of loss are as a search stores them.
func (l *Live[S]) Losing(loss Loss) *Live[S] {
	dup := l.Copy()
	l.typ.root.eachField(dup.value(), "", func(field string, sh *shape, v reflect.Value) {
		if field == loss.Field || field == loss.Other {
			sh.detach(v)
		}
	})
	return dup.Copy()
}
