package search

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/latebrake-tools/modelcheck/explore/internal/raw"
)

// The loops here call the model's functions, which clobber every register. So
// they keep few variables, and branch on no answer, which would be a guess.

// unanswered stands in answers until a call returns, and shows which panicked.
const unanswered = 2

var noAnswers = bytes.Repeat([]byte{unanswered}, maxChunk)

func bit(b bool) (one byte) {
	if b {
		one = 1
	}
	return one
}

// evaluateAll sets an answer of 0 or 1 for each of cells.
func evaluateAll[S any](answers []byte, cells []raw.Cell[S], test func(*S) bool) {
	i := 0
	for ; i+8 <= len(cells); i += 8 {
		a, c := (*[8]byte)(answers[i:]), (*[8]raw.Cell[S])(cells[i:])
		a[0] = bit(test(&c[0].State))
		a[1] = bit(test(&c[1].State))
		a[2] = bit(test(&c[2].State))
		a[3] = bit(test(&c[3].State))
		a[4] = bit(test(&c[4].State))
		a[5] = bit(test(&c[5].State))
		a[6] = bit(test(&c[6].State))
		a[7] = bit(test(&c[7].State))
	}
	for ; i < len(cells); i++ {
		answers[i] = bit(test(&cells[i].State))
	}
}

// listTrue lists the positions of the answers that are 1, and returns how many
// there are. answers must have room to be read in whole runs of 64.
func listTrue(list []uint32, answers []byte) (n int) {
	for start := 0; start < len(answers); start += 64 {
		run := (*[64]byte)(answers[start : start+64])
		eight := func(at int) uint64 {
			const low, gather = 0x0101010101010101, 0x0102040810204080
			return binary.LittleEndian.Uint64(run[at:]) & low * gather >> 56 << at
		}
		yes := eight(0) | eight(8) | eight(16) | eight(24) | eight(32) | eight(40) | eight(48) | eight(56)
		if left := len(answers) - start; left < 64 {
			yes &= 1<<left - 1
		}
		for ; yes != 0; yes &= yes - 1 {
			list[n] = uint32(start + bits.TrailingZeros64(yes))
			n++
		}
	}
	return n
}

// evaluate calls test on each of cells, which are at most maxChunk, and returns
// the answers. They go to the start of room, which is a part of x.answers.
func (x *expander[S]) evaluate(room []byte, cells []raw.Cell[S], test func(*S) bool) []byte {
	x.evaluating = room[:copy(room, noAnswers[:len(cells)])]
	evaluateAll(x.evaluating, cells, test)
	return x.evaluating
}
