package search

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/latebrake-tools/modelcheck/explore/internal/raw"
	"github.com/latebrake-tools/modelcheck/invariants"
)

// nextSample returns the first state from id on that is audited without cause:
// every one at first, then fewer and fewer. The choice depends on nothing but
// the number, so that any run meets the same faults.
func nextSample(id int) int {
	switch {
	case id < 256:
		return id
	case id < 1<<16:
		return (id + 63) &^ 63
	}
	return (id + 2047) &^ 2047
}

// An auditor goes through one state the slow way: each call gets a copy of its
// own and is watched for panics and edits, and each action runs twice.
type auditor[S any] struct {
	*expander[S]
	c      *chunk
	i      int
	state  *raw.Cell[S]
	faulty bool
}

// audit records what the i-th state of c settles, and reports whether it found
// a fault. The fast way then leaves those properties, or that state, alone.
func (x *expander[S]) audit(c *chunk, i int) bool {
	a := auditor[S]{expander: x, c: c, i: i, state: &x.states[i]}
	x.setPosition(i)
	var enabled []step[S]
	inside, fault := a.isInside()
	if inside && fault == "" {
		enabled, fault = a.enabledActions()
	}
	for p := range x.props {
		a.auditState(p, inside && fault == "" && len(enabled) == 0)
	}
	if fault != "" {
		c.fail(i, fault, false)
		return true
	}
	if c.noSteps {
		return a.faulty
	}
	for _, action := range enabled {
		after := &x.scratch[2]
		if fault := a.stepTwice(after, action); fault != "" {
			c.fail(i, fault, true)
			return true
		}
		x.via = action.Name
		for p := range x.props {
			a.auditStep(p, action, &after.Cell)
		}
		x.via = noName
	}
	return a.faulty
}

// protect makes a call and describes its panic, if any.
func (x *expander[S]) protect(r role, index int, call func()) (fault string) {
	defer func() {
		if cause := recover(); cause != nil {
			fault = x.panicked(cause)
		}
	}()
	x.stopIfHalted()
	x.role, x.index = r, index
	if x.afterSearch { // a worker has its whole chunk watched as one call
		defer x.watch.Leave(x.watch.Enter(anyCall))
	}
	call()
	return ""
}

const editedIt = " edited its state; only Do may"

// checkedCall calls test on a copy of cell, and describes a panic or an edit.
func (x *expander[S]) checkedCall(r role, index int, test func(*S) bool, cell *raw.Cell[S]) (answer bool, fault string) {
	dup := &x.scratch[0]
	dup.set(cell)
	fault = x.protect(r, index, func() { answer = test(&dup.State) })
	if fault == "" && !x.codec.Same(&dup.Cell, cell) {
		fault = x.currentFunction() + editedIt
	}
	return answer, fault
}

// checkedStepCall calls step property p on copies of a transition's two ends.
func (x *expander[S]) checkedStepCall(p int, before *raw.Cell[S], action step[S], after *raw.Cell[S]) (answer bool, fault string) {
	dup := &x.scratch[1]
	dup.set(after)
	answer, fault = x.checkedCall(inProperty, p, func(s *S) bool {
		return x.props[p].step.Holds(s, action.Action, &dup.State)
	}, before)
	if fault == "" && !x.codec.Same(&dup.Cell, after) {
		fault = x.currentFunction() + editedIt
	}
	return answer, fault
}

// checkedSteps appends to steps those that an action has from a copy of cell.
func (x *expander[S]) checkedSteps(steps []step[S], action int, cell *raw.Cell[S]) (_ []step[S], fault string) {
	if when := x.machine.Actions[action].When; when != nil {
		if on, fault := x.checkedCall(inWhen, action, when, cell); !on || fault != "" {
			return steps, fault
		}
	}
	if x.families[action].List == nil {
		return x.offered(steps, action, nil), ""
	}
	_, fault = x.checkedCall(inArgs, action, func(s *S) bool {
		steps = x.offered(steps, action, s)
		return true
	}, cell)
	return steps, fault
}

