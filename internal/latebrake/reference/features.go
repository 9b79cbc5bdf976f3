package reference

// This file runs a policy with features: its variables, events, calls and watches.

import (
	"maps"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/policy"
)

// features is what a world keeps for those. Calls and tags are counted, and each late
// result stays in a list.
type features struct {
	machine     *lang.Machine // nil if the policy has none
	variables   Values        // effects too, as the last step left them
	calls, tags map[*lang.Call]int
	late        []answer
}

// An answer is the world's to one call.
type answer struct {
	call    *lang.Call
	args    Values
	outcome string
	// serial and tag are the counts of the call and of its tags when it was made.
	serial, tag int
}

func (w *World) startFeatures(m *lang.Machine) {
	w.features = features{machine: m, variables: Values{}, calls: map[*lang.Call]int{}, tags: map[*lang.Call]int{}}
	for _, v := range m.Variables {
		w.variables[v.Name] = w.start(v.Type, v.Start)
	}
}

func (w *World) start(t *lang.Type, s lang.Start) model.Value {
	switch {
	case s.Value != nil && (t.Kind != lang.Array || s.Value.Type.Equal(t)):
		return w.scope(w.Facts()).value(s.Value)
	case t.Kind == lang.Array:
		array := model.List()
		for i := range valuesOf(t.Index) {
			element := s
			if s.Items != nil {
				element = s.Items[i]
			}
			array.Items = append(array.Items, w.start(t.Elem, element))
		}
		return array
	case s.Any:
		return oneOf(w.random, valuesOf(t)...)
	case t.Kind == lang.Range: // which may be too wide to list
		return model.Int(t.Lo)
	case t.Kind == lang.Optional:
		return none
	}
	return valuesOf(t)[0]
}

func (w *World) scope(f Facts) scope { return scope{facts: f, variables: w.variables} }

// Variables returns the policy's own, with the effects of the latest step.
func (w *World) Variables() Values {
	all := Values{}
	maps.Copy(all, w.variables)
	return all
}

// Gates returns those that the game can read at any time, if the policy has features.
func (w *World) Gates() Values {
	all := Values{}
	if w.machine != nil {
		s := w.scope(w.visible())
		for _, gate := range w.machine.Host.Gates[:policy.CheckpointGate] {
			all[gate.Name] = s.value(gate.Expr)
		}
	}
	return all
}

// stored returns the variables that outlast a step.
func (w *World) stored() Values {
	all := Values{}
	for _, v := range w.declared() {
		if v.Table != lang.EffectTable {
			all[v.Name] = w.variables[v.Name]
		}
	}
	return all
}

func (w *World) declared() []*lang.Variable {
	if w.machine == nil {
		return nil
	}
	return w.machine.Variables
}

func (w *World) clearEffects() {
	for _, v := range w.declared() {
		if v.Table == lang.EffectTable {
			w.variables[v.Name] = w.start(v.Type, v.Start)
		}
	}
}

// ownEvents are those that a walk adds for a policy with features.
var ownEvents = []event{{"own", 14, (*turn).ownEvent}, {"own_result", 5, (*turn).ownResult}}

func (t *turn) ownEvent() bool {
	if len(t.machine.Events) == 0 {
		return false
	}
	e := oneOf(t.random, t.machine.Events...)
	args := oneOf(t.random, combinations(nil, e.Args)...)
	if !t.forWorld().with(args).holds(e.When) {
		return false
	}
	t.Own, t.did[e.Name] = model.Event{Name: e.Name, Args: written(e.Args, args)}, true
	t.follow(e.Do, args, t.forWorld)
	t.follow(e.Handler, args, t.forDesign)
	return true
}

func (t *turn) ownResult() bool {
	if len(t.late) == 0 {
		return false
	}
	i := t.random.IntN(len(t.late))
	a := t.late[i]
	if !t.oneIn(4) {
		t.late = slices.Delete(t.late, i, i+1)
	}
	t.Own = model.Event{Name: a.call.Name + "_result", Args: append(written(a.call.Args, a.args), model.Flag(a.outcome))}
	if a.tag != t.tags[a.call] {
		t.Own.Args = append(t.Own.Args, model.Flag("stale"))
	}
	t.receive(a)
	return true
}

func written(locals []lang.Local, values Values) (args []model.Argument) {
	for _, local := range locals {
		args = append(args, model.Positional(local.Name, values[local.Name]))
	}
	return args
}

func (t *turn) forDesign() scope { return t.scope(t.readable()) }

// forWorld has the game as it is now, and ground truth as it was before the step.
func (t *turn) forWorld() scope {
	f := maps.Clone(t.before.Facts)
	maps.Copy(f, t.visible())
	return t.scope(f)
}

