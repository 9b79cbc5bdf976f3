package raw

import (
	"reflect"
	"unsafe"
)

// Beyond these sizes an arena leaves what it hands out to the collector, so that
// one which is never reset does not keep it all.
const (
	maxBlock = 4 << 20 // bytes
	maxMaps  = 1 << 15
)

// An arena makes, copies and compares the values that states refer to. It recycles
// their memory at each reset, so that a step allocates nothing.
type arena struct {
	catalog  *catalog
	rosters  []rosterCache  // by refType
	variants []variantCache // by refType
	blocks   []block        // by layout
	maps     []mapPool      // by refType
	depth    int
	entries  []span // a stack of the map entries being sorted
	sorted   []byte
	shuffles bool // clone fills maps in a random order
}

// A block is an array of one type, handed out from the front.
type block struct {
	base       unsafe.Pointer
	used, size int
}

type sliceHeader struct {
	data     unsafe.Pointer
	len, cap int
}

// fitCatalog makes room for each layout and refType that there is by now.
func (h *arena) fitCatalog() {
	c := h.catalog
	c.mu.Lock()
	defer c.mu.Unlock()
	h.blocks, h.maps = lengthened(h.blocks, len(c.layouts)), lengthened(h.maps, len(c.refTypes))
	h.rosters, h.variants = lengthened(h.rosters, len(c.refTypes)), lengthened(h.variants, len(c.refTypes))
}

func lengthened[T any](items []T, n int) []T { return append(items, make([]T, n-len(items))...) }

func (h *arena) reset() {
	for i := range h.blocks {
		h.blocks[i].used = 0
	}
	for i := range h.maps {
		h.maps[i].used = 0
	}
}

// alloc returns room for n values of any content. n is positive.
func (h *arena) alloc(f *layout, n int) unsafe.Pointer {
	b := &h.blocks[f.number]
	if b.used+n > b.size {
		b.size = max(n, min(2*b.size+16, maxBlock/int(f.size+1)))
		b.base, b.used = reflect.MakeSlice(reflect.SliceOf(f.typ), b.size, b.size).UnsafePointer(), 0
	}
	b.used += n
	return item(b.base, f, b.used-n)
}

func item(base unsafe.Pointer, f *layout, i int) unsafe.Pointer {
	return unsafe.Add(base, uintptr(i)*f.size)
}
