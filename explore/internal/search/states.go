package search

import (
	"iter"

	"github.com/latebrake-tools/modelcheck/explore/internal/raw"
)

// States yields a copy of each of the first n stored states.
func (s *Search[S]) States(n int) iter.Seq[*S] {
	return func(yield func(*S) bool) {
		size := min(maxChunk, s.maxCopies(), max(1, copiedBytes/8/max(1, len(s.codec.Care()))))
		for first := 0; first < n; first += size {
			cells := make([]raw.Cell[S], min(size, n-first))
			s.decode(s.codec.Fork(), cells, first) // a new codec, since the caller may keep them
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
	codec, cell := s.codec.Fork(), make([]raw.Cell[S], 1)
	return func(id int) *S {
		codec.Recycle()
		s.decode(codec, cell, id)
		return &cell[0].State
	}
}

// ReferencedBytes estimates from above how many bytes one state refers to.
func (s *Search[S]) ReferencedBytes() int { return s.codec.ReferencedBytes() }

func (s *Search[S]) decode(codec *raw.Codec[S], cells []raw.Cell[S], first int) {
	codec.Decode(cells, func(images []uint64) { abortOn(s.store.Load(images, first, len(cells))) })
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
