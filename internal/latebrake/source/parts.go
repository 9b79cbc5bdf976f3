package source

// This file has the race of a policy with features, or with no bound, searched by package compose.

import (
	"context"
	"slices"
	"strconv"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/cone"
	"github.com/latebrake-tools/modelcheck/internal/lang/tomldoc"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/compose"
	"github.com/latebrake-tools/modelcheck/internal/machine/narrate"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/invariants/latebrake"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
)

// parts implements [subject.Parts].
type parts struct {
	policy *policy.Policy
	plan   func() *compose.Plan
}

func (p parts) Search(ctx context.Context, s subject.PartSearch[race.State]) (*explore.Result, error) {
	return p.plan().Check(ctx, compose.Job(s))
}

// Around has a bound in place of "any" only if the question needs one.
func (p parts) Around(reads func(field string) bool, everyAction bool) (model.Machine[race.State], subject.Check[race.State]) {
	part := p.cone(reads, everyAction)
	if !part.Assume.Unbounded() || everyAction || slices.ContainsFunc(race.BoundFields(), reads) {
		return speaking(race.New(part, race.Options{EveryAction: everyAction, Bound: race.SearchBound}).Machine(), part), explore.Check[race.State]
	}
	return speaking(race.New(part, race.Options{}).Machine(), part),
		func(ctx context.Context, whole model.Machine[race.State], props []invariants.Property[race.State], o explore.Options) (*explore.Result, error) {
			return undivided(part).Check(ctx, compose.Job{Whole: whole, Properties: props, Options: o})
		}
}

func (p parts) Drawn(whole model.Machine[race.State], fields []string) (model.Machine[race.State], []model.Assumption) {
	part := p.policy
	if fields != nil {
		part = p.cone(func(field string) bool { return slices.Contains(fields, field) }, false)
	} else if !part.Assume.Unbounded() {
		return whole, nil
	}
	return speaking(race.New(part, race.Options{Bound: race.SearchBound}).Machine(), part), Policy{part}.ComparedWithin()
}

// ComparedWithin implements [subject.Unbounded].
func (p Policy) ComparedWithin() (bounds []model.Assumption) {
	for _, s := range policy.Vocabulary().Settings {
		if _, name := (policy.Entry{Key: s.Key}).Split(); s.OrAny && s.Number(p.Policy) == policy.Any {
			bounds = append(bounds, model.Assumption{Name: name, Value: strconv.Itoa(race.SearchBound), Meaning: s.Meaning})
		}
	}
	return bounds
}

// undivided returns the plan that searches the abstraction of p's race as one part.
func undivided(p *policy.Policy) *compose.Plan {
	return compose.Undivided(race.New(p, race.Options{Abstract: true}))
}

// cone returns the policy with only what can affect the game and the fields that reads accepts.
func (p parts) cone(reads func(field string) bool, everyAction bool) *policy.Policy {
	if p.policy.Features == nil {
		return p.policy
	}
	if reads(sameAddress) {
		p.policy = reading(p.policy, "_address", sameAddress)
	}
	var roots cone.Roots
	f := p.policy.Features
	for _, field := range narrate.Fields(f.Program) {
		if !reads(field.Name) {
			continue
		}
		if e, err := f.Machine.Query(field.Name); err == nil {
			roots.Reads = append(roots.Reads, e)
		} else { // it shows pending results
			roots.Calls = f.Machine.Calls
		}
	}
	if everyAction || reads("did") {
		roots.Events, roots.Calls = f.Machine.Events, f.Machine.Calls
		lang.InspectSteps(func(step *lang.Statement) {
			if step.Call != nil {
				roots.Steps = append(roots.Steps, step)
			}
		}, f.Machine.Procedures()...)
	}
	for _, gate := range f.Machine.Gates { // one about steps is no field
		if reads(gate.Name) {
			roots.Reads = append(roots.Reads, gate.Expr)
		}
	}
	return compose.Around(p.policy, roots)
}

// Find asks for a counterexample to the opposite of an expression, if that is one of the policy's language.
func (p parts) Find(ctx context.Context, expression string, o explore.Options) (*explore.Result, error) {
	const name = "_find"
	if p.policy.Features == nil {
		return nil, nil
	}
	if e, err := p.policy.Features.Machine.Query(expression); err != nil || e.Type.Kind != lang.Boolean {
		return nil, nil
	}
	never := lang.Value{Kind: tomldoc.String, Text: tomldoc.OneLine("!(" + expression + ")")}
	asked, err := policy.Compile(p.policy.With(policy.Entry{Key: policy.InvariantTable + "." + name, Value: never}).Without(policy.ExcusedTable + "." + name))
	if err != nil {
		return nil, nil // the query's own checker has the words for it
	}
	promises := asked.Features.Machine.Promises
	promise := promises[slices.IndexFunc(promises, func(p *lang.Promise) bool { return p.Name == name })]
	whole := race.New(asked, race.Options{}).Machine()
	whole.Narrate, o.FailFast = nil, true
	r, err := compose.ForPromise(asked, promise).Check(ctx, compose.Job{Whole: whole, Options: o,
		Properties: slices.DeleteFunc(latebrake.Race(asked), func(p invariants.Property[race.State]) bool { return p.Info().Name != name })})
	if err != nil || r.Properties[0].Verdict == invariants.Error {
		return nil, err
	}
	return r, nil
}
