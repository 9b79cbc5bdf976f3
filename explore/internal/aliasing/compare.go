package aliasing

import (
	"fmt"
	"slices"

	"github.com/latebrake-tools/modelcheck/explore/internal/snapshot"
	"github.com/latebrake-tools/modelcheck/internal/each/instance"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

// An answer is what came of calling a When or a property.
type answer uint8

const (
	panicked answer = iota
	no
	yes
)

// evaluate calls test; a nil one says yes.
func evaluate[S any](test func(*S) bool, s *S) answer {
	defer func() { _ = recover() }() // the zero answer
	if test == nil || test(s) {
		return yes
	}
	return no
}

// stepsOf returns a if it is enabled in s, or its instances. It returns none if a function panicked.
func stepsOf[S any](a *model.Action[S], s *S) []model.Action[S] {
	defer func() { _ = recover() }()
	return instance.Enabled(a, s)
}

// do takes a's step on s, and reports whether that gave a state.
func (c *comparer[S]) do(a *model.Action[S], s *S) bool {
	defer func() { _ = recover() }() // it gave none
	a.Do(s)
	return c.typ.Validate(s) == nil
}

// A forms is one value in each of its forms, for functions that only read it.
type forms[S any] struct {
	live      *snapshot.State[S]
	stored    *S
	addressed *S // may be nil
}

func (c *comparer[S]) formsOf(l *snapshot.State[S]) forms[S] {
	return forms[S]{l, snapshot.Stored(c.typ, l.Value).Value, l.Addressed()}
}

// differs reports whether test can tell the live value from the stored one.
func (v forms[S]) differs(test func(*S) bool) bool {
	if test == nil {
		return false
	}
	want := evaluate(test, v.stored)
	return evaluate(test, v.live.Value) != want || v.addressed != nil && evaluate(test, v.addressed) != want
}

// compareState compares the state properties on n.
func (c *comparer[S]) compareState(n *node[S]) forms[S] {
	c.at = n.route
	v := c.formsOf(n.State)
	enabled := func(a model.Action[S]) bool {
		steps := stepsOf(&a, v.stored)
		return len(steps) > 0
	}
	for _, p := range c.props {
		state, _, goal := p.Funcs()
		if p.Info().Kind == invariants.KindNoDeadlock && slices.ContainsFunc(c.machine.Actions, enabled) {
			continue
		}
		differs := func(v forms[S]) bool { return v.differs(state) || v.differs(goal) }
		if differs(v) {
			c.report(n, fmt.Sprintf("property %q", p.Info().Name), differs)
		}
	}
	return v
}

// compareChoice compares which steps a has from n, and returns them if all forms agree.
func (c *comparer[S]) compareChoice(n *node[S], v forms[S], a *model.Action[S]) []model.Action[S] {
	if v.differs(a.When) {
		c.report(n, fmt.Sprintf("When of action %q", a.Name), func(v forms[S]) bool { return v.differs(a.When) })
		return nil
	}
	offersOthers := func(v forms[S]) bool {
		want := stepsOf(a, v.stored)
		return v.differs(func(s *S) bool {
			return slices.EqualFunc(instance.Enabled(a, s), want, func(x, y model.Action[S]) bool { return x.Name == y.Name })
		})
	}
	if instance.IsFamily(a) && offersOthers(v) {
		c.report(n, instance.Function(a.Name), offersOthers)
		return nil
	}
	steps := stepsOf(a, v.stored)
	return steps
}

// compareStep compares one of those steps, and returns where it leads, or nil.
func (c *comparer[S]) compareStep(n *node[S], v forms[S], a *model.Action[S]) *node[S] {
	c.left--
	next, function := c.take(v, a)
	if function != "" {
		c.report(n, function, func(v forms[S]) bool {
			_, again := c.take(v, a)
			return again == function
		})
	}
	return newNode(next, n.causes, n.route.then(a.Name))
}

// take takes a's step on each form of v. It returns the next live value, or else
// the function that tells the forms apart, if one does.
func (c *comparer[S]) take(v forms[S], a *model.Action[S]) (next *snapshot.State[S], function string) {
	want, live := snapshot.Stored(c.typ, v.stored).Value, v.live.Copy()
	if live == nil || !c.do(a, want) {
		return nil, ""
	}
	inDo := func() string { return fmt.Sprintf("Do of action %q", a.Name) }
	try := func(before, after *S) string {
		if !c.do(a, after) {
			return inDo()
		}
		if same, _ := c.typ.Equal(after, want); !same {
			return inDo()
		}
		return c.stepPropertyThatDiffers(a, [2]*S{before, after}, [2]*S{v.stored, want})
	}
	noteWrites := live.WatchWrites(c.writesOf(a))
	if function := try(v.live.Value, live.Value); function != "" {
		return nil, function
	}
	noteWrites()
	if live.EditedOutside() {
		return nil, inDo()
	}
	if addressed, undo := v.live.AddressedFor(c.writesOf(a)); addressed != nil {
		defer undo() // Do may end its goroutine
		function = try(v.addressed, addressed)
		if edited := undo(); edited {
			function = inDo()
		}
	}
	if function != "" {
		return nil, function
	}
	return live.Next(want), ""
}

// stepPropertyThatDiffers is given the two ends of a step in two forms.
func (c *comparer[S]) stepPropertyThatDiffers(action *model.Action[S], live, stored [2]*S) string {
	for _, p := range c.props {
		step := instance.TestOf(&p, nil)
		on := func(ends [2]*S) answer {
			return evaluate(func(after *S) bool { return step.Holds(ends[0], action, after) }, ends[1])
		}
		if step.Exists() && on(live) != on(stored) {
			return fmt.Sprintf("property %q", p.Info().Name)
		}
	}
	return ""
}

// report adds an assumption for the cause of a difference that function shows on
// n. That is the first detail without whose fields the difference is gone.
func (c *comparer[S]) report(n *node[S], function string, differs func(forms[S]) bool) {
	key := fmt.Sprint(function, n.causes)
	if c.blamed[key] || len(n.causes) == 0 {
		return
	}
	c.blamed[key] = true
	culprit := n.causes[0]
	for _, cause := range n.causes {
		if !differs(c.formsOf(n.Without(cause.Detail))) {
			culprit = cause
			break
		}
	}
	if !c.reported[culprit.Detail] {
		c.reported[culprit.Detail] = true
		c.Differences = append(c.Differences, culprit.assumption(function))
	}
}

var descriptions = [...]struct{ live, stored, cure string }{
	snapshot.Sharing:       {"shares memory with ", "parts the two", "copy it (slices.Clone, maps.Clone), or refer to it by an index"},
	snapshot.Outside:       {"refers to memory outside the state", "stores a copy", "compare by value, clone it, or store a name or an index"},
	snapshot.Zone:          {"holds the address of a time zone", "stores a copy", "compare times with Equal, or store a number"},
	snapshot.NilMap:        {"holds a nil map", "stores an empty one", "make the map, and test its len or a field of its own"},
	snapshot.EmptySlice:    {"holds an empty slice", "stores nil, with no capacity", "test its len or a field of its own, and append to it only in place"},
	snapshot.SpareCapacity: {"has spare capacity", "drops it", "use slices.Clip or slices.Clone before you append to a copy of it"},
}

func (c cause) assumption(function string) model.Assumption {
	d, other := descriptions[c.Kind], c.Other
	value, when := c.Field, "in the initial state"
	switch {
	case c.Other == c.Field:
		other = "another part of itself"
	case c.Other != "":
		value += " and " + c.Other
	}
	if c.action != "" {
		when = fmt.Sprintf("after action %q", c.action)
	}
	return model.Assumption{
		Name: "storage", Value: value + " " + when,
		Meaning: fmt.Sprintf("%s, %s %s%s, but the search %s, so %s acts otherwise than in plain Go; %s", when, c.Field, d.live, other, d.stored, function, d.cure),
	}
}
