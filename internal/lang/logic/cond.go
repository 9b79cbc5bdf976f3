// Package logic holds boolean conditions as reduced ordered decision diagrams.
//
// Two conditions mean the same exactly when they are equal, however they were
// written, and one that is used many times costs no more than one used once.
package logic

import (
	"encoding/binary"
	"slices"
)

// A Var is a boolean variable. Var v+Twin is ordered next to v, so that
// conditions which compare such pairs stay small.
type Var uint8

// Twin is the distance between a variable and its twin.
const Twin = 128

// Vars is a set of variables, or the values of all of them.
type Vars [4]uint64

// Has reports whether v is in the set.
func (s *Vars) Has(v Var) bool { return s[v>>6]>>(v&63)&1 != 0 }

// Add puts v in the set if on is true.
func (s *Vars) Add(v Var, on bool) {
	if on {
		s[v>>6] |= 1 << (v & 63)
	}
}

// Twins returns the variables whose twins are in s.
func (s Vars) Twins() Vars { return Vars{s[2], s[3]} }

// WithTwins returns s with its twins taken from the variables in t.
func (s Vars) WithTwins(t Vars) Vars { return Vars{s[0], s[1], t[0], t[1]} }

// A Cond is an immutable condition. The zero value is false.
type Cond struct {
	nodes    []node // children first, in one canonical order
	root     ref
	tooLarge bool
}

// A ref is a constant, or firstNode plus an index into nodes.
type ref int32

const (
	no ref = iota
	yes
	firstNode
)

type node struct {
	v    Var
	next [2]ref // where v is false, and where it is true
}

// Const returns the condition that is always b.
func Const(b bool) Cond {
	if b {
		return Cond{root: yes}
	}
	return Cond{}
}

// Is returns the condition that v is true.
func Is(v Var) Cond { return Cond{nodes: []node{{v, [2]ref{no, yes}}}, root: firstNode} }

// Holds evaluates c.
func (c *Cond) Holds(values *Vars) bool {
	at := c.root
	for at >= firstNode {
		n := &c.nodes[at-firstNode]
		at = n.next[values[n.v>>6]>>(n.v&63)&1]
	}
	return at == yes
}

// Never reports whether no values satisfy c.
func (c Cond) Never() bool { return c.root == no && !c.tooLarge }

// Always reports whether all values satisfy c.
func (c Cond) Always() bool { return c.root == yes }

// TooLarge reports whether c, or a condition that it was built from, needed more
// than [MaxSize] nodes. Such a condition has no meaning.
func (c Cond) TooLarge() bool { return c.tooLarge }

// Equal reports whether c and d mean the same.
func (c Cond) Equal(d Cond) bool {
	return c.root == d.root && !c.tooLarge && !d.tooLarge && slices.Equal(c.nodes, d.nodes)
}

// Support returns the variables on which c depends.
func (c Cond) Support() Vars {
	var s Vars
	for _, n := range c.nodes {
		s.Add(n.v, true)
	}
	return s
}

// Split returns the first variable that c depends on, and what is left of c
// where it is false and where it is true. ok is false for a constant.
func (c Cond) Split() (v Var, low, high Cond, ok bool) {
	if c.root < firstNode {
		return 0, c, c, false
	}
	top := c.nodes[c.root-firstNode]
	part := func(at ref) Cond { return If(Cond{nodes: c.nodes, root: at}, Const(true), Const(false)) }
	return top.v, part(top.next[0]), part(top.next[1]), true
}

// AppendBytes appends a form of c that is the same for equal conditions.
func (c Cond) AppendBytes(b []byte) []byte {
	b = binary.AppendUvarint(b, uint64(c.root))
	for _, n := range c.nodes {
		b = append(b, byte(n.v))
		b = binary.AppendUvarint(b, uint64(n.next[0]))
		b = binary.AppendUvarint(b, uint64(n.next[1]))
	}
	return b
}

// OnTwins returns c with each variable replaced by its twin. c must have no twins.
func (c Cond) OnTwins() Cond {
	c.nodes = slices.Clone(c.nodes)
	for i := range c.nodes {
		c.nodes[i].v += Twin
	}
	return c
}

// Size returns the number of decisions in c.
func (c Cond) Size() int { return len(c.nodes) }
