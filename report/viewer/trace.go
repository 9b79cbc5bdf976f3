package viewer

import (
	"cmp"

	"github.com/latebrake-tools/modelcheck/internal/sequence"
	"github.com/latebrake-tools/modelcheck/internal/text/escape"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/internal/values/change"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/traces"
	"github.com/latebrake-tools/modelcheck/traces/text"
)

const (
	maxValue = 32 << 10 // bytes of one value
	maxParts = 200      // of one field's change
	// maxSteps keeps the timeline narrower than the widest element that browsers draw.
	maxSteps = 50_000
)

type traceView struct {
	Length      int                `json:"length"` // in steps, with those left out
	Loop        *int               `json:"loop"`
	Ending      string             `json:"ending"`
	Lanes       []string           `json:"lanes,omitempty"` // of a trace with messages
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
	Arrows []sequence.Arrow `json:"arrows,omitempty"`
	// Bare marks a step whose notes and values are left out.
	Bare bool `json:"bare,omitempty"`
	// Before is the whole state, in the first step that has values again.
	Before []binding `json:"before,omitempty"`
	Values []binding `json:"values,omitempty"` // changes and effects
}

type binding struct {
	Field int    `json:"f"` // an index into the trace's fields
	Text  string `json:"v"`
	// Parts are what changed, unless the value was replaced as a whole. More counts those beyond maxParts.
	Parts []part `json:"parts,omitempty"`
	More  int    `json:"more,omitempty"`
}

// A part is a [change.Part] in the words of the text report.
type part struct {
	Lead   string `json:"lead"`
	Result string `json:"result"`
	Gone   bool   `json:"gone,omitempty"` // Result is an element that was removed
}

// A packer turns one trace into its view.
type packer struct {
	trace      *traces.Trace
	fields     map[string]int
	arrows     [][]sequence.Arrow // by step; nil if the trace has no messages
	replaced   [][]*model.Value   // the old value of each change of each step
	valueLimit int
	valuesCut  bool
}

// packTrace returns as much of t as fits in about room bytes, from both ends
// towards the middle, and sentences that say what did not.
func packTrace(t *traces.Trace, sources []int, room int) (*traceView, []string) {
	p := packer{trace: t, fields: map[string]int{}, valueLimit: min(max(room/8/(len(t.Fields)+1), 32), maxValue)}
	p.arrows, p.replaced = sequence.Arrows(t), replacedValues(t)
	view := &traceView{
		Length: len(t.Steps), Loop: t.Loop, Ending: text.Ending(t), Fields: []model.FieldInfo{}, Steps: []stepView{},
		Causes: t.Causes, Advice: t.Advice, Mismatch: t.Mismatch, Assumptions: t.Assumptions, Sources: sources,
	}
	for i, field := range t.Fields {
		p.fields[field.Name], field.Choices = i, nil
		view.Fields = append(view.Fields, field)
	}
	if p.arrows != nil {
		for _, lane := range sequence.Lanes(t) {
			view.Lanes = append(view.Lanes, cut(lane))
		}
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
	view := stepView{Number: i + 1, Action: cut(step.Action), Actor: cut(sequence.Actor(step)), Bare: true, Telling: model.Telling{
		Description: cut(step.Description), Perform: cut(step.Perform), Force: cut(step.Force), Answers: step.Answers,
	}}
	if p.arrows != nil {
		for _, a := range p.arrows[i] {
			a.From, a.To, a.Text = cut(a.From), cut(a.To), cut(a.Text)
			view.Arrows = append(view.Arrows, a)
		}
	}
	return view
}

func (p *packer) detail(i int) stepView {
	view, step := p.outline(i), p.trace.Steps[i]
	view.Bare, view.Notes = false, step.Notes
	view.Values = append(p.bindings(step.Changes), p.bindings(step.Effects)...)
	for c, b := range step.Changes {
		view.Values[c].Parts, view.Values[c].More = p.parts(b, *p.replaced[i][c])
	}
	return view
}

func replacedValues(t *traces.Trace) [][]*model.Value {
	replaced, values := make([][]*model.Value, len(t.Steps)), map[string]*model.Value{}
	for i, b := range t.Start {
		values[b.Field] = &t.Start[i].Value
	}
	for i, step := range t.Steps {
		for c, b := range step.Changes {
			replaced[i] = append(replaced[i], cmp.Or(values[b.Field], &model.Value{}))
			values[b.Field] = &step.Changes[c].Value
		}
	}
	return replaced
}

func (p *packer) parts(now traces.Binding, old model.Value) (views []part, more int) {
	parts := change.Parts(now.Field, old, now.Value)
	if len(parts) == 1 && parts[0].Kind == change.Replaced && parts[0].Path == now.Field {
		return nil, 0
	}
	for _, changed := range parts[:min(len(parts), maxParts)] {
		lead, result := changed.Words()
		views = append(views, part{p.cutValue(lead), p.cutValue(result), changed.Kind == change.RemovedElement})
	}
	return views, len(parts) - len(views)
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
		views[i] = binding{Field: p.fields[b.Field], Text: p.cutValue(b.Value.String())}
	}
	return views
}

func (p *packer) cutValue(text string) string {
	p.valuesCut = p.valuesCut || len(text) > p.valueLimit
	return escape.Cut(text, p.valueLimit)
}
