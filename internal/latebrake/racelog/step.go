package racelog

import (
	"math"
	"math/bits"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/internal/machine/runlog"
	"github.com/latebrake-tools/modelcheck/model/race"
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
	step                                 *runlog.Step // of a policy with features
}

// step returns the worlds that c can lead to from w, given all that the log says of it.
func (s *stepper) step(from world, c call) (next []world) {
	d, worlds := &c.In, []world{from}
	if from.unmetPrecondition(d) != "" {
		return nil
	}
	if s.features != nil {
		defer s.noteFault()
		if s.approximation == under {
			worlds = s.shownWorlds(from, d)
		}
	}
	for _, w := range worlds {
		s.outcomes(w, d, func(o *outcome) {
			if !s.fits(o, d) {
				return
			}
			if s.features != nil {
				o.Late = s.features.Pending(o.Late, o.step, d.own, c.Start)
			}
			s.syncClock(&o.world, d)
			o.canonicalize(s.session, c.Start)
			next = append(next, o.world)
		})
	}
	return next
}

// fits reports whether the log says nothing that contradicts o.
func (s *stepper) fits(o *outcome, d *details) bool {
	return s.differences(o, d) == 0 && (o.step == nil || o.step.Against(d.own) == nil)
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
	live := &w.Game.Race
	if stated := d.numbers[elapsedField]; d.has(elapsedField) && (stated != live.Elapsed || w.Clock == atLeast) {
		live.Elapsed, w.Clock = max(stated, live.PenaltyTotal), rounded
	}
	if s.approximation != under && !s.worldly() { // the next call finds the engine as it likes
		w.Game.WorldPaused, w.Game.Healthy = false, true
	}
}

// outcomes yields each way that a call can go from w. The engine may have paused,
// unpaused, broken physics or mended it since the last call, and no call reports that.
func (s *stepper) outcomes(from world, d *details, yield func(*outcome)) {
	w := from
	notified := w.applyEnvironment(s.session, d)
	g := w.Game
	for _, paused := range d.options(wasPausedField, g.WorldPaused, s.approximation != under || d.has(worldPausedField)) {
		for _, healthy := range d.options(wasHealthyField, g.Healthy, s.approximation != under || d.has(chassisReadyField)) {
			c := occasion{event: d.event}
			if s.features != nil {
				if c.before, c.did = from, d.event.String(); s.worldly() {
					c.before = s.engineSteps(from, paused, healthy && d.event != possess || from.Game.Healthy && d.event == possess)
					c.facts, w = c.before.facts(), c.before
					w.applyEnvironment(s.session, d)
				}
			}
			w.Game.WorldPaused, w.Game.Healthy = paused, healthy
			switch {
			case !notified:
				s.turns(&w, &c, game.Answers{}, func(*game.Turn) {}, nil, yield)
			case d.isOwn() && s.watch != nil:
				s.ownTurns(w, d, s.features.Candidates(d.own), c, yield)
			case d.isOwn():
				s.ownTurns(w, d, s.features.Session.Triggers(d.own), c, yield)
			case d.event == tick:
				s.frames(w, d, c, yield)
			case d.event.isResult():
				s.deliveries(w, d, c, yield)
			case d.event.isMove():
				s.moves(w, d, c, yield)
			default:
				s.turns(&w, &c, game.Answers{}, func(t *game.Turn) { t.Handle(events[d.event].handler) }, nil, yield)
			}
		}
	}
}

// A turn is an event that is to be run. finish, which may be nil, completes an outcome.
type turn struct {
	*occasion
	from   *world
	run    func(*game.Turn)
	finish func(*game.Turn, *outcome)
	yield  func(*outcome)
}

// turns runs one event under each answer to the policy's own calls, each set of pause calls
// that the engine can refuse, and both ways if the log leaves open whether the clock can take a fee.
func (s *stepper) turns(w *world, c *occasion, a game.Answers, run func(*game.Turn), finish func(*game.Turn, *outcome), yield func(*outcome)) {
	roundings, scripts := []game.Rounding{game.RoundsUp, game.RoundsDown}, []packed.Answers{nil}
	if s.features != nil {
		scripts = s.features.scriptsOf(c)
	}
	switch outline := s.outline(c); {
	case outline == nil || !c.event.isMove() && !outline.Reaches(policy.StageFee, policy.ChargeFee, policy.MoveToGrid, policy.MoveToLanding):
		roundings = []game.Rounding{game.RoundsByClock}
	case w.Clock == exact && (s.features == nil || !outline.Reaches(policy.AddPenalty)):
		roundings = []game.Rounding{game.RoundsByClock}
	}
	for _, script := range scripts {
		for _, a.Rounding = range roundings {
			s.refusals(&turn{c, w, run, finish, yield}, a, script, 0)
		}
	}
}

// outline returns a handler that can do all that a step can, or nil if it runs none.
func (s *stepper) outline(c *occasion) *policy.Handler {
	switch {
	case c.trigger != nil:
		return s.features.Own[c.trigger.Label.Name]
	case c.event == spawn || c.event == ownEvent:
		return nil
	}
	return game.Outline(s.policy, events[c.event].handler)
}

