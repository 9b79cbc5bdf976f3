package policy

import (
	"strings"
)

// An Expr is a compiled expression, with the shape that it was written in.
type Expr struct {
	Kind ExprKind
	Name string // of a constant, fact, gate or function
	Args []*Expr
	Gate *Gate // of a [GateExpr]
	Text Text
	Cond Cond // its meaning, with every gate and function worked out

	scope Scope
}

// ExprKind is the form of an [Expr].
type ExprKind uint8

// The forms of an [Expr].
const (
	ConstExpr ExprKind = iota
	FactExpr           // a fact or a latch
	GateExpr
	CallExpr
	NotExpr
	EqualExpr
	UnequalExpr
	AndExpr
	OrExpr
	ChoiceExpr // a ? b : c
)

var operators = map[ExprKind]string{EqualExpr: "==", UnequalExpr: "!=", AndExpr: "&&", OrExpr: "||"}

// String writes e in one standard way, from its Kind, Name and Args alone.
func (e *Expr) String() string {
	operand := func(i int) string {
		arg := e.Args[i]
		if arg.Kind <= NotExpr || arg.Kind == e.Kind && (e.Kind == AndExpr || e.Kind == OrExpr) {
			return arg.String()
		}
		return "(" + arg.String() + ")"
	}
	switch e.Kind {
	case ConstExpr, FactExpr, GateExpr:
		return e.Name
	case CallExpr:
		return e.Name + "(" + strings.Join(namesOf(e.Args, (*Expr).String), ", ") + ")"
	case NotExpr:
		return "!" + operand(0)
	case ChoiceExpr:
		return operand(0) + " ? " + operand(1) + " : " + operand(2)
	}
	return operand(0) + " " + operators[e.Kind] + " " + operand(1)
}

// OfState reports whether e has a value in every state, as opposed to only
// within some handler, crossing or step.
func (e *Expr) OfState() bool {
	if e.scope&inInvariants == 0 {
		return false
	}
	return !readsStep(e.Cond)
}

// readsStep reports whether c depends on an effect or on the state before a step.
func readsStep(c Cond) bool {
	support := c.Support()
	for _, f := range facts {
		if f.Kind == Effect && support.Has(f.Fact) {
			return true
		}
	}
	return support.Twins() != Facts{}
}

// eachGate calls visit for each gate that e names. e may be nil.
func (e *Expr) eachGate(visit func(*Gate)) {
	if e == nil {
		return
	}
	if e.Gate != nil {
		visit(e.Gate)
	}
	for _, arg := range e.Args {
		arg.eachGate(visit)
	}
}

// OfView reports whether e reads only what the game can see at any time.
func (e *Expr) OfView() bool { return e.scope == anywhere }
