package policy

import (
	"slices"
	"strings"
)

const (
	// MaxEventSteps is the most steps that one event can go through, counting
	// those of each handler that it runs.
	MaxEventSteps = 1000
	// MaxPauseCalls is the most pause_world and unpause_world steps among them.
	// The engine's answer to each is a choice that the search must try both ways.
	MaxPauseCalls = 8
)

// checkFlow follows each event through the handlers that it runs, and checks
// that every step and fact is used where it has a meaning.
func (c *compiler) checkFlow() {
	for o, gate := range c.p.outputs {
		place := inGates
		switch Output(o) {
		case CheckpointGate:
			place = inCheckpoint
		case HeatWarningGate, ReadoutGate:
			place = inHUD
		}
		gate.Read = true
		c.reads(gate.Expr, place, "the "+gate.Name+" gate")
	}
	for _, invariant := range c.p.Invariants {
		c.reads(invariant.Expr, inInvariants, "an invariant")
	}
	for e, h := range c.p.events {
		(&flow{compiler: c}).follow(h, Event(e))
	}
	for _, h := range c.p.Handlers {
		if c.faults == nil {
			(&flow{compiler: c, anyEvent: true}).follow(h, 0)
		}
	}
}

// A flow is one walk through all the steps that an event can reach.
type flow struct {
	*compiler
	anyEvent            bool // look only for cycles and excess
	stack               []*Handler
	steps, calls, moves int
}

func (f *flow) follow(h *Handler, event Event) {
	f.stack = append(f.stack, h)
	for _, step := range h.Steps {
		if f.steps++; f.steps > MaxEventSteps {
			first := f.stack[0]
			f.failf(first.At, "%s goes through more than %d steps, counting the handlers that it runs: shorten it", first.Name, MaxEventSteps)
			break
		}
		if !f.anyEvent && !f.allowed(step, event) {
			continue
		}
		if i := slices.Index(f.stack, step.Target); i >= 0 {
			names := namesOf(f.stack[i:], func(h *Handler) string { return h.Name })
			f.failf(step.Text.Span(), "handlers run each other in a cycle: %s -> %s; remove one of these steps", strings.Join(names, " -> "), step.Target.Name)
		} else if step.Target != nil && f.faults == nil {
			f.follow(step.Target, event)
		} else if result, ok := step.Op.Result(); ok && !f.anyEvent {
			f.follow(f.p.events[result], result)
		}
	}
	f.stack = f.stack[:len(f.stack)-1]
}

// Result returns the event that reports the outcome of a move.
func (o Op) Result() (result Event, ok bool) {
	switch o {
	case MoveToGrid:
		return OnPlacementResult, true
	case MoveToLanding:
		return OnRecoveryResult, true
	}
	return 0, false
}

func (f *flow) allowed(step Step, event Event) bool {
	at := step.Text.Span()
	if step.When != nil {
		f.reads(step.When, in(event), "the "+event.String()+" event")
	}
	switch scope := ops[step.Op].scope; {
	case scope&in(event) != 0:
	case scope == inGameMode:
		f.failf(at, "%s has no meaning in the %s event, which runs for each car and can change only that car: use it in another handler", step.Op, event)
		return false
	default:
		f.failf(at, "%s has no meaning in the %s event: use it only in %s", step.Op, event, scope.places())
		return false
	}
	if _, moves := step.Op.Result(); moves {
		if f.moves++; f.moves > 1 {
			f.failf(at, "the %s event has a second %s: an event moves the car once, so join the conditions with ||", event, step.Op)
			return false
		}
	}
	if step.Op == PauseWorld || step.Op == UnpauseWorld {
		if f.calls++; f.calls == MaxPauseCalls+1 {
			f.failf(at, "one event can have up to %d pause_world and unpause_world steps: remove some", MaxPauseCalls)
		}
	}
	return true
}

// reads marks the gates under e as read, and checks that e can be evaluated at place.
func (c *compiler) reads(e *Expr, place Scope, reader string) {
	var mark func(g *Gate)
	mark = func(g *Gate) {
		if !g.Read {
			g.Read = true
			g.Expr.eachGate(mark)
		}
	}
	e.eachGate(mark)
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
	c.failf(e.Text.Span(), "%s cannot read %q: it is known only in %s", reader, e.Name, e.scope.places())
}

func (s Scope) places() string {
	var names []string
	for e := range eventCount {
		if s&in(e) != 0 {
			names = append(names, e.String())
		}
	}
	if s&inCheckpoint != 0 {
		names = append(names, "the checkpoint gate")
	}
	if s&inHUD != 0 {
		names = append(names, "the heat_warning and estimate_readout gates")
	}
	if s&inInvariants != 0 {
		names = append(names, "[invariants], since the game itself cannot see it")
	}
	return strings.Join(names, " and ")
}
