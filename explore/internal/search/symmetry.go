package search

import (
	"bytes"
	"fmt"
	"math"
	"slices"

	"github.com/latebrake-tools/modelcheck/explore/internal/raw"
	"github.com/latebrake-tools/modelcheck/explore/internal/store"
)

// Symmetry reduction is sound only if the machine and its properties cannot tell a
// stored state from the others in its orbit. The user only declares that, so this file
// tests it, on every stored state s:
//
//   - each generator g is a permutation: repeating it leads back to s;
//   - each state property has one answer on the orbit, up to maxMembers of it;
//   - the successors of g(s) are exactly the images under g of those of s, and a step
//     property is settled from both or from neither.
//
// The last is tested from s alone, and in audited states from its nearest members too.
// A machine with a Canonical function is tested in audited states only.
// A failure is a fault in the model, never a verdict.

// maxMembers is how many members of each orbit the state properties are tried on:
// all of them, for up to six interchangeable things.
const maxMembers = 720

// A symmetryCheck is one worker's scratch space for those tests.
type symmetryCheck[S any] struct {
	orbit         orbit
	steps         [2]stepSet
	key           []byte
	offered       []step[S]
	member, after slot[S]
}

// A stepSet is what can happen in one state.
type stepSet struct {
	successors orbit
	actions    []string // for each successor, the first that leads there
	settles    []bool   // for each step property, whether any step settles it
}

// checkSymmetry tests the i-th state of c.
func (x *expander[S]) checkSymmetry(c *chunk, i int) {
	a, m := auditor[S]{expander: x, c: c, i: i, state: &x.states[i]}, &x.symmetry
	x.setPosition(i)
	var whole bool
	fault := x.protect(inSymmetry, 0, func() {
		m.key = x.codec.AppendKey(m.key[:0], a.state)
		whole = x.permuter.list(&m.orbit, m.key, maxMembers)
	})
	for symmetry := 0; symmetry < len(x.machine.Symmetries) && fault == "" && whole; symmetry++ {
		period := x.permuter.period(m.key, symmetry, m.orbit.size())
		if period == 0 {
			fault = x.currentFunction() + " is not a renaming: applied again and again, it never gives the first state back"
		}
	}
	if fault == "" && x.machine.Canonical != nil {
		fault = x.checkCanonical()
	}
	if fault != "" {
		c.fail(i, fault, false)
		return
	}
	for p := range x.props {
		a.checkStateSymmetry(p)
	}
	members := 1
	if nextSample(c.first+i) == c.first+i {
		members = min(smallOrbit, m.orbit.size())
	}
	for t := 0; t < members && !c.noSteps; t++ {
		if fault := a.checkStepSymmetry(m.orbit.key(t)); fault != "" {
			c.fail(i, fault, true)
			return
		}
	}
}

// checkCanonical tests that the nearest members of a stored state's orbit all give that state.
func (x *expander[S]) checkCanonical() string {
	orbit, agrees := &x.symmetry.orbit, true
	fault := x.protect(inSymmetry, 0, func() {
		for t := 0; t < min(smallOrbit, orbit.size()) && agrees; t++ {
			agrees = bytes.Equal(x.permuter.chosen(orbit.key(t)), orbit.key(0))
		}
	})
	if !agrees {
		return "Canonical gives different states for two that the symmetries call the same"
	}
	return fault
}

func (x *expander[S]) notSymmetric() string {
	return x.currentFunction() + " tells apart states that the symmetries call the same; make it symmetric, or drop the symmetries"
}

func (a *auditor[S]) checkStateSymmetry(p int) {
	m := &a.symmetry
	for _, test := range a.props[p].tests {
		if a.i >= a.openStates[p] {
			return
		}
		differs := false
		fault := a.protect(inProperty, p, func() {
			answer := test(m.member.load(m.orbit.key(0)))
			for t := 1; t < m.orbit.size() && !differs; t++ {
				differs = test(m.member.load(m.orbit.key(t))) != answer
			}
		})
		if differs {
			fault = a.notSymmetric()
		}
		a.settle(p, false, noName, fault)
	}
}

