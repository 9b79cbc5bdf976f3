package source

import (
	"slices"

	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/policy"
)

// A conditionEdit is an expression with one condition dropped or negated.
type conditionEdit struct {
	name   string
	at     model.Span
	result *policy.Expr // only its String means anything
}

// conditionEdits drops and negates each condition of e. An operand of && or || is
// dropped by leaving it out, a function's argument by fixing its value, and an
// expression of one condition by making it true.
func conditionEdits(e *policy.Expr) []conditionEdit {
	edits := editsWithin(e)
	if e.Kind != policy.AndExpr && e.Kind != policy.OrExpr {
		edits = slices.Insert(edits, 0, conditionEdit{"drop " + e.String(), e.Text.Span(), constant("true")})
	}
	return edits
}

func editsWithin(e *policy.Expr) []conditionEdit {
	var edits []conditionEdit
	add := func(name string, part, result *policy.Expr) {
		edits = append(edits, conditionEdit{name, part.Text.Span(), result})
	}
	switch e.Kind {
	case policy.NotExpr:
		add("negate "+e.String(), e, e.Args[0])
		if len(e.Args[0].Args) == 0 {
			return edits
		}
	case policy.AndExpr, policy.OrExpr:
	default:
		add("negate "+label(e), e, &policy.Expr{Kind: policy.NotExpr, Args: []*policy.Expr{e}})
	}
	for i, arg := range e.Args {
		switch {
		case arg.Kind == policy.ConstExpr:
		case e.Kind == policy.AndExpr || e.Kind == policy.OrExpr:
			if arg.Kind != e.Kind { // otherwise it is the rest of the same chain
				add("drop "+label(arg), arg, e.Args[1-i])
			}
		case e.Kind == policy.CallExpr:
			for _, value := range []string{"true", "false"} {
				add("fix "+label(arg)+" at "+value, arg, replaced(e, i, constant(value)))
			}
		}
		for _, inner := range editsWithin(arg) {
			inner.result = replaced(e, i, inner.result)
			edits = append(edits, inner)
		}
	}
	return edits
}

// label names a condition briefly.
func label(e *policy.Expr) string {
	if e.Kind == policy.CallExpr {
		return e.Name + "()"
	}
	return e.String()
}

func constant(value string) *policy.Expr { return &policy.Expr{Kind: policy.ConstExpr, Name: value} }

func replaced(e *policy.Expr, i int, arg *policy.Expr) *policy.Expr {
	args := slices.Clone(e.Args)
	args[i] = arg
	return &policy.Expr{Kind: e.Kind, Name: e.Name, Args: args}
}
