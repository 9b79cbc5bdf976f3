package probe

import (
	"fmt"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/internal/machine/meaning"
	machine "github.com/latebrake-tools/modelcheck/internal/machine/probe"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/policy"
)

// Features returns p as a policy with features, with the probes in the place of its promises, and the
// name of each one's property. A probe with an ID is one of a machine's.
func Features(p *policy.Policy, probes []subject.Probe) (_ *policy.Policy, names []string, err error) {
	if p.Features == nil {
		d := p.Document
		d.Dialect.Typed = true
		if p, err = policy.Compile(d); err != nil {
			return nil, nil, err
		}
	}
	m, host, byID := *p.Features.Machine, *p.Features.Machine.Host, machine.ByID(p.Features.Machine)
	m.Promises, m.Asked, m.Host, host.Machine = nil, slices.Clone(m.Asked), &host, &m
	for i, wanted := range probes {
		holds, err := claim(p.Features, wanted, byID)
		if err != nil {
			return nil, nil, err
		}
		if asks := byID[wanted.ID].Asks; asks != "" && !slices.Contains(m.Asked, asks) {
			m.Asked = append(m.Asked, asks)
		}
		names = append(names, fmt.Sprintf("_probe(%d)", i)) // as no promise can be named
		m.Promises = append(m.Promises, &lang.Promise{Declaration: lang.Declaration{Table: lang.InvariantTable, Name: names[i]}, Holds: holds})
	}
	probed, features := *p, *p.Features
	probed.Features = &features
	features.Guest, err = packed.CompileGuest(&m)
	return &probed, names, err
}

// claim returns the expression of a probe.
func claim(f *policy.Features, probe subject.Probe, byID map[string]machine.Probe) (*lang.Expr, error) {
	i := slices.IndexFunc(f.Properties, func(p *packed.Property) bool { return p.Name == probe.Invariant })
	own, known := byID[probe.ID]
	switch {
	case i < 0, probe.ID != "" && !known:
		return nil, fmt.Errorf("there is no probe %q of %s", probe.ID, probe.Invariant)
	case known:
		return own.Claim(f.Properties[i].Promise), nil
	case probe.Where != "":
		return f.Machine.Query("!(" + probe.Where + ")")
	}
	negated, err := f.Machine.Query(probe.Negated)
	if err != nil {
		return nil, err
	}
	conditions := meaning.ConditionsOf(f.Machine)
	sum, _ := conditions.Sums(negated)
	return conditions.Negating(f.Properties[i].Promise.Holds, nil, sum), nil
}
