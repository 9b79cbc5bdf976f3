package store

import (
	"math/bits"
	"slices"

	"github.com/latebrake-tools/modelcheck/explore/internal/raw"
)

// A parentIndex records each state's parent in two bits. In breadth-first order
// parents never decrease, so the k-th state after the initial ones sets bit
// k+parent, and is then the k-th bit that is set.
type parentIndex struct {
	bits     raw.Buffer[uint64]
	roots    int
	children int
}

func (l *parentIndex) reserve(states int) error { return l.bits.Resize(states/32 + 1) }

// add records the next states, whose parents are the chosen ones among parents.
// Either all of those are None, or none is.
func (l *parentIndex) add(parents, chosen []uint32) {
	if len(chosen) > 0 && parents[chosen[0]] == None {
		l.roots += len(chosen)
		return
	}
	words := l.bits.Items
	for k, i := range chosen {
		at := uint64(l.children+k) + uint64(parents[i])
		words[at/64] |= 1 << (at % 64)
	}
	l.children += len(chosen)
}

func (l *parentIndex) path(id uint32) []uint32 {
	path := []uint32{id}
	words := l.bits.Items[:(l.roots+2*l.children)/64+1]
	word, before := len(words), l.children // before counts the bits set in words[:word]
	for int(id) >= l.roots {
		k := int(id) - l.roots
		for before > k {
			word--
			before -= bits.OnesCount64(words[word])
		}
		rest := words[word]
		for range k - before {
			rest &= rest - 1
		}
		id = uint32(64*word + bits.TrailingZeros64(rest) - k)
		path = append(path, id)
	}
	slices.Reverse(path)
	return path
}
