package history

import (
	"context"
	"encoding/binary"
	"fmt"
	"reflect"
)

// A space runs the Spec on sets of configurations. It interns states and sets, caches
// transitions, and keeps the budget, all for one segment.
type space[S, I, O any] struct {
	*checker[S, I, O]
	ctx        context.Context
	states     map[string]*state[S]
	sets       map[string]*configSet[S]
	successors map[transition[S]][]*state[S]
	extended   map[*configSet[S]]*configSet[S] // see beforeCall
	scratch    []byte

	start   int32   // the segment's first event
	earlier []int32 // the pending calls of earlier segments
	allowed pendingBound
	pruned  bool // the pendingBound kept a pending call from taking effect

	order     *node[S]      // the one that is being extended
	lastAsked transition[S] // the latest question to the Spec
	exited    chan struct{} // closed if the Spec ended porcupine's goroutine

	steps, bytes int64
	stopped      error // why the search of this segment was given up
	failure      error // a fault in the Spec
	failedCall   int32
}

// A transition is a call in a state; noCall stands for the internal steps.
type transition[S any] struct {
	from *state[S]
	call int32
}

func newSpace[S, I, O any](ctx context.Context, c *checker[S, I, O], start int32, allowed pendingBound) *space[S, I, O] {
	return &space[S, I, O]{
		checker: c, ctx: ctx, states: map[string]*state[S]{}, sets: map[string]*configSet[S]{},
		successors: map[transition[S]][]*state[S]{}, extended: map[*configSet[S]]*configSet[S]{},
		start: start, earlier: c.pendingBefore(start), allowed: allowed, exited: make(chan struct{}),
	}
}

// charge counts one step that keeps so many bytes, and sets stopped if the search
// may not go on. Porcupine cannot be stopped, but soon ends once every step fails.
func (s *space[S, I, O]) charge(bytes int) {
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
}

// enter returns the configurations of a checkpoint; at the start, the initial ones.
func (s *space[S, I, O]) enter(from checkpoint[S]) *configSet[S] {
	var found antichain[S]
	if from.at == 0 {
		for _, first := range s.internAll(s.Init, noCall) {
			found.add(config[S]{state: first})
		}
	}
	for _, cfg := range from.configs {
		cfg.state = s.internAll([]S{cfg.state.value}, noCall)[0]
		for i := range cfg.early.len() {
			if call := cfg.early.at(i); s.calls[call].Pending {
				cfg.invoked = cfg.invoked.with(call)
			}
		}
		found.add(cfg)
	}
	return s.complete(&found, nil)
}

// apply returns the configurations after call. staysOpen says that the call returns in
// a later segment, which must then know that it has taken effect.
func (s *space[S, I, O]) apply(before *configSet[S], call int32, staysOpen bool) *configSet[S] {
	var found antichain[S]
	for _, cfg := range before.members {
		var done bool
		cfg.early, done = cfg.early.without(call)
		if staysOpen {
			cfg.early = cfg.early.with(call)
		}
		s.charge(0)
		switch {
		case s.stopped != nil:
		case done:
			found.add(cfg)
		case s.calls[call].Pending:
			cfg.invoked = cfg.invoked.with(call)
			found.add(cfg)
		default:
			s.addSuccessors(&found, cfg, call)
		}
	}
	return s.complete(&found, nil)
}

// complete adds all that internal steps can lead to, and more if it is not nil.
func (s *space[S, I, O]) complete(found *antichain[S], more func(*antichain[S], config[S])) *configSet[S] {
	for i := 0; i < len(found.all); i++ {
		cfg := found.all[i]
		s.charge(configBytes + len(cfg.used))
		if s.stopped != nil {
			break
		}
		if s.Internal != nil {
			s.addSuccessors(found, cfg, noCall)
		}
		if more != nil {
			more(found, cfg)
		}
	}
	members, key := found.configs(), s.scratch[:0]
	for _, cfg := range members {
		for _, n := range [...]int{cfg.state.id, len(cfg.early), len(cfg.invoked), len(cfg.used), int(cfg.spent)} {
			key = binary.AppendUvarint(key, uint64(n))
		}
		key = append(append(append(key, cfg.early...), cfg.invoked...), cfg.used...)
	}
	s.scratch = key
	set := s.sets[string(key)]
	if set == nil {
		const spread = 0x9e3779b97f4a7c15 // scatters consecutive numbers over all bits
		set = &configSet[S]{members, uint64(len(s.sets)) * spread}
		s.sets[string(key)] = set
		s.charge(entryBytes + len(key))
	}
	return set
}

func (s *space[S, I, O]) addSuccessors(found *antichain[S], cfg config[S], call int32) {
	t := transition[S]{cfg.state, call}
	next, known := s.successors[t]
	if !known {
		s.charge(entryBytes)
		if s.stopped != nil {
			return
		}
		next = s.internAll(s.callSpec(t), call)
		s.successors[t] = next
	}
	for _, cfg.state = range next {
		found.add(cfg)
	}
}

// callSpec calls the Spec. It runs on porcupine's goroutine, where a panic that got
// away would end the process.
func (s *space[S, I, O]) callSpec(t transition[S]) []S {
	defer func() {
		switch cause := recover(); {
		case cause != nil && t.call == noCall:
			s.fail(t.call, fmt.Errorf("%s panicked%s: %v", internalName, s.after(s), cause))
		case cause != nil:
			s.fail(t.call, fmt.Errorf("%s panicked at %s%s: %v", stepName, s.locate(int(t.call)), s.after(s), cause))
		}
	}()
	var next []S
	s.lastAsked = t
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
		states[i] = s.states[string(s.scratch)]
		if states[i] == nil {
			states[i] = &state[S]{len(s.states), value}
			s.states[string(s.scratch)] = states[i]
			s.charge(s.stateBytes(len(s.scratch)))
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
