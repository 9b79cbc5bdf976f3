package raw

import (
	"encoding/binary"
	"math/bits"
	"reflect"
	"unsafe"
)

// A group is the one block of eight slots in which the runtime keeps a small
// map. Copying and comparing it directly is some twenty times faster than going
// through reflect, which serves for larger maps and wherever knownMaps is false.
type group struct {
	typ                  reflect.Type
	slotSize, elemOffset uintptr
	plain                bool // holds no pointers
}

// mapHeader mirrors the runtime's own.
type mapHeader struct {
	used   uint64
	seed   uintptr
	group  unsafe.Pointer // a directory of tables, if tables is not 0
	tables int
	flags  [4]uint8
	clears uint64
}

const (
	allEmpty  = 0x8080808080808080 // a group's control word
	maxInline = 128                // the runtime boxes larger keys and elements
)

// groupOf returns the group of map type t, or nil if it cannot be used.
func groupOf(t reflect.Type) *group {
	if !knownMaps || t.Key().Size() > maxInline || t.Elem().Size() > maxInline {
		return nil
	}
	slot := reflect.StructOf([]reflect.StructField{{Name: "Key", Type: t.Key()}, {Name: "Elem", Type: t.Elem()}})
	g := &group{slotSize: slot.Size(), elemOffset: slot.Field(1).Offset, plain: pointerFree(slot)}
	g.typ = reflect.StructOf([]reflect.StructField{
		{Name: "Control", Type: reflect.TypeFor[uint64]()}, {Name: "Slots", Type: reflect.ArrayOf(8, slot)},
	})
	return g
}

func pointerFree(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Struct:
		for f := range t.Fields() {
			if !pointerFree(f.Type) {
				return false
			}
		}
		return true
	case reflect.Array:
		return pointerFree(t.Elem())
	}
	return t.Kind() <= reflect.Complex128
}

// open returns the group of the map variable at p, and a bit for each full slot.
// It reports false if the map is not small.
func (g *group) open(p unsafe.Pointer) (slots unsafe.Pointer, full uint64, ok bool) {
	switch m := *(**mapHeader)(p); {
	case g == nil:
		return nil, 0, false
	case m == nil || m.used == 0:
		return nil, 0, true
	case m.tables != 0:
		return nil, 0, false
	default:
		return m.group, ^*(*uint64)(m.group) & allEmpty, true
	}
}

// entry returns the slot of the lowest bit in full.
func (g *group) entry(slots unsafe.Pointer, full uint64) (key, elem unsafe.Pointer) {
	key = unsafe.Add(slots, 8+uintptr(bits.TrailingZeros64(full)/8)*g.slotSize)
	return key, unsafe.Add(key, g.elemOffset)
}

// empty makes a pooled map empty and small, whatever was done to it.
func (g *group) empty(pooled pooledMap) {
	m := (*mapHeader)(pooled.m)
	*m = mapHeader{seed: m.seed, group: pooled.group}
	if g.plain {
		clear(bytesAt(pooled.group, 8+8*g.slotSize))
	} else {
		reflect.NewAt(g.typ, pooled.group).Elem().SetZero()
	}
	*(*uint64)(pooled.group) = allEmpty
}

// cloneSmall copies the map variable at src to dst, if it is small and not empty.
func (h *heap) cloneSmall(t *target, dst, src unsafe.Pointer) bool {
	g := t.group
	slots, full, _ := g.open(src)
	if full == 0 {
		return false
	}
	from, pooled := *(**mapHeader)(src), h.takeMap(t)
	if g.plain {
		copy(bytesAt(pooled.group, 8+8*g.slotSize), bytesAt(slots, 8+8*g.slotSize))
	} else {
		h.cloneSlots(t, pooled.group, slots, full)
	}
	*(*mapHeader)(pooled.m) = mapHeader{used: from.used, seed: from.seed, group: pooled.group}
	*(*unsafe.Pointer)(dst) = pooled.m
	return true
}

// keep returns a copy of the map variable at p that no pool will take back, or nil
// unless that is a small map with no pointers in it.
func (g *group) keep(p unsafe.Pointer) *mapHeader {
	if g == nil || !g.plain {
		return nil
	}
	slots, full, _ := g.open(p)
	if full == 0 {
		return nil
	}
	kept := **(**mapHeader)(p)
	kept.group = reflect.New(g.typ).UnsafePointer()
	copy(bytesAt(kept.group, 8+8*g.slotSize), bytesAt(slots, 8+8*g.slotSize))
	return &kept
}

// cloneSlots also zeroes the slots that fall empty: the runtime counts on that
// when a new entry is read and written in one statement, as in m[k]++.
func (h *heap) cloneSlots(t *target, dst, src unsafe.Pointer, full uint64) {
	g := t.group
	for stale := ^*(*uint64)(dst) & allEmpty &^ full; stale != 0; stale &= stale - 1 {
		_, elem := g.entry(dst, stale)
		reflect.NewAt(t.elem.typ, elem).Elem().SetZero()
	}
	*(*uint64)(dst) = *(*uint64)(src)
	for ; full != 0; full &= full - 1 {
		toKey, toElem := g.entry(dst, full)
		key, elem := g.entry(src, full)
		h.clone(t.key, toKey, key)
		h.clone(t.elem, toElem, elem)
	}
}

// writeDense is writeMap for a small map of booleans and integers.
func writeDense(buf []byte, t *target, slots unsafe.Pointer, full uint64) []byte {
	var keys [8]unsafe.Pointer
	n := 0
	for ; full != 0; full, n = full&(full-1), n+1 {
		key, _ := t.group.entry(slots, full)
		i := n
		for ; i > 0 && precedes(key, keys[i-1], t.key.size); i-- {
			keys[i] = keys[i-1]
		}
		keys[i] = key
	}
	buf = append(buf, byte(n))
	for _, key := range keys[:n] {
		buf = appendScalars(appendScalars(buf, key, t.key.size), unsafe.Add(key, t.group.elemOffset), t.elem.size)
	}
	return buf
}

// precedes compares bytes in place, since most keys differ in their first.
func precedes(a, b unsafe.Pointer, size uintptr) bool {
	for i := range size {
		if x, y := *(*byte)(unsafe.Add(a, i)), *(*byte)(unsafe.Add(b, i)); x != y {
			return x < y
		}
	}
	return false
}

// appendScalars spares the commonest sizes a call.
func appendScalars(buf []byte, p unsafe.Pointer, size uintptr) []byte {
	switch size {
	case 1:
		return append(buf, *(*byte)(p))
	case 8:
		return binary.LittleEndian.AppendUint64(buf, binary.LittleEndian.Uint64(bytesAt(p, 8)))
	}
	return append(buf, bytesAt(p, size)...)
}

// identicalSmall reports whether two small maps have the same entries in the
// same slots.
func (h *heap) identicalSmall(t *target, a, b unsafe.Pointer) bool {
	g := t.group
	x, full, okX := g.open(a)
	y, fullY, okY := g.open(b)
	if !okX || !okY || full != fullY {
		return false
	}
	if g.plain && full != 0 {
		return string(bytesAt(x, 8+8*g.slotSize)) == string(bytesAt(y, 8+8*g.slotSize))
	}
	for ; full != 0; full &= full - 1 {
		keyX, elemX := g.entry(x, full)
		keyY, elemY := g.entry(y, full)
		if !h.identical(t.key, keyX, keyY) || !h.identical(t.elem, elemX, elemY) {
			return false
		}
	}
	return true
}
