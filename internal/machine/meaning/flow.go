package meaning

import (
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/lang"
)

func isCallOf(e *lang.Expr, functions ...string) bool {
	return e.Kind == lang.CallExpr && slices.Contains(functions, e.Name)
}

// Expressions returns those of a step. Some may be nil.
func Expressions(step *lang.Statement) []*lang.Expr {
	return append([]*lang.Expr{step.When, step.Place, step.Value}, step.Args...)
}

// startExpressions returns those of a start. Some may be nil.
func startExpressions(s lang.Start) []*lang.Expr {
	return append(slices.Concat(mapped(s.Items, startExpressions)...), s.Value)
}

// StartsAnywhere reports whether a start gives more than one initial state.
func StartsAnywhere(s lang.Start) bool { return s.Any || slices.ContainsFunc(s.Items, StartsAnywhere) }

func expressionsOf(procedures []*lang.Procedure) (all []*lang.Expr) {
	for _, p := range procedures {
		for i := range p.Steps {
			all = append(all, Expressions(&p.Steps[i])...)
		}
	}
	return all
}

func specExpressions(m *lang.Machine) []*lang.Expr {
	all := expressionsOf(m.SpecProcedures())
	for _, e := range m.Events {
		all = append(all, e.When)
	}
	for _, p := range m.Promises {
		all = append(all, judged(m, p)...)
	}
	if m.Host != nil {
		for _, d := range m.Host.Denials {
			all = append(all, d.Must, d.May)
		}
	}
	return all
}

// SpecVariables returns the truth, the variables that the spec reads or writes, and
// those from which any of these takes its start.
func SpecVariables(m *lang.Machine) map[*lang.Variable]bool {
	found := map[*lang.Variable]bool{}
	note := func(e *lang.Expr) {
		if e.Kind == lang.FactExpr {
			found[e.Variable] = true
		}
	}
	lang.InspectThrough(note, specExpressions(m)...)
	for _, v := range slices.Backward(m.Variables) { // a start reads only earlier variables
		if found[v] || v.Table == lang.TruthTable {
			found[v] = true
			lang.InspectThrough(note, startExpressions(v.Start)...)
		}
	}
	return found
}

// Outputs returns what can be seen of a machine from outside its design, beside the calls
// that it makes. That is every variable but the design's memory, and every gate that the
// spec or a host reads, or that nothing does. Memory is state that the spec leaves alone, and that
// bears on an effect, a call, a host's step, such a gate or a variable of the spec.
func Outputs(m *lang.Machine) (variables []*lang.Variable, gates []*lang.Gate) {
	bySpec, byAny := map[*lang.Gate]bool{}, map[*lang.Gate]bool{}
	lang.InspectThrough(func(e *lang.Expr) { bySpec[e.Gate] = true }, specExpressions(m)...)
	for _, p := range m.Promises {
		inspectJudged(m, p, func(e *lang.Expr) { bySpec[e.Gate] = true })
	}
	others := mapped(m.Gates, func(g *lang.Gate) *lang.Expr { return g.Expr })
	lang.InspectThrough(func(e *lang.Expr) { byAny[e.Gate] = true }, append(others, expressionsOf(m.Handlers)...)...)
	gates = slices.DeleteFunc(slices.Clone(m.Gates), func(g *lang.Gate) bool { return byAny[g] && !bySpec[g] && !isHostGate(m.Host, g) })

	shown := SpecVariables(m)
	var roots []node
	for _, v := range m.Variables {
		shown[v] = shown[v] || v.Table == lang.EffectTable
		if shown[v] {
			roots = append(roots, node{variable: v})
		}
	}
	for _, c := range m.Calls {
		roots = append(roots, node{happening: c.Name})
	}
	for _, g := range gates {
		roots = append(roots, inputs(g.Expr)...)
	}
	lang.InspectSteps(func(step *lang.Statement) {
		if step.IsHostStep() {
			roots = append(roots, node{step: step})
		}
	}, m.Handlers...)
	memory := newGraph(m, true).reach(roots)
	return slices.DeleteFunc(slices.Clone(m.Variables), func(v *lang.Variable) bool { return memory[node{variable: v}] && !shown[v] }), gates
}

