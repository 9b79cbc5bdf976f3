package source

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/compose"
	"github.com/latebrake-tools/modelcheck/internal/machine"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/model/braking"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/rules"
	"github.com/latebrake-tools/modelcheck/report"
)

// vacuity lists the steps that never ran, and the gates and numbers that never
// mattered in the complete searches. The coverage of a model that was not searched is
// nil, and nothing is said of a part that it could have used.
func vacuity(p *policy.Policy, inRace *race.Coverage, inBraking *braking.Coverage) []report.Finding {
	var found []report.Finding
	add := func(kind, subject string, at model.Span, format string, args ...any) {
		found = append(found, report.Finding{Kind: kind, Subject: subject, Message: fmt.Sprintf(format, args...), At: &at})
	}
	ofRace, ofBraking := map[*policy.Handler]bool{}, map[*policy.Handler]bool{}
	for event := range policy.OnCarDriven {
		reach(p.On(event), ofRace)
	}
	reach(p.On(policy.OnCarDriven), ofBraking)
	for _, h := range p.Handlers {
		for i := range h.Steps {
			step := &h.Steps[i]
			if !(ofRace[h] && (inRace == nil || inRace.Ran(step)) || ofBraking[h] && (inBraking == nil || inBraking.Ran(step))) {
				add("step", policy.HandlerTable+"."+h.Name, step.Text.Span(), "Step %q of %s never ran.", step.Text, h.Name)
			}
		}
	}
	for _, gate := range p.Gates {
		var value, constant bool
		if inRace != nil {
			value, constant = inRace.Constant(gate)
		}
		if !constant && inBraking != nil {
			value, constant = inBraking.Constant(gate)
		}
		if !gate.Read {
			add("gate", policy.GateTable+"."+gate.Name, gate.At, "Gate %s has no effect: nothing reads it.", gate.Name)
		} else if constant {
			add("gate", policy.GateTable+"."+gate.Name, gate.At, "Gate %s never changed value: it was never %t.", gate.Name, !value)
		}
	}
	if inBraking != nil {
		found = append(found, brakeFindings(p)...)
	}
	return found
}

// featureVacuity is [vacuity] for a policy with features. inBraking is the part of it that the braking
// model has searched, or nil.
func featureVacuity(p *policy.Policy, r *report.Report, plan *compose.Plan, inBraking *policy.Policy) []report.Finding {
	m := p.Features.Machine
	ran, fired, searched := plan.Coverage()
	if !searched { // nothing can be said of what a part that was left out would have used
		ran, fired = slices.Repeat([]bool{true}, m.StepCount), slices.Repeat([]bool{true}, len(m.Events))
	}
	var found []report.Finding
	var driven []bool
	if inBraking != nil {
		driven, _ = inBraking.Features.Coverage()
		found = brakeFindings(p)
	}
	lang.InspectSteps(func(step *lang.Statement) {
		ran[step.Index] = ran[step.Index] || driven == nil || driven[step.Index]
	}, m.Host.Handlers[policy.OnCarDriven])
	if !slices.ContainsFunc(r.Models, func(m report.Model) bool { return m.Name == race.Name }) {
		return found
	}
	return append(machine.Vacuity(p.Features.Program, r, ran, fired), found...)
}

// emptyWithinBounds lists the empty proofs, beside those that r has, of p with a number in place of "any". A
// premise that only the abstraction meets is among them.
func (p Policy) emptyWithinBounds(ctx context.Context, r *report.Report, o explore.Options) (found []report.Finding) {
	plan, bounds := subject.Plan{Options: o}, []string(nil)
	for _, a := range p.ComparedWithin() {
		bounds = append(bounds, a.Name+"="+a.Value)
	}
	for _, q := range r.Properties {
		if q.Model == race.Name && q.Verdict == invariants.Proved {
			plan.Properties = append(plan.Properties, q.Name)
		}
	}
	if plan.Options.Strict = false; plan.Properties == nil {
		return nil
	}
	within, err := checkAssuming(ctx, p, bounds, plan)
	if err != nil || !within.Models[0].Complete {
		return []report.Finding{{Kind: report.KindPremise, Subject: race.Name, Message: "Whether real runs meet the premises is not known, since the search for them did not finish."}}
	}
	for _, f := range within.Vacuity {
		known := func(g report.Finding) bool { return g.Kind == f.Kind && g.Subject == f.Subject }
		if f.Kind == report.KindPremise && !slices.ContainsFunc(r.Vacuity, known) {
			f.Message += " That is with " + strings.Join(bounds, " and ") + "."
			found = append(found, f)
		}
	}
	return found
}

func checkAssuming(ctx context.Context, p Policy, overrides []string, plan subject.Plan) (*report.Report, error) {
	assumed, _, err := p.Assuming(overrides...)
	if err != nil {
		return nil, err
	}
	s, err := assumed.Subject()
	if err != nil {
		return nil, err
	}
	return s.Check(ctx, plan)
}

// reach adds h and each handler that it can run to a set.
func reach(h *policy.Handler, set map[*policy.Handler]bool) {
	if h != nil && !set[h] {
		set[h] = true
		for _, step := range h.Steps {
			reach(step.Target, set)
		}
	}
}

// brakeFindings says what a policy's own numbers rule out. The braking model is given
// each frame's speed, so it reaches things that no car with these brakes does: a brake
// takes its rate times the forward speed off that speed each second.
func brakeFindings(p *policy.Policy) []report.Finding {
	var found []report.Finding
	add := func(key, format string, args ...any) {
		entry, _ := p.Find(key) // every policy states it
		found = append(found, report.Finding{Kind: "number", Subject: key, Message: fmt.Sprintf(format, args...), At: &entry.Value.At})
	}
	heat, estimate := p.Heat(), p.Estimate()
	faded := rules.BrakeHeat{Heat: 1, Valid: true} // the service brake is weakest at full heat
	service := faded.Resistance(heat, true, false)
	if service >= heat.HandbrakeRate {
		add("heat.handbrake_rate", "The handbrake's floor of %v never binds: the service brake at its weakest still gives %v × %v = %.4g.",
			heat.HandbrakeRate, heat.ServiceRate, faded.Multiplier(heat), service)
	}

	// In a slide only a share of the speed is braked, and only that share of the loss
	// comes off the planar speed.
	rate, share := min(service, heat.HandbrakeRate), estimate.MinForwardShare
	if gentlest := rate * estimate.MinSpeedCMS * share * share; gentlest > estimate.MaxDecelerationCMS2 {
		add("estimate.max_deceleration_cm_s2", "The braking distance never shows in a real stop: the estimate takes up to %v cm/s², and at its lowest speed "+
			"the weakest brake gives %.4g × %v = %.0f, or %.0f in the widest slide.",
			estimate.MaxDecelerationCMS2, rate, estimate.MinSpeedCMS, rate*estimate.MinSpeedCMS, gentlest)
	}

	// Heat grows with the distance braked, which is at most the speed over the rate.
	// A frame can take off no more than the whole speed.
	gained := heat.Gain / heat.FullSpeedCMS * heat.MaxSpeedCMS / min(service, 1/heat.MaxFrameS)
	if needed := min(heat.WarnAt, heat.FadeAbove) - heat.Ambient; gained < needed {
		add("heat.gain", "No single stop from cold brings the heat warning or fade: one from %v cm/s adds at most %s heat, and they need %s.",
			heat.MaxSpeedCMS, braking.Percent(gained), braking.Percent(needed))
	}
	return found
}
