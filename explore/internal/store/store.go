// Package store is the exact set of visited states, which doubles as the search's
// queue: states are numbered in the order in which they were added.
//
// A state arrives as an image, a fixed number of words (see [raw.Codec]). Most of its
// bits are zero in every state, so a layout packs the bits that have ever been set
// into a shorter key (layout.go). Keys lie in one array, by number. An open-addressing
// table of numbers finds them ([raw.Index]), and two bits a state record its parent
// (parents.go). States come in batches, so that their cache misses overlap (packer.go).
//
// Invariants:
//
//   - Packing loses nothing. A Packer that meets a bit with no place widens the layout
//     first, and a hash only says where to look: keys are compared whole.
//   - A layout never changes once in use, and each later one has a place for all its
//     bits. A batch knows its layout, and is packed again if that is out of date.
//   - The table can be rebuilt from the keys alone, so growing needs no second one
//     (grow.go). It is at most three quarters full.
package store

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/latebrake-tools/modelcheck/explore/internal/raw"
)

const (
	// None stands for no state: the parent of an initial state, or a successor
	// that was turned away.
	None = raw.Absent
	// Capacity is the most states that a Store can number.
	Capacity = 3 << 30
)

// ErrMemory says that a Store cannot grow within its budget.
var ErrMemory = errors.New("memory limit reached")

// ErrFreed is what a worker meets if it outlives the search.
var ErrFreed = errors.New("the store has been freed")

// A Store is a numbered set of states. Only one goroutine at a time may call
// Add; any number may call Find, and use Packers, meanwhile.
type Store struct {
	care    []uint64
	workers int
	fits    func(bytes int64) bool

	// mu is held for writing to change the layout or to move the arrays.
	mu       sync.RWMutex
	layout   *layout
	keys     raw.Buffer[uint64]
	slots    raw.Buffer[uint32]
	parents  parentIndex
	count    int
	reserved int   // states that Add knows there is room for
	err      error // why the slots are lost: the system refused memory, or ErrFreed
	bytes    atomic.Int64

	populated  int // the last huge page of keys that was asked for ahead
	background sync.WaitGroup
}

// New returns an empty store for images in which the bits of care count. Before
// it grows, the store asks fits whether it may take that many bytes more.
// It grows on up to the given number of goroutines.
func New(care []uint64, workers int, fits func(bytes int64) bool) *Store {
	return &Store{care: care, workers: workers, fits: fits, layout: planLayout(make([]uint64, len(care)), 1)}
}

// Free releases the store's memory. Packers may still be in use.
func (s *Store) Free() {
	s.background.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.err = ErrFreed
	s.keys.Free()
	s.slots.Free()
	s.parents.bits.Free()
}

// Len returns the number of states. It must not run at the same time as Add.
func (s *Store) Len() int { return s.count }

// Bytes returns the memory in use.
func (s *Store) Bytes() int64 { return s.bytes.Load() }

// Path returns the states from an initial one to state id, each the first that
// was found to lead to the next.
func (s *Store) Path(id uint32) []uint32 {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.parents.path(id)
}

// A Batch is a list of states on their way into a Store, made by a [Packer].
type Batch struct {
	// Parents has, for each state, the one that led to it, or None. Over all
	// batches, in the order of Add, it must never decrease.
	Parents []uint32
	// Labels has each state's label, if the Packer was given any.
	Labels []uint32
	// IDs holds each state's number after Add, or None if it was turned away.
	IDs []uint32
	// Added has the positions of those that Add found to be new.
	Added []uint32

	layout *layout
	query  raw.Query // of the states that have no number yet
	// filtered says that Find has left in query only the states listed in pending.
	filtered bool
	pending  []uint32
	numbers  []uint32
}

// hash completes the query once its keys are set.
func (b *Batch) hash() {
	b.query.Hashes = raw.Sized(b.query.Hashes, len(b.query.Keys)/b.layout.width)
	hashAll(b.query.Hashes, b.query.Keys, b.layout.width)
}

// repack packs b again if the layout has changed since it was made.
func (b *Batch) repack(l *layout) {
	if b.layout != l {
		b.layout, b.query.Keys = l, l.converted(b.query.Keys, b.layout)
		b.hash()
	}
}

func (s *Store) index() raw.Index {
	return raw.Index{Slots: s.slots.Items, Keys: s.keys.Items, Width: s.layout.width}
}

// Find numbers the states of b that are stored already. It only takes work off
// Add, which cannot run in parallel.
func (s *Store) Find(b *Batch) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.err != nil {
		return
	}
	b.repack(s.layout)
	q, index := &b.query, s.index()
	q.Numbers = b.IDs
	index.Lookup(q, 0, 0)
	b.filtered, b.pending = true, b.pending[:0]
	for i, id := range b.IDs {
		if left := len(b.pending); id == None {
			copy(q.Keys[left*index.Width:], q.Keys[i*index.Width:][:index.Width])
			q.Hashes[left], b.pending = q.Hashes[i], append(b.pending, uint32(i))
		}
	}
	q.Keys, q.Hashes = q.Keys[:len(b.pending)*index.Width], q.Hashes[:len(b.pending)]
}

// Add stores the new states of b, in order, until there are limit states. It
// reports whether it turned any away.
func (s *Store) Add(b *Batch, limit int) (refused bool, err error) {
	q, n := &b.query, len(b.query.Hashes)
	if err := s.reserve(min(s.count+n, limit)); err != nil {
		return false, err
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.err != nil {
		return false, s.err
	}
	b.repack(s.layout)
	q.Numbers = b.IDs
	if b.filtered {
		b.numbers = raw.Sized(b.numbers, n)
		q.Numbers = b.numbers
	}
	q.Added = raw.Sized(q.Added, n)
	index := s.index()
	added := q.Added[:index.Lookup(q, s.count, limit-s.count)]
	if b.filtered {
		for j, i := range b.pending {
			b.IDs[i] = q.Numbers[j]
		}
		for k, j := range added {
			added[k] = b.pending[j]
		}
	}
	b.Added = added
	s.parents.add(b.Parents, added)
	s.count += len(added)
	s.populateAhead()
	s.bytes.Store(footprint(s.count, s.layout.width, len(s.slots.Items)))
	return s.count >= limit && slices.Contains(q.Numbers, None), nil
}
