package search

import (
	"iter"
	"math/bits"
	"math/rand/v2"
)

// firings counts the states in which one action is enabled, and keeps some.
type firings struct {
	count, next int // next is the count at which one is kept
	states      []uint32
}

// add takes the action's next states, which are numbered from first. It keeps each
// of the earliest, and then four for each doubling of the count, so the choice does
// not depend on where chunks end.
func (f *firings) add(states []uint32, first int) {
	const earliest = 32
	for f.next < f.count+len(states) {
		f.states = append(f.states, uint32(first)+states[f.next-f.count])
		if f.next < earliest {
			f.next++
		} else {
			f.next += 1 << (bits.Len(uint(f.next)) - 3)
		}
	}
	f.count += len(states)
}

// endStates returns samples of the states in which runs end, which are few, and
// often all that a property is about: the dead ends, and the deepest states.
func (s *Search[S]) endStates() (states []int) {
	const deepest = 32
	l := &s.log
	for _, state := range l.deadEnds.states {
		states = append(states, int(state))
	}
	for state := max(0, l.committed-deepest); state < l.committed; state++ {
		states = append(states, state)
	}
	return states
}

// A Firing is an action, and the number of a stored state that enables it.
type Firing struct{ State, Action int }

// Firings yields samples that cover every action that fired, in rounds of at most
// one for each. Round 0 has each action's first state and round 1 its last sample;
// later ones work inwards.
func (s *Search[S]) Firings() iter.Seq2[int, Firing] {
	return func(yield func(int, Firing) bool) {
		for round, more := 0, true; more; round++ {
			more = false
			for a, f := range s.log.firings {
				if round >= len(f.states) {
					continue
				}
				i := round / 2
				if round%2 == 1 {
					i = len(f.states) - 1 - i
				}
				if !yield(round, Firing{int(f.states[i]), a}) {
					return
				}
				more = true
			}
		}
	}
}

// EvenSample yields up to limit of the numbers below n in order, spread evenly but
// in no regular pattern, which could match one in the model.
func EvenSample(n, limit int) iter.Seq[int] {
	return func(yield func(int) bool) {
		random, count := rand.New(rand.NewPCG(1, 1)), int64(min(n, limit))
		stretch := func(i int64) int { return int(i * int64(n) / count) }
		for i := range count {
			if !yield(stretch(i) + random.IntN(stretch(i+1)-stretch(i))) {
				return
			}
		}
	}
}
