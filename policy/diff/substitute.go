package diff

import (
	"github.com/latebrake-tools/modelcheck/internal/lang/bdd"
	"github.com/latebrake-tools/modelcheck/policy"
)

func (all decisions) dependOn(v policy.Fact) bool {
	for _, when := range all {
		if support := when.Support(); support.Has(v) || when.TooLarge() {
			return true
		}
	}
	return false
}

func (s *side) plainDecisions() decisions {
	d := decider{side: s, meaning: func(e *policy.Expr) policy.Cond { return s.cond(e.Cond) }}
	return d.decide(func(g *policy.Gate) policy.Cond { return d.meaning(g.Expr) })
}

// decisionsThrough returns the base's decisions in terms of p's variable.
func (c *Comparison) decisionsThrough(p proxy) decisions {
	if p.gate == nil {
		return c.decisionsByProxy[""]
	}
	if c.decisionsByProxy[p.name] == nil {
		free := c.old.substituting(p.gate)
		d := decider{side: c.old, behind: c.old.cond(p.gate.Expr.Cond).Support()}
		d.meaning = func(e *policy.Expr) policy.Cond { return c.old.cond(free.expr(e)) }
		c.decisionsByProxy[p.name] = d.decide(func(g *policy.Gate) policy.Cond { return c.old.cond(free.gate(g)) })
	}
	return c.decisionsByProxy[p.name]
}

// A substitution reads expressions with proxyVar in place of one gate. A gate or a step's
// condition that means the same counts as that gate, so that writing it out in
// one change does not free the next.
type substitution struct {
	*side
	at    *policy.Gate
	known map[*policy.Gate]policy.Cond
}

func (s *side) substituting(g *policy.Gate) substitution {
	return substitution{s, g, map[*policy.Gate]policy.Cond{g: bdd.Is(proxyVar)}}
}

func (c substitution) gate(g *policy.Gate) policy.Cond {
	if _, done := c.known[g]; done {
		return c.known[g]
	}
	// The game's gates are often equal, and an invariant on one says nothing of another.
	if c.isOutput(c.at.Name) {
		c.known[g] = g.Expr.CondWith(c.gate)
	} else {
		c.known[g] = c.expr(g.Expr)
	}
	return c.known[g]
}

func (c substitution) expr(e *policy.Expr) policy.Cond {
	meaning, target := e.Cond.And(possible), c.at.Expr.Cond
	switch {
	case c.isOutput(c.at.Name) && e.Kind == policy.GateExpr && c.isOutput(e.Name):
	case meaning.Equal(target.And(possible)):
		return bdd.Is(proxyVar)
	case meaning.Equal(target.Not().And(possible)):
		return bdd.Is(proxyVar).Not()
	}
	return e.CondWith(c.gate)
}
