package machine

// This file runs the probes of package probe.
//
// A probe counts only steps that break no invariant and have no run-time error. Otherwise
// the repair of a fault would be refused for no longer doing the wrong that the base did.

import (
	"fmt"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/internal/machine/probe"
	"github.com/latebrake-tools/modelcheck/internal/machine/product"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

// Probed gives probes with one ID one property.
func (s *Source) Probed(probes []subject.Probe) (*subject.Subject, []string, error) {
	m, own := *s.Machine(), probe.ByID(s.Machine())
	m.Promises = slices.DeleteFunc(slices.Clone(m.Promises), func(p *lang.Promise) bool { return p.Table != lang.InvariantTable })
	m.Asked = slices.Clone(m.Asked)
	var names, distinct []string
	nameOf, byName := map[string]string{}, map[string]probe.Probe{}
	for _, wanted := range probes {
		p, known := own[wanted.ID]
		if !known {
			return nil, nil, fmt.Errorf("%s has no probe %q", s.name, wanted.ID)
		}
		if nameOf[p.ID] == "" {
			name := fmt.Sprintf("probe(%d)", len(distinct)) // as no promise can be named
			nameOf[p.ID], distinct, byName[name] = name, append(distinct, name), p
			if p.Holds != nil {
				m.Promises = append(m.Promises, &lang.Promise{Declaration: lang.Declaration{Table: lang.InvariantTable, Name: name, At: p.Promise.At}, Holds: p.Holds})
			}
			if p.Asks != "" && !slices.Contains(m.Asked, p.Asks) {
				m.Asked = append(m.Asked, p.Asks)
			}
		}
		names = append(names, nameOf[p.ID])
	}
	probed, err := s.recompiled(&m)
	if err != nil {
		return nil, nil, err
	}
	return &subject.Subject{Models: []subject.Model{byWords[probed.program.Words()].probed(probed, byName, distinct)}}, names, nil
}

// probeModel has a property for each name: that of its variable, or else s's own.
func probeModel[S packed.Words](s *Source, byName map[string]probe.Probe, names []string) subject.Model {
	return subject.NewModel(s.Machine().Name, func() (model.Machine[S], []invariants.Property[S], error) {
		m, compiled := packed.Bind[S](s.program)
		if m.Fields = []model.Field[S]{}; s.asymmetric {
			m.Symmetries = nil
		}
		for i, a := range m.Actions {
			m.Actions[i] = withoutFaults(a)
		}
		var promised, probes []invariants.Property[S]
		claims := map[string]invariants.Property[S]{}
		for _, p := range compiled {
			if _, isProbe := byName[p.Info().Name]; isProbe {
				claims[p.Info().Name] = p
			} else {
				promised = append(promised, p)
			}
		}
		for _, name := range names {
			claim := claims[name]
			if v := byName[name].Variable; v != nil {
				claim = invariants.Step(name, func(before *S, _ string, after *S) bool {
					return !product.Changed(s.program, v, packed.StateOf(before), packed.StateOf(after))
				})
			}
			probes = append(probes, invariants.Step(name, func(before *S, action string, after *S) bool {
				broken := func(p invariants.Property[S]) bool { return !holdsOver(p, before, action, after, false) }
				return holdsOver(claim, before, action, after, byName[name].Unguarded) || slices.ContainsFunc(promised, broken)
			}))
		}
		return m, probes, nil
	})
}

// holdsOver reports whether a property holds of a step, or at both of its ends. Where it has
// a run-time error, as it may once a condition that guards it is negated, it counts as onFault.
func holdsOver[S any](p invariants.Property[S], before *S, action string, after *S, onFault bool) bool {
	holds := func(test func() bool) bool {
		answer := onFault
		faults(func() { answer = test() })
		return answer
	}
	state, step, _ := p.Funcs()
	if step != nil {
		return holds(func() bool { return step(before, action, after) })
	}
	return holds(func() bool { return state(before) }) && holds(func() bool { return state(after) })
}

// withoutFaults returns an action that is not enabled where a has a run-time error.
func withoutFaults[S any](a model.Action[S]) model.Action[S] {
	when := a.When
	a.When = func(s *S) (enabled bool) {
		return !faults(func() {
			if enabled = when == nil || when(s); enabled {
				trial := *s
				a.Do(&trial)
			}
		}) && enabled
	}
	return a
}

// faults reports whether work ends in a run-time error.
func faults(work func()) (faulted bool) {
	defer func() {
		cause := recover()
		if _, faulted = cause.(*packed.Fault); !faulted && cause != nil {
			panic(cause)
		}
	}()
	work()
	return false
}
