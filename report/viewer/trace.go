package viewer

import (
	"github.com/latebrake-tools/modelcheck/internal/text/escape"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/traces"
	"github.com/latebrake-tools/modelcheck/traces/text"
)

const (
	maxValue = 32 << 10 // bytes of one value
	// maxSteps keeps the timeline narrower than the widest element that browsers draw.
	maxSteps = 50_000
)

type traceView struct {
	Length      int                `json:"length"` // in steps, with those left out
	Loop        *int               `json:"loop"`
	Ending      string             `json:"ending"`
	Fields      []model.FieldInfo  `json:"fields"`
	Start       []binding          `json:"start"`
	Steps       []stepView         `json:"steps"`
	Causes      []model.Note       `json:"causes"`
	Advice      *model.Advice      `json:"advice,omitempty"`
	Mismatch    *traces.Mismatch   `json:"mismatch,omitempty"`
	Assumptions []model.Assumption `json:"assumptions"`
	Sources     []int              `json:"sources"` // indexes into the page's
}

type stepView struct {
	Number int    `json:"n"`
	Action string `json:"action"`
	Actor  string `json:"actor,omitempty"`
	model.Telling
	// Bare marks a step whose notes and values are left out.
	Bare bool `json:"bare,omitempty"`
	// Before is the whole state, in the first step that has values again.
	Before []binding `json:"before,omitempty"`
	Values []binding `json:"values,omitempty"` // changes and effects
}

type binding struct {
	Field int    `json:"f"` // an index into the trace's fields
	Text  string `json:"v"`
}

// A packer turns one trace into its view.
type packer struct {
	trace      *traces.Trace
	fields     map[string]int
	valueLimit int
	valuesCut  bool
}

// packTrace returns as much of t as fits in about room bytes, from both ends
// towards the middle, and sentences that say what did not.
func packTrace(t *traces.Trace, sources []int, room int) (*traceView, []string) {
	p := packer{trace: t, fields: map[string]int{}, valueLimit: min(max(room/8/(len(t.Fields)+1), 32), maxValue)}
	view := &traceView{
		Length: len(t.Steps), Loop: t.Loop, Ending: text.Ending(t), Fields: []model.FieldInfo{}, Steps: []stepView{},
		Causes: t.Causes, Advice: t.Advice, Mismatch: t.Mismatch, Assumptions: t.Assumptions, Sources: sources,
	}
	for i, field := range t.Fields {
		p.fields[field.Name], field.Choices = i, nil
		view.Fields = append(view.Fields, field)
	}
	view.Start = p.bindings(t.Start)
	room -= size(view)
	if room < 0 {
		return nil, []string{"The trace did not fit."}
	}
	room -= min(room/8, len(t.Fields)*p.valueLimit) // for the state after a gap

	listed := style.KeepEnds(len(t.Steps), maxSteps, room/2, func(i int) int { return size(p.outline(i)) })
	detailed := style.KeepEnds(len(t.Steps), len(t.Steps)-listed.Gap(), room-listed.Cost, func(i int) int {
		return size(p.detail(i)) - size(p.outline(i))
	})
	for i := range t.Steps {
		switch {
		case detailed.Has(i):
			view.Steps = append(view.Steps, p.detail(i))
			if detailed.Gap() > 0 && i == detailed.Tail {
				view.Steps[len(view.Steps)-1].Before = p.stateBefore(i)
			}
		case listed.Has(i):
			view.Steps = append(view.Steps, p.outline(i))
		}
	}

	var leftOut []string
	if detailed.Gap() > 0 {
		leftOut = append(leftOut, "The values of "+stepsBetween(detailed)+" are left out.")
	}
	if listed.Gap() > 0 {
		leftOut = append(leftOut, "The timeline skips "+stepsBetween(listed)+".")
	}
	if p.valuesCut {
		leftOut = append(leftOut, "Values are cut after "+style.Count(p.valueLimit, "byte")+".")
	}
	return view, leftOut
}

// stepsBetween names the steps that are left out.
func stepsBetween(e style.Ends) string {
	return "steps " + style.Number(e.Head+1) + " to " + style.Number(e.Tail)
}

func (p *packer) outline(i int) stepView {
	step := p.trace.Steps[i]
	return stepView{Number: i + 1, Action: cut(step.Action), Actor: cut(step.Actor), Bare: true, Telling: model.Telling{
		Description: cut(step.Description), Perform: cut(step.Perform), Force: cut(step.Force), Answers: step.Answers,
	}}
}

func (p *packer) detail(i int) stepView {
	view, step := p.outline(i), p.trace.Steps[i]
	view.Bare, view.Notes = false, step.Notes
	view.Values = append(p.bindings(step.Changes), p.bindings(step.Effects)...)
	return view
}

func (p *packer) stateBefore(step int) []binding {
	state := make([]traces.Binding, 0, len(p.trace.Fields))
	for n, values := range p.trace.States() {
		if n == step {
			for i, field := range p.trace.Fields {
				if !field.Effect {
					state = append(state, traces.Binding{Field: field.Name, Value: values[i]})
				}
			}
			break
		}
	}
	return p.bindings(state)
}

func (p *packer) bindings(list []traces.Binding) []binding {
	views := make([]binding, len(list))
	for i, b := range list {
		shown := b.Value.String()
		p.valuesCut = p.valuesCut || len(shown) > p.valueLimit
		views[i] = binding{p.fields[b.Field], escape.Cut(shown, p.valueLimit)}
	}
	return views
}
