package packed

// This file lets a narrator or a query look at a machine as it runs. Nothing here is fast,
// but for the evaluation of a [Query].

import (
	"errors"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/files/textfile"
	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/syntax"
	"github.com/latebrake-tools/modelcheck/model"
)

// A View is a moment of a run, with the locals that are in scope. It is for one goroutine.
type View struct {
	l  *lowerer
	f  *frame
	in env
}

// View returns one of a state or a step. before may be nil if nothing reads it.
func (p *Program) View(before, after State) View {
	return View{l: p.lowerer(), f: &frame{states: [2]State{after, before}, layout: p.layout}}
}

// OfTrigger returns v with the arguments of t.
func (v View) OfTrigger(t *Trigger) View { return View{v.l, v.f, t.in} }

// OfProperty returns v with the value that p is for.
func (v View) OfProperty(p *Property) View { return View{v.l, v.f, p.in} }

// Before returns v as within before().
func (v View) Before() View { return View{v.l, v.f, env{locals: v.in.locals, when: earlier}} }

// IsBefore reports whether v is within before().
func (v View) IsBefore() bool { return v.in.when == earlier }

// Each returns v with each value of a local.
func (v View) Each(local lang.Local) (views []View) {
	v.l.spent = 0
	for _, in := range v.l.each(v.in, local) {
		views = append(views, View{v.l, v.f, in})
	}
	return views
}

// Value returns that of an expression which is in scope, or a [*Fault].
func (v View) Value(e *lang.Expr) (_ model.Value, err error) {
	defer refused(&err)
	v.l.spent = 0
	return v.l.evaluate(v.l.expr(e, v.in), e.Type, *v.f)
}

// Local returns the value of one that is in scope.
func (v View) Local(local lang.Local) model.Value {
	value, _ := v.Value(&lang.Expr{Kind: lang.LocalExpr, Name: local.Name, Type: local.Type}) // reading one has no fault
	return value
}

func (p *Program) evaluate(n *node, t *lang.Type, f frame) (model.Value, error) {
	value := f.value(n)
	switch cells := int64(len(p.cells)); {
	case f.faultAt != nil:
		return model.Value{}, f.err()
	case t.Kind == lang.Array:
		return p.valueAt(t, int(value%cells), f.states[value/cells]), nil
	}
	return p.show(t, value), nil
}

// A note is where a noted graph stops.
type note struct {
	procedure *lang.Procedure
	step      *lang.Statement
	ran       bool
	refused   bool
	in        env
}

// A Visit is one round of a step, just before it takes effect.
type Visit struct {
	View      // which is valid only during the visit
	Procedure *lang.Procedure
	Step      *lang.Statement
	// Ran is whether its condition held.
	Ran bool
	// Answer is that of a call which ran.
	Answer Answer
	// Refused marks a second visit of a host's step, which has no Procedure: it was refused.
	Refused bool
}

// Replay takes an action that is enabled in s, and visits each step that it reaches. The
// error is a [*Fault].
func (p *Program) Replay(a *Action, s State, visit func(Visit)) (err error) {
	defer refused(&err)
	l := p.lowerer()
	if a.noted.Load() == nil {
		l.noted, l.spent = true, -2*MaxOperations // for the notes
		a.noted.Store(l.body(a.Trigger))
	}
	f := &frame{states: [2]State{a.fresh(s), slices.Clone(s)}, layout: p.layout, temps: new([maxTemps]int64), script: a.script}
	for o := f.run(a.noted.Load()); o.kind == opNote; o = f.run(o.next) {
		v := Visit{View: View{l, f, o.note.in}, Procedure: o.note.procedure, Step: o.note.step, Ran: o.note.ran}
		if v.Ran && v.Step.Op == lang.MakeCall && f.script != nil {
			v.Answer = f.script.first
		}
		visit(v)
	}
	return f.err()
}

// A Query is a compiled expression of the user's.
type Query struct {
	Expr    *lang.Expr
	program *Program
	root    *node
	unsure  *node // of a condition: a state alone does not make it true
}

// Query compiles an expression that can read all that an invariant can, except a did that
// the machine does not keep. The error is a [*syntax.Error].
func (p *Program) Query(text string) (*Query, error) {
	e, err := p.Machine.Query(text)
	if err != nil {
		return nil, err
	}
	lang.Inspect(e, func(part *lang.Expr) {
		if part.Kind == lang.CallExpr && part.Name == "did" && p.did[part.Args[0].Name] == nil {
			err = &syntax.Error{Offset: part.Text.Span().Column - 1, Message: "the machine keeps did only for what its own file asks about; write action == \"" + part.Args[0].Name + "\""}
		}
	})
	if err != nil {
		return nil, err
	}
	q := &Query{Expr: e, program: p}
	func() {
		defer refused(&err)
		l := p.lowerer()
		if q.root, q.unsure = l.expr(e, env{}), yes; e.OnStep() && e.Type.Kind == lang.Boolean {
			q.unsure = l.not(l.bound(e, env{}, false))
		}
	}()
	if tooLarge, is := errors.AsType[*textfile.Error](err); is {
		return nil, &syntax.Error{Message: tooLarge.Message}
	}
	return q, nil
}

// Regardless reports whether a condition about steps is true in s whatever the step.
func (q *Query) Regardless(s State) bool { return q.program.refutes(q.unsure, s) }

// Eval returns the value on a step, or a [*syntax.Error].
func (q *Query) Eval(before, after State) (model.Value, error) {
	value, err := q.program.evaluate(q.root, q.Expr.Type, frame{states: [2]State{after, before}, layout: q.program.layout})
	if fault, is := errors.AsType[*Fault](err); is && fault.At.File == "" {
		return value, &syntax.Error{Offset: fault.At.Column - 1, Message: fault.Message}
	} else if is { // in a gate
		return value, &syntax.Error{Message: fault.Error()}
	}
	return value, nil
}
