package raw

import (
	"bytes"
	"reflect"
	"slices"
	"sync/atomic"
	"unsafe"
)

// A Cell holds a state in a whole number of words.
type Cell[S any] struct {
	_     [0]uint64
	State S
}

// A Codec copies and compares states, and turns them into images and back. An
// image is a fixed number of words, in which two states agree on the bits of
// [Codec.Care] exactly if they are equal, effects aside.
//
// A flat state is its own image. In any other, each string, slice, map or
// pointer that is no part of another is replaced by its number in a dictionary.
//
// A Codec is for one goroutine; [Codec.Fork] makes one for another.
type Codec[S any] struct {
	*shape
	heap
	caches           []cache // by target
	decoded, encoded []uint64
	left, right      []byte
}

// shape is what the codecs of one search share.
type shape struct {
	root          *form
	flat          bool
	care, effects []uint64     // masks over an image
	effectWords   []maskedWord // the words of effects that are not zero
	hasEffects    bool
	forms         int
	dictionaries  []dictionary // by target
	bytes         atomic.Int64
}

type maskedWord struct {
	offset int
	mask   uint64
}

// NewCodec returns a codec for S, which must have passed deep.For.
func NewCodec[S any]() *Codec[S] {
	c := catalog{map[reflect.Type]*form{}, map[reflect.Type]*target{}}
	root, size := c.form(reflect.TypeFor[S]()), unsafe.Sizeof(Cell[S]{})
	sh := &shape{
		root: root, flat: len(root.refs) == 0 && size%8 == 0, forms: len(c.forms),
		care: make([]uint64, (size+7)/8), effects: make([]uint64, (size+7)/8),
		dictionaries: make([]dictionary, len(c.targets)),
	}
	root.stored.each(func(at span) { at.mark(sh.care) })
	root.effects.each(func(at span) { at.mark(sh.effects) })
	for i, mask := range sh.effects {
		if mask != 0 {
			sh.effectWords = append(sh.effectWords, maskedWord{8 * i, mask})
		}
	}
	for _, r := range root.refs {
		if !r.effect {
			span{r.offset, 4}.mark(sh.care)
		}
	}
	for _, f := range c.forms {
		sh.hasEffects = sh.hasEffects || f.hasEffects()
	}
	for i := range sh.dictionaries {
		sh.dictionaries[i].bytes = &sh.bytes
	}
	return (&Codec[S]{shape: sh}).Fork()
}

func (s span) mark(mask []uint64) {
	bytes := s.bytes(unsafe.Pointer(unsafe.SliceData(mask)))
	for i := range bytes {
		bytes[i] = 0xff
	}
}

// Fork returns a codec whose images can be compared with c's.
func (c *Codec[S]) Fork() *Codec[S] {
	fork := &Codec[S]{shape: c.shape, caches: make([]cache, len(c.dictionaries))}
	fork.blocks, fork.maps = make([]block, c.forms), make([]mapPool, len(c.dictionaries))
	fork.rooms = make([][]*entryRoom, len(c.dictionaries))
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

// Weight estimates from above how many bytes a copy of a state refers to, going by
// the states that c and its forks have encoded. Copies share their strings.
func (c *Codec[S]) Weight() (bytes int) {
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

// HasEffects reports whether S has a field that is an effect, at any depth.
func (c *Codec[S]) HasEffects() bool { return c.hasEffects }

// Bytes returns the memory that the dictionaries of c and its forks take.
func (c *Codec[S]) Bytes() int64 { return c.bytes.Load() }

// words views flat cells as images.
func (c *Codec[S]) words(cells []Cell[S]) []uint64 {
	return unsafe.Slice((*uint64)(unsafe.Pointer(unsafe.SliceData(cells))), len(cells)*len(c.care))
}

func (c *Codec[S]) wordsOf(cell *Cell[S]) []uint64 {
	return unsafe.Slice((*uint64)(unsafe.Pointer(cell)), len(c.care))
}

func (c *Codec[S]) memory(cells []Cell[S]) []byte {
	return bytesAt(unsafe.Pointer(unsafe.SliceData(cells)), uintptr(len(cells))*unsafe.Sizeof(Cell[S]{}))
}

// Copy makes dst a private copy of src. The two must be different cells.
func (c *Codec[S]) Copy(dst, src *Cell[S]) {
	*dst = *src
	if !c.flat {
		c.cloneRefs(c.root, unsafe.Pointer(dst), unsafe.Pointer(src))
	}
}

// Replace is [Codec.Recycle] and then [Codec.Copy], for a codec that keeps one state.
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
	if !c.hasEffects {
		c.Copy(dst, src)
		return false
	}
	if !c.flat {
		c.left = c.AppendKey(c.left[:0], src)
		c.ReadKey(dst, c.left)
		return !c.Same(dst, src)
	}
	to, from := c.wordsOf(dst), c.wordsOf(src)
	var set uint64
	for i, mask := range c.effects {
		to[i], set = from[i]&^mask, set|from[i]&mask
	}
	return set != 0
}

// StripAll is [Codec.Strip] for those of src that have effects. It fills dst and
// their positions from the front, and returns how many there are.
func (c *Codec[S]) StripAll(dst, src []Cell[S], positions []uint32) (n int) {
	if !c.flat {
		for t := range src {
			if positions[n] = uint32(t); c.Strip(&dst[n], &src[t]) {
				n++
			}
		}
		return n
	}
	for t := range src {
		dst[n], positions[n] = src[t], uint32(t)
		var set uint64
		for _, e := range c.effectWords {
			word := wordAt(unsafe.Pointer(&dst[n]), e.offset)
			set, *word = set|*word&e.mask, *word&^e.mask
		}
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
	c.decoded = slices.Grow(c.decoded[:0], len(cells)*len(c.care))[:len(cells)*len(c.care)]
	fill(c.decoded)
	for i := range cells {
		image, cell := c.image(c.decoded, i), unsafe.Pointer(&cells[i])
		cells[i] = Cell[S]{}
		c.root.stored.each(func(at span) { copy(at.bytes(cell), at.bytes(image)) })
		for _, r := range c.root.refs {
			if to := unsafe.Add(cell, r.offset); r.effect {
				c.readRef(noItems, r.target, to)
			} else {
				c.readRef(c.caches[r.number].text(*r.numberIn(image)), r.target, to)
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
		c.encoded = slices.Grow(c.encoded[:0], len(cells)*len(c.care))[:len(cells)*len(c.care)]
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
		case like != nil && c.identicalRef(r.target, value, unsafe.Add(like, r.offset)):
			*r.numberIn(image) = *r.numberIn(likeImage)
		default:
			c.left = c.writeRef(c.left[:0], r.target, value, false)
			*r.numberIn(image) = c.caches[r.number].number(c.left)
		}
	}
}
