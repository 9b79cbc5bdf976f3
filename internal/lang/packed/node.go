package packed

// This file has the nodes of a compiled expression, and evaluates them.

type nodeKind uint8

const (
	constNode   nodeKind = iota // k
	testNode                    // a word's bits under mask equal bits
	fieldNode                   // a cell whose values count up from k
	loadNode                    // the cell at the address a
	tempNode                    // the k-th argument of the open calls
	elementNode                 // the address a, and k more for each step of b's ordinal
	plainNode                   // a, which must not be none
	notNode
	andNode // of list, up to the first that is false
	sumNode // k, and all of list
	equalNode
	lessNode
	addNode
	subtractNode
	multiplyNode
	remainderNode
	maskNode // a & mask
	minNode
	maxNode
	choiceNode // a ? b : c
)

// The states that a node can read. The address of a cell in the earlier one is its
// number plus that of all cells.
const (
	now = iota
	earlier
)

// A node computes a scalar, or the address of an array's first cell.
type node struct {
	kind        nodeKind
	when, shift uint8
	fallible    bool
	word        int32
	size        int // of the tree, in which a shared node counts each time
	mask, bits  uint64
	k           int64
	a, b, c     *node
	list        []*node
	codec       *codec
	site        *site
}

// maxTemps is the most arguments that the open calls can have, other than constant ones.
const maxTemps = 128

// A frame is all that one run of a graph works on. It stays on the stack.
type frame struct {
	states [2]State
	layout *layout
	temps  *[maxTemps]int64
	script *script // what is left of it
	// After a fault, values mean nothing, and the run ends at the next op.
	faultAt *site
	found   int64
}

func (f *frame) fail(at *site, found int64) {
	if f.faultAt == nil {
		f.faultAt, f.found = at, found
	}
}

// err returns the fault, if there was one.
func (f *frame) err() error {
	if f.faultAt == nil {
		return nil
	}
	return f.faultAt.fault(f.found)
}

// cellAt returns the cell at an address, and the state in which it lies.
func (f *frame) cellAt(address int64) (*cell, State) {
	cells := f.layout.cells
	if n := int64(len(cells)); address >= n {
		return &cells[address-n], f.states[earlier]
	}
	return &cells[address], f.states[now]
}

// value is eval, without a call for a constant.
func (f *frame) value(n *node) int64 {
	if n.kind == constNode {
		return n.k
	}
	return f.eval(n)
}

func (f *frame) eval(n *node) int64 {
	switch n.kind {
	case testNode:
		return bit(f.states[n.when&1][n.word]&n.mask == n.bits)
	case fieldNode:
		return int64(f.states[n.when&1][n.word]>>(n.shift&63)&n.mask) + n.k
	case loadNode:
		c, s := f.cellAt(f.value(n.a))
		return c.codec.decode(c.get(s))
	case tempNode:
		return f.temps[n.k]
	case elementNode:
		first, index := f.value(n.a), f.value(n.b)
		ordinal, ok := n.codec.encode(index)
		if !ok {
			f.fail(n.site, index)
			return first
		}
		return first + int64(ordinal)*n.k
	case plainNode:
		if v := f.value(n.a); v != none {
			return v
		}
		f.fail(n.site, none)
		return 0
	case notNode:
		return 1 - f.eval(n.a)
	case andNode:
		for _, part := range n.list {
			if f.value(part) == 0 {
				return 0
			}
		}
		return 1
	case sumNode:
		sum := n.k
		for _, part := range n.list {
			if part.kind == testNode {
				sum += bit(f.states[part.when&1][part.word]&part.mask == part.bits)
			} else {
				sum += f.eval(part)
			}
		}
		return sum
	case equalNode:
		return bit(f.value(n.a) == f.value(n.b))
	case lessNode:
		return bit(f.value(n.a) < f.value(n.b))
	case addNode:
		return f.value(n.a) + f.value(n.b)
	case subtractNode:
		return f.value(n.a) - f.value(n.b)
	case multiplyNode:
		return f.value(n.a) * f.value(n.b)
	case remainderNode:
		a, b := f.value(n.a), f.value(n.b)
		if b == 0 {
			f.fail(n.site, 0)
			return 0
		}
		return a % b
	case maskNode:
		return f.eval(n.a) & int64(n.mask)
	case minNode:
		return min(f.value(n.a), f.value(n.b))
	case maxNode:
		return max(f.value(n.a), f.value(n.b))
	case choiceNode:
		if f.eval(n.a) != 0 {
			return f.value(n.b)
		}
		return f.value(n.c)
	}
	return n.k
}
