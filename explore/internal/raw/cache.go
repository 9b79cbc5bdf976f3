package raw

import "hash/maphash"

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
	byText     directMapped[entry]
	byNumber   directMapped[entry]
}

// directMapped is a table in which each key has one place, and evicts what is there.
type directMapped[T any] struct {
	slots  []T
	misses int
}

func (r *directMapped[T]) slot(key uint64) *T {
	if n := len(r.slots); r.misses >= 4*n && n < lastCache {
		r.slots, r.misses = make([]T, max(firstCache, 4*n)), 0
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
