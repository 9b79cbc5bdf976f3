package store

import (
	"slices"

	"github.com/latebrake-tools/modelcheck/explore/internal/raw"
)

// A Packer is one worker's means of making batches. It collects the successors
// of a run of stored states, in any order of their sources, and sorts them.
type Packer struct {
	store   *Store
	layout  *layout
	first   int
	sources []uint64 // keys
	keys    []uint64 // of the successors
	needed  []uint64
	changed []uint32 // the successors that differ from their sources
	cursors []uint32 // by source
}

// NewPacker returns a Packer for s.
func (s *Store) NewPacker() *Packer { return &Packer{store: s, needed: make([]uint64, len(s.care))} }

// Begin starts on the successors of n states from number first, and writes the
// images of those states.
func (p *Packer) Begin(images []uint64, first, n int) error {
	s := p.store
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.err == ErrFreed {
		return ErrFreed
	}
	l := s.layout
	p.sources = append(p.sources[:0], s.keys.Items[first*l.width:][:n*l.width]...)
	p.layout, p.first, p.keys = l, first, p.keys[:0]
	l.unpack(images, p.sources, n)
	return nil
}

// Append adds n successors.
func (p *Packer) Append(images []uint64, n int) error {
	rows := raw.Rows{Words: images, Width: len(p.needed)}
	for word, care := range p.store.care {
		if care != 0 {
			p.needed[word] = rows.Union(word, n) & care
		}
	}
	if !p.layout.holds(p.needed) {
		l, err := p.store.widen(p.needed)
		if err != nil {
			return err
		}
		p.layout, p.sources, p.keys = l, l.converted(p.sources, p.layout), l.converted(p.keys, p.layout)
	}
	have, more := len(p.keys), n*p.layout.width
	p.keys = slices.Grow(p.keys, more)[:have+more]
	p.layout.pack(p.keys[have:], images, n)
	return nil
}

// Roots fills b with the appended states as they are, with no parents.
func (p *Packer) Roots(b *Batch) {
	n := len(p.keys) / p.layout.width
	*b = Batch{layout: p.layout, Parents: slices.Repeat([]uint32{None}, n), IDs: make([]uint32, n)}
	b.query.Keys = slices.Clone(p.keys)
	b.hash()
}

// Sort fills b with the appended states that differ from their sources, in the
// order of the sources and otherwise as they came. from has each one's source,
// counted from the first of Begin. labels may be nil.
func (p *Packer) Sort(b *Batch, from, labels []uint32) {
	width := p.layout.width
	p.changed, p.cursors = raw.Sized(p.changed, len(from)), raw.Sized(p.cursors, len(p.sources)/width)
	clear(p.cursors)
	changed := p.changed[:findChanged(p.changed, p.cursors, from, p.keys, p.sources, width)]
	var n uint32
	for i, count := range p.cursors {
		p.cursors[i], n = n, n+count
	}
	b.layout, b.filtered, b.Labels = p.layout, false, b.Labels[:0]
	b.Parents, b.IDs, b.query.Keys = raw.Sized(b.Parents, len(changed)), raw.Sized(b.IDs, len(changed)), raw.Sized(b.query.Keys, len(changed)*width)
	// IDs is free until the batch is looked up, and holds the sorted order.
	order := b.IDs
	place(order, changed, from, p.cursors)
	gather(b.Parents, from, order, uint32(p.first))
	if labels != nil {
		b.Labels = raw.Sized(b.Labels, len(order))
		gather(b.Labels, labels, order, 0)
	}
	gatherKeys(b.query.Keys, p.keys, order, width)
	b.hash()
}

// InOrder is [Packer.Sort] for states that differ from their sources, and were appended in that order. parents has the sources' numbers.
func (p *Packer) InOrder(b *Batch, parents, labels []uint32) {
	b.layout, b.filtered, b.IDs = p.layout, false, raw.Sized(b.IDs, len(parents))
	b.Parents, b.Labels = append(b.Parents[:0], parents...), append(b.Labels[:0], labels...)
	b.query.Keys, p.keys = p.keys, b.query.Keys[:0]
	b.hash()
}

// findChanged lists the keys that differ from their sources, and counts them by
// source. Whether one does is unpredictable, so nothing branches on it.
func findChanged(changed, counts, from []uint32, keys, sources []uint64, width int) (n int) {
	note := func(t int, i uint32, differ uint64) {
		moves := uint32((differ | -differ) >> 63)
		changed[n] = uint32(t)
		counts[i] += moves
		n += int(moves)
	}
	switch width {
	case 1:
		keys = keys[:len(from)]
		for t, i := range from {
			note(t, i, keys[t]^sources[i])
		}
	case 2:
		for t, i := range from {
			note(t, i, (keys[2*t]^sources[2*int(i)])|(keys[2*t+1]^sources[2*int(i)+1]))
		}
	default:
		for t, i := range from {
			var differ uint64
			source := sources[int(i)*width:][:width]
			for w, word := range keys[t*width:][:width] {
				differ |= word ^ source[w]
			}
			note(t, i, differ)
		}
	}
	return n
}

// The loops below are kept out of Sort, which has too many variables for them
// to stay in registers.

//go:noinline
func place(order, changed, from, cursors []uint32) {
	for _, t := range changed {
		cursor := &cursors[from[t]]
		order[*cursor] = t
		*cursor++
	}
}

//go:noinline
func gather(dst, src, order []uint32, plus uint32) {
	dst = dst[:len(order)]
	for k, t := range order {
		dst[k] = src[t] + plus
	}
}

func gatherKeys(dst, src []uint64, order []uint32, width int) {
	switch width {
	case 1:
		dst = dst[:len(order)]
		for k, t := range order {
			dst[k] = src[t]
		}
	case 2:
		for k, t := range order {
			dst[2*k+1], dst[2*k] = src[2*int(t)+1], src[2*int(t)]
		}
	default:
		for k, t := range order {
			copy(dst[k*width:], src[int(t)*width:][:width])
		}
	}
}
