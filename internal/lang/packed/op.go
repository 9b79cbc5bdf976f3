package packed

// This file has the ops of a compiled list of steps or condition, and runs them.

import (
	"math/bits"
	"sync/atomic"

	"github.com/latebrake-tools/modelcheck/internal/lang"
)

type opKind uint8

const (
	opTest   opKind = iota // go to next if a word's bits under mask equal bits, else to other
	opSame                 // likewise if they equal those of another word, both in the present state
	opBranch               // likewise for the node a
	opSet                  // a word's bits under mask become bits
	opMove                 // they are cleared under mask, and get those of another word under bits
	opCount                // n is added to the cell that lies turn bits up in a word, modulo bits
	opStore                // the cell at address a gets the value b
	opCopy                 // n cells at address a get those at b
	opTemp                 // the n-th argument gets the value b
	opCall                 // go to the branch that the script's next answer names
	opMark
	opFail
	opNote // stop, so that the caller can look; it goes on at next
	// A guest's [Run] stops at the next three.
	opHost    // for the host to carry out a step; it goes on at next, or at other if it is refused
	opAsk     // like opCall
	opObserve // to record values
	opAccept
	opReject
)

// An op is a vertex of a graph. Most go on to next.
type op struct {
	kind        opKind
	when        uint8 // the state that is tested or moved from
	turn        int8  // by how many bits the word at from is rotated left
	word, from  int32
	n           int32
	mask, bits  uint64
	next, other *op
	a, b        *node
	codec       *codec
	site        *site
	mark        *mark
	call        *lang.Call
	branches    []*op // by [Answer.branch]
	note        *note
	step        *lang.Statement
	observation *observation
}

var accept, reject = &op{kind: opAccept}, &op{kind: opReject}

// A mark records that a step has run, or an event fired. Steps that always run together
// share one flag.
type mark struct {
	seen  atomic.Bool
	index int
	also  *mark
}

// set reads before it writes, so that workers do not fight over the cache line.
func (m *mark) set() {
	if !m.seen.Load() {
		m.seen.Store(true)
	}
}

// run goes on until an op from [opNote] on, and returns that. A fault, and
// a call that the script does not answer, reject.
func (f *frame) run(o *op) *op {
	for s := f.states[now]; ; {
		switch o.kind {
		case opTest:
			if f.states[o.when&1][o.word]&o.mask != o.bits {
				o = o.other
				continue
			}
		case opSame:
			if (s[o.word]^bits.RotateLeft64(s[o.from], int(o.turn)))&o.mask != 0 {
				o = o.other
				continue
			}
		case opBranch:
			holds := f.eval(o.a) != 0
			if f.faultAt != nil {
				return reject
			} else if !holds {
				o = o.other
				continue
			}
		case opSet:
			s[o.word] = s[o.word]&^o.mask | o.bits
		case opMove:
			s[o.word] = s[o.word]&^o.mask | bits.RotateLeft64(f.states[o.when&1][o.from], int(o.turn))&o.bits
		case opCount:
			sum := s[o.word]>>(o.turn&63)&o.mask + uint64(o.n)
			if sum >= o.bits {
				sum -= o.bits
			}
			s[o.word] = s[o.word]&^(o.mask<<(o.turn&63)) | sum<<(o.turn&63)
		case opStore, opTemp:
			address, value := f.value(o.a), f.value(o.b)
			ordinal, ok := o.codec.encode(value)
			if !ok {
				f.fail(o.site, value)
			}
			if f.faultAt != nil {
				return reject
			} else if o.kind == opTemp {
				f.temps[o.n] = value
			} else {
				f.layout.cells[address].put(s, ordinal)
			}
		case opCopy:
			if f.copy(o); f.faultAt != nil {
				return reject
			}
		case opCall:
			if f.script == nil || f.script.first.Call != o.call {
				return reject
			}
			o, f.script = o.branches[f.script.first.branch], f.script.rest
			continue
		case opMark:
			o.mark.set()
		case opFail:
			f.fail(o.site, 0)
			return reject
		default:
			return o
		}
		o = o.next
	}
}

// copy needs no buffer: two arrays of one type are the same, or share no cell.
func (f *frame) copy(o *op) {
	to, from := f.value(o.a), f.value(o.b)
	if f.faultAt != nil {
		return
	}
	for i := range int64(o.n) {
		c, s := f.cellAt(from + i)
		f.layout.cells[to+i].put(f.states[now], c.get(s))
	}
}
