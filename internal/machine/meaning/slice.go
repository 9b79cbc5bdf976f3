package meaning

import (
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang"
)

// Roots are some parts of a machine.
type Roots struct {
	Reads      []*lang.Expr
	Variables  []*lang.Variable
	Happenings []string // the names of events and calls
	Steps      []*lang.Statement
	Gates      []*lang.Gate // that the host reads
}

func (r Roots) nodes() []node {
	return slices.Concat(inputs(r.Reads...),
		mapped(r.Variables, func(v *lang.Variable) node { return node{variable: v} }),
		mapped(r.Happenings, func(name string) node { return node{happening: name} }),
		mapped(r.Steps, func(step *lang.Statement) node { return node{step: step} }),
		mapped(r.Gates, func(g *lang.Gate) node { return node{gate: g} }))
}

// A Slicer finds what bears on parts of one policy. It is safe for concurrent use.
type Slicer struct {
	machine *lang.Machine
	graph   graph
}

// NewSlicer takes what decides the host's fact of a name, or whether the host runs its handler of that name.
func NewSlicer(m *lang.Machine, causes func(name string) Roots) *Slicer {
	g := newGraph(m, true)
	for _, v := range m.Host.Variables {
		g[node{variable: v}] = causes(v.Name).nodes()
	}
	for i, name := range slices.Concat(m.Host.Events, m.Host.Hooks) {
		g[node{happening: name}] = causes(name).nodes()
		g.runs(node{happening: name}, m.Host.Handlers[i])
	}
	for _, gate := range m.Host.Gates {
		g[node{gate: gate}] = inputs(gate.Expr)
	}
	for _, e := range m.Events { // a press makes the event another step than it would be
		lang.InspectSteps(func(step *lang.Statement) {
			if step.Key != "" {
				g[node{happening: e.Name}] = append(g[node{happening: e.Name}], node{step: step})
			}
		}, e.Handler)
	}
	return &Slicer{m, g}
}

// A Slice is the part of a policy that bears on some roots.
type Slice struct {
	machine *lang.Machine
	has     map[node]bool
}

// Of returns the slice of all the roots.
func (s *Slicer) Of(roots ...Roots) Slice {
	return Slice{s.machine, s.graph.reach(slices.Concat(mapped(roots, Roots.nodes)...))}
}

// Form returns that of the slice alone. Where two have one Behaviour, their roots take the same
// values in every run that gives the host the same events.
func (s Slice) Form() *Form { return Options{Without: map[string]bool{}, only: s.has}.Of(s.machine) }

// Variables returns the machine's own that are in the slice.
func (s Slice) Variables() []*lang.Variable {
	return slices.DeleteFunc(slices.Clone(s.machine.Variables), func(v *lang.Variable) bool { return !s.has[node{variable: v}] })
}

// HasStep reports whether a step is in the slice.
func (s Slice) HasStep(step *lang.Statement) bool { return s.has[node{step: step}] }
