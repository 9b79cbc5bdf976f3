package source

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/latebrake-tools/modelcheck/internal/lang/tomldoc"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/compose"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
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
	played := Policy{keepingEveryDid(p.Policy)}
	world, brakes := race.New(played.Policy, race.Options{}), braking.New(p.Policy, braking.Options{})
	premises, plan := premisesOf(p.Policy), p.plan()
	searched := world
	if p.Features == nil && p.Assume.Unbounded() {
		searched = race.New(p.Policy, race.Options{Abstract: true})
		plan = sync.OnceValue(func() *compose.Plan { return compose.Undivided(searched) })
	}
	s := played.assembleWith(plan, func() model.Machine[race.State] {
		explain := func(path model.Path[race.State]) (string, []model.Note, *model.Advice) {
			summary, causes := latebrake.ExplainRace(world, path)
			return summary, causes, latebrake.AdviseRace(world, path)
		}
		return explained(world.Machine(), p.Policy, explain, buildRace)
	}, func() model.Machine[braking.State] {
		explain := func(path model.Path[braking.State]) (string, []model.Note, *model.Advice) {
			summary, causes := latebrake.ExplainBraking(brakes, path)
			return summary, causes, nil
		}
		return explained(brakes.Machine(), p.Policy, explain, buildBraking)
	})
	s.Models[0] = together(s.Models[0], p.Policy, premises)
	whole := played.assemble(played.race(race.Options{EveryAction: true}), p.braking(braking.Options{EveryAction: true}))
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
				inRace = searched.Coverage()
			case braking.Name:
				inBraking = brakes.Coverage()
			}
		}
		switch {
		case p.Features != nil && inBraking != nil:
			return featureVacuity(p.Policy, r, plan(), brakes.Policy())
		case p.Features != nil:
			return featureVacuity(p.Policy, r, plan(), nil)
		}
		return append(premises.unmet(r), vacuity(p.Policy, inRace, inBraking)...)
	}
	if p.Assume.Unbounded() {
		s.Stricter = p.emptyWithinBounds
	}
	return s, checkNames(p.Policy, s)
}

// Bare does not explain its traces, which can take longer than the search.
func (p Policy) Bare() *subject.Subject {
	s := p.assemble(p.race(race.Options{}), p.braking(braking.Options{}))
	s.Models[0] = together(s.Models[0], p.Policy, nil)
	return s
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
	return p.assembleWith(p.plan(), world, brakes)
}

func (p Policy) plan() func() *compose.Plan {
	return sync.OnceValue(func() *compose.Plan {
		if p.Features == nil {
			return undivided(p.Policy)
		}
		return compose.New(p.Policy)
	})
}

// assembleWith also takes the plan by which the race is searched, if the policy has features or no bound.
func (p Policy) assembleWith(plan func() *compose.Plan, world func() model.Machine[race.State], brakes func() model.Machine[braking.State]) *subject.Subject {
	build := func() (model.Machine[race.State], []invariants.Property[race.State], error) {
		return speaking(world(), p.Policy), latebrake.Race(p.Policy), nil
	}
	ofRace := subject.CheckedBy(race.Name, compose.Lean(p.Policy), build)
	if p.Features != nil || p.Assume.Unbounded() {
		ofRace = subject.InParts(race.Name, parts{p.Policy, plan}, build)
	}
	return &subject.Subject{Origin: p.Origin(), Models: []subject.Model{
		ofRace,
		subject.NewModel(braking.Name, func() (model.Machine[braking.State], []invariants.Property[braking.State], error) {
			if err := braking.TooLarge(p.Policy); err != nil {
				return model.Machine[braking.State]{}, nil, err
			}
			return withConstants(brakes(), p.Policy), latebrake.Braking(p.Policy), nil
		}),
	}}
}

// checkNames refuses a promise or a denial that has another property's name, and an excuse for no
// property. Case does not tell names apart, since each names a file.
func checkNames(p *policy.Policy, s *subject.Subject) error {
	if len(p.Invariants) == 0 && p.Features == nil {
		return nil
	}
	uses, names := map[string]int{}, []string(nil)
	for _, m := range s.Models {
		infos, err := m.Properties()
		if err != nil {
			return err
		}
		for _, info := range infos {
			family, _, isMember := strings.Cut(info.Name, "(")
			if !isMember || len(names) == 0 || !strings.HasPrefix(names[len(names)-1], family+"(") {
				names = append(names, family)
				uses[strings.ToLower(family)]++
			}
			if isMember {
				names = append(names, info.Name)
			}
		}
	}
	var mistakes []error
	checkOwn := func(name, noun string, at model.Span) {
		if uses[strings.ToLower(name)] > 1 {
			mistakes = append(mistakes, tomldoc.ErrorAt(at, "another property is already called %q: give this %s a name of its own", name, noun))
		}
	}
	for _, own := range p.Invariants {
		checkOwn(own.Name, "invariant", own.At)
	}
	if p.Features == nil {
		return errors.Join(mistakes...)
	}
	for _, own := range p.Features.Machine.Promises {
		checkOwn(own.Name, map[bool]string{true: "denial", false: "promise"}[own.Table == policy.DenialTable], own.At)
	}
	for _, e := range p.Features.Machine.Host.Excused {
		if _, name := e.Split(); !slices.Contains(names, name) {
			hint := suggest.HintOr(name, names, "`modelcheck list properties` names them all")
			mistakes = append(mistakes, tomldoc.ErrorAt(e.At, "there is no property %q to excuse; %s", name, hint))
		}
	}
	return errors.Join(mistakes...)
}
