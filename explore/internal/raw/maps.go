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

// An entryRoom holds one entry of a map while it is read or written. Maps nest,
// so a heap keeps a stack of them for each type.
type entryRoom struct {
	key, elem variable
	iterator  reflect.MapIter
}

func (h *heap) takeRoom(t *target) *entryRoom {
	spare := h.rooms[t.number]
	if len(spare) == 0 {
		return &entryRoom{key: newVariable(t.key.typ), elem: newVariable(t.elem.typ)}
	}
	h.rooms[t.number] = spare[:len(spare)-1]
	return spare[len(spare)-1]
}

func (h *heap) returnRoom(t *target, room *entryRoom) {
	h.rooms[t.number] = append(h.rooms[t.number], room)
}

// mapAt returns the map that the variable at p holds now.
func (h *heap) mapAt(t *target, p unsafe.Pointer) reflect.Value {
	holder := &h.maps[t.number].holder
	if holder.at == nil {
		*holder = newVariable(t.typ)
	}
	*(*unsafe.Pointer)(holder.at) = *(*unsafe.Pointer)(p)
	return reflect.ValueOf(holder.value.Interface())
}

// emptyMap sets the map variable at p to an empty map, and returns that.
func (h *heap) emptyMap(t *target, p unsafe.Pointer) reflect.Value {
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
func (h *heap) eachEntry(t *target, m reflect.Value, visit func(key, elem variable)) {
	left := m.Len()
	if left == 0 {
		return
	}
	room := h.takeRoom(t)
	for room.iterator.Reset(m); left > 0 && room.iterator.Next(); left-- {
		room.key.value.SetIterKey(&room.iterator)
		room.elem.value.SetIterValue(&room.iterator)
		visit(room.key, room.elem)
	}
	h.returnRoom(t, room)
}

func (h *heap) cloneMap(t *target, dst, src unsafe.Pointer) {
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

func (h *heap) fillShuffled(t *target, m, from reflect.Value) {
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
func (h *heap) readMap(text string, n int, t *target, p unsafe.Pointer) string {
	m, room := h.emptyMap(t, p), h.takeRoom(t)
	for range n {
		text = h.read(text, t.key, room.key.at)
		text = h.read(text, t.elem, room.elem.at)
		m.SetMapIndex(room.key.value, room.elem.value)
	}
	h.returnRoom(t, room)
	return text
}

// identicalMaps is [heap.identical] for two map variables. Only empty maps are
// quicker to compare than to write out.
func (h *heap) identicalMaps(t *target, a, b unsafe.Pointer) bool {
	return h.mapAt(t, a).Len() == 0 && h.mapAt(t, b).Len() == 0
}
