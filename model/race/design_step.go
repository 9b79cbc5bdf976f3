package race

// This file says what a step tells a program that stands in for the policy, and what that must answer.

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"unique"

	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/internal/machine/standin"
	"github.com/latebrake-tools/modelcheck/internal/subject/design"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/policy"
)

// told is the part of a request that does not depend on the run, with what the step adds to that.
type told struct {
	action     *action
	head, tail string // up to the end of the arguments, and from the engine's inputs on
	readings   string // of its teleport, as a result has them
	delivery   standin.Delivery
	entries    []standin.Entry
	held       int // how many late calls of the step precede its teleport, or -1 if that is not held back
	binding    policy.Op
}

// shown is an output of the game's own.
type shown struct {
	design.Output
	get func(*gameState, *Effects) model.Value
	// claim, if not nil, gives a state a program's value.
	claim func(*State, model.Value)
}

func isTrue(v model.Value) bool { return v.Bool || v.Int == 1 }

func shownOf(p *policy.Policy) (all []shown) {
	effect := func(fact policy.Fact, at func(*Effects) *bool) {
		name := declared[slices.IndexFunc(declared, func(f policy.FactInfo) bool { return f.Fact == fact })].Name
		all = append(all, shown{design.Output{Section: design.Effects, Name: name, Start: "false"},
			func(_ *gameState, e *Effects) model.Value { return model.Bool(*at(e)) }, func(s *State, v model.Value) { *at(&s.Effects) = isTrue(v) }})
	}
	effect(policy.ClockRan, func(e *Effects) *bool { return &e.ClockRan })
	effect(policy.TimeLost, func(e *Effects) *bool { return &e.TimeLost })
	effect(policy.MotorDrove, func(e *Effects) *bool { return &e.MotorDrove })
	effect(policy.RivalDrove, func(e *Effects) *bool { return &e.RivalDrove })
	effect(policy.Scored, func(e *Effects) *bool { return &e.Scored })
	effect(policy.Neutralised, func(e *Effects) *bool { return &e.Neutralised })
	effect(policy.Teleported, func(e *Effects) *bool { return &e.Teleported })
	effect(policy.RivalMoved, func(e *Effects) *bool { return &e.RivalMoved })
	effect(policy.RaceReset, func(e *Effects) *bool { return &e.RaceReset })
	all = append(all, shown{design.Output{Section: design.Effects, Name: "fee_s", Start: "0"},
		func(_ *gameState, e *Effects) model.Value {
			return design.Value(strconv.FormatFloat(e.FeeS, 'f', -1, 64))
		},
		func(s *State, v model.Value) {
			s.Effects.FeeS = v.Float + float64(v.Int)
			s.Effects.Fees = clamp(int32(math.Round(s.Effects.FeeS/p.Fee())), 9)
		},
	}, shown{design.Output{Section: design.Effects, Name: "recoveries", Start: "0"},
		func(_ *gameState, e *Effects) model.Value { return model.Int(int64(e.Recoveries)) },
		func(s *State, v model.Value) { s.Effects.Recoveries = clamp(int32(v.Int), 9) },
	})

	add := func(section design.Section, name string, get func(*gameState) model.Value) {
		all = append(all, shown{Output: design.Output{Section: section, Name: name}, get: func(s *gameState, _ *Effects) model.Value { return get(s) }})
	}
	add(design.State, "guard", func(s *gameState) model.Value { return model.Text(s.Guard.String()) })
	add(design.State, "menu_open", func(s *gameState) model.Value { return model.Bool(s.MenuOpen) })
	add(design.State, "finished", func(s *gameState) model.Value { return model.Bool(s.Finished) })
	if p.Features != nil {
		return all
	}
	for i, name := range p.Latches {
		add(design.State, name, func(s *gameState) model.Value { return model.Bool(s.Latches>>i&1 != 0) })
	}
	for _, gate := range p.Gates {
		if gate.Expr.OfView() {
			add(design.Gates, gate.Name, func(s *gameState) model.Value { return model.Bool(gate.Expr.Cond.Holds(new(s.view().Facts()))) })
		} else { // so that a report names it
			add(design.Gates, gate.Name, func(*gameState) model.Value { return model.Value{} })
		}
	}
	return all
}

