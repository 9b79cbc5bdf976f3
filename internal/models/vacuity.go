package models

import (
	"fmt"

	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/report"
)

// vacuity lists the steps that never ran and the gates that never mattered in a
// complete search.
func vacuity(p *policy.Policy, seen *race.Coverage) []report.Finding {
	var found []report.Finding
	add := func(kind, table, name string, at model.Span, format string, args ...any) {
		found = append(found, report.Finding{Kind: kind, Subject: table + "." + name, Message: fmt.Sprintf(format, args...), At: &at})
	}
	for _, h := range p.Handlers {
		for i := range h.Steps {
			if step := &h.Steps[i]; !seen.Ran(step) {
				add("step", policy.HandlerTable, h.Name, step.Text.Span(), "Step %q of %s never ran.", step.Text, h.Name)
			}
		}
	}
	for _, gate := range p.Gates {
		if value, constant := seen.Constant(gate); !gate.Read {
			add("gate", policy.GateTable, gate.Name, gate.At, "Gate %s has no effect: nothing reads it.", gate.Name)
		} else if constant {
			add("gate", policy.GateTable, gate.Name, gate.At, "Gate %s never changed value: it was never %t.", gate.Name, !value)
		}
	}
	return found
}
