package cone

import (
	"maps"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang"
)

// Split divides a machine into a core, which has at least the given cone, and the cones of
// its observers: each is the core with more, which cannot affect the core. Every promise is
// in the core or in just one observer. Every step, event and call is in at least one cone, so
// that a search of all meets each run-time error.
//
// Two cones become one if that needs no more memory than the larger does.
func Split(least *Cone) (core *Cone, observers []*Cone) {
	m, all := least.machine, []*Cone{least}
	add := func(roots Roots) {
		c := least.With(roots)
		if i := slices.IndexFunc(all, func(other *Cone) bool { return other.remembers(c) }); i >= 0 {
			all[i] = all[i].union(c)
			return
		}
		for i := len(all) - 1; i > 0; i-- {
			if c.remembers(all[i]) {
				c, all = c.union(all[i]), slices.Delete(all, i, i+1)
			}
		}
		all = append(all, c)
	}
	for _, p := range m.Promises {
		add(Roots{Promises: []*lang.Promise{p}})
	}
	for _, p := range m.Procedures() {
		for i := range p.Steps {
			if step := &p.Steps[i]; !slices.ContainsFunc(all, func(c *Cone) bool { return c.steps[step] }) {
				add(Roots{Steps: []*lang.Statement{step}})
			}
		}
	}
	lacks := func(name string) bool {
		return !slices.ContainsFunc(all, func(c *Cone) bool { return c.happenings[name] })
	}
	for _, e := range m.Events {
		if lacks(e.Name) {
			add(Roots{Events: []*lang.Event{e}})
		}
	}
	for _, c := range all[1:] {
		observers = append(observers, c.union(all[0]))
	}
	return all[0], observers
}

// Around returns the observers of a core that a search for other roots needs: none if the core
// with those needs no more memory, and else one.
func Around(least *Cone, roots Roots) (core *Cone, observers []*Cone) {
	c := least.With(roots)
	if least.remembers(c) {
		return c, nil
	}
	return least, []*Cone{c}
}

// remembers reports whether c keeps, between steps, all that other does.
func (c *Cone) remembers(other *Cone) bool {
	for v := range other.variables {
		if v.Table != lang.EffectTable && !c.variables[v] {
			return false
		}
	}
	return !slices.ContainsFunc(c.machine.Calls, func(call *lang.Call) bool {
		return call.Late && other.happenings[call.Name] && !c.happenings[call.Name]
	})
}

// union needs no growing, since whatever is in a cone is there for one other part of it.
func (c *Cone) union(other *Cone) *Cone {
	both := c.clone()
	maps.Copy(both.variables, other.variables)
	maps.Copy(both.steps, other.steps)
	maps.Copy(both.promises, other.promises)
	maps.Copy(both.happenings, other.happenings)
	return both
}
