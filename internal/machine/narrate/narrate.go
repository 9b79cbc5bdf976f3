// Package narrate puts a run of a machine file into words: what each step did, what is
// wrong at the end, and which lines let that happen.
package narrate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/model"
)

// maxNotes is the most that one step of a trace has.
const maxNotes = 60

// A run is a path that has been replayed.
type run struct {
	program *packed.Program
	states  []packed.State
	records []record
	late    []lateCall
}

// A record is one round of one step of the file, or the when of an event.
type record struct {
	step      int // of the trace, from 1
	procedure *lang.Procedure
	statement *lang.Statement // nil for a when
	ran       bool
	note      model.Note
	decided   *model.Note // on the gate that settled its condition, or gave it a value
	place     string      // that it writes, or would have
	condition []read
	operands  []read
}

// A lateCall is one whose result has joined the pending ones.
type lateCall struct {
	call         *lang.Call
	args         []model.Value
	outcome      string
	step         int
	stale, older bool
}

// Story tells a path.
func Story(p *packed.Program, path model.Path[packed.State]) (story model.Story) {
	byName := map[string]*packed.Action{}
	for _, a := range p.Actions {
		byName[a.Name] = a
	}
	r := run{program: p, states: path.States}
	for i, name := range path.Actions {
		story.Steps = append(story.Steps, r.tell(i+1, byName[name]))
	}
	i := slices.IndexFunc(p.Properties, func(q *packed.Property) bool { return q.Name == cmp.Or(path.Property, path.FailedProperty) })
	switch {
	case path.Failed && i >= 0:
		story.Causes = r.faultyPromise(p.Properties[i])
	case path.Failed:
		story.Summary, story.Causes = r.faultyAction()
	case i >= 0:
		story.Summary, story.Causes = r.verdict(p.Properties[i])
	}
	return story
}

// tell replays the n-th step.
func (r *run) tell(n int, a *packed.Action) (t model.Telling) {
	var sentences []string
	first, before := len(r.records), r.states[n-1]
	if a.Call != nil {
		t.Answers = r.origin(a.Trigger)
		sentences = append(sentences, arrival(a.Trigger, t.Answers))
	} else if a.Event.Means != "" {
		sentences = append(sentences, a.Event.Means)
	}
	if e := a.Event; e != nil && e.When != nil {
		v := r.program.View(nil, before).OfTrigger(a.Trigger)
		note := model.Note{Span: decider(v, e.When).Text.Span(), Role: model.Decided, Text: a.Label.String() + " could happen, because " + reason(v, e.When)}
		r.records = append(r.records, record{step: n, procedure: e.Do, ran: true, note: note, condition: grounds(v, e.When)})
	}
	var forced []string
	// Only the action that a failed path would take next has a fault, and the caller knows it.
	_ = r.program.Replay(a, before, func(v packed.Visit) {
		r.records = append(r.records, recordOf(n, v))
		if v.Ran && v.Step.Call != nil {
			if happened, force := r.call(n, v); happened != "" {
				sentences, forced = append(sentences, happened), append(forced, force)
			}
		}
	})
	if t.Perform = "Make " + a.Label.String() + " happen"; a.Call != nil {
		t.Perform = fmt.Sprintf("Deliver the result of %s that was held back in step %d", a.Call.Name, t.Answers)
	} else if a.Event.Means != "" {
		t.Perform += ": " + a.Event.Means
	}
	t.Force = strings.Join(forced, "; ")
	for _, rec := range r.records[first:min(len(r.records), first+maxNotes)] {
		if t.Notes = append(t.Notes, rec.note); rec.decided != nil {
			t.Notes = append(t.Notes, *rec.decided)
		}
	}
	for i := range len(sentences) - 1 {
		sentences[i] = strings.TrimRight(sentences[i], ".;") + ";"
	}
	t.Description = strings.Join(sentences, " ")
	return t
}

func arrival(t *packed.Trigger, origin int) string {
	words := fmt.Sprintf("the result of %s from step %d arrives", t.Call.Name, origin)
	if t.Again {
		words += " again"
	}
	if t.Stale {
		words += ", under an old tag"
	}
	return words
}

