package search

import (
	"fmt"
	"slices"

	"github.com/latebrake-tools/modelcheck/explore/internal/raw"
	"github.com/latebrake-tools/modelcheck/explore/internal/store"
)

// maxTwins is how many members of each orbit the state properties are tried on:
// all of them, for up to six interchangeable things.
const maxTwins = 720

// A mirror tests the claim that the machine and its properties cannot tell a
// stored state from the others in its orbit.
type mirror[S any] struct {
	twins orbit
	sides [2]side
	key   []byte
	twin  raw.Cell[S]
	after slot[S]
	codec *raw.Codec[S]
}

// A side is what can happen in one state.
type side struct {
	successors orbit
	actions    []int  // for each successor, the first that leads there
	settles    []bool // for each step property, whether any step settles it
}

// reflect checks the i-th state of c. It always checks the state's steps against
// each symmetry, and in a sampled state those of its nearest twins too.
func (x *expander[S]) reflect(c *chunk, i int) {
	a, m := auditor[S]{expander: x, c: c, i: i, state: &x.states[i]}, &x.mirror
	x.turnTo(i)
	var whole bool
	fault := x.protect(inSymmetry, 0, func() {
		m.key = x.codec.AppendKey(m.key[:0], a.state)
		whole = x.renamer.list(&m.twins, m.key, maxTwins)
	})
	for symmetry := 0; symmetry < len(x.machine.Symmetries) && fault == "" && whole; symmetry++ {
		if x.renamer.period(m.key, symmetry, m.twins.size()) == 0 {
			fault = x.calling() + " is not a renaming: applied again and again, it never gives the first state back"
		}
	}
	if fault != "" {
		c.fail(i, fault, false)
		return
	}
	for p := range x.props {
		a.reflectState(p)
	}
	twins := 1
	if nextSample(c.first+i) == c.first+i {
		twins = min(smallOrbit, m.twins.size())
	}
	for t := 0; t < twins && !c.leaves; t++ {
		if fault := a.reflectSteps(m.twins.key(t)); fault != "" {
			c.fail(i, fault, true)
			return
		}
	}
}

func (x *expander[S]) tellsApart() string {
	return x.calling() + " tells apart states that the symmetries call the same; make it symmetric, or drop the symmetries"
}

func (m *mirror[S]) load(key []byte) *S {
	m.codec.Recycle()
	m.codec.ReadKey(&m.twin, key)
	return &m.twin.State
}

func (a *auditor[S]) reflectState(p int) {
	m := &a.mirror
	for _, test := range a.props[p].tests {
		if a.i >= a.horizon[p] {
			return
		}
		differs := false
		fault := a.protect(inProperty, p, func() {
			answer := test(m.load(m.twins.key(0)))
			for t := 1; t < m.twins.size() && !differs; t++ {
				differs = test(m.load(m.twins.key(t))) != answer
			}
		})
		if differs {
			fault = a.tellsApart()
		}
		a.settle(p, false, noAction, fault)
	}
}

// reflectSteps checks that renaming a state renames its successors alike.
func (a *auditor[S]) reflectSteps(key []byte) (mismatch string) {
	here, there := &a.mirror.sides[0], &a.mirror.sides[1]
	fault := a.protect(inSymmetry, 0, func() {
		a.survey(here, key)
		for symmetry := 0; symmetry < len(a.machine.Symmetries) && mismatch == ""; symmetry++ {
			a.survey(there, a.renamer.renamed(key, symmetry))
			if action := a.unmatched(here, there, symmetry); action != noAction {
				mismatch = fmt.Sprintf("action %q has no twin under symmetry %d: the machine tells apart states that the symmetries call the same",
					a.machine.Actions[action].Name, symmetry)
			}
			for p := range a.props {
				if a.role, a.index = inProperty, p; mismatch == "" && here.settles[p] != there.settles[p] {
					a.settle(p, false, noAction, a.tellsApart())
				}
			}
		}
	})
	return fault + mismatch
}

// survey takes every step from the state with the given key.
func (a *auditor[S]) survey(s *side, key []byte) {
	m := &a.mirror
	state := m.load(key)
	s.successors.reset()
	s.actions, s.settles = s.actions[:0], zeroed(s.settles, len(a.props))
	for index := range a.machine.Actions {
		action := &a.machine.Actions[index]
		if a.role, a.index = inWhen, index; action.When != nil && !action.When(state) {
			continue
		}
		a.role = inDo
		m.after.set(&m.twin)
		action.Do(&m.after.State)
		m.key = m.codec.AppendKey(m.key[:0], &m.after.Cell)
		if s.successors.add(m.key); s.successors.size() > len(s.actions) {
			s.actions = append(s.actions, index)
		}
		for p := range a.props {
			if prop := &a.props[p]; prop.step != nil && a.i < a.horizon[p] {
				answer, fault := a.askStep(p, &m.twin, index, &m.after.Cell)
				s.settles[p] = s.settles[p] || answer == prop.Kind.IsWitness()
				a.settle(p, false, noAction, fault)
			}
		}
	}
}

// unmatched returns an action that one side has and the other has not.
func (a *auditor[S]) unmatched(here, there *side, symmetry int) int {
	for i, action := range here.actions {
		slot := there.successors.slot(a.renamer.renamed(here.successors.key(i), symmetry))
		if *slot == 0 {
			return action
		}
		there.actions[*slot-1] = noAction
	}
	if i := slices.IndexFunc(there.actions, func(action int) bool { return action != noAction }); i >= 0 {
		return there.actions[i]
	}
	return noAction
}

// reduce replaces each of cells by the state that stands for its orbit. A step's
// effects are lost.
func (x *expander[S]) reduce(codec *raw.Codec[S], cells []raw.Cell[S], before func(i int)) {
	for i := range cells {
		before(i)
		codec.ReadKey(&cells[i], x.renamer.canonical(&cells[i]))
	}
}

// carryOn abandons the work in hand if the search has been halted, or if it
// has no room for extra bytes in each worker, which are copied as they grow.
func (x *expander[S]) carryOn(extra int64) {
	x.stopIfHalted()
	if x.finishing {
		abandonAt(x.ctx.Err())
	}
	if !x.hasRoom(3 * extra * int64(x.config.Workers)) {
		abandonAt(store.ErrMemory)
	}
}

// fireTwins marks the actions that are enabled only in states that were not stored.
func (x *expander[S]) fireTwins(fired []bool) {
	m := &x.mirror
	x.States(x.store.Len(), func(s *S) bool {
		if !slices.Contains(fired, false) {
			return false
		}
		x.carryOn(0)
		m.key = x.codec.AppendKey(m.key[:0], &raw.Cell[S]{State: *s})
		x.renamer.list(&m.twins, m.key, everything)
		for t := range m.twins.size() {
			state := m.load(m.twins.key(t))
			for a, action := range x.machine.Actions {
				x.role, x.index = inWhen, a
				fired[a] = fired[a] || action.When(state)
			}
		}
		return true
	})
}