// checkedDo sets after to what an action makes of before.
func (x *expander[S]) checkedDo(after *slot[S], action step[S], before *raw.Cell[S]) (fault string) {
	after.set(before)
	if fault := x.protect(inDo, action.index, func() { action.Do(&after.State) }); fault != "" {
		return fault
	}
	if err := x.typ.Validate(&after.State); err != nil {
		return fmt.Sprintf("after %s, %v", x.currentFunction(), err)
	}
	return ""
}

func (a *auditor[S]) isInside() (inside bool, fault string) {
	if a.machine.Constraint == nil {
		return true, ""
	}
	inside, fault = a.checkedCall(inConstraint, 0, a.machine.Constraint, a.state)
	if again, _ := a.checkedCall(inConstraint, 0, a.machine.Constraint, a.state); fault == "" && again != inside {
		fault = a.notDeterministic()
	}
	return inside, fault
}

func (a *auditor[S]) enabledActions() (enabled []step[S], fault string) {
	var again []step[S]
	for action := range a.machine.Actions {
		first := len(enabled)
		if enabled, fault = a.checkedSteps(enabled, action, a.state); fault != "" {
			return nil, fault
		}
		again, _ = a.checkedSteps(again[:0], action, a.state)
		if !slices.EqualFunc(enabled[first:], again, func(x, y step[S]) bool { return x.Name == y.Name }) {
			return nil, a.notDeterministic()
		}
	}
	return enabled, ""
}

func (a *auditor[S]) stepTwice(after *slot[S], action step[S]) (fault string) {
	again := &a.scratch[3]
	for _, result := range [...]*slot[S]{after, again} {
		if fault := a.checkedDo(result, action, a.state); fault != "" {
			return fault
		}
	}
	same := false
	fault = a.protect(inDo, action.index, func() { same = a.codec.Same(&after.Cell, &again.Cell) })
	if !same {
		return cmp.Or(fault, a.notDeterministic())
	}
	if a.reduced {
		return a.protect(inSymmetry, 0, func() { a.permuter.canonical(&after.Cell) })
	}
	return ""
}

// settle records a discovery for property p if there is a reason to.
func (a *auditor[S]) settle(p int, settled bool, action, fault string) {
	if (settled || fault != "") && a.i < a.openStates[p] {
		a.c.discoveries[p], a.openStates[p] = a.c.at(a.i, action, fault), a.i
		a.faulty = a.faulty || fault != ""
	}
}

func (a *auditor[S]) auditState(p int, stuck bool) {
	prop := &a.props[p]
	if a.i >= a.openStates[p] || prop.Kind == invariants.KindNoDeadlock && !stuck {
		return
	}
	a.settle(p, prop.Kind == invariants.KindNoDeadlock && prop.tests == nil, noName, "")
	for _, test := range prop.tests {
		answer, fault := a.checkedCall(inProperty, p, test, a.state)
		a.settle(p, !prop.needsGraph() && answer == prop.Kind.IsWitness(), noName, fault)
	}
}

func (a *auditor[S]) auditStep(p int, action step[S], after *raw.Cell[S]) {
	prop, bare := &a.props[p], &a.scratch[3]
	if a.i >= a.openStates[p] {
		return
	}
	if prop.step.Exists() {
		answer, fault := a.checkedStepCall(p, a.state, action, after)
		a.settle(p, answer == prop.Kind.IsWitness(), action.Name, fault)
		return
	}
	if len(prop.tests) == 0 || !a.typ.HasEffects() {
		return
	}
	if hadEffects := bare.strip(after); !hadEffects {
		return
	}
	for _, test := range prop.tests {
		without, fault := a.checkedCall(inProperty, p, test, &bare.Cell)
		if fault != "" { // it is found again in that state's own turn, with a shortest trace
			a.faulty = a.faulty || !a.diagnosed
			continue
		}
		if with, fault := a.checkedCall(inProperty, p, test, after); fault != "" || with != without {
			a.settle(p, true, action.Name, a.readsEffects())
		}
	}
}
