package raw

import "unsafe"

// Decode sets cells to the states whose images fill writes.
func (c *Codec[S]) Decode(cells []Cell[S], fill func(images []uint64)) {
	if c.flat {
		fill(c.Words(cells))
		return
	}
	c.decoded = Sized(c.decoded, len(cells)*len(c.care))
	fill(c.decoded)
	clear(cells)
	for i := range cells {
		image, cell := c.image(c.decoded, i), unsafe.Pointer(&cells[i])
		c.root.stored.each(func(at span) { copy(at.bytes(cell), at.bytes(image)) })
		for _, at := range c.root.signed {
			at.unfoldSign(cell)
		}
		for k := range c.root.refs {
			r := &c.root.refs[k]
			switch to := unsafe.Add(cell, r.offset); {
			case r.effect:
				c.readRef(noItems, r.refType, to, numbered)
			case r.distinct && r.bitsetIn(image)[1]&inDictionary == 0:
				c.readBitset(*r.bitsetIn(image), r.refType, to)
			default:
				c.readRef(c.caches[r.number].text(*r.numberIn(image)), r.refType, to, numbered)
			}
		}
	}
}

func (c *Codec[S]) image(images []uint64, i int) unsafe.Pointer {
	return unsafe.Pointer(&images[i*len(c.care)])
}

func (r *ref) numberIn(image unsafe.Pointer) *uint32 { return (*uint32)(unsafe.Add(image, r.offset)) }

// Encode returns the images of cells, one after the other. They are valid until
// cells change or Encode is called again.
//
// origin may be nil. Otherwise it has, for each cell, a state that it is
// probably much like: an index into like, which Decode must have filled last.
func (c *Codec[S]) Encode(cells, like []Cell[S], origin []uint32) []uint64 {
	var images []uint64
	if c.flat {
		images = c.Words(cells)
	} else {
		c.encoded = Sized(c.encoded, len(cells)*len(c.care))
		images = c.encoded
		for i := range cells {
			if image, cell := c.image(images, i), unsafe.Pointer(&cells[i]); origin == nil || unsafe.Sizeof(cells[i])%8 != 0 {
				c.encode(image, cell)
			} else {
				c.patch(image, cell, c.image(c.decoded, int(origin[i])), unsafe.Pointer(&like[origin[i]]))
			}
		}
	}
	for _, at := range c.root.stored.floats {
		for i := range cells {
			at.unifyNaN(c.image(images, i))
		}
	}
	return images
}

// A wordPlan says how one word of a cell goes into its image.
type wordPlan struct {
	plain  uint64 // the bits that are copied as they are
	signed []span
	refs   []ref // that lie in it, at least partly
}

func planWords(root *layout, care []uint64) []wordPlan {
	plans, plain := make([]wordPlan, len(care)), make([]uint64, len(care))
	root.stored.each(func(at span) { at.mark(plain) })
	within := func(at span) []wordPlan { return plans[at.offset/8 : (at.offset+at.size+7)/8] }
	for _, at := range root.signed {
		clear(at.bytes(unsafe.Pointer(&plain[0])))
		for i, words := 0, within(at); i < len(words); i++ {
			words[i].signed = append(words[i].signed, at)
		}
	}
	for _, r := range root.refs {
		for i, words := 0, within(span{r.offset, r.typ.Size()}); i < len(words) && !r.effect; i++ {
			words[i].refs = append(words[i].refs, r)
		}
	}
	for w := range plans {
		plans[w].plain = plain[w]
	}
	return plans
}

// encode makes the image of cell.
func (c *Codec[S]) encode(image, cell unsafe.Pointer) {
	copy(bytesAt(image, c.root.size), bytesAt(cell, c.root.size))
	for _, at := range c.root.signed {
		at.foldSign(image, cell)
	}
	for i := range c.root.refs {
		if r := &c.root.refs[i]; !r.effect {
			c.number(r, image, cell)
		}
	}
}

func (c *Codec[S]) number(r *ref, image, cell unsafe.Pointer) {
	if r.distinct {
		if fits := c.writeBitset(r.bitsetIn(image), r.refType, unsafe.Add(cell, r.offset)); fits {
			return
		}
		*r.bitsetIn(image) = bitset{0, inDictionary}
	}
	c.left = c.writeRef(c.left[:0], r.refType, unsafe.Add(cell, r.offset), numbered)
	*r.numberIn(image) = c.caches[r.number].number(c.left)
}

// patch makes the image of cell from that of like, going by the words in which they differ. A reference
// that is the same in both is to something that cannot be edited, since all else is copied.
func (c *Codec[S]) patch(image, cell, likeImage, like unsafe.Pointer) {
	size := unsafe.Sizeof(Cell[S]{})
	copy(bytesAt(image, size), bytesAt(likeImage, size))
	if string(bytesAt(cell, size)) == string(bytesAt(like, size)) { // many steps change nothing
		return
	}
	done := ^uintptr(0) // the offset of the last ref that was numbered
	now, was := unsafe.Slice((*uint64)(cell), size/8), unsafe.Slice((*uint64)(like), size/8)
	for w := nextDifference(now, was, 0); w < len(now); w = nextDifference(now, was, w+1) {
		plan, word := &c.plans[w], wordAt(image, 8*w)
		*word ^= (*word ^ now[w]) & plan.plain
		for _, at := range plan.signed {
			at.foldSign(image, cell)
		}
		for i := range plan.refs {
			r := &plan.refs[i]
			if r.offset != done && !c.identicalRef(r.refType, unsafe.Add(cell, r.offset), unsafe.Add(like, r.offset)) {
				c.number(r, image, cell)
			}
			done = r.offset
		}
	}
}

// nextDifference returns the first position from i on at which a and b differ, or their length.
func nextDifference(a, b []uint64, i int) int {
	b = b[:len(a)]
	for ; i+4 <= len(a); i += 4 {
		if x, y := (*[4]uint64)(a[i:]), (*[4]uint64)(b[i:]); (x[0]^y[0])|(x[1]^y[1])|(x[2]^y[2])|(x[3]^y[3]) != 0 {
			break
		}
	}
	for i < len(a) && a[i] == b[i] {
		i++
	}
	return i
}

// foldSign copies an integer with its sign in the lowest bit, so that -1 does not set every bit, which the store would then keep.
func (s span) foldSign(dst, src unsafe.Pointer) {
	switch to, from := unsafe.Add(dst, s.offset), unsafe.Add(src, s.offset); s.size {
	case 8:
		*(*int64)(to) = *(*int64)(from)<<1 ^ *(*int64)(from)>>63
	case 4:
		*(*int32)(to) = *(*int32)(from)<<1 ^ *(*int32)(from)>>31
	default:
		*(*int16)(to) = *(*int16)(from)<<1 ^ *(*int16)(from)>>15
	}
}

func (s span) unfoldSign(base unsafe.Pointer) {
	switch at := unsafe.Add(base, s.offset); s.size {
	case 8:
		*(*uint64)(at) = *(*uint64)(at)>>1 ^ -(*(*uint64)(at) & 1)
	case 4:
		*(*uint32)(at) = *(*uint32)(at)>>1 ^ -(*(*uint32)(at) & 1)
	default:
		*(*uint16)(at) = *(*uint16)(at)>>1 ^ -(*(*uint16)(at) & 1)
	}
}
