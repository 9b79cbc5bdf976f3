package raw

import (
	"bytes"
	"reflect"
	"sync/atomic"
	"unsafe"
)

// A state has three representations, and the codec converts between them.
//
//   - A [Cell] is the Go value, which the model's functions get. Every cell that the codec
//     makes is in the normal form of package deep, and shares only strings with another.
//   - A key is a byte string of any length: the scalars, and then what each reference
//     refers to, after its length (serial.go). Map entries are sorted, all NaNs are one,
//     and padding and effects are left out, so equal states have equal keys.
//   - An image is a fixed number of words, which the store keeps. It is the cell's own
//     memory with each outermost string, slice, map or pointer replaced by a number for
//     its part of the key (intern.go). A flat state, which has none, is its own image.
//     Two images agree on the bits of [Codec.Care] exactly if the keys are equal.
//
// The type is analysed once, into offsets (layout.go); after that only maps need
// reflection. What cells refer to comes from an arena, and is valid until the next
// [Codec.Recycle]. The codec shares no code with package deep, which the naive checker uses.

// A Cell holds a state in a whole number of words.
type Cell[S any] struct {
	_     [0]uint64
	State S
}

// A Codec copies and compares states, and turns them into keys and images and back.
// It is for one goroutine; [Codec.Fork] makes one for another.
type Codec[S any] struct {
	*shared
	arena
	caches           []cache // by refType
	decoded, encoded []uint64
	left, right      []byte
}

// shared is what the codecs of one search share.
type shared struct {
	root         *layout
	flat         bool
	care         []uint64     // a mask over an image
	effectWords  []maskedWord // where a flat state has its effects
	layouts      int
	dictionaries []dictionary // by refType
	bytes        atomic.Int64
}

type maskedWord struct {
	offset int
	mask   uint64
}

// NewCodec returns a codec for S, which must have passed deep.For.
func NewCodec[S any]() *Codec[S] {
	c := catalog{map[reflect.Type]*layout{}, map[reflect.Type]*refType{}}
	root, size := c.layoutOf(reflect.TypeFor[S]()), unsafe.Sizeof(Cell[S]{})
	sh := &shared{
		root: root, flat: len(root.refs) == 0 && size%8 == 0, layouts: len(c.layouts),
		care: make([]uint64, (size+7)/8), dictionaries: make([]dictionary, len(c.refTypes)),
	}
	root.stored.each(func(at span) { at.mark(sh.care) })
	effects := make([]uint64, len(sh.care))
	root.effects.each(func(at span) { at.mark(effects) })
	for i, mask := range effects {
		if mask != 0 {
			sh.effectWords = append(sh.effectWords, maskedWord{8 * i, mask})
		}
	}
	for _, r := range root.refs {
		if !r.effect {
			span{r.offset, 4}.mark(sh.care)
		}
	}
	for i := range sh.dictionaries {
		sh.dictionaries[i].bytes = &sh.bytes
	}
	return (&Codec[S]{shared: sh}).Fork()
}

func (s span) mark(mask []uint64) {
	bytes := s.bytes(unsafe.Pointer(unsafe.SliceData(mask)))
	for i := range bytes {
		bytes[i] = 0xff
	}
}

// Fork returns a codec whose images can be compared with c's.
func (c *Codec[S]) Fork() *Codec[S] {
	fork := &Codec[S]{shared: c.shared, caches: make([]cache, len(c.dictionaries))}
	fork.blocks, fork.maps = make([]block, c.layouts), make([]mapPool, len(c.dictionaries))
	for i := range fork.caches {
		fork.caches[i].dictionary = &c.dictionaries[i]
	}
	return fork
}

// Shuffling is [Codec.Fork] for a codec that fills each map of a copy in a random
// order. A range over a small map only starts at a random place in that order.
func (c *Codec[S]) Shuffling() *Codec[S] {
	fork := c.Fork()
	fork.shuffles = true
	return fork
}

