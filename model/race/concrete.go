package race

import (
	"cmp"
	"math"

	"github.com/latebrake-tools/modelcheck/internal/game"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

// This file is the abstraction. Before a handler runs, a situation becomes a concrete
// game with stand-in values for the clock and the counters; afterwards only
// their changes are kept.

// Every tag, epoch and revision is now when a step begins. One from an earlier
// step that is no longer current is past.
const (
	past uint64 = iota
	now
)

// frameS is the length of a frame. It is a power of two, so that the clock's
// sums are exact.
const frameS = 0.25

// slack is far above the clock's rounding and far below a frame.
const slack = 1e-9

// races holds the stand-ins for the race so far.
type races struct{ ordinary, counterFull, rounding rules.Race }

// standIns finds a race that takes the fee, twice if possible so that a double
// charge shows, and one whose clock cannot take it exactly.
func standIns(fee float64) races {
	at := func(elapsed float64) rules.Race {
		r := rules.NewRace(4, 3)
		r.Elapsed, r.PenaltyTotal, r.PenaltyCount, r.Recoveries = elapsed, 1, 1, 1
		return r
	}
	taken := func(r rules.Race) (n int) {
		for n < 2 && r.Charge(fee) {
			n++
		}
		return n
	}
	found := races{ordinary: at(16), rounding: at(1 << 62)}
	for elapsed := 4.0; elapsed <= 1<<16; elapsed *= 2 {
		if taken(at(elapsed)) > taken(found.ordinary) {
			found.ordinary = at(elapsed)
		}
	}
	for tenths := 20; tenths < 50_000; tenths++ {
		if r := at(float64(tenths) / 10); taken(r) == 0 {
			found.rounding = r
			break
		}
	}
	found.counterFull = found.ordinary
	found.counterFull.Recoveries = math.MaxInt32
	return found
}

func (r *races) of(c *choice) *rules.Race {
	switch {
	case c.has(counterFull):
		return &r.counterFull
	case c.has(rounding):
		return &r.rounding
	}
	return &r.ordinary
}

func drivingTime(r *rules.Race) float64 { return r.Elapsed - r.PenaltyTotal }

// compareTimes returns -1, 0 or 1 as a's driving time is less than, level with or more than b's.
func compareTimes(a, b *rules.Race) int8 {
	if d := drivingTime(a) - drivingTime(b); math.Abs(d) > slack {
		return int8(cmp.Compare(d, 0))
	}
	return 0
}

func clamp(n int32, most int32) int8 { return int8(max(-most, min(n, most))) }

// fill sets the parts of g that the game's view depends on.
func (s *situation) fill(g *game.Game) {
	g.Guard, g.Latches, g.MenuOpen, g.Handle = s.Guard, s.Latches, s.MenuOpen, s.Handle.concrete()
	g.CircuitReady, g.WorldPaused, g.Player, g.Healthy = s.CircuitReady, s.WorldPaused, s.Possessed.concrete(), s.Healthy
	g.Race.Running = !s.Finished
}

func (s *situation) view() uint32 {
	var g game.Game
	s.fill(&g)
	return g.View()
}

// react runs the policy on what c brings about in s.
func (m *Model) react(c *choice, s *situation, n news, w game.Watcher) reaction {
	var t game.Turn
	m.begin(&t, c, s, w)
	switch {
	case n.unheard:
	case c.event.IsFrame():
		t.Frame(m.gates.decide(s.view()), frameS, c.event != Tick)
	case c.event == Deliver:
		result := m.receive(n.result, &t.Game)
		t.Deliver(&result)
	default:
		t.Answers.Move, t.Answers.Late, t.Answers.SaveFailed = m.outcomeOf(c).move(s.Healthy), c.has(late), c.event == AbortedRestart
		t.Handle(kinds[c.event].handler)
	}
	return m.end(&t, c, s)
}

// begin sets up a zero Turn for choice c in s.
func (m *Model) begin(t *game.Turn, c *choice, s *situation, w game.Watcher) {
	t.Policy, t.Watcher, t.Answers.Refusals = m.policy, w, c.refusals
	g := &t.Game
	g.Race = *m.races.of(c)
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
func (m *Model) end(t *game.Turn, c *choice, from *situation) reaction {
	r := reaction{after: *from, moved: t.Moved}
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
	m.unread.forgetBeliefs(s)
	s.Gates = m.gates.decide(s.view())

	e, before := &r.effects, m.races.of(c)
	e.Event, e.Effects, e.FeeRefused = c.event, t.Effects, c.has(counterFull|rounding)
	r.time = compareTimes(&g.Race, before)
	e.ClockRan, e.TimeLost = r.time > 0, r.time < 0 && !(c.event == Restart && t.Effects.RaceReset)
	if t.Effects.RaceReset {
		before = &rules.Race{}
	}
	e.Fees, e.Recoveries = clamp(g.Race.PenaltyCount-before.PenaltyCount, 9), clamp(g.Race.Recoveries-before.Recoveries, 9)
	e.FeeS = g.Race.PenaltyTotal - before.PenaltyTotal
	// The audit records the clock's real advance, which rounding may push past the fee.
	if over := e.FeeS - m.policy.Fee(); e.Fees == 1 && over > 0 && over < slack {
		e.FeeS = m.policy.Fee()
	}

	if g.PlacementTag != now {
		r.retagged |= placement
	}
	if g.RecoveryTag != now {
		r.retagged |= recovery
	}
	if t.Moved && c.has(late|twice) {
		r.sent = send(t)
	}
	return r
}

// drift records how the live race has moved away from the copy that c carries.
func (c *callback) drift(e *Effects, time int8) {
	switch {
	case e.RaceReset:
		c.time, c.fees = 1, 1
	case c.time == 0:
		c.time = -time
	case e.TimeLost: // the live race has been put back to some earlier copy
		c.time = 0
	}
	c.fees = clamp(int32(c.fees-e.Fees), 1)
}

// send returns the result of t's teleport as a callback.
func send(t *game.Turn) callback {
	r := &t.Result
	c := callback{flags: recovery}
	if r.Event == policy.OnPlacementResult {
		c = callback{flags: placement, pawn: Pawn(r.Pawn.ID)}
	}
	c.set(current, r.Tag == t.Game.Tag(r.Event))
	c.set(verified, r.Verified)
	c.set(staged, r.HasStaged)
	if r.HasStaged {
		c.time, c.fees = compareTimes(&r.Staged, &t.Game.Race), clamp(r.Staged.PenaltyCount-t.Game.Race.PenaltyCount, 1)
	}
	return c
}

// receive returns the concrete result that c stands for.
func (m *Model) receive(c callback, g *game.Game) game.Result {
	r := game.Result{Event: c.event(), Tag: past, Verified: c.is(verified), Pawn: c.pawn.concrete(), HasStaged: c.is(staged)}
	if c.is(current) {
		r.Tag = now
	}
	if r.HasStaged {
		fees := float64(c.fees) * m.policy.Fee()
		r.Staged = g.Race
		r.Staged.Elapsed += fees + float64(c.time)*frameS
		r.Staged.PenaltyTotal += fees
		r.Staged.PenaltyCount += int32(c.fees)
		r.Staged.Recoveries += int32(c.fees)
		r.Staged.Running = true
	}
	return r
}
