package store

import "sync/atomic"

const (
	firstTable = 64  // slots
	stride     = 256 // states handled at a time when all are gone through
)

func footprint(states, width, slots int) int64 {
	return int64(states)*int64(8*width) + int64(states)/4 + 4*int64(slots)
}

// reserve makes room for n states.
func (s *Store) reserve(n int) error {
	size := len(s.table.slots.Items)
	if n <= room(size) {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for size = max(size, firstTable); room(size) < n; {
		size *= 2
	}
	l := s.layout
	if fresh := planLayout(l.known); len(fresh.pieces) < len(l.pieces) && fresh.width == l.width {
		l = fresh
	}
	return s.rebuild(l, size)
}

// widen finds a place for bits that no state has used before.
func (s *Store) widen(needed []uint64) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, known := range s.layout.known {
		needed[i] |= known
	}
	if l := s.layout.extended(needed); l != nil {
		s.layout = l
		return nil
	}
	return s.rebuild(planLayout(needed), max(len(s.table.slots.Items), firstTable))
}

// rebuild moves to a layout and a table size. The old table goes first, so that
// two never exist together; the keys are enough to fill the new one.
func (s *Store) rebuild(l *layout, size int) error {
	if !s.fits(footprint(s.count, l.width, size)) {
		return ErrMemory
	}
	if s.keys.Resize(room(size)*l.width) != nil || s.lineage.reserve(room(size)) != nil || s.table.reset(size) != nil {
		return ErrMemory
	}
	if l != s.layout {
		s.repack(l)
	}
	hashes := make([]uint64, min(stride, s.count))
	for first := 0; first < s.count; first += stride {
		hashes = hashes[:min(stride, s.count-first)]
		for i := range hashes {
			hashes[i] = hash(s.keys.Items[(first+i)*l.width:][:l.width])
		}
		s.warm(hashes)
		for i, h := range hashes {
			id := uint32(first + i)
			_, slot := s.probe(h, s.keys.Items[(first+i)*l.width:][:l.width])
			atomic.StoreUint32(slot, s.table.entry(h, id))
		}
	}
	return nil
}

// repack rewrites the keys in place, from the last, since they may get wider.
func (s *Store) repack(l *layout) {
	images := make([]uint64, min(stride, s.count)*l.words)
	for end := s.count; end > 0; end -= stride {
		first := max(0, end-stride)
		s.layout.unpack(images, s.keys.Items[first*s.layout.width:], end-first)
		l.pack(s.keys.Items[first*l.width:], images, end-first)
	}
	s.layout = l
}
