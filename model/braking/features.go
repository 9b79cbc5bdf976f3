package braking

// This file lets the model run a policy with features. It keeps the cone of the game's steps and
// gates, and runs that as the race does: events, calls, hooks and watches. A player's frame has
// the hooks and the watches, and the rival's, which is a part of the same real frame, has none.
//
// The model lacks most of the race's ground truth. Where the cone reads some, each value is an
// argument of the step: a guess. So it has every run of the race, and more. A step that meets a
// run-time error may be one of those others, and is left out: the race model finds the real ones.

import (
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/bdd"
	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/environment"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/internal/machine/narrate"
	"github.com/latebrake-tools/modelcheck/internal/values/memo"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/policy"
)

type features struct {
	*policy.Features
	guesses []guess
	// watched: the cone has a watch. hooks has those in which it has a step.
	watched bool
	hooks   []policy.Event

	responses memo.Table[responseKey, response]
	driving   memo.Table[drivingKey, []policy.Op]
}

// restricted returns the part of p that the model runs.
func restricted(p *policy.Policy) (*policy.Policy, *features) {
	if p.Features == nil {
		return p, nil
	}
	p, _ = game.Restricted(p, game.BrakingCone(p)) // it has no observers
	f := &features{Features: p.Features, guesses: guessesOf(p.Features)}
	isLive := func(list *lang.Procedure) (live bool) {
		lang.InspectSteps(func(step *lang.Statement) { live = live || f.Cone.HasStep(step) }, list)
		return live
	}
	f.watched = slices.ContainsFunc(f.Machine.Watches, isLive)
	for _, hook := range []policy.Event{policy.OnGateScored, policy.OnRaceFinished, policy.OnFrame} {
		if isLive(f.Machine.Host.Handlers[hook]) {
			f.hooks = append(f.hooks, hook)
		}
	}
	return p, f
}

// seesFrames reports whether a frame that drives the player's car can do more than that.
func (f *features) seesFrames() bool { return f != nil && (f.watched || f.hooks != nil) }

// crossings returns the ways in which such a frame can end, other than the plain one.
func (f *features) crossings() []word {
	switch {
	case !f.seesFrames():
		return nil
	case f.watched || slices.Contains(f.hooks, policy.OnGateScored):
		return []word{scores, finishes}
	}
	return []word{finishes}
}

// pressed gives the event that each key of a press step is.
var pressed = map[policy.Event]Event{policy.OnRestart: Restart, policy.OnRecover: Recover, policy.OnPauseKey: PauseKey}

func (f *features) eventOf(t *packed.Trigger) Event {
	if key, presses := game.Presses(f.Own[t.Label.Name]); presses {
		return pressed[key]
	}
	return OwnEvent
}

// ownVariants is [Model.variants] for the policy's own events and late results. With a watch, the
// race's events that are nothing to the brakes are a step too.
func (m *Model) ownVariants() (all []*choice) {
	if m.features == nil {
		return nil
	}
	for _, t := range m.features.Triggers {
		for _, c := range m.variants(m.features.eventOf(t)) {
			c.own = t
			all = append(all, c)
		}
	}
	if m.features.watched {
		all = append(all, newChoice(Spawn, 0))
	}
	return all
}

// withAnswers returns c with each way to answer the policy's calls, and each guess.
func (m *Model) withAnswers(c *choice) (all []*choice) {
	f := m.features
	if f == nil || c.has(rival) {
		return []*choice{c}
	}
	var scripts []packed.Answers
	switch {
	case c.own != nil:
		scripts = f.Scripts(c.own)
	case c.handler() == environment.NoHandler:
		scripts = []packed.Answers{nil}
	default:
		scripts = environment.Scripts(f.Features, []policy.Event{c.handler()}, c.event == Finish || c.has(scores|finishes))
	}
	for _, answers := range scripts {
		for set := range 1 << len(f.guesses) {
			other := *c
			other.answers, other.guessed = answers, nil
			for i, g := range f.guesses {
				if set>>i&1 != 0 {
					other.guessed = append(other.guessed, g)
				}
			}
			all = append(all, &other)
		}
	}
	return all
}

// allows reports whether the trigger can happen in s with some ground truth or other.
func (f *features) allows(t *packed.Trigger, s *State) bool {
	var unknown uint64
	if t.Event != nil {
		unknown = packed.FactsOf(t.Event.When)[1]
	}
	for truth := unknown; ; truth = (truth - 1) & unknown {
		allowed := false
		if survives(func() { allowed = f.Allows(t, s.Own, policy.Facts{uint64(s.view()), truth}) }); allowed || truth == 0 {
			return allowed
		}
	}
}

// survives reports whether run ends without a run-time error of the policy's.
func survives(run func()) (ok bool) {
	defer func() {
		cause := recover()
		if _, isFault := cause.(*packed.Fault); cause != nil && !isFault {
			panic(cause)
		}
	}()
	run()
	return true
}

