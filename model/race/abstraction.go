package race

import (
	"cmp"
	"math"

	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

// A state has no clock and no counters, but the game's rules need them. So before a handler
// runs, a game state is made into a concrete game with representative values (begin), and
// afterwards only the changes are kept (end). That loses nothing as long as the game can
// tell no more of those values than the state keeps:
//
//   - Tags, epochs and revisions are only compared for equality, so two values will do.
//   - A policy cannot read the clock or the counters. Whether they accept a fee is a
//     choice of the environment's instead.
//   - A late copy of the race is kept as its distance from the live one (staged.go).

// Every tag, epoch and revision is now when a step begins. One from an earlier
// step that is no longer current is past.
const (
	past uint64 = iota
	now
)

// frameS is the length of a frame. It is a power of two, so that the clock's
// sums are exact.
const frameS = 0.25

// timeTolerance is far above the clock's rounding and far below a frame.
const timeTolerance = 1e-9

// representativeRace returns the race so far, with more fees than a late copy can take back.
// Whether it accepts another is the environment's choice: see [game.Obstacle].
func representativeRace(fee float64) rules.Race {
	const fees = -minGap
	r := rules.NewRace(4, 3)
	r.PenaltyTotal, r.PenaltyCount, r.Recoveries = float64(fees*fee), fees, fees
	r.Elapsed = r.PenaltyTotal + 16
	return r
}

func drivingTime(r *rules.Race) float64 { return r.Elapsed - r.PenaltyTotal }

// compareTimes returns -1, 0 or 1 as a's driving time is less than, level with or more than b's.
func compareTimes(a, b *rules.Race) int8 {
	if d := drivingTime(a) - drivingTime(b); math.Abs(d) > timeTolerance {
		return int8(cmp.Compare(d, 0))
	}
	return 0
}

func clamp(n int32, most int32) int8 { return int8(max(-most, min(n, most))) }

// fill sets the parts of g that the game's view depends on.
func (s *gameState) fill(g *game.Game) {
	g.Guard, g.Latches, g.MenuOpen, g.Handle = s.Guard, s.Latches, s.MenuOpen, s.Handle.concrete()
	g.CircuitReady, g.WorldPaused, g.Player, g.Healthy = s.CircuitReady, s.WorldPaused, s.Possessed.concrete(), s.Healthy
	g.Race.Running = !s.Finished
}

func (s *gameState) view() game.View {
	var g game.Game
	s.fill(&g)
	return g.View()
}

// respond runs the policy on what a brings about in s.
func (m *Model) respond(a *action, s *gameState, in input) response {
	if m.logs == nil || !m.mayCall(&a.choice) {
		return m.respondPlainly(a, s, in)
	}
	var log callLog
	logged := *a
	logged.visit = log.visitor(a.visit)
	r := m.respondPlainly(&logged, s, in)
	r.effects.calls = log.number(m.logs)
	return r
}

// respondPlainly is respond with no log of calls.
func (m *Model) respondPlainly(a *action, s *gameState, in input) response {
	var t game.Turn
	c := &a.choice
	m.begin(&t, c, s, a.watcher)
	if m.features != nil {
		if t.Own = m.features.Begin(s.Own, policy.Facts{0, in.truth}, c.given(), a.visit); c.own == nil {
			t.Own.Did(kinds[c.event].name)
		}
	}
	t.Answers.Move, t.Answers.Late, t.Answers.SaveFailed = m.outcomeOf(c).move(s.Healthy), c.has(late), c.event == AbortedRestart
	if a.begun != nil {
		a.begun(&t)
	}
	switch {
	case c.own != nil:
		if t.Fire(c.own); t.Press.Made {
			t.Own.Did(kinds[c.event].name)
		}
	case in.noHandler:
	case c.event.IsFrame():
		t.Frame(m.gatesIn(s), frameS, c.event != Tick)
	case c.event == Deliver:
		return m.respondToResult(&t, c, s, in.result)
	default:
		t.Handle(kinds[c.event].handler)
	}
	return m.end(&t, c, s)
}

func (m *Model) respondToResult(t *game.Turn, c *choice, s *gameState, told delivery) response {
	result := m.receive(told, &t.Game)
	t.Deliver(&result)
	r := m.end(t, c, s)
	if t.Restored && !t.Effects.RaceReset {
		r.sent.time, r.sent.fees = m.gapsOf(&result, t)
		r.restored = true
	}
	return r
}

// begin sets up a zero Turn for choice c in s.
func (m *Model) begin(t *game.Turn, c *choice, s *gameState, w game.Watcher) {
	t.Policy, t.Watcher = m.policy, w
	t.Answers = game.Answers{Refusals: c.Refusals, Rounding: game.RoundsUp, Obstacles: c.Obstacles}
	g := &t.Game
	g.Race = m.race
	if c.event == Finish {
		g.Race.NextGate, g.Race.Laps = g.Race.GateCount-1, g.Race.RequiredLaps-1
	}
	s.fill(g)
	g.PlacementTag, g.RecoveryTag, g.Epoch, g.Revision = now, now, now, now
	if s.sample.pawn == 0 {
		return
	}
	g.Sample = rules.Sample{Taken: true, Pawn: uint64(s.sample.pawn), Revision: now, Epoch: now}
	if s.sample.oldEpoch {
		g.Sample.Epoch = past
	}
	// Each pawn counts its own revisions, so those of two pawns may or may not coincide.
	if own := s.sample.pawn == s.Possessed; own && s.sample.oldRevision || !own && c.has(otherRevision) {
		g.Sample.Revision = past
	}
}

// end returns what a Turn did, in the model's terms.
func (m *Model) end(t *game.Turn, c *choice, from *gameState) response {
	r := response{after: *from, moved: t.Moved, penalised: t.Penalised, wasPaused: t.Press.WasPaused}
	g, s := &t.Game, &r.after
	s.Guard, s.Latches, s.MenuOpen, s.Handle = g.Guard, g.Latches, g.MenuOpen, Pawn(g.Handle.ID)
	s.Finished, s.WorldPaused, s.Healthy = g.Race.Finished(), g.WorldPaused, g.Healthy

	switch {
	case !g.Sample.Taken:
		s.sample = sample{}
	case Pawn(g.Sample.Pawn) == s.Possessed:
		s.sample = sample{s.Possessed, !g.Sample.SameRevision(g.Revision), !g.Sample.SameEpoch(g.Epoch)}
	default:
		s.sample.oldEpoch = !g.Sample.SameEpoch(g.Epoch)
	}
	m.deadVars.clearGame(s)
	event, acted := c.event, t.Acted || g.Latches != from.Latches
	if t.Own == nil {
		s.Gates = m.gatesIn(s)
	} else {
		if !m.features.WatchMovesGates {
			s.Gates = t.Gates(s.view())
		}
		r.draft, r.surplus, acted = t.Own.End(), t.Own.Surplus(), t.RestartActed
	}
	if c.own != nil && !t.Press.Made {
		event = OwnEvent
	}

	e, before := &r.effects, &m.race
	e.Event, e.Effects, e.FeeRefused = event, t.Effects, c.Obstacles[0] != 0
	e.binding = t.Binding
	e.WentAhead = event == AbortedRestart && acted
	r.time = compareTimes(&g.Race, before)
	e.ClockRan, e.TimeLost = r.time > 0, r.time < 0 && !(event == Restart && t.Effects.RaceReset) || t.PenaltyLost
	if t.Effects.RaceReset {
		before = &rules.Race{}
	}
	e.Fees, e.Recoveries = clamp(g.Race.PenaltyCount-before.PenaltyCount, 9), clamp(g.Race.Recoveries-before.Recoveries, 9)
	// The audit records the clock's real advance, which rounding may push past the fee.
	e.FeeS = float64(g.Race.PenaltyCount-before.PenaltyCount) * m.policy.Fee()

	if g.PlacementTag != now {
		r.retagged |= placement
	}
	if g.RecoveryTag != now {
		r.retagged |= recovery
	}
	if t.Moved && c.has(late|twice) {
		r.sent = m.send(t)
	}
	return r
}

// send returns the result of t's teleport as a callback.
func (m *Model) send(t *game.Turn) callback {
	r := &t.Result
	c := callback{flags: recovery}
	if r.Event == policy.OnPlacementResult {
		c = callback{flags: placement, pawn: Pawn(r.Pawn.ID)}
	}
	c.set(current, r.Tag == t.Game.Tag(r.Event))
	c.set(verified, r.Verified)
	c.set(staged, r.HasStaged)
	switch {
	case r.HasStaged && t.EverReset: // one of the two may have lost all that the representative had
		c.time, c.fees = gaps(behind, ahead), gaps(m.minFeeGap, maxFeeGap)
	case r.HasStaged:
		c.time, c.fees = m.gapsOf(r, t)
	}
	return c
}

// gapsOf returns those of the copy that r carries, at the end of t.
func (m *Model) gapsOf(r *game.Result, t *game.Turn) (time, fees gapSet) {
	staged, live := &r.Staged, &t.Game.Race
	sign, count := compareTimes(staged, live), m.feeGap(staged.PenaltyCount-live.PenaltyCount)
	if time = gaps(sign, sign); t.Lacks(r) {
		time = time.penalised()
	}
	return time, gaps(count, count)
}

// receive returns the concrete result that d stands for.
func (m *Model) receive(d delivery, g *game.Game) game.Result {
	c := callback{flags: d.flags, pawn: d.pawn}
	r := game.Result{Event: c.event(), Tag: past, Verified: c.is(verified), Pawn: c.pawn.concrete(), HasStaged: c.is(staged)}
	if c.is(current) {
		r.Tag = now
	}
	if r.HasStaged {
		fees := float64(float64(d.fees) * m.policy.Fee())
		r.Staged = g.Race
		r.Staged.Elapsed += fees + float64(float64(d.time)*frameS)
		r.Staged.PenaltyTotal += fees
		r.Staged.PenaltyCount += int32(d.fees)
		r.Staged.Recoveries += int32(d.fees)
		r.Staged.Running = true
	}
	return r
}
