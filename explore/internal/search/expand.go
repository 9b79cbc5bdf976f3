package search

import (
	"cmp"
	"errors"
	"slices"

	"github.com/latebrake-tools/modelcheck/explore/internal/raw"
	"github.com/latebrake-tools/modelcheck/explore/internal/store"
	"github.com/latebrake-tools/modelcheck/internal/each/instance"
	"github.com/latebrake-tools/modelcheck/internal/limits/watchdog"
	"github.com/latebrake-tools/modelcheck/internal/panics"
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

	states      []raw.Cell[S]
	backup      []raw.Cell[S] // to notice edits by
	block       block[S]
	scratch     [4]slot[S]
	key         []byte
	compiled    compiledRun[S]
	memos       []*memo // by property
	permuter    permuter[S]
	symmetry    symmetryCheck[S]
	afterSearch bool // the workers have stopped

	families []family[S] // by action
	asked    []uint32
	enabled  []uint32 // as in a chunk
	labels   []uint32 // for each of enabled, its label; nil unless the graph is labelled or moves are pruned
	answers  [2 * maxChunk]byte

	// openStates is, for each property, the number of the chunk's states that can
	// still settle it.
	openStates []int
	// diagnosed: each step of the chunk in hand has been audited.
	diagnosed bool
	found     []*discovery

	// The function being called, and on which state of the chunk. The innermost
	// loops leave on alone, and advance evaluating or stepping instead.
	role       role
	index, on  int
	evaluating []byte
	stepping   int    // a position in the block, or noStep
	via        string // the step that a property is audited on, or noName
	first      int    // the number of the first of states
}

const noStep = -1

func (s *Search[S]) newExpander() *expander[S] {
	x := &expander[S]{Search: s, codec: s.codec.Fork(), packer: s.store.NewPacker()}
	x.block.codec, x.families = s.codec.Fork(), make([]family[S], len(s.machine.Actions))
	for a := range x.families {
		if list := instance.NewList(&s.machine.Actions[a]); list != nil {
			x.families[a] = family[S]{List: list, labels: map[string]uint32{}}
		}
	}
	x.memos = make([]*memo, len(s.props))
	for i := range x.scratch {
		x.scratch[i].codec = x.codec.Scratch()
	}
	x.setPosition(0)
	if s.reduced {
		x.permuter.x, x.permuter.codec, x.symmetry.member.codec = x, s.codec.Fork(), s.codec.Fork()
		x.symmetry.after.codec = x.codec.Scratch()
	}
	return x
}

// expand fills c. It leaves c unfinished if the search is halted.
func (x *expander[S]) expand(c *chunk) {
	defer x.watch.Leave(x.watch.Enter(anyCall))
	defer recoverAbort(&c.err)
	c.reset(len(x.props))
	x.diagnosed = false
	x.openStates = zeroed(x.openStates, len(x.props))
	for p := range x.props {
		if !x.props[p].settled.Load() {
			x.openStates[p] = c.n
		}
	}
	x.load(c)
	for i := 0; i < c.n && x.reduced; i++ {
		if x.machine.Canonical == nil || nextSample(c.first+i) == c.first+i {
			x.checkSymmetry(c, i)
		}
	}
	for i := nextSample(c.first) - c.first; i < c.n && x.tables == nil && !x.config.Audited; i = nextSample(c.first+i+1) - c.first {
		x.audit(c, i)
	}
	for fault := x.expandBatched(c); fault != ""; fault = x.expandBatched(c) {
		x.diagnose(c, fault)
		x.diagnosed = true
	}
}

const (
	edited       = "a When, an args or a property edited its state"
	editedInStep = "a property edited its state"
)

// diagnose audits c after fault, and fails it if nothing explains that.
func (x *expander[S]) diagnose(c *chunk, fault string) {
	on, index, openStates := x.position().state-c.first, x.index, slices.Clone(x.openStates)
	testingStep := x.role == inProperty && x.stepping != noStep
	x.load(c)
	explained := false
	for i := 0; i < c.n; i++ {
		explained = x.audit(c, i) || explained
	}
	if explained || c.n == 0 {
		return
	}
	// Steps are tested action by action, so a property may have misbehaved on one
	// that comes after the step that settles it. That does not count.
	for _, p := range x.stepProps {
		if x.openStates[p] < openStates[p] && (fault == editedInStep || testingStep && index == p) {
			return
		}
	}
	c.fail(min(on, c.n-1), fault+", but not when tried again: the model is not deterministic", false)
}

// aborted is what work panics with if the search cannot wait for it.
type aborted struct{ err error }

// abortOn gives up the work in hand if err is not nil.
func abortOn(err error) {
	if err != nil {
		panic(aborted{err})
	}
}

// stopIfHalted gives up a worker's chunk if the search has been halted.
func (x *expander[S]) stopIfHalted() {
	if x.halt.Load() && !x.afterSearch {
		abortOn(errHalted)
	}
}

var errHalted = errors.New("the search was halted")

// recoverAbort, when deferred, ends a panic of aborted work.
func recoverAbort(err *error) {
	switch cause := recover().(type) {
	case nil:
	case aborted:
		*err = cause.err
	default:
		panic(cause)
	}
}

// load makes x.states the states of c, in place of all that x.codec has made.
func (x *expander[S]) load(c *chunk) {
	x.setPosition(0)
	x.states, x.first = raw.Sized(x.states, c.n), c.first
	decode(x.codec, x.packer, x.states, c.first)
}

