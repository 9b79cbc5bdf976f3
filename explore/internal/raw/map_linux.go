//go:build linux && !purego

package raw

import "golang.org/x/sys/unix"

// CanMap reports whether a large [Buffer] lies outside the Go heap.
const CanMap = true

// remap returns at least size bytes that begin with old, which may be nil.
func remap(old []byte, size int) (mapped []byte, err error) {
	size = (size + HugePage - 1) &^ (HugePage - 1)
	if size <= len(old) {
		return old, nil
	}
	if old != nil {
		return unix.Mremap(old, size, unix.MREMAP_MAYMOVE)
	}
	mapped, err = unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_NORESERVE)
	if err == nil {
		_ = unix.Madvise(mapped, unix.MADV_HUGEPAGE) // only a hint
	}
	return mapped, err
}

func unmap(mapped []byte) {
	_ = unix.Munmap(mapped) // fails only for memory that remap did not return
}

func populate(mapped []byte) {
	_ = unix.Madvise(mapped, unix.MADV_POPULATE_WRITE) // only a hint
}
