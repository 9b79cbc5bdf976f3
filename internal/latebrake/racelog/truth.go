package racelog

// This file keeps the race model's ground truth, for a policy whose own events or watches read it.

import (
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

// A truth is what really happened, whatever the game believes. Package race gives the meanings.
type truth struct {
	Restarted, Held, FocusHold, Unfocused, Over bool
	Landed, Sampled                             uint32 // pawns
	// These are awaited, and no later call delivers them.
	LostPlacement, LostRecovery bool
}

func (w *world) awaits(move event) bool {
	return slices.ContainsFunc(w.Pending, func(f pendingResult) bool { return f.Awaited && f.move() == move })
}

// facts returns those of a state. Ground truth means something only if the session is grounded.
func (w *world) facts() policy.Facts {
	g, t := &w.Game, &w.Truth
	facts := g.View().Facts()
	placed := !t.Restarted || g.Player.Exists() && t.Landed == g.Player.ID
	answered := !t.LostPlacement && !w.awaits(restart)
	mayRace := g.CircuitReady && facts.Has(policy.ChassisReady) && placed && !t.Held && !w.InMenu && !g.WorldPaused && !t.Over
	facts.Add(policy.Restarted, t.Restarted)
	facts.Add(policy.Placed, placed)
	facts.Add(policy.Answered, answered)
	facts.Add(policy.Held, t.Held)
	facts.Add(policy.InMenu, w.InMenu)
	facts.Add(policy.Focused, !t.Unfocused)
	facts.Add(policy.RaceOver, t.Over)
	facts.Add(policy.RecoveryPending, t.LostRecovery || w.awaits(recovery))
	facts.Add(policy.Interrupted, t.Sampled == 0)
	facts.Add(policy.MayRace, mayRace)
	facts.Add(policy.MustRace, mayRace && !t.FocusHold && answered)
	return facts
}

// recordTruth records what truly came of a step that was the event e, and returns the facts
// after it, with its effects.
func (s *stepper) recordTruth(turn *game.Turn, o *outcome, c *occasion, e event) policy.Facts {
	g, t := &o.Game, &o.Truth
	moved := o.effects.Teleported && c.ending.Moves
	landed := o.effects.Teleported && c.ending.Lands && g.Healthy
	release := func() { t.Held, t.FocusHold = false, false }
	o.Pending = slices.Clone(o.Pending)
	switch e {
	case tick:
		t.Over = t.Over || c.did == "finish" && o.effects.Scored
		if healthy := g.Player.Exists() && g.Healthy; o.effects.Sampled && healthy {
			t.Sampled = g.Player.ID
		} else if !healthy || t.Sampled != g.Player.ID {
			t.Sampled = 0
		}
	case restart:
		if c.failed {
			break
		}
		for i := range o.Pending {
			o.Pending[i].Awaited = false
		}
		if *t = (truth{Restarted: true, Unfocused: t.Unfocused}); landed {
			t.Landed = g.Player.ID
		}
	case placementResult, recoveryResult:
		o.Pending[c.result].Awaited = false
	case pauseKey:
		wasPaused := c.before.Game.WorldPaused
		if c.trigger != nil {
			wasPaused = turn.Press.WasPaused
		}
		if t.Held = !t.Held && !t.FocusHold && !wasPaused; c.before.InMenu {
			release()
		}
		t.Sampled, t.FocusHold = 0, t.FocusHold && g.WorldPaused
	case openMenu:
		t.Sampled = 0
	case closeMenu:
		t.Sampled = 0
		release()
	case loseFocus:
		t.Sampled, t.Unfocused, t.Held, t.FocusHold = 0, true, true, true
	case gainFocus:
		t.Unfocused = false
	}
	if o.effects.Teleported && t.Sampled == g.Player.ID {
		t.Sampled = 0
	}
	if turn.Moved { // its result is the last to have been sent
		o.Pending[len(o.Pending)-1].Awaited = c.late && !c.failed
	}

	driving := func(r *rules.Race) float64 { return r.Elapsed - r.PenaltyTotal }
	gained, reset := driving(&g.Race)-driving(&c.before.Game.Race), o.effects.RaceReset
	facts := o.facts()
	facts.Add(policy.RestartPressed, e == restart)
	facts.Add(policy.RecoverPressed, e == recovery)
	facts.Add(policy.Ticked, e == tick)
	facts.Add(policy.ClockRan, !reset && (o.clockRan || e != tick && gained > s.slack))
	facts.Add(policy.MotorDrove, o.effects.MotorDrove)
	facts.Add(policy.RivalDrove, o.effects.RivalDrove)
	facts.Add(policy.Scored, o.effects.Scored)
	facts.Add(policy.Neutralised, o.effects.Neutralised)
	facts.Add(policy.Teleported, o.effects.Teleported)
	facts.Add(policy.CarMoved, moved)
	facts.Add(policy.CarLanded, landed)
	facts.Add(policy.FeeCharged, o.feeCharged)
	facts.Add(policy.TimeLost, turn.PenaltyLost || (reset || gained < -s.slack) && !(reset && e == restart && !c.failed))
	facts.Add(policy.RaceReset, reset)
	facts.Add(policy.RivalMoved, o.effects.RivalMoved)
	facts.Add(policy.AskedPause, o.effects.AskedPause)
	facts.Add(policy.AskedUnpause, o.effects.AskedUnpause)
	return facts
}
