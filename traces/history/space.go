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
	extended   map[*worldSet[S]]*worldSet[S] // see beforeCall
	scratch    []byte

	start    int32   // the stretch's first mark
	earlier  []int32 // the pending calls of earlier stretches
	allowed  allowance
	withheld bool // the allowance kept a pending call from taking effect

	order  *node[S]      // the one that is being extended
	asked  transition[S] // the latest question to the Spec
	exited chan struct{} // closed if the Spec ended porcupine's goroutine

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

func newSpace[S, I, O any](ctx context.Context, c *checker[S, I, O], start int32, allowed allowance) *space[S, I, O] {
	return &space[S, I, O]{
		checker: c, ctx: ctx, states: map[string]*state[S]{}, sets: map[string]*worldSet[S]{},
		successors: map[transition[S]][]*state[S]{}, extended: map[*worldSet[S]]*worldSet[S]{},
		start: start, earlier: c.pendingBefore(start), allowed: allowed, exited: make(chan struct{}),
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
		for i := range w.early.len() {
			if call := w.early.at(i); s.calls[call].Pending {
				w.offered = w.offered.with(call)
			}
		}
		bag.add(w)
	}
	return s.complete(&bag, nil)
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
			w.offered = w.offered.with(call)
			bag.add(w)
		default:
			s.addSuccessors(&bag, w, call)
		}
	}
	return s.complete(&bag, nil)
}

// complete adds all that internal steps can lead to, and more if it is not nil.
func (s *space[S, I, O]) complete(bag *worldBag[S], more func(*worldBag[S], world[S])) *worldSet[S] {
	for i := 0; i < len(bag.all) && s.spend(worldBytes+len(bag.all[i].used)); i++ {
		w := bag.all[i]
		if s.Internal != nil {
			s.addSuccessors(bag, w, noCall)
		}
		if more != nil {
			more(bag, w)
		}
	}
	members, key := bag.worlds(), s.scratch[:0]
	for _, w := range members {
		for _, n := range [...]int{w.state.id, len(w.early), len(w.offered), len(w.used), int(w.spent)} {
			key = binary.AppendUvarint(key, uint64(n))
		}
		key = append(append(append(key, w.early...), w.offered...), w.used...)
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
		switch cause := recover(); {
		case cause != nil && t.call == noCall:
			s.fail(t.call, fmt.Errorf("%s panicked%s: %v", internalName, s.after(s), cause))
		case cause != nil:
			s.fail(t.call, fmt.Errorf("%s panicked at %s%s: %v", stepName, s.locate(int(t.call)), s.after(s), cause))
		}
	}()
	var next []S
	s.asked = t
	if from := s.copyOf(t.from); t.call == noCall {
		s.watchdog.Call(internalName, func() { next = s.Internal(from) })
	} else {
		s.watchdog.Call(stepName, func() { next = s.Step(from, s.calls[t.call]) })
	}
	return next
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
