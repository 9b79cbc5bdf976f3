package raw

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/latebrake-tools/modelcheck/internal/values/collection"
)

// An iface is an interface variable as Go lays it out.
type iface struct{ typ, data unsafe.Pointer }

// A variant is a type that one interface type has been seen to hold.
type variant struct {
	*layout
	word   unsafe.Pointer // iface.typ
	direct bool           // the value is iface.data itself
	// names are how it is written in a key and in a dictionary.
	names [2]string
}

// A variantCache is one worker's way to the variants of an interface type.
type variantCache struct {
	byWord map[unsafe.Pointer]*variant
	byName map[string]*variant
}

// variantAt returns the variant of the interface at p, which is not nil.
func (h *arena) variantAt(t *refType, p unsafe.Pointer) *variant {
	word := (*iface)(p).typ
	v := h.variants[t.number].byWord[word]
	if v == nil {
		v = h.catalog.variantOf(t, reflect.TypeOf(collection.Held(p, t.typ.NumMethod() > 0)), word)
		h.learn(t, v)
		h.variants[t.number].byWord[word] = v
	}
	return v
}

func (h *arena) variantNamed(t *refType, name string) *variant {
	v := h.variants[t.number].byName[name]
	if v == nil {
		h.catalog.mu.Lock()
		v = t.variants[name]
		h.catalog.mu.Unlock()
		h.learn(t, v)
	}
	return v
}

// learn prepares h for the layouts that v has brought.
func (h *arena) learn(t *refType, v *variant) {
	h.fitCatalog()
	cache := &h.variants[t.number]
	if cache.byWord == nil {
		*cache = variantCache{map[unsafe.Pointer]*variant{}, map[string]*variant{}}
	}
	cache.byName[v.names[0]], cache.byName[v.names[1]] = v, v
}

func (c *catalog) variantOf(t *refType, held reflect.Type, word unsafe.Pointer) *variant {
	if err := c.admit(held); err != nil {
		panic(Unstorable(fmt.Sprintf("an interface in the state holds a %v, but %v", held, err)))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	name := "n" + collection.TypeName(held)
	if t.variants[name] == nil {
		zero := reflect.Zero(held).Interface()
		v := &variant{layout: c.layoutOf(held), word: word, direct: (*iface)(unsafe.Pointer(&zero)).data == nil}
		v.names = [2]string{name, string(binary.AppendUvarint([]byte{'#'}, uint64(len(t.variants))))}
		t.variants[v.names[0]], t.variants[v.names[1]] = v, v
	}
	return t.variants[name]
}

// value returns where the interface at p keeps what it holds.
func (v *variant) value(p unsafe.Pointer) unsafe.Pointer {
	if v.direct {
		return unsafe.Pointer(&(*iface)(p).data)
	}
	return (*iface)(p).data
}

// box makes the interface at p hold a zero v of its own, and returns where that is. Go takes a box to be
// immutable, and may keep it in a collection. So it does not come from the arena.
func (v *variant) box(p unsafe.Pointer) unsafe.Pointer {
	*(*iface)(p) = iface{typ: v.word}
	if !v.direct {
		(*iface)(p).data = reflect.New(v.typ).UnsafePointer()
	}
	return v.value(p)
}

func (h *arena) cloneInterface(t *refType, dst, src unsafe.Pointer) {
	from := *(*iface)(src) // first, since dst may be src
	if *(*iface)(dst) = from; from.typ == nil {
		return
	}
	if v := h.variantAt(t, src); !v.shallow {
		h.clone(v.layout, v.box(dst), v.value(unsafe.Pointer(&from)))
	}
}

func (h *arena) identicalInterface(t *refType, a, b unsafe.Pointer) bool {
	if x, y := *(*iface)(a), *(*iface)(b); x.typ != y.typ || x.typ == nil || x.data == y.data {
		return x == y
	}
	v := h.variantAt(t, a)
	return h.identical(v.layout, v.value(a), v.value(b))
}

func (h *arena) writeInterface(buf []byte, t *refType, p unsafe.Pointer, form form) []byte {
	if (*iface)(p).typ == nil {
		return append(buf, noItems...)
	}
	v := h.variantAt(t, p)
	if form&inMapKey != 0 && v.editable {
		panic(Unstorable(fmt.Sprintf("a map in the state has a %v as a key, which has no lasting identity; use a plain value", v.typ)))
	}
	name := v.names[form&numbered]
	buf = append(binary.AppendUvarint(buf, uint64(len(name))), name...)
	return h.write(buf, v.layout, v.value(p), form)
}

// readInterface sets the interface at p from a name of n bytes at the start of text, and what follows it.
func (h *arena) readInterface(text string, n int, t *refType, p unsafe.Pointer, form form) string {
	if n == 0 {
		*(*iface)(p) = iface{}
		return text
	}
	v := h.variantNamed(t, text[:n])
	return h.read(text[n:], v.layout, v.box(p), form)
}