// A responseKey is all that the game's response depends on.
type responseKey struct {
	choice *choice
	view   game.View
	own    packed.Memory
	// The view leaves these out.
	hasHandle, inMenu bool
}

// A response is what the game and the policy do in a step, apart from driving a car.
type response struct {
	after    State // but for its brakes, its truth and its effects
	effects  game.Effects
	binding  policy.Op
	event    Event // that the step turns out to be
	possible bool  // it meets no run-time error
	surplus  bool  // the choice has an answer that no call asked for
}

// respond works a response out once, unless visit is to be told of its steps.
func (m *Model) respond(c *choice, s *State, visit func(packed.Visit)) *response {
	key := responseKey{c, s.view(), s.Own, s.hasHandle, s.Truth.InMenu}
	hash := memo.Mix(memo.Mix(uint64(c.index), uint64(key.view)), uint64(key.own))
	if known := m.features.responses.Find(hash, &key); known != nil && visit == nil {
		return known
	}
	var r response
	r.possible = survives(func() { r = m.runFeatures(c, *s, visit) })
	if c.index == 0 {
		return &r
	}
	return m.features.responses.Add(hash, key, r)
}

// runFeatures takes a copy of a state through a step.
func (m *Model) runFeatures(c *choice, s State, visit func(packed.Visit)) response {
	f, from, gates := m.features, s.Own, s.Gates
	before := s.Facts()
	before.Add(policy.InMenu, s.Truth.InMenu)
	facts := policy.Facts{}.WithBefore(before)
	for _, g := range c.guessed {
		facts.Add(g.fact, g.did == "")
	}
	isFrame := c.own == nil && c.handler() == policy.OnDriveDenied
	scored := isFrame && (c.event == Finish || c.has(scores|finishes)) && s.Pawn != NoPawn && !s.Finished && m.mayScore(&s)
	finishing, clockRan := scored && !c.has(scores), isFrame && gates.Open(policy.ClockGate) && !s.Finished
	if c.own == nil && !isFrame {
		m.applyEnvironment(c, &s)
	}
	s.Finished = s.Finished || finishing

	var t game.Turn
	m.begin(&t, c, &s, nil)
	t.Own = f.Begin(from, policy.Facts{0, facts.Before()[1]}, c.answers, visit)
	for _, g := range c.guessed {
		t.Own.Did(g.did)
	}
	r := response{event: c.event}
	switch {
	case c.own != nil:
		if t.Fire(c.own); !t.Press.Made {
			r.event = OwnEvent
		} else {
			m.applyEnvironment(c, &s)
		}
	case isFrame:
		t.Effects.MotorDrove, t.Effects.RivalDrove, t.Effects.Scored = gates.Open(policy.MotorGate), gates.Open(policy.RivalGate), scored
		t.EndFrame(finishing)
	case c.event == Deliver:
		t.Deliver(new(c.result(&t.Game)))
	case c.handler() != environment.NoHandler:
		t.Handle(c.handler())
	}
	s.keep(&t.Game)

	e := &t.Effects
	facts[0] = uint64(s.view())
	for fact, holds := range map[policy.Fact]bool{
		policy.InMenu: s.Truth.InMenu, policy.RestartPressed: r.event == Restart, policy.RecoverPressed: r.event == Recover, policy.Ticked: isFrame,
		policy.ClockRan: clockRan && !e.RaceReset, policy.MotorDrove: e.MotorDrove, policy.RivalDrove: e.RivalDrove, policy.Scored: e.Scored,
		policy.Neutralised: e.Neutralised, policy.Teleported: e.Teleported, policy.RaceReset: e.RaceReset, policy.RivalMoved: e.RivalMoved,
		policy.AskedPause: e.AskedPause, policy.AskedUnpause: e.AskedUnpause,
	} {
		facts.Add(fact, holds)
	}
	for i := range facts {
		facts[i] &= f.SettleReads[i]
	}
	draft := t.Own.End()
	if visit != nil {
		f.Watch(from, draft, facts, visit)
	}
	s.Own, _ = f.Settle(from, draft, facts)
	s.Gates = game.DecideWith(m.policy, s.view(), s.Own)
	r.after, r.effects, r.binding, r.surplus = s, *e, t.Binding, t.Own.Surplus()
	return r
}

// responds reports whether c is anything to the policy in s, beyond car_driven.
func (m *Model) responds(c *choice, s *State) bool {
	return !c.has(rival) && (c.event != Frame && c.event != Drive || !s.drives(Player) || m.features.seesFrames())
}

