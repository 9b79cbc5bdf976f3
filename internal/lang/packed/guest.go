package packed

// This file compiles a machine that runs inside a host: see [lang.Host]. The host keeps the
// guest's part of a state as one number, and its effects as another (memory.go). In each step
// it has a [Run] take it through the handlers (run.go), and then has the guest settle the
// step: that runs the watches, and judges the promises.

import (
	"cmp"
	"slices"
	"sync"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/bdd"
	"github.com/latebrake-tools/modelcheck/internal/lang/cone"
	"github.com/latebrake-tools/modelcheck/invariants"
)

// A Guest is such a machine, or one cone of it. All cones of one machine share their layout,
// and whatever is outside a cone stays zero. It is safe for concurrent use.
type Guest struct {
	// Program has the Properties of the whole machine, and no Actions.
	*Program
	Cone      *cone.Cone // nil for the whole
	Observers []*cone.Cone
	// Triggers are the events and the late results of the cone.
	Triggers []*Trigger

	// DesignReads has the host's facts that the whole machine reads in handlers and gates, WorldReads
	// those in its events and calls, and SpecReads those in its watches, promises and denials.
	DesignReads, WorldReads, SpecReads bdd.Vars
	// SettleReads has the facts that settling a step of this cone reads, after it and before.
	SettleReads bdd.Vars
	// WatchMovesGates: settling a step can change a gate that the host reads.
	WatchMovesGates bool

	graphs
	noted  func() *graphs
	gates  []*node
	may    []*node // by denial; nil where the cone lacks it
	colour *op
	mask   State // the bits of the cone, but for [layout.idle]
	marks  []*mark
	memory
}

// graphs are the compiled lists of steps.
type graphs struct {
	handlers []*op // as in [lang.Host.Handlers]
	bodies   map[*Trigger]*op
	watches  *op
}

// CompileGuest returns an error for a machine that is past a limit, or has a faulty start.
func CompileGuest(m *lang.Machine) (_ *Guest, err error) {
	defer refused(&err)
	p := &Program{Machine: m, layout: layOut(m)}
	l := p.lowerer()
	p.initial = l.initialStates()
	var starts []State
	for _, facts := range m.Host.Starts {
		for _, s := range p.initial {
			starts = append(starts, slices.Clone(s))
			p.setFacts(starts[len(starts)-1], facts)
		}
	}
	p.Properties = l.properties(nil, starts)
	g := newGuest(p, nil, nil)
	p.Triggers = g.Triggers
	for _, condition := range slices.Concat(g.gates, g.may) {
		for _, s := range starts {
			f := frame{states: [2]State{s}, layout: p.layout}
			if f.value(condition); f.faultAt != nil {
				fault := f.faultAt.fault(f.found)
				refuse(fault.At, "at the start, %s", fault.Message)
			}
		}
	}
	g.countScripts()
	return g, nil
}

// Restricted returns the guest for one cone of g's machine. It also records, in each state and
// step, all that each of the observers takes from that cone: see [Guest.Colour] and [Guest.Label].
// The error is for records that are past a limit.
func (g *Guest) Restricted(c *cone.Cone, observers ...*cone.Cone) (_ *Guest, err error) {
	defer refused(&err)
	return newGuest(g.Program, c, observers), nil
}

func newGuest(p *Program, c *cone.Cone, observers []*cone.Cone) *Guest {
	g := &Guest{Program: p, Cone: c, Observers: observers}
	l := g.lowerer()
	for _, t := range l.triggers() {
		if c.HasHappening(t.Declaration().Name) {
			t.guard, g.Triggers = l.branch(t.test, accept, reject), append(g.Triggers, t)
		}
	}
	g.graphs = g.lower(l)
	g.noted = sync.OnceValue(func() *graphs {
		l := g.lowerer()
		l.noted, l.spent = true, -2*MaxOperations // for the notes
		return new(g.lower(l))
	})
	for _, gate := range p.Machine.Host.Gates {
		g.gates = append(g.gates, l.plain(gate.Expr, env{}))
	}
	g.may = make([]*node, len(p.Machine.Host.Denials))
	for i, d := range p.Machine.Host.Denials {
		if c.Knows(d.May) {
			g.may[i] = l.plain(d.May, env{})
		}
	}
	g.colour, g.mask, g.marks = l.observeAll(true, accept), g.maskOf(c), l.marks
	g.findReads(l.observed)
	return g
}

func (g *Guest) lowerer() *lowerer {
	l := g.Program.lowerer()
	l.cone, l.observers = g.Cone, g.Observers
	return l
}

func (g *Guest) lower(l *lowerer) graphs {
	made := graphs{bodies: map[*Trigger]*op{}}
	for _, h := range g.Machine.Host.Handlers {
		made.handlers = append(made.handlers, l.procedure(h, env{}, accept))
	}
	for _, t := range g.Triggers {
		l.at = t.Declaration().At
		made.bodies[t] = l.response(t, accept)
	}
	made.watches = l.watches(l.observeAll(false, accept))
	return made
}

