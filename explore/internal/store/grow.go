package store

import (
	"cmp"
	"sync"
	"sync/atomic"

	"github.com/latebrake-tools/modelcheck/explore/internal/raw"
)

const (
	firstTable = 64      // slots
	stride     = 4096    // states entered at a time in a new table
	shareFrom  = 1 << 16 // states from which that is shared among goroutines
)

func footprint(states, width, slots int) int64 {
	return int64(states)*int64(8*width) + int64(states)/4 + 4*int64(slots)
}

// maxLoad returns how many states a table of the given size may hold.
func maxLoad(size int) int { return size / 4 * 3 }

// reserve makes room for n states.
func (s *Store) reserve(n int) error {
	if n <= s.reserved {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	size := max(len(s.slots.Items), firstTable)
	for maxLoad(size) < n {
		size *= 2
	}
	l := s.layout
	if fresh := planLayout(l.known, l.width); len(fresh.folds)+len(fresh.pieces) < len(l.folds)+len(l.pieces) && fresh.width == l.width {
		l = fresh
	}
	if err := s.rebuild(l, size); err != nil {
		return err
	}
	s.reserved = maxLoad(size)
	return nil
}

// populateAhead has another goroutine take the page fault of the next keys. Where
// the frontier is too narrow to share, that is work for an idle core.
func (s *Store) populateAhead() {
	if page := s.count*s.layout.width/(raw.HugePage/8) + 1; page > s.populated && page > 1 && s.workers > 1 {
		s.populated = page
		s.background.Go(func() {
			s.mu.RLock()
			defer s.mu.RUnlock()
			s.keys.Populate(page)
		})
	}
}

// widen returns a layout with a place for the needed bits.
func (s *Store) widen(needed []uint64) (*layout, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.layout.holds(needed) {
		return s.layout, nil
	}
	for i, known := range s.layout.known {
		needed[i] |= known
	}
	if l := s.layout.extended(needed); l != nil {
		s.layout = l
		return l, nil
	}
	l := planLayout(needed, s.layout.width)
	return l, s.rebuild(l, max(len(s.slots.Items), firstTable))
}

// growth returns how much memory a rebuild takes on top of what is in use.
func (s *Store) growth(l *layout, size int) int64 {
	if raw.CanMap {
		return footprint(s.count, l.width, size) - s.Bytes()
	}
	return footprint(maxLoad(size), l.width, size) - 4*int64(len(s.slots.Items)) // the old keys stay until they are copied
}

// rebuild moves to a layout and a table size. The old table is overwritten, so
// that two never exist together; the keys are enough to fill the new one.
func (s *Store) rebuild(l *layout, size int) error {
	if s.err != nil {
		return s.err
	}
	if !s.fits(s.growth(l, size)) {
		return ErrMemory
	}
	if err := cmp.Or(s.keys.Resize(maxLoad(size)*l.width), s.parents.reserve(maxLoad(size))); err != nil {
		return err
	}
	s.err = s.slots.Reset(size)
	if s.err != nil {
		return s.err
	}
	if l != s.layout {
		l.convert(s.keys.Items, s.count, s.layout)
		s.layout = l
	}
	var next atomic.Int64
	var helpers sync.WaitGroup
	for range min(s.workers-1, s.count/shareFrom) {
		helpers.Go(func() { s.reinsert(&next) })
	}
	s.reinsert(&next)
	helpers.Wait()
	return nil
}

// reinsert fills the table with one stride of states after another.
func (s *Store) reinsert(next *atomic.Int64) {
	index, hashes := s.index(), make([]uint64, min(stride, s.count))
	for first := int(next.Add(stride) - stride); first < s.count; first = int(next.Add(stride) - stride) {
		hashes = hashes[:min(stride, s.count-first)]
		hashAll(hashes, index.Keys[first*index.Width:], index.Width)
		index.Insert(hashes, first)
	}
}
