package reference

import (
	"fmt"
	"maps"
	"slices"

	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/policy"
)

// A Step is one event, and what came of it.
type Step struct {
	// Event is named as in the race model, without arguments. An aborted restart is
	// "save_failed", and "unseen" is a change to a pawn that is not possessed.
	Event string
	// Own, if it has a name, is the policy's own event or late result. Event is then the key
	// that it pressed, or else "own" or "own_result".
	Own model.Event
	// Effects holds every effect of the policy language.
	Effects Facts
	// Broken names the promises that the step breaks, or that the state after it does.
	Broken []string
	// Conditions has the values of those of each own witness, always_possible and leads_to.
	Conditions map[string][]bool
	// Drove says, for each car, whether a frame drove it.
	Drove [2]bool

	acted, wentAhead, refused, badTarget bool
	sent, reported                       *result
	first                                bool // reported was awaited
	frames                               []frame
	replies                              map[string][]reply // by call
	details                              []func() string
}

func (s *Step) say(format string, args ...any) {
	s.details = append(s.details, func() string { return fmt.Sprintf(format, args...) })
}

// Reported says of the result that the step delivered whether it was awaited, and whether its car landed.
func (s *Step) Reported() (awaited, landed bool) {
	return s.first, s.reported != nil && s.reported.landed
}

// Details say what the environment chose.
func (s *Step) Details() []string {
	var all []string
	for _, detail := range s.details {
		all = append(all, detail())
	}
	return all
}

// An event is something that the environment can do. It returns false, having
// changed nothing, where the engine or an assumed bound rules it out.
type event struct {
	name   string
	weight int
	happen func(*turn) bool
}

var events = []event{
	{"tick", 10, func(t *turn) bool { return t.frame(false) }},
	{"cross", 4, func(t *turn) bool { return t.player != nil && t.frame(true) }},
	{"restart", 5, (*turn).restart},
	{"save_failed", 3, func(t *turn) bool { return t.race.Finished() && t.failToSave() }},
	{"recover", 6, func(t *turn) bool { return t.tell(policy.OnRecover) }},
	{"deliver", 5, (*turn).deliverLate},
	{"pause", 2, (*turn).pauseKey},
	{"open_menu", 1, func(t *turn) bool { return t.menu(true) }},
	{"close_menu", 4, func(t *turn) bool { return t.menu(false) }},
	{"lose_focus", 1, func(t *turn) bool { return t.focus(false) }},
	{"gain_focus", 1, func(t *turn) bool { return t.focus(true) }},
	{"spawn", 4, (*turn).spawn},
	{"possess", 4, (*turn).possess},
	{"unpossess", 1, func(t *turn) bool { return t.player != nil && t.changePawn(nil) }},
	{"destroy", 2, (*turn).destroy},
	{"break_physics", 1, func(t *turn) bool { return t.setPhysics(false) }},
	{"mend_physics", 4, func(t *turn) bool { return t.setPhysics(true) }},
	{"engine_pause", 1, func(t *turn) bool { return t.setPaused(true) }},
	{"engine_unpause", 4, func(t *turn) bool { return t.setPaused(false) }},
	{"recover_rival", 1, func(t *turn) bool { return t.tell(policy.OnRivalStuck) }},
}

func (t *turn) tell(e policy.Event) bool {
	t.handle(e)
	return true
}

// interrupt ends the player's unbroken drive.
func (t *turn) interrupt() {
	t.truth.sampled, t.truth.followed = nil, nil
	t.interruptBrakes(Player)
}

func (t *turn) release() { t.truth.inMenu, t.truth.held, t.truth.focusHold = false, false, false }

func (t *turn) frame(crossing bool) bool {
	f, truth := t.Facts(), &t.truth
	dt := oneOf(t.random, 1.0/60, 0.0625, 0.0625, 0.1, 0.1, 0.2, 0.25, 2)
	t.say("dt = %v", dt)
	if crossing && t.race.Running && t.race.NextGate == t.race.GateCount-1 && t.race.Laps == t.race.RequiredLaps-1 {
		t.Event = "finish"
	}
	if t.open(policy.ClockGate, f) {
		t.race.Advance(dt)
	}
	t.Effects["motor_drove"], t.Effects["rival_drove"] = t.open(policy.MotorGate, f), t.open(policy.RivalGate, f)
	sampled := t.checkpoint(f, crossing)
	finished := t.Effects["scored"] && t.race.Finished()
	t.driveCars(f, dt)
	if !t.Effects["motor_drove"] && t.player != nil {
		t.handle(policy.OnDriveDenied)
	}
	if t.Effects["scored"] {
		t.handle(policy.OnGateScored)
	}
	if finished {
		t.handle(policy.OnRaceFinished)
	}
	t.handle(policy.OnFrame)

	truth.raceOver = truth.raceOver || t.Event == "finish" && t.Effects["scored"]
	switch {
	case !f["chassis_ready"]:
		truth.sampled = nil
	case sampled:
		truth.sampled = t.player
	case truth.sampled != t.player:
		truth.sampled = nil
	}
	truth.followed = nil
	if f["must_race"] && !f["recovery_pending"] && !truth.raceOver {
		truth.followed = t.player
	}
	return true
}

