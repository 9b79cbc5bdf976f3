package history

import (
	"context"
	"runtime"
	"slices"

	"github.com/anishathalye/porcupine"
)

// A segment is one run of porcupine, over the calls between two cuts.
type segment[S, I, O any] struct {
	*space[S, I, O]
	from    checkpoint[S]
	to      int32
	members []int32       // the calls, in order of return
	indexOf map[int32]int // each call's index in members
	moves   map[move[S]]*configSet[S]

	finals antichain[S]
	// furthest is the highest index at which an order got stuck, and stuckIn
	// the states in which it did.
	furthest int
	stuckIn  []*state[S]
}

type move[S any] struct {
	from  *configSet[S]
	index int
}

// A node is porcupine's state. Two nodes are equal if their configurations are, since
// porcupine compares only those that have linearized the same calls.
type node[S any] struct {
	configs      *configSet[S]
	linearized   []uint64 // a bit for each member that has taken effect
	firstMissing int      // the first member that is not linearized
	// The order that first led here is that of before, and then call.
	before *node[S]
	call   int32
}

// nodeBytes is about what a node and porcupine's entry for it cost beside their bits.
const nodeBytes = 256

func (n *node[S]) has(index int) bool {
	return index/64 < len(n.linearized) && n.linearized[index/64]>>(index%64)&1 == 1
}

func (n *node[S]) with(index int, call int32, configs *configSet[S]) *node[S] {
	next := &node[S]{configs, slices.Clone(n.linearized), n.firstMissing, n, call}
	next.linearized[index/64] |= 1 << (index % 64)
	for next.has(next.firstMissing) {
		next.firstMissing++
	}
	return next
}

func (c *checker[S, I, O]) newSegment(ctx context.Context, from checkpoint[S], to int32, allowed pendingBound) *segment[S, I, O] {
	s := &segment[S, I, O]{
		space: newSpace(ctx, c, from.at, allowed), from: from, to: to, members: c.callsIn(from.open, from.at, to),
		moves: map[move[S]]*configSet[S]{},
	}
	s.indexOf = make(map[int32]int, len(s.members))
	for index, call := range s.members {
		s.indexOf[call] = index
	}
	return s
}

// cutIndex is the input of the operation that stands for the end of a segment.
const cutIndex = -1

// search returns the checkpoint at the end of the segment, and false if no
// order of the calls was found that reaches it.
//
// Porcupine stops at the first legal order. To get them all, an extra operation
// at the cut notes the configurations that it is tried in and then fails. Calls that
// span the cut may come before it, but need not.
func (s *segment[S, I, O]) search(effort int64) (checkpoint[S], bool) {
	ops := append([]porcupine.Operation{{Input: cutIndex, Call: 2*int64(s.to) - 1, Return: 2*int64(s.to) - 1}}, s.operations()...)
	next := checkpoint[S]{at: s.to, allowed: s.allowed}
	for _, call := range s.members {
		if s.spans[call].end >= s.to {
			next.open = append(next.open, call)
		}
	}
	model := s.model(func(n *node[S], index int) *node[S] {
		if s.stopped == nil && s.steps > effort && len(s.finals.all) > 0 {
			s.stopped = errEffort
		}
		s.charge(0)
		if s.stopped != nil {
			return nil
		}
		if index == cutIndex {
			return s.end(n)
		}
		return s.step(n, index)
	})
	s.withPorcupine(func() { porcupine.CheckOperations(model, ops) })
	next.configs, next.partial = s.finals.configs(), s.from.partial || s.pruned || s.stopped != nil
	return next, len(next.configs) > 0
}

// operations returns the members for porcupine. Their times are even, which leaves room for the cut.
func (s *segment[S, I, O]) operations() []porcupine.Operation {
	ops := make([]porcupine.Operation, len(s.members))
	for index, call := range s.members {
		ops[index] = porcupine.Operation{Input: index, Call: 2 * int64(s.spans[call].start), Return: 2 * int64(s.spans[call].end)}
	}
	return ops
}

// model wraps step, which returns nil for an impossible one, for porcupine.
func (s *segment[S, I, O]) model(step func(n *node[S], index int) *node[S]) porcupine.Model {
	first := &node[S]{configs: s.enter(s.from), linearized: make([]uint64, len(s.members)/64+1)}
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
		Equal: func(a, b any) bool { return a.(*node[S]).configs == b.(*node[S]).configs },
		Hash:  func(state any) uint64 { return state.(*node[S]).configs.hash },
	}
}

// end notes the configurations in which an order reaches the cut. After the last
// segment one is enough.
func (s *segment[S, I, O]) end(n *node[S]) *node[S] {
	for _, cfg := range n.configs.members {
		cfg.invoked, cfg.spent = "", 0 // they count within a segment
		isNew := s.finals.add(cfg)
		if isNew {
			s.charge(configBytes)
		}
	}
	if int(s.to) == len(s.events) {
		return n
	}
	return nil
}

// step linearizes one call.
func (s *segment[S, I, O]) step(n *node[S], index int) *node[S] {
	call := s.members[index]
	if before, ok := s.indexOf[s.spans[call].after]; ok && !n.has(before) {
		return nil
	}
	from := n.configs
	s.order = n
	if !s.calls[call].Pending {
		from = s.beforeCall(from, call)
	}
	if from != n.configs && index == n.firstMissing && index == s.furthest {
		s.noteStates(from)
	}
	configs, known := s.moves[move[S]{from, index}]
	if !known {
		configs = s.apply(from, call, s.spans[call].end >= s.to)
		s.charge(entryBytes)
		if s.stopped != nil {
			return nil
		}
		s.moves[move[S]{from, index}] = configs
	}
	if len(configs.members) == 0 {
		return nil
	}
	s.charge(nodeBytes + 16*len(n.linearized))
	next := n.with(index, call, configs)
	s.noteProgress(next)
	return next
}

func (s *segment[S, I, O]) noteProgress(n *node[S]) {
	if n.firstMissing > s.furthest {
		s.furthest, s.stuckIn = n.firstMissing, s.stuckIn[:0]
	}
	if n.firstMissing == s.furthest {
		s.noteStates(n.configs)
	}
}

func (s *segment[S, I, O]) noteStates(set *configSet[S]) {
	for _, cfg := range set.members {
		if len(s.stuckIn) == MaxBefore {
			return
		}
		if !slices.Contains(s.stuckIn, cfg.state) {
			s.stuckIn = append(s.stuckIn, cfg.state)
		}
	}
}

// firstMissing returns the first call, in order of return, that no order has got past.
func (s *segment[S, I, O]) firstMissing() int {
	return int(s.members[min(s.furthest, len(s.members)-1)])
}

// withPorcupine calls search, which runs porcupine. That calls the Spec on a
// goroutine of its own and would wait for ever if the Spec ended it, so the
// caller's goroutine then ends too, where the watchdog sees it.
func (s *space[S, I, O]) withPorcupine(search func()) {
	finished := make(chan struct{})
	go func() {
		search()
		close(finished)
	}()
	select {
	case <-finished:
	case <-s.exited:
		runtime.Goexit()
	}
}
