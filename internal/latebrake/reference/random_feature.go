package reference

// This file draws one feature: a few variables with the events, calls, steps and promises about them.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/policy"
)

// A feature's names all begin with its own, and it mostly reads no other's variables.
type feature struct {
	*draft
	name       string
	acts       bool
	variables  []variable
	happenings []string
	// locals are conditions on the arguments in scope, and sides the names of interchangeable ones.
	locals, sides []string
}

var (
	hooks        = []string{"frame", "gate_scored", "race_finished"}
	gameHandlers = strings.Fields("restart restart placement_result placement_result recover recover recovery_result recovery_result pause_key pause resume " +
		"menu_opened menu_closed focus_lost focus_gained pawn_changed drive_denied rival_stuck frame frame frame gate_scored gate_scored race_finished")
	gameSteps = strings.Fields("add_penalty add_penalty add_penalty add_penalty charge_fee charge_fee reset_race pause_world pause_world unpause_world " +
		"neutralise neutralise move_rival request_placement assume_placed reset_guard forget_pawn bind_possessed_pawn new_recovery_tag new_epoch new_revision " +
		"forget_sample open_menu close_menu suspend_heat reset_heat clear_estimate suspend_rival_heat reset_rival_heat")
	feeSteps = strings.Fields("add_penalty add_penalty add_penalty stage_fee commit_staged commit_staged settle_fee")
	deniable = strings.Fields("clock recover motor rival checkpoint")
)

func (d *draft) addFeature(name string, acts bool) {
	f := &feature{draft: d, name: name, acts: acts}
	f.declare(oneOf(d.random, "state", "state", "input", "truth"))
	if d.oneIn(3) {
		f.declare(oneOf(d.random, "state", "input", "truth"))
	}
	if acts && !f.has("state") && !f.has("input") {
		f.declare(oneOf(d.random, "state", "input"))
	}
	if d.oneIn(3) {
		f.declare(oneOf(d.random, "effect", "effect", "mark"))
	}
	if f.has("state") || f.has("effect") {
		for range 1 + d.random.IntN(3) {
			f.addTo(oneOf(d.random, gameHandlers...), f.write)
		}
	}
	for i := range oneOf(d.random, 0, 1, 1, 2) {
		f.addEvent(fmt.Sprint(name, "_event", i))
	}
	if d.oneIn(3) {
		f.addCall(name + "_ask")
	}
	if f.has("input") || f.has("truth") || f.has("mark") {
		f.set("watch."+name, list(f.specSteps(afterStep, 1+d.random.IntN(2))))
	}
	if acts {
		for range 1 + d.random.IntN(3) {
			oneOf(d.random, f.addGameStep, f.addGameStep, f.addGameStep, f.changeGate, f.changeGate, f.addDenial)()
		}
	} else if d.oneIn(4) {
		f.addTo(oneOf(d.random, gameHandlers...), func(place) string { return oneOf(d.random, "add_penalty", "suspend_heat") })
	}
	f.addPromises()
	d.earlier = append(d.earlier, f)
}

// addTo puts a step in a handler, sometimes by way of a helper or behind a require.
func (f *feature) addTo(handler string, draw func(place) string) {
	at := place{reads: design, handler: handler}
	step := f.maybeIf(draw(at), at)
	helper := fmt.Sprint(f.name, "_helper", len(f.handlers))
	switch f.random.IntN(8) {
	case 0, 1:
		f.handlers[helper] = []string{"require " + f.condition(at), step}
		step = f.maybeIf("run "+helper, at)
	case 2:
		if f.acts || slices.Contains(hooks, handler) {
			f.handlers[helper], step = []string{step}, "switch_to "+helper+" if "+f.condition(at)
		}
	}
	f.insert(handler, step)
}

func (f *feature) maybeIf(step string, at place) string {
	if f.oneIn(3) {
		return step
	}
	return step + " if " + f.condition(at)
}

