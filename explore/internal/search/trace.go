package search

import (
	"bytes"
	"cmp"
	"iter"
	"slices"

	"github.com/latebrake-tools/modelcheck/explore/internal/raw"
)

const noProperty = -1

// trace returns the finding for a discovery of property p, or of the machine.
//
// The store knows the states on the way but not the actions between them, so
// the run is played again: each step is the first that leads to the next state,
// or to a member of its orbit. The run is therefore one of the unreduced machine.
func (s *Search[S]) trace(e *discovery, p int) *Finding {
	f, path := &Finding{Fault: e.fault}, s.store.Path(uint32(e.state))
	stalled := s.runAfterSearch(s.Watchdog, func(x *expander[S]) { x.follow(f, path, e, p) })
	switch {
	case stalled == nil:
		return f
	case e.fault != "":
		return &Finding{Fault: e.fault, Init: -1}
	case stalled.Exited:
		return &Finding{Fault: stalled.Where(InReplay), Init: -1}
	}
	return &Finding{Undecided: stalled.Where(InReplay), Init: -1}
}

// InReplay is the place of a function that stalls while a finding is made a trace.
const InReplay = "in the replay of a trace"

// PathTo returns a shortest run to the stored state with a number. Its Init is
// negative if that cannot be played again.
func (s *Search[S]) PathTo(state int) *Finding {
	f := s.trace(&discovery{state: state}, noProperty)
	if f.Fault != "" || f.Undecided != "" {
		return &Finding{Init: -1}
	}
	return f
}

func (x *expander[S]) follow(f *Finding, path []uint32, e *discovery, p int) {
	here, next := &x.scratch[2], &x.scratch[3]
	want := x.storedKey(nil, path[0])
	f.Init = max(0, slices.IndexFunc(x.inits, func(init raw.Cell[S]) bool { return x.representedBy(want, &init) }))
	here.set(&x.inits[f.Init])
	for _, id := range path[1:] {
		want = x.storedKey(want[:0], id)
		extended := x.extend(f, here, next, func(step[S]) bool { return x.representedBy(want, &next.Cell) })
		if !extended {
			return
		}
		here.strip(&next.Cell)
	}
	switch {
	case x.reduced && e.fault != "" && (p == noProperty || e.action != noName && x.props[p].step.Exists()):
		x.refind(f, here, next, p)
	case e.action == noName:
	case !x.reduced:
		f.Actions = append(f.Actions, e.action)
	case e.fault == "":
		x.extend(f, here, next, func(action step[S]) bool {
			answer, fault := x.checkedStepCall(p, &here.Cell, action, &next.Cell)
			return fault == "" && answer == x.props[p].Kind.IsWitness()
		})
	}
}

// refind looks for a fault of an action, or of step property p, from here. It was met in
// another member of the orbit, where the actions have other arguments.
func (x *expander[S]) refind(f *Finding, here, next *slot[S], p int) {
	for action, fault := range x.successors(here, next) {
		if p == noProperty && fault != "" {
			f.Fault = fault
			return
		} else if p == noProperty || fault != "" {
			continue
		}
		if _, fault := x.checkedStepCall(p, &here.Cell, action, &next.Cell); fault != "" {
			f.Fault, f.Actions = fault, append(f.Actions, action.Name)
			return
		}
	}
}

// successors yields each step from here with its result in next, or else a fault.
func (x *expander[S]) successors(here, next *slot[S]) iter.Seq2[step[S], string] {
	return func(yield func(step[S], string) bool) {
		var steps []step[S]
		for index := range x.machine.Actions {
			var fault string
			if steps, fault = x.checkedSteps(steps[:0], index, &here.Cell); fault != "" && !yield(step[S]{}, fault) {
				return
			}
			for i := 0; i < len(steps) && fault == ""; i++ {
				if !yield(steps[i], x.checkedDo(next, steps[i], &here.Cell)) {
					return
				}
			}
		}
	}
}

// extend adds to f the first action from here that fits, and leaves its result
// in next. If there is none, the model is at fault.
func (x *expander[S]) extend(f *Finding, here, next *slot[S], fits func(action step[S]) bool) bool {
	why := "a step that the search took from here cannot be taken again: the model is not deterministic"
	if x.reduced {
		why += ", or not symmetric"
	}
	for action, fault := range x.successors(here, next) {
		if fault == "" && fits(action) {
			f.Actions = append(f.Actions, action.Name)
			return true
		} else if fault != "" && x.role == inArgs { // the search does not name arguments, and so may not have met it
			why = fault
		}
	}
	f.Fault = cmp.Or(f.Fault, why)
	return false
}

func (x *expander[S]) storedKey(buf []byte, id uint32) []byte {
	x.load(&chunk{first: int(id), n: 1})
	return x.codec.AppendKey(buf, &x.states[0])
}

// representedBy reports whether cell would be stored as the state with the given key.
func (x *expander[S]) representedBy(key []byte, cell *raw.Cell[S]) (same bool) {
	if !x.reduced {
		x.key = x.codec.AppendKey(x.key[:0], cell)
		return bytes.Equal(key, x.key)
	}
	x.protect(inSymmetry, 0, func() { same = bytes.Equal(key, x.permuter.canonical(cell)) })
	return same
}
