package source

// A search calls each property on each transition, and an invariant of the policy's must first read
// its facts from the states. So those invariants are searched as one property, a monitor, which reads the
// facts once and tests the conjunction. The monitor is never violated. If it meets a transition or an initial
// state that breaks an invariant, the search starts again with that one as a property of its own.
//
// The search that comes to its end is therefore one in which no invariant of the monitor's was ever false, and
// each of them would have had the monitor's verdict. The monitor also notes the premises that are met.

import (
	"context"
	"slices"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
)

// mostRestarts bounds the searches that are given up. After them, each invariant is searched by itself.
const mostRestarts = 3

// together returns the race model m with p's invariants searched as one. watched may be nil.
func together(m subject.Model, p *policy.Policy, watched premises) subject.Model {
	if len(p.Invariants) == 0 {
		return m
	}
	return subject.WithRewriting(m, func(ctx context.Context, init []race.State, props []invariants.Property[race.State], search subject.Search[race.State]) (*explore.Result, error) {
		members := slices.DeleteFunc(slices.Clone(p.Invariants), func(own *policy.Gate) bool { return indexOf(props, own.Name) < 0 })
		if len(members) == 0 {
			return search(ctx, props)
		}
		wanted := slices.DeleteFunc(slices.Clone(watched), func(each *premise) bool { return !slices.Contains(members, each.invariant) })
		for restarts := 0; ; restarts++ {
			if restarts == mostRestarts {
				members = nil
			}
			r, broken, err := searchWithMonitor(ctx, init, props, search, members, wanted)
			if err != nil || broken == nil {
				return r, err
			}
			members = slices.DeleteFunc(members, func(own *policy.Gate) bool { return slices.Contains(broken, own) })
		}
	})
}

func indexOf(props []invariants.Property[race.State], name string) int {
	return slices.IndexFunc(props, func(p invariants.Property[race.State]) bool { return p.Info().Name == name })
}

// searchWithMonitor returns the result for props, or else the members that were seen to be false.
func searchWithMonitor(ctx context.Context, init []race.State, props []invariants.Property[race.State], search subject.Search[race.State],
	members []*policy.Gate, watched premises) (_ *explore.Result, broken []*policy.Gate, _ error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	m := newMonitor(members, watched, cancel)
	for i := range init {
		m.examine(&init[i], &init[i], true)
	}
	if broken = m.brokenSoFar(); broken != nil {
		return nil, broken, nil
	}
	isMember := func(p invariants.Property[race.State]) bool {
		return slices.ContainsFunc(members, func(own *policy.Gate) bool { return own.Name == p.Info().Name })
	}
	r, err := search(ctx, append(slices.DeleteFunc(slices.Clone(props), isMember), invariants.Step("the policy's invariants", m.step)))
	if broken = m.brokenSoFar(); broken != nil || err != nil {
		return nil, broken, err
	}
	others, shared := r.Properties, r.Properties[len(r.Properties)-1]
	r.Properties = nil
	for _, p := range props {
		if isMember(p) {
			r.Properties = append(r.Properties, explore.Outcome{Info: p.Info(), Verdict: shared.Verdict, Reason: shared.Reason})
		} else {
			r.Properties, others = append(r.Properties, others[0]), others[1:]
		}
	}
	return r, nil, nil
}
