// Package bitwise is what a compiler tells the search about a machine whose state is an array of
// words: which bits each function reads and writes, and which are only masks and compares.
//
// Each description is filed under the function that it is true of. So a machine whose functions
// have been wrapped or replaced has none for those, and is searched by calling them.
package bitwise

import "unsafe"

// A Machine is hidden in a model.Machine. Its functions are deterministic, and only a Do edits a state.
type Machine struct {
	Actions map[[2]Func]*Action // by When and Do
	// Tests has the bits that a state property reads, none of which is an effect. To call
	// it again where those bits are the same does nothing new.
	Tests map[Func]Bits
}

// A Func identifies one closure.
type Func unsafe.Pointer

// FuncOf returns the identity of f, which is a func.
func FuncOf[S any, F func(*S) | func(*S) bool](f F) Func { return *(*Func)(unsafe.Pointer(&f)) }

// Bits is a mask for each stored word of a state.
type Bits []uint64

// Meets reports whether b and c share a bit.
func (b Bits) Meets(c Bits) bool {
	for w := range b {
		if b[w]&c[w] != 0 {
			return true
		}
	}
	return false
}

// An Action describes a When and a Do.
type Action struct {
	// Reads has all that can bear on either, and Writes all that Do can change.
	Reads, Writes Bits
	// Cases exclude each other, and When is false where none holds.
	Cases []Case
	// Sets, if Do is nothing else, gives the bits of each Mask the value of Bits. Do must
	// still be called once, since it may note that it has run.
	Sets     []Pattern
	OnlySets bool
}

// A Pattern is a value for some bits of one word.
type Pattern struct {
	Word       int
	Mask, Bits uint64
}

// A Match compares some bits of one word with those of another, once that is rotated left.
type Match struct {
	Word, From, Turn int
	Mask             uint64
}

// A Case holds if a state has every pattern of Is and none of IsNot, and the bits of each of Same are equal.
type Case struct {
	Is, IsNot []Pattern // each of IsNot lies in one byte
	Same      []Match
	// Sure says that When is then true. Otherwise it must be asked.
	Sure bool
}

// Commutes reports whether neither action can enable or disable the other, and their order makes no difference.
func (a *Action) Commutes(b *Action) bool {
	return !a.Writes.Meets(b.Reads) && !b.Writes.Meets(a.Reads) && !a.Writes.Meets(b.Writes)
}