// A Cone is what bears on a promise.
type Cone struct {
	Variables []*lang.Variable // only those that do so by way of the spec's own steps
	Events    []*lang.Event
	Calls     []*lang.Call
}

// Cones returns the cone of each of m's promises.
func Cones(m *lang.Machine) []Cone {
	spec, whole := newGraph(m, false), newGraph(m, true)
	return mapped(m.Promises, func(p *lang.Promise) Cone {
		near, reached := spec.reach(inputs(judged(m, p)...)), whole.reach(inputs(p.Holds, p.To))
		return Cone{
			slices.DeleteFunc(slices.Clone(m.Variables), func(v *lang.Variable) bool { return !near[node{variable: v}] }),
			slices.DeleteFunc(slices.Clone(m.Events), func(e *lang.Event) bool { return !reached[node{happening: e.Name}] }),
			slices.DeleteFunc(slices.Clone(m.Calls), func(c *lang.Call) bool { return !reached[node{happening: c.Name}] }),
		}
	})
}

// A node is one of five things.
type node struct {
	variable  *lang.Variable
	happening string // the name of an event or a call
	procedure *lang.Procedure
	step      *lang.Statement
	gate      *lang.Gate // that a host reads
}

// A graph has, for each node, those that bear on it directly.
type graph map[node][]node

// inputs returns what the expressions read.
func inputs(expressions ...*lang.Expr) (found []node) {
	lang.InspectThrough(func(e *lang.Expr) {
		if e.Kind == lang.FactExpr {
			found = append(found, node{variable: e.Variable})
		} else if isCallOf(e, "did") {
			name := e.Args[0].Name
			found = append(found, node{happening: name}, node{happening: strings.TrimSuffix(name, lang.ResultSuffix)})
		}
	}, expressions...)
	return found
}

func newGraph(m *lang.Machine, withDesign bool) graph {
	g := graph{}
	for _, e := range m.Events {
		event := node{happening: e.Name}
		g[event] = inputs(e.When)
		g.runs(event, e.Do, e.Handler)
	}
	for _, c := range m.Calls {
		g.runs(node{happening: c.Name}, c.Do, c.Delivered, c.Handler)
	}
	for _, v := range m.Variables {
		g[node{variable: v}] = inputs(startExpressions(v.Start)...)
	}
	procedures := m.SpecProcedures()
	if withDesign {
		procedures = append(procedures, m.Handlers...)
	}
	for _, p := range procedures {
		control := node{procedure: p} // what decides whether the next step is reached
		for i := range p.Steps {
			step := &p.Steps[i]
			here := node{step: step}
			g[here] = append(inputs(Expressions(step)...), control)
			if step.Key == "" { // a press is the key's own event
				g.runs(here, step.Target)
			}
			if canFail(m.Host, step) {
				control = here
			}
			var changed node
			switch {
			case step.IsHostStep() && step.Place == nil:
				continue
			case step.Place != nil:
				if changed.variable = step.Place.Root(); step.Call != nil {
					g[node{happening: step.Call.Name}] = append(g[node{happening: step.Call.Name}], here)
				}
			case step.Call != nil:
				changed.happening = step.Call.Name
			case step.Op != lang.Run:
				control = here
			}
			if changed != (node{}) {
				g[changed] = append(g[changed], here)
			}
		}
	}
	return g
}

func (g graph) runs(runner node, procedures ...*lang.Procedure) {
	for _, p := range procedures {
		if p != nil {
			g[node{procedure: p}] = append(g[node{procedure: p}], runner)
		}
	}
}

func (g graph) reach(roots []node) map[node]bool {
	reached := map[node]bool{}
	for ; len(roots) > 0; roots = roots[1:] {
		if !reached[roots[0]] {
			reached[roots[0]], roots = true, append(roots, g[roots[0]]...)
		}
	}
	return reached
}
