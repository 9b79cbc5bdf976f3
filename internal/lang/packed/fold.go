package packed

// This file builds nodes, and simplifies them on the way. No rule drops or moves a node
// that can fail past one that would have kept it from being evaluated.

import (
	"math/bits"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/cone"
	"github.com/latebrake-tools/modelcheck/model"
)

// A lowerer compiles the parts of one program. It is for one goroutine.
type lowerer struct {
	*Program
	at     model.Span // what is being compiled, for a refusal
	spent  int
	gates  map[gateRead]*node
	codecs map[*lang.Type]*codec
	marks  []*mark
	// noted: each step stops at an [opNote], and leaves no marks.
	noted bool

	// A guest may be one cone, and record what observers take from it.
	cone      *cone.Cone
	observers []*cone.Cone
	sites     map[*lang.Statement]int
	observed  []cone.Input // while a step is settled

	// What the graph that is being built does.
	open                []*lang.Call
	temps               int
	calls, needsScratch bool
}

type gateRead struct {
	*lang.Gate
	when uint8
}

func (p *Program) lowerer() *lowerer {
	return &lowerer{Program: p, gates: map[gateRead]*node{}, codecs: map[*lang.Type]*codec{}}
}

func (l *lowerer) codecOf(t *lang.Type) *codec {
	if l.codecs[t] == nil {
		l.codecs[t] = l.codec(t)
	}
	return l.codecs[t]
}

// spend counts operations against [MaxOperations].
func (l *lowerer) spend(n int64) {
	if n > int64(MaxOperations-l.spent) {
		l.tooLarge()
	}
	l.spent += int(n)
}

func (l *lowerer) tooLarge() {
	advice := "use smaller types, or fewer nested quantifiers and loops"
	if len(l.open) > 2 {
		advice = "a result calls again at once too often, so let an event do the retry"
	}
	refuse(l.at, "this takes the machine past %d operations, with quantifiers, loops, gates and handlers expanded; %s", MaxOperations, advice)
}

var yes, no = &node{k: 1}, &node{}

func constant(k int64) *node { return &node{k: k} }

func (n *node) isConst() bool { return n.kind == constNode }

// make finishes a node, or works it out if its operands are constant.
func (l *lowerer) make(n node) *node {
	n.size, n.fallible = 1, n.site != nil
	known := n.a != nil && n.kind != loadNode && n.kind != fieldNode
	for _, operands := range [][]*node{{n.a, n.b, n.c}, n.list} {
		for _, operand := range operands {
			if operand != nil {
				n.size, n.fallible, known = n.size+operand.size, n.fallible || operand.fallible, known && operand.isConst()
			}
		}
	}
	if known {
		var f frame
		if k := f.eval(&n); f.faultAt == nil {
			return constant(k)
		}
	}
	if l.spend(1); n.size > MaxOperations {
		l.tooLarge()
	}
	return &n
}

func (l *lowerer) binary(kind nodeKind, a, b *node) *node {
	return l.make(node{kind: kind, a: a, b: b})
}

// staticCell returns the cell at an address that is known.
func (l *lowerer) staticCell(address int64) (c *cell, when uint8) {
	n := int64(len(l.cells))
	return &l.cells[address%n], uint8(address / n)
}

// load reads a scalar of type t.
func (l *lowerer) load(address *node, t *lang.Type) *node {
	n := node{kind: loadNode, a: address}
	if !address.isConst() {
		return l.make(n)
	}
	c, when := l.staticCell(address.k)
	if t.Kind == lang.Boolean {
		return l.holds(c, when, 1)
	}
	if c.flip == 0 && c.codec.optional == 0 && c.codec.table == nil {
		n.kind, n.when, n.word, n.shift, n.mask, n.k = fieldNode, when, c.word, c.shift, c.mask, c.codec.lowest
	}
	return l.make(n)
}

// source returns the cell that n merely reads, if it is known.
func (l *lowerer) source(n *node) (c *cell, when uint8) {
	if (n.kind == loadNode || n.kind == fieldNode) && n.a.isConst() {
		return l.staticCell(n.a.k)
	}
	return nil, 0
}

// holds tests a cell for a value.
func (l *lowerer) holds(c *cell, when uint8, value int64) *node {
	ordinal, ok := c.codec.encode(value)
	if !ok {
		return no
	}
	return l.make(node{kind: testNode, when: when, word: c.word, mask: c.mask << c.shift, bits: (ordinal ^ c.flip) << c.shift})
}

func (l *lowerer) equal(a, b *node) *node {
	if a.isConst() {
		a, b = b, a
	}
	if c, when := l.source(a); c != nil && b.isConst() {
		return l.holds(c, when, b.k)
	}
	if a.kind == testNode && b.isConst() && b.k == 1 {
		return a
	} else if a.kind == testNode && b.isConst() && b.k == 0 {
		return l.not(a)
	}
	return l.binary(equalNode, a, b)
}

func (l *lowerer) not(a *node) *node {
	switch {
	case a.kind == notNode:
		return a.a
	case a.kind == testNode && bits.OnesCount64(a.mask) == 1:
		return l.make(node{kind: testNode, when: a.when, word: a.word, mask: a.mask, bits: a.bits ^ a.mask})
	}
	return l.make(node{kind: notNode, a: a})
}

// and evaluates the parts in turn, up to the first that is false.
func (l *lowerer) and(parts ...*node) *node {
	var list []*node
	safeFrom := 0               // no part of list from here on can fail
	tests := map[[2]int32]int{} // the place of each word's test among those
	for _, whole := range parts {
		flat := []*node{whole}
		if whole.kind == andNode {
			flat = whole.list
			l.spend(int64(len(flat) / 16))
		}
		for _, part := range flat {
			key := [2]int32{int32(part.when), part.word}
			i, met := tests[key]
			switch merges := met && part.kind == testNode; {
			case part.isConst() && part.k != 0:
			case part.isConst(), merges && (list[i].bits^part.bits)&list[i].mask&part.mask != 0:
				return l.conjunction(append(list[:safeFrom], no))
			case merges:
				list[i] = l.make(node{kind: testNode, when: part.when, word: part.word, mask: list[i].mask | part.mask, bits: list[i].bits | part.bits})
			case part.kind == testNode:
				tests[key], list = len(list), append(list, part)
			case part.fallible:
				list, safeFrom = append(list, part), len(list)+1
				clear(tests)
			default:
				list = append(list, part)
			}
		}
	}
	return l.conjunction(list)
}

func (l *lowerer) conjunction(list []*node) *node {
	switch len(list) {
	case 0:
		return yes
	case 1:
		return list[0]
	}
	return l.make(node{kind: andNode, list: list})
}

func (l *lowerer) or(parts ...*node) *node {
	negated := make([]*node, len(parts))
	for i, part := range parts {
		negated[i] = l.not(part)
	}
	return l.not(l.and(negated...))
}

// count evaluates every part, and gives the number that are true.
func (l *lowerer) count(parts []*node) *node {
	sum := node{kind: sumNode}
	for _, part := range parts {
		if part.isConst() {
			sum.k += part.k
		} else {
			sum.list = append(sum.list, part)
		}
	}
	if sum.list == nil {
		return constant(sum.k)
	}
	return l.make(sum)
}

// every is like and, but a fault in any part is one of the whole. Their order then cannot
// matter, as symmetry needs.
func (l *lowerer) every(parts []*node) *node {
	for _, part := range parts {
		if part.fallible {
			return l.binary(equalNode, l.count(parts), constant(int64(len(parts))))
		}
	}
	return l.and(parts...)
}
