package mutate

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/report"
)

// idle returns the properties that kill no mutant, or nil if ctx ends first.
//
// A mutant stops at its first violation, which hides every property that breaks
// later. So those that never came first get a second chance: each killed mutant
// is searched to the end for them, under the source's quick overrides.
func (t *run) idle(ctx context.Context, proof *report.Report, mutants []subject.Mutant, results []Result, workers int) []string {
	idle := slices.DeleteFunc(slices.Clone(proof.Properties), func(p report.Property) bool {
		return p.NotPromised || t.QuickStates > 0 && !isSafety(p) ||
			slices.ContainsFunc(results, func(r Result) bool { return slices.Contains(r.killers, p.Name) })
	})
	var brokenAnyway []string
	if quick, _, err := t.source.Assuming(t.Quick...); err == nil {
		brokenAnyway = t.broken(ctx, quick, idle)
	}
	var mu sync.Mutex // guards idle
	inParallel(workers, len(mutants), func(i int) {
		mu.Lock()
		properties := slices.DeleteFunc(slices.Clone(idle), func(p report.Property) bool { return p.Model != results[i].Model })
		mu.Unlock()
		if results[i].Status != Killed || len(properties) == 0 || ctx.Err() != nil {
			return
		}
		quick, err := mutants[i].Build(t.Quick...)
		if err != nil {
			return
		}
		broken := t.broken(ctx, quick, properties)
		mu.Lock()
		defer mu.Unlock()
		idle = slices.DeleteFunc(idle, func(p report.Property) bool {
			return slices.Contains(broken, p.Name) && !slices.Contains(brokenAnyway, p.Name)
		})
	})
	if ctx.Err() != nil {
		return nil
	}
	return namesOf(idle)
}

// broken returns those of the properties that a search to the end finds violated.
func (t *run) broken(ctx context.Context, source subject.Source, properties []report.Property) []string {
	if len(properties) == 0 {
		return nil
	}
	plan := subject.Plan{Properties: namesOf(properties), Options: t.search}
	plan.Options.FailFast, plan.Options.MaxStates = false, cmp.Or(plan.Options.MaxStates, t.QuickStates)
	if r, err := source.Bare().Check(ctx, plan); err == nil {
		return namesOf(r.Violations())
	}
	return nil
}

// isSafety reports whether one bad state or step breaks a property, whatever else can happen.
func isSafety(p report.Property) bool {
	return p.Kind == invariants.KindAlways || p.Kind == invariants.KindStep
}

func namesOf(properties []report.Property) []string {
	names := []string{}
	for _, p := range properties {
		names = append(names, p.Name)
	}
	return names
}
