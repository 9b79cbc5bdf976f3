package raw

import (
	"encoding/binary"
	"hash/maphash"
	"sync"
	"sync/atomic"
	"unsafe"
)

const (
	shardBits    = 3
	maxTextBlock = 1 << 20
)

// A dictionary numbers byte strings, so that an image can hold a number in
// place of each ref of a state. The numbers depend on
// timing, and nothing but equality may depend on them.
type dictionary struct {
	shards  [1 << shardBits]shard
	bytes   *atomic.Int64
	longest atomic.Int64 // of the texts
}

type shard struct {
	mu     sync.Mutex
	blocks [][]byte // each text follows its length, and never moves
	places []place  // by number
	slots  []uint64 // by hash: half of the hash, and the number plus one
}

type place struct{ block, offset uint32 }

// An entry is a text and its number. No text is empty.
type entry struct {
	text   string
	number uint32
}

func (d *dictionary) intern(text []byte, hash uint64) entry {
	index, tag := uint32(hash)%(1<<shardBits), hash>>32
	s := &d.shards[index]
	s.mu.Lock()
	defer s.mu.Unlock()
	if 4*len(s.places) >= 3*len(s.slots) {
		d.bytes.Add(s.grow())
	}
	mask := uint64(len(s.slots) - 1)
	for i := tag & mask; ; i = (i + 1) & mask {
		if s.slots[i] == 0 {
			d.bytes.Add(s.add(text))
			d.noteLength(int64(len(text)))
			s.slots[i] = tag<<32 | uint64(len(s.places))
		}
		if n := uint32(s.slots[i]) - 1; s.slots[i]>>32 == tag && s.text(n) == string(text) {
			return entry{s.text(n), n<<shardBits | index}
		}
	}
}

func (d *dictionary) noteLength(n int64) {
	for longest := d.longest.Load(); n > longest; longest = d.longest.Load() {
		d.longest.CompareAndSwap(longest, n)
	}
}

func (d *dictionary) lookUp(number uint32) entry {
	s := &d.shards[number%(1<<shardBits)]
	s.mu.Lock()
	defer s.mu.Unlock()
	return entry{s.text(number >> shardBits), number}
}

func (s *shard) text(n uint32) string {
	rest := s.blocks[s.places[n].block][s.places[n].offset:]
	length, text := readLength(unsafe.String(&rest[0], len(rest)))
	return text[:length]
}

// add stores text and returns how many bytes that took from the heap.
func (s *shard) add(text []byte) (taken int64) {
	if len(s.places) == 1<<(32-shardBits) {
		panic("more distinct values in one field than there can be states")
	}
	last, need := len(s.blocks)-1, len(text)+binary.MaxVarintLen64
	if last < 0 || cap(s.blocks[last])-len(s.blocks[last]) < need {
		size := max(need, min(256<<min(len(s.blocks), 12), maxTextBlock))
		s.blocks, last, taken = append(s.blocks, make([]byte, 0, size)), last+1, int64(size)
	}
	s.places = append(s.places, place{uint32(last), uint32(len(s.blocks[last]))})
	s.blocks[last] = append(binary.AppendUvarint(s.blocks[last], uint64(len(text))), text...)
	return taken + 2*int64(unsafe.Sizeof(place{}))
}

// grow doubles the table and returns its size: the old ones are garbage for a while.
func (s *shard) grow() int64 {
	slots := make([]uint64, max(16, 2*len(s.slots)))
	mask := uint64(len(slots) - 1)
	for _, slot := range s.slots {
		i := slot >> 32 & mask
		for slot != 0 && slots[i] != 0 {
			i = (i + 1) & mask
		}
		slots[i] |= slot
	}
	s.slots = slots
	return 8 * int64(len(slots))
}

// A cache starts small, so that a small search stays quick, and grows while it misses.
const (
	firstCache = 1 << 6
	lastCache  = 1 << 14
)

var textSeed = maphash.MakeSeed()

// A cache is one worker's way to a dictionary, and takes no lock for what it
// has seen lately.
type cache struct {
	dictionary *dictionary
	byText     directMapped
	byNumber   directMapped
}

// directMapped is a table in which each key has one place, and evicts what is there.
type directMapped struct {
	slots  []entry
	misses int
}

func (r *directMapped) slot(key uint64) *entry {
	if n := len(r.slots); r.misses >= 4*n && n < lastCache {
		r.slots, r.misses = make([]entry, max(firstCache, 4*n)), 0
	}
	return &r.slots[key&uint64(len(r.slots)-1)]
}

func (c *cache) number(text []byte) uint32 {
	hash := maphash.Bytes(textSeed, text)
	e := c.byText.slot(hash >> shardBits)
	if e.text != string(text) {
		*e = c.dictionary.intern(text, hash)
		c.byText.misses++
	}
	return e.number
}

func (c *cache) text(number uint32) string {
	e := c.byNumber.slot(uint64(number))
	if e.number != number || e.text == "" {
		*e = c.dictionary.lookUp(number)
		c.byNumber.misses++
	}
	return e.text
}
