package reference

// This file draws a feature's variables, and the conditions and assignments over them.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/policy"
)

// A reach is how much a place can read.
type reach int

const (
	inGate    reach = iota // the game's facts, and state
	design                 // those, and the design's effects
	inState                // facts, state and truth
	inWorld                // those, and own effects
	afterStep              // everything
)

// A place is where a condition or a step stands. handler is the game's handler or gate, if any.
type place struct {
	reads   reach
	handler string
}

// A form is a type with some ways to use a variable of it, which is V. COND stands for a
// condition, and W for an argument of the feature's interchangeable type.
type form struct {
	values                int
	declared              string
	starts, tests, writes []string
	// These can be run-time errors.
	reckless, recklessTests []string
	needsSide               bool
}

func templates(text string) []string { return strings.Split(text, "; ") }

var (
	flagForm = form{
		declared: `"bool"`, values: 2, starts: templates(`true; "any"`), tests: templates("V; !V"),
		writes: templates("V = COND; V = COND; V = COND; set V; clear V; V = !V; V = V != (COND)"),
	}
	forms = []*form{&flagForm, &flagForm, &flagForm, &flagForm, {
		declared: `"0..2"`, values: 3, starts: templates(`1; "any"`), tests: templates("V == 0; V == 2; V > 0; V in [0, 2]; V % 2 == 1; V * 2 - 1 in 1..2"),
		writes:   templates("V = min(V + 1, 2); V = (V + 1) % 3; V = max(V - 1, 0); V = 0; V = COND ? 1 : 0; V += V < 2 && (COND) ? 1 : 0; V = count(i in bool, i == (COND))"),
		reckless: templates("V += 1; V -= 1"), recklessTests: templates("3 % (2 - V) == 1"),
	}, {
		declared: `["low", "mid", "top"]`, values: 3, starts: templates(`"mid"`), tests: templates("V == low; V != low; V == top; V in [low, top]"),
		writes: templates("V = low; V = mid; V = COND ? top : mid; V = V == low ? mid : top"),
	}, {
		declared: `"bool?"`, values: 3, starts: templates("false"), tests: templates("V == none; V == true; V != none && V; V == (COND)"),
		writes: templates("V = none; V = COND; V = COND"), reckless: templates("V = !V"), recklessTests: templates("!V"),
	}, {
		declared: `"[bool]bool"`, values: 4, starts: templates("[true, false]"), tests: templates("V[COND]; V[true]; all(i in bool, V[i]); any(i in bool, V[i] && i != (COND))"),
		writes: templates("V[COND] = COND; V[COND] = true; V[i] = false for i in bool; V[i] = i == (COND) for i in bool; V[i] = V[!i] != (COND) for i in bool"),
	}, {
		declared: `"[1..2]bool"`, values: 4, starts: templates("true"), tests: templates("V[1]; V[COND ? 1 : 2]; count(i in 1..2, V[i]) == 1"),
		writes:   templates("V[1] = COND; V[2] = V[1]; V[COND ? 1 : 2] = COND; V[i] = !V[3 - i] for i in 1..2"),
		reckless: templates("V[count(i in 1..2, V[i]) + 1] = true"),
	}, {
		declared: `"SIDE?"`, values: 3, tests: templates("V == none; V != none; V == W"), writes: templates("V = none; V = W; V = COND ? W : none"), needsSide: true,
	}, {
		declared: `"[SIDE]bool"`, values: 4, tests: templates("all(s in SIDE, V[s]); any(s in SIDE, V[s]); V[W]"),
		writes: templates("V[s] = COND for s in SIDE; V[W] = COND; V[W] = !V[W]"), needsSide: true,
	}}
)

// A variable's role is state or an effect, which the design writes, or else an input, truth or a
// mark. The spec writes those, and the last is an effect too.
type variable struct {
	name, role, side string
	form             *form
}

func (f *feature) declare(role string) {
	v := variable{fmt.Sprint(f.name, "_", role, len(f.variables)), role, f.name + "_side", oneOf(f.random, forms...)}
	if v.form.needsSide && !slices.ContainsFunc(f.variables, func(other variable) bool { return other.form.needsSide }) {
		f.set("types."+v.side, "{ interchangeable = 2 }")
	}
	table := map[string]string{"state": "state", "input": "state", "truth": "truth", "effect": "effects", "mark": "effects"}[role]
	declared := strings.ReplaceAll(v.form.declared, "SIDE", v.side)
	if v.form.starts != nil && f.oneIn(4) {
		if start := oneOf(f.random, v.form.starts...); table != "effects" || start != `"any"` && start[0] != '[' {
			declared = fmt.Sprintf("{ type = %s, start = %s }", declared, start)
		}
	}
	if f.set(table+"."+v.name, declared); table != "effects" {
		f.values *= v.form.values
	}
	f.variables = append(f.variables, v)
}

func (f *feature) has(role string) bool {
	return slices.ContainsFunc(f.variables, func(v variable) bool { return v.role == role })
}

var readRoles = [...]string{
	inGate: "state input", design: "state input effect", inState: "state input truth", inWorld: "state input truth effect mark", afterStep: "state input truth effect mark",
}

