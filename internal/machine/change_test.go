package machine_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/machine"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/internal/tools/gate"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/traces"
)

// kiln has something of every table, and keeps its promises.
const kiln = `format = 2
machine = "kiln"

[constants]
HOT = 2
BLINKS = 1

[types]
phase = ["cold", "asked", "burning"]

[state]
mode = "phase"
blinks = "0..3"
door_open = "bool"
quiet = { type = "bool", start = "any" }

[truth]
lit = "bool"
heat = "0..HOT"
served = "bool"

[effects]
gas = "bool"
beep = "bool"

[events.start]

[events.stop]
do = ["lit = false"]

[events.door]
do = ["door_open = !door_open"]

[events.tick]
fair = "weak"
do = ["heat = lit ? min(heat + 1, HOT) : 0"]

[calls.ignite]
outcomes = ["caught", "failed"]
late = true
fair = "weak"
do = ["lit = outcome == caught"]

[gates]
idle = "mode == cold"
may_burn = "mode == burning && !door_open"

[on]
start = ["require idle", "mode = asked", "new_tag ignite", "call ignite"]
ignite_result = ["require current_attempt && mode == asked", "mode = outcome == caught ? burning : cold"]
stop = ["mode = cold", "blinks = 0"]
tick = ["gas = true if may_burn", "run blink if !quiet"]
blink = ["require blinks < BLINKS", "blinks += 1", "beep = true"]

[watch]
serve = ["served = true if gas"]
forget = ["served = false if !lit"]

[invariants]
no-raw-gas = "implies(gas, lit)"
shut = "!(gas && door_open)"

[witnesses]
fired = "heat == HOT"

[always_possible]
can-rest = "idle"

[leads_to]
answered = { from = "mode == asked", to = "mode != asked" }

[no_deadlock]
alive = "false"
`

func loadText(name, text string) (subject.Editable, error) {
	return machine.Kind.Load(traces.Origin{Name: name, Sources: []traces.Source{{Name: name, Text: text}}}, nil)
}

// edited loads a text in which each of some strings is replaced by the one after it.
func edited(t *testing.T, text string, pairs ...string) subject.Editable {
	t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		if !strings.Contains(text, pair[0]) {
			t.Fatalf("the machine has no %q", pair[0])
		}
		text = strings.ReplaceAll(text, pair[0], pair[1])
	}
	source, err := loadText("m.toml", text)
	if err != nil {
		t.Fatal(err)
	}
	return source
}