// values returns the outputs. own is nil if the policy has no features.
func (d *standIn) values(s *gameState, e *Effects, own packed.State) (values []string) {
	for _, output := range d.shown {
		values = append(values, design.JSON(output.get(s, e)))
	}
	if d.half == nil {
		return values
	}
	return append(values, d.half.Values(own)...)
}

func flag(name string, on bool) design.Member {
	return design.Member{Name: name, Value: strconv.FormatBool(on)}
}

func engineInputs(s *gameState) []design.Member {
	return []design.Member{flag("circuit_ready", s.CircuitReady), flag("world_paused", s.WorldPaused), flag("chassis_ready", s.Healthy)}
}

func (d *standIn) start(s State) design.Start {
	var own packed.State
	members := engineInputs(&s.gameState)
	if d.half != nil {
		_, own = d.features.StatesOf(0, s.Own, 0, s.view().Facts())
		members = append(members, d.half.Variables(own)...)
	}
	r := d.firstRun(d.states.number(&s, Hash(&s)))
	label := d.add(design.Sketch{Want: design.Answer{Values: d.values(&s.gameState, &s.Effects, own)}}, "", told{})
	request := fmt.Sprintf(`"state":{%s%s}`, r.pawns, design.Members(members...))
	return design.Start{Edge: design.Edge{To: r.state, Label: label}, Request: request, Run: r}
}

// A labelKey has all that decides a label. Far fewer differ than game states do.
type labelKey struct {
	choice        choice
	before, after game.View
	own           uint32 // the number of its [standin.Half.Bearing]
	in            input
	questions     string
	effects       Effects
}

// respond is [Model.respond] that also gives the response its label.
func (d *standIn) respond(a *action, s *gameState, in input) response {
	var questions []byte
	watched := *a
	watched.begun = func(t *game.Turn) {
		t.Asked = func(q game.Question) {
			questions = append(questions, byte(q.Op), byte(q.Obstacle), byte(bit(q.Refused)))
		}
	}
	r := d.Model.respond(&watched, s, in)
	if r.surplus {
		return r
	}
	key := labelKey{a.choice, s.view(), r.after.view(), d.bearingOf(s.Own), in, string(questions), r.effects}
	moved := in.result.pawn // which is only ever compared with the possessed one
	key.in.result.pawn = Pawn(bit(moved == s.Possessed) + bit(moved.address() == s.Possessed))
	label, known := d.labels[key]
	if !known {
		label = d.labelOf(a, s, in)
		d.labels[key] = label
	}
	r.label = label
	return r
}

func (d *standIn) bearingOf(own packed.Memory) uint32 {
	number, known := d.bearings[own]
	if !known && d.half != nil {
		number = d.distinct.Of(d.half.Bearing(d.features.Words(own)))
		d.bearings[own] = number
	}
	return number
}

