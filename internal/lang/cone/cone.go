// Package cone finds the cone of influence of some parts of a machine: all that can affect them.
//
// A variable is in a cone with every step that writes it. A step is in it with all that it
// reads, and with each step that decides whether it is reached. An event or a call is in it if
// one of its steps is. So whatever is outside changes nothing inside: to the cone, a step of
// an outside event is blank. Where a watch or a promise could notice a blank step, every
// event is taken in, with its condition. The runs of the cone alone are therefore those of the
// whole machine with the outside left out.
package cone

import (
	"maps"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/lang"
)

// Roots are the parts whose cone is wanted.
type Roots struct {
	Steps    []*lang.Statement
	Reads    []*lang.Expr // in a state
	Promises []*lang.Promise
	Events   []*lang.Event
	Calls    []*lang.Call
}

// DesignRoots returns m's events and calls, and the design that answers them: its handlers and gates.
func DesignRoots(m *lang.Machine) Roots {
	roots := Roots{Events: m.Events, Calls: m.Calls}
	lang.InspectSteps(func(step *lang.Statement) { roots.Steps = append(roots.Steps, step) }, m.Handlers...)
	for _, gate := range m.Gates {
		roots.Reads = append(roots.Reads, gate.Expr)
	}
	return roots
}

// A Cone is a part of a machine that nothing outside it affects. It never changes. The nil
// Cone is the whole machine.
type Cone struct {
	machine   *lang.Machine
	variables map[*lang.Variable]bool
	steps     map[*lang.Statement]bool
	promises  map[*lang.Promise]bool
	// happenings has the names of its events and calls.
	happenings map[string]bool
}

// Of returns the cone of the roots.
func Of(m *lang.Machine, roots Roots) *Cone {
	empty := Cone{m, map[*lang.Variable]bool{}, map[*lang.Statement]bool{}, map[*lang.Promise]bool{}, map[string]bool{}}
	return empty.With(roots)
}

// With returns the cone of c and of further roots.
func (c *Cone) With(roots Roots) *Cone {
	g := grower{Cone: c.clone()}
	for _, step := range roots.Steps {
		g.addStep(step)
	}
	g.read(roots.Reads...)
	for _, p := range roots.Promises {
		g.promises[p] = true
		if g.read(p.Holds, p.To); noticesBlank(p) {
			g.addEverythingThatHappens()
		}
	}
	for _, e := range roots.Events {
		g.addEvent(e)
	}
	for _, call := range roots.Calls {
		g.happenings[call.Name] = true
	}
	for size := -1; size != g.size(); g.grow() {
		size = g.size()
	}
	return g.Cone
}

func (c *Cone) clone() *Cone {
	return &Cone{c.machine, maps.Clone(c.variables), maps.Clone(c.steps), maps.Clone(c.promises), maps.Clone(c.happenings)}
}

func (c *Cone) size() int { return len(c.variables) + len(c.steps) + len(c.happenings) }

// HasVariable reports whether v is in the cone. A fact of the host always is.
func (c *Cone) HasVariable(v *lang.Variable) bool { return c == nil || v.Fact != nil || c.variables[v] }

// HasStep reports whether a step is in the cone.
func (c *Cone) HasStep(step *lang.Statement) bool { return c == nil || c.steps[step] }

// HasPromise reports whether p was among the roots.
func (c *Cone) HasPromise(p *lang.Promise) bool { return c == nil || c.promises[p] }

// HasHappening reports whether the named event, call or result is in the cone, or is the host's.
func (c *Cone) HasHappening(name string) bool {
	if c == nil {
		return true
	}
	if effect := c.effectOf(name); effect != nil {
		return c.variables[effect]
	}
	own := c.ownName(name)
	return own == "" || c.happenings[own]
}

// effectOf returns what all the steps write that make the named request of the world, or nil.
func (c *Cone) effectOf(name string) *lang.Variable {
	if c.machine.Host != nil {
		if i := slices.IndexFunc(c.machine.Host.Requests, func(r *lang.Call) bool { return r.Name == name }); i >= 0 {
			return c.machine.Host.Requests[i].Effect
		}
	}
	return nil
}

