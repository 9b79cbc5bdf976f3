package text

import (
	"slices"
	"strconv"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/sequence"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/internal/values/change"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/traces"
)

// A run follows a trace's state from step to step while it is written.
type run struct {
	page   style.Page
	trace  *traces.Trace
	fields []model.FieldInfo // those to show
	whole  bool              // show them even where they did not change
	values map[string]model.Value
	arrows [][]sequence.Arrow // nil if the trace has no messages
	labels int                // the width of the widest label of a row
	// names is the columns kept for action names: enough for the widest that leaves
	// most of the line to its description.
	names int
}

// A row is the fields of one group.
type row struct {
	group string
	label style.Text
	items []style.Text
}

const effectsLabel = "effects"

func newRun(page style.Page, t *traces.Trace, o Options) *run {
	r := &run{page: page, trace: t, whole: o.Full || len(o.Fields) > 0, values: map[string]model.Value{}, arrows: sequence.Arrows(t), names: 2}
	for _, f := range t.Fields {
		if slices.Contains(o.Fields, f.Name) || len(o.Fields) == 0 && (o.Full || !f.Quiet) {
			r.fields = append(r.fields, f)
			if !f.Effect && f.Group != "" {
				r.labels = max(r.labels, style.Plain.Of(f.Group).Width(), len(effectsLabel))
			}
		}
	}
	widest := r.body().Room() / 3
	for _, step := range t.Steps {
		if size := style.Plain.Of(step.Action).Width() + 2; size <= widest {
			r.names = max(r.names, size)
		}
	}
	r.apply(t.Start)
	return r
}

func (r *run) apply(changes []traces.Binding) {
	for _, change := range changes {
		r.values[change.Field] = change.Value
	}
}

// writeSteps writes the steps that follow the first skip, and where a loop begins if loop is not nil.
func (r *run) writeSteps(skip int, loop *int) {
	for i, step := range r.trace.Steps {
		if loop != nil && *loop == i {
			r.page.Line(style.Warn.Of("↻ The loop begins."))
		}
		if i >= skip {
			r.writeStep(i)
		}
		r.apply(step.Changes)
	}
}

// writeStart shows the initial state where it says something that the steps do
// not, or costs only a line for each group.
func (r *run) writeStart() {
	rows := r.rows(nil, true)
	short := !slices.ContainsFunc(rows, func(row row) bool { return style.Join(row.items...).Width()+2*len(row.items) > r.body().Room() })
	if len(rows) > 0 && (r.whole || short || r.trace.Init != 0 || len(r.trace.Steps) == 0) {
		r.page.Line(style.Dim.Of(r.number(0).String() + "At the start"))
		writeRows(r.body().Indent(2), rows)
	}
}

// body returns the page to the right of the steps' numbers.
func (r *run) body() style.Page { return r.page.Indent(r.number(0).Width()) }

func (r *run) number(n int) style.Text {
	return style.Bold.Sprintf("%*d. ", len(strconv.Itoa(len(r.trace.Steps))), n)
}

// writeStep writes step i, which has not been applied yet.
func (r *run) writeStep(i int) {
	step, number, body := r.trace.Steps[i], r.number(i+1), r.body()
	name, words := style.Accent.Of(step.Action), style.Plain.Of(step.Description)
	if step.Answers > 0 && !strings.Contains(step.Description, "step "+strconv.Itoa(step.Answers)) {
		words = style.Join(words, style.Dim.Sprintf(" (answers step %d)", step.Answers))
	}
	if origins := r.origins(i); origins != "" && step.Description == "" {
		name = style.Join(name, style.Dim.Of(origins))
	} else if origins != "" {
		words = style.Join(words, style.Dim.Of(origins))
	}
	if name.Width()+2 <= r.names {
		r.page.Hang(style.Join(number, name.Pad(r.names)), words)
	} else {
		r.page.Line(number, name)
		if len(words) > 0 {
			body.Indent(r.names).Paragraph(words)
		}
	}
	writeRows(body.Indent(2), r.rows(step.Changes, r.whole))
	for _, m := range step.Messages {
		if m.Fate == model.Sent {
			body.Indent(2).Paragraph(style.Join(style.Plain.Sprintf("%s sends to %s: ", m.From, m.To), style.Bold.Of(m.Text)))
		}
	}
	if effects := r.effects(step); len(effects) > 0 {
		body.Indent(2).List(r.label(effectsLabel), effects)
	}
}

// origins says where the messages that step i took come from, which no field shows.
func (r *run) origins(i int) (text string) {
	if r.arrows == nil {
		return ""
	}
	said := map[string]bool{}
	for _, a := range r.arrows[i] {
		if origin := a.Origin(); a.Fate != model.Sent && !said[origin] {
			said[origin] = true
			text += " (" + origin + ")"
		}
	}
	return text
}

// rows returns the changes by group, with the unchanged fields if whole is set.
func (r *run) rows(changes []traces.Binding, whole bool) (rows []row) {
	for _, f := range r.fields {
		var items []style.Text
		if i := indexOf(changes, f.Name); i >= 0 {
			items = describeChange(f.Name, r.values[f.Name], changes[i].Value)
		} else if whole && !f.Effect {
			items = []style.Text{style.Plain.Sprintf("%s = %s", f.Name, r.values[f.Name])}
		}
		if len(items) == 0 {
			continue
		}
		if i := slices.IndexFunc(rows, func(other row) bool { return other.group == f.Group }); i >= 0 {
			rows[i].items = append(rows[i].items, items...)
		} else {
			rows = append(rows, row{f.Group, r.label(f.Group), items})
		}
	}
	return rows
}

func (r *run) effects(step traces.Step) (items []style.Text) {
	for _, f := range r.fields {
		switch i := indexOf(step.Effects, f.Name); {
		case i < 0:
		case step.Effects[i].Value.Kind == model.BoolValue:
			items = append(items, style.Warn.Of(f.Name))
		default:
			items = append(items, style.Warn.Sprintf("%s = %s", f.Name, step.Effects[i].Value))
		}
	}
	return items
}

func indexOf(bindings []traces.Binding, field string) int {
	return slices.IndexFunc(bindings, func(b traces.Binding) bool { return b.Field == field })
}

func (r *run) label(group string) style.Text {
	if group == "" && r.labels == 0 {
		return nil
	}
	return style.Join(style.Dim.Of(group).Pad(r.labels), style.Space(2))
}

func writeRows(page style.Page, rows []row) {
	for _, row := range rows {
		page.List(row.label, row.items)
	}
}

// describeChange names the smallest parts of a value that changed.
func describeChange(name string, old, now model.Value) []style.Text {
	var items []style.Text
	for _, part := range change.Parts(name, old, now) {
		lead, result := part.Words()
		items = append(items, style.Join(style.Plain.Of(lead), style.Bold.Of(result)))
	}
	return items
}
