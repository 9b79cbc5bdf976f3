package braking

import (
	"math"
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
	Frame         // a run of frames with concrete numbers
	Drive         // any driving that ends in given classes
	Restart
	Recover
	Deliver
	PauseKey
	OpenMenu
	CloseMenu
	LoseFocus
	GainFocus
	Possess
	Unpossess
	BreakPhysics
	MendPhysics
	EnginePause
	EngineUnpause
	RecoverRival
	Finish
	// Only a policy with features has the next two.
	Spawn      // or anything else that only a watch can notice
	OwnEvent   // an event or a late result of the policy's own; one that presses a key is that key's event
	eventCount = Spawn
)

// A word is an argument of an event that takes no number.
type word uint32

const (
	rival word = 1 << iota
	service
	handbrake
	simulation

	cool
	warning
	fading
	noBaseline
	counting
	live
	invalid

	landed
	refused
	physicsLost
	wrecked
	badTarget
	saveFailed
	placement
	recovery
	failed
	stale
	elsewhere
	deadAtAddress
	staged
	late

	other
	sameAddress
	bound
	broken

	scores
	finishes

	outcomes  = landed | refused | physicsLost | wrecked | badTarget
	heats     = cool | warning | fading
	estimates = noBaseline | counting | live
	results   = placement | recovery
	pawns     = other | sameAddress | bound
)

// words is in the order of the constants.
var words = [...]struct{ name, meaning string }{
	{"rival", "the car is the rival's"},
	{"service", "the service brake is held"},
	{"handbrake", "the handbrake is held"},
	{"simulation", "the handling mode is simulation, not arcade"},
	{"cool", "the brakes are cool"},
	{"warning", "the brakes are hot enough for the warning"},
	{"fading", "the brakes fade"},
	{"no-baseline", "the estimate has no baseline"},
	{"counting", "the estimate is counting pairs"},
	{"live", "the estimate is live"},
	{"invalid", "the last frame is invalid for heat"},
	{"landed", "the car lands"},
	{"refused", "the engine refuses the move"},
	{"physics_lost", "the car arrives with broken physics"},
	{"wrecked", "the car's physics breaks, and every reading is NaN"},
	{"bad_target", "the target is not finite"},
	{"save_failed", "the career save fails"},
	{"placement", "it is a restart's"},
	{"recovery", "it is a recovery's"},
	{"failed", "it reports a failure"},
	{"stale", "it carries an old tag"},
	{"other_pawn", "it is about another pawn"},
	{"same_address", "it is about a dead pawn whose address the possessed one has"},
	{"staged", "it carries a staged copy of the race"},
	{"late", "its result is held back"},
	{"other", "it is not the one that the game has bound"},
	{"same_address", "it has the address of the one that the game has bound"},
	{"bound", "it is the one that the game has bound"},
	{"broken", "its physics is broken"},
	{"scores", "it scores a checkpoint, if it can"},
	{"finishes", "it finishes the race, if it can"},
}

