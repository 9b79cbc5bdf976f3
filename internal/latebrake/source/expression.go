package source

// This file lets find and scenarios ask about a policy with features. An expression is in the
// policy's own language or, if that refuses it, is a query over the model's fields and the
// policy's constants.

import (
	"errors"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/bdd"
	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/internal/lang/syntax"
	"github.com/latebrake-tools/modelcheck/internal/lang/tomldoc"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/environment"
	"github.com/latebrake-tools/modelcheck/internal/machine/narrate"
	"github.com/latebrake-tools/modelcheck/internal/query"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
)

// keepingEveryDid returns p with a gate that nothing reads, which makes each step record all
// that did can ask about. That is for single runs: a search would be slower for it.
func keepingEveryDid(p *policy.Policy) *policy.Policy {
	if p.Features == nil {
		return p
	}
	m := p.Features.Machine
	names := slices.Concat(m.Host.Events[:policy.OnCarDriven], m.Host.Hooks, m.Host.Happenings, []string{policy.AddPenalty.String()})
	for _, e := range m.Events {
		names = append(names, e.Name)
	}
	for _, call := range m.Calls {
		names = append(names, call.Name, call.Name+lang.ResultSuffix)
	}
	return reading(p, "_every_did", "did("+strings.Join(names, ") || did(")+")")
}

// reading returns p with one more gate, so that the model keeps what that reads.
func reading(p *policy.Policy, gate, expression string) *policy.Policy {
	asks := lang.Value{Kind: tomldoc.String, Text: tomldoc.OneLine(expression)}
	keeping, err := policy.Compile(p.With(policy.Entry{Key: policy.GateTable + "." + gate, Value: asks}))
	if err != nil { // it is past a limit, so only the file's own questions have an answer
		return p
	}
	return keeping
}

// sameAddress is the one fact that the model can clear. It then has no such field.
const sameAddress = "same_address"

const forgotten = sameAddress + " has no value here, since the model forgets what the policy never reads; give the policy a gate that reads it"

// speaking gives the race of p, if that has features, its expressions.
func speaking(m model.Machine[race.State], p *policy.Policy) model.Machine[race.State] {
	if p.Features == nil {
		return m
	}
	overFields := withConstants(m, p).Expression
	keepsAddresses := slices.ContainsFunc(m.Fields, func(f model.Field[race.State]) bool { return f.Name == sameAddress })
	m.Expression = func(text string) (model.Expression[race.State], error) {
		own, ownErr := ownExpression(p.Features, text, keepsAddresses)
		if ownErr == nil {
			return own, nil
		}
		e, err := overFields(text)
		if err != nil && offsetOf(ownErr) > offsetOf(err) {
			err = ownErr // that language got further
		}
		return e, err
	}
	return m
}

func offsetOf(err error) int {
	if problem, is := errors.AsType[*syntax.Error](err); is {
		return problem.Offset
	}
	return -1
}

func ownExpression(f *policy.Features, text string, keepsAddresses bool) (model.Expression[race.State], error) {
	q, err := f.Query(text)
	if err != nil {
		return model.Expression[race.State]{}, err
	}
	if local := environment.LocalRead(q.Expr); local != nil {
		return model.Expression[race.State]{}, &syntax.Error{Message: local.Name + " has a value only within some handler or gate"}
	}
	facts := packed.FactsOf(q.Expr)
	read := race.Reader(bdd.Vars{0, facts[1]})
	states := func(before, after *race.State) (earlier, s packed.State) {
		if before == nil {
			before = after
		}
		return f.StatesOf(before.Own, after.Own, after.Effects.Own, read(after).WithBefore(read(before)))
	}
	return model.Expression[race.State]{
		OnStep: q.Expr.OnStep(), Condition: q.Expr.Type.Kind == lang.Boolean,
		Eval: func(before, after *race.State) (model.Value, error) {
			if facts.Has(policy.SameAddress) && !keepsAddresses {
				return model.Value{}, &syntax.Error{Message: forgotten}
			}
			return q.Eval(states(before, after))
		},
		Reads: func(before, after *race.State) string { return narrate.Reads(f.View(states(before, after)), q.Expr) },
		Regardless: func(s *race.State) bool {
			_, words := states(s, s)
			return q.Regardless(words)
		},
	}, nil
}

// withConstants gives a model of p, if that has features, queries over its fields and p's constants.
func withConstants[S any](m model.Machine[S], p *policy.Policy) model.Machine[S] {
	if p.Features == nil {
		return m
	}
	fields := slices.Clip(m.Fields)
	for _, c := range p.Features.Machine.Constants {
		fields = append(fields, model.Field[S]{FieldInfo: model.FieldInfo{Name: c.Name}, Get: func(*S) model.Value { return model.Int(c.Value) }})
	}
	m.Expression = query.OverFields(fields, &m.Init[0])
	return m
}