// expandBatched expands c the fast way, and says what went wrong if it cannot.
func (x *expander[S]) expandBatched(c *chunk) (fault string) {
	defer func() {
		if cause := recover(); cause != nil {
			fault = x.panicked(cause)
		}
	}()
	x.states, x.found = x.states[:c.n], zeroed(x.found, len(x.props))
	x.stopIfHalted()
	x.setPosition(0)
	if x.usesTables() {
		x.expandCompiled(c)
	} else if fault := x.expandByCalls(c); fault != "" || x.halt.Load() {
		return fault
	}
	for p, found := range x.found {
		c.discoveries[p] = cmp.Or(found, c.discoveries[p])
	}
	return ""
}

func (x *expander[S]) expandByCalls(c *chunk) (fault string) {
	x.backup = x.codec.CopyAll(x.backup, x.states)
	x.findEnabled(c)
	x.testStates(c)
	x.setPosition(0)
	if !x.codec.SameAll(x.backup, x.states) {
		return edited
	}
	if c.noSteps {
		return ""
	}
	unedited := x.takeSteps(c)
	if !unedited || len(x.stepProps) > 0 && !x.codec.SameAll(x.backup, x.states) {
		return editedInStep
	}
	if x.role = inSearch; c.err == nil && !x.halt.Load() {
		x.sort(c)
	}
	return ""
}

func (x *expander[S]) panicked(cause any) string {
	if why, is := cause.(raw.Unstorable); is {
		return string(why)
	}
	if _, is := cause.(aborted); is || x.role == inSearch {
		panic(cause)
	}
	return panics.Describe(x.currentFunction(), cause)
}

// findEnabled calls every When on every state.
func (x *expander[S]) findEnabled(c *chunk) {
	actions := x.unconstrained
	if x.findOutside(c) {
		actions = x.machine.Actions
	}
	x.enabled, c.ends, x.role = x.enabled[:0], raw.Sized(c.ends, len(actions)), inWhen
	for a := range actions {
		x.enabled = slices.Grow(x.enabled, c.n)
		list, n := x.enabled[len(x.enabled):][:c.n], c.n
		x.index = a
		if actions[a].When != nil {
			n = listTrue(list, x.evaluate(x.answers[:], x.states, actions[a].When))
		} else {
			for i := range list[:n] {
				list[i] = uint32(i)
			}
		}
		if x.enabled = x.enabled[:len(x.enabled)+n]; x.families[a].List != nil {
			x.collect(a, n)
		}
		c.ends[a] = len(x.enabled)
	}
	c.enabled, c.transitions = append(c.enabled[:0], x.enabled...), len(x.enabled)
}

// findOutside calls the Constraint, if there is one, on every state, and reports whether it cuts any.
func (x *expander[S]) findOutside(c *chunk) bool {
	if x.machine.Constraint == nil {
		return false
	}
	x.role, c.outside = inConstraint, c.outside[:0]
	for _, answer := range x.evaluate(x.answers[:], x.states, x.machine.Constraint) {
		c.outside = append(c.outside, answer == 0)
	}
	return slices.Contains(c.outside, true)
}

// sort makes the packed successors into c's batch.
func (x *expander[S]) sort(c *chunk) {
	if x.graph.labelled || x.prunes() {
		x.labels = x.labels[:0]
		for a, end := range c.ends {
			for f := &x.families[a]; f.List != nil && len(x.labels) < end; {
				x.labels = append(x.labels, x.label(a, len(x.labels)-f.first))
			}
			for len(x.labels) < end {
				x.labels = append(x.labels, uint32(a))
			}
		}
	}
	x.packer.Sort(&c.batch, x.enabled, x.labels)
	if c.lookUpEarly {
		x.store.Find(&c.batch)
	}
}

// open returns the number of states of c that can still settle property p.
func (x *expander[S]) open(c *chunk, p int) int {
	if found := x.found[p]; found != nil {
		return found.state - c.first
	}
	return min(x.openStates[p], c.n)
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
				for i, answer := range x.evaluate(x.answers[:], states, test) {
					marks[i] = answer == 1
				}
				c.marks[p][k] = marks
			}
		case prop.Kind == invariants.KindNoDeadlock:
			for _, i := range c.deadEnds() {
				x.on = int(i)
				if x.on < len(states) && (prop.tests == nil || !prop.tests[0](&states[i].State)) {
					x.found[p] = c.at(x.on, noName, "")
					break
				}
			}
		case !prop.step.Exists():
			if x.findSettling(p, states) {
				x.found[p] = c.at(x.on, noName, "")
			}
		}
	}
}

// findSettling moves x.on to the first of states that settles property p, if any does.
func (x *expander[S]) findSettling(p int, states []raw.Cell[S]) bool {
	prop := &x.props[p]
	if x.memos[p] == nil && prop.reads != nil && x.first >= memoFrom && p < mostMemos {
		x.memos[p] = newMemo(prop.reads)
	}
	if x.memos[p] != nil {
		return x.findNewState(states, x.memos[p], prop.tests[0], prop.Kind.IsWitness())
	}
	return x.findState(states, prop.tests[0], prop.Kind.IsWitness())
}

// findState moves x.on through states until test gives the wanted answer.
//
//go:noinline
func (x *expander[S]) findState(states []raw.Cell[S], test func(*S) bool, want bool) bool {
	for i := range states {
		x.on = i
		if test(&states[i].State) == want {
			return true
		}
	}
	return false
}
