package search

import (
	"bytes"
	"fmt"
)

// A role is a kind of function in a model.
type role uint8

const (
	inSearch role = iota
	inWhen
	inDo
	inProperty
	inSymmetry
	inProgress
)

// A position is the call that a worker is making.
type position struct {
	role   role
	index  int // of the action, the property or the symmetry
	state  int // its number
	action int // the step from that state that a property is asked about, or noAction
}

// position may be called from another goroutine while x is stuck. Locks or atomic
// writes in the innermost loops would cost more than the calls they watch, so it
// reads without. That is safe once the search is halted: x then begins no chunk or
// block, and so moves none of the slices that are read here.
//
//go:norace
func (x *expander[S]) position() position {
	p := position{x.role, x.index, x.first + x.on, x.via}
	asked, t, b := bytes.IndexByte(x.evaluating, unanswered), x.stepping, &x.block
	if t == noStep {
		if asked >= 0 {
			p.state = x.first + asked
		}
		return p
	}
	t = min(t+max(0, asked), len(b.from)-1)
	p.state = x.first + int(b.from[t])
	for _, r := range b.ranges {
		if p.role == inProperty && r.start <= t {
			p.action = r.action
		}
	}
	return p
}

// setPosition notes that the next calls are about the i-th of the loaded states.
func (x *expander[S]) setPosition(i int) {
	x.role, x.on, x.via, x.stepping, x.evaluating = inSearch, i, noAction, noStep, x.answers[:0]
}

// currentFunction names the function that was called last.
func (x *expander[S]) currentFunction() string { return x.function(x.role, x.index) }

// function names one of the user's functions, or returns "the search".
func (s *Search[S]) function(r role, index int) string {
	switch actions := s.machine.Actions; {
	case r == inWhen && index < len(actions):
		return fmt.Sprintf("When of action %q", actions[index].Name)
	case r == inDo && index < len(actions):
		return fmt.Sprintf("Do of action %q", actions[index].Name)
	case r == inProperty && index < len(s.props):
		return fmt.Sprintf("property %q", s.props[index].Name)
	case r == inSymmetry:
		return fmt.Sprintf("symmetry %d", index)
	case r == inProgress:
		return "Progress"
	}
	return "the search"
}
