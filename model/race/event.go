package race

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/environment"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/policy"
)

// An Event is a kind of thing that the environment can do.
type Event uint8

// The events, in the order in which equally short traces prefer them.
const (
	NoEvent Event = iota
	Tick
	Cross  // a frame in which the car passes the next checkpoint
	Finish // and that checkpoint is the last
	Restart
	AbortedRestart // the career save fails
	Recover
	Deliver
	PauseKey
	OpenMenu
	CloseMenu
	LoseFocus
	GainFocus
	Spawn
	Possess
	Unpossess
	Destroy
	BreakPhysics
	MendPhysics
	EnginePause
	EngineUnpause
	RecoverRival
	// OwnEvent is an event or a late result of the policy's own. One that presses a key is that key's event.
	OwnEvent
	eventCount = OwnEvent
)

// IsFrame reports whether the game ticks in this event.
func (e Event) IsFrame() bool { return e == Tick || e == Cross || e == Finish }

const (
	player = "player"
	engine = "engine"
	frames = "frames"
	system = "system"
	pawns  = "pawns"
)

// kinds describes each event. A new one needs a constant and a row here, and its effect on
// the world in [State.change]; also a case in [Model.possible], unless it always is.
var kinds = [eventCount + 1]struct {
	name, actor string
	handler     policy.Event
	// report and perform give the event as an account and as an instruction. %s is the pawn.
	report, perform string
}{
	Tick:           {"tick", frames, policy.OnDriveDenied, "A frame passes", "Let the game run for a frame"},
	Cross:          {"cross", frames, policy.OnDriveDenied, "A frame passes, and the car is past the next checkpoint", "Put the car through the next checkpoint"},
	Finish:         {"finish", frames, policy.OnDriveDenied, "A frame passes, and the car is past the finish line", "Put the car through the finish line on its last lap"},
	Restart:        {"restart", player, policy.OnRestart, "The player restarts", "Press RESTART"},
	AbortedRestart: {"restart", player, policy.OnRestart, "The player restarts, but the career save fails", "Press RESTART"},
	Recover:        {"recover", player, policy.OnRecover, "The player presses RECOVER", "Press RECOVER"},
	Deliver:        {"deliver", engine, environment.NoHandler, "A held-back result arrives", "Deliver the held-back result"}, // the result says which
	PauseKey:       {"pause", player, policy.OnPauseKey, "The player presses the pause key", "Press the pause key"},
	OpenMenu:       {"open_menu", player, policy.OnMenuOpened, "The player opens the menu", "Open the menu"},
	CloseMenu:      {"close_menu", player, policy.OnMenuClosed, "The player closes the menu", "Close the menu"},
	LoseFocus:      {"lose_focus", system, policy.OnFocusLost, "The window loses focus", "Send the game to the background"},
	GainFocus:      {"gain_focus", system, policy.OnFocusGained, "The window regains focus", "Bring the game to the foreground"},
	Spawn:          {"spawn", pawns, environment.NoHandler, "A new pawn %s spawns", "Spawn a new pawn, %s"},
	Possess:        {"possess", pawns, policy.OnPawnChanged, "The player possesses pawn %s", "Possess pawn %s"},
	Unpossess:      {"unpossess", pawns, policy.OnPawnChanged, "The player lets go of the pawn", "Unpossess the pawn"},
	Destroy:        {"destroy", pawns, policy.OnPawnChanged, "Pawn %s is destroyed", "Destroy pawn %s"},
	BreakPhysics:   {"break_physics", engine, environment.NoHandler, "The car's physics breaks", "Turn off the car's physics simulation"},
	MendPhysics:    {"mend_physics", engine, environment.NoHandler, "The car's physics works again", "Turn the car's physics simulation back on"},
	EnginePause:    {"engine_pause", engine, environment.NoHandler, "The engine pauses without being asked", "Pause the world from outside the game mode"},
	EngineUnpause:  {"engine_unpause", engine, environment.NoHandler, "The engine unpauses without being asked", "Unpause the world from outside the game mode"},
	RecoverRival:   {"recover_rival", "rival", policy.OnRivalStuck, "The rival is stuck and asks to be recovered", "Get the rival stuck until it asks to be recovered"},
	OwnEvent:       {handler: environment.NoHandler},
}

// A choice is an event with every decision of the environment made.
type choice struct {
	event   Event
	outcome *outcome // of Restart and Recover
	pawn    Pawn     // of Spawn, Possess and Destroy
	// addressOf names the dead pawn whose spare address a Spawn takes.
	addressOf pawnRef
	// result is what Deliver brings: the latest awaited placement or recovery, or,
	// if it is zero, the one with the given number among the others.
	result     flags
	stale      int
	time, fees gapChoice // the gaps of that result's staged copy
	// Only the abstraction has the next three. kind, if not zero, is that of the untracked result that
	// Deliver brings. If guesses, the result's pawn has been forgotten, and is taken to be about.
	kind    flags
	guesses bool
	about   Pawn

	options option
	environment.Faults

	// own, if not nil, is the policy's own event or result, and event then that of the key which it
	// can press. answers are those to the policy's calls, or nil for the usual ones.
	own     *packed.Trigger
	answers *packed.Answers
}

