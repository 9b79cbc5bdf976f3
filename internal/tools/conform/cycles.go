package conform

// This file repeats a rule's short cycles, to draw out what an implementation counts and the
// reference does not. An implementation cannot be copied, and any call may clear its count.
// So each look after a round is a sequence of its own, which makes all the rounds again.

import (
	"iter"
	"slices"
)

// rounds is how often a cycle is repeated.
const rounds = 32

// A cycle is a round of calls, with the calls that lead to it.
type cycle struct {
	start, round Sequence
	// firstLook is the first round after which every move is tried.
	firstLook int
}

// cycles returns the rounds of one move or two. From each start, those count that end in the
// state they began in, by way of another if they are two. A state with a clock or a heat in it
// seldom comes back, so from the first start all others count too; those of two moves are
// looked at only after the last round.
func (r *Rule) cycles() (all []cycle) {
	for s, start := range r.Starts {
		returns := func(round ...Call) bool {
			return r.agrees(r.stateAfter(start), r.stateAfter(slices.Concat(start, round)))
		}
		for i, first := range r.Moves {
			if s == 0 || returns(first) {
				all = append(all, cycle{start, Sequence{first}, 1})
			}
			for j, second := range r.Moves {
				switch {
				case !returns(first) && returns(first, second):
					all = append(all, cycle{start, Sequence{first, second}, 1})
				case s == 0 && i != j:
					all = append(all, cycle{start, Sequence{first, second}, rounds})
				}
			}
		}
	}
	return all
}

// stateAfter runs some calls on the reference, and returns the state that they leave.
func (r *Rule) stateAfter(calls Sequence) []Value {
	var out []Value
	for _, c := range calls {
		out = r.Answer(c)
	}
	return out[len(out)-len(r.State):]
}

// sequences yields ever more rounds, each time with each move after them.
func (c cycle) sequences(moves []Call) iter.Seq[Sequence] {
	return func(yield func(Sequence) bool) {
		for n := c.firstLook; n <= rounds; n++ {
			for _, move := range moves {
				beginsNext := n < rounds && move.Op == c.round[0].Op && slices.Equal(move.In, c.round[0].In)
				if !beginsNext && !yield(slices.Concat(c.start, slices.Repeat(c.round, n), Sequence{move})) {
					return
				}
			}
		}
	}
}
