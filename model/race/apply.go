package race

import (
	"github.com/latebrake-tools/modelcheck/model/game"
)

// frameS is the length of a frame. It is a power of two, so that the clock's
// sums are exact.
const frameS = 0.25

// apply makes choice c in s: the environment acts, the policy's handler runs,
// and the environment records what truly came of it.
func (m *Model) apply(c *choice, s *State, w game.Watcher) {
	s.Effects.Event = c.event
	switch c.event {
	case Tick, Cross, Finish:
		m.frame(c, s, w)
	case Restart, AbortedRestart:
		m.restart(c, s, w)
	case Recover:
		m.teleport(c, s, w)
	case Deliver:
		m.deliver(c, s, w)
	case PauseKey:
		m.pauseKey(c, s, w)
	case OpenMenu, CloseMenu, LoseFocus:
		s.interrupt()
		switch c.event {
		case OpenMenu:
			s.Truth.InMenu = true
		case CloseMenu:
			s.release()
		default:
			s.Focused, s.Truth.Held, s.Truth.FocusHold = false, true, true
		}
		m.handle(c, s, w)
	case GainFocus:
		s.Focused = true
		m.handle(c, s, w)
	case RecoverRival:
		m.handle(c, s, w)
	case Spawn, Possess, Unpossess, Destroy:
		possessed := s.Possessed
		if s.changePawns(c); s.Possessed != possessed {
			m.handle(c, s, w)
		}
	case BreakPhysics, MendPhysics:
		s.Healthy = c.event == MendPhysics
	case EnginePause:
		s.WorldPaused, s.Truth.UnheardPause = true, s.Truth.Sampled != 0
	case EngineUnpause:
		s.WorldPaused = false
	}
	m.forget(s)
	s.Gates = m.gates.decide(s.view())
}

// handle runs the handler of an event that makes no teleport.
func (m *Model) handle(c *choice, s *State, w game.Watcher) {
	var t game.Turn
	m.begin(&t, c, s, w)
	t.Handle(kinds[c.event].handler)
	m.end(&t, c, s)
}

func (m *Model) frame(c *choice, s *State, w game.Watcher) {
	truth := &s.Truth
	racing := s.MustRace()
	var t game.Turn
	m.begin(&t, c, s, w)
	t.Frame(s.Gates, frameS, c.event != Tick)
	m.end(&t, c, s)

	truth.Finished = truth.Finished || c.event == Finish && t.Effects.Scored
	switch {
	case t.Effects.Sampled && s.Healthy:
		truth.Sampled, truth.UnheardPause = s.Possessed, false
	case s.Interrupted():
		s.interrupt()
	}
	truth.Followed = 0
	if racing && !truth.Finished {
		truth.Followed = s.Possessed
	}
}

func (m *Model) restart(c *choice, s *State, w game.Watcher) {
	if c.event == AbortedRestart {
		m.teleport(c, s, w)
		return
	}
	for i := range s.pending() {
		s.inFlight[i].flags &^= awaited
	}
	m.teleport(c, s, w)
	s.interrupt()
	s.release()
	s.Truth.Restarted, s.Truth.Finished, s.Truth.Landed = true, false, 0
	if s.Effects.CarLanded {
		s.Truth.Landed = s.Possessed
	}
}

// teleport runs the handler of an event that may move the player's car.
func (m *Model) teleport(c *choice, s *State, w game.Watcher) {
	o := c.outcome
	if o == nil {
		o = &m.outcomes[0]
	}
	var t game.Turn
	m.begin(&t, c, s, w)
	t.Answers.Move, t.Answers.Late, t.Answers.SaveFailed = o.move(s.Healthy), c.has(late), c.event == AbortedRestart
	t.Handle(kinds[c.event].handler)
	m.end(&t, c, s)

	e := &s.Effects
	e.BadTarget = o.truth == notAsked && t.Moved
	e.CarMoved = e.Teleported && o.truth != stays
	e.CarLanded = e.Teleported && o.truth == lands && s.Healthy
	e.Recovered = c.event == Recover && e.CarLanded
	e.FeeDue = e.Recovered && !c.has(late)
	// Teleporting one pawn leaves another's drive unbroken.
	if e.Teleported && s.Truth.Sampled == s.Possessed {
		s.interrupt()
	} else if t.Moved {
		s.Truth.Followed = 0 // the game may treat the attempt as an interruption
	}
	if t.Moved && c.has(late|twice) {
		s.post(m.send(&t, c.has(late), e.Recovered))
	}
}

func (m *Model) deliver(c *choice, s *State, w game.Watcher) {
	i := c.slot(s)
	result := s.inFlight[i]
	if s.inFlight[i].flags &^= awaited; !c.has(again) {
		copy(s.inFlight[i:], s.inFlight[i+1:])
		s.inFlight[len(s.inFlight)-1] = callback{}
	}
	var t game.Turn
	m.begin(&t, c, s, w)
	concrete := m.receive(result, &t.Game)
	t.Deliver(&concrete)
	m.end(&t, c, s)

	e := &s.Effects
	e.Stale, e.Recovered, e.FeeDue = !result.is(awaited), result.is(landed), result.is(landed|awaited)
}

// pauseKey decides from ground truth what the player means by the press.
func (m *Model) pauseKey(c *choice, s *State, w game.Watcher) {
	truth := &s.Truth
	s.interrupt()
	if truth.InMenu {
		s.release()
	} else {
		truth.Held = !truth.Held && !truth.FocusHold && !s.WorldPaused
	}
	m.handle(c, s, w)
	// Only the engine's refusal lets a focus hold outlast the press.
	truth.FocusHold = truth.FocusHold && s.WorldPaused
}

// interrupt breaks the drive that the checkpoint is following.
func (s *State) interrupt() { s.Truth.Sampled, s.Truth.Followed, s.Truth.UnheardPause = 0, 0, false }

// release ends the menu and every hold.
func (s *State) release() { s.Truth.InMenu, s.Truth.Held, s.Truth.FocusHold = false, false, false }

func (s *State) changePawns(c *choice) {
	switch p := c.pawn; c.event {
	case Spawn:
		s.alive |= 1 << p
		if !c.has(sameAddress) {
			s.rename(p|dead, dead)
		}
	case Possess:
		s.Possessed, s.Healthy = p, !c.has(broken)
	case Unpossess:
		s.Possessed, s.Healthy = 0, false
	case Destroy:
		s.alive &^= 1 << p
		s.rename(p, p|dead)
		if s.Possessed == p {
			s.Possessed, s.Healthy = 0, false
		}
		if s.Truth.Sampled == p {
			s.Truth.Sampled, s.Truth.UnheardPause = 0, false
		}
		if s.Truth.Followed == p {
			s.Truth.Followed = 0
		}
	}
}

// rename changes what names a pawn that has died, or whose address has gone.
func (s *State) rename(from, to Pawn) {
	swap := func(p *Pawn, to Pawn) {
		if *p == from {
			*p = to
		}
	}
	swap(&s.Truth.Landed, to)
	if s.sample.pawn == from { // a sample's pawn is never compared by address
		s.sample = sample{pawn: dead, oldEpoch: s.sample.oldEpoch}
	}
	if to == dead { // to the game, this is the same as none
		to = 0
	}
	swap(&s.Handle, to)
	for i := range s.pending() {
		swap(&s.inFlight[i].pawn, to)
	}
}
