package lang

import (
	"fmt"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang/bdd"
	"github.com/latebrake-tools/modelcheck/model"
)

// Explain points at the part of the policy that gives the gate its value.
func (g *Gate) Explain(facts *bdd.Vars) model.Note {
	decider := g.Expr.decider(facts)
	return model.Note{
		Span: decider.Text.Span(),
		Role: model.Decided,
		Text: fmt.Sprintf("%s is %t, because %s", g.Name, g.Expr.Cond.Holds(facts), g.Expr.Reason(facts)),
	}
}

// Reason names the smallest part of e that settles its value: "same_pawn is false".
func (e *Expr) Reason(facts *bdd.Vars) string {
	decider := e.decider(facts)
	value := decider.Cond.Holds(facts)
	switch {
	case decider.Kind == ConstExpr:
		return "it is written as " + decider.Name
	case decider.Kind == AndExpr:
		return "all of " + decider.String() + " holds"
	case decider.Kind == OrExpr:
		return "none of " + decider.String() + " holds"
	}
	return fmt.Sprintf("%s is %t", decider, value)
}

// decider descends, through gates too, for as long as one operand settles the value.
func (e *Expr) decider(facts *bdd.Vars) *Expr {
	for {
		value := e.Cond.Holds(facts)
		switch {
		case e.Kind == GateExpr:
			e = e.Gate.Expr
		case e.Kind == NotExpr:
			e = e.Args[0]
		case e.Kind == AndExpr && !value, e.Kind == OrExpr && value:
			e = e.Args[slices.IndexFunc(e.Args, func(arg *Expr) bool { return arg.Cond.Holds(facts) == value })]
		case e.Kind == ChoiceExpr && e.Args[0].Cond.Holds(facts):
			e = e.Args[1]
		case e.Kind == ChoiceExpr:
			e = e.Args[2]
		default:
			return e
		}
	}
}
