package logic

// MaxSize bounds the work of building one condition.
const MaxSize = 1 << 16

// Not returns the opposite of c.
func (c Cond) Not() Cond { return If(c, Const(false), Const(true)) }

// And returns the condition that both hold.
func (c Cond) And(d Cond) Cond { return If(c, d, Const(false)) }

// Or returns the condition that either holds.
func (c Cond) Or(d Cond) Cond { return If(c, Const(true), d) }

// Table returns the condition that f is true of the values of args. It calls f
// once for each combination.
func Table(args []Cond, f func(values []bool) bool) Cond {
	values := make([]bool, len(args))
	var from func(i int) Cond
	from = func(i int) Cond {
		if i == len(args) {
			return Const(f(values))
		}
		values[i] = true
		high := from(i + 1)
		values[i] = false
		return If(args[i], high, from(i+1))
	}
	return from(0)
}

// If returns the condition that is then where test holds, and otherwise elsewhere.
func If(test, then, otherwise Cond) Cond {
	if test.tooLarge || then.tooLarge || otherwise.tooLarge {
		return Cond{tooLarge: true}
	}
	b := builder{from: [3][]node{test.nodes, then.nodes, otherwise.nodes}, done: map[[3]ref]ref{}, made: map[node]ref{}}
	root := b.choose([3]ref{test.root, then.root, otherwise.root})
	if len(b.done) > MaxSize {
		return Cond{tooLarge: true}
	}
	return Cond{nodes: b.nodes, root: root}
}

// A builder walks three diagrams together. It always takes the false branch
// first and numbers a node when it is finished, which makes the order canonical.
type builder struct {
	from  [3][]node
	done  map[[3]ref]ref
	made  map[node]ref
	nodes []node
}

func (b *builder) choose(at [3]ref) ref {
	switch at[0] { // a settled test makes the other branch irrelevant
	case yes:
		at[2] = no
	case no:
		at[1] = no
	}
	top, found := b.firstVar(at)
	if !found || len(b.done) > MaxSize {
		return at[1] | at[2]
	}
	if r, ok := b.done[at]; ok {
		return r
	}
	n := node{v: top}
	for side := range n.next {
		next := at
		for i, r := range at {
			if r >= firstNode && b.from[i][r-firstNode].v == top {
				next[i] = b.from[i][r-firstNode].next[side]
			}
		}
		n.next[side] = b.choose(next)
	}
	r := b.intern(n)
	b.done[at] = r
	return r
}

func (b *builder) firstVar(at [3]ref) (first Var, found bool) {
	level := func(v Var) Var { return v<<1 | v>>7 }
	for i, r := range at {
		if r < firstNode {
			continue
		}
		if v := b.from[i][r-firstNode].v; !found || level(v) < level(first) {
			first, found = v, true
		}
	}
	return first, found
}

func (b *builder) intern(n node) ref {
	if n.next[0] == n.next[1] {
		return n.next[0]
	}
	r, ok := b.made[n]
	if !ok {
		r = firstNode + ref(len(b.nodes))
		b.nodes = append(b.nodes, n)
		b.made[n] = r
	}
	return r
}

// Fold works c out from its ends: decide joins the results for where v is false
// and where it is true. It is called once for each decision.
func Fold[T any](c Cond, never, always T, decide func(v Var, low, high T) T) T {
	results := append(make([]T, 0, len(c.nodes)+int(firstNode)), never, always)
	for _, n := range c.nodes {
		results = append(results, decide(n.v, results[n.next[0]], results[n.next[1]]))
	}
	return results[c.root]
}

// Given returns what is left of c where v has the given value.
func Given(c Cond, v Var, value bool) Cond {
	if c.tooLarge {
		return c
	}
	b := builder{made: map[node]ref{}}
	root := Fold(c, no, yes, func(u Var, low, high ref) ref {
		switch {
		case u != v:
			return b.intern(node{u, [2]ref{low, high}})
		case value:
			return high
		}
		return low
	})
	return If(Cond{nodes: b.nodes, root: root}, Const(true), Const(false)) // which puts the nodes in order
}

// Exists returns the condition that some values of vars satisfy c.
func Exists(c Cond, vars Vars) Cond {
	support := c.Support()
	for i := range 2 * Twin {
		if v := Var(i); vars.Has(v) && support.Has(v) {
			c = Given(c, v, false).Or(Given(c, v, true))
		}
	}
	return c
}
