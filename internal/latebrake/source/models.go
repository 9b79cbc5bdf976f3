package source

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
)

// A builder makes one model's machine and properties for a policy.
type builder[S any] func(*policy.Policy) (model.Machine[S], []invariants.Property[S])

func buildRace(p *policy.Policy) (model.Machine[race.State], []invariants.Property[race.State]) {
	return race.New(p, race.Options{}).Machine(), latebrake.Race(p)
}

func buildBraking(p *policy.Policy) (model.Machine[braking.State], []invariants.Property[braking.State]) {
	return braking.New(p, braking.Options{}).Machine(), latebrake.Braking(p)
}

// Subject returns every model of the game under p, with traces that explain themselves.
func (p Policy) Subject() (*subject.Subject, error) {
	world, brakes := race.New(p.Policy, race.Options{}), braking.New(p.Policy, braking.Options{})
	premises := premisesOf(p.Policy)
	s := p.assemble(func() model.Machine[race.State] {
		explain := func(path model.Path[race.State]) (string, []model.Note) { return latebrake.ExplainRace(world, path) }
		return explained(premises.watch(world.Machine()), p.Policy, explain, buildRace)
	}, func() model.Machine[braking.State] {
		explain := func(path model.Path[braking.State]) (string, []model.Note) {
			return latebrake.ExplainBraking(brakes, path)
		}
		return explained(brakes.Machine(), p.Policy, explain, buildBraking)
	})
	whole := p.assemble(p.race(race.Options{EveryAction: true}), p.braking(braking.Options{EveryAction: true}))
	for i, m := range s.Models {
		s.Models[i] = subject.WithEveryAction(subject.WithSamples(m, sampledFields(m.Name(), p.Policy)...), whole.Models[i])
	}
	s.Vacuity = func(_ context.Context, r *report.Report) []report.Finding {
		// The actions are not the policy's, and some are there only for faulty ones.
		r.Vacuity = slices.DeleteFunc(r.Vacuity, func(f report.Finding) bool { return f.Kind == "action" })
		var inRace *race.Coverage
		var inBraking *braking.Coverage
		for _, m := range r.Models {
			switch m.Name {
			case race.Name:
				inRace = world.Coverage()
			case braking.Name:
				inBraking = brakes.Coverage()
			}
		}
		return append(premises.unmet(r), vacuity(p.Policy, inRace, inBraking)...)
	}
	return s, checkNames(p.Policy, s)
}

// Bare does not explain its traces, which can take longer than the search.
func (p Policy) Bare() *subject.Subject {
	return p.assemble(p.race(race.Options{}), p.braking(braking.Options{}))
}

func (p Policy) race(o race.Options) func() model.Machine[race.State] {
	return func() model.Machine[race.State] { return race.New(p.Policy, o).Machine() }
}

func (p Policy) braking(o braking.Options) func() model.Machine[braking.State] {
	return func() model.Machine[braking.State] { return braking.New(p.Policy, o).Machine() }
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
func (p Policy) assemble(world func() model.Machine[race.State], brakes func() model.Machine[braking.State]) *subject.Subject {
	return &subject.Subject{Origin: p.Origin(), Models: []subject.Model{
		subject.NewModel(race.Name, func() (model.Machine[race.State], []invariants.Property[race.State], error) {
			return world(), latebrake.Race(p.Policy), nil
		}),
		subject.NewModel(braking.Name, func() (model.Machine[braking.State], []invariants.Property[braking.State], error) {
			return brakes(), latebrake.Braking(p.Policy), nil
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