// refusals runs an event with a, then again with each later pause call refused too.
func (s *stepper) refusals(e *turn, a game.Answers, script packed.Answers, from int) {
	t := game.Turn{Policy: s.policy, Game: e.from.Game, Answers: a}
	o := outcome{world: *e.from}
	if s.watch != nil {
		t.Watcher = s.watch()
	}
	if s.features != nil {
		o.step = s.beginOwn(&t, e.occasion, script)
	}
	e.run(&t)
	o.Game, o.view, o.effects = t.Game, t.Game.View(), t.Effects
	before := e.from.Game.Race
	if t.Effects.RaceReset {
		before, o.Clock = rules.Race{}, exact
	}
	o.feeCharged = o.Game.Race.PenaltyCount != before.PenaltyCount
	if e.finish != nil {
		e.finish(&t, &o)
	}
	switch {
	case s.features == nil:
		e.yield(&o)
	case !t.Own.Surplus():
		s.settle(&t, &o, e.occasion)
		e.yield(&o)
	}
	for call := from; call < t.PauseCalls(); call++ {
		more := a
		more.Refusals |= 1 << call
		s.refusals(e, more, script, call+1)
	}
}

func (s *stepper) frames(w world, d *details, c occasion, yield func(*outcome)) {
	gates := game.DecideWith(s.policy, w.Game.View(), w.Own)
	dt, timed := d.numbers[dtField], d.has(dtField)
	ran := gates.Open(policy.ClockGate) && w.Game.Race.Running && (!timed || dt > 0 && !math.IsInf(dt, 0))
	if !timed || s.approximation == over && !d.has(elapsedField) {
		dt = 0
		if ran {
			w.Clock = atLeast
		}
	}
	for _, crossed := range s.crossings(d) {
		if c.did = [...]string{"tick", "cross", "finish"}[crossed]; !w.Game.Player.Exists() { // nothing can cross
			c.did = "tick"
		}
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
			s.turns(&w, &c, game.Answers{}, func(t *game.Turn) { t.Frame(gates, dt, crossed != noCrossing) }, func(_ *game.Turn, o *outcome) { o.clockRan = ran }, yield)
		}
	}
}

func (s *stepper) crossings(d *details) []crossing {
	all := []crossing{noCrossing, checkpointCrossing, finishCrossing}
	switch {
	case d.has(crossingField):
		return all[d.crossing : d.crossing+1]
	case d.is(finishedField) || s.approximation != under && (!d.has(finishedField) || s.heedsCrossings()):
		return all
	case d.is(scoredField): // otherwise a checkpoint changes nothing that is kept
		return all[:finishCrossing]
	}
	return all[:checkpointCrossing]
}

// teleports returns each way that a teleport can go in w.
func (s *stepper) teleports(w *world) []race.Ending {
	switch {
	case s.grounded() && w.Game.Healthy:
		return s.features.endings[1]
	case s.grounded():
		return s.features.endings[0]
	case s.policy.Verifier().Skip&rules.CheckPhysics != 0:
		return seenEndings
	case !w.Game.Healthy:
		return seenEndings[1:4]
	}
	return seenEndings[:4]
}

// seenEndings are those that the game can tell apart. The last takes a verifier that ignores physics.
var seenEndings = []race.Ending{
	{Move: game.Move{Verified: true}}, {}, {Move: game.Move{BadTarget: true}}, {Move: game.Move{LosesPhysics: true}},
	{Move: game.Move{Verified: true, LosesPhysics: true}},
}

func (s *stepper) moves(w world, d *details, c occasion, yield func(*outcome)) {
	assumed, _ := s.mayBeLate(d.event)
	_, unnamed := s.unnamed[d.event]
	mayBeLate := assumed || unnamed || d.matched || s.showsLate(d)
	run := func(t *game.Turn) { t.Handle(events[d.event].handler) }
	if c.trigger != nil {
		run = func(t *game.Turn) { t.Fire(c.trigger) }
	}
	for _, c.failed = range d.options(saveFailedField, false, d.event == restart && w.Game.Race.Finished()) {
		w := w
		if d.event == restart && !c.failed && c.trigger == nil {
			w.InMenu = false
		}
		for _, c.late = range d.options(lateField, false, mayBeLate) {
			for _, c.ending = range s.teleports(&w) {
				s.turns(&w, &c, game.Answers{SaveFailed: c.failed, Move: c.ending.Move, Late: c.late}, run, func(t *game.Turn, o *outcome) {
					if t.Moved {
						o.verified, o.late = t.Result.Verified, c.late
						s.send(o, t, w.Clock, d)
					}
				}, yield)
			}
		}
	}
}

// send puts a move's result in flight. One that came inside the call may come again.
func (s *stepper) send(o *outcome, t *game.Turn, clock precision, d *details) {
	r := t.Result
	if t.Penalised {
		clock = atLeast
	}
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

func (s *stepper) deliveries(w world, d *details, c occasion, yield func(*outcome)) {
	for i, f := range w.Pending {
		if !f.answers(d) {
			continue
		}
		c.did, c.result = "deliver", i
		s.turns(&w, &c, game.Answers{}, func(t *game.Turn) { t.Deliver(&f.Result) }, func(_ *game.Turn, o *outcome) {
			o.verified = f.Result.Verified
			if live := o.Game.Race; f.Result.HasStaged && live == f.Result.Staged {
				o.Clock = f.Clock
			} else if live != w.Game.Race {
				o.Clock = max(o.Clock, f.Clock)
			}
		}, yield)
	}
}