// origin returns the last step that made a call of which t can be the result.
func (r *run) origin(t *packed.Trigger) int {
	for _, c := range slices.Backward(r.late) {
		if c.call == t.Call && c.outcome == t.Outcome && c.stale == t.Stale && (c.older == t.Older || !c.call.TracksLatest) &&
			slices.EqualFunc(c.args, t.Args, model.Value.Equal) {
			return c.step
		}
	}
	return 0
}

// call follows a call or a new_tag, and says what happened to a call, and how to bring that about.
func (r *run) call(n int, v packed.Visit) (happened, force string) {
	call := v.Step.Call
	for i := range r.late {
		if c := &r.late[i]; c.call == call {
			c.stale, c.older = c.stale || v.Step.Op == lang.NewTag, c.older || v.Step.Op == lang.MakeCall
		}
	}
	if v.Step.Op == lang.NewTag {
		return "", ""
	}
	made, label := lateCall{call: call, outcome: v.Answer.Outcome, step: n}, model.Event{Name: call.Name}
	for _, arg := range v.Step.Args {
		value, _ := v.Value(arg) // with a fault it shows as nil
		made.args, label.Args = append(made.args, value), append(label.Args, model.Positional("", value))
	}
	happened, force = fmt.Sprintf("the outcome of %s is %s", label, made.outcome), fmt.Sprintf("have %s end in %s", label, made.outcome)
	if v.Answer.Late {
		r.late = append(r.late, made)
		return happened + ", but its result is delayed", force + ", and hold its result back"
	}
	return happened, force
}

var assignments = map[string]string{"=": "this set %s to %s", "+=": "this raised %s by %s", "-=": "this lowered %s by %s"}

func recordOf(n int, v packed.Visit) record {
	step := v.Step
	rec := record{step: n, procedure: v.Procedure, statement: step, ran: v.Ran, condition: grounds(v.View, step.When)}
	what := step.Action
	for _, local := range step.Each {
		what += fmt.Sprintf(" for %s = %s", local.Name, v.Local(local))
	}
	rec.note = model.Note{Span: step.Text.Span(), Role: model.Ran, Text: what + " ran"}
	if step.Place != nil {
		rec.place = placeName(v.View, step.Place)
	}
	if step.Place != nil && v.Ran && step.Place.Type.Kind != lang.Array {
		value, _ := v.Value(step.Value) // with a fault it shows as nil
		rec.note.Text = fmt.Sprintf(assignments[step.Operator], rec.place, value)
	}
	switch {
	case step.Op == lang.Require && v.Ran:
		rec.note.Text = v.Procedure.Name + " went on, because " + reason(v.View, step.When)
	case step.Op == lang.Require:
		rec.note.Role, rec.note.Text = model.Decided, v.Procedure.Name+" ended here, because "+reason(v.View, step.When)
	case !v.Ran:
		rec.note.Role, rec.note.Text = model.Skipped, what+" was skipped, because "+reason(v.View, step.When)
	case step.When != nil:
		rec.note.Text += ", because " + reason(v.View, step.When)
	}
	if step.When != nil {
		e := decider(v.View, step.When)
		if _, inStep := step.Text.Offset(e.Text); !inStep {
			rec.decided = &model.Note{Span: e.Text.Span(), Role: model.Decided, Text: fmt.Sprintf("this decided that %s is %t", step.When.Written(), v.Ran)}
		}
	}
	if v.Ran {
		for _, operand := range step.Operands() {
			if operand != step.When {
				rec.operands = append(rec.operands, grounds(v.View, operand)...)
				rec.decided = cmp.Or(rec.decided, gateNote(v.View, operand))
			}
		}
	}
	return rec
}

// gateNote points at the first gate that an operand names, if any.
func gateNote(v packed.View, operand *lang.Expr) (note *model.Note) {
	lang.Inspect(operand, func(e *lang.Expr) {
		if e.Gate == nil || note != nil || e.OnStep() {
			return
		}
		if value, err := v.Value(e); err == nil {
			note = &model.Note{Span: e.Gate.Expr.Text.Span(), Role: model.Decided, Text: fmt.Sprintf("this gave %s the value %s", e.Name, value)}
		}
	})
	return note
}
