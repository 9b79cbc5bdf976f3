package source

// This file gives the gate what only a search can tell of a change to a policy with features.

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/compose"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/influence"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/probe"
	"github.com/latebrake-tools/modelcheck/internal/machine/meaning"
	machineprobe "github.com/latebrake-tools/modelcheck/internal/machine/probe"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/invariants/latebrake"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/diff"
)

// featureDeclarations also lists the built-in promises that a new event could help to keep.
func (p Policy) featureDeclarations() (all []subject.Declaration) {
	for _, e := range p.Entries {
		table, name := e.Split()
		if table == policy.LatchTable {
			table = lang.StateTable
		}
		if slices.ContainsFunc(specTables(), func(t subject.Table) bool { return t.Name == table && t.Keys == nil }) {
			all = append(all, subject.Declaration{Key: table + "." + name, At: e.At})
		}
	}
	own := map[string]*lang.Promise{}
	for _, property := range p.Features.Properties {
		own[property.Name] = property.Promise
	}
	add := func(info invariants.Info) {
		d := subject.Declaration{Property: info.Name, Possibility: !info.NotPromised && (info.Kind.IsWitness() || info.Kind == invariants.KindAlwaysPossible)}
		if promise := own[info.Name]; promise != nil {
			d.Key, d.At = promise.Key(), promise.At
		}
		if d.Key != "" || d.Possibility {
			all = append(all, d)
		}
	}
	for _, property := range latebrake.Race(p.Policy) {
		add(property.Info())
	}
	for _, property := range latebrake.Braking(p.Policy) {
		add(property.Info())
	}
	return all
}

// withFeatures adds the probes and the additions to the diff of two policies of which one has features.
func withFeatures(d subject.Diff, c *diff.Comparison) subject.Diff {
	base, candidate := c.Resized(), c.Candidate()
	if d.SameDesign || base.Features == nil || candidate.Features == nil {
		d.Base = nil
		return d
	}
	d.Base = Policy{base}
	was, is := influence.Of(base), influence.Of(candidate)
	// A promise has all the runs that it had, unless the race or what it reads has changed.
	touched := func(p *lang.Promise) bool {
		kept := candidate.Features.Machine.Promises
		i := slices.IndexFunc(kept, func(other *lang.Promise) bool { return other.Key() == p.Key() })
		return i >= 0 && was.Sum(was.Race(), readBy(p)) != is.Sum(is.Race(), readBy(kept[i]))
	}
	probes, unanswered := machineprobe.Shared(base.Features.Program, candidate.Features.Machine, func(p *lang.Promise) bool {
		if !touched(p) {
			return false
		}
		plain := c.Plain(p.Name)
		if p.Table != policy.InvariantTable || plain == nil {
			return true
		}
		for _, found := range probe.Of(plain.Base().Invariants[0], plain.Forbidden(p.Name, maxCases)) {
			d.Probes = append(d.Probes, subject.Probe{Invariant: found.Invariant, Negated: found.Negated, Where: found.Where})
		}
		return false
	})
	d.Probes, d.Weakenings = append(d.Probes, probes...), machineprobe.WithUnanswered(d.Weakenings, unanswered)

	if additions, unaided := c.Additions(); unaided != nil {
		d.Additions, d.Unaided = findings(additions), Policy{unaided}
	} else {
		d.Weakenings = append(d.Weakenings, findings(additions)...)
	}
	return d
}

func readBy(p *lang.Promise) meaning.Roots { return meaning.Roots{Reads: []*lang.Expr{p.Holds, p.To}} }

// probedFeatures returns the race alone, with the probes in the place of the policy's promises.
func (p Policy) probedFeatures(probes []subject.Probe) (*subject.Subject, []string, error) {
	probed, names, err := probe.Features(p.Policy, probes)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", p.Name, err)
	}
	inParts := probeParts{parts{probed, sync.OnceValue(func() *compose.Plan { return compose.New(probed) })}}
	return &subject.Subject{Models: []subject.Model{
		subject.InParts(race.Name, inParts, func() (model.Machine[race.State], []invariants.Property[race.State], error) {
			return race.New(probed, race.Options{}).Machine(), latebrake.Race(probed), nil
		}),
	}}, names, nil
}

// probeParts takes a run-time error in a probe, as when the condition that guards an index is negated,
// for a run that refutes it.
type probeParts struct{ parts }

func (p probeParts) Search(ctx context.Context, s subject.PartSearch[race.State]) (*explore.Result, error) {
	r, err := p.parts.Search(ctx, s)
	for i := 0; err == nil && r.Failure == nil && i < len(r.Properties); i++ {
		if r.Properties[i].Verdict == invariants.Error {
			r.Properties[i].Verdict = invariants.Violated
		}
	}
	return r, err
}