func (f *feature) gameStep(at place) string {
	switch {
	case (at.handler == "recover" || at.handler == "recovery_result") && !f.oneIn(3):
		return oneOf(f.random, feeSteps...)
	case f.lentHandlers != nil && f.oneIn(3):
		return "run " + oneOf(f.random, f.lentHandlers...)
	}
	return oneOf(f.random, gameSteps...)
}

func (f *feature) addGameStep() {
	switch f.random.IntN(12) {
	case 0:
		f.insert("car_driven", "require "+f.condition(place{reads: inGate}))
	case 1, 2:
		handler := oneOf(f.random, gameHandlers...)
		f.insert(handler, "require "+f.condition(place{reads: design, handler: handler}))
	default:
		f.addTo(oneOf(f.random, gameHandlers...), f.gameStep)
	}
}

func (f *feature) changeGate() {
	gate := oneOf(f.random, "racing", "clock", "recover", "motor", "rival", "sample", "checkpoint", "checkpoint", "restart_warning", "heat_warning")
	f.joinGate(gate, oneOf(f.random, "&&", "&&", "||"), f.condition(place{reads: inGate, handler: gate}))
}

func (d *draft) joinGate(gate, operator, condition string) {
	if old, changed := d.gates[gate]; changed {
		d.gates[gate] = fmt.Sprintf("(%s) %s (%s)", old, operator, condition)
	} else {
		d.gates[gate] = fmt.Sprintf("inherited %s (%s)", operator, condition)
	}
}

// addDenial mostly has the gates keep it.
func (f *feature) addDenial() {
	key, must := fmt.Sprint("denials.", f.name, "-denial", len(f.entries)), f.condition(place{reads: oneOf(f.random, inGate, inGate, inState)})
	var denies []string
	for _, i := range f.random.Perm(len(deniable))[:oneOf(f.random, 1, 1, 2, 5)] {
		denies = append(denies, deniable[i])
	}
	if !f.oneIn(3) {
		must = f.condition(place{reads: inGate})
		for _, gate := range denies {
			f.joinGate(gate, "&&", "!("+must+")")
		}
	}
	f.set(key+".denies", list(denies))
	f.text(key+".must", must)
	if f.oneIn(2) {
		f.text(key+".may", oneOf(f.random, "", "("+must+") || ")+f.condition(place{reads: inState}))
	}
}

// takeArguments may give an event or a call one, and returns what a caller could pass.
func (f *feature) takeArguments(key string, ofCall bool) (passed string) {
	switch f.random.IntN(6) {
	case 0:
		f.set(key+".args", `["up: bool"]`)
		f.locals = []string{"up", "!up"}
		return "(COND)"
	case 1:
		f.set(key+".args", `["n: 1..2"]`)
		f.locals = []string{"n == 1", "n > 1"}
		return "(COND ? 1 : 2)"
	}
	if !ofCall && slices.ContainsFunc(f.variables, func(v variable) bool { return v.form.needsSide }) {
		f.set(key+".args", list([]string{"w: " + f.name + "_side"}))
		f.sides = []string{"w"}
	}
	return ""
}

func (f *feature) specSteps(reads reach, n int) (steps []string) {
	at := place{reads: reads}
	for range n {
		if step := f.write(at); step != "" {
			if f.oneIn(8) {
				steps = append(steps, "require "+f.condition(at))
			}
			steps = append(steps, f.maybeIf(step, at))
		}
	}
	return steps
}

// designSteps returns those of an own event's or result's handler.
func (f *feature) designSteps() (steps []string) {
	at := place{reads: design}
	for range 1 + f.random.IntN(2) {
		step := f.write(at)
		if f.acts && f.oneIn(2) {
			step = oneOf(f.random, f.gameStep(at), f.gameStep(at), f.gameStep(at), "run pause", "run resume")
		}
		if step != "" {
			steps = append(steps, f.maybeIf(step, at))
		}
	}
	return steps
}