func (d *standIn) labelOf(a *action, s *gameState, in input) uint32 {
	var turn *game.Turn
	step, t, asked := d.half.Begin(), told{action: new(*a), held: -1}, 0
	if a.index >= 0 {
		t.action = &d.actions[a.index]
	}
	// The world is asked about a penalty between two of the steps that are visited.
	takePenalties := func() {
		for ; turn.Own != nil && asked < len(turn.Own.Asked); asked++ {
			if answer := turn.Own.Asked[asked]; answer.Call.Effect != nil {
				step.Ask(answer.Call.Name, answer.Outcome, false)
			}
		}
	}
	watched := *a
	watched.visit = func(v packed.Visit) { takePenalties(); step.Visit(v) }
	watched.begun = func(begun *game.Turn) {
		turn, begun.Asked = begun, func(q game.Question) {
			takePenalties()
			d.answer(step, &t, q, turn.Game.Healthy)
		}
	}
	r := d.Model.respond(&watched, s, in)
	if takePenalties(); d.half != nil {
		step.Finish(turn.Own.View(r.after.view().Facts()).State())
	}

	inputs, name := engineInputs(s), kinds[a.event].name
	if a.event == Restart || a.event == AbortedRestart {
		inputs = append(inputs, flag("career_saved", a.event == Restart))
	}
	identity, args := "", ""
	switch {
	case a.own != nil:
		name, args, t.delivery, identity = a.own.Label.Name, design.Members(standin.Args(a.own)...), standin.DeliveryOf(a.own), a.own.Label.String()
	case a.event.IsFrame():
		args = design.Members(design.Member{Name: "dt_s", Value: fmt.Sprint(frameS)})
	case a.event == Deliver:
		name, identity = callback{flags: in.result.flags}.event().String(), a.name()
	case a.pawn != 0:
		identity = a.name()
	}
	t.head = `"event":` + design.Quote(name) + `,"args":{` + args
	t.tail = design.Members(append(inputs, step.Inputs...)...) + `},"answers":` + step.Answers()
	t.entries, t.binding = step.Entries, r.effects.binding
	t.head, t.tail = unique.Make(t.head).Value(), unique.Make(t.tail).Value() // few enough to stay in the processor's cache
	question := fmt.Sprintln(t.head, identity, t.tail)
	want := design.Answer{Calls: step.Calls, Values: d.values(&r.after, &r.effects, step.End)}
	class := a.choice
	if class.outcome != nil {
		class.outcome = &d.outcomes[slices.IndexFunc(d.outcomes, func(o outcome) bool { return o.class() == a.outcome.class() })]
	}
	return d.add(design.Sketch{Event: name, Class: class.name(), Request: fmt.Sprint(a.name(), question, t.entries, t.binding), Want: want}, question, t)
}

// add returns the number of a label. question is equal for steps that ask the same of a program.
func (d *standIn) add(s design.Sketch, question string, t told) uint32 {
	label := d.Add(d.outline.Outputs, s, t)
	if int(label) == len(d.exchanges) {
		d.exchanges = append(d.exchanges, exchange{d.questions.Of(question), d.answers.Of(append([]string{design.CallsJSON(s.Want.Calls)}, s.Want.Values...)...)})
		d.latest = append(d.latest, make([]asking, len(d.questions)-len(d.latest))...)
	}
	return label
}

// answer adds the world's answer to a step.
func (d *standIn) answer(step *standin.Step, t *told, q game.Question, healthy bool) {
	switch name, c := q.Op.String(), &t.action.choice; {
	case q.Op == policy.MoveToGrid || q.Op == policy.MoveToLanding:
		o := d.outcomeOf(c)
		readings := []design.Member{flag("engine_accepted", o.seen.EngineAccepted), flag("chassis_ready", o.seen.ChassisReady && healthy)}
		for i, vector := range [...][3]float64{o.seen.TargetPosition, o.seen.ActualPosition, o.seen.TargetRotation, o.seen.ActualRotation, o.seen.LinearVelocity, o.seen.AngularVelocity} {
			if vector != [3]float64{} {
				readings = append(readings, design.Member{Name: vectors[i], Value: design.Array(reading(vector[0]), reading(vector[1]), reading(vector[2]))})
			}
		}
		t.readings = design.Members(append([]design.Member{{Name: "outcome", Value: design.Quote(o.name)}}, readings...)...)
		if c.has(twice) {
			readings = slices.Insert(readings, 0, flag("twice", true))
		}
		if step.Ask(name, o.name, c.has(late), readings...); c.has(late | twice) {
			t.held = step.Hold()
		}
	case q.Refused:
		step.Ask(name, "refused", false)
	default:
		step.Ask(name, q.Obstacle.String(), false)
	}
}

// vectors has the names that recorded calls give the readings of a teleport.
var vectors = [...]string{"target_position_cm", "actual_position_cm", "target_ypr_deg", "actual_ypr_deg", "linear_velocity_cm_s", "angular_velocity_deg_s"}

func reading(f float64) string {
	switch {
	case math.IsNaN(f):
		return `"NaN"`
	case math.IsInf(f, 1):
		return `"Inf"`
	case math.IsInf(f, -1):
		return `"-Inf"`
	}
	return strconv.FormatFloat(f, 'g', -1, 64)
}
