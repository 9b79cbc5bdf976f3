package race

import (
	"github.com/latebrake-tools/modelcheck/internal/latebrake/environment"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
)

// A move is an action while it is being taken.
type move struct {
	*action
	truth    uint64    // see [input]
	response *response // once the game has run
}

// apply takes the step of a in s.
func (m *Model) apply(a *action, s *State) {
	if m.abstract {
		m.takeAbstractly(a, s)
	} else if m.take(a, s); m.options.Anonymous && a.event.changesPawns() {
		s.sortPlaces(m.pawns)
	}
}

// take is apply, with each pawn left in its place. It returns what the game did.
func (m *Model) take(a *action, s *State) *response {
	f := m.features
	if f == nil {
		taken := move{action: a}
		m.play(&taken, s)
		return taken.response
	}
	taken, from, before := move{action: a, truth: f.world(s)[1]}, s.Own, f.before(s)
	m.play(&taken, s)
	m.settle(&taken, s, from, before)
	return taken.response
}

// play is all of a step but the policy's watches: the environment acts, the game responds,
// and the environment records what truly came of it.
func (m *Model) play(a *move, s *State) {
	event, wasPaused := a.event, s.WorldPaused
	if a.own != nil && event != OwnEvent { // only the policy knows whether it presses the key
		unwatched := action{choice: a.choice, index: a.index, column: a.column}
		r := m.cachedResponse(&unwatched, &s.gameState, input{truth: a.truth})
		event, wasPaused = r.effects.Event, r.wasPaused
	}
	switch event {
	case OwnEvent:
		m.runGame(a, s, input{})
	case Tick, Cross, Finish:
		m.frame(a, s)
	case Restart:
		m.restart(a, s)
	case Recover, AbortedRestart:
		m.teleport(a, s)
	case Deliver:
		m.deliver(a, s)
	case PauseKey:
		m.pauseKey(a, s, wasPaused)
	case Spawn, Possess, Unpossess, Destroy:
		possessed := s.Possessed
		s.changePawns(&a.choice)
		m.runGame(a, s, input{noHandler: s.Possessed == possessed})
	default:
		s.change(a.event)
		m.runGame(a, s, input{noHandler: kinds[a.event].handler == environment.NoHandler})
	}
	if s.inFlight[0].flags != 0 {
		m.deadVars.clearResults(s)
	}
	if !m.deadVars.addresses {
		s.renumberSpares()
	}
}

// change is the environment's side of an event that has no arguments.
func (s *State) change(e Event) {
	switch e {
	case OpenMenu:
		s.interrupt()
		s.Truth.InMenu = true
	case CloseMenu:
		s.interrupt()
		s.release()
	case LoseFocus:
		s.interrupt()
		s.Focused, s.Truth.Held, s.Truth.FocusHold = false, true, true
	case GainFocus:
		s.Focused = true
	case BreakPhysics, MendPhysics:
		s.Healthy = e == MendPhysics
	case EnginePause:
		s.WorldPaused, s.Truth.UnheardPause = true, s.Truth.Sampled != 0
	case EngineUnpause:
		s.WorldPaused = false
	}
}

// runGame lets the game respond, and takes what it did into s.
func (m *Model) runGame(a *move, s *State, in input) *response {
	in.truth = a.truth
	r := m.cachedResponse(a.action, &s.gameState, in)
	a.response, s.gameState, s.Effects = r, r.after, r.effects
	for i := 0; i < len(s.inFlight) && s.inFlight[i].flags != 0; i++ {
		c := &s.inFlight[i]
		if c.flags&r.retagged != 0 {
			c.flags &^= current
		}
		if c.is(hasRoom) && r.effects.Charged() {
			c.flags &^= hasRoom
		}
		if c.time != 0 {
			m.updateGaps(c, r)
		}
	}
	if s.untracked != 0 && r.retagged != 0 {
		m.clearUntracked(s, r.retagged, current)
	}
	return r
}

