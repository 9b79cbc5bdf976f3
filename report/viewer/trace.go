package viewer

import (
	"fmt"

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
		Causes: t.Causes, Assumptions: t.Assumptions, Sources: sources,
	}
	for i, field := range t.Fields {
		p.fields[field.Name], field.Choices = i, nil
		view.Fields = append(view.Fields, field)
	}
	view.Start = p.bindings(t.Start)
	if room -= size(view); room < 0 {
		return nil, []string{"The trace did not fit."}
	}
	room -= min(room/8, len(t.Fields)*p.valueLimit) // for the state after a gap

	outlineRoom := room / 2
	listed := fill(len(t.Steps), maxSteps, outlineRoom, func(i int) int { return size(p.outline(i)) })
	detailed := fill(len(t.Steps), len(t.Steps)-listed.gap(), room-listed.used, func(i int) int {
		return size(p.detail(i)) - size(p.outline(i))
	})
	for i := range t.Steps {
		switch {
		case detailed.has(i):
			view.Steps = append(view.Steps, p.detail(i))
			if detailed.gap() > 0 && i == detailed.tail {
				view.Steps[len(view.Steps)-1].Before = p.stateBefore(i)
			}
		case listed.has(i):
			view.Steps = append(view.Steps, p.outline(i))
		}
	}

	var leftOut []string
	if detailed.gap() > 0 {
		leftOut = append(leftOut, "The values of "+detailed.String()+" are left out.")
	}
	if listed.gap() > 0 {
		leftOut = append(leftOut, "The timeline skips "+listed.String()+".")
	}
	if p.valuesCut {
		leftOut = append(leftOut, "Values are cut after "+style.Count(p.valueLimit, "byte")+".")
	}
	return view, leftOut
}

// ends are the steps before head and those from tail on.
type ends struct{ head, tail, used int }

func (e ends) has(i int) bool { return i < e.head || i >= e.tail }
func (e ends) gap() int       { return e.tail - e.head }

// String names the steps between the ends.
func (e ends) String() string {
	return fmt.Sprintf("steps %s to %s", style.Number(e.head+1), style.Number(e.tail))
}

// fill takes up to limit of n steps, from the end and the start in turn, while
// their costs fit in room.
func fill(n, limit, room int, cost func(i int) int) ends {
	e := ends{tail: n}
	for taken := range min(n, limit) {
		next := e
		i := e.head
		if taken%2 == 0 {
			next.tail--
			i = next.tail
		} else {
			next.head++
		}
		if next.used += cost(i); next.used > room {
			break
		}
		e = next
	}
	return e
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
