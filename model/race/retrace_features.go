package race

// This file is [Model.RetracesFeatures]. The search was of its core alone. Each
// game state that it met is tried with every value of the other variables that a step reads,
// which covers all states of the whole policy, and perhaps more.

import (
	"maps"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/internal/machine/meaning"
	"github.com/latebrake-tools/modelcheck/internal/machine/narrate"
	"github.com/latebrake-tools/modelcheck/policy"
)

// maxValuations bounds those of one event.
const maxValuations = 1024

// A retracing has the whole of the searched policy, and the other policy.
type retracing struct {
	core   *Model
	models [2]*Model
	forms  [2]*meaning.Form
	// sameBrakes: so far, the two do the same to the brakes.
	sameBrakes bool
}

// RetracesFeatures is [Model.Retraces] for policies with features. It also reports whether p does the
// same to the brakes and the HUD in every run of the race.
func (m *Model) RetracesFeatures(p *policy.Policy) (same, withBrakes bool) {
	if m.features == nil || p.Features == nil || !m.recordsEnoughFor(p) {
		return false, false
	}
	whole, _ := game.Restricted(m.policy, nil) // it has no observers
	r := retracing{core: m, forms: [2]*meaning.Form{meaning.Of(whole.Features.Machine), meaning.Of(p.Features.Machine)}}
	// Whether a restart with no save has acted depends on more than its footprint.
	if !r.sameSpec(whole, p) || whole.Features.WorldReads != m.features.WorldReads || game.ActsUnsaved(whole) || game.ActsUnsaved(p) {
		return false, false
	}
	r.sameBrakes = *whole.Braking() == *p.Braking() && !slices.ContainsFunc(onlyOfBrakes, r.differs)
	own := New(whole, Options{Beside: p})
	r.models = [2]*Model{own, own.Beside()}
	r.models[0].deadVars, r.models[1].deadVars = m.deadVars, m.deadVars
	if !slices.EqualFunc(own.actions, r.models[1].actions, func(a, b action) bool { return a.event == b.event }) {
		return false, false
	}
	type kind struct {
		event Event
		own   *packed.Trigger
	}
	doubtful, listed := map[kind][]int{}, map[choice]bool{}
	var kinds []kind
	for i, a := range own.actions {
		if c, k := a.asTheGameSees(), (kind{a.event, a.own}); !listed[c] {
			if doubtful[k] == nil {
				kinds = append(kinds, k)
			}
			doubtful[k], listed[c] = append(doubtful[k], i), true
		}
	}
	// After a run-time error it cannot tell, since the states are made up.
	fault := narrate.FaultOf(func() { same = !slices.ContainsFunc(kinds, func(k kind) bool { return !r.agree(doubtful[k]) }) })
	same = same && fault == nil
	return same, same && r.sameBrakes
}

// onlyOfBrakes has the keys of all that the race never runs.
var onlyOfBrakes = []string{
	policy.HandlerTable + "." + policy.OnCarDriven.String(),
	policy.GateTable + "." + policy.HeatWarningGate.String(), policy.GateTable + "." + policy.ReadoutGate.String(),
}

func (r *retracing) differs(key string) bool {
	return r.forms[0].Entries[key] != r.forms[1].Entries[key]
}

// sameSpec reports whether the two have one layout, and differ in nothing that a response does not show.
func (r *retracing) sameSpec(a, b *policy.Policy) bool {
	declared := func(p *policy.Policy) (all []string) {
		for _, e := range p.Entries {
			if table, _ := e.Split(); table != policy.GateTable && table != policy.HandlerTable && table != policy.WaiverTable && isOfLanguage(table) {
				all = append(all, e.Key, e.Written())
			}
		}
		for _, call := range p.Features.Machine.Calls {
			all = append(all, map[bool]string{true: call.Name}[call.Tagged])
		}
		return append(all, p.Features.Machine.Asked...)
	}
	spec := func(f *meaning.Form) map[string]meaning.Sum {
		entries := maps.Clone(f.Entries)
		maps.DeleteFunc(entries, func(key string, _ meaning.Sum) bool {
			table, _ := policy.Entry{Key: key}.Split()
			return table == policy.GateTable || table == policy.HandlerTable
		})
		return entries
	}
	// A response has the game's first gates, and no other that a promise reads or that is there to be seen.
	shown := func(side int, p *policy.Policy) map[string]meaning.Sum {
		m, sums := p.Features.Machine, map[string]meaning.Sum{}
		_, gates := meaning.Outputs(m)
		gates = slices.DeleteFunc(gates, func(g *lang.Gate) bool { return slices.Contains(m.Host.Gates, g) })
		for _, promise := range m.Promises {
			lang.InspectThrough(func(e *lang.Expr) {
				if slices.Contains(m.Host.Gates[policy.CheckpointGate:], e.Gate) {
					gates = append(gates, e.Gate)
				}
			}, promise.Holds, promise.To)
		}
		for _, g := range gates {
			sums[g.Name] = r.forms[side].Parts[meaning.Part{Key: policy.GateTable + "." + g.Name}]
		}
		return sums
	}
	return a.Assume == b.Assume && a.Promises == b.Promises && a.Fee() == b.Fee() && slices.Equal(declared(a), declared(b)) &&
		maps.Equal(spec(r.forms[0]), spec(r.forms[1])) && r.forms[0].Watch == r.forms[1].Watch && maps.Equal(shown(0, a), shown(1, b))
}

