package mutate

import (
	"context"
	"slices"
	"sync"

	"github.com/latebrake-tools/modelcheck/internal/latebrake/models"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/report"
)

// smallWorld is one in which a complete search takes a moment.
var smallWorld = []string{"pawns=1", "callbacks=1"}

// idle returns the properties that kill no mutant, or nil if ctx ends first.
//
// A mutant stops at its first violation, which hides every property that breaks
// later. So those that never came first get a second chance: each killed mutant
// is searched to the end for them, in a small world.
func (t *trial) idle(ctx context.Context, proof *report.Report, mutants []mutant, results []Result, workers int) []string {
	idle := []string{}
	for _, p := range proof.Properties {
		if !p.NotPromised && !slices.ContainsFunc(results, func(r Result) bool { return slices.Contains(r.killers, p.Name) }) {
			idle = append(idle, p.Name)
		}
	}
	anyway := t.brokenInSmallWorld(ctx, t.policy.Document, proof, "", idle)
	var mu sync.Mutex
	strike := func(names []string) (left []string) {
		mu.Lock()
		defer mu.Unlock()
		idle = slices.DeleteFunc(idle, func(name string) bool { return slices.Contains(names, name) && !slices.Contains(anyway, name) })
		return slices.Clone(idle)
	}
	inParallel(workers, len(mutants), func(i int) {
		if results[i].Status == Killed && ctx.Err() == nil {
			strike(t.brokenInSmallWorld(ctx, t.policy.With(mutants[i].entry), proof, results[i].Model, strike(nil)))
		}
	})
	if ctx.Err() != nil {
		return nil
	}
	return idle
}

// brokenInSmallWorld returns those of the named properties that d breaks in the
// given model, or in any if that is "".
func (t *trial) brokenInSmallWorld(ctx context.Context, d policy.Document, proof *report.Report, model string, names []string) (broken []string) {
	plan := subject.Plan{Options: t.search}
	plan.Options.FailFast = false
	for _, p := range proof.Properties {
		if slices.Contains(names, p.Name) && (model == "" || p.Model == model) {
			plan.Properties = append(plan.Properties, p.Name)
		}
	}
	if plan.Properties == nil {
		return nil
	}
	d, _ = d.Assuming(smallWorld...) // both are in range
	p, err := policy.Compile(d)
	if err != nil {
		return nil
	}
	if r, err := models.Bare(p).Check(ctx, plan); err == nil {
		for _, violated := range r.Violations() {
			broken = append(broken, violated.Name)
		}
	}
	return broken
}
