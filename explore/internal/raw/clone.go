package raw

import (
	"reflect"
	"unsafe"
)

// maxNesting is far beyond any real state, and well within a goroutine's stack.
const maxNesting = 50_000

// Unstorable is what a Codec panics with when it meets a state that is no value.
type Unstorable string

// TooDeep is the panic for a cyclic state.
const TooDeep Unstorable = "the state is cyclic, or nested too deeply"

func (h *arena) descend() {
	h.depth++
	if h.depth > maxNesting {
		h.depth, h.entries = 0, h.entries[:0]
		panic(TooDeep)
	}
}

// clone makes dst a deep copy of src, in the normal form of package deep: maps
// are never nil, empty slices are nil, and no slice has spare capacity.
func (h *arena) clone(f *layout, dst, src unsafe.Pointer) {
	if len(f.refs) == 0 {
		copy(bytesAt(dst, f.size), bytesAt(src, f.size))
		return
	}
	move := func(at span) { copy(at.bytes(dst), at.bytes(src)) }
	f.stored.each(move)
	f.effects.each(move)
	h.cloneRefs(f, dst, src)
}

func (h *arena) cloneRefs(f *layout, dst, src unsafe.Pointer) {
	for _, r := range f.refs {
		dst, src := unsafe.Add(dst, r.offset), unsafe.Add(src, r.offset)
		if r.kind == reflect.String {
			*(*string)(dst) = *(*string)(src)
			continue
		}
		h.descend()
		switch r.kind {
		case reflect.Slice:
			from := (*sliceHeader)(src)
			*(*sliceHeader)(dst) = sliceHeader{h.cloneItems(r.elem, from.data, from.len), from.len, from.len}
		case reflect.Pointer:
			from := *(*unsafe.Pointer)(src)
			*(*unsafe.Pointer)(dst) = h.cloneItems(r.elem, from, count(from))
		case reflect.Map:
			h.cloneMap(r.refType, dst, src)
		case reflect.Interface:
			h.cloneInterface(r.refType, dst, src)
		}
		h.depth--
	}
}

// count returns the number of values that a pointer points to.
func count(p unsafe.Pointer) int {
	if p == nil {
		return 0
	}
	return 1
}

func (h *arena) cloneItems(f *layout, src unsafe.Pointer, n int) unsafe.Pointer {
	if n == 0 {
		return nil
	}
	dst := h.alloc(f, n)
	if len(f.refs) == 0 {
		copy(bytesAt(dst, uintptr(n)*f.size), bytesAt(src, uintptr(n)*f.size))
		return dst
	}
	for i := range n {
		h.clone(f, item(dst, f, i), item(src, f, i))
	}
	return dst
}

// identical is a quick test for a value and an unedited clone of it. If it is
// true the two are equal, effects included; if it is false they still may be.
func (h *arena) identical(f *layout, a, b unsafe.Pointer) bool {
	same := true
	compare := func(at span) { same = same && string(at.bytes(a)) == string(at.bytes(b)) }
	f.stored.each(compare)
	f.effects.each(compare)
	for _, r := range f.refs {
		same = same && h.identicalRef(r.refType, unsafe.Add(a, r.offset), unsafe.Add(b, r.offset))
	}
	return same
}

func (h *arena) identicalRef(t *refType, a, b unsafe.Pointer) (same bool) {
	if t.kind == reflect.String {
		return *(*string)(a) == *(*string)(b)
	}
	h.descend()
	switch t.kind {
	case reflect.Interface:
		same = h.identicalInterface(t, a, b)
	case reflect.Map:
		// Only empty maps are quicker to compare than to write out.
		same = h.mapAt(t, a).Len() == 0 && h.mapAt(t, b).Len() == 0
	default:
		x, n := items(t, a)
		y, m := items(t, b)
		same = n == m && h.identicalItems(t.elem, x, y, n)
	}
	h.depth--
	return same
}

// items returns what the slice or pointer variable at p refers to.
func items(t *refType, p unsafe.Pointer) (unsafe.Pointer, int) {
	if t.kind == reflect.Slice {
		return (*sliceHeader)(p).data, (*sliceHeader)(p).len
	}
	return *(*unsafe.Pointer)(p), count(*(*unsafe.Pointer)(p))
}

func (h *arena) identicalItems(f *layout, a, b unsafe.Pointer, n int) bool {
	if len(f.refs) == 0 {
		return string(bytesAt(a, uintptr(n)*f.size)) == string(bytesAt(b, uintptr(n)*f.size))
	}
	for i := range n {
		if !h.identical(f, item(a, f, i), item(b, f, i)) {
			return false
		}
	}
	return true
}
