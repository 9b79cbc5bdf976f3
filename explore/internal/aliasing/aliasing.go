// Package aliasing finds out whether storing states by value has changed what a
// machine does. What it finds is the "storage" assumptions of a result.
//
// A search separates shared memory, merges nil with empty, and forgets addresses; see
// [snapshot.Detail]. Once it is over, this package tests differentially, in three
// phases that each have a budget of steps and of time:
//
//  1. It takes steps again from sampled states that cover every action, and queues
//     each result that has such a detail.
//  2. It goes on breadth first from those "live" values as plain Go would, and compares
//     each function's answer with the one that it gives for the stored value.
//  3. It does the same along a run from an initial state to each action.
//
// It samples, so it can miss a difference; one that it reports was seen.
package aliasing

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/latebrake-tools/modelcheck/explore/internal/search"
	"github.com/latebrake-tools/modelcheck/explore/internal/snapshot"
	"github.com/latebrake-tools/modelcheck/internal/each/instance"
	"github.com/latebrake-tools/modelcheck/internal/limits/watchdog"
	"github.com/latebrake-tools/modelcheck/internal/values/deep"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

// Each phase may take this many steps on small states, and fewer on large ones.
// Slow functions meet the time limit first.
const (
	phaseSteps = 1 << 14
	smallState = 128             // bytes
	phaseTime  = 2 * time.Second // or as long as the search took
)

// Findings are the assumptions that storing adds to a search.
type Findings struct {
	// Differences has one for each detail that was seen to change an answer.
	Differences []model.Assumption
	// Sharing has one if two pointers share a target, whether or not that matters.
	Sharing []model.Assumption
}

// Compare looks at the states of s, which sum describes. If it cannot finish, it
// marks sum as stopped.
func Compare[S any](s *search.Search[S], sum *search.Summary, m model.Machine[S], props []invariants.Property[S]) Findings {
	typ, err := deep.For[S]()
	faulty := slices.ContainsFunc(sum.Findings, func(f *search.Finding) bool { return f != nil && f.Fault != "" })
	if err != nil || typ.Flat() || sum.CutShort || faulty {
		return Findings{}
	}
	w := watchdog.New(s.Context)
	c := &comparer[S]{
		search: s, typ: typ, machine: watchdog.Machine(w, m), props: watchdog.Properties(w, props), families: instance.FamiliesOf(m.Actions),
		stepBudget: max(2*len(m.Actions), phaseSteps/(1+s.ReferencedBytes()/smallState)),
		maxSteps:   math.MaxInt, maxBytes: math.MaxInt,
		timeBudget: s.TimeBudget(max(phaseTime, sum.Elapsed)),
		seen:       map[string]bool{}, queued: map[cause]int{}, reported: map[snapshot.Detail]bool{}, blamed: map[string]bool{},
		writes: map[string]snapshot.Writes{},
	}
	for _, a := range m.Actions {
		c.writes[a.Name] = snapshot.Writes{}
	}
	fault := w.Run(func() {
		c.seed(int(sum.States))
		if sum.Stopped != "" {
			c.maxSteps, c.maxBytes = sum.Depth, 2*c.largest
		}
		c.searchQueued()
	})
	if fault == nil && len(c.seen) > 0 {
		runs := c.runsToActions(sum.Depth)
		fault = w.Run(func() { c.replay(runs) })
	}
	if fault == nil && s.Context.Err() != nil {
		fault = &watchdog.Fault{Reason: watchdog.Interruption(s.Context)}
	}
	if fault != nil {
		c.stop(sum, fault)
	}
	return c.Findings
}

type comparer[S any] struct {
	Findings
	search   *search.Search[S]
	typ      *deep.Type[S]
	machine  model.Machine[S]
	props    []invariants.Property[S]
	families instance.Families

	stepBudget, left int           // steps: for one phase, and for the rest of this one
	timeBudget       time.Duration // for one phase
	began            time.Time
	at               *route

	// Beyond a search's limit, values may grow without bound. These keep near to it.
	maxSteps, maxBytes int
	largest            int // key so far

	seen     map[string]bool // the values that have been queued
	queues   [][]*node[S]    // one for each cause, so that a common one cannot crowd out the rest
	queued   map[cause]int
	reported map[snapshot.Detail]bool
	blamed   map[string]bool // the differences whose cause has been looked for

	// writes, by action, keeps the user's own pointers from a Do that would write through them.
	writes map[string]snapshot.Writes
}

