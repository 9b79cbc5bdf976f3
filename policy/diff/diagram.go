package diff

import (
	"github.com/latebrake-tools/modelcheck/internal/lang/logic"
	"github.com/latebrake-tools/modelcheck/policy"
)

// maxWork bounds the decisions made for one handler.
const maxWork = 1 << 18

// A diagram holds decision diagrams whose ends are actions, each followed by
// another diagram. Equal ones share a number.
type diagram struct {
	nodes  []node
	number map[node]ref
	chosen map[[3]ref]ref
	work   int
}

type ref int32

// The ends that are no action. A condition ends in no or yes, and a handler in
// done or, for facts that cannot be, in no.
const (
	no ref = iota
	yes
	done
)

// A node decides on a fact, or does an action and goes on to high.
type node struct {
	fact      policy.Fact // last, for an action or an end
	action    string
	low, high ref
}

const last = policy.Fact(255)

func newDiagram() *diagram {
	end := node{fact: last}
	return &diagram{nodes: []node{no: end, yes: end, done: end}, number: map[node]ref{}, chosen: map[[3]ref]ref{}}
}

// spent reports whether the work has run out. Results since then mean nothing.
func (d *diagram) spent() bool { return d.work > maxWork }

func (d *diagram) add(n node) ref {
	if n.fact != last && n.low == n.high {
		return n.low
	}
	r, known := d.number[n]
	if !known {
		r = ref(len(d.nodes))
		d.nodes, d.number[n] = append(d.nodes, n), r
	}
	return r
}

// test returns c as a diagram, with each variable renamed.
func (d *diagram) test(c policy.Cond, rename func(policy.Fact) policy.Fact) ref {
	return logic.Fold(c, no, yes, func(v policy.Fact, low, high ref) ref {
		return d.choose(d.add(node{fact: rename(v), low: no, high: yes}), high, low)
	})
}

// choose returns the diagram that is then where test holds, and otherwise elsewhere.
func (d *diagram) choose(test, then, otherwise ref) ref {
	switch {
	case test == yes || then == otherwise:
		return then
	case test == no || d.spent():
		return otherwise
	}
	key := [3]ref{test, then, otherwise}
	r, known := d.chosen[key]
	if !known {
		d.work++
		v := min(d.nodes[test].fact, d.nodes[then].fact, d.nodes[otherwise].fact)
		branch := func(on bool) ref {
			return d.choose(d.follow(test, v, on), d.follow(then, v, on), d.follow(otherwise, v, on))
		}
		r = d.add(node{fact: v, low: branch(false), high: branch(true)})
		if !d.spent() {
			d.chosen[key] = r
		}
	}
	return r
}

// follow takes r's first decision, if that is on v.
func (d *diagram) follow(r ref, v policy.Fact, on bool) ref {
	switch n := d.nodes[r]; {
	case n.fact != v:
		return r
	case on:
		return n.high
	default:
		return n.low
	}
}

// given returns r with every decision on v taken, up to its first action.
func (d *diagram) given(r ref, v policy.Fact, on bool) ref {
	return memoized(d, func(r ref, recurse func(ref) ref) ref {
		if n := d.nodes[r]; n.fact < v {
			return d.add(node{fact: n.fact, low: recurse(n.low), high: recurse(n.high)})
		}
		return d.follow(r, v, on)
	})(r)
}

// reads returns the facts on which r decides before its first action, or, if
// deep, anywhere.
func (d *diagram) reads(r ref, deep bool) policy.Facts {
	var facts policy.Facts
	memoized(d, func(r ref, recurse func(ref) bool) bool {
		if n := d.nodes[r]; n.fact != last || deep && n.action != "" {
			facts.Add(n.fact, n.fact != last)
			recurse(n.low)
			recurse(n.high)
		}
		return true
	})(r)
	return facts
}

// memoized returns f as a function that works each node out once.
func memoized[T any](d *diagram, f func(r ref, recurse func(ref) T) T) func(ref) T {
	results := map[ref]T{}
	var recurse func(ref) T
	recurse = func(r ref) T {
		result, known := results[r]
		if !known {
			d.work++
			result = f(r, recurse)
			results[r] = result
		}
		return result
	}
	return recurse
}
