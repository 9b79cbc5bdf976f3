package raw

import (
	"bytes"
	"encoding/binary"
	"math"
	"reflect"
	"slices"
	"unsafe"
)

// A form says how a value is written. The zero form is that of a key.
type form uint8

const (
	// numbered has numbers, which depend on timing, for the elements of collections and the types in interfaces.
	numbered form = 1 << iota
	withEffects
	inMapKey
)

// write appends bytes that are the same for two values exactly if the values
// are equal.
func (h *arena) write(buf []byte, f *layout, p unsafe.Pointer, form form) []byte {
	buf = f.stored.write(buf, p)
	if form&withEffects != 0 {
		buf = f.effects.write(buf, p)
	}
	for _, r := range f.refs {
		if form&withEffects != 0 || !r.effect {
			buf = h.writeRef(buf, r.refType, unsafe.Add(p, r.offset), form)
		}
	}
	return buf
}

func (s *scalars) write(buf []byte, p unsafe.Pointer) []byte {
	for _, at := range s.exact {
		buf = append(buf, at.bytes(p)...)
	}
	for _, at := range s.floats {
		var held [1]float64
		dup := span{size: at.size}
		copy(dup.bytes(unsafe.Pointer(&held)), at.bytes(p))
		dup.unifyNaN(unsafe.Pointer(&held))
		buf = append(buf, dup.bytes(unsafe.Pointer(&held))...)
	}
	return buf
}

// unifyNaN gives a float that is a NaN the same bits as every other.
func (s span) unifyNaN(base unsafe.Pointer) {
	if s.size == 4 {
		if x := (*float32)(unsafe.Add(base, s.offset)); math.IsNaN(float64(*x)) {
			*x = float32(math.NaN())
		}
	} else if x := (*float64)(unsafe.Add(base, s.offset)); math.IsNaN(*x) {
		*x = math.NaN()
	}
}

func (h *arena) writeRef(buf []byte, t *refType, p unsafe.Pointer, form form) []byte {
	if t.roster != nil {
		return h.writeList(buf, t, p, form)
	} else if t.kind == reflect.String {
		s := *(*string)(p)
		return append(binary.AppendUvarint(buf, uint64(len(s))), s...)
	}
	h.descend()
	switch t.kind {
	case reflect.Interface:
		buf = h.writeInterface(buf, t, p, form)
	case reflect.Map:
		buf = h.writeMap(buf, t, p, form)
	default:
		data, n := items(t, p)
		buf = binary.AppendUvarint(buf, uint64(n))
		if t.elem.dense {
			buf = append(buf, bytesAt(data, uintptr(n)*t.elem.size)...)
		} else {
			for i := range n {
				buf = h.write(buf, t.elem, item(data, t.elem, i), form)
			}
		}
	}
	h.depth--
	return buf
}

// writeMap writes the entries in the order of their own bytes.
func (h *arena) writeMap(buf []byte, t *refType, p unsafe.Pointer, form form) []byte {
	start, below := len(buf), len(h.entries)
	h.eachEntry(t, h.mapAt(t, p), func(key, elem variable) {
		from := len(buf)
		buf = h.write(h.write(buf, t.key, key.at, form|inMapKey), t.elem, elem.at, form)
		h.entries = append(h.entries, span{uintptr(from - start), uintptr(len(buf) - from)})
	})
	entries := h.entries[below:]
	h.entries, h.sorted = h.entries[:below], append(h.sorted[:0], buf[start:]...)
	text := func(e span) []byte { return h.sorted[e.offset:][:e.size] }
	slices.SortFunc(entries, func(a, b span) int { return bytes.Compare(text(a), text(b)) })
	buf = binary.AppendUvarint(buf[:start], uint64(len(entries)))
	for _, e := range entries {
		buf = append(buf, text(e)...)
	}
	return buf
}

// read sets the value at p from what write made of one without its effects, and
// returns the rest of text. Strings in the value share text's memory.
func (h *arena) read(text string, f *layout, p unsafe.Pointer, form form) string {
	f.stored.each(func(at span) { text = text[copy(at.bytes(p), text):] })
	f.effects.each(func(at span) { clear(at.bytes(p)) })
	for _, r := range f.refs {
		if r.effect {
			h.readRef(noItems, r.refType, unsafe.Add(p, r.offset), form)
		} else {
			text = h.readRef(text, r.refType, unsafe.Add(p, r.offset), form)
		}
	}
	return text
}

// noItems is how anything empty is written.
const noItems = "\x00"

func (h *arena) readRef(text string, t *refType, p unsafe.Pointer, form form) string {
	n, text := readLength(text)
	switch t.kind {
	case reflect.Interface:
		return h.readInterface(text, n, t, p, form)
	case reflect.String:
		if t.roster != nil {
			return h.readList(text, n, t, p, form)
		}
		*(*string)(p) = text[:n]
		return text[n:]
	case reflect.Map:
		return h.readMap(text, n, t, p, form)
	}
	var data unsafe.Pointer
	if n > 0 {
		data = h.alloc(t.elem, n)
	}
	if t.kind == reflect.Slice {
		*(*sliceHeader)(p) = sliceHeader{data, n, n}
	} else {
		*(*unsafe.Pointer)(p) = data
	}
	if t.elem.dense {
		return text[copy(bytesAt(data, uintptr(n)*t.elem.size), text):]
	}
	for i := range n {
		text = h.read(text, t.elem, item(data, t.elem, i), form)
	}
	return text
}

func readLength(text string) (n int, rest string) {
	if text[0] < 0x80 {
		return int(text[0]), text[1:]
	}
	length, size := binary.Uvarint(unsafe.Slice(unsafe.StringData(text), len(text)))
	return int(length), text[size:]
}
