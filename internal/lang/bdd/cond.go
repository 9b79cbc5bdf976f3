package bdd

import (
	"encoding/binary"
	"slices"
)

// MaxSize bounds the nodes of a [Cond], and the work of building it from others.
const MaxSize = 1 << 16

// A Cond is an immutable condition. The zero value is false.
type Cond struct {
	nodes    []node // node firstNode+i is nodes[i]; children come first
	root     Node
	tooLarge bool
}

// Const returns the condition that is always b.
func Const(b bool) Cond {
	if b {
		return Cond{root: True}
	}
	return Cond{}
}

// Is returns the condition that v is true.
func Is(v Var) Cond { return Cond{nodes: []node{{v, [2]Node{False, True}}}, root: firstNode} }

// If returns the condition that is then where test holds, and otherwise elsewhere.
func If(test, then, otherwise Cond) Cond {
	if test.tooLarge || then.tooLarge || otherwise.tooLarge {
		return Cond{tooLarge: true}
	}
	m := NewManager(MaxSize)
	m.noShortcuts = true
	return m.export(m.If(m.load(test), m.load(then), m.load(otherwise)))
}

func (m *Manager) load(c Cond) Node { return Fold(c, False, True, m.Branch) }

// Not returns the opposite of c.
func (c Cond) Not() Cond { return If(c, Const(false), Const(true)) }

// And returns the condition that both hold.
func (c Cond) And(d Cond) Cond { return If(c, d, Const(false)) }

// Or returns the condition that either holds.
func (c Cond) Or(d Cond) Cond { return If(c, Const(true), d) }

// Iff returns the condition that a and b have the same value.
func Iff(a, b Cond) Cond { return If(a, b, b.Not()) }

// Table returns the condition that f is true of the values of args. It calls f
// once for each combination.
func Table(args []Cond, f func(values []bool) bool) Cond {
	var from func(values []bool) Cond
	from = func(values []bool) Cond {
		if len(values) == len(args) {
			return Const(f(values))
		}
		return If(args[len(values)], from(append(values, true)), from(append(values, false)))
	}
	return from(make([]bool, 0, len(args)))
}

// Restrict returns what is left of c where v has the given value.
func Restrict(c Cond, v Var, value bool) Cond {
	if c.tooLarge {
		return c
	}
	m := NewManager(2 * MaxSize) // more than c has nodes
	return m.export(m.Restrict(m.load(c), v, value))
}

// Exists returns the condition that some values of vars satisfy c.
func Exists(c Cond, vars Vars) Cond {
	support := c.Support()
	for i := range 2 * Before {
		if v := Var(i); vars.Has(v) && support.Has(v) {
			c = Restrict(c, v, false).Or(Restrict(c, v, true))
		}
	}
	return c
}

// Rename returns c with other variables.
func Rename(c Cond, rename func(Var) Var) Cond {
	if c.tooLarge {
		return c
	}
	return Fold(c, Const(false), Const(true), func(v Var, low, high Cond) Cond { return If(Is(rename(v)), high, low) })
}

// Fold works c out from its terminals: branch joins the results for where v is false
// and where it is true. It is called once for each node.
func Fold[T any](c Cond, never, always T, branch func(v Var, low, high T) T) T {
	results := append(make([]T, 0, len(c.nodes)+int(firstNode)), never, always)
	for _, n := range c.nodes {
		results = append(results, branch(n.v, results[n.next[0]], results[n.next[1]]))
	}
	return results[c.root]
}

// Holds evaluates c.
func (c *Cond) Holds(values *Vars) bool {
	at := c.root
	for at >= firstNode {
		n := &c.nodes[at-firstNode]
		at = n.next[values[n.v>>6]>>(n.v&63)&1]
	}
	return at == True
}

// Never reports whether no values satisfy c.
func (c Cond) Never() bool { return c.root == False && !c.tooLarge }

// Always reports whether all values satisfy c.
func (c Cond) Always() bool { return c.root == True }

// TooLarge reports whether c, or a condition that it was built from, needed more
// than [MaxSize] nodes. Such a condition has no meaning.
func (c Cond) TooLarge() bool { return c.tooLarge }

// Size returns the number of tests in c.
func (c Cond) Size() int { return len(c.nodes) }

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
	v = c.nodes[c.root-firstNode].v
	return v, Restrict(c, v, false), Restrict(c, v, true), true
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

// Before returns the condition that c held before the step. c must not itself be
// about the state before it.
func (c Cond) Before() Cond {
	c.nodes = slices.Clone(c.nodes)
	for i := range c.nodes {
		c.nodes[i].v += Before
	}
	return c
}

// OnTwins is [Cond.Before].
//
// Deprecated: Use Before.
func (c Cond) OnTwins() Cond { return c.Before() }
