package history

import (
	"context"
	"encoding/binary"
	"fmt"
	"reflect"
)

// A space runs the Spec on sets of worlds, and keeps the budget of one stretch.
type space[S, I, O any] struct {
	*checker[S, I, O]
	ctx        context.Context
	states     map[string]*state[S]
	sets       map[string]*worldSet[S]
	successors map[transition[S]][]*state[S]
	scratch    []byte

	steps, bytes int64
	stopped      error // why the search of this stretch was given up
	failure      error // a fault in the Spec
	failedCall   int32
}

// A transition is a call in a state; noCall stands for the internal steps.
type transition[S any] struct {
	from *state[S]
	call int32
}

func newSpace[S, I, O any](ctx context.Context, c *checker[S, I, O]) *space[S, I, O] {
	return &space[S, I, O]{
		checker: c, ctx: ctx, states: map[string]*state[S]{}, sets: map[string]*worldSet[S]{},
		successors: map[transition[S]][]*state[S]{},
	}
}

// spend counts one step that keeps so many bytes, and reports whether the search
// may go on. Porcupine cannot be stopped, but soon ends once every step fails.
func (s *space[S, I, O]) spend(bytes int) bool {
	s.steps, s.bytes = s.steps+1, s.bytes+int64(bytes)
	switch {
	case s.stopped != nil:
	case s.failure != nil:
		s.stopped = s.failure
	case s.bytes > s.maxMemory:
		s.stopped = errMemory
	default:
		s.stopped = s.ctx.Err()
	}
	return s.stopped == nil
}

// enter returns the worlds of a checkpoint; at the start, the initial ones.
func (s *space[S, I, O]) enter(from checkpoint[S]) *worldSet[S] {
	var bag worldBag[S]
	if from.at == 0 {
		for _, first := range s.internAll(s.Init, noCall) {
			bag.add(world[S]{state: first})
		}
	}
	for _, w := range from.worlds {
		w.state = s.internAll([]S{w.state.value}, noCall)[0]
		bag.add(w)
	}
	return s.complete(&bag)
}

// apply returns the worlds after call. staysOpen says that the call returns in
// a later stretch, which must then know that it has taken effect.
func (s *space[S, I, O]) apply(before *worldSet[S], call int32, staysOpen bool) *worldSet[S] {
	var bag worldBag[S]
	for _, w := range before.members {
		var done bool
		if w.early, done = w.early.without(call); staysOpen {
			w.early = w.early.with(call)
		}
		switch {
		case !s.spend(0):
		case done:
			bag.add(w)
		case s.calls[call].Pending:
			w.spare = w.spare.with(call)
			bag.add(w)
		default:
			s.addSuccessors(&bag, w, call)
		}
	}
	return s.complete(&bag)
}

// complete adds all that internal steps and spare calls can lead to.
func (s *space[S, I, O]) complete(bag *worldBag[S]) *worldSet[S] {
	for i := 0; i < len(bag.all) && s.spend(worldBytes+len(bag.all[i].spare)); i++ {
		w := bag.all[i]
		if s.Internal != nil {
			s.addSuccessors(bag, w, noCall)
		}
		for j := range w.spare.len() {
			rest, _ := w.spare.without(w.spare.at(j))
			s.addSuccessors(bag, world[S]{w.state, w.early, rest}, w.spare.at(j))
		}
	}
	members, key := bag.worlds(), s.scratch[:0]
	for _, w := range members {
		for _, n := range [...]int{w.state.id, len(w.early), len(w.spare)} {
			key = binary.AppendUvarint(key, uint64(n))
		}
		key = append(append(key, w.early...), w.spare...)
	}
	s.scratch = key
	set := s.sets[string(key)]
	if set == nil {
		const spread = 0x9e3779b97f4a7c15 // scatters consecutive numbers over all bits
		set = &worldSet[S]{members, uint64(len(s.sets)) * spread}
		s.sets[string(key)] = set
		s.spend(entryBytes + len(key))
	}
	return set
}

func (s *space[S, I, O]) addSuccessors(bag *worldBag[S], w world[S], call int32) {
	t := transition[S]{w.state, call}
	next, known := s.successors[t]
	if !known && s.spend(entryBytes) {
		next = s.internAll(s.ask(t), call)
		s.successors[t] = next
	}
	for _, w.state = range next {
		bag.add(w)
	}
}

// ask calls the Spec. It runs on porcupine's goroutine, where a panic that got
// away would end the process.
func (s *space[S, I, O]) ask(t transition[S]) []S {
	defer func() {
		if cause := recover(); cause != nil && t.call == noCall {
			s.fail(t.call, fmt.Errorf("the Spec's Internal panicked: %v", cause))
		} else if cause != nil {
			s.fail(t.call, fmt.Errorf("the Spec's Step panicked at %s: %v", s.locate(int(t.call)), cause))
		}
	}()
	if t.call == noCall {
		return s.Internal(s.copyOf(t.from))
	}
	return s.Step(s.copyOf(t.from), s.calls[t.call])
}

func (s *space[S, I, O]) fail(call int32, err error) {
	if s.failure == nil {
		s.failure, s.failedCall = err, call
	}
}

// internAll returns the one stored copy of each value that call led to.
func (s *space[S, I, O]) internAll(values []S, call int32) []*state[S] {
	states := make([]*state[S], len(values))
	for i := range values {
		value, err := s.typ.Stored(&values[i])
		if err != nil {
			s.fail(call, err)
			return nil
		}
		s.scratch, _ = s.typ.AppendKey(s.scratch[:0], &value)
		if states[i] = s.states[string(s.scratch)]; states[i] == nil {
			states[i] = &state[S]{len(s.states), value}
			s.states[string(s.scratch)] = states[i]
			s.spend(s.stateBytes(len(s.scratch)))
		}
	}
	return states
}

// stateBytes guesses what a stored state costs from the length of its key. Maps
// and slices of small numbers take many times the bytes that the key gives them.
func (s *space[S, I, O]) stateBytes(keyLength int) int {
	const inflation = 12
	bytes := entryBytes + int(reflect.TypeFor[S]().Size()) + keyLength
	if !s.typ.Flat() {
		bytes += 4*entryBytes + inflation*keyLength
	}
	return bytes
}