func isOfLanguage(table string) bool {
	return table == policy.LatchTable || slices.ContainsFunc(lang.PolicyTables(), func(t lang.MachineTable) bool { return t.Name == table })
}

// A footprint is what the actions of one event can touch, under either policy.
type footprint struct {
	read, written map[string]bool // variables, by name
	differs       bool            // the two policies do not have the same steps
	late          bool            // it has to do with the pending results of a call
}

func (r *retracing) footprintOf(actions []int) footprint {
	f := footprint{read: map[string]bool{}, written: map[string]bool{}}
	note := func(e *lang.Expr) { f.read[e.Name] = true }
	compare := func(key string) { f.differs = f.differs || r.differs(key) }
	for _, m := range r.models {
		var lists []*lang.Procedure
		host := m.features.Machine.Host
		for _, i := range actions {
			c := &m.actions[i].choice
			f.differs = f.differs || c.teleports() && m.policy.Verifier() != r.core.policy.Verifier()
			switch {
			case c.own == nil:
				for _, event := range handled(m.policy, c) {
					lists = append(lists, host.Handlers[event])
				}
			case c.own.Event != nil:
				lists = append(lists, c.own.Event.Do, c.own.Event.Handler)
			default:
				lists, f.late = append(lists, c.own.Call.Delivered, c.own.Call.Handler), true
			}
		}
		if m.actions[actions[0]].event.IsFrame() {
			lists = append(lists, host.Handlers[policy.OnGateScored:]...)
			for _, gate := range host.Gates[:policy.CheckpointGate+1] {
				compare(policy.GateTable + "." + gate.Name)
				lang.InspectReads(note, gate.Expr)
			}
		}
		lang.InspectSteps(func(step *lang.Statement) {
			if lang.InspectReads(note, step.Operands()...); step.Place != nil {
				f.written[step.Place.Root().Name] = true
			}
			if lists = append(lists, step.Target); step.Call != nil {
				lists, f.late = append(lists, step.Call.Handler), f.late || step.Call.Late
			}
		}, lists...)
		for _, list := range lists {
			if list != nil {
				compare(list.Key)
			}
		}
	}
	return f
}

// agree reports whether the two respond alike to the actions of one event, wherever that can happen.
func (r *retracing) agree(actions []int) bool {
	f, guest := r.footprintOf(actions), r.core.features
	if !f.differs || f.late {
		return !f.differs
	}
	var kept, every, overwritten []*lang.Variable
	for _, v := range guest.Machine.Variables {
		switch {
		case v.Table == lang.EffectTable:
		case f.read[v.Name] && guest.Cone.HasVariable(v):
			kept = append(kept, v)
		case f.read[v.Name]:
			every = append(every, v)
		case f.written[v.Name]: // two values show whether it is written, and with what
			overwritten = append(overwritten, v)
		}
	}
	event := r.models[0].actions[actions[0]].event
	if r.models[0].actions[actions[0]].own != nil {
		event = Tick // which every state has
	}
	var cells []int
	for i := range r.core.actions {
		if a := &r.core.actions[i]; a.event == event && a.own == nil {
			cells = append(cells, i)
		}
	}
	memories, tried := map[packed.Memory][][2]packed.Memory{}, map[cacheKey]bool{}
	for _, row := range r.core.responses.rows {
		if !slices.ContainsFunc(cells, func(i int) bool { return row.cached(&r.core.actions[i]) != nil }) {
			continue
		}
		if memories[row.Own] == nil {
			for _, words := range guest.Valuations(guest.Words(row.Own), kept, every, overwritten, maxValuations) {
				memories[row.Own] = append(memories[row.Own],
					[2]packed.Memory{r.models[0].features.Remember(words, policy.Facts{}), r.models[1].features.Remember(words, policy.Facts{})})
			}
		}
		if memories[row.Own] == nil {
			return false
		}
		for _, own := range memories[row.Own] {
			key := row.cacheKey
			if key.Own, key.Gates = own[0], 0; tried[key] {
				continue
			}
			tried[key] = true
			states := [2]gameState{key.gameState, key.gameState}
			if states[1].Own = own[1]; event == Tick && r.models[0].gatesIn(&states[0]) != r.models[1].gatesIn(&states[1]) ||
				slices.ContainsFunc(actions, func(i int) bool { return !r.sameResponse(i, &states, row.input) }) {
				return false
			}
		}
	}
	return true
}

func (r *retracing) sameResponse(index int, states *[2]gameState, in input) bool {
	var got [2]response
	for side, m := range r.models {
		got[side] = m.respond(&action{choice: m.actions[index].choice}, &states[side], in)
	}
	was, is := &got[0], &got[1]
	sameWords := slices.Equal(r.models[0].features.DraftWords(was.draft), r.models[1].features.DraftWords(is.draft))
	r.sameBrakes, is.effects.Wiring = r.sameBrakes && is.effects.Wiring == was.effects.Wiring, was.effects.Wiring
	// The gates afterwards are compared in the state that the step leads to.
	is.effects.binding, is.draft, is.after.Own, is.after.Gates = was.effects.binding, was.draft, was.after.Own, was.after.Gates
	return sameWords && *is == *was
}
