package racelog

import (
	"math"
	"math/bits"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

// An approximation is a way to fill in what a log leaves out.
type approximation uint8

const (
	// under lets nothing unasked happen unless the call has a field that would
	// show it. It allows less than the model, so what it finds legal is legal.
	under approximation = iota
	// precise allows just what the race model does.
	precise
	// over also forgets the length of a frame after which the clock is not stated.
	// It allows more than the model, so what it finds illegal is illegal.
	over
)

// A stepper runs a session's calls through the policy's handlers.
type stepper struct {
	*session
	approximation approximation
	// watch, if set, gives each turn a watcher of its own.
	watch func() game.Watcher
}

// An outcome is one way for a call to go.
type outcome struct {
	world
	view                                 game.View
	effects                              game.Effects
	verified, late, clockRan, feeCharged bool
}

// step returns the worlds that c can lead to from w, given all that the log says of it.
func (s *stepper) step(w world, c call) []world {
	if w.unmetPrecondition(&c.In) != "" {
		return nil
	}
	var next []world
	s.outcomes(w, &c.In, func(o *outcome) {
		if s.differences(o, &c.In) == 0 {
			s.syncClock(&o.world, &c.In)
			o.canonicalize(s.session, c.Start)
			next = append(next, o.world)
		}
	})
	return next
}

// differences returns the fields in which the log contradicts o.
func (s *stepper) differences(o *outcome, d *details) (wrong fieldSet) {
	for rest := d.stated; rest != 0; rest &= rest - 1 {
		id := fieldID(bits.TrailingZeros64(uint64(rest)))
		f, agrees := &s.fields[id], true
		switch {
		case f.flag != nil:
			agrees = f.flag(o) == d.is(id)
		case f.number == nil:
		case f.kind != aTime:
			agrees = f.number(o) == d.numbers[id]
		case id == elapsedField && o.Clock == atLeast:
			agrees = d.numbers[id] >= f.number(o)-s.slack && !math.IsInf(d.numbers[id], 0)
		default:
			agrees = math.Abs(f.number(o)-d.numbers[id]) <= s.slack
		}
		if !agrees {
			wrong |= 1 << id
		}
	}
	return wrong
}

// syncClock takes the clock from the log, so that the rounding of its numbers does not add up.
func (s *stepper) syncClock(w *world, d *details) {
	race := &w.Game.Race
	if stated := d.numbers[elapsedField]; d.has(elapsedField) && (stated != race.Elapsed || w.Clock == atLeast) {
		race.Elapsed, w.Clock = max(stated, race.PenaltyTotal), rounded
	}
	if s.approximation != under { // the next call finds the engine as it likes
		w.Game.WorldPaused, w.Game.Healthy = false, true
	}
}

// outcomes yields each way that a call can go from w. The engine may have paused,
// unpaused, broken physics or mended it since the last call, and no call reports that.
func (s *stepper) outcomes(w world, d *details, yield func(*outcome)) {
	notified := w.applyEnvironment(s.session, d)
	g := w.Game
	for _, w.Game.WorldPaused = range d.options(wasPausedField, g.WorldPaused, s.approximation != under || d.has(worldPausedField)) {
		for _, w.Game.Healthy = range d.options(wasHealthyField, g.Healthy, s.approximation != under || d.has(chassisReadyField)) {
			switch {
			case !notified:
				yield(&outcome{world: w, view: w.Game.View()})
			case d.event == tick:
				s.frames(w, d, yield)
			case d.event.isResult():
				s.deliveries(w, d, yield)
			case d.event.isMove():
				s.moves(w, d, yield)
			default:
				s.turns(&w, d.event, game.Answers{}, func(t *game.Turn) { t.Handle(events[d.event].handler) }, func(_ *game.Turn, o *outcome) { yield(o) })
			}
		}
	}
}

// turns runs one event under each set of pause calls that the engine can refuse,
// and both ways if the log leaves open whether the clock can take a fee.
func (s *stepper) turns(w *world, e event, a game.Answers, run func(*game.Turn), yield func(*game.Turn, *outcome)) {
	if w.Clock == exact || e == tick && !s.policy.On(policy.OnDriveDenied).Reaches(policy.StageFee, policy.ChargeFee) {
		s.refusals(w, a, 0, run, yield)
		return
	}
	for _, a.Rounding = range []game.Rounding{game.RoundsUp, game.RoundsDown} {
		s.refusals(w, a, 0, run, yield)
	}
}

// refusals runs an event with a, then again with each later pause call refused too.
func (s *stepper) refusals(w *world, a game.Answers, from int, run func(*game.Turn), yield func(*game.Turn, *outcome)) {
	t := game.Turn{Policy: s.policy, Game: w.Game, Answers: a}
	if s.watch != nil {
		t.Watcher = s.watch()
	}
	run(&t)
	o := outcome{world: *w, view: t.Game.View(), effects: t.Effects}
	o.Game = t.Game
	before := w.Game.Race
	if t.Effects.RaceReset {
		before, o.Clock = rules.Race{}, exact
	}
	o.feeCharged = o.Game.Race.PenaltyCount != before.PenaltyCount
	yield(&t, &o)
	for call := from; call < t.PauseCalls(); call++ {
		more := a
		more.Refusals |= 1 << call
		s.refusals(w, more, call+1, run, yield)
	}
}

func (s *stepper) frames(w world, d *details, yield func(*outcome)) {
	gates := game.Decide(s.policy, w.Game.View())
	dt, timed := d.numbers[dtField], d.has(dtField)
	ran := gates.Open(policy.ClockGate) && w.Game.Race.Running && (!timed || dt > 0 && !math.IsInf(dt, 0))
	if !timed || s.approximation == over && !d.has(elapsedField) {
		dt = 0
		if ran {
			w.Clock = atLeast
		}
	}
	for _, crossed := range s.crossings(d) {
		w.Game.Race.NextGate = 0
		if crossed == finishCrossing {
			w.Game.Race.NextGate = w.Game.Race.GateCount - 1
		}
		// The revisions of two pawns may or may not coincide.
		revisions := []uint64{now}
		if sample := w.Game.Sample; crossed != noCrossing && sample.Taken && sample.Pawn != uint64(w.Game.Player.ID) {
			revisions = []uint64{now, past}
		}
		for _, w.Game.Revision = range revisions {
			s.turns(&w, tick, game.Answers{}, func(t *game.Turn) { t.Frame(gates, dt, crossed != noCrossing) }, func(_ *game.Turn, o *outcome) {
				o.clockRan = ran
				yield(o)
			})
		}
	}
}

func (s *stepper) crossings(d *details) []crossing {
	all := []crossing{noCrossing, checkpointCrossing, finishCrossing}
	switch {
	case d.has(crossingField):
		return all[d.crossing : d.crossing+1]
	case d.is(finishedField) || s.approximation != under && !d.has(finishedField):
		return all
	case d.is(scoredField): // otherwise a checkpoint changes nothing that is kept
		return all[:finishCrossing]
	}
	return all[:checkpointCrossing]
}

// teleports returns each way that a teleport can go in w.
func (s *stepper) teleports(w *world) []game.Move {
	all := []game.Move{{Verified: true}, {}, {BadTarget: true}, {LosesPhysics: true}}
	switch {
	case s.policy.Verifier().Skip&rules.CheckPhysics != 0:
		return append(all, game.Move{Verified: true, LosesPhysics: true})
	case !w.Game.Healthy:
		return all[1:]
	}
	return all
}

func (s *stepper) moves(w world, d *details, yield func(*outcome)) {
	assumed, _ := s.mayBeLate(d.event)
	_, unnamed := s.unnamed[d.event]
	mayBeLate := assumed || unnamed || d.matched || s.showsLate(d)
	handler := events[d.event].handler
	for _, failed := range d.options(saveFailedField, false, d.event == restart && w.Game.Race.Finished()) {
		w := w
		if d.event == restart && !failed {
			w.InMenu = false
		}
		for _, late := range d.options(lateField, false, mayBeLate) {
			for _, move := range s.teleports(&w) {
				answers := game.Answers{SaveFailed: failed, Move: move, Late: late}
				s.turns(&w, d.event, answers, func(t *game.Turn) { t.Handle(handler) }, func(t *game.Turn, o *outcome) {
					if t.Moved {
						o.verified, o.late = t.Result.Verified, late
						s.send(o, t.Result, w.Clock, d)
					}
					yield(o)
				})
			}
		}
	}
}

// send puts a move's result in flight. One that came inside the call may come again.
func (s *stepper) send(o *outcome, r game.Result, clock precision, d *details) {
	f := pendingResult{Result: r, Unnamed: d.attempt == 0}
	if d.matched {
		f.Attempt, f.Named, f.Until = d.attempt, true, d.lastResult
	}
	if s.policy.On(r.Event).Reaches(policy.CommitStaged) {
		f.Clock = clock
	} else {
		f.Result.Staged = rules.Race{}
	}
	o.Pending = append(slices.Clip(o.Pending), f)
}

func (s *stepper) deliveries(w world, d *details, yield func(*outcome)) {
	for _, f := range w.Pending {
		if !f.answers(d) {
			continue
		}
		s.turns(&w, d.event, game.Answers{}, func(t *game.Turn) { t.Deliver(&f.Result) }, func(_ *game.Turn, o *outcome) {
			o.verified = f.Result.Verified
			if race := o.Game.Race; f.Result.HasStaged && race == f.Result.Staged {
				o.Clock = f.Clock
			} else if race != w.Game.Race {
				o.Clock = max(o.Clock, f.Clock)
			}
			yield(o)
		})
	}
}
