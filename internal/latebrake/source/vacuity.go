package source

import (
	"fmt"

	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/model/braking"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/report"
)

// coverage is what the complete searches saw. A model that was not searched is nil.
type coverage struct {
	race    *race.Coverage
	braking *braking.Coverage
}

// vacuity lists the steps that never ran, and the gates and numbers that never
// mattered. It says nothing of a part that a model left out could have used.
func vacuity(p *policy.Policy, seen coverage) []report.Finding {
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
			if !(ofRace[h] && (seen.race == nil || seen.race.Ran(step)) || ofBraking[h] && (seen.braking == nil || seen.braking.Ran(step))) {
				add("step", policy.HandlerTable+"."+h.Name, step.Text.Span(), "Step %q of %s never ran.", step.Text, h.Name)
			}
		}
	}
	for _, gate := range p.Gates {
		if value, constant := seen.constant(gate); !gate.Read {
			add("gate", policy.GateTable+"."+gate.Name, gate.At, "Gate %s has no effect: nothing reads it.", gate.Name)
		} else if constant {
			add("gate", policy.GateTable+"."+gate.Name, gate.At, "Gate %s never changed value: it was never %t.", gate.Name, !value)
		}
	}
	if seen.braking != nil {
		found = append(found, brakeFindings(p)...)
	}
	return found
}

func (c coverage) constant(gate *policy.Gate) (value, ok bool) {
	if c.race != nil {
		value, ok = c.race.Constant(gate)
	}
	if !ok && c.braking != nil {
		return c.braking.Constant(gate)
	}
	return value, ok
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
