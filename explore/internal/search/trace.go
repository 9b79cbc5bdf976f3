package search

import (
	"github.com/latebrake-tools/modelcheck/explore/internal/raw"
)

const noProperty = -1

// trace returns the finding for an event of property p, or of the machine.
//
// The store knows the states on the way but not the actions between them, so
// the run is played again: each step is the first that leads to the next state.
func (x *expander[S]) trace(e *event, p int) *Finding {
	f := &Finding{Fault: e.fault}
	path := x.store.Path(uint32(e.state))
	here, next := &x.scratch[2], &x.scratch[3]
	x.begin(f, here, path[0])
	for _, id := range path[1:] {
		action := x.stepTowards(next, here, x.stored(id))
		if action == noAction {
			f.Fault = "the model is not deterministic: a step that the search took from here cannot be taken again"
			return f
		}
		f.Actions = append(f.Actions, x.machine.Actions[action].Name)
		here, next = next, here
	}
	if e.action != noAction {
		f.Actions = append(f.Actions, x.machine.Actions[e.action].Name)
	}
	return f
}

// stored returns state number id, valid until the next call.
func (x *expander[S]) stored(id uint32) *raw.Cell[S] {
	x.load(&chunk{first: int(id), n: 1})
	return &x.states[0]
}

// begin sets here to the first initial state that is stored as id.
func (x *expander[S]) begin(f *Finding, here *raw.Cell[S], id uint32) {
	want := x.stored(id)
	for f.Init = range x.inits {
		if x.codec.Copy(here, &x.inits[f.Init]); x.codec.Same(here, want) {
			return
		}
	}
}

// stepTowards returns the first action that leads from here to want, and leaves
// its result in next.
func (x *expander[S]) stepTowards(next, here, want *raw.Cell[S]) int {
	for action := range x.machine.Actions {
		if on, fault := x.allows(action, here); !on || fault != "" || x.step(next, action, here) != "" {
			continue
		}
		if x.codec.ClearEffects(next); x.codec.Same(next, want) {
			return action
		}
	}
	return noAction
}
