package narrate

import (
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/model"
)

// The groups in which a trace shows fields, in their order.
const (
	BeliefGroup = "believes"
	StateGroup  = "state" // all of it, in a machine with no design half
	TruthGroup  = "in truth"
	WorldGroup  = "world"
	GateGroup   = "decides"
	EffectGroup = "effects"
)

var groups = []string{BeliefGroup, StateGroup, TruthGroup, WorldGroup, GateGroup, EffectGroup}

// Pending begins the name of the field that lists the pending results of a call.
const Pending = "pending "

// A Field is a [model.Field] of any size of state.
type Field struct {
	model.FieldInfo
	Get  func(packed.State) model.Value
	Gate *lang.Gate // that it shows, if any
}

// Fields returns the variables, the pending results, and the gates that are about a state.
func Fields(p *packed.Program) (all []Field) {
	m := p.Machine
	for _, v := range m.Variables {
		info := model.FieldInfo{Name: v.Name, Meaning: v.Means, Group: groupOf(m, v), Effect: v.Table == lang.EffectTable, Choices: choices(v.Type)}
		all = append(all, Field{FieldInfo: info, Get: func(s packed.State) model.Value { return p.Value(v, s) }})
	}
	for _, call := range m.Calls {
		if call.Late {
			info := model.FieldInfo{Name: Pending + call.Name, Meaning: "the results of " + call.Name + " that can still come", Group: WorldGroup}
			all = append(all, Field{FieldInfo: info, Get: func(s packed.State) model.Value { return pending(p, call, s) }})
		}
	}
	for _, gate := range m.Gates {
		if q, err := p.Query(gate.Name); err == nil && !gate.Expr.OnStep() {
			info := model.FieldInfo{Name: gate.Name, Meaning: gate.Expr.Written(), Group: GateGroup, Choices: choices(gate.Expr.Type)}
			all = append(all, Field{FieldInfo: info, Gate: gate, Get: func(s packed.State) model.Value {
				value, _ := q.Eval(nil, s) // a gate has no value where reading it would be an error
				return value
			}})
		}
	}
	slices.SortStableFunc(all, func(a, b Field) int { return slices.Index(groups, a.Group) - slices.Index(groups, b.Group) })
	return all
}

func groupOf(m *lang.Machine, v *lang.Variable) string {
	switch {
	case v.Table == lang.EffectTable:
		return EffectGroup
	case v.Table == lang.TruthTable:
		return TruthGroup
	case m.Handlers == nil:
		return StateGroup
	case v.BySpec != nil:
		return WorldGroup
	}
	return BeliefGroup
}

func choices(t *lang.Type) []string {
	if t.Kind == lang.Optional && t.Plain().Kind == lang.Enumeration {
		return append([]string{"none"}, t.Plain().Values...)
	}
	return t.Values
}

// pending lists results by what their actions' names have in brackets.
func pending(p *packed.Program, call *lang.Call, s packed.State) model.Value {
	list := model.List()
	for _, t := range p.Pending(call, s) {
		result := model.List()
		for _, arg := range t.Label.Args {
			result.Items = append(result.Items, model.Text(arg.Text))
		}
		copy(result.Items, t.Args)
		list.Items = append(list.Items, result)
	}
	return list
}
