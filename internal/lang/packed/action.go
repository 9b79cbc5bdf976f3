package packed

import (
	"slices"
	"sync/atomic"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/model"
)

// A Trigger is what starts a step: an event with its arguments, or a late result.
type Trigger struct {
	// Label is that of its actions, without their answers.
	Label model.Event
	Event *lang.Event // nil for a result
	Call  *lang.Call  // nil for an event
	Args  []model.Value

	// The rest is for a result. It is Older if a later call has been made, and comes Again
	// if it is the latest and has come before. Each is false if it cannot matter.
	Outcome             string
	Stale, Older, Again bool

	index        int // among those of the whole machine
	fair         lang.Fairness
	in           env
	test         *node
	guard, body  *op
	calls        bool               // the body has an opCall
	needsScratch bool               // it reads the earlier state, or keeps a call's arguments
	noted        atomic.Pointer[op] // the body for [Program.Replay], once that has needed it
}

// An Action is a trigger, with the answer to each call that it leads to.
type Action struct {
	*Trigger
	Name    string
	Answers []Answer

	layout *layout
	script *script
}

func (l *lowerer) actions() (all []*Action) {
	l.Triggers = l.triggers()
	for _, t := range l.Triggers {
		l.at, l.calls, l.needsScratch = t.Declaration().At, false, false
		t.guard, t.body = l.branch(t.test, accept, reject), l.body(t)
		l.at, t.calls, t.needsScratch = t.Declaration().At, l.calls, l.needsScratch
		scripts := []*script{nil}
		if t.calls {
			scripts = l.scripts(t.body)
		}
		if len(all)+len(scripts) > MaxActions {
			tooManyActions(t.Declaration())
		}
		for _, s := range scripts {
			a := &Action{Trigger: t, Answers: s.answers(), layout: l.layout, script: s}
			l.spend(int64(len(a.Answers) / 4))
			a.Name = a.event().String()
			all = append(all, a)
		}
	}
	return all
}

func tooManyActions(d lang.Declaration) {
	refuse(d.At, "with %s, the machine has more than %d actions: one for each combination of arguments and of answers to calls; use smaller types", d.Key(), MaxActions)
}

// Declaration returns that of the event or the call.
func (t *Trigger) Declaration() lang.Declaration {
	if t.Event != nil {
		return t.Event.Declaration
	}
	return t.Call.Declaration
}

func (l *lowerer) triggers() (all []*Trigger) {
	for _, e := range l.Machine.Events {
		n, fits := combinations(typesOf(e.Args), MaxActions-len(all))
		if !fits || len(all) == MaxActions {
			tooManyActions(e.Declaration)
		}
		for i := range n {
			l.at = e.At
			t := l.trigger(e.Name, e.Args, i)
			t.Event, t.fair, t.test = e, e.Fair, yes
			if e.When != nil {
				l.at = e.When.Text.Span()
				t.test = l.plain(e.When, t.in)
			}
			all = append(all, t)
		}
	}
	for _, call := range l.Machine.Calls {
		if set := l.pending[call]; set != nil {
			all = append(all, l.results(call, set)...)
		}
	}
	for i, t := range all {
		t.index = i
	}
	return all
}

// trigger begins one that has the i-th combination of arguments.
func (l *lowerer) trigger(name string, args []lang.Local, i int) *Trigger {
	chosen := ordinals(typesOf(args), i)
	t := &Trigger{Label: model.Event{Name: name}, in: l.withOrdinals(env{}, args, chosen)}
	for k, arg := range args {
		value := l.show(arg.Type, l.codecOf(arg.Type).decode(chosen[k]))
		t.Args, t.Label.Args = append(t.Args, value), append(t.Label.Args, model.Positional(arg.Name, value))
	}
	return t
}

// results returns a trigger for each result that can be pending.
func (l *lowerer) results(call *lang.Call, set *pendingSet) (all []*Trigger) {
	l.at = call.At
	add := func(results *block, i int, stale, older, again bool) {
		t := l.trigger(call.Name+lang.ResultSuffix, append(slices.Clip(call.Args), outcomeLocal(call)), i)
		t.Call, t.Stale, t.Older, t.Again = call, stale, older, again
		t.Args, t.Outcome = t.Args[:len(call.Args)], t.Args[len(call.Args)].Text
		t.test = l.holds(&l.cells[results.first+i], now, 1)
		if set.again != nil && !older {
			t.test = l.and(t.test, l.holds(&l.cells[set.again.first], now, bit(again)))
		}
		if !older && !again {
			t.fair = call.Fair
		}
		for k, flag := range []string{"stale", "older", "again"} {
			if []bool{stale, older, again}[k] {
				t.Label.Args = append(t.Label.Args, model.Flag(flag))
			}
		}
		all = append(all, t)
	}
	for i := range set.results[0][0].n {
		for stale, byAge := range set.results {
			if byAge[1] != nil {
				add(byAge[1], i, stale == 1, false, false)
			}
			if byAge[1] != nil && set.again != nil {
				add(byAge[1], i, stale == 1, false, true)
			}
			if byAge[0] != nil {
				add(byAge[0], i, stale == 1, call.TracksLatest, false)
			}
		}
	}
	return all
}

