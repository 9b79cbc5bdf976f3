package search

import (
	"iter"

	"github.com/latebrake-tools/modelcheck/explore/internal/raw"
	"github.com/latebrake-tools/modelcheck/explore/internal/store"
)

// States yields a copy of each of the first n stored states.
func (s *Search[S]) States(n int) iter.Seq[*S] {
	return func(yield func(*S) bool) {
		size := min(maxChunk, s.maxCopies(), max(1, copiedBytes/8/max(1, len(s.codec.Care()))))
		packer := s.store.NewPacker()
		for first := 0; first < n; first += size {
			cells := make([]raw.Cell[S], min(size, n-first))
			decode(s.codec.Fork(), packer, cells, first) // a new codec, since the caller may keep them
			for i := range cells {
				if !yield(&cells[i].State) {
					return
				}
			}
		}
	}
}

// Reader returns a function that gives a copy of the stored state with a number,
// which lasts until it is called again.
func (s *Search[S]) Reader() func(id int) *S {
	codec, packer, cell := s.codec.Fork(), s.store.NewPacker(), make([]raw.Cell[S], 1)
	return func(id int) *S {
		decode(codec, packer, cell, id)
		return &cell[0].State
	}
}

// ReferencedBytes estimates from above how many bytes one state refers to.
func (s *Search[S]) ReferencedBytes() int { return s.codec.ReferencedBytes() }

// decode recycles codec, sets cells to the stored states from number first, and starts
// packer on their successors.
func decode[S any](codec *raw.Codec[S], packer *store.Packer, cells []raw.Cell[S], first int) {
	codec.Recycle()
	codec.Decode(cells, func(images []uint64) { abortOn(packer.Begin(images, first, len(cells))) })
}

// A slot holds one copy of a state, and uses the same memory for the next.
type slot[S any] struct {
	raw.Cell[S]
	codec *raw.Codec[S]
}

// set makes s a copy of src, which must be another cell.
func (s *slot[S]) set(src *raw.Cell[S]) { s.codec.Replace(&s.Cell, src) }

// load makes s the state with the given key, and returns that.
func (s *slot[S]) load(key []byte) *S {
	s.codec.Recycle()
	s.codec.ReadKey(&s.Cell, key)
	return &s.State
}

// strip is set without the effects, and reports whether src has any.
func (s *slot[S]) strip(src *raw.Cell[S]) bool {
	s.codec.Recycle()
	return s.codec.Strip(&s.Cell, src)
}
