package racelog

// This file joins a policy's own events, calls and variables to the game's log. Package runlog
// reads and compares what the records say of those. A world keeps the policy's part as the race
// model does, as one number, and only for the cone of what the session can observe.

import (
	"fmt"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/cone"
	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/environment"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/internal/machine/runlog"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
)

// ownWords returns what a log can say of the features of p. fields are the game's.
func ownWords(p *policy.Policy, fields []field) *runlog.Words {
	advice := map[string]string{}
	for _, name := range []string{"move_to_grid", "move_to_landing", "pause_world", "unpause_world", "stage_fee", "charge_fee", "settle_fee"} {
		advice[name] = `"calls" has only the policy's own calls and add_penalty; the game's have fields such as "teleported", "verified" and "asked_pause"`
	}
	for _, f := range fields {
		advice[f.name] = fmt.Sprintf("that is the game's, so it stands in the record itself, as %q:...", f.name)
	}
	observed := func(f *lang.Fact) bool {
		return slices.ContainsFunc(policy.Vocabulary().Facts, func(i policy.FactInfo) bool { return i.Fact == f.Var && i.Kind == policy.Observed })
	}
	return runlog.NewWords(p.Features.Program, runlog.Host{Sees: observed, Advice: advice})
}

// pressedBy returns the game's event that one of the policy's own can also be, or else ownEvent.
func pressedBy(p *policy.Policy, name string) event {
	if outline := p.Features.Own[name]; outline != nil {
		if key, presses := game.Presses(outline); presses {
			return map[policy.Event]event{policy.OnRestart: restart, policy.OnRecover: recovery, policy.OnPauseKey: pauseKey}[key]
		}
	}
	return ownEvent
}

// features is what a session needs of a policy that has some.
type features struct {
	*runlog.Session
	*policy.Features
	// worldly: the policy's world reads the game's, or has a watch that the log can depend on.
	// Then it matters when the engine pauses or breaks physics, so each is a step of its own.
	// grounded: it also reads ground truth or what a teleport truly did, so worlds keep that.
	watched, worldly, grounded bool
	endings                    [2][]race.Ending // for a broken pawn and a healthy one
	scripts                    map[scriptKey][]packed.Answers
}

type scriptKey struct {
	event   event
	trigger *packed.Trigger
}

func ownDetails(d *details) *runlog.Details { return d.own }

// foldOwnResults is [session.foldResults] for those of the policy's own calls.
func (s *session) foldOwnResults() {
	handlers := s.policy.Features.Machine.Host.Handlers
	s.features = &features{Session: s.reader.NewSession(), scripts: map[scriptKey][]packed.Answers{}}
	runlog.Fold(s.features.Session, s.Session, ownDetails, func(d *details) []*lang.Procedure {
		if d.event == tick {
			return append(slices.Clip(handlers[policy.OnGateScored:]), handlers[policy.OnDriveDenied])
		} else if d.event == spawn || d.isOwn() {
			return nil
		}
		return []*lang.Procedure{handlers[events[d.event].handler]}
	})
}

// linkFeatures links what the calls say of the features, and narrows the policy to what that needs.
func (s *session) linkFeatures() {
	f := s.features
	runlog.Link(f.Session, s.Session, ownDetails)
	s.policy, _ = game.Restricted(s.policy, cone.Of(s.policy.Features.Machine, f.Roots(s.Begin.own))) // with no observers, it is smaller
	f.Features = s.policy.Features
	f.Bind(f.Features.Triggers)
	lang.InspectSteps(func(step *lang.Statement) { f.watched = f.watched || f.Cone.HasStep(step) }, f.Machine.Watches...)
	f.worldly = f.watched || f.WorldReads != policy.Facts{}
	f.grounded = f.WorldReads[1] != 0 || f.watched && f.SettleReads[1]|f.SettleReads.Before()[1] != 0
	f.endings = [2][]race.Ending{race.Endings(s.policy, false), race.Endings(s.policy, true)}
}

func (s *session) worldly() bool  { return s.features != nil && s.features.worldly }
func (s *session) grounded() bool { return s.features != nil && s.features.grounded }

// heedsCrossings reports whether the features can keep anything of a checkpoint that is passed.
func (s *session) heedsCrossings() bool {
	return s.features != nil && (s.features.watched || s.features.Machine.Host.Handlers[policy.OnGateScored] != nil)
}

// withFeatures returns w with each start of the features that agrees with the begin record.
func (s *session) withFeatures(w world) (all []world) {
	f := s.features
	seen := map[packed.Memory]bool{}
	for _, start := range f.Starts(s.Begin.own) {
		if w.Own = f.Remember(f.Within(start), within(w.facts(), f.SettleReads)); !seen[w.Own] {
			all, seen[w.Own] = append(all, w), true
		}
	}
	return all
}

func within(facts, wanted policy.Facts) policy.Facts {
	for i := range facts {
		facts[i] &= wanted[i]
	}
	return facts
}

// An occasion is what a step of a policy with features starts from.
type occasion struct {
	event   event
	did     string          // the race model's name for it
	trigger *packed.Trigger // if it is the policy's own
	before  world           // before the environment's part
	facts   policy.Facts    // of that world
	ending  race.Ending
	late    bool
	result  int // the place among those pending of the one that is delivered
	failed  bool
}

