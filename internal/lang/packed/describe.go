package packed

// This file describes compiled actions and properties to the search: see package bitwise.

import (
	"math/bits"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/bitwise"
)

const (
	// mostDescribed is the most actions for which the search's tables are worth their making.
	mostDescribed = 1024
	// mostCases is the most that one guard is split into.
	mostCases = 8
)

func (a *Action) describe() *bitwise.Action {
	f := a.layout.newFootprint()
	f.graph(a.guard)
	f.graph(a.body)
	d := &bitwise.Action{Reads: f.reads, Writes: f.writes, Cases: casesOf(a.guard, !a.calls)}
	if a.mayIdle() { // it compares the whole state
		f.all(f.reads)
		f.all(f.writes)
		return d
	}
	o := a.body
	for ; o.kind == opSet || o.kind == opMark; o = o.next {
		if o.kind == opSet && int(o.word) < a.layout.shape.stored {
			d.Sets = append(d.Sets, bitwise.Pattern{Word: int(o.word), Mask: o.mask, Bits: o.bits})
		}
	}
	d.OnlySets = o == accept
	return d
}

// onStep reports whether p's text reads an effect, or the state before a step.
func (p *Property) onStep() bool {
	return p.Promise.Holds != nil && p.Promise.Holds.OnStep() || p.Promise.To != nil && p.Promise.To.OnStep()
}

// reads returns the bits that a state property depends on, with its premises.
func (l *layout) reads(p *Property, graph *op) bitwise.Bits {
	f := l.newFootprint()
	f.graph(graph)
	for _, premise := range p.Premises {
		f.graph(premise.graph)
	}
	return f.reads
}

// casesOf returns the paths through a guard's tests. If there are too many, it follows fewer tests.
func casesOf(guard *op, whole bool) (cases []bitwise.Case) {
	var follow func(o *op, c bitwise.Case, forks int)
	follow = func(o *op, c bitwise.Case, forks int) {
		if o == reject || len(cases) > mostCases {
			return
		}
		for ; o.kind == opSame && o.other == reject; o = o.next {
			c.Same = append(slices.Clip(c.Same), bitwise.Match{Word: int(o.word), From: int(o.from), Turn: int(o.turn), Mask: o.mask})
		}
		if o.kind != opTest || forks == 0 && o.other != reject {
			c.Sure = whole && o == accept
			cases = append(cases, c)
			return
		}
		if o.other != reject {
			forks--
		}
		// The test fails at the first byte that differs.
		for rest := o.mask; rest != 0; {
			part := rest & (0xff << (bits.TrailingZeros64(rest) &^ 7))
			pattern := bitwise.Pattern{Word: int(o.word), Mask: part, Bits: o.bits & part}
			follow(o.other, bitwise.Case{Is: c.Is, IsNot: append(slices.Clip(c.IsNot), pattern), Same: c.Same}, forks)
			c.Is, rest = append(slices.Clip(c.Is), pattern), rest&^part
		}
		if o.bits&^o.mask == 0 {
			follow(o.next, c, forks)
		} else {
			follow(o.other, c, forks)
		}
	}
	for forks := mostCases; cases == nil || len(cases) > mostCases; forks /= 2 {
		cases = []bitwise.Case{}
		follow(guard, bitwise.Case{}, forks)
	}
	return cases
}

// A footprint gathers the stored bits that some graphs may read and write.
type footprint struct {
	*layout
	reads, writes bitwise.Bits
	ops           map[*op]bool
	nodes         map[*node]bool
}

func (l *layout) newFootprint() *footprint {
	return &footprint{l, make(bitwise.Bits, l.shape.stored), make(bitwise.Bits, l.shape.stored), map[*op]bool{}, map[*node]bool{}}
}

func (f *footprint) add(to bitwise.Bits, word int32, mask uint64) {
	if int(word) < len(to) { // effects begin each step at zero, and are not kept
		to[word] |= mask
	}
}

func (f *footprint) all(to bitwise.Bits) {
	for w := range to {
		to[w] = ^uint64(0)
	}
}

func (f *footprint) graph(entry *op) {
	for rest := []*op{entry}; len(rest) > 0; {
		o := rest[len(rest)-1]
		if rest = rest[:len(rest)-1]; o == nil || f.ops[o] {
			continue
		}
		f.ops[o], rest = true, append(append(rest, o.next, o.other), o.branches...)
		f.node(o.a)
		f.node(o.b)
		switch o.kind {
		case opTest:
			f.add(f.reads, o.word, o.mask)
		case opSame:
			f.add(f.reads, o.word, o.mask)
			f.add(f.reads, o.from, bits.RotateLeft64(o.mask, -int(o.turn)))
		case opSet:
			f.add(f.writes, o.word, o.mask|o.bits)
		case opMove:
			f.add(f.reads, o.from, bits.RotateLeft64(o.bits, -int(o.turn)))
			f.add(f.writes, o.word, o.mask|o.bits)
		case opCount:
			f.add(f.reads, o.word, o.mask<<(o.turn&63))
			f.add(f.writes, o.word, o.mask<<(o.turn&63))
		case opStore:
			f.cellsAt(f.writes, o.a, 1)
		case opCopy:
			f.cellsAt(f.writes, o.a, int64(o.n))
			f.cellsAt(f.reads, o.b, int64(o.n))
		case opBranch, opTemp, opCall, opMark, opFail, opAccept, opReject:
		default:
			f.all(f.reads)
			f.all(f.writes)
		}
	}
}

func (f *footprint) node(n *node) {
	if n == nil || f.nodes[n] {
		return
	}
	f.nodes[n] = true
	switch n.kind {
	case testNode:
		f.add(f.reads, n.word, n.mask)
	case fieldNode:
		f.add(f.reads, n.word, n.mask<<(n.shift&63))
	case loadNode:
		f.cellsAt(f.reads, n.a, 1)
	}
	for _, part := range slices.Concat(n.list, []*node{n.a, n.b, n.c}) {
		f.node(part)
	}
}

// cellsAt adds n cells from any address that a node can give, and those between.
func (f *footprint) cellsAt(to bitwise.Bits, address *node, n int64) {
	switch address.kind {
	case constNode:
		for i := range n {
			c := &f.cells[(address.k+i)%int64(len(f.cells))]
			f.add(to, c.word, c.mask<<c.shift)
		}
	case elementNode:
		f.cellsAt(to, address.a, n+int64(address.codec.size-1)*address.k)
	case choiceNode:
		f.cellsAt(to, address.b, n)
		f.cellsAt(to, address.c, n)
	default:
		f.all(to)
	}
}
