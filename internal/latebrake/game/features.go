package game

// This file runs a policy that has features. Its compiled handlers keep its own variables and
// decide every condition, and stop for each step of the game's.

import (
	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/policy"
)

// A Press is what a press step has done.
type Press struct {
	Key policy.Event
	// Made: the step ran. WasPaused: the world was paused at that moment.
	Made, WasPaused bool
}

// Fire runs an event of the policy's own, or the handler of one of its late results.
func (t *Turn) Fire(trigger *packed.Trigger) { t.follow(t.Own.Fire(trigger)) }

// enter runs the handler of one of the game's events, or a hook.
func (t *Turn) enter(event policy.Event) {
	t.Own.Did(event.String())
	if event != policy.OnRestart {
		t.follow(t.Own.Handle(int(event)))
		return
	}
	t.Acted = false // what comes before a press is not the restart's doing
	changed := t.Own.Mark()
	t.follow(t.Own.Handle(int(event)))
	t.RestartActed = t.Acted || changed()
}

func (t *Turn) follow(at packed.Cursor) {
	for step := at.Next(t.facts()); step != nil; step = at.Next(t.facts()) {
		switch op := policy.Op(step.Op); {
		case op == policy.Press:
			t.press(step.Key)
		case op == policy.AddPenalty: // the world has accepted it
			t.Acted = true
			t.penalise()
		case op.CanFail() && !t.attempt(op):
			at.Refuse()
		default:
			t.Acted = true
			t.perform(&policy.Step{Op: op})
		}
	}
}

func (t *Turn) press(key string) {
	t.Press = Press{KeyNamed(key), true, t.Game.WorldPaused}
	t.enter(t.Press.Key)
}

// KeyNamed returns the event that a press step names.
func KeyNamed(name string) (key policy.Event) {
	for key.String() != name {
		key++
	}
	return key
}

// Gates is [Decide] for a policy with features, at this point of the step.
func (t *Turn) Gates(view View) (gates Gates) {
	for gate := range policy.CheckpointGate {
		if t.Own.Gate(int(gate), view.Facts()) {
			gates |= 1 << gate
		}
	}
	return gates
}

// DecideWith is [Decide] for any policy. own is zero if it has no features.
func DecideWith(p *policy.Policy, view View, own packed.Memory) Gates {
	if p.Features == nil {
		return Decide(p, view)
	}
	return Gates(p.Features.Gates(own, view.Facts(), 1<<policy.CheckpointGate-1))
}

// Waived returns what p's denials may withhold, as the gates that decide it. The checkpoint's is among those.
func Waived(p *policy.Policy, own packed.Memory) Gates {
	if p.Features == nil {
		return 0
	}
	const checkpoint = policy.RivalGate + 1 // its place among what can be denied
	waived := p.Features.Waived(own)
	return Gates(waived&(1<<checkpoint-1) | waived>>checkpoint<<policy.CheckpointGate)
}

// Outline returns a handler that can do all that an event can. For drive_denied, that is all of a frame.
func Outline(p *policy.Policy, event policy.Event) *policy.Handler {
	if p.Features != nil && event == policy.OnDriveDenied {
		return p.Features.Frame
	}
	return p.On(event)
}

// Outlines returns that of everything that can happen, but for car_driven.
func Outlines(p *policy.Policy) (all []*policy.Handler) {
	for event := range policy.OnCarDriven {
		all = append(all, Outline(p, event))
	}
	if p.Features != nil {
		for _, h := range p.Features.Own {
			all = append(all, h)
		}
	}
	return all
}

// Presses returns the key that an outline can press. There is at most one.
func Presses(h *policy.Handler) (key policy.Event, presses bool) {
	for _, step := range h.Steps {
		if step.Op == policy.Press {
			return KeyNamed(step.Key), true
		}
		if step.Target != nil {
			if key, presses = Presses(step.Target); presses {
				break
			}
		}
	}
	return key, presses
}

// RecoverEntry returns what the recover handler requires first, or nil, and whether that is
// the recover gate. For a policy with features, it is true wherever the real condition can be.
func RecoverEntry(p *policy.Policy) (entry *policy.Cond, isGate bool) {
	steps, gate := p.On(policy.OnRecover).Steps, p.Output(policy.RecoverGate)
	if len(steps) == 0 || steps[0].Op != policy.Require {
		return nil, false
	}
	if p.Features != nil {
		return &steps[0].When.Cond, steps[0].When.Gate == gate
	}
	return &steps[0].When.Cond, steps[0].When.Cond.Equal(gate.Expr.Cond)
}