func (c *choice) name() string { return c.modelEvent().String() }

func (c *choice) teleports() bool {
	return c.event == Restart || c.event == AbortedRestart || c.event == Recover
}

// modelEvent returns c's event and arguments, as an action has them.
func (c *choice) modelEvent() model.Event {
	name, args := kinds[c.event].name, []model.Argument(nil)
	if c.own != nil {
		name, args = c.own.Label.Name, slices.Clone(c.own.Label.Args)
	}
	if c.event == AbortedRestart {
		args = append(args, model.Flag("save_failed"))
	}
	switch {
	case c.outcome != nil && (c.own == nil || c.outcome.name != "landed"):
		args = append(args, model.Positional("outcome", model.Text(c.outcome.name)))
	case c.pawn != 0:
		args = append(args, model.Positional("pawn", model.Text(c.pawn.String())))
	case c.event == Deliver:
		args = append(args, model.Positional("result", model.Text(c.resultName())))
	}
	for _, term := range c.modifiers(0) {
		arg := model.Flag(term.Name)
		if c.fees.stated && term == feesTerm(c.fees.value) {
			arg.Name, arg.Value = "fees", model.Int(int64(c.fees.value))
		}
		args = append(args, arg)
	}
	return model.Event{Name: name, Args: slices.Concat(args, c.Arguments(c.teleports()), c.given().Arguments())}
}

func (c *choice) given() packed.Answers {
	if c.answers == nil {
		return nil
	}
	return *c.answers
}

// resultName names the result that a [Deliver] brings.
func (c *choice) resultName() string {
	if c.guesses {
		plain := choice{result: c.result, stale: c.stale, kind: c.kind}
		return plain.resultName() + "_of" + strconv.Itoa(int(c.about))
	}
	if c.kind != 0 {
		return "kind" + strconv.Itoa(int(c.kind))
	}
	switch c.result {
	case placement:
		return "latest"
	case recovery:
		return "recovery"
	}
	return "stale" + strconv.Itoa(c.stale)
}

// choiceNamed returns the choice of one of the machine's actions, or else of a name
// that a user wrote. That may have its arguments in any order, and a teleport with
// no outcome is one that lands.
func (m *Model) choiceNamed(name string) (*choice, bool) {
	if c := m.byName()[name]; c != nil {
		return c, true
	}
	written, ok := model.ParseEvent(name)
	c := &choice{}
	for e := eventCount - 1; e > NoEvent; e-- {
		if kinds[e].name == strings.TrimSpace(written.Name) {
			c.event = e
		}
	}
	if m.features != nil && c.event == NoEvent {
		c, written.Args = m.ownNamed(written)
	}
	if !ok || c == nil || c.event == NoEvent {
		return nil, false
	}
	if m.features != nil {
		var answers packed.Answers
		if answers, written.Args = m.features.ParseAnswers(written.Args); len(answers) > 0 {
			c.answers = &answers
		}
	}
	for _, arg := range written.Args {
		before := *c
		m.addArgument(c, strings.TrimSpace(arg.Text))
		if *c == before && arg.Text != "" {
			return nil, false
		}
	}
	switch c.event {
	case Restart, Recover:
		c.outcome = m.outcomeOf(c)
	case Spawn, Possess, Destroy:
		return c, c.pawn != 0 && !(c.has(sameAddress) && c.addressOf != 0)
	case Deliver:
		return c, c.result != 0 || c.stale != 0
	}
	return c, c.options&(late|twice) != late|twice
}

// addArgument leaves c as it is if arg has no meaning there.
func (m *Model) addArgument(c *choice, arg string) {
	for _, o := range options {
		if o.name == arg && slices.Contains(o.events, c.event) {
			c.options |= o.option
		}
	}
	c.Faults.Add(arg, c.teleports())
	c.addDetail(arg)
	switch c.event {
	case Restart, AbortedRestart, Recover:
		c.outcome = cmp.Or(c.outcome, m.outcomeNamed(arg))
		if arg == "save_failed" && c.event == Restart {
			c.event = AbortedRestart
		}
	case Spawn, Possess, Destroy:
		for p := Pawn(1); int(p) <= m.pawns; p++ {
			if p.String() == arg && c.pawn == 0 {
				c.pawn = p
			}
		}
	case Deliver:
		for _, d := range deliveries(policy.MaxCallbacks) {
			if d.resultName() == arg && c.result == 0 && c.stale == 0 {
				c.result, c.stale = d.result, d.stale
			}
		}
	}
}

// deliveries returns a choice for each result that could be in flight.
func deliveries(callbacks int) []choice {
	all := []choice{{event: Deliver, result: placement}, {event: Deliver, result: recovery}}
	for n := 1; n <= callbacks; n++ {
		all = append(all, choice{event: Deliver, stale: n})
	}
	return all
}

// slot returns the index in flight of the result that c delivers, or -1.
func (c *choice) slot(s *State) int {
	if c.result != 0 {
		return s.latest(c.result)
	}
	return s.findStale(c.stale)
}
