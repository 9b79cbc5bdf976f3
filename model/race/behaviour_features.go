package race

// This file compares what two policies with features do beyond the game's own behaviour: the keys
// that they press, the calls that they make, the events that can happen, and variables and gates
// of their own. Those are compared by name.

import (
	"cmp"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/environment"
	"github.com/latebrake-tools/modelcheck/internal/machine/narrate"
	"github.com/latebrake-tools/modelcheck/internal/machine/product"
	"github.com/latebrake-tools/modelcheck/internal/values/memo"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/policy"
)

// A callLog lists the calls of one step, and the penalties that it asks for.
type callLog []string

// visitor returns a function that adds to l, and then calls next unless that is nil.
func (l *callLog) visitor(next func(packed.Visit)) func(packed.Visit) {
	return func(v packed.Visit) {
		switch {
		case !v.Ran || v.Refused:
		case v.Step.Op == lang.MakeCall:
			*l = append(*l, narrate.MadeBy(v).Label.String())
		case policy.Op(v.Step.Op) == policy.AddPenalty:
			*l = append(*l, policy.AddPenalty.String())
		}
		if next != nil {
			next(v)
		}
	}
}

// number returns that of l among logs. Only calls of one name have an order, as their answers do.
func (l callLog) number(logs *memo.Numbers[string]) uint32 {
	if l == nil {
		return 0
	}
	name := func(call string) string { return strings.SplitN(call, "(", 2)[0] }
	slices.SortStableFunc(l, func(a, b string) int { return strings.Compare(name(a), name(b)) })
	text := strings.Join(l, " and ")
	return logs.Of([]byte(text), func() string { return text })
}

// mayCall reports whether a choice can lead to a call or a penalty.
func (m *Model) mayCall(c *choice) bool {
	var reaches func(h *policy.Handler) bool
	reaches = func(h *policy.Handler) bool {
		return slices.ContainsFunc(h.Steps, func(step policy.Step) bool {
			result, moves := step.Op.Result()
			return step.Call != nil || step.Op == policy.AddPenalty || step.Target != nil && reaches(step.Target) || moves && reaches(m.policy.On(result))
		})
	}
	return slices.ContainsFunc(outlines(m.policy, c), reaches)
}

// An OwnBehaviour compares two models, of which the second is [Model.Beside] the first. It is for this module's tools.
type OwnBehaviour struct {
	models  [2]*Model
	read    func(*State) policy.Facts
	outputs []output
	known   memo.Table[[2]outputKey, bool]
}

// An output has a value on each side.
type output struct {
	name string
	get  [2]func(*State) model.Value
}

type outputKey struct {
	facts   [2]uint64
	own     packed.Memory
	effects packed.Effects
}

// NewOwnBehaviour compares the named variables and gates, and all events and results. A variable that
// one policy lacks must keep its start in the other.
func NewOwnBehaviour(base, candidate *Model, names []string) *OwnBehaviour {
	b := &OwnBehaviour{models: [2]*Model{base, candidate}}
	var read policy.Facts
	reads := func(facts policy.Facts) { read[0], read[1] = read[0]|facts[0], read[1]|facts[1] }
	for _, name := range names {
		o := output{name: name}
		for side, m := range b.models {
			q, err := m.features.Query(name)
			if err != nil || q.Expr.Kind != lang.FactExpr && q.Expr.Kind != lang.GateExpr {
				continue
			}
			reads(packed.FactsOf(q.Expr))
			value := func(words packed.State) model.Value {
				if v, err := q.Eval(nil, words); err == nil {
					return product.Canonical(v)
				}
				return model.Text("a run-time error")
			}
			o.get[side] = func(s *State) model.Value {
				_, words := m.features.StatesOf(0, s.Own, s.Effects.Own, b.read(s))
				return value(words)
			}
			if o.get[1-side] == nil {
				start := value(m.features.Initial()[0])
				o.get[1-side] = func(*State) model.Value { return start }
			}
		}
		b.outputs = append(b.outputs, o)
	}
	for side, m := range b.models {
		reads(m.features.WorldReads)
		for _, t := range m.features.Triggers {
			i := slices.IndexFunc(b.outputs, func(o output) bool { return o.name == "the event "+t.Label.String() })
			if i < 0 {
				never := func(*State) model.Value { return model.Text("impossible") }
				i, b.outputs = len(b.outputs), append(b.outputs, output{"the event " + t.Label.String(), [2]func(*State) model.Value{never, never}})
			}
			b.outputs[i].get[side] = func(s *State) model.Value {
				return model.Text(map[bool]string{true: "possible", false: "impossible"}[m.features.Allows(t, s.Own, m.features.world(s))])
			}
		}
	}
	b.read = ExactReader(read)
	return b
}

// Alike is the function [Alike], and also reports whether the two agree in all of [OwnBehaviour.Fields].
func (b *OwnBehaviour) Alike(base, candidate *State) bool {
	if !Alike(base, candidate) || base.Effects.Event != candidate.Effects.Event || base.Effects.calls != candidate.Effects.calls {
		return false
	}
	var key [2]outputKey
	var hash uint64
	for side, s := range [2]*State{base, candidate} {
		facts := b.read(s)
		key[side] = outputKey{[2]uint64(facts[:]), s.Own, s.Effects.Own}
		hash = memo.Mix(memo.Mix(memo.Mix(hash, facts[0]), facts[1]), uint64(s.Own)<<32|uint64(s.Effects.Own))
	}
	if known := b.known.Find(hash, &key); known != nil {
		return *known
	}
	return *b.known.Add(hash, key, !slices.ContainsFunc(b.outputs, func(o output) bool { return !o.get[0](base).Equal(o.get[1](candidate)) }))
}

// Fields returns [Behaviour] and the rest, for the base and for the candidate.
func (b *OwnBehaviour) Fields() (sides [2][]model.Field[State]) {
	for side, m := range b.models {
		l := environment.FieldList[State]{All: Behaviour()}
		l.Add("the key pressed", "", nil, func(s *State) model.Value { return model.Text(cmp.Or(keyNames[s.Effects.Event], "none")) })
		l.Add("what is called", "", nil, func(s *State) model.Value {
			if s.Effects.calls == 0 {
				return model.Text("nothing")
			}
			return model.Text(*m.logs.At(s.Effects.calls))
		})
		for _, o := range b.outputs {
			l.Add(o.name, "", nil, o.get[side])
		}
		sides[side] = l.All
	}
	return sides
}