// checkpoint is the next gate's share of a frame. It reports whether it took a sample.
func (t *turn) checkpoint(f Facts, crossing bool) bool {
	if !t.open(policy.SampleGate, f) {
		t.sample = nil
		return false
	}
	if t.player == nil {
		return false
	}
	if last := t.sample; crossing && last != nil {
		f["sample_same_pawn"], f["sample_same_revision"], f["sample_same_epoch"] = last.pawn == t.player, last.revision == t.player.revision, last.epoch == t.epoch
		if t.open(policy.CheckpointGate, f) {
			t.Effects["scored"] = t.race.PassGate(int(t.race.NextGate))
		}
	}
	t.sample = &sample{t.player, t.player.revision, t.epoch}
	return true
}

func (t *turn) restart() bool {
	t.truth.restarts++
	t.truth.raceOver, t.truth.placed = false, nil
	t.interrupt()
	t.interruptBrakes(Rival)
	t.release()
	t.record = func() {
		if t.Effects["car_landed"] {
			t.truth.placed = t.player
		}
	}
	return t.tell(policy.OnRestart)
}

// failToSave is a restart that is called off.
func (t *turn) failToSave() bool {
	latches, variables := maps.Clone(t.latches), t.stored()
	t.saveFailed, t.acted = true, false
	t.handle(policy.OnRestart)
	changed := slices.ContainsFunc(t.policy.Latches, func(name string) bool { return latches[name] != t.latches[name] })
	t.wentAhead = t.acted || changed || !maps.EqualFunc(variables, t.stored(), model.Value.Equal)
	return true
}

func (t *turn) deliverLate() bool {
	if len(t.inFlight) == 0 {
		return false
	}
	i := t.random.IntN(len(t.inFlight))
	r := t.inFlight[i]
	t.say("number %d in flight", i+1)
	if t.oneIn(4) {
		t.say("a copy stays")
	} else {
		t.inFlight = slices.Delete(t.inFlight, i, i+1)
	}
	t.deliver(r)
	return true
}

func (t *turn) pauseKey() bool {
	truth := &t.truth
	t.interrupt()
	if truth.inMenu {
		t.release()
	} else {
		stopped := truth.held || truth.focusHold || t.paused
		truth.held = !stopped
	}
	t.record = func() { truth.focusHold = truth.focusHold && t.paused }
	return t.tell(policy.OnPauseKey)
}

func (t *turn) menu(open bool) bool {
	if t.truth.inMenu == open && t.menuOpen == open {
		return false
	}
	t.interrupt()
	if open {
		t.truth.inMenu = true
		return t.tell(policy.OnMenuOpened)
	}
	t.release()
	return t.tell(policy.OnMenuClosed)
}

func (t *turn) focus(gained bool) bool {
	t.focused = gained
	t.interruptBrakes(Player, Rival)
	if gained {
		return t.tell(policy.OnFocusGained)
	}
	t.interrupt()
	t.truth.held, t.truth.focusHold = true, true
	return t.tell(policy.OnFocusLost)
}

func (t *turn) spawn() bool {
	if len(t.living) == t.policy.Assume.Pawns {
		return false
	}
	t.say("%v", t.newPawn())
	return true
}

// anyPawn returns a living pawn, or nil if there is none.
func (t *turn) anyPawn() *pawn {
	if len(t.living) == 0 {
		return nil
	}
	p := oneOf(t.random, t.living...)
	t.say("%v", p)
	return p
}

func (t *turn) possess() bool {
	p := t.anyPawn()
	return p != nil && p != t.player && t.changePawn(p)
}

func (t *turn) changePawn(p *pawn) bool {
	t.player = p
	t.interruptBrakes(Player)
	return t.tell(policy.OnPawnChanged)
}

func (t *turn) destroy() bool {
	p := t.anyPawn()
	if p == nil {
		return false
	}
	p.destroyed = true
	t.living = slices.DeleteFunc(t.living, func(q *pawn) bool { return q == p })
	if t.truth.sampled == p {
		t.truth.sampled = nil
	}
	return p != t.player || t.changePawn(nil)
}

func (t *turn) setPhysics(healthy bool) bool {
	p := t.anyPawn()
	if p == nil || p.healthy == healthy {
		return false
	}
	p.healthy = healthy
	if p != t.player {
		t.Event = "unseen"
	}
	return true
}

func (t *turn) setPaused(paused bool) bool {
	changes := t.paused != paused
	t.paused = paused
	return changes
}
