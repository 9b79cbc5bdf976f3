package meaning

import (
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/tomldoc"
)

// A Condition is a part of an expression that is true or false, and is not made of other
// such parts alone: a variable or a comparison, say.
type Condition struct {
	Expr *lang.Expr
	// Bound has the locals that it may read, the outermost first.
	Bound []lang.Local
	// Sum is the same for conditions that mean the same, and Opposite is its negation's.
	Sum, Opposite Sum
}

// Conditions lists and negates those of one machine. It is not safe for concurrent use.
type Conditions struct{ n *normaliser }

// ConditionsOf returns the Conditions of m.
func ConditionsOf(m *lang.Machine) Conditions { return Conditions{Options{}.normaliser(m).judging} }

// In returns the distinct conditions of e and of the gates that it reads. A gate that a host
// reads is one condition.
func (c Conditions) In(e *lang.Expr, bound []lang.Local) (all []Condition) {
	seen := map[Sum]bool{}
	c.rewrite(e, bound, map[*lang.Gate]*lang.Gate{}, func(found Condition) bool {
		if !seen[found.Sum] {
			seen[found.Sum], seen[found.Opposite], all = true, true, append(all, found)
		}
		return false
	})
	return all
}

// Sums returns that of a condition, and that of its negation. A local counts by its name.
func (c Conditions) Sums(e *lang.Expr) (sum, opposite Sum) {
	t := c.n.expr(e, nil)
	return t.sum, not(t).sum
}

// Negating returns a copy of e in which one condition is negated wherever it stands.
func (c Conditions) Negating(e *lang.Expr, bound []lang.Local, sum Sum) *lang.Expr {
	return c.rewrite(e, bound, map[*lang.Gate]*lang.Gate{}, func(found Condition) bool { return found.Sum == sum || found.Opposite == sum })
}

// rewrite copies e and its gates, and negates the conditions that it is told to.
func (c Conditions) rewrite(e *lang.Expr, s scope, gates map[*lang.Gate]*lang.Gate, negate func(Condition) bool) *lang.Expr {
	if e.Kind == lang.InExpr {
		e = spelt(e)
	}
	if isCondition(e) || isHostGate(c.n.host, e.Gate) {
		if t := c.n.expr(e, s); t.op != "literal" && negate(Condition{e, s, t.sum, not(t).sum}) {
			return &lang.Expr{Kind: lang.NotExpr, Args: []*lang.Expr{e}, Type: e.Type, Text: e.Text}
		}
	}
	copied := *e
	switch {
	case e.Kind == lang.QuantifierExpr:
		s = s.with(e.Bound)
	case e.Kind == lang.GateExpr && !isHostGate(c.n.host, e.Gate):
		if gates[e.Gate] == nil {
			gate := *e.Gate
			gate.Expr = c.rewrite(gate.Expr, nil, gates, negate)
			gates[e.Gate] = &gate
		}
		copied.Gate = gates[e.Gate]
	}
	copied.Args = mapped(e.Args, func(arg *lang.Expr) *lang.Expr { return c.rewrite(arg, s, gates, negate) })
	return &copied
}

// spelt returns the comparisons for which "x in ..." stands, as its normal form has them.
func spelt(e *lang.Expr) *lang.Expr {
	x, set := e.Args[0], e.Args[1]
	join := func(kind lang.ExprKind, a, b *lang.Expr) *lang.Expr {
		joined := *e
		joined.Kind, joined.Args = kind, []*lang.Expr{a, b}
		return &joined
	}
	compare := func(kind lang.ExprKind, operator string, other *lang.Expr) *lang.Expr {
		c := join(kind, x, other)
		c.Name, c.Text = operator, tomldoc.Placed(x.Written()+" "+operator+" "+other.Written(), e.Text.Span())
		return c
	}
	if set.Kind == lang.RangeExpr {
		return join(lang.AndExpr, compare(lang.OrderExpr, ">=", set.Args[0]), compare(lang.OrderExpr, "<=", set.Args[1]))
	}
	either := e
	for i, item := range set.Args {
		if c := compare(lang.EqualExpr, "==", item); i == 0 {
			either = c
		} else {
			either = join(lang.OrExpr, either, c)
		}
	}
	return either
}

func isCondition(e *lang.Expr) bool {
	compound := []lang.ExprKind{lang.ConstExpr, lang.GateExpr, lang.NotExpr, lang.AndExpr, lang.OrExpr, lang.ChoiceExpr, lang.QuantifierExpr}
	return e.Type != nil && e.Type.Kind == lang.Boolean && !slices.Contains(compound, e.Kind) && !isCallOf(e, "implies", "before")
}