// forSpec is for the watches and the promises.
func (t *turn) forSpec() scope {
	f := t.Facts()
	maps.Copy(f, t.Effects)
	return scope{facts: f, variables: t.variables, did: t.did, before: &scope{facts: t.before.Facts, variables: t.before.variables}}
}

func (t *turn) watch() {
	if t.machine != nil && t.Event != "unseen" {
		for _, list := range t.machine.Watches {
			t.follow(list, nil, t.forSpec)
		}
	}
}

// follow carries out a list of steps, which may be nil. Each reads what sees gives at its moment.
func (t *turn) follow(list *lang.Procedure, args Values, sees func() scope) {
	for i := 0; list != nil && i < len(list.Steps); i++ {
		step := &list.Steps[i]
		for _, locals := range combinations(args, step.Each) {
			s := sees().with(locals)
			switch enabled := s.holds(step.When); {
			case step.Op == lang.Require && !enabled:
				return
			case step.Op == lang.Require || !enabled:
			case step.Op == lang.Run:
				t.follow(step.Target, args, sees)
			case step.Op == lang.SwitchTo:
				t.follow(step.Target, args, sees)
				return
			case !t.carryOut(step, s):
				return
			}
		}
	}
}

// carryOut reports false for a step that is refused, which ends its list.
func (t *turn) carryOut(step *lang.Statement, s scope) bool {
	switch op := policy.Op(step.Op); {
	case step.Op == lang.Set || step.Op == lang.Clear:
		s.assign(step.Place, model.Bool(step.Op == lang.Set))
	case step.Op == lang.Assign && step.Operator == "=":
		s.assign(step.Place, s.value(step.Value))
	case step.Op == lang.Assign:
		s.assign(step.Place, calculate(step.Operator[:1], s.plain(step.Place).Int, s.plain(step.Value).Int))
	case step.Op == lang.NewTag:
		t.tags[step.Call]++
	case step.Op == lang.MakeCall:
		t.call(step, s)
	case op == policy.Press:
		t.press(step.Key)
	case op == policy.AddPenalty:
		if !t.addPenalty() {
			return false
		}
		s.assign(step.Place, model.Bool(true))
	default:
		if !t.perform(op) {
			return false
		}
		t.acted = true
	}
	return true
}

func (t *turn) call(step *lang.Statement, s scope) {
	c := step.Call
	t.calls[c]++
	t.did[c.Name], t.acted = true, true
	a := answer{call: c, args: Values{}, outcome: oneOf(t.random, c.Outcomes.Values...), serial: t.calls[c], tag: t.tags[c]}
	for i, local := range c.Args {
		a.args[local.Name] = s.value(step.Args[i])
	}
	late := c.Late && t.oneIn(2)
	t.answered(c.Name, a.outcome, late, a.outcome == c.Outcomes.Values[0] && !late)
	t.follow(c.Do, a.args.with("outcome", model.Text(a.outcome)), t.forWorld)
	if late {
		t.late = append(t.late, a)
	} else {
		t.receive(a)
	}
}

func (t *turn) receive(a answer) {
	c, args := a.call, a.args.with("outcome", model.Text(a.outcome))
	args["current_attempt"], args["latest"] = model.Bool(a.tag == t.tags[c]), model.Bool(a.serial == t.calls[c])
	t.did[c.Name+"_result"] = true
	t.follow(c.Delivered, args, t.forWorld)
	t.follow(c.Handler, args, t.forDesign)
}

// press makes the step that key's event.
func (t *turn) press(key string) {
	switch t.Event = strings.TrimSuffix(key, "_key"); {
	case key == "restart" && t.before.race.Finished() && t.oneIn(2):
		t.Event = "save_failed"
		t.failToSave()
	case key == "restart":
		t.restart()
	case key == "recover":
		t.tell(policy.OnRecover)
	default:
		t.pauseKey()
	}
}

// A reply is an answer as an action's name has it.
type reply struct {
	text  string
	usual bool
}

func (s *Step) answered(call, outcome string, late, usual bool) {
	r := reply{call + "=" + outcome, usual}
	if late {
		r.text += ",late"
	}
	s.replies[call] = append(s.replies[call], r)
	s.say("%s", r.text)
}

// Answers returns those to the policy's calls, as they end the name of the step's action.
func (s *Step) Answers() string {
	var texts []string
	for _, call := range slices.Sorted(maps.Keys(s.replies)) {
		replies := s.replies[call]
		for len(replies) > 0 && replies[len(replies)-1].usual {
			replies = replies[:len(replies)-1]
		}
		for _, r := range replies {
			texts = append(texts, r.text)
		}
	}
	return strings.Join(texts, ",")
}