// maskOf returns the stored bits of a cone.
func (g *Guest) maskOf(c *cone.Cone) State {
	mask := g.newState()
	add := func(blocks ...*block) {
		for _, b := range blocks {
			for i := 0; b != nil && i < b.n; i++ {
				cell := &g.cells[b.first+i]
				mask[cell.word] |= cell.mask << cell.shift
			}
		}
	}
	for _, v := range g.Machine.Variables {
		if c.HasVariable(v) {
			add(g.variables[v])
		}
	}
	for call, set := range g.pending {
		if c.HasHappening(call.Name) {
			add(set.again, set.results[0][0], set.results[0][1], set.results[1][0], set.results[1][1])
		}
	}
	return g.Stored(mask)
}

// findReads fills in what g reads of the host. The inputs are those of its observers.
func (g *Guest) findReads(observed []cone.Input) {
	m := g.Machine
	var gates, design, world, spec, settled []*lang.Expr
	for _, gate := range m.Host.Gates {
		gates = append(gates, gate.Expr)
	}
	for _, e := range m.Events {
		world = append(world, e.When)
	}
	watched := map[*lang.Variable]bool{}
	for _, p := range m.Procedures() {
		for i := range p.Steps {
			switch step := &p.Steps[i]; {
			case slices.Contains(m.Handlers, p):
				design = append(design, step.Operands()...)
			case !slices.Contains(m.Watches, p):
				world = append(world, step.Operands()...)
			case g.Cone.HasStep(step):
				if settled = append(settled, step.Operands()...); step.Place != nil {
					watched[step.Place.Root()] = true
				}
				fallthrough
			default:
				spec = append(spec, step.Operands()...)
			}
		}
	}
	for _, p := range m.Promises {
		if spec = append(spec, p.Holds, p.To); g.Cone.HasPromise(p) {
			settled = append(settled, p.Holds, p.To)
		}
	}
	for i, d := range m.Host.Denials {
		if spec = append(spec, d.May); g.may[i] != nil {
			settled = append(settled, d.May)
		}
	}
	g.DesignReads, g.WorldReads, g.SpecReads = FactsOf(slices.Concat(gates, design)...), FactsOf(world...), FactsOf(spec...)
	for _, input := range observed {
		if input.Before {
			input.Expr = &lang.Expr{Kind: lang.CallExpr, Name: "before", Args: []*lang.Expr{input.Expr}}
		}
		settled = append(settled, input.Expr)
	}
	g.SettleReads = FactsOf(settled...)
	lang.InspectReads(func(read *lang.Expr) { g.WatchMovesGates = g.WatchMovesGates || watched[read.Variable] }, gates...)
}

// FactsOf returns the host's facts that the expressions read. One within before() counts both
// as that of the earlier state and as itself.
func FactsOf(expressions ...*lang.Expr) (facts bdd.Vars) {
	var earlier []*lang.Expr
	add := func(offset bdd.Var) func(*lang.Expr) {
		return func(e *lang.Expr) {
			if e.Variable != nil && e.Variable.Fact != nil {
				facts.Add(offset+e.Variable.Fact.Var, true)
			} else if e.Kind == lang.CallExpr && e.Name == "before" && offset == 0 {
				earlier = append(earlier, e.Args[0])
			}
		}
	}
	lang.InspectThrough(add(0), expressions...)
	lang.InspectThrough(add(bdd.Before), earlier...)
	return facts
}

// Coverage is [Program.Coverage] for the uses of this guest.
func (g *Guest) Coverage() (ran, fired []bool) { return g.coverage(g.marks) }

// BindGuest returns the cone's properties that chosen accepts, for a host whose states give own
// their memory and effects. Their functions panic with a [*Fault].
func BindGuest[S any](g *Guest, chosen func(*Property) bool, own func(*S) (Memory, Effects)) (all []invariants.Property[S]) {
	for i, p := range g.Properties {
		if !g.Cone.HasPromise(p.Promise) || !chosen(p) {
			continue
		}
		condition := func(at int) func(*S) bool {
			return func(s *S) bool {
				m, _ := own(s)
				return g.states.At(uint32(m)).verdicts[at].value()
			}
		}
		onStep := func(_ *S, _ string, after *S) bool {
			_, e := own(after)
			return g.steps.At(uint32(e)).verdicts[2*i].value()
		}
		var made invariants.Property[S]
		switch holds := condition(2 * i); p.Kind {
		case invariants.KindStep:
			made = invariants.Step(p.Name, onStep)
		case invariants.KindSometimesStep:
			made = invariants.SometimesStep(p.Name, onStep)
		case invariants.KindSometimes:
			made = invariants.Sometimes(p.Name, holds)
		case invariants.KindAlwaysPossible:
			made = invariants.AlwaysPossible(p.Name, holds)
		case invariants.KindLeadsTo:
			made = invariants.LeadsTo(p.Name, holds, condition(2*i+1))
		default:
			made = invariants.Always(p.Name, holds)
		}
		all = append(all, made.Means(cmp.Or(p.Promise.Means, p.Promise.Written())))
	}
	return all
}
