package text

import (
	"slices"
	"strconv"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/traces"
)

// A run follows a trace's state from step to step while it is written.
type run struct {
	trace  *traces.Trace
	fields []model.FieldInfo // those to show
	whole  bool              // show them even where they did not change
	values map[string]model.Value
	labels int // the width of the widest label of a row
	names  int // see nameColumn; 0 until it is known
}

// A row is the fields of one group, or a step's effects.
type row struct {
	label style.Text
	items []style.Text
}

const effectsLabel = "effects"

func newRun(t *traces.Trace, o Options) *run {
	r := &run{trace: t, whole: o.Full || len(o.Fields) > 0, values: map[string]model.Value{}}
	for _, f := range t.Fields {
		if slices.Contains(o.Fields, f.Name) || len(o.Fields) == 0 && (o.Full || !f.Quiet) {
			r.fields = append(r.fields, f)
			if !f.Effect && f.Group != "" {
				r.labels = max(r.labels, style.Plain.Of(f.Group).Width(), len(effectsLabel))
			}
		}
	}
	r.apply(traces.Step{Changes: t.Start})
	return r
}

func (r *run) apply(step traces.Step) {
	for _, change := range step.Changes {
		r.values[change.Field] = change.Value
	}
}

func (r *run) write(page style.Page) {
	t := r.trace
	r.writeStart(page)
	for i, step := range t.Steps {
		if t.Loop != nil && *t.Loop == i {
			page.Line(style.Warn.Of("↻ The loop begins."))
		}
		r.writeStep(page, i)
		r.apply(step)
	}
	if sentence := Ending(t); t.Loop != nil {
		page.Hang(style.Warn.Of("↻ "), style.Warn.Of(sentence))
	} else if sentence != "" {
		page.Paragraph(style.Warn.Of(sentence))
	}
}

// writeStart shows the initial state where it says something that the steps do
// not, or costs only a line.
func (r *run) writeStart(page style.Page) {
	rows := r.stateRows()
	if len(rows) == 0 {
		return
	}
	under := page.Indent(r.number(0).Width())
	short := len(rows) == 1 && style.Join(rows[0].items...).Width()+2*len(rows[0].items) <= under.Room()
	if r.whole || short || r.trace.Init != 0 || len(r.trace.Steps) == 0 {
		page.Line(style.Dim.Of(r.number(0).String() + "At the start"))
		writeRows(under.Indent(2), rows)
	}
}

func (r *run) number(n int) style.Text {
	return style.Bold.Sprintf("%*d. ", len(strconv.Itoa(len(r.trace.Steps))), n)
}

// writeStep writes step i, which has not been applied yet.
func (r *run) writeStep(page style.Page, i int) {
	step, number := r.trace.Steps[i], r.number(i+1)
	words := style.Plain.Of(step.Description)
	if step.Answers > 0 && !strings.Contains(step.Description, "step "+strconv.Itoa(step.Answers)) {
		words = style.Join(words, style.Dim.Sprintf(" (answers step %d)", step.Answers))
	}
	name, under := style.Accent.Of(step.Action), page.Indent(number.Width())
	if column := r.nameColumn(under); name.Width()+2 <= column {
		page.Hang(style.Join(number, name.Pad(column)), words)
	} else {
		page.Line(number, name)
		if len(words) > 0 {
			under.Indent(column).Paragraph(words)
		}
	}
	writeRows(under.Indent(2), append(r.changeRows(step), r.effectRows(step)...))
}

// nameColumn returns the columns kept for action names: enough for the widest
// that leaves most of the line to its description.
func (r *run) nameColumn(page style.Page) int {
	if r.names == 0 {
		r.names = 2
		for _, step := range r.trace.Steps {
			if size := style.Plain.Of(step.Action).Width() + 2; size <= page.Room()/3 {
				r.names = max(r.names, size)
			}
		}
	}
	return r.names
}

func (r *run) stateRows() []row { return r.rows(nil, true) }

func (r *run) changeRows(step traces.Step) []row { return r.rows(step.Changes, r.whole) }

// rows returns the changes by group, with the unchanged fields if whole is set.
func (r *run) rows(changes []traces.Binding, whole bool) []row {
	var rows []row
	place := map[string]int{}
	for _, f := range r.fields {
		var items []style.Text
		if value, changed := lookup(changes, f.Name); changed {
			items = describeChange(f.Name, r.values[f.Name], value)
		} else if whole && !f.Effect {
			items = []style.Text{describeValue(f.Name, r.values[f.Name])}
		}
		if len(items) == 0 {
			continue
		}
		at, ok := place[f.Group]
		if !ok {
			at, place[f.Group] = len(rows), len(rows)
			rows = append(rows, row{label: r.label(f.Group)})
		}
		rows[at].items = append(rows[at].items, items...)
	}
	return rows
}

func (r *run) effectRows(step traces.Step) []row {
	var items []style.Text
	for _, f := range r.fields {
		switch value, ok := lookup(step.Effects, f.Name); {
		case !ok:
		case value.Kind == model.BoolValue:
			items = append(items, style.Warn.Of(f.Name))
		default:
			items = append(items, style.Warn.Sprintf("%s = %s", f.Name, value))
		}
	}
	if len(items) == 0 {
		return nil
	}
	return []row{{r.label(effectsLabel), items}}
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

func lookup(bindings []traces.Binding, field string) (model.Value, bool) {
	for _, b := range bindings {
		if b.Field == field {
			return b.Value, true
		}
	}
	return model.Value{}, false
}
