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

// wiring returns the base's decisions in terms of p's variable.
func (c *Comparison) wiring(p proxy) decisions {
	if p.gate == nil {
		return c.wirings[""]
	}
	if c.wirings[p.name] == nil {
		cut := c.old.cutAt(p.gate)
		d := decider{side: c.old, behind: c.old.cond(p.gate.Expr.Cond).Support()}
		d.meaning = func(e *policy.Expr) policy.Cond { return c.old.cond(cut.expr(e)) }
		c.wirings[p.name] = d.decide(func(g *policy.Gate) policy.Cond { return c.old.cond(cut.gate(g)) })
	}
	return c.wirings[p.name]
}

// A cut reads expressions with standIn in place of one gate. A gate or a step's
// condition that means the same counts as that gate, so that writing it out in
// one change does not free the next.
type cut struct {
	*side
	at    *policy.Gate
	known map[*policy.Gate]policy.Cond
}

func (s *side) cutAt(g *policy.Gate) cut {
	return cut{s, g, map[*policy.Gate]policy.Cond{g: bdd.Is(standIn)}}
}

func (c cut) gate(g *policy.Gate) policy.Cond {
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

func (c cut) expr(e *policy.Expr) policy.Cond {
	meaning, target := e.Cond.And(possible), c.at.Expr.Cond
	switch {
	case c.isOutput(c.at.Name) && e.Kind == policy.GateExpr && c.isOutput(e.Name):
	case meaning.Equal(target.And(possible)):
		return bdd.Is(standIn)
	case meaning.Equal(target.Not().And(possible)):
		return bdd.Is(standIn).Not()
	}
	return e.CondWith(c.gate)
}
