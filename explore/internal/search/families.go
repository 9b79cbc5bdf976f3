package search

import (
	"sync"
	"sync/atomic"

	"github.com/latebrake-tools/modelcheck/explore/internal/raw"
	"github.com/latebrake-tools/modelcheck/internal/each/instance"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

// An action that model.Each made is a family, with one step for each argument that a state offers.
// The fast way keeps a chunk's arguments in one typed list for each family, in the order of that
// family's part of the chunk's transitions, and names a step only if a property asks. The slow
// ways go through its instances, which are ordinary actions.

// A step is an ordinary action or an instance, with its place among the machine's actions.
type step[S any] struct {
	index int
	*model.Action[S]
}

// A family is one worker's share of one.
type family[S any] struct {
	*instance.List[S]
	first  int               // the position of its first argument among the chunk's transitions
	labels map[string]uint32 // by the argument's key
}

// offered returns the steps of an action from s, whose When has said yes. They last until the next chunk.
func (x *expander[S]) offered(steps []step[S], action int, s *S) []step[S] {
	if x.families[action].List == nil {
		return append(steps, step[S]{action, &x.machine.Actions[action]})
	}
	x.role, x.index = inArgs, action
	instances := x.families[action].Instances(s)
	for i := range instances {
		steps = append(steps, step[S]{action, &instances[i]})
	}
	return steps
}

// stepsOf is offered with the When.
func (x *expander[S]) stepsOf(action int, s *S) []step[S] {
	x.role, x.index = inWhen, action
	if when := x.machine.Actions[action].When; when != nil && !when(s) {
		return nil
	}
	return x.offered(nil, action, s)
}

// collect replaces the last n of x.enabled, the states in which a family's When says yes, by
// one entry for each argument that they offer.
func (x *expander[S]) collect(action, n int) {
	f, first := &x.families[action], len(x.enabled)-n
	x.asked = append(x.asked[:0], x.enabled[first:]...)
	x.enabled, f.first = x.enabled[:first], first
	x.role, x.evaluating = inArgs, x.answers[:0]
	f.Reset()
	for _, i := range x.asked {
		x.on = int(i)
		for range f.Add(&x.states[i].State) {
			x.enabled = append(x.enabled, i)
		}
	}
	x.role = inWhen
}

// doEach is [doAll] for a family, beginning with one of its arguments.
//
//go:noinline
func doEach[S any](cells []raw.Cell[S], f *family[S], arg int, at *int, start int) {
	for i := range cells {
		*at = start + i
		f.Take(&cells[i].State, arg+i)
	}
}

// findInstance is [expander.findStep] for a family.
func (x *expander[S]) findInstance(prop *property[S], action int, end int) bool {
	b, f, a, typed := &x.block, &x.families[action], &x.machine.Actions[action], prop.step.Typed
	for t := x.stepping; t < end; t = x.stepping {
		before, arg, after := &x.states[b.from[t]].State, b.first+t-f.first, &b.next[t].State
		var holds bool
		switch {
		case typed != nil:
			holds = typed.Holds(before, a.Name, f.Private(arg), after)
		case prop.Kind == invariants.KindRefines: // it reads no name
			holds = prop.step.ByName(before, a.Name, after)
		default:
			holds = prop.step.ByName(before, f.Name(arg), after)
		}
		if holds == prop.Kind.IsWitness() {
			return true
		}
		x.stepping++
	}
	return false
}

// nameAt returns the name of the step at a position in the block, which an action makes.
func (x *expander[S]) nameAt(action, t int) string {
	if f := &x.families[action]; f.List != nil {
		return f.Name(x.block.first + t - f.first)
	}
	return x.machine.Actions[action].Name
}

// A labelTable is what the edges of a labelled graph stand for: the machine's actions, and
// after them each instance that has been met. The order of those depends on timing.
type labelTable[S any] struct {
	mu      sync.Mutex
	actions []model.Action[S]
	numbers map[instanceKey]uint32
	bytes   atomic.Int64
}

type instanceKey struct {
	action int
	arg    string
}

// label returns the label of a family's step with one of its arguments.
func (x *expander[S]) label(action, arg int) uint32 {
	f, t := &x.families[action], &x.labelled
	label, known := f.labels[string(f.Key(arg))]
	if known {
		return label
	}
	x.role, x.index, x.on = inArgs, action, int(x.enabled[f.first+arg])
	a, key := f.Instance(arg), instanceKey{action, string(f.Key(arg))}
	x.role = inSearch
	t.mu.Lock()
	defer t.mu.Unlock()
	if label, known = t.numbers[key]; !known {
		const bookkeeping = 1 << 10
		label = uint32(len(t.actions))
		t.numbers[key], t.actions = label, append(t.actions, a)
		t.bytes.Add(int64(bookkeeping + 2*len(key.arg) + 8*len(a.Name)))
	}
	f.labels[key.arg] = label
	return label
}

// all returns the action of each label.
func (t *labelTable[S]) all() []model.Action[S] {
	t.mu.Lock() // a worker that was given up on may still be running
	defer t.mu.Unlock()
	return t.actions
}
