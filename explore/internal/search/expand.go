package search

import (
	"fmt"

	"github.com/latebrake-tools/modelcheck/explore/internal/raw"
	"github.com/latebrake-tools/modelcheck/invariants"
)

// An expander is one worker's means of turning a chunk into its successors.
//
// It calls each function of the model on all of a chunk's states before it goes
// on to the next function, which keeps the processor's branch predictors right.
// If anything goes wrong on the way, an audit finds out exactly what and where.
type expander[S any] struct {
	*Search[S]
	codec *raw.Codec[S]

	states, next        []raw.Cell[S]
	bare                []raw.Cell[S] // successors without their effects
	affected            []uint32      // where in next each of bare is from
	scratch             [4]raw.Cell[S]
	stateCopy, nextCopy []raw.Cell[S] // to notice edits by
	key                 []byte
	renamer             renamer[S]
	mirror              mirror[S]
	finishing           bool // the workers have stopped

	enabled []uint32 // for one action after another, the states that enable it
	ends    []int    // for each action, the end of its part of enabled
	starts  []uint32 // for each state, where its successors start in next
	cursors []uint32

	// horizon is, for each property, the number of the chunk's states that can
	// still settle it.
	horizon []int
	hits    []*event

	// The function being called, and on which state of the chunk.
	role      role
	index, on int
	left      bool // the worker's loop returned
}

// A role is a kind of function in a model.
type role uint8

const (
	inSearch role = iota
	inWhen
	inDo
	inProperty
	inSymmetry
)

// calling names the function that was called last.
func (x *expander[S]) calling() string {
	switch x.role {
	case inWhen:
		return fmt.Sprintf("When of action %q", x.machine.Actions[x.index].Name)
	case inDo:
		return fmt.Sprintf("Do of action %q", x.machine.Actions[x.index].Name)
	case inProperty:
		return fmt.Sprintf("property %q", x.props[x.index].Name)
	case inSymmetry:
		return fmt.Sprintf("symmetry %d", x.index)
	}
	return "the search"
}

func (s *Search[S]) newExpander() *expander[S] {
	x := &expander[S]{Search: s, codec: s.codec.Fork()}
	if s.reduced {
		x.renamer.x, x.renamer.codec, x.mirror.codec = x, s.codec.Fork(), s.codec.Fork()
	}
	return x
}

// expand fills c. It leaves c unfinished if the search is halted.
func (x *expander[S]) expand(c *chunk) {
	defer rescue(&c.err)
	x.codec.Recycle()
	c.reset(len(x.props), len(x.machine.Actions))
	x.horizon = zeroed(x.horizon, len(x.props))
	for p := range x.props {
		if !x.props[p].settled.Load() {
			x.horizon[p] = c.n
		}
	}
	x.load(c)
	for i := 0; i < c.n && x.reduced; i++ {
		x.reflect(c, i)
	}
	for i := nextSample(c.first) - c.first; i < c.n; i = nextSample(c.first+i+1) - c.first {
		x.audit(c, i)
	}
	for trouble := x.attempt(c); trouble != ""; trouble = x.attempt(c) {
		on := x.on
		x.load(c)
		if !x.auditAll(c) && c.n > 0 {
			c.fail(min(on, c.n-1), trouble+", but not when tried again: the model is not deterministic", false)
		}
	}
}

// rescue, when deferred, ends a panic of abandoned work.
func rescue(err *error) {
	switch cause := recover().(type) {
	case nil:
	case abandoned:
		*err = cause.err
	default:
		panic(cause)
	}
}

// finish does work that comes after the search, and reports whether time and
// memory allowed it.
func (x *expander[S]) finish(work func()) (done bool) {
	defer rescue(new(error))
	x.finishing = true
	work()
	return true
}

func (x *expander[S]) load(c *chunk) {
	x.states = sized(x.states, c.n)
	x.codec.Decode(x.states, func(images []uint64) { x.store.Load(images, c.first, c.n) })
}

// attempt expands c the fast way, and says what went wrong if it cannot.
func (x *expander[S]) attempt(c *chunk) (trouble string) {
	const edited = "a When or a property edited its state"
	defer func() {
		if cause := recover(); cause != nil {
			trouble = x.panicked(cause)
		}
	}()
	x.states, x.hits = x.states[:c.n], zeroed(x.hits, len(x.props))
	x.stateCopy = x.codec.CopyAll(x.stateCopy, x.states)
	x.findEnabled(c)
	x.testStates(c)
	if x.on = 0; !x.codec.SameAll(x.stateCopy, x.states) {
		return edited
	}
	if !c.leaves {
		x.takeSteps(c)
		if x.halt.Load() {
			return ""
		}
		if !x.testSteps(c) {
			return edited
		}
		origin := func(t int) int { return int(c.batch.Parents[t]) - c.first }
		if x.reduced {
			x.reduce(x.next, func(t int) { x.on = origin(t) })
		}
		x.role = inSearch
		if c.err = x.store.Prepare(&c.batch, x.codec.Encode(x.next, x.states, origin)); c.err == nil && c.shared {
			x.store.Find(&c.batch)
		}
	}
	for p, hit := range x.hits {
		if hit != nil {
			c.events[p] = hit
		}
	}
	return ""
}

func (x *expander[S]) panicked(cause any) string {
	if cause == raw.ErrNesting {
		return raw.ErrNesting.Error()
	}
	if _, is := cause.(abandoned); is || x.role == inSearch {
		panic(cause)
	}
	return fmt.Sprintf("%s panicked: %v", x.calling(), cause)
}

