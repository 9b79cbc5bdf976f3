package raw

import (
	"fmt"
	"math"
	"reflect"
	"unsafe"
)

// A Cell holds a state in a whole number of words.
type Cell[S any] struct {
	_     [0]uint64
	State S
}

// A Codec turns states into images and back. An image is a fixed number of
// words, in which two states agree on the bits of [Codec.Care] exactly if they
// are equal, effects aside.
//
// A Codec is for one goroutine; [Codec.Fork] makes one for another.
type Codec[S any] struct {
	*shape
}

// shape says what each bit of a state is for. Padding is in neither mask.
type shape struct {
	care    []uint64
	effects []maskedWord
	floats  []float
}

type maskedWord struct {
	index int
	mask  uint64
}

type float struct{ offset, size uintptr }

// NewCodec returns a codec for S.
func NewCodec[S any]() (*Codec[S], error) {
	words := int(unsafe.Sizeof(Cell[S]{})) / 8
	sh := &shape{care: make([]uint64, words)}
	effects := make([]uint64, words)
	if err := sh.survey(reflect.TypeFor[S](), 0, sh.care, effects); err != nil {
		return nil, err
	}
	for i, mask := range effects {
		if mask != 0 {
			sh.effects = append(sh.effects, maskedWord{i, mask})
		}
	}
	return &Codec[S]{shape: sh}, nil
}

func (sh *shape) survey(t reflect.Type, offset uintptr, mask, effects []uint64) error {
	switch t.Kind() {
	case reflect.Struct:
		for i := range t.NumField() {
			f, into := t.Field(i), mask
			if f.Tag.Get("model") == "effect" {
				into = effects
			}
			if f.Name == "_" {
				continue
			}
			if err := sh.survey(f.Type, offset+f.Offset, into, effects); err != nil {
				return err
			}
		}
		return nil
	case reflect.Array:
		for i := range t.Len() {
			if err := sh.survey(t.Elem(), offset+uintptr(i)*t.Elem().Size(), mask, effects); err != nil {
				return err
			}
		}
		return nil
	case reflect.Float32, reflect.Float64:
		sh.floats = append(sh.floats, float{offset, t.Size()})
	case reflect.String, reflect.Slice, reflect.Map, reflect.Pointer, reflect.Interface, reflect.Func, reflect.Chan, reflect.UnsafePointer:
		return fmt.Errorf("a state cannot hold a %s", t)
	}
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(mask))), 8*len(mask))
	for i := range t.Size() {
		bytes[offset+i] = 0xff
	}
	return nil
}

// Fork returns a codec whose images can be compared with c's.
func (c *Codec[S]) Fork() *Codec[S] { return &Codec[S]{shape: c.shape} }

// Care returns the bits of an image that tell states apart.
func (c *Codec[S]) Care() []uint64 { return c.care }

// HasEffects reports whether S has a field that is an effect.
func (c *Codec[S]) HasEffects() bool { return len(c.effects) > 0 }

func (c *Codec[S]) words(cells []Cell[S]) []uint64 {
	return unsafe.Slice((*uint64)(unsafe.Pointer(unsafe.SliceData(cells))), len(cells)*len(c.care))
}

func (c *Codec[S]) wordsOf(cell *Cell[S]) []uint64 {
	return unsafe.Slice((*uint64)(unsafe.Pointer(cell)), len(c.care))
}

// Encode returns the images of cells, one after the other. They are valid until
// cells change or c is used again.
func (c *Codec[S]) Encode(cells []Cell[S]) []uint64 {
	for _, f := range c.floats {
		for i := range cells {
			f.unifyNaN(unsafe.Pointer(&cells[i]))
		}
	}
	return c.words(cells)
}

func (f float) unifyNaN(base unsafe.Pointer) {
	if f.size == 4 {
		if x := (*float32)(unsafe.Add(base, f.offset)); *x != *x {
			*x = float32(math.NaN())
		}
	} else if x := (*float64)(unsafe.Add(base, f.offset)); *x != *x {
		*x = math.NaN()
	}
}

// Decode sets cells to the states whose images fill writes.
func (c *Codec[S]) Decode(cells []Cell[S], fill func(images []uint64)) {
	fill(c.words(cells))
}

// Copy makes dst a private copy of src.
func (c *Codec[S]) Copy(dst, src *Cell[S]) { *dst = *src }

// Same reports whether a and b are equal, effects included.
func (c *Codec[S]) Same(a, b *Cell[S]) bool {
	for _, f := range c.floats {
		f.unifyNaN(unsafe.Pointer(a))
		f.unifyNaN(unsafe.Pointer(b))
	}
	x, y := c.wordsOf(a), c.wordsOf(b)
	var diff uint64
	for i, care := range c.care {
		diff |= (x[i] ^ y[i]) & care
	}
	for _, e := range c.effects {
		diff |= (x[e.index] ^ y[e.index]) & e.mask
	}
	return diff == 0
}

// Snapshot appends to buf a record of cells that [Codec.Unchanged] can test.
func (c *Codec[S]) Snapshot(buf []byte, cells []Cell[S]) []byte {
	return append(buf, c.bytes(cells)...)
}

// Unchanged reports whether cells are as they were at the snapshot.
func (c *Codec[S]) Unchanged(snapshot []byte, cells []Cell[S]) bool {
	return string(snapshot) == string(c.bytes(cells))
}

func (c *Codec[S]) bytes(cells []Cell[S]) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(cells))), 8*len(cells)*len(c.care))
}

// ClearEffects zeroes the effects in cell, and reports whether any was set.
func (c *Codec[S]) ClearEffects(cell *Cell[S]) bool {
	words := c.wordsOf(cell)
	var set uint64
	for _, e := range c.effects {
		set |= words[e.index] & e.mask
		words[e.index] &^= e.mask
	}
	return set != 0
}
