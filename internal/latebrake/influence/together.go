package influence

import (
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/cone"
	"github.com/latebrake-tools/modelcheck/policy"
)

// Names returns those of p's events, calls and requests of the world.
func Names(p *policy.Policy) (names []string) {
	m := p.Features.Machine
	for _, e := range m.Events {
		names = append(names, e.Name)
	}
	for _, call := range slices.Concat(m.Calls, m.Host.Requests) {
		names = append(names, call.Name)
	}
	return names
}

// Happenings returns the wanted among those, as the roots of a cone.
func Happenings(p *policy.Policy, wanted func(name string) bool) cone.Roots {
	m := p.Features.Machine
	roots := cone.Roots{
		Events: slices.DeleteFunc(slices.Clone(m.Events), func(e *lang.Event) bool { return !wanted(e.Name) }),
		Calls:  slices.DeleteFunc(slices.Clone(m.Calls), func(call *lang.Call) bool { return !wanted(call.Name) }),
	}
	for _, request := range m.Host.Requests {
		if wanted(request.Name) {
			roots.Reads = append(roots.Reads, &lang.Expr{Kind: lang.FactExpr, Name: request.Effect.Name, Variable: request.Effect})
		}
	}
	return roots
}

// Together widens a cone of each of two policies, until whatever can happen in both policies does so in
// both cones or in neither.
func Together(policies [2]*policy.Policy, cones [2]*cone.Cone) [2]*cone.Cone {
	for names, size := map[string]bool{}, -1; size != len(names); {
		size = len(names)
		for side, p := range policies {
			for _, name := range Names(p) {
				if cones[side].HasHappening(name) {
					names[name] = true
				}
			}
		}
		for side, p := range policies {
			cones[side] = cones[side].With(Happenings(p, func(name string) bool { return names[name] }))
		}
	}
	return cones
}
