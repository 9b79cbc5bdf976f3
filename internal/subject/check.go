package subject

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
	"github.com/latebrake-tools/modelcheck/internal/text/wording"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/traces"
)

// A Plan says what [Subject.Check] checks, and how hard.
type Plan struct {
	Models     []string // none: all
	Properties []string // none: all. A NAME that no property has selects each NAME(VALUE).
	// Options apply to each model's search by itself. Under FailFast, a model that fails also
	// leaves those after it undecided.
	Options explore.Options
	// Walks, if not 0, replaces each search by that many random walks, which
	// Seed picks. Of the Options, they heed MaxDepth, FailFast, Strict and Progress.
	Walks int64
	Seed  uint64
}

// Check searches the planned models in turn. A model that has none of the
// planned properties is left out. The error is for a plan that names what the
// subject lacks, or a machine that cannot be started.
func (s *Subject) Check(ctx context.Context, plan Plan) (*report.Report, error) {
	started := time.Now()
	models, properties, err := s.planned(plan)
	if err != nil {
		return nil, err
	}
	plan.Properties = properties
	r := &report.Report{Format: report.Format, Policy: s.Name(), Origin: s.Origin, Properties: []report.Property{}}
	complete := true
	searching, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	for _, m := range models {
		b, err := m.build()
		if err != nil {
			return nil, err
		}
		result, err := b.check(searching, plan)
		if err != nil {
			return nil, fmt.Errorf("model %s: %w", m.name, err)
		}
		if searching.Err() != nil && ctx.Err() == nil {
			result.Spread = nil // it tells why a model is large, and this one was not searched
		}
		if result.Failure != nil && wording.ErrorPlace(s.Origin, result.Failure.Message) != "" {
			blameFile(result)
		}
		r.Add(m.name, s.stampAll(result))
		complete = complete && result.Complete
		if plan.Options.FailFast && (result.Verdict == invariants.Violated || result.Verdict == invariants.Error) {
			stop(fmt.Errorf("model %s has already failed", m.name))
		}
	}
	if complete && s.Vacuity != nil {
		found := s.Vacuity(ctx, r) // it may edit r.Vacuity
		r.Vacuity = append(r.Vacuity, found...)
	}
	if complete && plan.Options.Strict && s.Stricter != nil {
		r.Vacuity = append(r.Vacuity, s.Stricter(ctx, r, plan.Options)...)
	}
	if plan.Options.Strict {
		r.Strict()
	}
	r.Elapsed = time.Since(started)
	return r, nil
}

// blameFile words the end of a search that met a run-time error of the user's file.
func blameFile(result *explore.Result) {
	const stopped = "a run-time error"
	for i, o := range result.Properties {
		if o.Reason == result.Stopped {
			result.Properties[i].Reason = stopped
		}
	}
	result.Stopped = stopped
}

func (m *machine[S]) check(ctx context.Context, plan Plan) (*explore.Result, error) {
	props := slices.DeleteFunc(slices.Clone(m.props), func(p invariants.Property[S]) bool {
		return len(plan.Properties) > 0 && !slices.Contains(plan.Properties, p.Info().Name)
	})
	if o := plan.Options; plan.Walks > 0 {
		return explore.Simulate(ctx, m.Machine, props, explore.Simulation{
			Walks: plan.Walks, Seed: plan.Seed, MaxDepth: o.MaxDepth, FailFast: o.FailFast, Strict: o.Strict, Progress: o.Progress,
		})
	}
	if m.rewrite == nil {
		return m.exhaust(ctx, props, plan)
	}
	return m.rewrite(ctx, m.Init, props, func(ctx context.Context, props []invariants.Property[S]) (*explore.Result, error) {
		return m.exhaust(ctx, props, plan)
	})
}

func (m *machine[S]) exhaust(ctx context.Context, props []invariants.Property[S], plan Plan) (*explore.Result, error) {
	if m.Parts != nil {
		return m.Parts.Search(ctx, PartSearch[S]{Whole: m.Machine, Properties: props, Only: len(plan.Properties) > 0, Options: plan.Options})
	}
	return m.search(ctx, m.Machine, props, plan.Options)
}

// Planned builds the models that plan would search, and describes their properties.
func Planned(s *Subject, plan Plan) ([]invariants.Info, error) {
	models, _, err := s.planned(plan)
	var all []invariants.Info
	for _, m := range models {
		infos, _ := m.Properties() // planned has met any error
		all = append(all, infos...)
	}
	return all, err
}

// planned returns the models to search, in the subject's order, and the full names of
// the properties that plan selects.
func (s *Subject) planned(plan Plan) (models []Model, properties []string, err error) {
	for _, name := range append([]string{""}, plan.Models...) {
		if _, err := s.Model(name); err != nil {
			return nil, nil, err
		}
	}
	models = slices.DeleteFunc(slices.Clone(s.Models), func(m Model) bool {
		return len(plan.Models) > 0 && !slices.Contains(plan.Models, m.name)
	})
	owners, err := propertyOwners(models)
	if err != nil || len(plan.Properties) == 0 {
		return models, nil, err
	}
	needed := map[string]bool{}
	for _, name := range plan.Properties {
		selected := selectedBy(name, owners)
		if selected == nil {
			return nil, nil, s.unknownProperty(name)
		}
		for _, property := range selected {
			needed[owners[property]] = true
		}
		properties = append(properties, selected...)
	}
	return slices.DeleteFunc(models, func(m Model) bool { return !needed[m.name] }), properties, nil
}

// selectedBy returns the property of that name, or else each NAME(VALUE).
func selectedBy(name string, owners map[string]string) (selected []string) {
	if _, exact := owners[name]; exact {
		return []string{name}
	}
	for property := range owners {
		if strings.HasPrefix(property, name+"(") && strings.HasSuffix(property, ")") {
			selected = append(selected, property)
		}
	}
	return selected
}

// propertyOwners maps each property's name to its model's.
func propertyOwners(models []Model) (map[string]string, error) {
	owners := map[string]string{}
	for _, m := range models {
		infos, err := m.Properties()
		if err != nil {
			return nil, err
		}
		for _, info := range infos {
			if other, ok := owners[info.Name]; ok && other != m.name {
				return nil, fmt.Errorf("models %s and %s both have a property named %q; rename one", other, m.name, info.Name)
			}
			owners[info.Name] = m.name
		}
	}
	return owners, nil
}

func (s *Subject) unknownProperty(name string) error {
	owners, err := propertyOwners(s.Models)
	switch {
	case err != nil:
		return err
	case len(owners) == 0:
		return fmt.Errorf("unknown property %q: %s has none", name, s.Name())
	case owners[name] != "":
		return fmt.Errorf("property %q belongs to model %s, which --model leaves out", name, owners[name])
	}
	return fmt.Errorf("unknown property %q; %s", name, suggest.ListOr(name, slices.Sorted(maps.Keys(owners)), "a check without --property names them all"))
}

// stampAll is stamp for each of result's traces.
func (s *Subject) stampAll(result *explore.Result) *explore.Result {
	if result.Failure != nil {
		s.stamp(result.Failure.Trace)
	}
	for _, outcome := range result.Properties {
		s.stamp(outcome.Trace)
	}
	return result
}

// stamp gives t, which may be nil, the subject's origin, so that it can be replayed
// without the files.
func (s *Subject) stamp(t *traces.Trace) *traces.Trace {
	if t != nil {
		t.Origin = s.Origin
	}
	return t
}
