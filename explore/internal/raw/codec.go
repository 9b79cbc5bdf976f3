package raw

import (
	"bytes"
	"reflect"
	"unsafe"
)

// A state has three representations, and the codec converts between them.
//
//   - A [Cell] is the Go value, which the model's functions get. Every cell that the codec
//     makes is in the normal form of package deep, and shares with another only what cannot be edited.
//   - A key is a byte string of any length: the scalars, and then what each reference
//     refers to, after its length (serial.go). Map entries are sorted, all NaNs are one,
//     and padding and effects are left out, so equal states have equal keys.
//   - An image is a fixed number of words, which the store keeps. It is the cell's own
//     memory with each outermost reference replaced by a number for what it refers
//     to (image.go, intern.go, bitsets.go). A flat state, which has none, is its own image.
//     Two images agree on the bits of [Codec.Care] exactly if the keys are equal.
//
// The type is analysed once, into offsets (layout.go); after that only maps and
// the types that interfaces hold need reflection. What cells refer to comes from an arena, and is valid until the next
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
	plans        []wordPlan   // unless it is flat
	effectWords  []maskedWord // where a flat state has its effects
	dictionaries []dictionary // by refType
}

type maskedWord struct {
	offset int
	mask   uint64
}

// NewCodec returns a codec for S, which must have passed deep.For. admit says
// why a state cannot hold a type that has turned up in an interface.
func NewCodec[S any](admit func(held reflect.Type) error) *Codec[S] {
	c := &catalog{admit: admit, layouts: map[reflect.Type]*layout{}, refTypes: map[reflect.Type]*refType{}}
	root, size := c.layoutOf(reflect.TypeFor[S]()), unsafe.Sizeof(Cell[S]{})
	sh := &shared{
		root: root, flat: len(root.refs) == 0 && size%8 == 0,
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
		if !r.effect && r.distinct {
			span{r.offset, unsafe.Sizeof(bitset{})}.mark(sh.care)
		} else if !r.effect {
			span{r.offset, 4}.mark(sh.care)
		}
	}
	if !sh.flat {
		sh.plans = planWords(root, sh.care)
	}
	for i := range sh.dictionaries {
		sh.dictionaries[i].bytes = &c.bytes
	}
	return (&Codec[S]{shared: sh, arena: arena{catalog: c}}).Fork()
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
	fork.catalog = c.catalog
	fork.fitCatalog()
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

// Scratch is [Codec.Fork] for use on c's goroutine. Where assignment copies a state,
// c itself will do.
func (c *Codec[S]) Scratch() *Codec[S] {
	if c.root.shallow {
		return c
	}
	return c.Fork()
}

// ReferencedBytes estimates from above how many bytes a copy of a state refers to, going by
// the states that c and its forks have encoded. Copies share their strings and collections.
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
	if !c.root.shallow {
		c.reset()
	}
}

// Flat reports whether a state is its own image.
func (c *Codec[S]) Flat() bool { return c.flat }

// Care returns the bits of an image that tell states apart.
func (c *Codec[S]) Care() []uint64 { return c.care }

// Bytes returns the memory that the dictionaries and the rosters of c and its forks take.
func (c *Codec[S]) Bytes() int64 { return c.catalog.bytes.Load() }

// Words views flat cells as images.
func (c *Codec[S]) Words(cells []Cell[S]) []uint64 {
	return unsafe.Slice((*uint64)(unsafe.Pointer(unsafe.SliceData(cells))), len(cells)*len(c.care))
}

func (c *Codec[S]) memory(cells []Cell[S]) []byte {
	return bytesAt(unsafe.Pointer(unsafe.SliceData(cells)), uintptr(len(cells))*unsafe.Sizeof(Cell[S]{}))
}

// Replace calls [Codec.Recycle], and makes dst a private copy of another cell, src.
func (c *Codec[S]) Replace(dst, src *Cell[S]) {
	*dst = *src
	if !c.root.shallow {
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
	for i := 0; i < len(cells) && !c.root.shallow; i++ {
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
	for t := 0; t < len(from) && !c.root.shallow; t++ {
		c.cloneRefs(c.root, unsafe.Pointer(&dst[t]), unsafe.Pointer(&src[from[t]]))
	}
}

// Same reports whether a and b are equal, effects included.
func (c *Codec[S]) Same(a, b *Cell[S]) bool {
	x, y := unsafe.Pointer(a), unsafe.Pointer(b)
	if c.root.shallow && string(bytesAt(x, c.root.size)) == string(bytesAt(y, c.root.size)) || c.identical(c.root, x, y) {
		return true
	}
	c.left, c.right = c.write(c.left[:0], c.root, x, numbered|withEffects), c.write(c.right[:0], c.root, y, numbered|withEffects)
	return bytes.Equal(c.left, c.right)
}

// SameAll is [Codec.Same] for two lists of one length.
func (c *Codec[S]) SameAll(a, b []Cell[S]) bool {
	if c.root.shallow && bytes.Equal(c.memory(a), c.memory(b)) {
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
	if !c.root.shallow {
		c.left = c.write(c.left[:0], c.root, unsafe.Pointer(src), numbered)
		c.read(string(c.left), c.root, unsafe.Pointer(dst), numbered)
		return !c.Same(dst, src)
	}
	*dst = *src
	had := false
	for _, r := range c.root.refs {
		if text := (*string)(unsafe.Add(unsafe.Pointer(dst), r.offset)); r.effect && *text != "" {
			*text, had = "", true
		}
	}
	return c.clearEffects(unsafe.Pointer(dst)) != 0 || had
}

// clearEffects zeroes a cell's own scalar effects, and returns the bits that were set.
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
	return c.write(buf, c.root, unsafe.Pointer(cell), 0)
}

// AppendWhole is [Codec.AppendKey] with the effects.
func (c *Codec[S]) AppendWhole(buf []byte, cell *Cell[S]) []byte {
	return c.write(buf, c.root, unsafe.Pointer(cell), withEffects)
}

// ReadKey sets cell to the state that has the given key.
func (c *Codec[S]) ReadKey(cell *Cell[S], key []byte) {
	text := unsafe.String(unsafe.SliceData(key), len(key))
	if !c.flat {
		text = string(key) // the state's strings will share it
	}
	c.read(text, c.root, unsafe.Pointer(cell), 0)
}