func gated(t *testing.T, base, candidate subject.Editable, accept ...string) *report.Report {
	t.Helper()
	r, err := gate.Run(t.Context(), gate.Base{Name: "base", Source: base}, candidate, gate.Options{Accept: accept})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func messages(findings []report.Finding) string {
	var lines []string
	for _, f := range findings {
		lines = append(lines, f.Message)
	}
	return strings.Join(lines, "\n")
}

func digest(s subject.Source) string {
	whole, _ := s.Digest()
	return whole
}

func TestARefactoringHasNoEditsAndKeepsTheDigest(t *testing.T) {
	base := edited(t, kiln)
	for name, pairs := range map[string][]string{
		"comments and words":     {"[events.door]", "# the door\n[events.door]\nactor = 'potter'\nmeans = 'it swings'", `lit = "bool"`, `lit = { type = "bool", means = "a flame" }`},
		"the order of entries":   {"[events.start]\n", "", "[calls.ignite]", "[events.start]\n[calls.ignite]", "lit = \"bool\"\n", "", "[effects]", "lit = \"bool\"\n[effects]"},
		"the order of values":    {`"asked", "burning"]`, `"burning", "asked"]`, `"caught", "failed"]`, `"failed", "caught"]`},
		"independent steps":      {`"mode = asked", "new_tag ignite"`, `"new_tag ignite", "mode = asked"`, `"mode = cold", "blinks = 0"`, `"blinks = 0", "mode = cold"`},
		"operands and De Morgan": {"mode == burning && !door_open", "!(door_open || burning != mode)", "implies(gas, lit)", "lit or not gas"},
		"arithmetic":             {"blinks < BLINKS", "BLINKS - 1 >= blinks", "blinks += 1", "blinks = 1 + blinks"},
		"set and a start":        {"beep = true", "set beep", `door_open = "bool"`, `door_open = { type = "bool", start = false }`},
		"names of helpers":       {"may_burn", "armed", "run blink ", "run flash ", "blink = ", "flash = ", "HOT", "TOP", "phase", "stage", "serve = ", "note = "},
		"a gate is inlined":      {"idle = \"mode == cold\"\n", "", "idle", "mode == cold"},
		"a handler is extracted": {`stop = ["mode = cold", `, "rest = ['mode = cold']\nstop = ['run rest', "},
		"require becomes if":     {`"require blinks < BLINKS", "blinks += 1", "beep = true"`, `"beep = true if blinks < BLINKS", "blinks += 1 if blinks < BLINKS"`, `"run blink if !quiet"`, `"require !quiet", "run blink"`},
		"watch lists are joined": {"if gas\"]\nforget = [", `if gas", `},
	} {
		t.Run(name, func(t *testing.T) {
			candidate := edited(t, kiln, pairs...)
			if d := candidate.Diff(base); len(d.Edits)+len(d.Weakenings) > 0 || !d.SameDesign || digest(candidate) != digest(base) {
				t.Errorf("same digest %t, edits:\n%s\nweakenings:\n%s", digest(candidate) == digest(base), messages(d.Edits), messages(d.Weakenings))
			}
		})
	}
}

func TestAnOrderThatMattersIsKept(t *testing.T) {
	const text = `format = 2
machine = "m"
[types]
side = ["left", "right"]
[state]
owner = "side?"
last = "side"
busy = "[side]bool"
n = "0..3"
[events.go]
when = "owner != none && busy[owner]"
do = ["n = 1", "busy[left] = n > 0", "last = s for s in side"]
`
	for _, pairs := range [][]string{
		{"owner != none && busy[owner]", "busy[owner] && owner != none"},
		{`"n = 1", "busy[left] = n > 0"`, `"busy[left] = n > 0", "n = 1"`},
		{`"left", "right"`, `"right", "left"`, `last = "side"`, `last = { type = "side", start = "left" }`},
		{`"n = 1"`, `"require busy[owner] || true", "n = 1"`},
	} {
		if digest(edited(t, text)) == digest(edited(t, text, pairs...)) {
			t.Errorf("%q keeps the digest", pairs)
		}
	}
}

func TestTheGateProtectsTheSpec(t *testing.T) {
	const event = "[events.start]"
	for name, c := range map[string]struct {
		pairs []string
		want  string // the keys that need --accept
	}{
		"a design that keeps its promises": {[]string{`, "blinks = 0"]`, `]`}, ""},
		"a constant of the design":         {[]string{"BLINKS = 1", "BLINKS = 2"}, ""},
		"the design's memory":              {[]string{`"0..3"`, `{ type = "0..2", start = 1 }`}, ""},
		"a variable is renamed":            {[]string{"mode", "stage", "served", "fed"}, ""},
		"a new event":                      {[]string{event, event + "\n[events.slam]\ndo = ['door_open = false']"}, ""},
		"a new promise":                    {[]string{"[witnesses]", "[witnesses]\nbeeped = 'beep'"}, ""},
		"new truth and its steps": {[]string{
			"[truth]", "[truth]\ntries = '0..1'", `do = ["lit = false"]`, `do = ["tries = 0", "lit = false", "require door_open", "tries = 1"]`,
			"[watch]", "[watch]\ntry = ['tries = 1 if did(start)']",
		}, ""},
		"a new call that changes nothing": {[]string{"[gates]", "[calls.log]\noutcomes = ['done']\n[gates]", `"blinks = 0"`, `"blinks = 0", "call log"`}, ""},

		"a constant of the spec":      {[]string{"HOT = 2", "HOT = 1"}, "constants.HOT"},
		"a constant and a promise":    {[]string{"HOT = 2", "HOT = 1", "heat == HOT", "heat <= HOT"}, "constants.HOT witnesses.fired"},
		"a type that the spec reads":  {[]string{`"burning"]`, `"burning", "spare"]`}, "types.phase"},
		"a promise is removed":        {[]string{`shut = "!(gas && door_open)"`, ""}, "invariants.shut"},
		"a promise is renamed":        {[]string{"shut =", "closed ="}, "invariants.shut"},
		"a promise changes its table": {[]string{"[always_possible]", ""}, "always_possible.can-rest"},
		"a promise's gate":            {[]string{`idle = "mode == cold"`, `idle = "mode != asked"`}, "always_possible.can-rest"},
		"a narrower when":             {[]string{"[events.door]", "[events.door]\nwhen = 'idle || door_open'"}, "events.door"},
		"an event is removed":         {[]string{"[events.door]\ndo = [\"door_open = !door_open\"]", ""}, "events.door invariants.shut"},
		"fairness is added":           {[]string{"[events.stop]", "[events.stop]\nfair = 'weak'"}, "events.stop"},
		"a new fair event":            {[]string{event, event + "\n[events.nudge]\nfair = 'strong'"}, "events.nudge"},
		"late is removed":             {[]string{"late = true\nfair = \"weak\"", ""}, "calls.ignite leads_to.answered"},
		"an outcome is removed":       {[]string{`, "failed"]`, "]"}, "calls.ignite"},
		"truth starts otherwise":      {[]string{`served = "bool"`, `served = { type = "bool", start = true }`}, "truth.served"},
		"fewer initial states":        {[]string{`start = "any"`, "start = true"}, "state.quiet"},
		"truth becomes state":         {[]string{"lit = \"bool\"\n", "", "[state]", "[state]\nlit = 'bool'"}, "truth.lit"},
		"the world takes over memory": {[]string{`, "blinks = 0"]`, "]", `"blinks += 1", `, "", event, event + "\n[events.wear]\ndo = ['blinks = 1']"}, "state.blinks"},
		"a new watch writes truth":    {[]string{"[invariants]", "relight = ['lit = true if gas']\n[invariants]"}, "watch.relight"},
		"watch lists are swapped":     {[]string{"serve = [\"served = true if gas\"]\n", "", "[invariants]", "serve = ['served = true if gas']\n[invariants]"}, "watch.forget"},
		"a new call writes truth":     {[]string{"[gates]", "[calls.spark]\noutcomes = ['done']\ndo = ['lit = true']\n[gates]", `"gas = true if may_burn"`, `"gas = true if may_burn", "call spark if may_burn"`}, "calls.spark"},
		"new truth cuts steps short":  {[]string{"[truth]", "[truth]\non = { type = 'bool', start = true }", `["door_open = !door_open"]`, `["require on", "door_open = !door_open"]`}, "events.door"},
		"a new input leaks truth":     {[]string{"[state]", "[state]\nflame = 'bool'", `: 0"]`, `: 0", "flame = lit"]`}, "events.tick"},
		"a new waiver":                {[]string{"[watch]", "[waivers]\nx = 'why'\n[watch]"}, "waivers.x"},

		"the design stops setting an effect": {[]string{`"gas = true if may_burn", `, ""}, "invariants.no-raw-gas invariants.shut"},
		"a new event stands in for the design": {[]string{
			`"gas = true if may_burn", `, "", event, event + "\n[events.puff]\nwhen = 'lit && !door_open'\ndo = ['gas = true']",
		}, "events.puff"},
		"a new event is the only way back": {[]string{
			`stop = ["mode = cold", `, `reset = ["mode = cold", `, `do = ["lit = false"]`, "do = [\"lit = false\"]\n[events.reset]", "gas = true if may_burn", "gas = true if may_burn && blinks == 3",
			`start = ["require idle"`, "stop = ['blinks = 0']\n" + `start = ["require idle"`,
		}, "events.reset invariants.no-raw-gas invariants.shut"},
	} {
		t.Run(name, func(t *testing.T) {
			base, candidate := edited(t, kiln), edited(t, kiln, c.pairs...)
			r := gated(t, base, candidate)
			var keys []string
			for _, w := range r.Change.Weakenings {
				keys = append(keys, w.Subject)
			}
			if slices.Sort(keys); strings.Join(keys, " ") != c.want || r.Change.Allowed != (c.want == "") {
				t.Errorf("got %q, want %q: %s\n%s", keys, c.want, r.Change.Summary, messages(r.Change.Weakenings))
			}
			if r := gated(t, base, candidate, keys...); !r.Change.Allowed {
				t.Errorf("with each accepted: %s", r.Change.Summary)
			}
		})
	}
}

// till may charge twice, which a promise forbids.
const till = `format = 2
machine = "till"
[state]
paid = "bool"
[truth]
charges = "0..2"
overcharged = "bool"
[events.press]
[calls.charge]
outcomes = ["done", "declined"]
do = ["charges = min(charges + 1, 2) if outcome == done"]
[on]
press = ["call charge"]
charge_result = ["paid = true if outcome == done"]
[watch]
twice = ["overcharged = true if charges > 1"]
[invariants]
once = "!overcharged"
`

func TestARepairIsNoHollowing(t *testing.T) {
	r := gated(t, edited(t, till), edited(t, till, `"call charge"`, `"call charge if !paid"`))
	if !r.Change.Allowed || !slices.Equal(r.Change.Fixed, []string{"once"}) {
		t.Errorf("%s, fixed %q\n%s", r.Change.Summary, r.Change.Fixed, messages(r.Change.Weakenings))
	}
	r = gated(t, edited(t, till), edited(t, till, `"call charge"`, `"call charge if paid"`))
	if want := "invariants.once has less to judge than it had: no run now calls charge."; messages(r.Change.Weakenings) != want || r.Change.Fixed != nil {
		t.Errorf("a design that never charges: %s, fixed %q", messages(r.Change.Weakenings), r.Change.Fixed)
	}
}

func TestTheRepairOfARunTimeErrorIsAllowed(t *testing.T) {
	if r := gated(t, edited(t, kiln, `"require blinks < BLINKS", `, ""), edited(t, kiln)); !r.Change.Allowed {
		t.Errorf("%s\n%s", r.Change.Summary, messages(r.Change.Weakenings))
	}
}

func TestADesignCannotShutOutWhatItMustFace(t *testing.T) {
	const text = `format = 2
machine = "m"
[state]
risky = "bool"
cleared = "bool"
[effects]
opened = "bool"
[events.ask]
[events.push]
[events.revoke]
when = "risky"
[calls.verify]
outcomes = ["good", "bad"]
[on]
ask = ["risky = true", "call verify"]
verify_result = ["cleared = outcome == good"]
revoke = ["cleared = false"]
push = ["opened = cleared"]
[invariants]
checked = "implies(opened, cleared)"
`
	for want, pairs := range map[string][]string{
		"no run now calls verify":         {`"call verify"`, `"cleared = true"`},
		"no run now has the event revoke": {`"risky = true"`, `"risky = false"`},
	} {
		if r := gated(t, edited(t, text), edited(t, text, pairs...)); !strings.Contains(messages(r.Change.Weakenings), want) {
			t.Errorf("%q: %s", pairs, r.Change.Summary)
		}
	}
}

func TestANegatedGuardIsNoErrorInAProbe(t *testing.T) {
	const text = `format = 2
machine = "m"
[types]
worker = { interchangeable = 2 }
[state]
owner = "worker?"
busy = "[worker]bool"
[effects]
beep = "bool"
[events.ask]
args = ["w: worker"]
[on]
ask = ["require owner == none", "owner = w", "busy[w] = true", "beep = true"]
[invariants]
owner-works = "implies(owner != none, busy[owner])"
`
	if r := gated(t, edited(t, text), edited(t, text, `, "beep = true"`, "")); !r.Change.Allowed {
		t.Errorf("%s\n%s", r.Change.Summary, messages(r.Change.Weakenings))
	}
}

func TestTheShortestRunThatDiffers(t *testing.T) {
	for name, c := range map[string]struct {
		pairs     []string
		run, says string // or neither, if the two behave alike
	}{
		"other memory":         {[]string{"blinks += 1", "blinks = 3"}, "", ""},
		"a tag at other times": {[]string{`"mode = cold", `, `"mode = cold", "new_tag ignite", `}, "", ""},
		"an effect":            {[]string{"BLINKS = 1", "BLINKS = 2"}, "tick tick", "At the last step, with the change, beep is true instead of false."},
		"a lost tag": {
			[]string{`"new_tag ignite", `, "", `"blinks = 0"`, `"blinks = 0", "new_tag ignite if blinks > 0"`},
			"start(ignite=caught,late) stop start(ignite=caught,late) ignite_result(caught,older)", "mode is burning instead of asked",
		},
		"another call":   {[]string{`"blinks = 0"`, `"blinks = 0", "call ignite"`}, "stop(ignite=caught)", "it calls ignite instead of nothing; lit is true instead of false"},
		"an answer":      {[]string{`, "failed"]`, "]"}, "", "From here, with the change, start(ignite=failed) is no longer possible."},
		"a new event":    {[]string{"[events.start]", "[events.start]\n[events.knock]"}, "knock", "knock is possible, which it was not"},
		"a new effect":   {[]string{"[effects]", "[effects]\nclick = 'bool'", `"blinks = 0"`, `"blinks = 0", "set click"`}, "stop", "the new click becomes true"},
		"a start":        {[]string{`door_open = "bool"`, `door_open = { type = "bool", start = true }`}, "", "From the start, with the change, door_open is true instead of false."},
		"an error":       {[]string{`"require blinks < BLINKS", `, `"beep = true if blinks == 0", `, `, "beep = true"]`, "]"}, "tick tick tick", "From here, with the change, tick is a run-time error."},
		"a hidden start": {[]string{`{ type = "bool", start = "any" }`, `"bool"`}, "tick", "beep is true instead of false"},
	} {
		t.Run(name, func(t *testing.T) {
			compared, err := edited(t, kiln, c.pairs...).Compare(t.Context(), edited(t, kiln), "kiln", gate.Options{}.Search)
			switch {
			case err != nil:
				t.Fatal(err)
			case c.says == "" && compared.Verdict.Passed():
			case compared.Trace == nil:
				t.Errorf("the verdict is %v", compared.Verdict)
			case c.says == "" || strings.Join(compared.Trace.Actions(), " ") != c.run || !strings.Contains(compared.Trace.Summary, c.says):
				t.Errorf("got %q: %s", compared.Trace.Actions(), compared.Trace.Summary)
			}
		})
	}
}

func TestBlameFallsOnOneEditAmongMany(t *testing.T) {
	r := gated(t, edited(t, kiln), edited(t, kiln,
		"BLINKS = 1", "BLINKS = 2", "blinks", "flashes", "may_burn", "armed", `"mode = cold", "flashes = 0"`, `"flashes = 0", "mode = cold"`,
		"current_attempt && mode == asked", "waiting", "[gates]", "[gates]\nwaiting = 'mode == asked'"))
	const fault = `on.ignite_result has "require waiting" in place of "require current_attempt && mode == asked".`
	if len(r.Change.Blame) != 1 || messages(r.Change.Blame[0].Edits) != fault {
		t.Errorf("got %+v", r.Change.Blame)
	}
	want := "state.blinks is renamed to flashes.\nconstants.BLINKS is 2 in place of 1.\ngates.waiting is added: \"mode == asked\".\n" + fault
	if got := messages(r.Change.Edits); got != want {
		t.Errorf("the edits are:\n%s", got)
	}
}
