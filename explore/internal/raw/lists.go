package raw

import (
	"encoding/binary"
	"sync"
	"unsafe"

	"github.com/latebrake-tools/modelcheck/internal/values/collection"
)

// A roster numbers the elements of one type of collection, and keeps them alive for as long
// as the search may need them. The numbers depend on timing, as a [dictionary]'s do.
type roster struct {
	collection.Type
	withKey func(key string) *collection.Element

	mu      sync.Mutex
	numbers map[*collection.Element]uint32
	all     []*collection.Element // only ever appended to
}

// A rosterCache is one worker's way to a roster, and takes no lock for what it has seen lately.
type rosterCache struct {
	all     []*collection.Element
	recent  []enrolled // direct-mapped, by address
	ranking *ranking
}

type enrolled struct {
	element *collection.Element
	number  uint32
}

func (c *rosterCache) slot(e *collection.Element) *enrolled {
	return &c.recent[uint64(uintptr(unsafe.Pointer(e)))*0x9e3779b97f4a7c15>>40&uint64(len(c.recent)-1)]
}

func (h *arena) rosterCache(t *refType) *rosterCache {
	c := &h.rosters[t.number]
	if c.recent == nil {
		c.recent = make([]enrolled, firstCache)
	}
	return c
}

// enrol gives e a number if it has none, and caches that.
func (h *arena) enrol(t *refType, e *collection.Element) uint32 {
	r, c := t.roster, &h.rosters[t.number]
	r.mu.Lock()
	defer r.mu.Unlock()
	number, known := r.numbers[e]
	if !known {
		number = uint32(len(r.all))
		r.numbers[e], r.all = number, append(r.all, e)
		h.catalog.bytes.Add(r.Bytes(e))
	}
	if n := len(c.recent); n < 16*len(r.all) && n < 4*lastCache {
		c.recent = make([]enrolled, 4*n)
	}
	*c.slot(e) = enrolled{e, number}
	return number
}

func (h *arena) writeList(buf []byte, t *refType, p unsafe.Pointer, form form) []byte {
	elements, c := collection.Elements(*(*string)(p)), h.rosterCache(t)
	buf = binary.AppendUvarint(buf, uint64(len(elements)))
	for _, e := range elements {
		known := *c.slot(e)
		if known.element != e {
			known.number = h.enrol(t, e)
		}
		if form&numbered != 0 {
			buf = binary.AppendUvarint(buf, uint64(known.number))
		} else {
			buf = append(binary.AppendUvarint(buf, uint64(len(e.Key))), e.Key...)
		}
	}
	return buf
}

// readList sets the collection at p from n elements at the start of text, and returns the rest. The
// model may keep a collection, in another for example, so its array does not come from the arena.
func (h *arena) readList(text string, n int, t *refType, p unsafe.Pointer, form form) string {
	elements, r, c := make([]*collection.Element, n), t.roster, &h.rosters[t.number]
	for i := range elements {
		var number int
		if number, text = readLength(text); form&numbered == 0 {
			elements[i], text = r.withKey(text[:number]), text[number:]
			continue
		}
		if number >= len(c.all) {
			r.mu.Lock()
			c.all = r.all
			r.mu.Unlock()
		}
		elements[i] = c.all[number]
	}
	*(*string)(p) = collection.Of(elements)
	return text
}