// kinds describes each event. A new one needs a constant and a row here, and its effect on
// the world in [Model.applyEnvironment]; also a case in [Model.possible], unless it always is.
var kinds = [OwnEvent + 1]struct {
	name, actor string
	handler     policy.Event
	takes       word
	// report and perform give the event as an account and as an instruction.
	report, perform string
}{
	Frame:         {"frame", "frames", policy.OnDriveDenied, rival | service | handbrake | simulation | scores | finishes, "A frame passes, or several", ""},
	Drive:         {"drive", "frames", policy.OnDriveDenied, rival | heats | estimates | invalid | scores | finishes, "The car is driven until it is in the given classes", ""},
	Restart:       {"restart", "player", policy.OnRestart, outcomes | saveFailed | late, "The player restarts", "Press RESTART"},
	Recover:       {"recover", "player", policy.OnRecover, outcomes | late, "The player presses RECOVER", "Press RECOVER"},
	Deliver:       {"deliver", "engine", environment.NoHandler, results | failed | stale | elsewhere | deadAtAddress | staged, "A teleport's result arrives", "Deliver a held-back result"},
	PauseKey:      {"pause", "player", policy.OnPauseKey, 0, "The player presses the pause key", "Press the pause key"},
	OpenMenu:      {"open_menu", "player", policy.OnMenuOpened, 0, "The player opens the menu", "Open the menu"},
	CloseMenu:     {"close_menu", "player", policy.OnMenuClosed, 0, "The player closes the menu", "Close the menu"},
	LoseFocus:     {"lose_focus", "system", policy.OnFocusLost, 0, "The window loses focus", "Send the game to the background"},
	GainFocus:     {"gain_focus", "system", policy.OnFocusGained, 0, "The window regains focus", "Bring the game to the foreground"},
	Possess:       {"possess", "pawns", policy.OnPawnChanged, pawns | broken, "The player possesses another pawn", "Possess another pawn"},
	Unpossess:     {"unpossess", "pawns", policy.OnPawnChanged, 0, "The player lets go of the pawn", "Unpossess the pawn"},
	BreakPhysics:  {"break_physics", "engine", environment.NoHandler, 0, "The car's physics breaks", "Turn off the car's physics simulation"},
	MendPhysics:   {"mend_physics", "engine", environment.NoHandler, 0, "The car's physics works again", "Turn the car's physics simulation back on"},
	EnginePause:   {"engine_pause", "engine", environment.NoHandler, 0, "The engine pauses without being asked", "Pause the world from outside the game mode"},
	EngineUnpause: {"engine_unpause", "engine", environment.NoHandler, 0, "The engine unpauses without being asked", "Unpause the world from outside the game mode"},
	RecoverRival:  {"recover_rival", "rival", policy.OnRivalStuck, 0, "The rival is stuck and asks to be recovered", "Get the rival stuck until it asks to be recovered"},
	Finish:        {"finish", "frames", policy.OnDriveDenied, 0, "The car crosses the finish line", "Put the car through the finish line on its last lap"},
	Spawn:         {"spawn", "pawns", environment.NoHandler, 0, "A pawn that is not possessed comes or goes", "Spawn a new pawn"},
	OwnEvent:      {handler: environment.NoHandler},
}

// A number is an argument of [Frame] that is written name=value.
type number uint8

const (
	heat number = iota
	speed
	slowing
	sideways
	vertical
	excess
	heading
	headingLength
	boost
	dt
	frames
	numberCount
)

// maxFrames bounds one action's run.
const maxFrames = 100_000

var numbers = [numberCount]struct {
	name    string
	usual   float64
	meaning string
}{
	heat:          {"heat", -1, "the brakes have been driven to this heat, from 0 to 1"},
	speed:         {"speed", 3000, "cm/s along the heading in the first frame; negative in reverse"},
	slowing:       {"slowing", 0, "cm/s² by which that speed falls from frame to frame"},
	sideways:      {"sideways", 0, "cm/s across the heading"},
	vertical:      {"vertical", 0, "cm/s upwards"},
	excess:        {"excess", 0, "cm/s by which the chassis reads its forward speed too high"},
	heading:       {"heading", 0, "the car's yaw, in degrees"},
	headingLength: {"heading_length", 1, "the length of its planar heading vector"},
	boost:         {"boost", 1, "what upgrades and nitro multiply the overall cap by"},
	dt:            {"dt", 0.0625, "the seconds that each frame takes"},
	frames:        {"frames", 1, "how many frames, up to 100,000"},
}

// A choice is an event with every decision of the environment made.
type choice struct {
	event   Event
	words   word
	numbers [numberCount]float64
	environment.Faults
	// boundary marks a frame that the search tries only on cold, idle brakes.
	boundary bool

	// The rest is for a policy with features. own, if not nil, is one of its events or results,
	// and event then that of the key which it can press.
	own     *packed.Trigger
	answers packed.Answers
	guessed []guess // those that are true
	index   int     // from 1, among the machine's actions
}

func newChoice(e Event, w word) *choice {
	c := &choice{event: e, words: w}
	for n := range numberCount {
		c.numbers[n] = numbers[n].usual
	}
	return c
}

