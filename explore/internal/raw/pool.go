package raw

import (
	"reflect"
	"unsafe"
)

// Beyond these sizes a pool leaves what it hands out to the collector, so that
// one which is never reset does not keep it all.
const (
	maxBlock = 4 << 20 // bytes
	maxMaps  = 1 << 15
)

// A heap makes, copies and compares the values that states refer to. It recycles
// their memory at each reset, so that a step allocates nothing.
type heap struct {
	blocks  []block   // by form
	maps    []mapPool // by target
	depth   int
	entries []span // a stack of the map entries being sorted
	sorted  []byte
}

// A block is an array of one type, handed out from the front.
type block struct {
	base       unsafe.Pointer
	used, size int
}

type mapPool struct {
	all  []pooledMap
	used int
}

type pooledMap struct{ m, group unsafe.Pointer }

type sliceHeader struct {
	data     unsafe.Pointer
	len, cap int
}

func (h *heap) reset() {
	for i := range h.blocks {
		h.blocks[i].used = 0
	}
	for i := range h.maps {
		h.maps[i].used = 0
	}
}

// alloc returns room for n values of any content. n is positive.
func (h *heap) alloc(f *form, n int) unsafe.Pointer {
	b := &h.blocks[f.number]
	if b.used+n > b.size {
		b.size = max(n, min(2*b.size+16, maxBlock/int(f.size+1)))
		b.base, b.used = reflect.MakeSlice(reflect.SliceOf(f.typ), b.size, b.size).UnsafePointer(), 0
	}
	b.used += n
	return item(b.base, f, b.used-n)
}

func item(base unsafe.Pointer, f *form, i int) unsafe.Pointer {
	return unsafe.Add(base, uintptr(i)*f.size)
}

// takeMap returns a map of any content.
func (h *heap) takeMap(t *target) pooledMap {
	pool := &h.maps[t.number]
	if pool.used == len(pool.all) {
		fresh := pooledMap{m: reflect.MakeMap(t.typ).UnsafePointer()}
		if t.group != nil {
			fresh.group = reflect.New(t.group.typ).UnsafePointer()
		}
		if pool.used == maxMaps {
			return fresh
		}
		pool.all = append(pool.all, fresh)
	}
	pool.used++
	return pool.all[pool.used-1]
}

// emptyMap sets the map variable at p to an empty map, and returns that.
func (h *heap) emptyMap(t *target, p unsafe.Pointer) reflect.Value {
	pooled := h.takeMap(t)
	*(*unsafe.Pointer)(p) = pooled.m
	m := reflect.NewAt(t.typ, p).Elem()
	if t.group != nil {
		t.group.empty(pooled)
	} else {
		m.Clear()
	}
	return m
}

func put(m reflect.Value, t *target, key, elem unsafe.Pointer) {
	m.SetMapIndex(reflect.NewAt(t.key.typ, key).Elem(), reflect.NewAt(t.elem.typ, elem).Elem())
}

// eachEntry visits the entries of the map variable at p, in any order.
func (h *heap) eachEntry(t *target, p unsafe.Pointer, visit func(key, elem unsafe.Pointer)) {
	if slots, full, ok := t.group.open(p); ok {
		for ; full != 0; full &= full - 1 {
			visit(t.group.entry(slots, full))
		}
		return
	}
	key, elem := h.alloc(t.key, 1), h.alloc(t.elem, 1)
	keyValue, elemValue := reflect.NewAt(t.key.typ, key).Elem(), reflect.NewAt(t.elem.typ, elem).Elem()
	var it reflect.MapIter
	for it.Reset(reflect.NewAt(t.typ, p).Elem()); it.Next(); {
		keyValue.SetIterKey(&it)
		elemValue.SetIterValue(&it)
		visit(key, elem)
	}
}