// body compiles all that a trigger runs.
func (l *lowerer) body(t *Trigger) *op { return l.response(t, l.watches(accept)) }

func (l *lowerer) watches(next *op) *op {
	for _, watch := range slices.Backward(l.Machine.Watches) {
		next = l.procedure(watch, env{}, next)
	}
	return next
}

// response compiles what a trigger runs before the watches.
func (l *lowerer) response(t *Trigger, next *op) *op {
	if e := t.Event; e != nil {
		next = l.procedure(e.Do, t.in, l.procedure(e.Handler, t.in, next))
		return l.mark(l.Machine.StepCount+slices.Index(l.Machine.Events, e), l.flag(l.did[e.Name], yes, next))
	}
	next = l.deliver(t.Call, t.in, !t.Stale, !t.Older, next)
	if !t.Older {
		next = l.flag(l.pending[t.Call].again, yes, next)
	}
	return next
}

func (a *Action) event() model.Event {
	return model.Event{Name: a.Label.Name, Args: slices.Concat(a.Label.Args, Answers(a.Answers).Arguments())}
}

// Fairness gives each event with its arguments a group, and each call's latest result one.
func (t *Trigger) Fairness() model.Fairness {
	group := t.Label.Name
	if t.Event != nil {
		group = t.Label.String()
	}
	switch t.fair {
	case "weak":
		return model.Weak(group)
	case "strong":
		return model.Strong(group)
	}
	return model.Fairness{}
}

// Allowed reports whether an event's when holds in s, or a result is pending.
func (p *Program) Allowed(t *Trigger, s State) (bool, error) {
	f := frame{states: [2]State{s}, layout: p.layout}
	return f.run(t.guard) == accept, f.err()
}

// Enabled reports whether the trigger is allowed in s, and its calls are those that the
// action answers. If that cannot be told for a fault, it is true, and Apply has the fault.
func (a *Action) Enabled(s State) bool {
	f := frame{states: [2]State{s}, layout: a.layout}
	if f.run(a.guard) != accept {
		return f.faultAt != nil
	}
	return !a.calls || a.fits(a.fresh(s), s)
}

// Apply returns the state after an enabled action, with its effects, or a [*Fault].
func (a *Action) Apply(s State) (State, error) {
	f := frame{states: [2]State{s}, layout: a.layout}
	if f.run(a.guard); f.faultAt != nil {
		return nil, f.err()
	}
	next := a.fresh(s)
	return next, a.apply(next, s)
}

// fresh returns a copy of s with no effects.
func (a *Action) fresh(s State) State {
	next := a.layout.newState()
	copy(next, s[:a.layout.shape.stored])
	return next
}

// fits runs the action on s, a copy of before, to see whether it uses up just its script.
func (a *Action) fits(s, before State) bool {
	var f frame
	f.states[now], f.states[earlier], f.layout, f.temps, f.script = s, before, a.layout, new([maxTemps]int64), a.script
	return f.run(a.body) == accept && f.script == nil || f.faultAt != nil
}

// apply runs the action on s, a copy of before.
func (a *Action) apply(s, before State) error {
	var f frame
	f.states[now], f.states[earlier], f.layout, f.temps, f.script = s, before, a.layout, new([maxTemps]int64), a.script
	f.run(a.body)
	if n := a.layout.shape.stored; a.mayIdle() && slices.Equal(s[:n], before[:n]) {
		c := &a.layout.cells[a.layout.idle.first]
		c.put(s, 1-c.get(s))
	}
	return f.err()
}

// mayIdle reports whether the action flips [layout.idle] if it changes nothing. Weak fairness
// without a call needs no flip: it asks nothing of an event that would change nothing.
func (a *Action) mayIdle() bool {
	return a.layout.idle != nil && (a.fair == "strong" || a.fair != "" && a.script != nil)
}

// Pending returns the results of a call that can be delivered in s.
func (p *Program) Pending(call *lang.Call, s State) (pending []*Trigger) {
	for _, t := range p.Triggers {
		if t.Call == call {
			if allowed, _ := p.Allowed(t, s); allowed { // the test of a bit has no fault
				pending = append(pending, t)
			}
		}
	}
	return pending
}

// Coverage reports which steps have run, by their Index, and which events have fired, in
// all uses of the program so far.
func (p *Program) Coverage() (ran, fired []bool) { return p.coverage(p.marks) }

func (p *Program) coverage(marks []*mark) (ran, fired []bool) {
	covered, visited := make([]bool, p.Machine.StepCount+len(p.Machine.Events)), map[*mark]bool{}
	for _, first := range marks {
		for m := first; m != nil && first.seen.Load() && !visited[m]; m = m.also {
			covered[m.index], visited[m] = true, true
		}
	}
	return covered[:p.Machine.StepCount], covered[p.Machine.StepCount:]
}