// scriptsOf returns each way to answer the calls that a step can make.
func (f *features) scriptsOf(c *occasion) []packed.Answers {
	key := scriptKey{c.event, c.trigger}
	switch {
	case f.scripts[key] != nil:
	case c.trigger != nil:
		f.scripts[key] = f.Scripts(c.trigger)
	case c.event == spawn || c.event == ownEvent:
		f.scripts[key] = []packed.Answers{nil}
	default:
		f.scripts[key] = environment.Scripts(f.Features, []policy.Event{events[c.event].handler}, true)
	}
	return f.scripts[key]
}

// beginOwn gives a turn the features' side of it.
func (s *stepper) beginOwn(t *game.Turn, c *occasion, script packed.Answers) *runlog.Step {
	step := s.features.Session.Begin(c.trigger)
	t.Own = s.features.Features.Begin(c.before.Own, policy.Facts{0, c.facts[1]}, script, step.Visit)
	return step
}

// settle ends a step: it records ground truth, and runs the watches.
func (s *stepper) settle(t *game.Turn, o *outcome, c *occasion) {
	f, event := s.features, c.event
	if c.trigger != nil && !t.Press.Made {
		event = ownEvent
	} else {
		t.Own.Did(c.did)
	}
	if c.trigger != nil && (event == pauseKey || event == restart && !c.failed) {
		o.InMenu = false
	}
	if t.Penalised { // by how much is the game's business
		o.Clock = atLeast
	}
	var facts policy.Facts
	if f.grounded {
		facts = s.recordTruth(t, o, c, event)
	} else if f.watched {
		facts = o.facts()
	}
	facts = within(facts.WithBefore(c.facts), f.SettleReads)
	o.step.End(t.Own.View(o.view.Facts()).State())
	var effects packed.Effects
	o.Own, effects = f.Features.Settle(c.before.Own, t.Own.End(), facts)
	_, settled := f.StatesOf(0, o.Own, effects, facts)
	o.step.Settle(settled)
}

// ownTurns yields each way for one of the policy's own events or results to go.
func (s *stepper) ownTurns(w world, d *details, triggers []*packed.Trigger, c occasion, yield func(*outcome)) {
	for _, c.trigger = range triggers {
		switch {
		case !s.allows(&c.before, c.trigger) || !s.features.Delivers(w.Late, c.trigger, d.own):
		case d.event.isMove():
			s.moves(w, d, c, yield)
		default:
			s.turns(&w, &c, game.Answers{}, func(t *game.Turn) { t.Fire(c.trigger) }, nil, yield)
		}
	}
}

func (s *stepper) allows(w *world, t *packed.Trigger) bool {
	return s.features.Allows(t, w.Own, within(w.facts(), s.features.WorldReads))
}

// happen returns the worlds that one unlogged event of the policy's own leads to.
func (s *stepper) happen(w world, triggers []*packed.Trigger) (next []world) {
	d := &details{event: ownEvent, own: &runlog.Details{}}
	s.ownTurns(w, d, triggers, occasion{event: ownEvent, before: w, facts: w.facts()}, func(o *outcome) {
		o.Late = s.features.Retagged(o.Late, o.step)
		next = append(next, o.world)
	})
	return next
}

// unlogged returns the worlds that one step leads to which no call reports.
func (s *stepper) unlogged(w world) (next []world) {
	defer s.noteFault()
	next = s.happen(w, s.features.Unlogged())
	if s.worldly() {
		next = append(next, s.engineSteps(w, !w.Game.WorldPaused, w.Game.Healthy), s.engineSteps(w, w.Game.WorldPaused, !w.Game.Healthy))
	}
	return next
}

// engineSteps returns w after the steps, if any, that leave the engine as given.
func (s *stepper) engineSteps(w world, paused, healthy bool) world {
	take := func(name string, flag *bool) {
		c := occasion{event: ownEvent, did: name, before: w, facts: w.facts()}
		*flag = !*flag
		s.turns(&w, &c, game.Answers{}, func(*game.Turn) {}, nil, func(o *outcome) { w = o.world })
	}
	if paused != w.Game.WorldPaused {
		take(map[bool]string{true: "engine_pause", false: "engine_unpause"}[paused], &w.Game.WorldPaused)
	}
	if healthy != w.Game.Healthy && w.Game.Player.Exists() {
		take(map[bool]string{true: "mend_physics", false: "break_physics"}[healthy], &w.Game.Healthy)
	}
	return w
}

// shownWorlds returns w, and the worlds after unlogged events whose inputs a call states.
func (s *stepper) shownWorlds(w world, d *details) []world {
	shown := s.features.Shown(d.own)
	if shown == nil {
		return []world{w}
	}
	return runlog.Closure(w, func(w world) []world { return s.happen(w, shown) }, func(w world) string { return fmt.Sprint(w.Own, w.Late) })
}

// noteFault is deferred, and keeps a run-time error of the features for the finding.
func (s *stepper) noteFault() {
	switch cause := recover().(type) {
	case nil:
	case *packed.Fault:
		if s.features.Fault == nil {
			s.features.Fault = cause
		}
	default:
		panic(cause)
	}
}
