package mutate

import (
	"context"
	"slices"
	"sync"

	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/report"
)

// idle returns the properties that kill no mutant, or nil if ctx ends first.
//
// A mutant stops at its first violation, which hides every property that breaks
// later. So those that never came first get a second chance: each killed mutant
// is searched to the end for them, under the source's quick overrides.
func (t *run) idle(ctx context.Context, proof *report.Report, mutants []subject.Mutant, results []Result, workers int) []string {
	idle := []string{}
	for _, p := range proof.Properties {
		if !p.NotPromised && !slices.ContainsFunc(results, func(r Result) bool { return slices.Contains(r.killers, p.Name) }) {
			idle = append(idle, p.Name)
		}
	}
	var brokenAnyway []string
	if quick, _, err := t.source.Assuming(t.Quick...); err == nil {
		brokenAnyway = t.broken(ctx, quick, named(proof, idle, ""))
	}
	var mu sync.Mutex // guards idle
	inParallel(workers, len(mutants), func(i int) {
		mu.Lock()
		properties := named(proof, idle, results[i].Model)
		mu.Unlock()
		if results[i].Status != Killed || properties == nil || ctx.Err() != nil {
			return
		}
		quick, err := mutants[i].Build(t.Quick...)
		if err != nil {
			return
		}
		broken := t.broken(ctx, quick, properties)
		mu.Lock()
		defer mu.Unlock()
		idle = slices.DeleteFunc(idle, func(name string) bool { return slices.Contains(broken, name) && !slices.Contains(brokenAnyway, name) })
	})
	if ctx.Err() != nil {
		return nil
	}
	return idle
}

// named returns those of the names that are properties of a model, or of any if that is "".
func named(proof *report.Report, names []string, model string) (properties []string) {
	for _, p := range proof.Properties {
		if slices.Contains(names, p.Name) && (model == "" || p.Model == model) {
			properties = append(properties, p.Name)
		}
	}
	return properties
}

// broken returns those of the properties that a search to the end finds violated.
func (t *run) broken(ctx context.Context, source subject.Source, properties []string) (names []string) {
	if properties == nil {
		return nil
	}
	plan := subject.Plan{Properties: properties, Options: t.search}
	plan.Options.FailFast = false
	if r, err := source.Bare().Check(ctx, plan); err == nil {
		for _, violated := range r.Violations() {
			names = append(names, violated.Name)
		}
	}
	return names
}
