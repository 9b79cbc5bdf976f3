package race

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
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
	eventCount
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

// noHandler stands for an event that the game does not hear of.
const noHandler = policy.Event(255)

var kinds = [eventCount]struct {
	name, actor string
	handler     policy.Event
}{
	Tick:           {"tick", frames, policy.OnDriveDenied},
	Cross:          {"cross", frames, policy.OnDriveDenied},
	Finish:         {"finish", frames, policy.OnDriveDenied},
	Restart:        {"restart", player, policy.OnRestart},
	AbortedRestart: {"restart", player, policy.OnRestart},
	Recover:        {"recover", player, policy.OnRecover},
	Deliver:        {"deliver", engine, noHandler}, // the result says which
	PauseKey:       {"pause", player, policy.OnPauseKey},
	OpenMenu:       {"open_menu", player, policy.OnMenuOpened},
	CloseMenu:      {"close_menu", player, policy.OnMenuClosed},
	LoseFocus:      {"lose_focus", system, policy.OnFocusLost},
	GainFocus:      {"gain_focus", system, policy.OnFocusGained},
	Spawn:          {"spawn", pawns, noHandler},
	Possess:        {"possess", pawns, policy.OnPawnChanged},
	Unpossess:      {"unpossess", pawns, policy.OnPawnChanged},
	Destroy:        {"destroy", pawns, policy.OnPawnChanged},
	BreakPhysics:   {"break_physics", engine, noHandler},
	MendPhysics:    {"mend_physics", engine, noHandler},
	EnginePause:    {"engine_pause", engine, noHandler},
	EngineUnpause:  {"engine_unpause", engine, noHandler},
	RecoverRival:   {"recover_rival", "rival", policy.OnRivalStuck},
}

// A choice is an event with every decision of the environment made.
type choice struct {
	event   Event
	outcome *outcome // of Restart and Recover
	pawn    Pawn     // of Spawn, Possess and Destroy
	// addressOf names the dead pawn whose spare address a Spawn takes.
	addressOf holder
	// result is what Deliver brings: the latest awaited placement or recovery, or,
	// if it is zero, the one with the given number among the others.
	result     flags
	stale      int
	time, fees pick // the gaps of that result's staged copy

	options option
	// These two are as in game.Answers.
	obstacles game.Obstacles
	refusals  uint8
}

func (c *choice) name() string {
	var args []string
	if c.event == AbortedRestart {
		args = append(args, "save_failed")
	}
	switch {
	case c.outcome != nil:
		args = append(args, c.outcome.name)
	case c.pawn != 0:
		args = append(args, c.pawn.String())
	case c.result == placement:
		args = append(args, "latest")
	case c.result == recovery:
		args = append(args, "recovery")
	case c.stale > 0:
		args = append(args, "stale"+strconv.Itoa(c.stale))
	}
	for _, term := range c.oddities(0) {
		args = append(args, term.Name)
	}
	for call := range policy.MaxPauseCalls {
		if c.refusals>>call&1 != 0 {
			args = append(args, c.refusalName(call))
		}
	}
	if args == nil {
		return kinds[c.event].name
	}
	return kinds[c.event].name + "(" + strings.Join(args, ",") + ")"
}

// refusalName names the refusal of a pause or unpause call. Where there is a
// teleport, plain "refused" is the teleport's.
func (c *choice) refusalName(call int) string {
	name := "refused"
	if c.event == Restart || c.event == AbortedRestart || c.event == Recover {
		name = "pause_refused"
	}
	if call > 0 {
		name += fmt.Sprint(call + 1)
	}
	return name
}

// parse is the inverse of name. It also takes arguments in any order, and a
// teleport with no outcome as one that lands.
func (m *Model) parse(name string) (*choice, bool) {
	head, list, hasArgs := strings.Cut(name, "(")
	c := &choice{}
	for e := eventCount - 1; e > NoEvent; e-- {
		if kinds[e].name == strings.TrimSpace(head) {
			c.event = e
		}
	}
	list, closed := strings.CutSuffix(list, ")")
	if c.event == NoEvent || hasArgs != closed {
		return nil, false
	}
	for arg := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' }) {
		before := *c
		if m.parseArgument(c, strings.TrimSpace(arg)); *c == before {
			return nil, false
		}
	}
	switch c.event {
	case Restart, Recover:
		if c.outcome == nil {
			c.outcome = &m.outcomes[0]
		}
	case Spawn, Possess, Destroy:
		return c, c.pawn != 0 && !(c.has(sameAddress) && c.addressOf != 0)
	case Deliver:
		return c, c.result != 0 || c.stale != 0
	}
	return c, c.options&(late|twice) != late|twice
}

// parseArgument leaves c as it is if arg has no meaning there.
func (m *Model) parseArgument(c *choice, arg string) {
	for _, o := range options {
		if o.name == arg && slices.Contains(o.events, c.event) {
			c.options |= o.option
		}
	}
	for call := range policy.MaxPauseCalls {
		if c.refusalName(call) == arg {
			c.refusals |= 1 << call
		}
	}
	c.obstacles.Parse(arg)
	c.parseDetail(arg)
	switch c.event {
	case Restart, AbortedRestart, Recover:
		if i := slices.IndexFunc(m.outcomes, func(o outcome) bool { return o.name == arg }); i >= 0 && c.outcome == nil {
			c.outcome = &m.outcomes[i]
		} else if arg == "save_failed" && c.event == Restart {
			c.event = AbortedRestart
		}
	case Spawn, Possess, Destroy:
		for p := Pawn(1); int(p) <= m.policy.Assume.Pawns; p++ {
			if p.String() == arg && c.pawn == 0 {
				c.pawn = p
			}
		}
	case Deliver:
		for _, d := range deliveries(policy.MaxCallbacks) {
			if d.name() == "deliver("+arg+")" && c.result == 0 && c.stale == 0 {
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