func (c *comparer[S]) writesOf(a *model.Action[S]) snapshot.Writes {
	return c.writes[c.families.Bare(a.Name)]
}

// A node is a live value, with what storing it would lose.
type node[S any] struct {
	*snapshot.State[S]
	causes []cause
	route  *route
}

// A cause is a detail, and the action that brought it about: "" for the initial state.
type cause struct {
	snapshot.Detail
	action string
}

// A route is a step, or else a start: an index in Init, or a stored state.
type route struct {
	before      *route
	action      string
	init, state int
	steps       int // since the start
}

func (r *route) then(action string) *route {
	return &route{before: r, action: action, steps: r.steps + 1}
}

const notStored = -1

func (c *comparer[S]) beginPhase() { c.left, c.began = c.stepBudget, time.Now() }

func (c *comparer[S]) withinBudget() bool {
	return c.left > 0 && time.Since(c.began) < c.timeBudget && c.search.Context.Err() == nil
}

// newNode returns the node for l, which may be nil. parent is where r comes from.
func newNode[S any](l *snapshot.State[S], parent []cause, r *route) *node[S] {
	if l == nil {
		return nil
	}
	n := &node[S]{State: l, route: r}
	for _, detail := range l.Details() {
		if i := slices.IndexFunc(parent, func(old cause) bool { return old.Detail == detail }); i >= 0 {
			n.causes = append(n.causes, parent[i])
		} else {
			n.causes = append(n.causes, cause{detail, r.action})
		}
	}
	return n
}

func (c *comparer[S]) initial(i int) *node[S] {
	return newNode(snapshot.Initial(c.typ, &c.machine.Init[i]), nil, &route{init: i, state: notStored})
}

// seed queues the initial states, and the results of steps from stored ones.
func (c *comparer[S]) seed(states int) {
	c.beginPhase()
	for i := range search.EvenSample(len(c.machine.Init), c.stepBudget) {
		c.noteSharing(&c.machine.Init[i])
		c.enqueue(c.initial(i))
	}
	read := c.search.Reader()
	for round, f := range c.search.Firings() {
		if round > 1 && (c.left < c.stepBudget/2 || !c.withinBudget()) || c.search.Context.Err() != nil {
			break
		}
		c.seedStep(read(f.State), f.State, &c.machine.Actions[f.Action])
	}
	for id := range search.EvenSample(states, max(0, c.left)/max(1, len(c.machine.Actions))) {
		state := read(id)
		for a := 0; a < len(c.machine.Actions) && c.withinBudget(); a++ {
			c.seedStep(state, id, &c.machine.Actions[a])
		}
	}
}

func (c *comparer[S]) seedStep(state *S, id int, a *model.Action[S]) {
	c.at = &route{state: id}
	steps := stepsOf(a, state)
	for i := range steps {
		c.seedResult(state, &steps[i])
	}
}

func (c *comparer[S]) seedResult(state *S, a *model.Action[S]) {
	c.left--
	live, rerun := snapshot.Stored(c.typ, state), snapshot.Stored(c.typ, state).Value
	noteWrites := live.WatchWrites(c.writesOf(a))
	if c.do(a, live.Value) && c.do(a, rerun) {
		noteWrites()
		c.noteSharing(live.Value)
		c.enqueue(newNode(live.Next(rerun), nil, c.at.then(a.Name)))
	}
}

func (c *comparer[S]) noteSharing(state *S) {
	if c.Sharing != nil || !c.typ.HasPointers() {
		return
	}
	if first, second, found := snapshot.Shared(c.typ, state); found {
		c.Sharing = []model.Assumption{{
			Name: "pointers", Value: "unshared",
			Meaning: fmt.Sprintf("%s and %s share a value, but each step gives each its own copy; if an edit to one must show in the other, use an index", first, second),
		}}
	}
}

