// Package store is the exact set of visited states, which doubles as the
// search's queue: states are numbered in the order in which they were added.
//
// A state is kept whole, as a key: its image less the bits that have been zero
// in every state so far. Keys lie in one array, a hash table of state numbers
// finds them, and two bits a state record who its parent is.
package store

import (
	"errors"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/latebrake-tools/modelcheck/explore/internal/raw"
)

const (
	// None stands for no state: the parent of an initial state, or a successor
	// that was turned away.
	None = ^uint32(0)
	// Capacity is the most states that a Store can number.
	Capacity = 3 << 30
)

// ErrMemory says that a Store cannot grow within its budget.
var ErrMemory = errors.New("memory limit reached")

// A Store is a numbered set of states. Only one goroutine at a time may call
// Add; any number may call Prepare, Find and Load meanwhile.
type Store struct {
	care []uint64
	fits func(bytes int64) bool

	// mu is held for writing to change the layout or to move the arrays.
	mu      sync.RWMutex
	layout  *layout
	keys    raw.Buffer[uint64]
	table   table
	lineage lineage
	count   int
	bytes   atomic.Int64
}

// New returns an empty store for images in which the bits of care count. Before
// it grows, the store asks fits whether it may take that many bytes in all.
func New(care []uint64, fits func(bytes int64) bool) *Store {
	return &Store{care: care, fits: fits, layout: planLayout(make([]uint64, len(care)))}
}

// Free releases the store's memory.
func (s *Store) Free() {
	s.keys.Free()
	s.table.slots.Free()
	s.lineage.bits.Free()
}

// Len returns the number of states. It must not run at the same time as Add.
func (s *Store) Len() int { return s.count }

// Bytes returns the memory in use.
func (s *Store) Bytes() int64 { return s.bytes.Load() }

// Load writes the images of n states, starting with number first.
func (s *Store) Load(images []uint64, first, n int) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	s.layout.unpack(images, s.keys.Items[first*s.layout.width:], n)
}

// Path returns the states from an initial one to state id, each the first that
// was found to lead to the next.
func (s *Store) Path(id uint32) []uint32 { return s.lineage.path(id) }

// A Batch is a list of states on their way into a Store.
type Batch struct {
	// Parents is set by the caller: for each state, the one that led to it, or
	// None. Over all batches, in the order of Add, it must never decrease.
	Parents []uint32
	// IDs holds each state's number after Add, or None if it was turned away.
	IDs []uint32

	layout  *layout
	keys    []uint64
	pending []uint32 // indexes of the states that have no number yet
	hashes  []uint64 // of the pending states
	needed  []uint64
}

// Prepare fills b from images, one for each of b.Parents.
func (s *Store) Prepare(b *Batch, images []uint64) error {
	n := len(b.Parents)
	b.needed = sized(b.needed, len(s.care))
	for word, care := range s.care {
		var seen uint64
		for i := word; i < len(images); i += len(s.care) {
			seen |= images[i]
		}
		b.needed[word] = seen & care
	}
	s.mu.RLock()
	if !s.layout.holds(b.needed) {
		s.mu.RUnlock()
		if err := s.widen(b.needed); err != nil {
			return err
		}
		s.mu.RLock()
	}
	defer s.mu.RUnlock()
	l := s.layout
	b.layout, b.keys = l, sized(b.keys, n*l.width)
	l.pack(b.keys, images, n)

	b.IDs, b.pending = append(b.IDs[:0], b.Parents...), sized(b.pending, n)[:0]
	for i, parent := range b.Parents {
		if parent == None || !s.isKey(parent, b.key(uint32(i))) {
			b.pending = append(b.pending, uint32(i))
		}
	}
	b.hash()
	return nil
}

func (b *Batch) key(i uint32) []uint64 {
	w := b.layout.width
	return b.keys[int(i)*w:][:w]
}

func (b *Batch) hash() {
	b.hashes = sized(b.hashes, len(b.pending))
	for j, i := range b.pending {
		b.hashes[j] = hash(b.key(i))
	}
}

// convert packs b again if the layout has changed since it was prepared.
func (b *Batch) convert(l *layout) {
	if b.layout == l {
		return
	}
	n := len(b.Parents)
	images := make([]uint64, n*l.words)
	b.layout.unpack(images, b.keys, n)
	b.layout, b.keys = l, sized(b.keys, n*l.width)
	l.pack(b.keys, images, n)
	b.hash()
}

func (s *Store) isKey(id uint32, key []uint64) bool {
	return slices.Equal(s.keys.Items[int(id)*len(key):][:len(key)], key)
}

// Find numbers the states of b that are stored already. It only takes work off
// Add, which cannot run in parallel.
func (s *Store) Find(b *Batch) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	b.convert(s.layout)
	s.warm(b.hashes)
	left := 0
	for j, i := range b.pending {
		if b.IDs[i], _ = s.probe(b.hashes[j], b.key(i)); b.IDs[i] == None {
			b.pending[left], b.hashes[left] = i, b.hashes[j]
			left++
		}
	}
	b.pending, b.hashes = b.pending[:left], b.hashes[:left]
}

// Add stores the new states of b, in order, until there are limit states. It
// reports whether it turned any away.
func (s *Store) Add(b *Batch, limit int) (refused bool, err error) {
	if err := s.reserve(min(s.count+len(b.pending), limit)); err != nil {
		return false, err
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	b.convert(s.layout)
	s.warm(b.hashes)
	for j, i := range b.pending {
		key := b.key(i)
		id, slot := s.probe(b.hashes[j], key)
		if id == None && s.count < limit {
			id = uint32(s.count)
			copy(s.keys.Items[s.count*len(key):], key)
			atomic.StoreUint32(slot, s.table.entry(b.hashes[j], id))
			s.lineage.add(id, b.Parents[i])
			s.count++
		}
		b.IDs[i] = id
		refused = refused || id == None
	}
	s.bytes.Store(footprint(s.count, s.layout.width, len(s.table.slots.Items)))
	return refused, nil
}

func hash(key []uint64) uint64 {
	h := uint64(0x243f6a8885a308d3)
	for _, w := range key {
		hi, lo := bits.Mul64(h^w, 0x9e3779b97f4a7c15)
		h = hi ^ lo
	}
	return h * 0xd6e8feb86659fd93
}

// sized returns a slice of length n, of any content, that reuses buf if it can.
func sized[T any](buf []T, n int) []T {
	return slices.Grow(buf[:0], n)[:n]
}
