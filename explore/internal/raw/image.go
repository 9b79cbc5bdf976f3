package raw

import "unsafe"

// Decode sets cells to the states whose images fill writes.
func (c *Codec[S]) Decode(cells []Cell[S], fill func(images []uint64)) {
	if c.flat {
		fill(c.words(cells))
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
		for _, r := range c.root.refs {
			if to := unsafe.Add(cell, r.offset); r.effect {
				c.readRef(noItems, r.refType, to, numbered)
			} else {
				c.readRef(c.caches[r.number].text(*r.numberIn(image)), r.refType, to, numbered)
			}
		}
	}
}

func (c *Codec[S]) image(images []uint64, i int) unsafe.Pointer {
	return unsafe.Pointer(&images[i*len(c.care)])
}

func (r ref) numberIn(image unsafe.Pointer) *uint32 { return (*uint32)(unsafe.Add(image, r.offset)) }

// Encode returns the images of cells, one after the other. They are valid until
// cells change or Encode is called again.
//
// origin may be nil. Otherwise it has, for each cell, a state that it is
// probably much like: an index into like, which Decode must have filled last.
func (c *Codec[S]) Encode(cells, like []Cell[S], origin []uint32) []uint64 {
	var images []uint64
	if c.flat {
		images = c.words(cells)
	} else {
		c.encoded = Sized(c.encoded, len(cells)*len(c.care))
		images = c.encoded
		for i := range cells {
			if image, cell := c.image(images, i), unsafe.Pointer(&cells[i]); origin == nil {
				c.encode(image, cell, nil, nil)
			} else {
				c.encode(image, cell, c.image(c.decoded, int(origin[i])), unsafe.Pointer(&like[origin[i]]))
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

func (c *Codec[S]) encode(image, cell, likeImage, like unsafe.Pointer) {
	size := c.root.size
	if like != nil && string(bytesAt(cell, size)) == string(bytesAt(like, size)) {
		copy(bytesAt(image, size), bytesAt(likeImage, size))
		return
	}
	copy(bytesAt(image, size), bytesAt(cell, size))
	for _, at := range c.root.signed {
		at.foldSign(image)
	}
	for _, r := range c.root.refs {
		switch value := unsafe.Add(cell, r.offset); {
		case r.effect:
		case like != nil && c.identicalRef(r.refType, value, unsafe.Add(like, r.offset)):
			*r.numberIn(image) = *r.numberIn(likeImage)
		default:
			c.left = c.writeRef(c.left[:0], r.refType, value, numbered)
			*r.numberIn(image) = c.caches[r.number].number(c.left)
		}
	}
}

// foldSign moves an integer's sign to its lowest bit, so that -1 does not set every bit, which the store would then keep.
func (s span) foldSign(base unsafe.Pointer) {
	switch at := unsafe.Add(base, s.offset); s.size {
	case 8:
		*(*int64)(at) = *(*int64)(at)<<1 ^ *(*int64)(at)>>63
	case 4:
		*(*int32)(at) = *(*int32)(at)<<1 ^ *(*int32)(at)>>31
	default:
		*(*int16)(at) = *(*int16)(at)<<1 ^ *(*int16)(at)>>15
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
