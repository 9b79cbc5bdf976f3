package packed

// This file builds graphs of ops, from the end backwards, and merges neighbours. An op is
// never changed, since several others may lead to it.

import (
	"math"
	"slices"
)

func (l *lowerer) emit(o op) *op {
	l.spend(1)
	return &o
}

// straight puts an op that has one successor before next. A mark moves in front of it,
// so that a run of such ops has only one.
func (l *lowerer) straight(o op, next *op) *op {
	if next.kind == opMark {
		return l.emit(op{kind: opMark, mark: next.mark, next: l.straight(o, next.next)})
	}
	o.next = next
	return l.emit(o)
}

// mark records the step or the event with an index.
func (l *lowerer) mark(index int, next *op) *op {
	if l.noted {
		return next
	}
	m := &mark{index: index}
	if l.marks = append(l.marks, m); next.kind == opMark {
		m.also, next = next.mark, next.next
	}
	return l.emit(op{kind: opMark, mark: m, next: next})
}

func (l *lowerer) branch(test *node, then, otherwise *op) *op {
	switch {
	case test.isConst() && test.k != 0, then == otherwise && !test.fallible:
		return then
	case test.isConst():
		return otherwise
	case test.kind == notNode:
		return l.branch(test.a, otherwise, then)
	case test.kind == testNode:
		return l.emit(op{kind: opTest, when: test.when, word: test.word, mask: test.mask, bits: test.bits, next: then, other: otherwise})
	case test.kind == andNode:
		for _, part := range slices.Backward(test.list) {
			then = l.branch(part, then, otherwise)
		}
		return then
	case test.kind == equalNode:
		a, whenA := l.source(test.a)
		b, whenB := l.source(test.b)
		if a != nil && b != nil && whenA == now && whenB == now && alike(a, b) {
			return l.emit(op{kind: opSame, word: a.word, from: b.word, turn: int8(a.shift) - int8(b.shift), mask: a.mask << a.shift, next: then, other: otherwise})
		}
	}
	return l.emit(op{kind: opBranch, a: test, next: then, other: otherwise})
}

func (l *lowerer) set(word int32, mask, bits uint64, next *op) *op {
	switch {
	case next.kind == opMark:
		return l.emit(op{kind: opMark, mark: next.mark, next: l.set(word, mask, bits, next.next)})
	case next.kind == opSet && next.word == word:
		mask, bits, next = mask|next.mask, bits&^next.mask|next.bits, next.next
	case next.kind == opSet && next.next.kind == opSet && next.next.word == word:
		return l.set(next.word, next.mask, next.bits, l.set(word, mask, bits, next.next))
	}
	return l.emit(op{kind: opSet, word: word, mask: mask, bits: bits, next: next})
}

// store puts a scalar at an address. at is for a value that the codec lacks.
func (l *lowerer) store(address, value *node, c *codec, at *site, next *op) *op {
	if address.isConst() {
		to := &l.cells[address.k]
		if ordinal, fits := c.encode(value.k); value.isConst() && fits {
			return l.set(to.word, to.mask<<to.shift, (ordinal^to.flip)<<to.shift, next)
		}
		if from, when := l.source(value); from != nil && alike(from, to) {
			return l.move(l.cells[address.k:][:1], []cell{*from}, when, true, next)
		}
		if n, modulus := l.counts(to, value); modulus > 0 {
			return l.straight(op{kind: opCount, word: to.word, turn: int8(to.shift), mask: to.mask, n: n, bits: modulus}, next)
		}
	}
	return l.straight(op{kind: opStore, a: address, b: value, codec: c, site: at}, next)
}

// counts recognises (c + n) % modulus for a cell whose values are those below the modulus.
func (l *lowerer) counts(c *cell, value *node) (n int32, modulus uint64) {
	if value.kind == maskNode {
		modulus = value.mask + 1
	} else if value.kind == remainderNode && value.b.isConst() {
		modulus = uint64(value.b.k)
	}
	if modulus != c.codec.size || value.a.kind != addNode || value.a.a.kind != fieldNode || !value.a.b.isConst() {
		return 0, 0
	}
	from, when := l.source(value.a.a)
	if step := value.a.b.k; from == c && when == now && c.codec.lowest == 0 && step >= 0 && uint64(step) <= min(modulus, math.MaxInt32) {
		return int32(step), modulus
	}
	return 0, 0
}

// alike reports whether the bits of two cells mean the same.
func alike(a, b *cell) bool {
	c, d := a.codec, b.codec
	return a.flip == b.flip && c.size == d.size && c.optional == d.optional && c.lowest == d.lowest && slices.Equal(c.table, d.table)
}

// copy assigns n cells of one type.
func (l *lowerer) copy(to, from *node, n int, next *op) *op {
	if to.isConst() && from.isConst() {
		if first, when := l.staticCell(from.k); alike(first, &l.cells[to.k]) {
			return l.move(l.cells[to.k:][:n], l.cells[from.k%int64(len(l.cells)):][:n], when, true, next)
		}
	}
	return l.straight(op{kind: opCopy, a: to, b: from, n: int32(n)}, next)
}

// move ors the bits of some cells into as many others, which it may clear first. The two
// are the same cells, or share none.
func (l *lowerer) move(to, from []cell, when uint8, replace bool, next *op) *op {
	var moves []op
	for i, c := range to {
		o := op{kind: opMove, when: when, word: c.word, from: from[i].word, turn: int8(c.shift) - int8(from[i].shift)}
		if n := len(moves); n == 0 || moves[n-1].word != o.word || moves[n-1].from != o.from || moves[n-1].turn != o.turn {
			moves = append(moves, o)
		}
		last := &moves[len(moves)-1]
		if last.bits |= c.mask << c.shift; replace {
			last.mask = last.bits
		}
	}
	l.spend(int64(len(to) / 16))
	for _, o := range moves {
		next = l.straight(o, next)
	}
	return next
}

// drain moves the members of one set of bits to another. from may be nil.
func (l *lowerer) drain(to, from *block, next *op) *op {
	if from == nil {
		return next
	}
	cells := l.cellsOf(from)
	for i, mask := 0, uint64(0); i < len(cells); i++ {
		if mask |= 1 << cells[i].shift; i+1 == len(cells) || cells[i+1].word != cells[i].word {
			next, mask = l.set(cells[i].word, mask, 0, next), 0
		}
	}
	return l.move(l.cellsOf(to), cells, now, false, next)
}

// flag gives a value to a hidden bit, which may be nil.
func (l *lowerer) flag(b *block, value *node, next *op) *op {
	if b == nil {
		return next
	}
	return l.store(l.address(b, env{}), value, l.codecOf(boolType), nil, next)
}
