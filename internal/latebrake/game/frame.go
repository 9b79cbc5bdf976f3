package game

import (
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

// Gates holds the value of each gate that the game reads, up to the
// checkpoint: those that depend only on its view.
type Gates uint8

// Open reports whether a gate is true.
func (g Gates) Open(gate policy.Output) bool { return g>>gate&1 != 0 }

// Decide evaluates p's gates on a [Game.View].
func Decide(p *policy.Policy, view View) Gates {
	var gates Gates
	facts := view.Facts()
	for gate := range policy.CheckpointGate {
		if p.Output(gate).Expr.Cond.Holds(&facts) {
			gates |= 1 << gate
		}
	}
	return gates
}

// Frame runs one tick of dt seconds. gates must be what [Decide] gives for the
// game as it stands, so that a caller can keep them. If crossing, the car has
// passed the next checkpoint's plane since the last frame.
func (t *Turn) Frame(gates Gates, dt float64, crossing bool) {
	g := &t.Game
	if t.Watcher != nil {
		for gate := range policy.CheckpointGate {
			t.Watcher.Gate(gate, g.View().Facts(), gates.Open(gate))
		}
	}
	if gates.Open(policy.ClockGate) {
		g.Race.Advance(dt)
	}
	t.Effects.MotorDrove = gates.Open(policy.MotorGate)
	t.Effects.RivalDrove = gates.Open(policy.RivalGate)

	switch {
	case !gates.Open(policy.SampleGate):
		g.Sample = rules.Sample{}
	case g.Player.Exists():
		// A crossing is a line from the last sample, so the first frame scores nothing.
		if crossing && g.Sample.Taken {
			t.cross()
		}
		g.Sample = rules.Sample{Taken: true, Pawn: uint64(g.Player.ID), Revision: g.Revision, Epoch: g.Epoch}
		t.Effects.Sampled = true
	}

	t.EndFrame(t.Effects.Scored && g.Race.Finished())
}

// EndFrame runs the handlers of a frame whose Effects are set. finished: its crossing has ended the race.
func (t *Turn) EndFrame(finished bool) {
	if !t.Effects.MotorDrove && t.Game.Player.Exists() {
		t.Handle(policy.OnDriveDenied)
	}
	if t.Own == nil {
		return
	}
	if t.Effects.Scored {
		t.Handle(policy.OnGateScored)
	}
	if finished {
		t.Handle(policy.OnRaceFinished)
	}
	t.Handle(policy.OnFrame)
}

// cross scores a crossing if the checkpoint gate allows it.
func (t *Turn) cross() {
	g := &t.Game
	facts := g.View().Facts()
	facts.Add(policy.SampleSamePawn, g.Sample.SamePawn(uint64(g.Player.ID)))
	facts.Add(policy.SampleSameRevision, g.Sample.SameRevision(g.Revision))
	facts.Add(policy.SampleSameEpoch, g.Sample.SameEpoch(g.Epoch))
	open := t.Policy.Output(policy.CheckpointGate).Expr.Cond.Holds(&facts)
	if t.Own != nil {
		open = t.Own.Gate(int(policy.CheckpointGate), facts)
	}
	if t.Watcher != nil {
		t.Watcher.Gate(policy.CheckpointGate, facts, open)
	}
	if open {
		t.Effects.Scored = g.Race.PassGate(int(g.Race.NextGate))
	}
}