func (f *feature) addEvent(name string) {
	key := "events." + name
	f.takeArguments(key, false)
	if f.oneIn(2) {
		f.text(key+".when", f.condition(place{reads: inState}))
	}
	if fair := oneOf(f.random, "", "", "weak", "strong"); fair != "" {
		f.text(key+".fair", fair)
	}
	f.set(key+".do", list(f.specSteps(inWorld, f.random.IntN(3))))
	steps := f.designSteps()
	if f.acts && f.oneIn(2) {
		press := f.maybeIf("press "+oneOf(f.random, "restart", "recover", "pause_key"), place{reads: design})
		steps = slices.Insert(steps, f.random.IntN(len(steps)+1), press)
	}
	f.handlers[name], f.happenings, f.locals, f.sides = steps, append(f.happenings, name), nil, nil
}

func (f *feature) addCall(name string) {
	key, callers := "calls."+name, slices.Concat(gameHandlers, slices.Repeat(f.happenings, 8))
	passed := f.takeArguments(key, true)
	late, outcomes := f.oneIn(2), []string{"done", "failed"}
	if late && (passed != "" || f.oneIn(2)) { // each result that can be pending doubles the states
		outcomes = outcomes[:1]
	} else {
		f.locals = append(f.locals, "outcome == done", "outcome == failed")
	}
	f.set(key+".outcomes", list(outcomes))
	f.set(key+".do", list(f.specSteps(inWorld, f.random.IntN(2))))
	f.locals = append(f.locals, "current_attempt")
	f.handlers[name+"_result"] = f.designSteps()
	if late {
		f.set(key+".late", "true")
		f.values *= len(outcomes) + len(f.locals)
		if f.oneIn(3) {
			f.locals = append(f.locals, "latest")
		}
		f.set(key+".delivered", list(f.specSteps(inWorld, f.random.IntN(2))))
		if fair := oneOf(f.random, "", "", "weak", "strong"); fair != "" {
			f.text(key+".fair", fair)
		}
	}
	f.locals = nil
	for range oneOf(f.random, 1, 1, 2) {
		f.addTo(oneOf(f.random, callers...), func(at place) string { return f.fill("call "+name+passed, at) })
	}
	if late && f.oneIn(2) {
		f.addTo(oneOf(f.random, callers...), func(place) string { return "new_tag " + name })
	}
	f.happenings = append(f.happenings, name, name+"_result")
}

func (f *feature) addPromises() {
	state := place{reads: inState}
	f.text("invariants."+f.name+"-holds", "!("+f.rare(inState)+")")
	f.text("invariants."+f.name+"-steps", oneOf(f.random, "!("+f.rare(afterStep)+")", "implies("+f.rare(afterStep)+", "+f.condition(place{reads: afterStep})+")"))
	f.text("witnesses."+f.name+"-seen", f.rare(oneOf(f.random, inState, afterStep)))
	if f.oneIn(2) {
		f.text("always_possible."+f.name+"-possible", f.condition(state))
	}
	if f.oneIn(2) {
		key := "leads_to." + f.name + "-follows"
		if f.oneIn(4) {
			f.text(key+".for", "up in bool")
			f.locals = []string{"up"}
		}
		f.text(key+".from", f.condition(state))
		f.text(key+".to", cmp.Or(oneOf(f.random, "", f.test(state)), f.condition(state)))
		f.locals = nil
	}
	if f.oneIn(3) { // what fairness is for
		goal, key := f.name+"_served", "events."+f.name+"_serve"
		when := f.condition(state)
		f.text("truth."+goal, "bool")
		f.values *= 2
		f.text(key+".when", when)
		f.text(key+".fair", oneOf(f.random, "weak", "strong"))
		f.set(key+".do", list([]string{goal + " = true"}))
		f.set("leads_to."+f.name+"-served", fmt.Sprintf("{ from = %q, to = %q }", when, goal+oneOf(f.random, "", " || !("+when+")", " || "+f.condition(state))))
	}
}

// factsOf returns the names of the game's facts of some kinds.
func factsOf(kinds ...policy.FactKind) (names []string) {
	for _, f := range words.Facts {
		if slices.Contains(kinds, f.Kind) {
			names = append(names, f.Name)
		}
	}
	return names
}
