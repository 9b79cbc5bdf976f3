package store

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/latebrake-tools/modelcheck/explore/internal/raw"
)

// A layout packs an image into a key by rotating the bits in use of each word
// into bits of the key that are still free. It is never edited once in use.
type layout struct {
	words  int // of an image
	width  int // of a key
	pieces []piece
	folds  []raw.Fold // the same pieces, grouped for packing
	known  []uint64   // for each word of an image, the bits that have a place
	free   []uint64   // for each word of a key, the bits that hold nothing
}

// A piece moves some bits of one word of an image to one word of the key.
type piece struct {
	from, to int
	turn     int
	mask     uint64
}

// planLayout finds room for the given bits in few words and few pieces.
func planLayout(needed []uint64, minWidth int) *layout {
	total := ones(needed)
	l := &layout{words: len(needed), width: max(minWidth, min(len(needed), (total+total/16+63)/64))}
	l.known, l.free = make([]uint64, l.words), slices.Repeat([]uint64{^uint64(0)}, l.width)
	order := make([]int, l.words)
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Compare(bits.OnesCount64(needed[b]), bits.OnesCount64(needed[a]))
	})
	for _, word := range order {
		l.place(word, needed[word])
	}
	l.group()
	return l
}

// extended returns a layout that also holds the given bits, and under which
// every key of l keeps its meaning. It returns nil if they do not fit.
func (l *layout) extended(needed []uint64) *layout {
	if ones(needed) > 64*l.width {
		return nil
	}
	e := &layout{l.words, l.width, slices.Clone(l.pieces), nil, slices.Clone(l.known), slices.Clone(l.free)}
	for i := range e.pieces {
		p := &e.pieces[i]
		e.claim(p, needed[p.from]&^e.known[p.from])
	}
	for word, mask := range needed {
		e.place(word, mask&^e.known[word])
	}
	e.group()
	return e
}

// group makes the folds.
func (l *layout) group() {
	for _, p := range l.pieces {
		lane := p.from % raw.Lanes
		i := slices.IndexFunc(l.folds, func(f raw.Fold) bool { return f.From == p.from-lane && f.To == p.to && f.Masks[lane] == 0 })
		if i < 0 {
			i, l.folds = len(l.folds), append(l.folds, raw.Fold{From: p.from - lane, To: p.to})
		}
		l.folds[i].Masks[lane], l.folds[i].Turns[lane] = p.mask, uint64(p.turn)
	}
}

// place adds pieces for mask, each as large as it can be.
func (l *layout) place(word int, mask uint64) {
	for mask != 0 {
		p := l.bestFit(mask)
		p.from = word
		l.claim(&p, mask)
		l.pieces = append(l.pieces, p)
		mask &^= p.mask
	}
}

// bestFit returns the destination at which most of mask fits. In a wide key it tries
// only the words with room near the latest piece, which keeps planning linear.
func (l *layout) bestFit(mask uint64) (best piece) {
	const near = 64
	first := 0
	if n := len(l.pieces); n > 0 {
		first = max(0, l.pieces[n-1].to-near)
	}
	most, all, tried := 0, bits.OnesCount64(mask), 0
	for i := 0; i < l.width && most < all && tried < 2*near; i++ {
		to := (first + i) % l.width
		free := l.free[to]
		if free != 0 {
			tried++
		}
		for turn := 0; turn < 64 && most < min(all, bits.OnesCount64(free)); turn++ {
			if fit := bits.OnesCount64(bits.RotateLeft64(mask, turn) & free); fit > most {
				best, most = piece{to: to, turn: turn}, fit
			}
		}
	}
	return best
}

// claim adds to p those bits of mask whose destination is free.
func (l *layout) claim(p *piece, mask uint64) {
	mask &= bits.RotateLeft64(l.free[p.to], -p.turn)
	p.mask |= mask
	l.known[p.from] |= mask
	l.free[p.to] &^= bits.RotateLeft64(mask, p.turn)
}

// pack writes the keys of n images. Bits without a place are left out.
func (l *layout) pack(keys, images []uint64, n int) {
	clear(keys[:n*l.width])
	for i := range l.folds {
		l.folds[i].Apply(raw.Rows{Words: keys, Width: l.width}, raw.Rows{Words: images, Width: l.words}, n)
	}
}

// unpack writes the images of n keys.
func (l *layout) unpack(images, keys []uint64, n int) {
	clear(images[:n*l.words])
	dst, src := raw.Rows{Words: images, Width: l.words}, raw.Rows{Words: keys, Width: l.width}
	for _, p := range l.pieces {
		raw.Move(dst, p.from, src, p.to, n, bits.RotateLeft64(p.mask, p.turn), -p.turn)
	}
}

// convert rewrites the first n keys, which were packed by old, in place. It goes
// from the last, since they may get wider; keys must have room for that.
func (l *layout) convert(keys []uint64, n int, old *layout) {
	const stride = 256
	images := make([]uint64, min(stride, n)*l.words)
	for end := n; end > 0; end -= stride {
		first := max(0, end-stride)
		old.unpack(images, keys[first*old.width:], end-first)
		l.pack(keys[first*l.width:], images, end-first)
	}
}

// converted is convert for a list of keys that may have to grow.
func (l *layout) converted(keys []uint64, old *layout) []uint64 {
	n := len(keys) / old.width
	keys = slices.Grow(keys, n*l.width-len(keys))[:n*l.width]
	l.convert(keys, n, old)
	return keys
}

// holds reports whether every one of the given bits has a place.
func (l *layout) holds(needed []uint64) bool {
	for i, mask := range needed {
		if mask&^l.known[i] != 0 {
			return false
		}
	}
	return true
}

func ones(words []uint64) (n int) {
	for _, w := range words {
		n += bits.OnesCount64(w)
	}
	return n
}