// applyFeatures is [Model.apply] for a policy with features.
func (m *Model) applyFeatures(c *choice, s *State, visit func(packed.Visit)) {
	isFrame := c.event == Frame || c.event == Drive
	s.Effects.Event, s.Effects.Driver, s.Effects.Drove = c.event, c.driver(), isFrame && s.drives(c.driver())
	if s.Effects.Drove {
		m.drive(c, s, nil, visit)
	}
	r := &response{after: *s, event: c.event}
	if m.responds(c, s) {
		r = m.respond(c, s, visit)
		s.Effects.HookCleared = s.Effects.Got.Estimate == Live && m.clearsDuring(c, r)
	}
	if s.Effects.Event = r.event; !s.Effects.Drove && r.event != OwnEvent {
		m.applyEnvironment(c, s)
	}
	cars, truth, effects := s.Cars, s.Truth, s.Effects
	*s = r.after
	s.Cars, s.Truth, s.Effects = cars, truth, effects
	s.Effects.binding = r.binding
	if driven := s.Effects; !driven.Drove {
		m.applyEffects(&r.effects, s)
	} else if r.effects.Wiring != 0 || r.effects.RivalMoved { // the frame's own heat is what is judged
		m.applyEffects(&r.effects, s)
		driven.HookReset = s.Effects.HeatAfter != s.Effects.HeatBefore
		s.Effects = driven
	}
	m.updateGates(s)
}

// clearsDuring reports whether a hook clears the estimate in a run of frames, of which r is the
// first. The step itself runs the hooks only once.
func (m *Model) clearsDuring(c *choice, r *response) bool {
	for range int(c.numbers[frames]) - 1 {
		s := r.after
		if !s.drives(Player) {
			break
		}
		if r = m.respond(c, &s, nil); !r.possible {
			break
		}
		s.Cars[Player].Estimate = Live
		if m.applyBrakeSteps(r.effects.Wiring, &s); s.Cars[Player].Estimate != Live {
			return true
		}
	}
	return false
}

type drivingKey struct {
	view game.View
	own  packed.Memory
}

// drivingSteps returns those that car_driven carries out in s.
func (m *Model) drivingSteps(s *State, visit func(packed.Visit)) []policy.Op {
	key := drivingKey{s.view(), s.Own}
	hash := memo.Mix(memo.Mix(0, uint64(key.view)), uint64(key.own))
	if known := m.features.driving.Find(hash, &key); known != nil && visit == nil {
		return *known
	}
	var ops []policy.Op
	at := m.features.Begin(s.Own, bdd.Vars{}, nil, visit).Handle(int(policy.OnCarDriven))
	for step := at.Next(s.Facts()); step != nil; step = at.Next(s.Facts()) {
		ops = append(ops, policy.Op(step.Op))
	}
	return *m.features.driving.Add(hash, key, ops)
}

func isCrossing(arg model.Argument) bool {
	return slices.Contains([]string{"scores", "finishes"}, strings.TrimSpace(arg.Text))
}

// parse gives c what a written action has of the policy's own, and returns the other arguments.
func (f *features) parse(c *choice, written model.Event) []model.Argument {
	if t, rest := environment.TriggerNamed(f.Features, written); t != nil {
		c.event, c.own, written.Args = f.eventOf(t), t, rest
	} else if strings.TrimSpace(written.Name) == kinds[Spawn].name {
		c.event = Spawn
	}
	c.answers, written.Args = f.ParseAnswers(written.Args)
	return slices.DeleteFunc(written.Args, func(arg model.Argument) bool {
		i := slices.IndexFunc(f.guesses, func(g guess) bool { return g.name == strings.TrimSpace(arg.Text) })
		if i >= 0 {
			c.guessed = append(c.guessed, f.guesses[i])
		}
		return i >= 0
	})
}

// guarded returns when, less the steps that meet a run-time error or, in a search, repeat another.
func (m *Model) guarded(c *choice, when func(*State) bool, inSearch bool) func(*State) bool {
	if m.features == nil {
		return when
	}
	skipsSurplus := inSearch && !m.options.EveryAction && m.options.Beside == nil
	return func(s *State) bool {
		if !when(s) || c.own != nil && !m.features.allows(c.own, s) {
			return false
		}
		if !m.responds(c, s) {
			return !skipsSurplus || c.answers == nil && c.guessed == nil && c.Faults == environment.Faults{}
		}
		r := m.respond(c, s, nil)
		return r.possible && !(skipsSurplus && r.surplus)
	}
}

// addOwnFields adds the variables and the gates that the model keeps.
func (m *Model) addOwnFields(l *fieldList) {
	f := m.features
	for _, field := range narrate.Fields(f.Program) {
		if call, isPending := strings.CutPrefix(field.Name, narrate.Pending); isPending && !f.Cone.HasHappening(call) {
			continue
		}
		if e, err := f.Machine.Query(field.Name); err == nil && (field.Effect || !f.Cone.Knows(e) || !isOfView(packed.FactsOf(e))) {
			continue
		}
		if l.has(field.Name) {
			field.Name = "own " + field.Name
		}
		l.Quiet = field.Gate != nil
		l.Add(field.Name, field.Meaning, field.Choices, func(s *State) model.Value {
			_, words := f.StatesOf(0, s.Own, 0, s.Facts())
			return field.Get(words)
		})
	}
}

func isOfView(facts policy.Facts) bool {
	return facts == policy.Facts{facts[0] & (1<<policy.CareerSaved - 1)}
}
