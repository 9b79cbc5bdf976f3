package packed

// This file lowers what only a guest has: the host's steps and functions, and the records of
// what observers take from a cone.

import (
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/bdd"
	"github.com/latebrake-tools/modelcheck/internal/lang/cone"
)

// hostStep stops for the host. If that or the world refuses the step, the list ends.
func (l *lowerer) hostStep(step *lang.Statement, in env, next, end *op) *op {
	stop := op{kind: opHost, step: step, next: next}
	if step.Call == nil {
		if l.Machine.Host.Steps[step.Op].CanFail {
			stop.other = end
		}
		return l.emit(stop)
	}
	if l.noted {
		end = l.emit(op{kind: opNote, note: &note{step: step, ran: true, refused: true, in: in}, next: end})
	}
	ask := l.emit(op{kind: opAsk, call: step.Call, branches: []*op{l.assign(step, in, l.emit(stop)), end}})
	return l.flag(l.did[step.Call.Name], yes, l.branch(l.plain(step.Args[0], in), end, ask))
}

func (l *lowerer) hostFunction(e *lang.Expr, in env) *node {
	args := make([]*node, len(e.Args))
	for i, arg := range e.Args {
		args[i] = l.plain(arg, in)
	}
	return bdd.Fold(e.Cond, no, yes, func(v bdd.Var, low, high *node) *node {
		switch {
		case low == no:
			return l.and(args[v], high)
		case high == no:
			return l.and(l.not(args[v]), low)
		}
		return l.make(node{kind: choiceNode, a: args[v], b: high, c: low})
	})
}

// An observation is what one observer takes from the core at one place.
type observation struct {
	observer, site int
	values         []*node
}

// observeStep stands in for a step that the cone lacks.
func (l *lowerer) observeStep(p *lang.Procedure, step *lang.Statement, in env, next *op) *op {
	for k, observer := range l.observers {
		if observer.HasStep(step) {
			next = l.observe(k, step, cone.StepInputs(l.cone, observer, step), in, slices.Contains(l.Machine.Watches, p), next)
		}
	}
	return next
}

// observeAll records what the observers' promises take from a step. At rest, it records what
// they take from a state: for their promises, their watches, and the triggers that the core lacks.
func (l *lowerer) observeAll(atRest bool, next *op) *op {
	for k, observer := range l.observers {
		var expressions []*lang.Expr
		var lists []*lang.Procedure
		for _, p := range l.Properties {
			if observer.HasPromise(p.Promise) && !l.cone.HasPromise(p.Promise) && (atRest || p.Promise.Holds.OnStep()) {
				expressions = append(expressions, p.Promise.Holds, p.Promise.To)
				for _, premise := range p.Premises {
					expressions = append(expressions, premise.Expr)
				}
			}
		}
		isOwn := func(name string) bool { return atRest && observer.HasHappening(name) && !l.cone.HasHappening(name) }
		for _, e := range l.Machine.Events {
			if isOwn(e.Name) {
				expressions, lists = append(expressions, e.When), append(lists, e.Do, e.Handler)
			}
		}
		for _, call := range l.Machine.Calls {
			if call.Late && isOwn(call.Name) {
				lists = append(lists, call.Delivered, call.Handler)
			}
		}
		if lists != nil {
			lists = append(lists, l.Machine.Watches...)
		}
		next = l.observe(k, nil, cone.Inputs(l.cone, observer, expressions, lists), env{}, true, next)
	}
	return next
}

// observe records the inputs of the k-th observer at a step, which may be nil.
func (l *lowerer) observe(k int, at *lang.Statement, inputs []cone.Input, in env, settling bool, next *op) *op {
	if l.sites == nil {
		l.sites = map[*lang.Statement]int{}
		for i, site := range cone.Sites(l.cone, l.observers...) {
			l.sites[site.Step] = i + 1
		}
	}
	if settling {
		l.observed = append(l.observed, inputs...)
	}
	made := &observation{observer: k, site: l.sites[at]}
	for _, input := range inputs {
		if in.when = now; input.Before {
			in.when = earlier
		}
		value := l.expr(input.Expr, in)
		if input.Type.Kind != lang.Array {
			made.values = append(made.values, value)
			continue
		}
		for i := range input.Type.Cells() {
			made.values = append(made.values, l.load(l.binary(addNode, value, constant(int64(i))), input.Type.Scalar()))
		}
	}
	return l.emit(op{kind: opObserve, observation: made, next: next})
}
