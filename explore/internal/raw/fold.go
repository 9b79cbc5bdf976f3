package raw

import (
	"math/bits"
	"unsafe"
)

// Lanes is the number of neighbouring words that a [Fold] reads.
const Lanes = 4

// Rows is a table of words, with Width in each row.
type Rows struct {
	Words []uint64
	Width int
}

// column returns the start of a column of n rows, and the bytes from row to row.
func (r Rows) column(c, n int) (unsafe.Pointer, int) {
	_ = r.Words[(n-1)*r.Width+c]
	return unsafe.Pointer(&r.Words[c]), 8 * r.Width
}

func wordAt(base unsafe.Pointer, offset int) *uint64 { return (*uint64)(unsafe.Add(base, offset)) }

// Union returns the bits that are set in column c of any of the first n rows.
func (r Rows) Union(c, n int) (union uint64) {
	if n == 0 {
		return 0
	}
	p, step := r.column(c, n)
	at, end := 0, n*step
	for ; at+4*step <= end; at += 4 * step {
		row := unsafe.Add(p, at)
		union |= *wordAt(row, 0) | *wordAt(row, step) | *wordAt(row, 2*step) | *wordAt(row, 3*step)
	}
	for ; at < end; at += step {
		union |= *wordAt(p, at)
	}
	return union
}

// Move adds to column to of dst the bits of mask in column from of src, rotated
// left by turn, for n rows.
//
//go:noinline
func Move(dst Rows, to int, src Rows, from, n int, mask uint64, turn int) {
	if n == 0 {
		return
	}
	d, dstStep := dst.column(to, n)
	s, srcStep := src.column(from, n)
	for i, j, end := 0, 0, n*dstStep; i < end; i, j = i+dstStep, j+srcStep {
		*wordAt(d, i) |= bits.RotateLeft64(*wordAt(s, j)&mask, turn)
	}
}

// A Fold is a [Move] into one column from each of some neighbouring columns.
type Fold struct {
	From, To int
	Masks    [Lanes]uint64
	Turns    [Lanes]uint64 // below 64
}

// Apply does f's moves for n rows.
func (f *Fold) Apply(dst, src Rows, n int) {
	// The vector code reads every lane, even past the end of a row.
	fours := min(n, (len(src.Words)-f.From-Lanes+src.Width)/max(1, src.Width)) / 4
	if hasVectors && fours > 0 {
		_ = dst.Words[(4*fours-1)*dst.Width+f.To]
		foldVector(&dst.Words[f.To], dst.Width, &src.Words[f.From], src.Width, fours, f)
		dst.Words, src.Words, n = dst.Words[4*fours*dst.Width:], src.Words[4*fours*src.Width:], n-4*fours
	}
	f.applyPortable(dst, src, n)
}

func (f *Fold) applyPortable(dst, src Rows, n int) {
	for lane := 0; lane < Lanes && n > 0; lane++ {
		if f.Masks[lane] != 0 {
			Move(dst, f.To, src, f.From+lane, n, f.Masks[lane], int(f.Turns[lane]))
		}
	}
}