// use returns one of the templates for one of the variables that have one of the roles, or "".
func (f *feature) use(variables []variable, roles string, at place, templatesOf func(*form) []string) string {
	variables = slices.DeleteFunc(slices.Clone(variables), func(v variable) bool { return !strings.Contains(roles, v.role) })
	if len(variables) == 0 {
		return ""
	}
	v := oneOf(f.random, variables...)
	usable := slices.DeleteFunc(slices.Clone(templatesOf(v.form)), func(text string) bool {
		return strings.Contains(text, "W") && (f.sides == nil || v.side != f.name+"_side")
	})
	return f.fill(strings.NewReplacer("V", v.name, "W", "w", "SIDE", v.side).Replace(oneOf(f.random, usable...)), at)
}

// fill gives each COND a condition, mostly on the game.
func (f *feature) fill(text string, at place) string {
	for strings.Contains(text, "COND") {
		condition := f.fact(at)
		if f.oneIn(4) {
			condition = "(" + f.condition(at) + ")"
		}
		text = strings.Replace(text, "COND", condition, 1)
	}
	return text
}

// write returns an assignment that the place's half can make, or "".
func (f *feature) write(at place) string {
	roles := "input truth mark"
	if at.reads == design {
		roles = "state effect"
	}
	return f.use(f.variables, roles, at, func(of *form) []string {
		if f.Reckless && of.reckless != nil && f.oneIn(2) {
			return of.reckless
		}
		return of.writes
	})
}

// test returns a condition on a variable, or "".
func (f *feature) test(at place) string {
	variables := f.variables
	if f.earlier != nil && f.oneIn(12) {
		variables = oneOf(f.random, f.earlier...).variables
	}
	return f.use(variables, readRoles[at.reads], at, func(of *form) []string {
		if f.Reckless && of.recklessTests != nil && f.oneIn(4) {
			return of.recklessTests
		}
		return of.tests
	})
}

var (
	gameEvents = strings.Fields("tick cross finish deliver pause open_menu close_menu lose_focus gain_focus spawn possess unpossess destroy break_physics " +
		"mend_physics engine_pause engine_unpause recover_rival restart placement_result recover recovery_result pause_key menu_opened menu_closed focus_lost " +
		"focus_gained pawn_changed drive_denied rival_stuck frame gate_scored race_finished add_penalty")
	// localFacts has those of each handler and gate.
	localFacts = map[string]string{
		"restart": "career_saved", "placement_result": "verified current_attempt", "recovery_result": "verified current_attempt",
		"checkpoint": "sample_same_pawn sample_same_revision sample_same_epoch", "heat_warning": "heat_sampled heat_high compact_hud",
	}
)

// fact returns a condition on the game or on an argument.
func (f *feature) fact(at place) string {
	names := append(factsOf(policy.Observed), "world_paused", "finished", "chassis_ready")
	switch local := slices.Concat(strings.Fields(localFacts[at.handler]), f.locals); {
	case local != nil && f.oneIn(2):
		names = local
	case f.lentGates != nil && f.oneIn(4):
		names = f.lentGates
	case at.reads == afterStep && f.oneIn(4):
		names = []string{"before(" + f.fact(place{reads: inState}) + ")"}
	case at.reads == afterStep && f.oneIn(3):
		names = []string{"did(" + oneOf(f.random, slices.Concat(gameEvents, slices.Repeat(f.happenings, 5))...) + ")"}
	case at.reads == afterStep && f.oneIn(2):
		names = append(factsOf(policy.Effect), "ticked", "ticked", "penalised")
	case at.reads >= inState && f.oneIn(2):
		names = factsOf(policy.Truth)
	case at.reads != inGate && f.oneIn(6):
		names = []string{"racing", "motor", "recover", "restart_warning", "can_race(has_pawn)"}
	case at.reads == design && f.oneIn(12):
		names = []string{"penalised"}
	}
	return oneOf(f.random, "", "", "!") + bracketed(oneOf(f.random, names...))
}

func bracketed(text string) string {
	if strings.ContainsAny(text, " !") {
		return "(" + text + ")"
	}
	return text
}

func (f *feature) atom(at place) string {
	if at.reads == afterStep && f.oneIn(6) {
		return "before(" + f.atom(place{reads: inState}) + ")"
	}
	if f.oneIn(2) {
		if test := f.test(at); test != "" {
			return bracketed(test)
		}
	}
	return f.fact(at)
}

func (f *feature) condition(at place) string {
	if f.oneIn(2) {
		return f.atom(at)
	}
	return f.atom(at) + oneOf(f.random, " && ", " && ", " || ", " != ") + f.atom(at)
}

// rare returns a condition on a variable and more, which few runs meet, or none.
func (f *feature) rare(reads reach) string {
	at := place{reads: reads}
	parts := []string{f.atom(at), f.fact(at)}[f.random.IntN(2):]
	if test := f.test(at); test != "" {
		parts = append(parts, bracketed(test))
	}
	return strings.Join(parts, " && ")
}
