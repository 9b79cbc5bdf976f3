package lang

// This file gives a policy with features an outline: a [Program] of format 1 that can do all
// that the policy can to its host, and perhaps more. The host's analyses work on that, and
// flow.go checks on it that each step and fact is used where it has a meaning.
//
// A condition becomes an [OutlineExpr]. A step of the policy's own becomes a [Set] of no latch.
// Loops are unrolled, and a call is followed by its result, which may or may not come at once.

import (
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang/bdd"
	"github.com/latebrake-tools/modelcheck/internal/lang/tomldoc"
)

// An Outline is the program, with the handlers of the hooks after those of the events.
type Outline[O Op] struct {
	Program[O]
	// Own has a handler for each event of the policy's, and each result that can come late.
	Own map[string]*Handler[O]
	// Hooked may run the handler of the event that the hooks follow, and then each of those.
	Hooked *Handler[O]
}

type outliner[O Op] struct {
	compiler[O]
	host    *Host
	made    map[*Procedure]*Handler[O]
	reading map[*Gate]bounds
	open    []*Call
	entered []*Procedure
}

// bounds are conditions on the host's facts: where an expression can be true, and where it must be.
type bounds struct{ may, must bdd.Cond }

var unknown = bounds{bdd.Const(true), bdd.Const(false)}

// OutlineOf returns the outline of a policy that [CheckPolicy] has accepted, or its remaining mistakes.
func OutlineOf[O Op](m *Machine, entries []Entry) (*Outline[O], error) {
	o := outliner[O]{host: m.Host, made: map[*Procedure]*Handler[O]{}, reading: map[*Gate]bounds{}}
	o.compiler = compiler[O]{vocabulary: m.Host.Vocabulary, entries: entries, environment: &environment{errorAt: tomldoc.ErrorAt}}
	o.checkSettings()
	for _, gate := range m.Host.Gates {
		o.Outputs = append(o.Outputs, &Gate{Name: gate.Name, At: gate.At, Expr: o.condition(gate.Expr, gate.Expr)})
	}
	o.Gates = o.Outputs
	for _, p := range m.Host.Handlers {
		o.Events = append(o.Events, o.handler(p))
	}
	own := map[string]*Handler[O]{}
	follow := func(d Declaration, name string, event int, lists ...*Procedure) {
		h := &Handler[O]{Name: name, At: d.At}
		for _, p := range lists {
			h.Steps = append(h.Steps, Step[O]{Op: Run, Target: o.handler(p)})
		}
		own[name], o.Handlers = h, append(o.Handlers, h)
		o.newFlow().follow(h, event)
	}
	for _, e := range m.Events {
		follow(e.Declaration, e.Name, o.vocabulary.ownEvent(), e.Do, e.Handler)
	}
	for _, call := range m.Calls {
		if call.Late {
			follow(call.Declaration, call.Name+ResultSuffix, o.vocabulary.ownResult(), call.Handler)
		}
	}
	whole := &Handler[O]{}
	together := o.newFlow() // they are one step, and share its limits
	for event, name := range slices.Concat(o.vocabulary.Events, o.vocabulary.Hooks) {
		if name == o.vocabulary.Hooked || event >= len(o.vocabulary.Events) {
			whole.Steps = append(whole.Steps, Step[O]{Op: Run, When: o.condition(nil), Target: o.Events[event]})
			together.follow(o.Events[event], event)
		}
	}
	o.checkSpec(m)
	if o.errors == nil {
		o.checkFlow()
	}
	if o.errors != nil {
		return nil, o.errors.err()
	}
	for _, h := range append(o.Handlers, whole) {
		generate(h, o.vocabulary.Steps)
	}
	return &Outline[O]{o.Program, own, whole}, nil
}

// checkSpec refuses a fact that only some handlers or gates know.
func (o *outliner[O]) checkSpec(m *Machine) {
	var all []*Expr
	for _, p := range m.SpecProcedures() {
		for i := range p.Steps {
			all = append(all, p.Steps[i].Operands()...)
		}
	}
	for _, e := range m.Events {
		all = append(all, e.When)
	}
	for _, p := range m.Promises {
		all = append(all, p.Holds, p.To)
	}
	for _, d := range m.Host.Denials {
		all = append(all, d.May)
	}
	o.checkReads(o.condition(nil, all...), Invariants, "the world or a promise")
}

// handler returns the outline of a list of steps, which may be nil.
func (o *outliner[O]) handler(p *Procedure) *Handler[O] {
	if made := o.made[p]; made != nil && (o.open == nil || !reachesHost(p)) {
		return made
	}
	h := new(Handler[O])
	// Only a step that is out of its place enters a handler again, and flow.go reports it.
	if o.Handlers = append(o.Handlers, h); p == nil || o.open == nil && slices.Contains(o.entered, p) {
		return h
	}
	h.Name, h.At, o.entered = p.Name, p.At, append(o.entered, p)
	for i := range p.Steps {
		step, rounds := &p.Steps[i], int64(1)
		if step.Each != nil && (step.IsHostStep() || reachesHost(step.Target) || step.Op == MakeCall && reachesHost(step.Call.Handler)) {
			for _, l := range step.Each {
				rounds = min(rounds*min(l.Type.Size(), MaxEventSteps), MaxEventSteps+1)
			}
		}
		for ; rounds > 0 && o.errors == nil; rounds-- {
			h.Steps = append(h.Steps, o.steps(step, slices.Contains(o.host.Machine.Handlers, p))...)
		}
	}
	if o.entered = o.entered[:len(o.entered)-1]; o.open == nil || !reachesHost(p) {
		o.made[p] = h
	}
	return h
}