func (c *choice) has(w word) bool { return c.words&w != 0 }

func (c *choice) specifies(n number) bool { return c.numbers[n] != numbers[n].usual }

func (c *choice) driver() Driver {
	if c.has(rival) {
		return Rival
	}
	return Player
}

func (c *choice) actor() string {
	if c.own != nil {
		return environment.ActorOf(c.own)
	}
	if c.has(rival) {
		return "rival"
	}
	return kinds[c.event].actor
}

func (c *choice) name() string { return c.modelEvent().String() }

func (c *choice) teleports() bool { return kinds[c.event].takes&refused != 0 }

// modelEvent returns c's event and arguments, as an action has them.
func (c *choice) modelEvent() model.Event {
	name, args := kinds[c.event].name, []model.Argument(nil)
	if c.own != nil {
		name, args = c.own.Label.Name, slices.Clone(c.own.Label.Args)
	}
	for i, w := range words {
		if c.has(1 << i) {
			args = append(args, model.Flag(w.name))
		}
	}
	for n := range numberCount {
		if name, x := numbers[n].name, c.numbers[n]; c.specifies(n) {
			args = append(args, model.Argument{Name: name, Value: model.Float(x), Text: name + "=" + Number(x)})
		}
	}
	for _, g := range c.guessed {
		args = append(args, model.Flag(g.name))
	}
	return model.Event{Name: name, Args: slices.Concat(args, c.Arguments(c.teleports()), c.answers.Arguments())}
}

// choiceNamed returns the choice of one of the machine's actions, or else of a name
// that a user wrote. That may have its arguments in any order, and a teleport with
// no outcome is one that lands.
func (m *Model) choiceNamed(name string) (*choice, bool) {
	if c := m.listed().byName[name]; c != nil {
		return c, true
	}
	written, ok := model.ParseEvent(name)
	c := newChoice(NoEvent, 0)
	for e := Frame; e < eventCount; e++ {
		if kinds[e].name == strings.TrimSpace(written.Name) {
			c.event = e
		}
	}
	if m.features != nil {
		written.Args = m.features.parse(c, written)
	}
	if !ok || c.event == NoEvent || m.features == nil && slices.ContainsFunc(written.Args, isCrossing) {
		return nil, false
	}
	seen := map[string]bool{}
	for _, arg := range written.Args {
		key, taken := arg.Name, arg.Text == ""
		if key != "" {
			taken = c.addNumber(key, arg.Value.Text)
		} else if !taken {
			key = strings.TrimSpace(arg.Text)
			taken = c.addWord(key)
		}
		if !taken || seen[key] {
			return nil, false
		}
		seen[key] = key != ""
	}
	return c, c.complete()
}

func (c *choice) addWord(text string) bool {
	for i, w := range words {
		if w.name == text && kinds[c.event].takes>>i&1 != 0 {
			c.words |= 1 << i
			return true
		}
	}
	return c.Faults.Add(text, c.teleports())
}

func (c *choice) addNumber(key, text string) bool {
	x, err := strconv.ParseFloat(text, 64)
	for n := range numberCount {
		if numbers[n].name == key && c.event == Frame && err == nil {
			c.numbers[n] = x
			return (n != heat || x >= 0 && x <= 1) && (n != frames || x >= 1 && x <= maxFrames && x == math.Trunc(x))
		}
	}
	return false
}

// complete gives c the first word of each group that it has none of, and reports
// whether it then has exactly one of each.
func (c *choice) complete() bool {
	for _, group := range []word{outcomes, heats, estimates, results, pawns} {
		group &= kinds[c.event].takes
		chosen := c.words & group
		switch {
		case c.has(rival) && c.has(scores|finishes), c.has(scores) && c.has(finishes):
			return false
		case c.has(rival) && group == estimates:
			return chosen == 0 && !c.has(warning)
		case chosen == 0 && c.has(saveFailed):
		case chosen == 0:
			c.words |= group & -group
		case chosen&(chosen-1) != 0:
			return false
		}
	}
	return !c.has(elsewhere) || !c.has(deadAtAddress)
}
