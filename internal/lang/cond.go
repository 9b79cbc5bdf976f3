package lang

import (
	"errors"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang/bdd"
)

// maxWork bounds the nodes in all the conditions of one policy together.
const maxWork = 1 << 21

// condition takes a policy's expression through all three stages.
func (env *environment) condition(text Text) *Expr {
	e := env.check(text)
	env.compile(e)
	return e
}

// compile gives e and each part of it its Cond. The name of a gate has one already.
func (env *environment) compile(e *Expr) {
	args := make([]bdd.Cond, len(e.Args))
	for i, arg := range e.Args {
		env.compile(arg)
		args[i] = arg.Cond
	}
	switch {
	case e.Kind == ConstExpr:
		e.Cond = bdd.Const(e.sample.Bool)
	case e.Kind == FactExpr:
		e.Cond = bdd.Is(bdd.Var(e.variable))
	case e.Kind != GateExpr && env.work <= maxWork:
		env.compileOperation(e, args)
	}
	e.ofState = e.scope&Invariants != 0 && !readsStep(e.Cond, env.effects)
}

func (env *environment) compileOperation(e *Expr, args []bdd.Cond) {
	var err error
	e.Cond, err = e.combine(args)
	if err != nil {
		env.failf(e.Text.Span(), "%v", err)
	}
	env.work += e.Cond.Size()
	if e.Cond.TooLarge() || env.work > maxWork {
		env.work = maxWork + 1
		env.failf(e.Text.Span(), "this expression has too many distinct cases to work out (the limit is %d): make it depend on fewer facts", bdd.MaxSize)
	}
}

// combine returns the meaning of an operator or a call, given that of its arguments.
func (e *Expr) combine(args []bdd.Cond) (bdd.Cond, error) {
	switch e.Kind {
	case NotExpr:
		return args[0].Not(), nil
	case AndExpr:
		return args[0].And(args[1]), nil
	case OrExpr:
		return args[0].Or(args[1]), nil
	case EqualExpr:
		return bdd.Iff(args[0], args[1]), nil
	case UnequalExpr:
		return bdd.Iff(args[0], args[1].Not()), nil
	case ChoiceExpr:
		return bdd.If(args[0], args[1], args[2]), nil
	}
	if e.function == nil {
		return bdd.Cond{}, errors.New("this call was not compiled")
	}
	return e.function.Compile(args)
}

// CondWith returns what e would mean if each gate that it names meant what
// meaning returns.
func (e *Expr) CondWith(meaning func(*Gate) bdd.Cond) bdd.Cond {
	switch e.Kind {
	case GateExpr:
		return meaning(e.Gate)
	case ConstExpr, FactExpr:
		return e.Cond
	}
	args := mapped(e.Args, func(arg *Expr) bdd.Cond { return arg.CondWith(meaning) })
	cond, _ := e.combine(args) // a call that has no meaning then is false
	return cond
}

// readsStep reports whether c depends on one of the effects, or on the state before a step.
func readsStep(c bdd.Cond, effects bdd.Vars) bool {
	support := c.Support()
	for i := range support {
		if support[i]&effects[i] != 0 {
			return true
		}
	}
	return support.Before() != bdd.Vars{}
}

func (v *Vocabulary) effects() (effects bdd.Vars) {
	for _, f := range v.Facts {
		effects.Add(f.Var, f.Effect)
	}
	return effects
}

// AllFunctions returns the vocabulary's functions, and then the language's own.
func (v *Vocabulary) AllFunctions() []Function {
	effects := v.effects()
	before := func(args []bdd.Cond) (bdd.Cond, error) {
		if readsStep(args[0], effects) {
			return bdd.Cond{}, errors.New("before() reads the earlier state, which has no effects and no before() of its own: move those outside it")
		}
		return args[0].Before(), nil
	}
	return append(slices.Clip(v.Functions),
		Function{"before", []string{"EXPR"}, "in an invariant: what the expression was before the step", Invariants, before})
}
