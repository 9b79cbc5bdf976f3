package source

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/report"
)

// A premise is the "if" of an invariant that is written as an implication. If it is
// never true, the invariant is proved and says nothing. So does one that is true whatever
// the facts are, which gets a premise with no text that is never evaluated.
type premise struct {
	invariant *policy.Gate
	text      string
	cond      policy.Cond
	met       atomic.Bool
}

type premises []*premise

// A literal is an expression or its opposite.
type literal struct {
	*policy.Expr
	negated bool
}

func literalOf(e *policy.Expr) literal {
	if e.Kind == policy.NotExpr {
		return literalOf(e.Args[0]).not()
	}
	return literal{e, false}
}

func (l literal) not() literal { return literal{l.Expr, !l.negated} }

// operands returns the literals that a chain of one operator joins.
func operands(e *policy.Expr, operator policy.ExprKind) []literal {
	if e.Kind != operator {
		return []literal{literalOf(e)}
	}
	return append(operands(e.Args[0], operator), operands(e.Args[1], operator)...)
}

// conditions returns, for each implication that l claims, the literals of its premise:
//
//	!a || !b || c, c || !a || !b, !(a && b && !c)    a, b
//	!a || !b                                         a
//	a || b                                           !a
//	a ? b : true                                     a
//
// A plain !(a && b) has none: that it never happens is the whole claim.
func conditions(l literal) [][]literal {
	isNegated := func(l literal) bool { return l.negated }
	var cases []literal // the implication fails if all of these hold
	switch {
	case l.Kind == policy.GateExpr:
		inner := literalOf(l.Gate.Expr)
		return conditions(literal{inner.Expr, inner.negated != l.negated})
	case l.Kind == policy.AndExpr && !l.negated:
		return append(conditions(literalOf(l.Args[0])), conditions(literalOf(l.Args[1]))...)
	case l.Kind == policy.ChoiceExpr && !l.negated && l.Args[2].Cond.Always():
		return nested([]literal{literalOf(l.Args[0])}, literalOf(l.Args[1]))
	case l.Kind == policy.ChoiceExpr && !l.negated && l.Args[1].Cond.Always():
		return nested([]literal{literalOf(l.Args[0]).not()}, literalOf(l.Args[2]))
	case l.Kind == policy.AndExpr:
		cases = operands(l.Expr, policy.AndExpr)
	case l.Kind == policy.OrExpr && !l.negated:
		for _, operand := range operands(l.Expr, policy.OrExpr) {
			cases = append(cases, operand.not())
		}
	}
	plain := slices.DeleteFunc(slices.Clone(cases), isNegated)
	switch {
	case len(plain) > 0 && len(plain) < len(cases):
		rest := slices.DeleteFunc(slices.Clone(cases), func(l literal) bool { return !l.negated })
		if len(rest) == 1 {
			return nested(plain, rest[0].not())
		}
		return [][]literal{plain}
	case len(cases) > 0 && l.Kind == policy.OrExpr:
		return [][]literal{cases[:len(cases)-1]}
	}
	return nil
}

// nested returns the premises of "if premise, then conclusion", whose conclusion may be
// an implication itself.
func nested(premise []literal, conclusion literal) [][]literal {
	var all [][]literal
	if conclusion.Kind == policy.ChoiceExpr {
		for _, inner := range conditions(conclusion) {
			all = append(all, slices.Concat(premise, inner))
		}
	}
	if all == nil {
		return [][]literal{premise}
	}
	return all
}

func premisesOf(p *policy.Policy) premises {
	var all premises
	for _, invariant := range p.Invariants {
		if invariant.Expr.Cond.Always() {
			all = append(all, &premise{invariant: invariant})
			continue
		}
		for _, literals := range conditions(literalOf(invariant.Expr)) {
			all = append(all, newPremise(invariant, literals))
		}
	}
	return all
}

func newPremise(invariant *policy.Gate, literals []literal) *premise {
	p := &premise{invariant: invariant, cond: policy.Cond{}.Not()}
	var texts []string
	for _, l := range literals {
		cond, written := l.Cond, l.Expr
		if l.negated {
			cond, written = cond.Not(), &policy.Expr{Kind: policy.NotExpr, Args: []*policy.Expr{written}}
		}
		text := written.String()
		if len(literals) > 1 && written.Kind > policy.AndExpr {
			text = "(" + text + ")"
		}
		p.cond, texts = p.cond.And(cond), append(texts, text)
	}
	p.text = strings.Join(texts, " && ")
	p.met.Store(p.cond.TooLarge()) // nothing can be said of it
	return p
}

func (p *premise) isOpen() bool { return p.text != "" && !p.met.Load() }

// unmet lists the premises of r's proved invariants that a complete search never met.
func (all premises) unmet(r *report.Report) []report.Finding {
	var found []report.Finding
	for _, p := range all {
		name := p.invariant.Name
		proved := slices.ContainsFunc(r.Properties, func(q report.Property) bool { return q.Name == name && q.Verdict == invariants.Proved })
		why := "its premise, " + p.text + ", is never true"
		if p.text == "" {
			why = "it is true whatever happens"
		}
		if proved && !p.met.Load() {
			found = append(found, report.Finding{
				Kind: report.KindPremise, Subject: policy.InvariantTable + "." + name, At: &p.invariant.At,
				Message: fmt.Sprintf("Invariant %s was never put to the test: %s.", name, why),
			})
		}
	}
	return found
}