// unreported returns n's likeliest cause that has not been reported, if it has one.
func (c *comparer[S]) unreported(n *node[S]) (cause, bool) {
	for _, cause := range n.causes {
		if !c.reported[cause.Detail] {
			return cause, true
		}
	}
	return cause{}, false
}

// enqueue keeps n, which may be nil, if it is new and could show something.
func (c *comparer[S]) enqueue(n *node[S]) {
	if n == nil {
		return
	}
	cause, open := c.unreported(n)
	if !open {
		return
	}
	key, _ := c.typ.AppendKey(nil, n.Value) // a node has no cycle
	for _, cause := range n.causes {
		key = append(append(append(key, byte(cause.Kind)), cause.Field...), cause.Other...)
	}
	if c.seen[string(key)] || n.route.steps > c.maxSteps || len(key) > c.maxBytes {
		return
	}
	c.seen[string(key)], c.largest = true, max(c.largest, len(key))
	if _, known := c.queued[cause]; !known {
		c.queued[cause], c.queues = len(c.queues), append(c.queues, nil)
	}
	c.queues[c.queued[cause]] = append(c.queues[c.queued[cause]], n)
}

// searchQueued searches breadth-first from the queued values, for as long as they have
// something to lose. In a small machine that is every value which plain Go can reach.
func (c *comparer[S]) searchQueued() {
	c.beginPhase()
	for busy := true; busy; {
		busy = false
		for i := 0; i < len(c.queues) && c.withinBudget(); i++ {
			if len(c.queues[i]) > 0 {
				n := c.queues[i][0]
				c.queues[i], busy = c.queues[i][1:], true
				c.expand(n)
			}
		}
	}
	c.queues, c.queued = nil, map[cause]int{}
}

func (c *comparer[S]) expand(n *node[S]) {
	if _, open := c.unreported(n); !open {
		return
	}
	v := c.compareState(n)
	for a := 0; a < len(c.machine.Actions) && c.withinBudget(); a++ {
		for _, step := range c.compareChoice(n, v, &c.machine.Actions[a]) {
			c.enqueue(c.compareStep(n, v, &step))
		}
	}
}

// runsToActions returns runs that end in a step of each action, as far as the
// budget goes. They carry a detail further than searchQueued can in a large machine.
func (c *comparer[S]) runsToActions(depth int) (runs []*search.Finding) {
	c.beginPhase()
	for round, f := range c.search.Firings() {
		if round > 1 || (len(runs)+1)*(depth+1) > c.stepBudget || !c.withinBudget() {
			break
		}
		if run := c.search.PathTo(f.State); run.Init >= 0 {
			run.Actions = append(run.Actions, c.machine.Actions[f.Action].Name)
			runs = append(runs, run)
		}
	}
	return runs
}

// replay plays each run on live values from its start.
func (c *comparer[S]) replay(runs []*search.Finding) {
	c.beginPhase()
	actions := map[string]*model.Action[S]{}
	for i, a := range c.machine.Actions {
		actions[a.Name] = &c.machine.Actions[i]
	}
	for _, run := range runs {
		n := c.initial(run.Init)
		for i := 0; n != nil && c.withinBudget(); i++ {
			v := c.compareState(n)
			if i == len(run.Actions) {
				break
			}
			steps := c.compareChoice(n, v, actions[c.families.Bare(run.Actions[i])])
			k := slices.IndexFunc(steps, func(a model.Action[S]) bool {
				return a.Name == run.Actions[i] || a.Event.Name == run.Actions[i] // the last may have any argument
			})
			if k < 0 {
				break
			}
			n = c.compareStep(n, v, &steps[k])
		}
	}
}

// stop enters in sum why the comparison did not end.
func (c *comparer[S]) stop(sum *search.Summary, fault *watchdog.Fault) {
	sum.Stopped, sum.Unfired = fault.Error(), nil
	if fault.Function == "" {
		return
	}
	var steps []string
	start := c.at
	for ; start.before != nil; start = start.before {
		steps = append(steps, start.action)
	}
	slices.Reverse(steps)
	run := &search.Finding{Init: start.init}
	if start.state != notStored {
		run = c.search.PathTo(start.state)
	}
	sum.Stalled(fault, run, steps...)
}
