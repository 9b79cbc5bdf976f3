// Package memo has tables that a search's workers share. Reading one takes no lock.
package memo

import (
	"sync"
	"sync/atomic"
)

// A Table remembers the values of a function. The zero Table is empty.
type Table[K comparable, V any] struct {
	slots atomic.Pointer[[]atomic.Pointer[entry[K, V]]] // open addressing, at most half full
	mu    sync.Mutex
	n     int
}

type entry[K comparable, V any] struct {
	hash  uint64
	key   K
	value V
}

// maxEntries is the most that a Table takes. Further values are worked out each time.
const maxEntries = 1 << 20

// Mix adds a word to a hash.
func Mix(hash, word uint64) uint64 {
	hash = (hash ^ word) * 0x9e3779b97f4a7c15
	return hash ^ hash>>32
}

// Find returns the value of a key, which must not be edited, or nil. Equal keys must have equal hashes.
func (t *Table[K, V]) Find(hash uint64, key *K) *V {
	if slots := t.slots.Load(); slots != nil {
		for i := hash; ; i++ {
			if e := (*slots)[i&uint64(len(*slots)-1)].Load(); e == nil {
				break
			} else if e.hash == hash && e.key == *key {
				return &e.value
			}
		}
	}
	return nil
}

// Add remembers a value that Find lacked, and returns it.
func (t *Table[K, V]) Add(hash uint64, key K, value V) *V {
	t.mu.Lock()
	defer t.mu.Unlock()
	if known := t.Find(hash, &key); known != nil {
		return known
	}
	added := &entry[K, V]{hash, key, value}
	if t.n == maxEntries {
		return &added.value
	}
	slots := t.slots.Load()
	if t.n++; slots == nil || 2*t.n > len(*slots) {
		old := slots
		slots = new(make([]atomic.Pointer[entry[K, V]], max(64, 4*(t.n-1))))
		for i := 0; old != nil && i < len(*old); i++ {
			if e := (*old)[i].Load(); e != nil {
				place(*slots, e)
			}
		}
	}
	place(*slots, added)
	t.slots.Store(slots)
	return &added.value
}

func place[K comparable, V any](slots []atomic.Pointer[entry[K, V]], e *entry[K, V]) {
	for i := e.hash; !slots[i&uint64(len(slots)-1)].CompareAndSwap(nil, e); i++ {
	}
}

// Numbers gives distinct values the numbers from 1 on, in the order in which they come. With
// several workers that order differs from run to run. The zero Numbers is empty.
type Numbers[V any] struct {
	values atomic.Pointer[[]V]
	mu     sync.Mutex
	byKey  map[string]uint32
}

// Of returns the number of the value that a key stands for. It calls value if the key is new.
func (n *Numbers[V]) Of(key []byte, value func() V) uint32 {
	n.mu.Lock()
	defer n.mu.Unlock()
	if number, known := n.byKey[string(key)]; known {
		return number
	}
	if n.byKey == nil {
		n.byKey = map[string]uint32{}
		n.values.Store(new(make([]V, 1)))
	}
	n.values.Store(new(append(*n.values.Load(), value())))
	n.byKey[string(key)] = uint32(len(n.byKey) + 1)
	return uint32(len(n.byKey))
}

// At returns the value that has a number. It must not be edited.
func (n *Numbers[V]) At(number uint32) *V { return &(*n.values.Load())[number] }
