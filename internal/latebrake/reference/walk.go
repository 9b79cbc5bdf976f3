package reference

import "slices"

// themes multiply the weights of some events. An even mix rarely lets a race run for
// long, or lets a result outlive its pawn.
var themes = []map[string]int{
	{},
	{"tick": 12, "cross": 6},
	{"spawn": 6, "possess": 8, "destroy": 10, "restart": 2, "deliver": 2},
	{"recover": 5, "deliver": 3, "tick": 3, "cross": 3, "restart": 2, "recover_rival": 6},
}

// crowded are further themes for a world with no bound, in which pawns and results pile up.
var crowded = []map[string]int{
	{"spawn": 8, "possess": 8, "destroy": 8, "restart": 8, "deliver": 4},
	{"recover": 8, "deliver": 4, "restart": 1, "tick": 2},
}

// A Walk takes random steps in a world. It has a theme, and shuns some other events.
type Walk struct {
	*World
	deck []*event
}

// NewWalk returns a walk from w.
func NewWalk(w *World) *Walk {
	walk, theme := &Walk{World: w, deck: []*event{&events[0]}}, oneOf(w.random, themes...)
	if w.policy.Assume.Unbounded() && w.oneIn(2) {
		theme = oneOf(w.random, crowded...)
	}
	all := events
	if w.machine != nil {
		all = slices.Concat(events, ownEvents)
	}
	for i, e := range all {
		factor, favoured := theme[e.name]
		if !favoured {
			factor = oneOf(w.random, 0, 1, 1, 1, 2)
		}
		walk.deck = append(walk.deck, slices.Repeat([]*event{&all[i]}, e.weight*factor)...)
	}
	return walk
}

// Step lets one event happen, and judges it.
func (w *Walk) Step() *Step {
	before := w.snapshot()
	w.clearEffects()
	for {
		e := oneOf(w.random, w.deck...)
		step := &Step{Event: e.name, Effects: noEffects(), replies: map[string][]reply{}}
		t := &turn{World: w.World, Step: step, before: before, beforeFees: before.race, did: map[string]bool{}}
		if happened := e.happen(t); happened {
			t.end()
			return step
		}
	}
}

// end records ground truth, runs the watches and judges the step.
func (t *turn) end() {
	if t.record != nil {
		t.record()
	}
	t.did[t.Event] = true
	t.measure(t.before)
	t.watch()
	after := t.snapshot()
	if t.before.waived["checkpoint"] || after.waived["checkpoint"] {
		t.truth.followed = nil
	}
	t.judge(t.before, after)
}
