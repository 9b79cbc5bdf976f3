package snapshot

import (
	"bytes"
	"reflect"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/values/deep"
)

// Writes is the set of fields in which an action has been seen to write through a
// pointer, even if only to put an equal value in place of the old.
type Writes map[string]bool

// WatchWrites returns a function that adds to writes what has been written since.
// It passes over pointers to what may hold a map.
func (st *State[S]) WatchWrites(writes Writes) func() {
	before := map[string]backup{}
	st.eachPointer(func(field string, sh *deep.Shape, ref reflect.Value) bool {
		if sh.Maps || sh.Interfaces {
			return true
		}
		before[field] = append(before[field], backUp(sh, ref)...)
		return false
	})
	return func() {
		for field, saved := range before {
			writes[field] = writes[field] || slices.ContainsFunc(saved, savedSpan.changed)
		}
	}
}

// eachPointer calls visit for each pointer in st, and goes below it if visit returns true.
func (st *State[S]) eachPointer(visit func(field string, sh *deep.Shape, ref reflect.Value) bool) {
	if !st.typ.HasPointers() {
		return
	}
	eachField(st.typ.Root, st.value(), "", func(field string, sh *deep.Shape, v reflect.Value) {
		walkRefs(sh, v, func(sh *deep.Shape, ref reflect.Value) bool {
			return ref.Kind() != reflect.Pointer || visit(field, sh, ref)
		})
	})
}

// A backup is some memory as it once was.
type backup []savedSpan

type savedSpan struct {
	span
	bytes  []byte
	values reflect.Value
}

func (s savedSpan) changed() bool { return !bytes.Equal(s.bytes, s.memory()) }

// backUp saves all that can be reached from ref, which holds no map.
func backUp(sh *deep.Shape, ref reflect.Value) (b backup) {
	walkRefs(sh, ref, func(sh *deep.Shape, ref reflect.Value) bool {
		if s, hasMemory := spanOf(sh, ref); hasMemory {
			values := s.values()
			b = append(b, savedSpan{s, bytes.Clone(s.memory()), reflect.AppendSlice(reflect.Zero(values.Type()), values)})
		}
		return true
	})
	return b
}

// restore puts back what has changed, and reports whether anything has.
func (b backup) restore() (changed bool) {
	for _, s := range b {
		if s.changed() {
			reflect.Copy(s.span.values(), s.values)
			changed = true
		}
	}
	return changed
}
