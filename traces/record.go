package traces

import (
	"cmp"
	"fmt"

	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

// Record fires the named actions on the plain machine, starting from
// m.Init[init], and returns the run. prop, which may be nil, is what the run is
// said to break or witness; Record does not test that.
//
// If a step cannot be taken, Record returns the trace up to it and the error.
func Record[S any](m model.Machine[S], init int, actions []string, prop *invariants.Info, purpose Purpose) (*Trace, error) {
	p, err := Start(m, init)
	if err != nil {
		return nil, err
	}
	for i, name := range actions {
		if err := p.Fire(name); err != nil {
			return p.Trace(prop, ModelError), fmt.Errorf("step %d: %w", i+1, err)
		}
	}
	return p.Trace(prop, purpose), nil
}

// Trace returns the run so far. prop may be nil. If the machine's Narrate
// panics, the trace has the actions' own descriptions and its Summary says so.
func (p *Player[S]) Trace(prop *invariants.Info, purpose Purpose) *Trace {
	t := p.plainTrace()
	t.Purpose = purpose
	if prop != nil {
		t.Property = new(*prop)
	}
	p.narrate(t)
	return t
}

// plainTrace returns the run so far with no property and no story.
func (p *Player[S]) plainTrace() *Trace {
	t := &Trace{
		Format: Format, Model: p.machine.Name, Purpose: Run, Assumptions: p.machine.Assumptions,
		Fields: []model.FieldInfo{}, Init: p.init, Start: []Binding{}, Steps: make([]Step, 0, p.Len()),
	}
	// No effect is set in the first state, so it shows how each looks at rest.
	// That need not be a zero Value: an enum's zero has a name.
	first := p.valuesAt(0)
	for i, f := range p.fields {
		t.Fields = append(t.Fields, f.FieldInfo)
		if !f.Effect {
			t.Start = append(t.Start, Binding{f.Name, first[i]})
		}
	}
	before := first
	for n, a := range p.fired {
		after := p.valuesAt(n + 1)
		step := Step{Action: a.Name, Actor: a.Actor, Telling: model.Telling{Description: a.Description}}
		if len(a.Event.Args) > 0 && a.Event.String() == a.Name {
			for _, arg := range a.Event.Args {
				step.Args = append(step.Args, Binding{arg.Name, arg.Value})
			}
		}
		for i, f := range p.fields {
			if f.Effect && !after[i].Equal(first[i]) {
				step.Effects = append(step.Effects, Binding{f.Name, after[i]})
			} else if !f.Effect && !after[i].Equal(before[i]) {
				step.Changes = append(step.Changes, Binding{f.Name, after[i]})
			}
		}
		t.Steps, before = append(t.Steps, step), after
	}
	return t
}

func (p *Player[S]) narrate(t *Trace) {
	if p.machine.Narrate == nil {
		return
	}
	path := model.Path[S]{Actions: t.Actions(), Steps: p.Steps(), Failed: t.Purpose == ModelError}
	if t.Property != nil && path.Failed {
		path.FailedProperty = t.Property.Name
	}
	if t.Property != nil && (t.Purpose == Counterexample || t.Purpose == Witness) {
		path.Property = t.Property.Name
	}
	for n := range p.states {
		path.States = append(path.States, *p.withEffects(n))
	}
	var story model.Story
	if err := protect("Narrate of machine", t.Model, func() { story = p.machine.Narrate(path) }); err != nil {
		t.Summary = err.Error()
		return
	}
	t.Summary, t.Causes, t.Advice = story.Summary, story.Causes, story.Advice
	for i, telling := range story.Steps[:min(len(story.Steps), len(t.Steps))] {
		telling.Description = cmp.Or(telling.Description, t.Steps[i].Description)
		t.Steps[i].Telling = telling
	}
}
