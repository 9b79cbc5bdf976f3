package lang

import (
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/lang/bdd"
	"github.com/latebrake-tools/modelcheck/model"
)

// An Expr is a checked expression, with the shape that it was written in.
type Expr struct {
	Kind ExprKind
	Name string // of a constant, fact, gate or function
	Args []*Expr
	Gate *Gate // of a [GateExpr]
	Text Text
	Cond bdd.Cond // in a policy: its meaning, with every gate and function worked out

	// Only a machine's expressions have the next four. A [ConstExpr] there is true or
	// false, none, the value of an enumeration that Name gives, or the number Type.Lo.
	Type     *Type
	Variable *Variable // of a [FactExpr]
	Constant *Constant // of a [ConstExpr] that names one
	Bound    Local     // of a [QuantifierExpr]

	// sample is a constant's value, or else some value of the expression's type. It is
	// nil where the type is not known beforehand.
	sample   model.Value
	choices  []string  // the values that a text can have, if they are known
	scope    Scope     // where all its names can be read
	variable int       // of a [FactExpr]: see [variable.index]
	before   bool      // that variable is read in the state before the step
	function *Function // of a [CallExpr] in a policy
	ofState  bool
}

// ExprKind is the form of an [Expr].
type ExprKind uint8

// The forms of an [Expr].
const (
	ConstExpr ExprKind = iota
	FactExpr           // a fact, a latch or a field
	GateExpr
	CallExpr
	NotExpr
	EqualExpr
	UnequalExpr
	AndExpr
	OrExpr
	ChoiceExpr // a ? b : c

	// A policy has none of the rest. Name is the operator, if there are several.
	OrderExpr      // a < b
	ArithmeticExpr // a + b; in a machine, -a has one operand
	InExpr         // a in b
	ListExpr       // [a, b]
	IndexExpr      // a[b] or a.b
	elementExpr    // # in any(list, # > 0)

	// Only a machine has these. Its functions are min, max, implies, before and did, whose
	// argument is a [ConstExpr] with the event's name.
	LocalExpr
	QuantifierExpr // all, any or count; its one operand is the body
	RangeExpr      // a..b, after in

	// OutlineExpr is a condition in an [Outline]. Its Cond is true wherever the real one can be,
	// its Args are the facts that its step reads, and it has a Gate if it is just that one.
	OutlineExpr
)

// A Gate is a named expression.
type Gate struct {
	Name string
	At   model.Span // of the name
	Expr *Expr
	// Read is whether the host, a handler or an invariant depends on the gate.
	Read bool
}

var operators = map[ExprKind]string{EqualExpr: "==", UnequalExpr: "!=", AndExpr: "&&", OrExpr: "||"}

// String writes a policy's expression in one standard way, from its Kind, Name and Args alone.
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
	case OutlineExpr:
		return e.Written()
	case CallExpr:
		return e.Name + "(" + strings.Join(mapped(e.Args, (*Expr).String), ", ") + ")"
	case NotExpr:
		return "!" + operand(0)
	case ChoiceExpr:
		return operand(0) + " ? " + operand(1) + " : " + operand(2)
	}
	return operand(0) + " " + operators[e.Kind] + " " + operand(1)
}

// OfState reports whether e has a value in every state, as opposed to only
// within some handler, crossing or step.
func (e *Expr) OfState() bool { return e.ofState }

// OfView reports whether e reads only what the design can see at any time.
func (e *Expr) OfView() bool { return e.scope == Anywhere }

// Inspect calls visit for e, which may be nil, and then for each part of it. It does
// not look into the gates that e names.
func Inspect(e *Expr, visit func(*Expr)) {
	if e == nil {
		return
	}
	visit(e)
	for _, arg := range e.Args {
		Inspect(arg, visit)
	}
}

// quote returns e as it is written, or its start, for a message.
func (e *Expr) quote() string {
	const most = 60
	if e.Text.Len() > most {
		return e.Text.Slice(0, most).String() + "…"
	}
	return e.Text.String()
}

// Written returns e as it stands in its file, on one line.
func (e *Expr) Written() string { return e.Text.Collapsed() }
