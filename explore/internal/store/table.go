package store

import (
	"math/bits"
	"runtime"
	"sync/atomic"

	"github.com/latebrake-tools/modelcheck/explore/internal/raw"
)

// A table finds a state's number from its hash, by linear probing. An entry is
// the number plus one, with some bits of the hash in the bits left over.
type table struct {
	slots  raw.Buffer[uint32]
	shift  uint   // turns a hash into an index
	idMask uint32 // the bits of an entry that hold the number
}

func (t *table) reset(size int) error {
	t.slots.Free()
	t.shift, t.idMask = uint(64-bits.TrailingZeros(uint(size))), uint32(size-1)
	return t.slots.Resize(size)
}

// room returns how many states a table of the given size may hold.
func room(size int) int { return size / 4 * 3 }

func (t *table) entry(hash uint64, id uint32) uint32 { return uint32(hash)&^t.idMask | (id + 1) }

// probe returns the number of key, or None and the slot where it belongs.
func (s *Store) probe(hash uint64, key []uint64) (uint32, *uint32) {
	t := &s.table
	for i := uint32(hash >> t.shift); ; i = (i + 1) & t.idMask {
		slot := &t.slots.Items[i]
		entry := atomic.LoadUint32(slot)
		if entry == 0 {
			return None, slot
		}
		if id := entry&t.idMask - 1; (entry^uint32(hash))&^t.idMask == 0 && s.isKey(id, key) {
			return id, nil
		}
	}
}

// warm reads the slots of many hashes at once, so that their cache misses overlap.
func (s *Store) warm(hashes []uint64) {
	var sum uint32
	for _, h := range hashes {
		sum += atomic.LoadUint32(&s.table.slots.Items[h>>s.table.shift])
	}
	runtime.KeepAlive(sum)
}
