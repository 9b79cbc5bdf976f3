package lang

import (
	"slices"
	"strings"
)

// MaxEventSteps is the most steps that one event can go through, counting
// those of each handler that it runs.
const MaxEventSteps = 1000

// checkFlow follows each event through the handlers that it runs, and checks
// that every step and fact is used where it has a meaning.
func (c *compiler[O]) checkFlow() {
	for i, gate := range c.Outputs {
		gate.Read = true
		c.checkReads(gate.Expr, c.vocabulary.Outputs[i].Place, "the "+gate.Name+" gate")
	}
	for _, invariant := range c.Invariants {
		c.checkReads(invariant.Expr, Invariants, "an invariant")
	}
	for event, h := range c.Events {
		c.newFlow().follow(h, event)
	}
	for _, h := range c.Handlers {
		if c.errors == nil {
			(&flow[O]{compiler: c}).follow(h, noEvent)
		}
	}
}

// noEvent makes a walk look only for cycles and for too many steps.
const noEvent = -1

// A flow is one walk through all the steps that a handler can reach.
type flow[O Op] struct {
	*compiler[O]
	stack   []*Handler[O]
	steps   int
	earlier []int // the steps so far, by Op
}

func (c *compiler[O]) newFlow() *flow[O] {
	return &flow[O]{compiler: c, earlier: make([]int, len(c.vocabulary.Steps))}
}

func (f *flow[O]) follow(h *Handler[O], event int) {
	f.stack = append(f.stack, h)
	for _, step := range h.Steps {
		f.steps++
		if f.steps > MaxEventSteps {
			first := f.stack[0]
			f.failf(first.At, "%s goes through more than %d steps, counting the handlers that it runs: shorten it", first.Name, MaxEventSteps)
			break
		}
		if event != noEvent {
			f.checkStep(step, event)
		}
		if i := slices.Index(f.stack, step.Target); i >= 0 {
			cycle := mapped(f.stack[i:], func(h *Handler[O]) string { return h.Name })
			f.failf(step.Text.Span(), "handlers run each other in a cycle: %s -> %s; remove one of these steps", strings.Join(cycle, " -> "), step.Target.Name)
		} else if step.Target != nil && f.errors == nil {
			f.follow(step.Target, f.eventIn(step, event))
			f.advisePress(step, event)
		}
	}
	f.stack = f.stack[:len(f.stack)-1]
}

// advisePress points at the step by which an event of the policy's own ran a key's handler, if that has failed.
func (f *flow[O]) advisePress(step Step[O], event int) {
	for _, kind := range f.vocabulary.Steps {
		if f.errors != nil && event == f.vocabulary.ownEvent() && step.Key == "" && slices.Contains(kind.Keys, step.Target.Name) {
			f.failf(step.Text.Span(), "this runs only the handler; for all that the player's key does, write \"%s %s\"", kind.Name, step.Target.Name)
		}
	}
}

// eventIn returns the event in which the target of a step runs. Only in an [Outline] is that
// ever another than the step's own.
func (f *flow[O]) eventIn(step Step[O], event int) int {
	switch {
	case event == noEvent:
	case step.Call != nil:
		return f.vocabulary.ownResult()
	case step.Key != "":
		return slices.Index(f.vocabulary.Events, step.Key)
	}
	return event
}

// checkStep checks a step in an event, and then the handler of the step's result.
func (f *flow[O]) checkStep(step Step[O], event int) {
	v := f.vocabulary
	kind, place := v.Steps[step.Op], Scope(1)<<event
	if step.When != nil {
		f.checkReads(step.When, place, v.eventWords(event))
	}
	reason := v.Forbid(event, int(step.Op), f.earlier)
	if reason == "" && kind.Scope&place == 0 {
		reason = kind.Name + " has no meaning in " + v.eventWords(event) + ": use it only in " + v.Describe(kind.Scope)
	}
	if rest, named := strings.CutPrefix(reason, kind.Name); named && !strings.HasPrefix(step.Action, kind.Name) {
		reason = step.Action + rest // an outline's set stands for several steps
	}
	if kind.Scope&place != 0 {
		f.earlier[step.Op]++
	}
	if reason != "" {
		f.failf(step.Text.Span(), "%s", reason)
	} else if result := slices.Index(v.Events, kind.Result); result >= 0 {
		f.follow(f.Events[result], result)
	}
}

// markRead marks the gates that e names, directly or through others.
func markRead(e *Expr) {
	Inspect(e, func(part *Expr) {
		if part.Gate != nil && !part.Gate.Read {
			part.Gate.Read = true
			markRead(part.Gate.Expr)
		}
	})
}

// checkReads marks the gates under e as read, and checks that e can be evaluated at place.
func (c *compiler[O]) checkReads(e *Expr, place Scope, reader string) {
	markRead(e)
	if e.scope&place != 0 {
		return
	}
	for { // down to the name that is out of place
		if i := slices.IndexFunc(e.Args, func(arg *Expr) bool { return arg.scope&place == 0 }); i >= 0 {
			e = e.Args[i]
		} else if e.Gate != nil {
			e = e.Gate.Expr
		} else {
			break
		}
	}
	c.failf(e.Text.Span(), "%s cannot read %q: it is known only in %s", reader, e.Name, c.vocabulary.Describe(e.scope))
}
