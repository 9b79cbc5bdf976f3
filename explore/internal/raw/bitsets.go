package raw

import (
	"math/bits"
	"slices"
	"strings"
	"unsafe"

	"github.com/latebrake-tools/modelcheck/internal/values/collection"
)

// Most sets and maps are drawn from a few dozen elements. One that is a field of the state, and has only
// some of the first elements of its roster, is a bit for each in the image, and needs no dictionary.
// Any other has its number there as usual, and the last bit set.

// A bitset takes the place of a collection's own two words.
type bitset [2]uint

const (
	lastBit      = 2*bits.UintSize - 1
	inDictionary = 1 << (bits.UintSize - 1) // in the second word
)

func (r *ref) bitsetIn(image unsafe.Pointer) *bitset { return (*bitset)(unsafe.Add(image, r.offset)) }

// writeBitset reports whether the collection at p fits one.
func (h *arena) writeBitset(to *bitset, t *refType, p unsafe.Pointer) bool {
	c := h.rosterCache(t)
	var low, high uint
	for _, e := range collection.Elements(*(*string)(p)) {
		known := *c.slot(e)
		if known.element != e {
			known.number = h.enrol(t, e)
		}
		if known.number >= lastBit {
			return false
		}
		low, high = low|1<<known.number, high|1<<(known.number-bits.UintSize) // a shift that is too long gives 0
	}
	*to = bitset{low, high}
	return true
}

// A ranking is the first elements of a roster in the order of their keys, which is that of any set of them.
type ranking struct {
	known  bitset
	rankOf [2 * bits.UintSize]uint8 // by number
	sorted []*collection.Element
}

func (h *arena) readBitset(from bitset, t *refType, p unsafe.Pointer) {
	c := h.rosterCache(t)
	if c.ranking == nil || from[0]&^c.ranking.known[0]|from[1]&^c.ranking.known[1] != 0 {
		c.ranking = t.roster.rank()
	}
	r := c.ranking
	var low, high uint
	for w, word := range from {
		for ; word != 0; word &= word - 1 {
			rank := uint(r.rankOf[w*bits.UintSize+bits.TrailingZeros(word)])
			low, high = low|1<<rank, high|1<<(rank-bits.UintSize)
		}
	}
	elements, n := make([]*collection.Element, bits.OnesCount(low)+bits.OnesCount(high)), 0
	for w, word := range (bitset{low, high}) {
		for ; word != 0; word &= word - 1 {
			elements[n] = r.sorted[w*bits.UintSize+bits.TrailingZeros(word)]
			n++
		}
	}
	*(*string)(p) = collection.Of(elements)
}

func (r *roster) rank() *ranking {
	r.mu.Lock()
	defer r.mu.Unlock()
	made := &ranking{sorted: slices.Clone(r.all[:min(len(r.all), lastBit)])}
	slices.SortFunc(made.sorted, func(a, b *collection.Element) int { return strings.Compare(a.Key, b.Key) })
	for rank, e := range made.sorted {
		number := r.numbers[e]
		made.rankOf[number] = uint8(rank)
		made.known[number/bits.UintSize] |= 1 << (number % bits.UintSize)
	}
	return made
}