// ownName returns the name of the event or the call that a name stands for, or "" for one of the host's.
func (c *Cone) ownName(name string) string {
	if slices.ContainsFunc(c.machine.Events, func(e *lang.Event) bool { return e.Name == name }) {
		return name
	}
	for _, call := range c.machine.Calls {
		if call.Name == name || call.Name == strings.TrimSuffix(name, lang.ResultSuffix) {
			return call.Name
		}
	}
	return ""
}

// A grower adds to a cone.
type grower struct {
	*Cone
	live map[*lang.Procedure]bool // in this round: whether it has a step of the cone
}

func (g *grower) read(expressions ...*lang.Expr) {
	lang.InspectThrough(func(e *lang.Expr) {
		if e.Variable != nil {
			g.addVariable(e.Variable)
		} else if e.Kind == lang.CallExpr && e.Name == "did" {
			g.addHappening(e.Args[0].Name)
		}
	}, expressions...)
}

func (g *grower) addVariable(v *lang.Variable) {
	if g.HasVariable(v) {
		return
	}
	g.variables[v] = true
	for starts := []lang.Start{v.Start}; len(starts) > 0; starts = append(starts[1:], starts[0].Items...) {
		g.read(starts[0].Value)
	}
}

func (g *grower) addHappening(name string) {
	if i := slices.IndexFunc(g.machine.Events, func(e *lang.Event) bool { return e.Name == name }); i >= 0 {
		g.addEvent(g.machine.Events[i])
	} else if effect := g.effectOf(name); effect != nil {
		g.addVariable(effect)
	} else if call := g.ownName(name); call != "" {
		g.happenings[call] = true
	}
}

func (g *grower) addEvent(e *lang.Event) {
	if !g.happenings[e.Name] {
		g.happenings[e.Name] = true
		g.read(e.When)
	}
}

func (g *grower) addEverythingThatHappens() {
	for _, e := range g.machine.Events {
		g.addEvent(e)
	}
	for _, call := range g.machine.Calls {
		if call.Late {
			g.happenings[call.Name] = true
		}
	}
}

func (g *grower) addStep(step *lang.Statement) {
	if g.steps[step] {
		return
	}
	g.steps[step] = true
	if g.read(step.Operands()...); step.Place != nil {
		g.addVariable(step.Place.Root())
	}
	if step.Op == lang.MakeCall {
		g.happenings[step.Call.Name] = true
	}
}

// grow takes in what affects the cone directly.
func (g *grower) grow() {
	g.live = map[*lang.Procedure]bool{}
	for _, p := range g.machine.Procedures() {
		g.isLive(p)
	}
	for _, e := range g.machine.Events {
		if g.isLive(e.Do) || g.isLive(e.Handler) {
			g.addEvent(e)
		}
	}
	for _, call := range g.machine.Calls {
		if slices.ContainsFunc(call.Procedures(), g.isLive) {
			g.happenings[call.Name] = true
		}
	}
	if slices.ContainsFunc(g.machine.Watches, g.actsOnBlank) {
		g.addEverythingThatHappens()
	}
}

// isLive adds the steps of p that matter, and reports whether there are any.
func (g *grower) isLive(p *lang.Procedure) bool {
	if live, known := g.live[p]; known || p == nil {
		return live
	}
	later := false
	for i := range slices.Backward(p.Steps) {
		step := &p.Steps[i]
		endsList := step.Op == lang.Require || step.Op == lang.SwitchTo || step.IsHostStep() && g.machine.Host.Steps[step.Op].CanFail
		switch {
		case endsList && later,
			step.Target != nil && g.isLive(step.Target),
			step.Place != nil && g.variables[step.Place.Root()],
			step.Op == lang.MakeCall && g.happenings[step.Call.Name],
			step.Op == lang.NewTag && step.Call.Late && g.happenings[step.Call.Name]:
			g.addStep(step)
		}
		later = later || g.steps[step]
	}
	g.live[p] = later
	return later
}
