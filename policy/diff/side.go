package diff

import (
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/bdd"
	"github.com/latebrake-tools/modelcheck/policy"
)

// Variables of this package, above all the facts.
var (
	feeRefused      = policy.Fact(bdd.Before - 1)
	proxyVar        = feeRefused - 1 // for a gate that is a [proxy]
	firstOutput     = proxyVar - policy.Fact(len(words.Outputs))
	firstSpareLatch = firstOutput - policy.MaxLatches // the latches that only the base has
)

func init() {
	if slices.ContainsFunc(words.Facts, func(f policy.FactInfo) bool { return f.Fact >= firstSpareLatch }) {
		panic("diff: the facts and the gates of the game have outgrown the variables of a condition")
	}
}

var (
	words    = policy.Vocabulary()
	possible = policy.Possible()
	allFacts = policy.Facts{^uint64(0), ^uint64(0)}
	// possibleStep holds before and after any step.
	possibleStep = possible.And(possible.Before())
)

// A side is one policy of a comparison. Both sides number their latches alike.
type side struct {
	*policy.Policy
	latches []policy.Fact // the variable of each of the policy's latches
	moved   bool          // some differ from the policy's own
	// expansions has the meaning of gates within an invariant: see [side.claim].
	expansions map[*policy.Gate]policy.Cond
}

// newSide numbers p's latches as they stand in names.
func newSide(p *policy.Policy, names []string) *side {
	s := &side{Policy: p, expansions: map[*policy.Gate]policy.Cond{}}
	for i, name := range p.Latches {
		v := firstSpareLatch + policy.Fact(i)
		if at := slices.Index(names, name); at >= 0 {
			v = policy.FirstLatch + policy.Fact(at)
		}
		s.latches, s.moved = append(s.latches, v), s.moved || v != policy.FirstLatch+policy.Fact(i)
	}
	for o := range words.Outputs {
		s.expansions[p.Output(policy.Output(o))] = bdd.Is(firstOutput + policy.Fact(o))
	}
	return s
}

// variable returns the comparison's variable for one of the policy's facts.
func (s *side) variable(f policy.Fact) policy.Fact {
	if i := int(f%bdd.Before) - int(policy.FirstLatch); i >= 0 && i < len(s.latches) {
		return s.latches[i] + f&bdd.Before
	}
	return f
}

// latchName returns the name of the latch that v stands for, or "".
func (s *side) latchName(v policy.Fact) string {
	if i := slices.Index(s.latches, v); i >= 0 {
		return s.Latches[i]
	}
	return ""
}

// cond returns c in the comparison's variables.
func (s *side) cond(c policy.Cond) policy.Cond {
	if !s.moved {
		return c
	}
	return bdd.Rename(c, s.variable)
}

// when returns the meaning of a gate or of a step's condition, which may be nil.
// It is false for facts that cannot be.
func (s *side) when(e *policy.Expr) policy.Cond {
	if e == nil {
		return possible
	}
	return s.cond(e.Cond).And(possible)
}

// claim returns the meaning of an invariant. A gate that the game reads is a
// variable in it, because the invariant is there to judge edits of that gate. A
// helper gate is only a part of its wording.
func (s *side) claim(invariant *policy.Gate) policy.Cond {
	return s.cond(invariant.Expr.CondWith(s.expanded)).And(possibleStep)
}

func (s *side) expanded(g *policy.Gate) policy.Cond {
	if _, known := s.expansions[g]; !known {
		s.expansions[g] = g.Expr.CondWith(s.expanded)
	}
	return s.expansions[g]
}

func (s *side) isOutput(name string) bool {
	return slices.ContainsFunc(words.Outputs, func(t policy.Term) bool { return t.Name == name })
}

func find(gates []*policy.Gate, name string) *policy.Gate {
	if i := slices.IndexFunc(gates, func(g *policy.Gate) bool { return g.Name == name }); i >= 0 {
		return gates[i]
	}
	return nil
}

// A nameSet is the set of gates and latches that some part of a policy names,
// directly or through others.
type nameSet map[string]bool

// expr adds what e names. It looks into a gate only if enter allows that.
func (r nameSet) expr(e *policy.Expr, enter func(*policy.Gate) bool) nameSet {
	lang.Inspect(e, func(part *policy.Expr) {
		if part.Kind != policy.FactExpr && part.Kind != policy.GateExpr || r[part.Name] {
			return
		}
		r[part.Name] = true
		if part.Gate != nil && enter(part.Gate) {
			r.expr(part.Gate.Expr, enter)
		}
	})
	return r
}

func anyGate(*policy.Gate) bool { return true }

func namesIn(e *policy.Expr) nameSet { return nameSet{}.expr(e, anyGate) }

// flatten returns h's steps with those of each handler that it runs. A run with
// no condition is left out.
func flatten(h *policy.Handler) []*policy.Step {
	var steps []*policy.Step
	for _, in := range lang.CodeOf(h) {
		if in.Op != policy.Run || in.When != nil {
			steps = append(steps, in.Step)
		}
	}
	return steps
}