// findEnabled calls every When on every state.
func (x *expander[S]) findEnabled(c *chunk) {
	actions := x.machine.Actions
	x.enabled, x.ends = sized(x.enabled, c.n*len(actions)), sized(x.ends, len(actions))
	x.role, c.transitions = inWhen, 0
	for a := range actions {
		x.index = a
		if n := x.filter(x.enabled[c.transitions:], actions[a].When); n > 0 {
			c.transitions += n
			c.fired[a] = true
		}
		x.ends[a] = c.transitions
	}
	x.starts = zeroed(x.starts, c.n+1)
	for _, i := range x.enabled[:c.transitions] {
		x.starts[i+1]++
	}
	for i := range c.n {
		x.starts[i+1] += x.starts[i]
	}
}

// filter lists the states in which when holds, and returns how many there are.
func (x *expander[S]) filter(list []uint32, when func(*S) bool) (n int) {
	for i := range x.states {
		x.on, list[n] = i, uint32(i)
		if when == nil || when(&x.states[i].State) {
			n++
		}
	}
	return n
}

// takeSteps makes the successors, ordered by state and then by action.
func (x *expander[S]) takeSteps(c *chunk) {
	x.next, x.cursors = sized(x.next, c.transitions), append(x.cursors[:0], x.starts...)
	c.batch.Parents, c.actions = sized(c.batch.Parents, c.transitions), sized(c.actions, c.transitions)
	x.role = inDo
	start := 0
	for a, end := range x.ends {
		x.index = a
		do := x.machine.Actions[a].Do
		for _, i := range x.enabled[start:end] {
			t := x.cursors[i]
			x.cursors[i]++
			x.on, c.batch.Parents[t], c.actions[t] = int(i), uint32(c.first)+i, uint32(a)
			x.codec.Copy(&x.next[t], &x.states[i])
			do(&x.next[t].State)
		}
		start = end
	}
}

// open returns the number of states of c that can still settle property p.
func (x *expander[S]) open(c *chunk, p int) int {
	if hit := x.hits[p]; hit != nil {
		return hit.state - c.first
	}
	return min(x.horizon[p], c.n)
}

// testStates runs the state properties.
func (x *expander[S]) testStates(c *chunk) {
	x.role = inProperty
	for p := range x.props {
		x.index = p
		prop, states := &x.props[p], x.states[:x.open(c, p)]
		switch {
		case prop.needsGraph():
			for k, test := range prop.tests {
				marks := zeroed(c.marks[p][k], c.n)
				for i := range states {
					x.on = i
					marks[i] = test(&states[i].State)
				}
				c.marks[p][k] = marks
			}
		case prop.Kind == invariants.KindNoDeadlock:
			for i := range states {
				if x.on = i; x.starts[i] == x.starts[i+1] && (prop.tests == nil || !prop.tests[0](&states[i].State)) {
					x.hits[p] = c.at(i, noAction, "")
					break
				}
			}
		case prop.step == nil:
			test, settles := prop.tests[0], prop.Kind.IsWitness()
			for i := range states {
				if x.on = i; test(&states[i].State) == settles {
					x.hits[p] = c.at(i, noAction, "")
					break
				}
			}
		}
	}
}

// testSteps runs whatever looks at a transition, and reports whether all states
// came through unedited.
func (x *expander[S]) testSteps(c *chunk) bool {
	x.role = inProperty
	watched := false
	for p := range x.props {
		prop, steps := &x.props[p], int(x.starts[x.open(c, p)])
		if steps == 0 || prop.step == nil && (prop.tests == nil || !x.codec.HasEffects()) {
			continue
		}
		if !watched {
			watched, x.nextCopy = true, x.codec.CopyAll(x.nextCopy, x.next)
			x.bare, x.affected = x.bare[:0], x.affected[:0]
		}
		if x.index = p; prop.step != nil {
			x.hits[p] = x.testStep(c, prop, steps)
		} else if hit := x.testEffects(c, prop, steps); hit != nil {
			x.hits[p] = hit
		}
	}
	x.on = 0
	return !watched || x.codec.SameAll(x.stateCopy, x.states) && x.codec.SameAll(x.nextCopy, x.next)
}

func (x *expander[S]) testStep(c *chunk, prop *property[S], steps int) *event {
	test, settles, actions := prop.step, prop.Kind.IsWitness(), x.machine.Actions
	for t, a := range c.actions[:steps] {
		x.on = int(c.batch.Parents[t]) - c.first
		if test(&x.states[x.on].State, actions[a].Name, &x.next[t].State) == settles {
			return c.at(x.on, int(a), "")
		}
	}
	return nil
}

// testEffects looks for a step whose effects change a state property's answer.
func (x *expander[S]) testEffects(c *chunk, prop *property[S], steps int) *event {
	if len(x.bare) == 0 {
		x.bare = sized(x.bare, len(x.next))
		for t := range x.next {
			if x.codec.Strip(&x.bare[len(x.affected)], &x.next[t]) {
				x.affected = append(x.affected, uint32(t))
			}
		}
	}
	for k, t := range x.affected {
		if int(t) >= steps {
			break
		}
		x.on = int(c.batch.Parents[t]) - c.first
		for _, test := range prop.tests {
			if test(&x.next[t].State) != test(&x.bare[k].State) {
				return c.at(x.on, int(c.actions[t]), x.readsEffects())
			}
		}
	}
	return nil
}

func (x *expander[S]) readsEffects() string {
	return x.calling() + " depends on an effect, which a state property never sees; use Step or SometimesStep"
}