// Scratch is [Codec.Fork] for use on c's goroutine. Where states refer to nothing,
// c itself will do.
func (c *Codec[S]) Scratch() *Codec[S] {
	if c.flat {
		return c
	}
	return c.Fork()
}

// ReferencedBytes estimates from above how many bytes a copy of a state refers to, going by
// the states that c and its forks have encoded. Copies share their strings.
func (c *Codec[S]) ReferencedBytes() (bytes int) {
	for _, r := range c.root.refs {
		if r.kind != reflect.String {
			bytes += int(c.dictionaries[r.number].longest.Load())
		}
	}
	return bytes
}

// Recycle takes back the memory of every state that c has made. Until it is
// called, they stay valid.
func (c *Codec[S]) Recycle() {
	if !c.flat {
		c.reset()
	}
}

// Care returns the bits of an image that tell states apart.
func (c *Codec[S]) Care() []uint64 { return c.care }

// Bytes returns the memory that the dictionaries of c and its forks take.
func (c *Codec[S]) Bytes() int64 { return c.bytes.Load() }

// words views flat cells as images.
func (c *Codec[S]) words(cells []Cell[S]) []uint64 {
	return unsafe.Slice((*uint64)(unsafe.Pointer(unsafe.SliceData(cells))), len(cells)*len(c.care))
}

func (c *Codec[S]) memory(cells []Cell[S]) []byte {
	return bytesAt(unsafe.Pointer(unsafe.SliceData(cells)), uintptr(len(cells))*unsafe.Sizeof(Cell[S]{}))
}

// Replace calls [Codec.Recycle], and makes dst a private copy of another cell, src.
func (c *Codec[S]) Replace(dst, src *Cell[S]) {
	*dst = *src
	if !c.flat {
		c.replaceRefs(unsafe.Pointer(dst), unsafe.Pointer(src))
	}
}

// replaceRefs is apart so that Replace can be inlined.
func (c *Codec[S]) replaceRefs(dst, src unsafe.Pointer) {
	c.reset()
	c.cloneRefs(c.root, dst, src)
}

// CopyAll returns private copies of cells, in buf if it has room.
func (c *Codec[S]) CopyAll(buf, cells []Cell[S]) []Cell[S] {
	buf = append(buf[:0], cells...)
	for i := 0; i < len(cells) && !c.flat; i++ {
		c.cloneRefs(c.root, unsafe.Pointer(&buf[i]), unsafe.Pointer(&cells[i]))
	}
	return buf
}

// Gather makes each of dst a private copy of the cell of src that from names.
func (c *Codec[S]) Gather(dst, src []Cell[S], from []uint32) {
	dst = dst[:len(from)]
	for t, i := range from {
		dst[t] = src[i]
	}
	for t := 0; t < len(from) && !c.flat; t++ {
		c.cloneRefs(c.root, unsafe.Pointer(&dst[t]), unsafe.Pointer(&src[from[t]]))
	}
}

// Same reports whether a and b are equal, effects included.
func (c *Codec[S]) Same(a, b *Cell[S]) bool {
	x, y := unsafe.Pointer(a), unsafe.Pointer(b)
	if c.flat && string(bytesAt(x, c.root.size)) == string(bytesAt(y, c.root.size)) || c.identical(c.root, x, y) {
		return true
	}
	c.left, c.right = c.write(c.left[:0], c.root, x, true), c.write(c.right[:0], c.root, y, true)
	return bytes.Equal(c.left, c.right)
}

// SameAll is [Codec.Same] for two lists of one length.
func (c *Codec[S]) SameAll(a, b []Cell[S]) bool {
	if c.flat && bytes.Equal(c.memory(a), c.memory(b)) {
		return true
	}
	for i := range a {
		if !c.Same(&a[i], &b[i]) {
			return false
		}
	}
	return true
}

