package narrate

// This file says what is wrong, or shown, at the end of a path.

import (
	"fmt"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/model"
)

// view is one of the state after n steps, and of the step that led to it.
func (r *run) view(n int, p *packed.Property) packed.View { return r.viewAt(n).OfProperty(p) }

func (r *run) verdict(p *packed.Property) (summary string, causes []model.Note) {
	last, e := r.last, p.Promise.Holds
	if p.Promise.To != nil {
		e = p.Promise.To
	}
	v := r.view(last, p)
	reads := grounds(v, e)
	facts := list(reads)
	if reads == nil {
		facts = reason(v, e)
	}
	moment := "At the end"
	if last == 0 {
		moment = "At the start"
	} else if e.OnStep() {
		moment = "In the last step"
	}
	switch p.Promise.Table {
	case lang.WitnessTable:
		return moment + ", " + facts + ".", nil
	case lang.InvariantTable:
		summary = moment + ", " + facts + "."
	case lang.PossibleTable:
		summary = fmt.Sprintf("%s, %s, and from there no run reaches %s.", moment, facts, e.Written())
	case lang.LeadsToTable:
		summary = r.starvation(p)
	default:
		return r.deadlock(p, moment)
	}
	causes = r.causes(reads, len(r.records), last)
	if part := decider(v, e); causes == nil || part != e && len(causes) < maxCauses {
		causes = append(causes, model.Note{Span: part.Text.Span(), Role: model.Decided, Text: "the promise fails here, because " + facts})
	}
	return summary, causes
}

// starvation tells a run in which from holds, and to never does again.
func (r *run) starvation(p *packed.Property) string {
	owed := r.last
	for n := owed; n >= 0 && !holds(r.view(n, p), p.Promise.To); n-- {
		if holds(r.view(n, p), p.Promise.Holds) {
			owed = n
		}
	}
	moment := fmt.Sprintf("After step %d", owed)
	if owed == 0 {
		moment = "At the start"
	}
	goal := p.Promise.To.Written()
	for _, local := range p.Promise.Each {
		goal += fmt.Sprintf(" for %s = %s", local.Name, r.view(owed, p).Local(local))
	}
	summary := fmt.Sprintf("%s, %s, and the run can then go on for ever without reaching %s.", moment, reason(r.view(owed, p), p.Promise.Holds), goal)
	if p.Promise.Holds.Kind == lang.ConstExpr {
		summary = fmt.Sprintf("%s, the run can go on for ever without reaching %s.", moment, goal)
	}
	if r.program.Machine.Host != nil {
		return summary + ` Only an event or a call that says fair = "weak" has to happen, and frames do not: promise what waits for them in [always_possible].`
	}
	for _, t := range r.program.Triggers {
		if t.Event != nil && t.Event.Fair != "" || t.Call != nil && t.Call.Fair != "" {
			return summary
		}
	}
	return summary + ` Nothing has to happen, since no event or call says fair = "weak".`
}

// deadlock says of each event why it cannot happen.
func (r *run) deadlock(p *packed.Property, moment string) (summary string, causes []model.Note) {
	end := r.view(r.last, p)
	var told *lang.Event
	for _, a := range r.program.Actions {
		if a.Event != nil && a.Event != told && a.Event.When != nil && len(causes) < maxCauses {
			v, when := end.OfTrigger(a.Trigger), a.Event.When
			told, causes = a.Event, append(causes, model.Note{
				Span: decider(v, when).Text.Span(), Role: model.Decided, Text: a.Label.String() + " cannot happen, because " + reason(v, when),
			})
		}
	}
	parts := []string{moment + ", no event can happen"}
	if e := p.Promise.Holds; e.Kind != lang.ConstExpr {
		parts = append(parts, "stopping is not fine, because "+reason(end, e))
	}
	return strings.Join(parts, ", and ") + ".", causes
}
