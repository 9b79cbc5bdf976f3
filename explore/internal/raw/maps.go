package raw

import (
	"math/rand/v2"
	"reflect"
	"unsafe"
)

// A mapPool holds the maps of one type, handed out from the front.
type mapPool struct {
	all  []reflect.Value
	used int
	// holder turns a map into a reflect.Value, which reflect.NewAt is slow to do.
	holder variable
	spare  []*entryBuffer
}

// A variable is a place for one key or element, as memory and for reflect.
type variable struct {
	at    unsafe.Pointer
	value reflect.Value
}

func newVariable(t reflect.Type) variable {
	pointer := reflect.New(t)
	return variable{pointer.UnsafePointer(), pointer.Elem()}
}

// An entryBuffer holds one entry of a map while it is read or written. Maps nest,
// so a pool keeps a stack of them.
type entryBuffer struct {
	key, elem variable
	iterator  reflect.MapIter
}

func (h *arena) takeEntryBuffer(t *refType) *entryBuffer {
	spare := h.maps[t.number].spare
	if len(spare) == 0 {
		return &entryBuffer{key: newVariable(t.key.typ), elem: newVariable(t.elem.typ)}
	}
	h.maps[t.number].spare = spare[:len(spare)-1]
	return spare[len(spare)-1]
}

func (h *arena) returnEntryBuffer(t *refType, entry *entryBuffer) {
	h.maps[t.number].spare = append(h.maps[t.number].spare, entry)
}

// mapAt returns the map that the variable at p holds now.
func (h *arena) mapAt(t *refType, p unsafe.Pointer) reflect.Value {
	holder := &h.maps[t.number].holder
	if holder.at == nil {
		*holder = newVariable(t.typ)
	}
	*(*unsafe.Pointer)(holder.at) = *(*unsafe.Pointer)(p)
	return reflect.ValueOf(holder.value.Interface())
}

// emptyMap sets the map variable at p to an empty map, and returns that.
func (h *arena) emptyMap(t *refType, p unsafe.Pointer) reflect.Value {
	pool := &h.maps[t.number]
	var m reflect.Value
	if pool.used < len(pool.all) {
		m = pool.all[pool.used]
		m.Clear()
	} else {
		m = reflect.MakeMap(t.typ)
	}
	if pool.used == len(pool.all) && pool.used < maxMaps {
		pool.all = append(pool.all, m)
	}
	pool.used++
	*(*unsafe.Pointer)(p) = m.UnsafePointer()
	return m
}

// eachEntry visits the entries of m, in any order. visit may
// edit the copies that it is given.
func (h *arena) eachEntry(t *refType, m reflect.Value, visit func(key, elem variable)) {
	left := m.Len()
	if left == 0 {
		return
	}
	entry := h.takeEntryBuffer(t)
	for entry.iterator.Reset(m); left > 0 && entry.iterator.Next(); left-- {
		entry.key.value.SetIterKey(&entry.iterator)
		entry.elem.value.SetIterValue(&entry.iterator)
		visit(entry.key, entry.elem)
	}
	h.returnEntryBuffer(t, entry)
}

func (h *arena) cloneMap(t *refType, dst, src unsafe.Pointer) {
	from := h.mapAt(t, src) // first, since dst may be src
	m := h.emptyMap(t, dst)
	if h.shuffles && from.Len() > 1 {
		h.fillShuffled(t, m, from)
		return
	}
	h.eachEntry(t, from, func(key, elem variable) {
		h.cloneRefs(t.elem, elem.at, elem.at)
		m.SetMapIndex(key.value, elem.value)
	})
}

func (h *arena) fillShuffled(t *refType, m, from reflect.Value) {
	keys, elems, n := h.alloc(t.key, from.Len()), h.alloc(t.elem, from.Len()), 0
	h.eachEntry(t, from, func(key, elem variable) {
		h.clone(t.key, item(keys, t.key, n), key.at)
		h.clone(t.elem, item(elems, t.elem, n), elem.at)
		n++
	})
	for _, i := range rand.Perm(n) {
		m.SetMapIndex(reflect.NewAt(t.key.typ, item(keys, t.key, i)).Elem(), reflect.NewAt(t.elem.typ, item(elems, t.elem, i)).Elem())
	}
}

// readMap sets the map variable at p from n entries at the start of text, and
// returns the rest.
func (h *arena) readMap(text string, n int, t *refType, p unsafe.Pointer, form form) string {
	m, entry := h.emptyMap(t, p), h.takeEntryBuffer(t)
	for range n {
		text = h.read(text, t.key, entry.key.at, form)
		text = h.read(text, t.elem, entry.elem.at, form)
		m.SetMapIndex(entry.key.value, entry.elem.value)
	}
	h.returnEntryBuffer(t, entry)
	return text
}
