package source

import (
	"github.com/latebrake-tools/modelcheck/internal/latebrake/probe"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/diff"
	"github.com/latebrake-tools/modelcheck/report"
)

// maxCases is how many of the cases that one invariant forbids are probed one by one.
const maxCases = 64

func (p Policy) Declarations() []subject.Declaration {
	var all []subject.Declaration
	for _, e := range p.Entries {
		switch table, name := e.Split(); table {
		case policy.InvariantTable:
			all = append(all, subject.Declaration{Key: e.Key, Property: name, At: e.At})
		case policy.WaiverTable:
			all = append(all, subject.Declaration{Key: e.Key, At: e.At})
		}
	}
	return all
}

func (p Policy) Diff(base subject.Editable) subject.Diff {
	c := diff.Compare(base.(Policy).Policy, p.Policy)
	d := subject.Diff{Edits: findings(c.Edits()), Weakenings: findings(c.Weakenings()), SameDesign: c.SameRules(), Base: Policy{c.Base()}}
	for _, invariant := range c.Base().Invariants {
		for _, found := range probe.Of(invariant, c.Forbidden(invariant.Name, maxCases)) {
			d.Probes = append(d.Probes, subject.Probe(found))
		}
	}
	return d
}

func (p Policy) Patch(base subject.Editable) subject.Patch {
	patch := diff.Compare(base.(Policy).Policy, p.Policy).Patch()
	apply := func(edits []int) (subject.Source, error) { return editable(patch.Apply(edits)) }
	return subject.Patch{Edits: findings(patch.Edits), Apply: apply}
}

func (p Policy) Probed(probes []subject.Probe) (*subject.Subject, []string, error) {
	own, names := make([]probe.Probe, len(probes)), make([]string, len(probes))
	for i := range probes {
		own[i], names[i] = probe.Probe(probes[i]), probe.Name(i)
	}
	probed, err := probe.Policy(p.Policy, own)
	if err != nil {
		return nil, nil, err
	}
	return Policy{probed}.Bare(), names, nil
}

func findings(edits []diff.Edit) []report.Finding {
	var list []report.Finding
	for _, e := range edits {
		list = append(list, report.Finding(e))
	}
	return list
}