// Strip makes dst a private copy of src without its effects, and reports
// whether src has any. The two must be different cells.
func (c *Codec[S]) Strip(dst, src *Cell[S]) bool {
	if !c.flat {
		c.left = c.AppendKey(c.left[:0], src)
		c.ReadKey(dst, c.left)
		return !c.Same(dst, src)
	}
	*dst = *src
	return c.clearEffects(unsafe.Pointer(dst)) != 0
}

// clearEffects zeroes the effects of a flat cell, and returns the bits that were set.
func (sh *shared) clearEffects(cell unsafe.Pointer) (set uint64) {
	for _, e := range sh.effectWords {
		word := wordAt(cell, e.offset)
		set, *word = set|*word&e.mask, *word&^e.mask
	}
	return set
}

// StripAll is [Codec.Strip] for those of src that have effects. It fills dst and
// their positions from the front, and returns how many there are.
func (c *Codec[S]) StripAll(dst, src []Cell[S], positions []uint32) (n int) {
	if !c.flat {
		for t := range src {
			positions[n] = uint32(t)
			if hadEffects := c.Strip(&dst[n], &src[t]); hadEffects {
				n++
			}
		}
		return n
	}
	for t := range src {
		dst[n], positions[n] = src[t], uint32(t)
		set := c.clearEffects(unsafe.Pointer(&dst[n]))
		n += int((set | -set) >> 63)
	}
	return n
}

// AppendKey appends bytes that are the same for two states exactly if they are
// equal, effects aside. Unlike an image, a key is the same in every run.
func (c *Codec[S]) AppendKey(buf []byte, cell *Cell[S]) []byte {
	return c.write(buf, c.root, unsafe.Pointer(cell), false)
}

// AppendWhole is [Codec.AppendKey] with the effects.
func (c *Codec[S]) AppendWhole(buf []byte, cell *Cell[S]) []byte {
	return c.write(buf, c.root, unsafe.Pointer(cell), true)
}

// ReadKey sets cell to the state that has the given key.
func (c *Codec[S]) ReadKey(cell *Cell[S], key []byte) {
	text := unsafe.String(unsafe.SliceData(key), len(key))
	if !c.flat {
		text = string(key) // the state's strings will share it
	}
	c.read(text, c.root, unsafe.Pointer(cell))
}

// Decode sets cells to the states whose images fill writes.
func (c *Codec[S]) Decode(cells []Cell[S], fill func(images []uint64)) {
	if c.flat {
		fill(c.words(cells))
		return
	}
	c.decoded = Sized(c.decoded, len(cells)*len(c.care))
	fill(c.decoded)
	for i := range cells {
		image, cell := c.image(c.decoded, i), unsafe.Pointer(&cells[i])
		cells[i] = Cell[S]{}
		c.root.stored.each(func(at span) { copy(at.bytes(cell), at.bytes(image)) })
		for _, r := range c.root.refs {
			if to := unsafe.Add(cell, r.offset); r.effect {
				c.readRef(noItems, r.refType, to)
			} else {
				c.readRef(c.caches[r.number].text(*r.numberIn(image)), r.refType, to)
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
			image, cell := c.image(images, i), unsafe.Pointer(&cells[i])
			copy(bytesAt(image, c.root.size), bytesAt(cell, c.root.size))
			if origin == nil {
				c.numberRefs(image, cell, nil, nil)
			} else {
				j := int(origin[i])
				c.numberRefs(image, cell, c.image(c.decoded, j), unsafe.Pointer(&like[j]))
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

func (c *Codec[S]) numberRefs(image, cell, likeImage, like unsafe.Pointer) {
	for _, r := range c.root.refs {
		switch value := unsafe.Add(cell, r.offset); {
		case r.effect:
		case like != nil && c.identicalRef(r.refType, value, unsafe.Add(like, r.offset)):
			*r.numberIn(image) = *r.numberIn(likeImage)
		default:
			c.left = c.writeRef(c.left[:0], r.refType, value, false)
			*r.numberIn(image) = c.caches[r.number].number(c.left)
		}
	}
}