func (m *Model) frame(a *move, s *State) {
	truth, e := &s.Truth, &s.Effects
	racing := s.MustRace() && !s.RecoveryPending()
	m.runGame(a, s, input{})

	truth.Finished = truth.Finished || a.event == Finish && e.Scored
	switch {
	case e.Sampled && s.Healthy:
		truth.Sampled, truth.UnheardPause = s.Possessed, false
	case s.Interrupted():
		s.interrupt()
	}
	truth.Followed = 0
	if racing && !truth.Finished {
		truth.Followed = s.Possessed
	}
}

func (m *Model) restart(a *move, s *State) {
	for i := range s.inFlight {
		s.inFlight[i].flags &^= awaited | hasRoom
	}
	if m.abstract {
		m.outdateResults(s)
	}
	m.teleport(a, s)
	s.interrupt()
	s.release()
	s.Truth.Restarted, s.Truth.Finished, s.Truth.Landed = true, false, 0
	if s.Effects.CarLanded {
		s.Truth.Landed = s.Possessed
	}
}

// teleport takes an event that may move the player's car.
func (m *Model) teleport(a *move, s *State) {
	fate := m.outcomeOf(&a.choice).truth
	r, e := m.runGame(a, s, input{}), &s.Effects
	e.BadTarget = fate == notAsked && r.moved
	e.CarMoved = e.Teleported && fate != stays
	e.CarLanded = e.Teleported && fate == lands && s.Healthy
	e.Recovered = a.event == Recover && e.CarLanded
	e.FeeDue = e.Recovered && !a.has(late)
	// Teleporting one pawn leaves another's drive unbroken.
	if e.Teleported && s.Truth.Sampled == s.Possessed {
		s.interrupt()
	} else if r.moved {
		s.Truth.Followed = 0 // the game may treat the attempt as an interruption
	}
	if result := r.sent; result.flags != 0 {
		result.set(awaited, a.has(late) && a.event != AbortedRestart)
		result.set(hasRoom, result.is(recovery|awaited) && a.Obstacles[0] != game.CounterFull && !e.Charged())
		result.set(landed, e.Recovered)
		if m.abstract {
			m.sendAbstractly(s, result, a.event == AbortedRestart)
		} else {
			s.putInFlight(result)
		}
	}
}

func (m *Model) deliver(a *move, s *State) {
	i := a.slot(s)
	if a.kind != 0 {
		i = m.track(&a.choice, s)
	}
	result := s.inFlight[i]
	told := delivery{flags: result.flags &^ (awaited | landed | hasRoom), pawn: result.pawn}
	if a.guesses {
		told.pawn = a.about
	}
	told.time, told.fees = a.chosenGaps(result)
	kept := &s.inFlight[i]
	kept.flags &^= awaited | hasRoom
	r := m.runGame(a, s, input{result: told})
	if r.restored {
		m.commitCopy(s, i, r, told.fees == m.minFeeGap || told.fees >= result.flags.feeCeiling())
	}
	if !a.has(again) {
		s.takeOutOfFlight(i)
	} else if a.kind != 0 {
		m.untrack(s, s.takeOutOfFlight(i))
	}

	e := &s.Effects
	e.Stale, e.Recovered, e.FeeDue = !result.is(awaited), result.is(landed), result.is(landed|awaited)
}

// pauseKey decides from ground truth what the player means by the press.
func (m *Model) pauseKey(a *move, s *State, wasPaused bool) {
	truth := &s.Truth
	s.interrupt()
	if truth.InMenu {
		s.release()
	} else {
		truth.Held = !truth.Held && !truth.FocusHold && !wasPaused
	}
	m.runGame(a, s, input{})
	// Only the engine's refusal lets a focus hold outlast the press.
	truth.FocusHold = truth.FocusHold && s.WorldPaused
}

// interrupt breaks the drive that the checkpoint is following.
func (s *State) interrupt() { s.Truth.Sampled, s.Truth.Followed, s.Truth.UnheardPause = 0, 0, false }

// release ends the menu and every hold.
func (s *State) release() { s.Truth.InMenu, s.Truth.Held, s.Truth.FocusHold = false, false, false }
