// Package models builds the game's models from a policy, in the form that the
// commands work on.
package models

import (
	"context"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/lang/tomldoc"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/invariants/latebrake"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/model/braking"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/traces"
)

// Versions gives the version of each model, which proof records carry.
var Versions = map[string]int{race.Name: race.Version, braking.Name: braking.Version}

// A builder makes one model's machine and properties for a policy.
type builder[S any] func(*policy.Policy) (model.Machine[S], []invariants.Property[S])

func buildRace(p *policy.Policy) (model.Machine[race.State], []invariants.Property[race.State]) {
	return race.New(p, race.Options{}).Machine(), latebrake.Race(p)
}

func buildBraking(p *policy.Policy) (model.Machine[braking.State], []invariants.Property[braking.State]) {
	return braking.New(p, braking.Options{}).Machine(), latebrake.Braking(p)
}

// Load returns the policy that o names, or that it carries if it is a trace's.
func Load(o traces.Origin) (*policy.Policy, error) {
	if len(o.Sources) == 0 {
		return policy.Load(o.Name, o.Assume...)
	}
	sources := make([]policy.Source, len(o.Sources))
	for i, src := range o.Sources {
		sources[i] = policy.Source(src)
	}
	return policy.FromSources(o.Name, sources, o.Assume...)
}

// Origin returns what a trace must carry for [Load] to give p again.
func Origin(p *policy.Policy) *traces.Origin {
	o := &traces.Origin{Name: p.Name, Assume: p.Overrides}
	for _, src := range p.Sources {
		o.Sources = append(o.Sources, traces.Source(src))
	}
	return o
}

// Subject returns every model of the game under p, with traces that explain themselves.
func Subject(p *policy.Policy) (*subject.Subject, error) {
	world, brakes := race.New(p, race.Options{}), braking.New(p, braking.Options{})
	premises := premisesOf(p)
	s := assemble(p, func() model.Machine[race.State] {
		explain := func(path model.Path[race.State]) (string, []model.Note) { return latebrake.ExplainRace(world, path) }
		return explained(premises.watch(world.Machine()), p, explain, buildRace)
	}, func() model.Machine[braking.State] {
		explain := func(path model.Path[braking.State]) (string, []model.Note) {
			return latebrake.ExplainBraking(brakes, path)
		}
		return explained(brakes.Machine(), p, explain, buildBraking)
	})
	whole := assemble(p, func() model.Machine[race.State] { return race.New(p, race.Options{EveryAction: true}).Machine() },
		func() model.Machine[braking.State] {
			return braking.New(p, braking.Options{EveryAction: true}).Machine()
		})
	for i, m := range s.Models {
		s.Models[i] = subject.WithEveryAction(subject.WithSamples(m, sampledFields(m.Name(), p)...), whole.Models[i])
	}
	s.Vacuity = func(_ context.Context, r *report.Report) []report.Finding {
		// The actions are not the policy's, and some are there only for faulty ones.
		r.Vacuity = slices.DeleteFunc(r.Vacuity, func(f report.Finding) bool { return f.Kind == "action" })
		var seen coverage
		for _, m := range r.Models {
			switch m.Name {
			case race.Name:
				seen.race = world.Coverage()
			case braking.Name:
				seen.braking = brakes.Coverage()
			}
		}
		return append(premises.unmet(r), vacuity(p, seen)...)
	}
	return s, checkNames(p, s)
}

// sampledFields names the fields of a model that do not take every value that they could.
func sampledFields(name string, p *policy.Policy) []string {
	switch {
	case name == braking.Name:
		return []string{"resistance", "sideways_cm_s", "vertical_cm_s", "heat_level", "multiplier", "distance_m", "forward_cm_s", "neutralised"}
	case game.CommitsLate(p):
		return []string{"fee_s"}
	}
	return nil
}

// assemble gives each machine, which is made when first needed, its properties.
func assemble(p *policy.Policy, world func() model.Machine[race.State], brakes func() model.Machine[braking.State]) *subject.Subject {
	return &subject.Subject{Origin: Origin(p), Models: []subject.Model{
		subject.NewModel(race.Name, func() (model.Machine[race.State], []invariants.Property[race.State], error) {
			return world(), latebrake.Race(p), nil
		}),
		subject.NewModel(braking.Name, func() (model.Machine[braking.State], []invariants.Property[braking.State], error) {
			return brakes(), latebrake.Braking(p), nil
		}),
	}}
}

// checkNames refuses an invariant that has another property's name. Case does not
// tell them apart, since each names a file.
func checkNames(p *policy.Policy, s *subject.Subject) error {
	if len(p.Invariants) == 0 {
		return nil
	}
	uses := map[string]int{}
	for _, m := range s.Models {
		infos, err := m.Properties()
		if err != nil {
			return err
		}
		for _, info := range infos {
			uses[strings.ToLower(info.Name)]++
		}
	}
	for _, own := range p.Invariants {
		if uses[strings.ToLower(own.Name)] > 1 {
			return tomldoc.ErrorAt(own.At, "another property is already called %q: give this invariant a name of its own", own.Name)
		}
	}
	return nil
}
