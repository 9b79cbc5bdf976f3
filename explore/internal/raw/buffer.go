package raw

import (
	"slices"
	"unsafe"
)

// mapFrom is the size in bytes from which a Buffer leaves the Go heap. Below it,
// system calls would cost more than a small search does.
const mapFrom = 1 << 20

// HugePage is the unit in which mapped memory comes, in bytes.
const HugePage = 2 << 20

// Plain is what a [Buffer] can hold: nothing that the collector must see.
type Plain interface {
	~bool | ~uint8 | ~uint32 | ~uint64 | ~int64 | ~int
}

// A Buffer is an array that grows without a second copy, and gives its memory
// back at once, where the operating system allows. The zero value is empty.
type Buffer[T Plain] struct {
	// Items is valid until the next Grow, Append or Free.
	Items  []T
	mapped []byte
}

// Grow makes room for at least n items in all, and keeps len(Items). New room
// is zero, and takes no memory until it is written.
func (b *Buffer[T]) Grow(n int) error {
	if n <= cap(b.Items) {
		return nil
	}
	size := n * int(unsafe.Sizeof(*new(T)))
	if size < mapFrom || !CanMap {
		b.Items = append(make([]T, 0, n), b.Items...)
		return nil
	}
	mapped, err := remap(b.mapped, size)
	if err != nil {
		return err
	}
	items := unsafe.Slice((*T)(unsafe.Pointer(&mapped[0])), n)[:len(b.Items)]
	if b.mapped == nil {
		copy(items, b.Items)
	}
	b.Items, b.mapped = items, mapped
	return nil
}

// Resize lengthens Items to n.
func (b *Buffer[T]) Resize(n int) error {
	if err := b.Grow(n); err != nil {
		return err
	}
	b.Items = b.Items[:n]
	return nil
}

// Reset makes Items n zeros. Mapped memory is used again, since fresh pages cost
// more than clearing; the heap's is let go before more is taken.
func (b *Buffer[T]) Reset(n int) error {
	if b.mapped == nil {
		b.Free()
	}
	clear(b.Items)
	return b.Resize(n)
}

// Populate asks the system for the memory of the nth huge page now, so that the
// first write to it need not wait. It may run beside writes to Items.
func (b *Buffer[T]) Populate(n int) {
	if (n+1)*HugePage <= len(b.mapped) {
		populate(b.mapped[n*HugePage:][:HugePage])
	}
}

// Append adds items at the end.
func (b *Buffer[T]) Append(items ...T) error {
	if n := len(b.Items) + len(items); n > cap(b.Items) {
		if err := b.Grow(max(n, 2*cap(b.Items))); err != nil {
			return err
		}
	}
	b.Items = append(b.Items, items...)
	return nil
}

// Bytes returns the size of Items.
func (b *Buffer[T]) Bytes() int64 {
	return int64(len(b.Items)) * int64(unsafe.Sizeof(*new(T)))
}

// Free empties b and releases its memory.
func (b *Buffer[T]) Free() {
	if b.mapped != nil {
		unmap(b.mapped)
	}
	*b = Buffer[T]{}
}

// Sized returns a slice of length n, of any content, that reuses buf if it can.
func Sized[T any](buf []T, n int) []T {
	if n <= cap(buf) {
		return buf[:n]
	}
	return slices.Grow(buf[:0], n)[:n]
}
