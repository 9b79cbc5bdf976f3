package meaning

// This file has what only a policy needs: the facts, steps and gates of its host, and its denials.

import (
	"fmt"
	"math/big"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang"
)

var hostBits = big.NewInt(1 << hostBit)

func (n *normaliser) declareHost() {
	for _, v := range n.host.Variables {
		n.variables[v] = newTerm("fact", v.Name)
		n.variables[v].reads = hostBits
	}
	judging := *n
	judging.gates = map[*lang.Gate]*term{}
	for _, g := range n.host.Gates {
		judging.gates[g] = newTerm("gate", g.Name)
	}
	n.judging = &judging
}

func isHostGate(host *lang.Host, g *lang.Gate) bool {
	return host != nil && slices.Contains(host.Gates, g)
}

// canFail reports whether the host can refuse a step, which ends its list.
func canFail(host *lang.Host, step *lang.Statement) bool {
	return step.IsHostStep() && host.Steps[step.Op].CanFail
}

// hostStep keeps its place among the host's other steps, and among all that read a fact.
func (n *normaliser) hostStep(step *lang.Statement) *term {
	t := newTerm("host", n.host.Steps[step.Op].Name+" "+step.Key)
	t.reads, t.writes, t.calls = hostBits, hostBits, step.Target != nil || step.Call != nil
	return t
}

// addDenials adds the sum of each denial and excuse. The words of an excuse do not count.
func (n *normaliser) addDenials(sums map[string]Sum) {
	for _, d := range n.host.Denials {
		sums[d.Key()] = n.entry(d.Key(), fields{
			"denies": newTerm("denies", fmt.Sprint(d.Denies)), "must": n.condition(d.Must, nil), "may": n.condition(d.May, nil),
		})
	}
	for _, e := range n.host.Excused {
		sums[e.Key] = n.note(Part{Key: e.Key}, newTerm("excused", "")).sum
	}
}

// judged returns expressions that read all that a promise does, but for what lies behind a
// gate that the host reads.
func judged(m *lang.Machine, p *lang.Promise) (parts []*lang.Expr) {
	if m.Host == nil {
		return []*lang.Expr{p.Holds, p.To}
	}
	inspectJudged(m, p, func(e *lang.Expr) {
		if e.Kind == lang.FactExpr || isCallOf(e, "did") {
			parts = append(parts, e)
		}
	})
	return parts
}

// inspectJudged is [lang.InspectThrough] for a promise, and does not look into a gate that the host reads.
func inspectJudged(m *lang.Machine, p *lang.Promise, visit func(*lang.Expr)) {
	seen := map[*lang.Gate]bool{}
	for queue := []*lang.Expr{p.Holds, p.To}; len(queue) > 0; queue = queue[1:] {
		lang.Inspect(queue[0], func(e *lang.Expr) {
			if visit(e); e.Gate != nil && !seen[e.Gate] && !isHostGate(m.Host, e.Gate) {
				seen[e.Gate], queue = true, append(queue, e.Gate.Expr)
			}
		})
	}
}
