package packed

// This file turns lists of steps into graphs.

import (
	"fmt"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang"
)

// procedure compiles a list, which may be nil, and then goes on to end.
func (l *lowerer) procedure(p *lang.Procedure, in env, end *op) *op {
	if p == nil {
		return end
	}
	// A step after one that is sure to end the list is not compiled. That stops a retry
	// from being unrolled under an outcome which never reaches it.
	live := len(p.Steps)
	for i := range p.Steps {
		if step := &p.Steps[i]; (step.Op == lang.Require || step.Op == lang.SwitchTo) && l.cone.HasStep(step) {
			if test := l.condition(step, in); test.isConst() && (test.k == 0) == (step.Op == lang.Require) {
				live = i + 1
				break
			}
		}
	}
	next := end
	for i := live - 1; i >= 0; i-- {
		step := &p.Steps[i]
		if l.at = step.Text.Span(); !l.cone.HasStep(step) {
			next = l.observeStep(p, step, in, next)
			continue
		}
		for _, inner := range slices.Backward(l.each(in, step.Each...)) {
			next = l.step(p, step, inner, next, end)
		}
	}
	return next
}

func (l *lowerer) condition(step *lang.Statement, in env) *node {
	if step.When == nil {
		return yes
	}
	return l.plain(step.When, in)
}

// step compiles one round of a step of p. next follows it, and end follows p.
func (l *lowerer) step(p *lang.Procedure, step *lang.Statement, in env, next, end *op) *op {
	test := l.condition(step, in)
	noted := func(ran bool, next *op) *op {
		if !l.noted {
			return next
		}
		return l.emit(op{kind: opNote, note: &note{procedure: p, step: step, ran: ran, in: in}, next: next})
	}
	switch {
	case step.Op == lang.Require:
		return l.mark(step.Index, l.branch(test, noted(true, next), noted(false, end)))
	case test.isConst() && test.k == 0:
		return noted(false, next)
	}
	var body *op
	switch {
	case step.Op == lang.Run:
		body = l.procedure(step.Target, in, next)
	case step.Op == lang.SwitchTo:
		body = l.procedure(step.Target, in, end)
	case step.Op == lang.MakeCall:
		body = l.call(step, in, next)
	case step.Op == lang.NewTag:
		body = l.newTag(step.Call, next)
	case step.IsHostStep():
		body = l.hostStep(step, in, next, end)
	default:
		body = l.assign(step, in, next)
	}
	return l.branch(test, l.mark(step.Index, noted(true, body)), noted(false, next))
}

func (l *lowerer) assign(step *lang.Statement, in env, next *op) *op {
	place, t := l.place(step.Place, in), step.Place.Type
	var value *node
	switch {
	case t.Kind == lang.Array:
		return l.copy(place, l.expr(step.Value, in), t.Cells(), next)
	case step.Operator == "=":
		value = l.expr(step.Value, in)
	default:
		value = l.binary(operators[step.Operator[:1]], l.plain(step.Place, in), l.plain(step.Value, in))
	}
	return l.store(place, value, l.codecOf(t), outOfRange(step.Text, step.Place.Written(), t), next)
}

// outOfRange is the site at which target gets a value that its type lacks.
func outOfRange(at lang.Text, target string, t *lang.Type) *site {
	return &site{at, func(found int64) string {
		if found == none {
			return fmt.Sprintf("%s would become none, but is not optional; test the value first, or add a question mark to the type", target)
		}
		return fmt.Sprintf("%s would become %d, outside its range %s; give the step a condition, cap the value with min or max, or widen the range", target, found, t.Plain())
	}}
}

func (l *lowerer) newTag(call *lang.Call, next *op) *op {
	if set := l.pending[call]; set != nil {
		for latest := range 2 {
			next = l.drain(set.results[1][latest], set.results[0][latest], next)
		}
	}
	return next
}

var (
	currentLocal = lang.Local{Name: lang.CurrentName, Type: boolType}
	latestLocal  = lang.Local{Name: lang.LatestName, Type: boolType}
)

func outcomeLocal(call *lang.Call) lang.Local {
	return lang.Local{Name: lang.OutcomeName, Type: call.Outcomes}
}

// call keeps the arguments, and then has a branch for each answer.
func (l *lowerer) call(step *lang.Statement, in env, next *op) *op {
	call := step.Call
	if nesting := len(l.open) - len(slices.DeleteFunc(slices.Clone(l.open), func(c *lang.Call) bool { return c == call })); nesting == call.MaxNesting {
		return l.emit(op{kind: opFail, site: &site{step.Text, func(int64) string {
			return fmt.Sprintf("%s is retried from its own result until more than %d calls are open in one step; count the tries and stop, or let an event do the retry", call.Name, nesting)
		}}})
	}
	var inner env
	var keep []op
	firstTemp := l.temps
	for i, arg := range call.Args {
		value, c := l.expr(step.Args[i], in), l.codecOf(arg.Type)
		if _, fits := c.encode(value.k); !value.isConst() || !fits {
			if l.temps == maxTemps {
				refuse(step.Text.Span(), "the calls that can be open at once have more than %d arguments; let an event do the retry", maxTemps)
			}
			keep = append(keep, op{kind: opTemp, n: int32(l.temps), a: no, b: value, codec: c, site: outOfRange(step.Args[i].Text, "the argument "+arg.Name, arg.Type)})
			value = l.make(node{kind: tempNode, k: int64(l.temps)})
			l.temps, l.needsScratch = l.temps+1, true
		}
		inner = inner.with(arg, value)
	}

	l.open, l.calls = append(l.open, call), true
	ask := op{kind: opCall, call: call}
	if l.Machine.Host != nil {
		ask.kind = opAsk
	}
	for _, answered := range l.each(inner, outcomeLocal(call)) {
		ask.branches = append(ask.branches, l.procedure(call.Do, answered, l.deliver(call, answered, true, true, next)))
		if call.Late {
			ask.branches = append(ask.branches, l.procedure(call.Do, answered, l.postpone(call, answered, next)))
		}
	}
	l.open, l.temps = l.open[:len(l.open)-1], firstTemp

	next = l.supersede(call, l.flag(l.did[call.Name], yes, l.emit(ask)))
	for _, o := range slices.Backward(keep) {
		next = l.straight(o, next)
	}
	return next
}

// supersede makes the latest pending result an older one.
func (l *lowerer) supersede(call *lang.Call, next *op) *op {
	set := l.pending[call]
	if set == nil {
		return next
	}
	for stale := range 2 {
		next = l.drain(set.results[stale][0], set.results[stale][1], next)
	}
	return l.flag(set.again, no, next)
}

// deliver runs what follows a result. in has the call's arguments and its outcome.
func (l *lowerer) deliver(call *lang.Call, in env, current, latest bool, next *op) *op {
	in = in.with(currentLocal, constant(bit(current)))
	next = l.procedure(call.Delivered, in.with(latestLocal, constant(bit(latest))), l.procedure(call.Handler, in, next))
	return l.flag(l.did[call.Name+lang.ResultSuffix], yes, next)
}

// postpone adds a result to the pending ones.
func (l *lowerer) postpone(call *lang.Call, in env, next *op) *op {
	results := l.pending[call].results[0][bit(call.TracksLatest)]
	address, stride := l.address(results, env{}), int64(1)
	for b := in.locals; b != nil; b = b.outer {
		address = l.make(node{kind: elementNode, a: address, b: b.value, k: stride, codec: l.codecOf(b.Type)})
		stride *= b.Type.Size()
	}
	return l.store(address, yes, l.codecOf(boolType), nil, next)
}
