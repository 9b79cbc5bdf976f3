package naive

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/each/instance"
	"github.com/latebrake-tools/modelcheck/internal/limits/memlimit"
	"github.com/latebrake-tools/modelcheck/internal/limits/watchdog"
	"github.com/latebrake-tools/modelcheck/internal/panics"
	"github.com/latebrake-tools/modelcheck/invariants"
)

// A watcher follows one property through a search.
type watcher[S any] struct {
	invariants.Info
	tests []func(*S) bool // its functions over a state: none, one, or p and q
	step  instance.Test[S]
	marks [2][]bool // for a property of the whole graph, each test in each state
	found *finding
}

// A finding is a run that settles a property, or leads to a fault.
type finding struct {
	init    int
	actions []string
	loop    *int
	fault   string
}

func (w *watcher[S]) needsGraph() bool {
	return w.Kind == invariants.KindAlwaysPossible || w.Kind.IsLiveness()
}

func (c *checker[S]) watch(p invariants.Property[S]) {
	state, _, goal := p.Funcs()
	w := &watcher[S]{Info: p.Info(), step: instance.TestOf(&p, instance.FamiliesOf(c.plain.Actions))}
	w.tests = slices.DeleteFunc([]func(*S) bool{state, goal}, func(test func(*S) bool) bool { return test == nil })
	c.watchers, c.keepsGraph = append(c.watchers, w), c.keepsGraph || w.needsGraph()
}

// findingAt returns the shortest run to state id, and on by action unless that is none.
func (c *checker[S]) findingAt(id, action int, fault string) *finding {
	f := &finding{fault: fault}
	if action != none {
		f.actions = append(f.actions, c.actions[action].Name)
	}
	for ; c.nodes[id].parent != none; id = c.nodes[id].parent {
		f.actions = append(f.actions, c.actions[c.nodes[id].via].Name)
	}
	f.init = c.nodes[id].via
	slices.Reverse(f.actions)
	return f
}

// judge calls settles for each open property, and records what it settles.
func (c *checker[S]) judge(id, action int, settles func(w *watcher[S]) (settled bool, fault string)) {
	for _, w := range c.watchers {
		if w.found != nil {
			continue
		}
		settled, fault := w.protect(settles)
		if !settled && fault == "" {
			continue
		}
		w.found = c.findingAt(id, action, fault)
		fails := fault != "" || !w.Kind.IsWitness() && !w.NotPromised
		if c.options.FailFast && fails && !c.tooLong(w.found) {
			c.lastDepth = len(w.found.actions)
		}
	}
}

func (w *watcher[S]) protect(settles func(w *watcher[S]) (bool, string)) (settled bool, fault string) {
	defer func() {
		if cause := recover(); cause != nil {
			fault = panics.Describe(fmt.Sprintf("property %q", w.Name), cause)
		}
	}()
	return settles(w)
}

// tooLong reports whether f goes beyond what the limits let a search claim.
func (c *checker[S]) tooLong(f *finding) bool {
	return len(f.actions) > c.lastDepth || f.loop == nil && c.options.MaxDepth > 0 && len(f.actions) > c.options.MaxDepth
}

func (c *checker[S]) judgeState(id int, s *S) {
	c.judge(id, none, func(w *watcher[S]) (bool, string) {
		if w.needsGraph() {
			for k, test := range w.tests {
				w.marks[k] = append(w.marks[k], test(s))
			}
		}
		return w.Kind == invariants.KindAlways && !w.tests[0](s) || w.Kind == invariants.KindSometimes && w.tests[0](s), ""
	})
}

func (c *checker[S]) judgeInitialState(id int) {
	c.judge(id, none, func(w *watcher[S]) (bool, string) {
		return w.Kind == invariants.KindRefines && !w.tests[0](c.copyOf(id)), ""
	})
}

func (c *checker[S]) judgeDeadEnd(id int, s *S) {
	c.judge(id, none, func(w *watcher[S]) (bool, string) {
		return w.Kind == invariants.KindNoDeadlock && (len(w.tests) == 0 || !w.tests[0](s)), ""
	})
}

// judgeStep judges a transition. bare is after without its effects.
func (c *checker[S]) judgeStep(id, action int, before, after, bare *S) {
	c.judge(id, action, func(w *watcher[S]) (bool, string) {
		if w.step.Exists() {
			return w.step.Holds(before, &c.actions[action], after) == w.Kind.IsWitness(), ""
		}
		for _, test := range w.tests {
			if c.typ.HasEffects() && w.readsEffects(test, after, bare) {
				return true, fmt.Sprintf("property %q depends on an effect", w.Name)
			}
		}
		return false, ""
	})
}

// readsEffects leaves a panic on the bare state to be found in that state's turn.
func (w *watcher[S]) readsEffects(test func(*S) bool, after, bare *S) bool {
	without, fault := w.protect(func(*watcher[S]) (bool, string) { return test(bare), "" })
	return fault == "" && test(after) != without
}

// judgeGraph decides the properties that need the whole graph. In a part of it, it can only find a fair loop.
func (c *checker[S]) judgeGraph(ctx context.Context) {
	if !c.keepsGraph || c.failure != nil || c.full || c.lastDepth != math.MaxInt || len(c.graph) < len(c.nodes) {
		return
	}
	if !c.limit.Fits(c.graph.bytes()) {
		c.stopped = memlimit.Reached(c.options.MaxMemory).Error()
		return
	}
	// One more state stands for all that the limits turned away.
	for _, edges := range c.graph {
		for i := range edges {
			if edges[i].to == none {
				edges[i].to = int32(len(c.nodes))
			}
		}
	}
	c.graph = append(c.graph, nil)
	reversed, explored := c.graph.reversed(), c.graph.where(func(s int) bool { return s < len(c.nodes) && !c.nodes[s].outside })
	for _, w := range c.watchers {
		switch {
		case w.found != nil || ctx.Err() != nil:
		case w.Kind == invariants.KindAlwaysPossible && c.stopped == "":
			everywhere := slices.Repeat([]bool{true}, len(c.graph))
			hopeful := c.graph.where(func(s int) bool { return !explored[s] || w.marks[0][s] })
			if trapped := slices.Index(reversed.reach(hopeful, everywhere), false); trapped >= 0 {
				w.found = c.findingAt(trapped, none, "")
			}
		case w.Kind.IsLiveness():
			w.found = c.findLasso(ctx, reversed, explored, w)
		}
	}
	if ctx.Err() != nil {
		c.stopped = watchdog.Interruption(ctx)
	}
}
