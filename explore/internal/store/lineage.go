package store

import (
	"math/bits"
	"slices"

	"github.com/latebrake-tools/modelcheck/explore/internal/raw"
)

// A lineage records each state's parent in two bits. In breadth-first order
// parents never decrease, so the k-th state after the initial ones sets bit
// k+parent, and is then the k-th bit that is set.
type lineage struct {
	bits     raw.Buffer[uint64]
	roots    int
	children int
}

func (l *lineage) reserve(states int) error { return l.bits.Resize(states/32 + 1) }

func (l *lineage) add(id, parent uint32) {
	if parent == None {
		l.roots++
		return
	}
	at := int(id) - l.roots + int(parent)
	l.bits.Items[at/64] |= 1 << (at % 64)
	l.children++
}

func (l *lineage) path(id uint32) []uint32 {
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
