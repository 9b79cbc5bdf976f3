package history

import (
	"context"
	"slices"

	"github.com/anishathalye/porcupine"
)

// A stretch is one run of porcupine, over the calls between two cuts.
type stretch[S, I, O any] struct {
	*space[S, I, O]
	from    checkpoint[S]
	to      int32
	members []int32       // the calls, in order of return
	place   map[int32]int // each call's index in members
	moves   map[move[S]]*worldSet[S]

	endings worldBag[S]
	// furthest is the highest place at which an order got stuck, and stuckIn
	// the states in which it did.
	furthest int
	stuckIn  []*state[S]
}

type move[S any] struct {
	from  *worldSet[S]
	place int
}

// A node is porcupine's state. Two nodes are equal if their worlds are, since
// porcupine compares only those that have placed the same calls.
type node[S any] struct {
	worlds *worldSet[S]
	placed []uint64 // a bit for each member
	owed   int      // the first member that is not placed
	// The order that first led here is that of before, and then call.
	before *node[S]
	call   int32
}

// nodeBytes is about what a node and porcupine's entry for it cost beside their bits.
const nodeBytes = 256

func (n *node[S]) has(place int) bool {
	return place/64 < len(n.placed) && n.placed[place/64]>>(place%64)&1 == 1
}

func (n *node[S]) with(place int, call int32, worlds *worldSet[S]) *node[S] {
	next := &node[S]{worlds, slices.Clone(n.placed), n.owed, n, call}
	next.placed[place/64] |= 1 << (place % 64)
	for next.has(next.owed) {
		next.owed++
	}
	return next
}

func (c *checker[S, I, O]) newStretch(ctx context.Context, from checkpoint[S], to int32, allowed allowance) *stretch[S, I, O] {
	s := &stretch[S, I, O]{
		space: newSpace(ctx, c, from.at, allowed), from: from, to: to, members: c.callsIn(from.open, from.at, to),
		moves: map[move[S]]*worldSet[S]{},
	}
	s.place = make(map[int32]int, len(s.members))
	for place, call := range s.members {
		s.place[call] = place
	}
	return s
}

// cutPlace is the input of the operation that stands for the end of a stretch.
const cutPlace = -1

// search returns the checkpoint at the end of the stretch, and false if no
// order of the calls was found that reaches it.
//
// Porcupine stops at the first legal order. To get them all, an extra operation
// at the cut notes the worlds that it is tried in and then fails. Calls that
// span the cut may come before it, but need not.
func (s *stretch[S, I, O]) search(effort int64) (checkpoint[S], bool) {
	ops := []porcupine.Operation{{Input: cutPlace, Call: 2*int64(s.to) - 1, Return: 2*int64(s.to) - 1}}
	next := checkpoint[S]{at: s.to, allowed: s.allowed}
	for place, call := range s.members {
		span := s.spans[call]
		ops = append(ops, porcupine.Operation{Input: place, Call: 2 * int64(span.start), Return: 2 * int64(span.end)})
		if span.end >= s.to {
			next.open = append(next.open, call)
		}
	}
	model := s.model(func(n *node[S], place int) *node[S] {
		if s.stopped == nil && s.steps > effort && len(s.endings.all) > 0 {
			s.stopped = errEffort
		}
		if !s.spend(0) {
			return nil
		}
		if place == cutPlace {
			return s.end(n)
		}
		return s.step(n, place)
	})
	s.withPorcupine(func() { porcupine.CheckOperations(model, ops) })
	next.worlds, next.partial = s.endings.worlds(), s.from.partial || s.withheld || s.stopped != nil
	return next, len(next.worlds) > 0
}

// model wraps step, which returns nil for an impossible one, for porcupine.
func (s *stretch[S, I, O]) model(step func(n *node[S], place int) *node[S]) porcupine.Model {
	first := &node[S]{worlds: s.enter(s.from), placed: make([]uint64, len(s.members)/64+1)}
	s.noteProgress(first)
	return porcupine.Model{
		Init: func() any { return first },
		Step: func(state, input, _ any) (bool, any) {
			returned := false
			defer func() {
				if !returned {
					close(s.exited)
				}
			}()
			next := step(state.(*node[S]), input.(int))
			returned = true
			return next != nil, next
		},
		Equal: func(a, b any) bool { return a.(*node[S]).worlds == b.(*node[S]).worlds },
		Hash:  func(state any) uint64 { return state.(*node[S]).worlds.hash },
	}
}

// end notes an ending. After the last stretch one is enough.
func (s *stretch[S, I, O]) end(n *node[S]) *node[S] {
	for _, w := range n.worlds.members {
		w.offered, w.spent = "", 0 // they count within a stretch
		if s.endings.add(w) {
			s.spend(worldBytes)
		}
	}
	if int(s.to) == len(s.marks) {
		return n
	}
	return nil
}

// step places one call. Once the budget is spent it only repeats what it has
// done before, so that porcupine can replay an order for the timeline.
func (s *stretch[S, I, O]) step(n *node[S], place int) *node[S] {
	call := s.members[place]
	if before, ok := s.place[s.spans[call].after]; ok && !n.has(before) {
		return nil
	}
	from := n.worlds
	s.order = n
	if !s.calls[call].Pending {
		from = s.beforeCall(from, call)
	}
	if from != n.worlds && place == n.owed && place == s.furthest {
		s.noteStates(from)
	}
	worlds, known := s.moves[move[S]{from, place}]
	if !known {
		if worlds = s.apply(from, call, s.spans[call].end >= s.to); !s.spend(entryBytes) {
			return nil
		}
		s.moves[move[S]{from, place}] = worlds
	}
	if len(worlds.members) == 0 {
		return nil
	}
	s.spend(nodeBytes + 16*len(n.placed))
	next := n.with(place, call, worlds)
	s.noteProgress(next)
	return next
}

func (s *stretch[S, I, O]) noteProgress(n *node[S]) {
	if n.owed > s.furthest {
		s.furthest, s.stuckIn = n.owed, s.stuckIn[:0]
	}
	if n.owed == s.furthest {
		s.noteStates(n.worlds)
	}
}

func (s *stretch[S, I, O]) noteStates(set *worldSet[S]) {
	for _, w := range set.members {
		if len(s.stuckIn) == MaxBefore {
			return
		}
		if !slices.Contains(s.stuckIn, w.state) {
			s.stuckIn = append(s.stuckIn, w.state)
		}
	}
}

// owed returns the first call, in order of return, that no order has got past.
func (s *stretch[S, I, O]) owed() int { return int(s.members[min(s.furthest, len(s.members)-1)]) }
