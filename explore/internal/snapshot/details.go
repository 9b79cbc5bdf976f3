package snapshot

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/latebrake-tools/modelcheck/internal/values/deep"
)

// A Detail is something in one field of a [State] that [deep.Type.Copy] does not keep.
type Detail struct {
	Kind  DetailKind
	Field string // by its Go name, with dots for nested structs
	Other string // for Sharing, the field that it shares with, which may be itself
}

// DetailKind says what a [Detail] is. The likelier to matter come first.
type DetailKind uint8

// The kinds of [Detail].
const (
	Sharing DetailKind = iota // two references to the same memory
	Outside                   // a reference to memory of the user's
	Zone                      // the address of a time.Time's zone
	NilMap
	EmptySlice
	SpareCapacity
)

// eachField calls visit for each stored field under v that is no plain struct.
func eachField(sh *deep.Shape, v reflect.Value, name string, visit func(name string, sh *deep.Shape, v reflect.Value)) {
	if v.Kind() != reflect.Struct || name != "" && sh.Type.PkgPath() == "time" {
		visit(cmp.Or(name, "state"), sh, v)
		return
	}
	if name != "" {
		name += "."
	}
	for _, f := range sh.Fields {
		if !f.Effect {
			eachField(f.Shape, f.Of(v), name+f.Name, visit)
		}
	}
}

// Details lists what storing st would lose, in the order of their kinds.
func (st *State[S]) Details() []Detail {
	type extent struct {
		start, end uintptr
		field      string
	}
	var details []Detail
	var extents []extent
	seen := map[deep.Reference]bool{}
	eachField(st.typ.Root, st.value(), "", func(field string, sh *deep.Shape, v reflect.Value) {
		if size := sh.Type.Size(); size > 0 {
			extents = append(extents, extent{v.UnsafeAddr(), v.UnsafeAddr() + size, field})
		}
		walkRefs(sh, v, func(sh *deep.Shape, ref reflect.Value) bool {
			at := sh.ReferenceTo(ref)
			if kind, lost := detailIn(sh, ref); lost {
				details = append(details, Detail{Kind: kind, Field: field})
			}
			if _, ext := st.externals[at]; ext {
				details = append(details, Detail{Kind: Outside, Field: field})
			}
			if s, hasMemory := spanOf(sh, ref); hasMemory {
				extents = append(extents, extent{s.start(), s.end(), field})
			} else if ref.Kind() == reflect.Map && !ref.IsNil() {
				extents = append(extents, extent{at.Address, at.Address + 1, field})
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
			details = append(details, Detail{Sharing, min(e.field, furthest.field), max(e.field, furthest.field)})
		}
		if e.end > furthest.end {
			furthest = e
		}
	}
	slices.SortFunc(details, func(a, b Detail) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Field, b.Field), cmp.Compare(a.Other, b.Other))
	})
	return slices.Compact(details)
}

// detailIn returns what is lost of one reference, taken by itself.
func detailIn(sh *deep.Shape, ref reflect.Value) (kind DetailKind, lost bool) {
	switch {
	case ref.Kind() == reflect.Map:
		return NilMap, ref.IsNil()
	case ref.Kind() == reflect.Pointer:
		return Zone, sh.IsZone() && !ref.IsNil()
	case ref.Len() == 0:
		return EmptySlice, !ref.IsNil()
	}
	return SpareCapacity, ref.Cap() > ref.Len()
}

// Without returns a copy of st in which the fields of detail are as a search stores them.
func (st *State[S]) Without(detail Detail) *State[S] {
	dup := st.Copy()
	eachField(st.typ.Root, dup.value(), "", func(field string, sh *deep.Shape, v reflect.Value) {
		if field == detail.Field || field == detail.Other {
			sh.Detach(v)
		}
	})
	return dup.Copy()
}

// Shared returns the paths of a pointer in s and of another part of s that is,
// or points at, the same value. [deep.Type.Copy] would part the two.
func Shared[S any](t *deep.Type[S], s *S) (first, second string, found bool) {
	type place struct { // one way to reach a value
		path    string
		pointed bool // the last step went through a pointer
	}
	places := map[span]place{} // a span holds a pointer, so its memory is not reused
	var walk func(*deep.Shape, reflect.Value, place)
	walk = func(sh *deep.Shape, v reflect.Value, at place) {
		if found || sh.Type.Size() == 0 || sh.Type == reflect.TypeFor[time.Location]() {
			return
		}
		here := span{v.Addr().UnsafePointer(), sh, 1}
		if other, seen := places[here]; seen {
			if other.pointed || at.pointed {
				first, second, found = other.path, at.path, true
			}
			return
		}
		places[here] = at
		for part := range sh.Parts(v) {
			if !part.Effect {
				walk(part.Shape, part.Value, place{at.path + part.Step(), v.Kind() == reflect.Pointer})
			}
		}
	}
	walk(t.Root, reflect.ValueOf(s).Elem(), place{})
	tidy := func(path string) string { return cmp.Or(strings.TrimPrefix(path, "."), "state") }
	return tidy(first), tidy(second), found
}