func reachesHost(p *Procedure) (reaches bool) {
	InspectSteps(func(step *Statement) { reaches = reaches || step.IsHostStep() }, p)
	return reaches
}

// steps returns what stands for one round of a step.
func (o *outliner[O]) steps(s *Statement, ofDesign bool) []Step[O] {
	if o.StepCount++; o.StepCount > MaxInlinedSteps {
		o.failf(s.Text.Span(), "the policy goes through more than %d steps, with its loops and retries expanded: use fewer", MaxInlinedSteps)
	}
	step := Step[O]{Op: O(s.Op), Text: s.Text, Action: s.Action, Key: s.Key}
	if !ofDesign { // checkSpec has seen what it reads
		step.When = o.condition(s.When)
	} else if operands := s.Operands(); len(operands) > 0 {
		step.When = o.condition(s.When, operands...)
	}
	switch {
	case s.Op <= SwitchTo, s.IsHostStep() && s.Key != "":
		if s.Target != nil {
			step.Target = o.handler(s.Target)
		}
	case !s.IsHostStep():
		step.Op = Set
	}
	nesting := len(slices.DeleteFunc(slices.Clone(o.open), func(c *Call) bool { return c != s.Call }))
	if s.Op != MakeCall || nesting == s.Call.MaxNesting || nesting > 0 && !reachesHost(s.Call.Handler) {
		return []Step[O]{step}
	}
	o.open = append(o.open, s.Call)
	result := Step[O]{Op: Run, Text: s.Text, When: o.condition(s.When), Target: o.handler(s.Call.Handler), Call: s.Call}
	if o.open = o.open[:len(o.open)-1]; len(o.open) == 0 {
		o.open = nil
	}
	return []Step[O]{step, result}
}

// condition returns the outline of a test, which may be nil, in a step that has the operands.
func (o *outliner[O]) condition(test *Expr, operands ...*Expr) *Expr {
	e := &Expr{Kind: OutlineExpr, Cond: unknown.may, scope: Anywhere}
	if test != nil {
		e.Cond, e.Text = o.bounds(test).may, test.Text
		if i := slices.Index(o.host.Gates, test.Gate); i >= 0 && i < len(o.Outputs) {
			e.Gate = o.Outputs[i]
		}
	}
	var seen bdd.Vars
	InspectReads(func(read *Expr) {
		if f := read.Variable.Fact; f != nil && !seen.Has(f.Var) {
			seen.Add(f.Var, true)
			e.Args = append(e.Args, &Expr{Kind: FactExpr, Name: f.Name, Text: read.Text, Cond: bdd.Is(f.Var), scope: f.Scope})
			e.scope &= f.Scope
		}
	}, operands...)
	return e
}

func (o *outliner[O]) bounds(e *Expr) (b bounds) {
	not := func(b bounds) bounds { return bounds{b.must.Not(), b.may.Not()} }
	or := func(a, b bounds) bounds { return bounds{a.may.Or(b.may), a.must.Or(b.must)} }
	and := func(a, b bounds) bounds { return not(or(not(a), not(b))) }
	choice := func(test, then, otherwise bounds) bounds { return or(and(test, then), and(not(test), otherwise)) }
	arg := func(i int) bounds { return o.bounds(e.Args[i]) }
	switch {
	case e.Type.Kind != Boolean:
		return unknown
	case e.Kind == ConstExpr:
		b.may = bdd.Const(e.Name == "true")
		b.must = b.may
	case e.Kind == FactExpr && e.Variable.Fact != nil:
		b = bounds{bdd.Is(e.Variable.Fact.Var), bdd.Is(e.Variable.Fact.Var)}
	case e.Kind == GateExpr:
		if _, known := o.reading[e.Gate]; !known {
			o.reading[e.Gate] = o.bounds(e.Gate.Expr)
		}
		b = o.reading[e.Gate]
	case e.Kind == NotExpr:
		b = not(arg(0))
	case e.Kind == AndExpr:
		b = and(arg(0), arg(1))
	case e.Kind == OrExpr:
		b = or(arg(0), arg(1))
	case e.Kind == ChoiceExpr:
		b = choice(arg(0), arg(1), arg(2))
	case e.Kind == CallExpr && e.Name == "implies":
		b = or(not(arg(0)), arg(1))
	case e.function != nil:
		args := mapped(e.Args, o.bounds)
		b = bdd.Fold(e.Cond, bounds{}, not(bounds{}), func(v bdd.Var, low, high bounds) bounds { return choice(args[v], high, low) })
	default:
		return unknown
	}
	if b.may.TooLarge() || b.must.TooLarge() {
		return unknown
	}
	return b
}
