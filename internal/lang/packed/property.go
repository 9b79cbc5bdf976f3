package packed

import (
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

// A Property is a promise, or one of a leads_to for one value.
type Property struct {
	Name    string
	Kind    invariants.Kind
	Promise *lang.Promise
	// Premises are those of an invariant, each after any that it depends on.
	Premises []*Premise
	// FalseAtRest marks an invariant about steps that is false of a step which does nothing
	// in an initial state. That need not break it, but its author may have meant it to.
	FalseAtRest bool

	in        env
	holds, to *op
	// unsettled, if not nil, takes their place: a promise about steps is settled in an initial
	// state, as in any where this is false. A fault in it is left to the steps.
	unsettled *node
}

func (l *lowerer) properties(actions []*Action, initial []State) (all []*Property) {
	for _, promise := range l.Machine.Promises {
		l.at = promise.At
		if _, fits := combinations(typesOf(promise.Each), lang.MaxDefinitions); !fits {
			refuse(promise.At, "%s would be more than %d promises, one for each value; use a smaller type", promise.Name, lang.MaxDefinitions)
		}
		for _, in := range l.each(env{}, promise.Each...) {
			p := &Property{Name: promise.Name, Promise: promise, in: in}
			if b := in.locals; b != nil {
				p.Name = model.Event{Name: p.Name, Args: []model.Argument{model.Positional(b.Name, l.show(b.Type, b.value.k))}}.String()
			}
			p.holds = l.predicate(l.claim(p, actions, initial))
			all = append(all, p)
		}
	}
	return all
}

func (l *lowerer) predicate(n *node) *op { return l.branch(n, accept, reject) }

// claim gives p its kind, and returns its first or only condition.
func (l *lowerer) claim(p *Property, actions []*Action, initial []State) *node {
	e := p.Promise.Holds
	holds := l.plain(e, p.in)
	switch table := p.Promise.Table; {
	case table == lang.InvariantTable || table == lang.DenialTable:
		if p.Kind, p.Premises = invariants.KindAlways, l.premises(e); !e.OnStep() {
			break
		}
		// No step leads to an initial state, so what is about states is checked there apart.
		if ofState := l.bound(e, env{}, true); slices.ContainsFunc(initial, func(s State) bool { return l.refutes(ofState, s) }) {
			p.unsettled = ofState
			break
		}
		p.Kind, p.FalseAtRest = invariants.KindStep, slices.ContainsFunc(initial, func(s State) bool { return l.refutes(holds, s) })
	case table == lang.WitnessTable && e.OnStep():
		if unsure := l.not(l.bound(e, env{}, false)); slices.ContainsFunc(initial, func(s State) bool { return l.refutes(unsure, s) }) {
			p.Kind, p.unsettled = invariants.KindSometimes, unsure
			break
		}
		p.Kind = invariants.KindSometimesStep
	case table == lang.WitnessTable:
		p.Kind = invariants.KindSometimes
	case table == lang.PossibleTable:
		p.Kind = invariants.KindAlwaysPossible
	case table == lang.LeadsToTable:
		p.Kind, p.to = invariants.KindLeadsTo, l.predicate(l.plain(p.Promise.To, p.in))
	case l.Machine.Host != nil: // whose own events never end
		p.Kind = invariants.KindAlways
		return yes
	default:
		// A pending result is an enabled action for ever, but it need never come.
		if p.Kind = invariants.KindNoDeadlock; len(l.pending) > 0 {
			p.Kind = invariants.KindAlways
		}
		var ways []*node
		for i, a := range actions {
			if (a.Event != nil || a.fair != "") && (i == 0 || actions[i-1].Trigger != a.Trigger) {
				ways = append(ways, a.test)
			}
		}
		return l.or(append(ways, holds)...)
	}
	return holds
}

func (l *layout) refutes(n *node, s State) bool {
	f := frame{states: [2]State{s, s}, layout: l}
	return f.value(n) == 0 && f.faultAt == nil
}

// bound returns a condition on a state. The upper one is true wherever e can be true for
// some step, and the lower one only where e is true for every step.
func (l *lowerer) bound(e *lang.Expr, in env, upper bool) *node {
	l.spend(1)
	switch {
	case !e.OnStep():
		return l.plain(e, in)
	case e.Kind == lang.GateExpr:
		return l.bound(e.Gate.Expr, env{}, upper)
	case e.Kind == lang.NotExpr:
		return l.not(l.bound(e.Args[0], in, !upper))
	case e.Kind == lang.AndExpr:
		return l.and(l.bound(e.Args[0], in, upper), l.bound(e.Args[1], in, upper))
	case e.Kind == lang.OrExpr:
		return l.or(l.bound(e.Args[0], in, upper), l.bound(e.Args[1], in, upper))
	case e.Kind == lang.CallExpr && e.Name == "implies":
		return l.or(l.not(l.bound(e.Args[0], in, !upper)), l.bound(e.Args[1], in, upper))
	case e.Kind == lang.ChoiceExpr:
		may, mayNot := l.bound(e.Args[0], in, true), l.not(l.bound(e.Args[0], in, false))
		then, otherwise := l.bound(e.Args[1], in, upper), l.bound(e.Args[2], in, upper)
		if upper {
			return l.or(l.and(may, then), l.and(mayNot, otherwise))
		}
		return l.and(l.or(l.not(may), then), l.or(l.not(mayNot), otherwise))
	case e.Kind == lang.QuantifierExpr:
		var parts []*node
		for _, inner := range l.each(in, e.Bound) {
			parts = append(parts, l.bound(e.Args[0], inner, upper))
		}
		if e.Name == "all" {
			return l.every(parts)
		}
		return l.binary(lessNode, no, l.count(parts))
	}
	return constant(bit(upper))
}
