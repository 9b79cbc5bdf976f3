// Package bdd has reduced ordered binary decision diagrams.
//
// A diagram is a graph in which each inner node tests one variable, and has an edge
// for false (low) and one for true (high). Three invariants make it canonical, so
// that two diagrams mean the same exactly when they are the same:
//
//   - on every path, the variables come in one fixed order;
//   - no node has equal low and high edges;
//   - no two nodes have the same variable and edges.
//
// A [Manager] holds nodes that many diagrams share, and builds new ones by
// if-then-else (Brace, Rudell and Bryant, 1990). Its diagrams may end in terminals
// other than true and false. A [Cond] is one boolean diagram copied out of a
// manager: an immutable value, which is quick to evaluate.
//
// A diagram can be exponentially larger than its expression, so all work has a
// budget. A result that ran out of it says so, and has no meaning.
package bdd

import "math"

// A Node is a diagram within a [Manager], or within a [Cond].
type Node int32

// The terminals of a boolean diagram.
const (
	False Node = iota
	True
	firstNode
)

// A node tests v. One whose edges are equal is a terminal.
type node struct {
	v    Var
	next [2]Node // low, high
}

// A Manager builds diagrams. It is for one goroutine.
type Manager struct {
	nodes    []node
	unique   map[node]Node
	computed map[[3]Node]Node // the results of If
	budget   int              // the nodes that may still be visited
	// noShortcuts makes If visit, and so pay for, the parts of its operands that it could
	// return at once. That is what [MaxSize] counts. A digest depends on whether a condition
	// passes that limit, so the count must not change.
	noShortcuts bool
}

// NewManager returns a manager that is exhausted after visiting budget nodes.
func NewManager(budget int) *Manager {
	return &Manager{nodes: make([]node, firstNode, 16), unique: map[node]Node{}, computed: map[[3]Node]Node{}, budget: budget}
}

// Exhausted reports whether the budget has run out. Results since then mean nothing.
func (m *Manager) Exhausted() bool { return m.budget < 0 }

// NewTerminal returns a terminal that differs from every other.
func (m *Manager) NewTerminal() Node {
	m.nodes = append(m.nodes, node{})
	return Node(len(m.nodes) - 1)
}

// Top returns the first test of n. ok is false for a terminal.
func (m *Manager) Top(n Node) (v Var, low, high Node, ok bool) {
	top := m.nodes[n]
	return top.v, top.next[0], top.next[1], top.next[0] != top.next[1]
}

// level is the place of a variable in the order. v+Before comes right after v.
func level(v Var) int { return int(v<<1 | v>>7) }

// level is that of n's first variable. Terminals come last.
func (m *Manager) level(n Node) int {
	if v, _, _, ok := m.Top(n); ok {
		return level(v)
	}
	return math.MaxInt
}

// Branch returns the node that tests v, which must come before every variable in low and high.
func (m *Manager) Branch(v Var, low, high Node) Node {
	if low == high {
		return low
	}
	key := node{v, [2]Node{low, high}}
	n, known := m.unique[key]
	if !known {
		n = Node(len(m.nodes))
		m.nodes = append(m.nodes, key)
		m.unique[key] = n
	}
	return n
}

// If returns the diagram that is then where test, a boolean diagram, holds, and
// otherwise elsewhere.
func (m *Manager) If(test, then, otherwise Node) Node {
	switch {
	case m.Exhausted():
		return otherwise
	case m.noShortcuts && max(test, then, otherwise) >= firstNode:
		if test == True {
			otherwise = False
		} else if test == False {
			then = False
		}
		if max(test, then, otherwise) < firstNode {
			return then | otherwise
		}
	case test == True || then == otherwise:
		return then
	case test == False:
		return otherwise
	}
	key := [3]Node{test, then, otherwise}
	if n, known := m.computed[key]; known {
		return n
	}
	m.budget--
	first := test
	for _, n := range key {
		if m.level(n) < m.level(first) {
			first = n
		}
	}
	v := m.nodes[first].v
	cofactor := func(value bool) Node {
		return m.If(m.follow(test, v, value), m.follow(then, v, value), m.follow(otherwise, v, value))
	}
	n := m.Branch(v, cofactor(false), cofactor(true))
	m.computed[key] = n
	return n
}

// follow takes n's first test, if that is of v.
func (m *Manager) follow(n Node, v Var, value bool) Node {
	top, low, high, ok := m.Top(n)
	switch {
	case !ok || top != v:
		return n
	case value:
		return high
	}
	return low
}

// Restrict returns what is left of n where v has the given value.
func (m *Manager) Restrict(n Node, v Var, value bool) Node {
	return Walk(m, n, func(n Node, recurse func(Node) Node) Node {
		if m.level(n) >= level(v) {
			return m.follow(n, v, value)
		}
		top, low, high, _ := m.Top(n)
		return m.Branch(top, recurse(low), recurse(high))
	})
}

// Walk returns visit's result for root. visit gets the results for other nodes from
// recurse, and is called at most once for each.
func Walk[T any](m *Manager, root Node, visit func(n Node, recurse func(Node) T) T) T {
	results := map[Node]T{}
	var recurse func(Node) T
	recurse = func(n Node) T {
		result, known := results[n]
		if !known {
			m.budget--
			result = visit(n, recurse)
			results[n] = result
		}
		return result
	}
	return recurse(root)
}

// Import returns c as a diagram of m, with each variable renamed.
func (m *Manager) Import(c Cond, rename func(Var) Var) Node {
	return Fold(c, False, True, func(v Var, low, high Node) Node {
		return m.If(m.Branch(rename(v), False, True), high, low)
	})
}

// export returns a boolean diagram as a value. It takes the low edge first and numbers
// a node after its children, so the numbers follow from the meaning alone.
func (m *Manager) export(root Node) Cond {
	if m.Exhausted() {
		return Cond{tooLarge: true}
	}
	var c Cond
	c.root = Walk(m, root, func(n Node, recurse func(Node) Node) Node {
		v, low, high, ok := m.Top(n)
		if !ok {
			return n
		}
		copied := node{v, [2]Node{recurse(low), recurse(high)}}
		c.nodes = append(c.nodes, copied)
		return firstNode + Node(len(c.nodes)-1)
	})
	return c
}
