package search

import (
	"errors"
	"fmt"
	"slices"

	"github.com/latebrake-tools/modelcheck/explore/internal/raw"
	"github.com/latebrake-tools/modelcheck/explore/internal/store"
	"github.com/latebrake-tools/modelcheck/internal/limits/watchdog"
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

	packer *store.Packer
	watch  *watchdog.Watchdog

	states    []raw.Cell[S]
	backup    []raw.Cell[S] // to notice edits by
	block     block[S]
	scratch   [4]slot[S]
	key       []byte
	renamer   renamer[S]
	mirror    mirror[S]
	finishing bool // the workers have stopped

	enabled []uint32 // for one action after another, the states that enable it
	ends    []int    // for each action, the end of its part of enabled
	labels  []uint32 // for each of enabled, the action
	live    []bool   // for each state, whether it enables any
	answers [2 * maxChunk]byte

	// horizon is, for each property, the number of the chunk's states that can
	// still settle it.
	horizon []int
	hits    []*event

	// The function being called, and on which state of the chunk. The innermost
	// loops leave on alone, and tell by asking or by stepping instead.
	role      role
	index, on int
	asking    []byte
	stepping  int // a position in the block, or noStep
	via       int // the action whose step a property is audited on, or noAction
	first     int // the number of the first of states
}

const noStep = -1

func (s *Search[S]) newExpander() *expander[S] {
	x := &expander[S]{Search: s, codec: s.codec.Fork(), packer: s.store.NewPacker()}
	x.block.codec = s.codec.Fork()
	for i := range x.scratch {
		x.scratch[i].codec = x.codec.Scratch()
	}
	x.turnTo(0)
	if s.reduced {
		x.renamer.x, x.renamer.codec, x.mirror.codec = x, s.codec.Fork(), s.codec.Fork()
		x.mirror.after.codec = x.codec.Scratch()
	}
	return x
}

// expand fills c. It leaves c unfinished if the search is halted.
func (x *expander[S]) expand(c *chunk) {
	defer x.watch.Leave(x.watch.Enter(anyCall))
	defer rescue(&c.err)
	x.codec.Recycle()
	c.reset(len(x.props))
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
		x.investigate(c, trouble)
	}
}

const (
	edited       = "a When or a property edited its state"
	editedInStep = "a property edited its state"
)

// investigate audits c after trouble, and fails it if nothing explains that.
func (x *expander[S]) investigate(c *chunk, trouble string) {
	on, index, horizon := x.position().state-c.first, x.index, slices.Clone(x.horizon)
	testingStep := x.role == inProperty && x.stepping != noStep
	if x.load(c); x.auditAll(c) || c.n == 0 {
		return
	}
	// Steps are tested action by action, so a property may have misbehaved on one
	// that comes after the step that settles it. That does not count.
	for _, p := range x.watchers {
		if x.horizon[p] < horizon[p] && (trouble == editedInStep || testingStep && index == p) {
			return
		}
	}
	c.fail(min(on, c.n-1), trouble+", but not when tried again: the model is not deterministic", false)
}

// abandoned is what work panics with if the search cannot wait for it.
type abandoned struct{ err error }

// abandonAt gives up the work in hand if err is not nil.
func abandonAt(err error) {
	if err != nil {
		panic(abandoned{err})
	}
}

// stopIfHalted gives up a worker's chunk if the search has been halted.
func (x *expander[S]) stopIfHalted() {
	if x.halt.Load() && !x.finishing {
		abandonAt(errHalted)
	}
}

var errHalted = errors.New("the search was halted")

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

func (x *expander[S]) load(c *chunk) {
	x.turnTo(0)
	x.states, x.first = sized(x.states, c.n), c.first
	x.codec.Decode(x.states, func(images []uint64) { abandonAt(x.packer.Begin(images, c.first, c.n)) })
}

// attempt expands c the fast way, and says what went wrong if it cannot.
func (x *expander[S]) attempt(c *chunk) (trouble string) {
	defer func() {
		if cause := recover(); cause != nil {
			trouble = x.panicked(cause)
		}
	}()
	x.states, x.hits = x.states[:c.n], zeroed(x.hits, len(x.props))
	x.stopIfHalted()
	x.turnTo(0)
	x.backup = x.codec.CopyAll(x.backup, x.states)
	x.findEnabled(c)
	x.testStates(c)
	x.turnTo(0)
	if !x.codec.SameAll(x.backup, x.states) {
		return edited
	}
	if !c.leaves {
		if !x.takeSteps(c) || len(x.watchers) > 0 && !x.codec.SameAll(x.backup, x.states) {
			return editedInStep
		}
		if x.role = inSearch; x.halt.Load() {
			return ""
		}
		if c.err == nil {
			x.sort(c)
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
		list, n := x.enabled[c.transitions:], c.n
		if x.index = a; actions[a].When != nil {
			n = listYes(list, x.answer(x.states, actions[a].When))
		} else {
			for i := range list[:n] {
				list[i] = uint32(i)
			}
		}
		c.transitions += n
		x.ends[a] = c.transitions
	}
	x.enabled = x.enabled[:c.transitions]
	c.enabled, c.ends = append(c.enabled[:0], x.enabled...), append(c.ends[:0], x.ends...)
}

// sort makes the packed successors into c's batch.
func (x *expander[S]) sort(c *chunk) {
	var labels []uint32
	if x.graph.labelled {
		x.labels = sized(x.labels, c.transitions)
		labels = x.labels
		start := 0
		for a, end := range x.ends {
			for t := start; t < end; t++ {
				labels[t] = uint32(a)
			}
			start = end
		}
	}
	if x.packer.Sort(&c.batch, x.enabled, labels); c.crowded {
		x.store.Find(&c.batch)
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
				for i, answer := range x.answer(states, test) {
					marks[i] = answer == 1
				}
				c.marks[p][k] = marks
			}
		case prop.Kind == invariants.KindNoDeadlock:
			x.live = zeroed(x.live, c.n)
			for _, i := range x.enabled {
				x.live[i] = true
			}
			for i := range states {
				if x.on = i; !x.live[i] && (prop.tests == nil || !prop.tests[0](&states[i].State)) {
					x.hits[p] = c.at(i, noAction, "")
					break
				}
			}
		case prop.step == nil:
			if x.findState(states, prop.tests[0], prop.Kind.IsWitness()) {
				x.hits[p] = c.at(x.on, noAction, "")
			}
		}
	}
}

// findState moves x.on through states until test gives the wanted answer.
//
//go:noinline
func (x *expander[S]) findState(states []raw.Cell[S], test func(*S) bool, want bool) bool {
	for i := range states {
		if x.on = i; test(&states[i].State) == want {
			return true
		}
	}
	return false
}
