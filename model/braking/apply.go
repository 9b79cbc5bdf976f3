package braking

import (
	"math"

	"github.com/latebrake-tools/modelcheck/internal/latebrake/environment"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

// apply makes choice c in s: the environment acts, the policy's handler runs, and
// the environment records what it truly interrupted. w may be nil.
func (m *Model) apply(c *choice, s *State, w game.Watcher) {
	if m.features != nil {
		m.applyFeatures(c, s, nil)
		return
	}
	s.Effects.Event, s.Effects.Driver = c.event, c.driver()
	s.Effects.Drove = (c.event == Frame || c.event == Drive) && s.drives(c.driver())
	if s.Effects.Drove {
		m.drive(c, s, w, nil)
	} else {
		m.applyEnvironment(c, s)
		m.runHandler(c, s, w)
	}
	m.updateGates(s)
}

// drives reports whether a frame would drive a car.
func (s *State) drives(d Driver) bool {
	if d == Rival {
		return s.Gates.Open(policy.RivalGate)
	}
	return s.Gates.Open(policy.MotorGate) && s.Pawn != NoPawn
}

// applyEnvironment is the environment's part of an event that drives no car.
func (m *Model) applyEnvironment(c *choice, s *State) {
	switch c.event {
	case Frame, Drive:
		s.interrupt(c.driver())
		if c.has(rival) { // a denied pilot's pawn suspends itself
			s.Cars[Rival].Sampling = false
		}
	case Restart:
		if !c.has(saveFailed) {
			s.interrupt(Player, Rival)
			s.Truth.InMenu, s.Effects.Restarted = false, true
		}
	case PauseKey, OpenMenu, CloseMenu:
		s.interrupt(Player)
		s.Truth.InMenu = c.event == OpenMenu
	case LoseFocus, GainFocus:
		s.interrupt(Player, Rival)
	case Possess:
		s.interrupt(Player)
		s.Pawn, s.Healthy = otherPawn, !c.has(broken)
		if s.hasHandle && c.has(bound) {
			s.Pawn = boundPawn
		} else if s.hasHandle && c.has(sameAddress) {
			s.Pawn = sameAddressPawn
		}
	case Unpossess:
		s.interrupt(Player)
		s.Pawn, s.Healthy = NoPawn, false
	case BreakPhysics, MendPhysics:
		s.Healthy = c.event == MendPhysics
	case EnginePause, EngineUnpause:
		s.WorldPaused = c.event == EnginePause
	case Finish:
		s.Finished = s.Finished || m.mayScore(s)
		if !s.drives(Player) {
			s.interrupt(Player)
		}
	}
}

// mayScore reports whether a crossing scores with some sample or other, since this
// model keeps none.
func (m *Model) mayScore(s *State) bool {
	if !s.Gates.Open(policy.SampleGate) {
		return false
	}
	for sample := range 8 {
		facts := s.Facts()
		for i, fact := range []policy.Fact{policy.SampleSamePawn, policy.SampleSameRevision, policy.SampleSameEpoch} {
			facts.Add(fact, sample>>i&1 == 0)
		}
		if m.opens(policy.CheckpointGate, s, facts) {
			return true
		}
	}
	return false
}

// opens returns the value of a gate in s, with the facts that it reads.
func (m *Model) opens(gate policy.Output, s *State, facts policy.Facts) bool {
	if m.features != nil {
		return m.features.Gates(s.Own, facts, 1<<gate) != 0
	}
	return m.policy.Output(gate).Expr.Cond.Holds(&facts)
}

func (s *State) interrupt(drivers ...Driver) {
	for _, d := range drivers {
		s.Truth.Sampling[d] = false
		if d == Player {
			s.Truth.Estimate = NoBaseline
		}
	}
}

// runHandler runs c's handler, if it has one, on a concrete game.
func (m *Model) runHandler(c *choice, s *State, w game.Watcher) {
	handler := c.handler()
	if handler == environment.NoHandler || handler == policy.OnDriveDenied && (s.Pawn == NoPawn || s.drives(Player)) {
		m.applyBrakeSteps(0, s)
		return
	}
	var t game.Turn
	m.begin(&t, c, s, w)
	if c.event == Deliver {
		t.Deliver(new(c.result(&t.Game)))
	} else {
		t.Handle(handler)
	}
	s.keep(&t.Game)
	s.Effects.binding = t.Binding
	m.applyEffects(&t.Effects, s)
}

// begin sets up a zero Turn for choice c in s.
func (m *Model) begin(t *game.Turn, c *choice, s *State, w game.Watcher) {
	losesPhysics := c.has(physicsLost | wrecked)
	verified := !c.has(refused|wrecked) && (s.Healthy && !losesPhysics || ignoresPhysics(m.policy))
	t.Policy, t.Watcher, t.Answers = m.policy, w, game.Answers{
		Refusals: c.Refusals, SaveFailed: c.has(saveFailed), Late: c.has(late), Rounding: game.RoundsUp, Obstacles: c.Obstacles,
		Move: game.Move{BadTarget: c.has(badTarget), Verified: verified, LosesPhysics: losesPhysics},
	}
	t.Game.Race = freshRace
	s.fill(&t.Game)
}

// keep takes into s what a handler has left of the game.
func (s *State) keep(g *game.Game) {
	s.Guard, s.Latches, s.MenuOpen, s.Finished = g.Guard, g.Latches, g.MenuOpen, g.Race.Finished()
	s.WorldPaused, s.Healthy, s.hasHandle = g.WorldPaused, g.Healthy, g.Handle.Exists()
	switch {
	case s.Pawn == NoPawn:
	case g.Handle == g.Player:
		s.Pawn = boundPawn
	case g.Handle.Address == g.Player.Address:
		s.Pawn = sameAddressPawn
	default:
		s.Pawn = otherPawn
	}
}

// applyEffects does to the brakes what a handler's steps did, and records what they interrupted.
func (m *Model) applyEffects(e *game.Effects, s *State) {
	if e.Teleported {
		s.interrupt(Player)
	}
	if e.RivalMoved {
		s.interrupt(Rival)
	}
	m.applyBrakeSteps(e.Wiring, s)
}

// result returns what a [Deliver] brings to g.
func (c *choice) result(g *game.Game) game.Result {
	const stranger = 3 // no concrete pawn has this identity or address
	r := game.Result{Event: c.handler(), Verified: !c.has(failed), Pawn: g.Player, Staged: freshRace, HasStaged: c.has(staged)}
	if c.has(stale) {
		r.Tag = math.MaxUint64
	}
	switch {
	case c.has(elsewhere):
		r.Pawn = game.Pawn{ID: stranger, Address: stranger}
	case c.has(deadAtAddress):
		r.Pawn.ID = stranger
	}
	return r
}

// applyBrakeSteps carries out an event's brake steps with the real rules.
func (m *Model) applyBrakeSteps(steps game.Wiring, s *State) {
	e := &s.Effects
	for d, b := range s.Cars {
		e.HeatBefore[d] = b.Heat.Level(&m.promised.Heat)
	}
	e.HeatAfter = e.HeatBefore
	if steps == 0 {
		return
	}
	cars := [2]game.Brakes{s.Cars[Player].concrete(m.promised, 1, 1), s.Cars[Rival].concrete(m.promised, 1, 1)}
	steps.Apply(m.policy, &cars[Player], &cars[Rival])
	for d := range cars {
		e.HeatAfter[d] = cars[d].Heat.Heat
		s.Cars[d] = Brakes{Driver(d).heatClass(e.HeatAfter[d], &m.promised.Heat), cars[d].Heat.Valid, estimateClass(&cars[d].Estimate)}
	}
}

// concrete returns brakes that stand for b's classes. See [Estimate.history].
func (b Brakes) concrete(promised *policy.Braking, speed, slowing float64) game.Brakes {
	return game.Brakes{
		Heat:     rules.BrakeHeat{Heat: b.Heat.Level(&promised.Heat), Valid: b.Sampling},
		Estimate: b.Estimate.history(speed, slowing, &promised.Estimate),
	}
}

// freshRace stands for any race. Whether it accepts a fee is the environment's choice.
var freshRace = rules.NewRace(4, 3)

// concretePawns are the possessed pawn's identities. The weak handle names the bound one.
var concretePawns = [...]game.Pawn{otherPawn: {ID: 2, Address: 2}, sameAddressPawn: {ID: 2, Address: 1}, boundPawn: {ID: 1, Address: 1}}

// fill sets the parts of g that the game's view depends on.
func (s *State) fill(g *game.Game) {
	g.CircuitReady, g.WorldPaused, g.Player, g.Healthy = s.CircuitReady, s.WorldPaused, concretePawns[s.Pawn], s.Healthy
	g.Guard, g.Latches, g.MenuOpen, g.Race.Running = s.Guard, s.Latches, s.MenuOpen, !s.Finished
	if s.hasHandle {
		g.Handle = concretePawns[boundPawn]
	}
}

func (s *State) view() game.View {
	var g game.Game
	s.fill(&g)
	return g.View()
}

// Facts returns what the game can read in s at any time.
func (s *State) Facts() policy.Facts { return s.view().Facts() }