// checkStepSymmetry checks that renaming a state renames its successors alike.
func (a *auditor[S]) checkStepSymmetry(key []byte) (mismatch string) {
	here, there := &a.symmetry.steps[0], &a.symmetry.steps[1]
	fault := a.protect(inSymmetry, 0, func() {
		a.collectSteps(here, key)
		for symmetry := 0; symmetry < len(a.machine.Symmetries) && mismatch == ""; symmetry++ {
			a.collectSteps(there, a.permuter.renamed(key, symmetry))
			if action := a.unmatched(here, there, symmetry); action != noName {
				mismatch = fmt.Sprintf("action %q has no twin under symmetry %d: the machine tells apart states that the symmetries call the same",
					action, symmetry)
			}
			for p := range a.props {
				a.role, a.index = inProperty, p
				if mismatch == "" && here.settles[p] != there.settles[p] {
					a.settle(p, false, noName, a.notSymmetric())
				}
			}
		}
	})
	return fault + mismatch
}

// collectSteps takes every step from the state with the given key.
func (a *auditor[S]) collectSteps(s *stepSet, key []byte) {
	m := &a.symmetry
	state := m.member.load(key)
	s.successors.reset()
	s.actions, s.settles = s.actions[:0], zeroed(s.settles, len(a.props))
	for index := range a.machine.Actions {
		a.role, a.index = inWhen, index
		if when := a.machine.Actions[index].When; when != nil && !when(state) {
			continue
		}
		m.offered = a.offered(m.offered[:0], index, state)
		for _, action := range m.offered {
			a.collectStep(s, action)
		}
	}
}

func (a *auditor[S]) collectStep(s *stepSet, action step[S]) {
	m := &a.symmetry
	a.role, a.index = inDo, action.index
	m.after.set(&m.member.Cell)
	action.Do(&m.after.State)
	m.key = m.member.codec.AppendKey(m.key[:0], &m.after.Cell)
	s.successors.add(m.key)
	if s.successors.size() > len(s.actions) {
		s.actions = append(s.actions, action.Name)
	}
	for p := range a.props {
		if prop := &a.props[p]; prop.step.Exists() && a.i < a.openStates[p] {
			answer, fault := a.checkedStepCall(p, &m.member.Cell, action, &m.after.Cell)
			s.settles[p] = s.settles[p] || answer == prop.Kind.IsWitness()
			a.settle(p, false, action.Name, fault)
		}
	}
}

// unmatched returns an action that one side has and the other has not.
func (a *auditor[S]) unmatched(here, there *stepSet, symmetry int) string {
	for i, action := range here.actions {
		slot := there.successors.slot(a.permuter.renamed(here.successors.key(i), symmetry))
		if *slot == 0 {
			return action
		}
		there.actions[*slot-1] = noName
	}
	if i := slices.IndexFunc(there.actions, func(action string) bool { return action != noName }); i >= 0 {
		return there.actions[i]
	}
	return noName
}

// reduce replaces each of cells by the state that stands for its orbit. A step's
// effects are lost.
func (x *expander[S]) reduce(codec *raw.Codec[S], cells []raw.Cell[S], before func(i int)) {
	for i := range cells {
		before(i)
		codec.ReadKey(&cells[i], x.permuter.canonical(&cells[i]))
	}
}

// checkLimits aborts the work in hand if the search has been halted, or if it
// has no room for extra bytes in each worker, which are copied as they grow.
func (x *expander[S]) checkLimits(extra int64) {
	x.stopIfHalted()
	if x.afterSearch {
		abortOn(x.ctx.Err())
	}
	if !x.hasRoom(3 * extra * int64(x.config.Workers)) {
		abortOn(store.ErrMemory)
	}
}

// markEnabledInOrbits marks the actions that are enabled only in states that were not stored.
func (x *expander[S]) markEnabledInOrbits(fired []bool) {
	m := &x.symmetry
	for s := range x.States(x.store.Len()) {
		if !slices.Contains(fired, false) {
			return
		}
		x.checkLimits(0)
		m.key = x.codec.AppendKey(m.key[:0], &raw.Cell[S]{State: *s})
		x.permuter.list(&m.orbit, m.key, math.MaxInt)
		for t := range m.orbit.size() {
			state := m.member.load(m.orbit.key(t))
			for a := range fired {
				fired[a] = fired[a] || len(x.stepsOf(a, state)) > 0
			}
		}
	}
}
