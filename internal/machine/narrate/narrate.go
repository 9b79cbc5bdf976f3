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
	states  []packed.State // nil if a host keeps them
	// viewAt gives the state after n steps, and the step that led to it. n is at most last.
	viewAt  func(n int) packed.View
	last    int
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
	r := run{program: p, states: path.States, last: len(path.Actions)}
	r.viewAt = func(n int) packed.View { return p.View(path.States[max(0, n-1)], path.States[n]) }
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

// An Account is what one step did of a file's own.
type Account struct {
	// Opening is an event's own words, or the arrival of a late result. It may be empty.
	Opening string
	// Answers is the step, from 1, that made the call whose late result this is.
	Answers int
	Calls   []Made
	Notes   []model.Note
}

// A Made is a call, with the world's answer.
type Made struct {
	Label model.Event
	packed.Answer
}

func (m Made) String() string {
	if m.Late {
		return fmt.Sprintf("the outcome of %s is %s, but its result is delayed", m.Label, m.Outcome)
	}
	return fmt.Sprintf("the outcome of %s is %s", m.Label, m.Outcome)
}

// tell replays the n-th step.
func (r *run) tell(n int, a *packed.Action) model.Telling {
	account := r.account(n, a.Trigger, func(visit func(packed.Visit)) {
		// Only the action that a failed path would take next has a fault, and the caller knows it.
		_ = r.program.Replay(a, r.states[n-1], visit)
	})
	var sentences, forced []string
	if account.Opening != "" {
		sentences = append(sentences, account.Opening)
	}
	for _, made := range account.Calls {
		force := fmt.Sprintf("have %s end in %s", made.Label, made.Outcome)
		if made.Late {
			force += ", and hold its result back"
		}
		sentences, forced = append(sentences, made.String()), append(forced, force)
	}
	for i := range len(sentences) - 1 {
		sentences[i] = strings.TrimRight(sentences[i], ".;") + ";"
	}
	return model.Telling{
		Description: strings.Join(sentences, " "), Perform: Instruction(a.Trigger, account.Answers), Force: strings.Join(forced, "; "), Answers: account.Answers, Notes: account.Notes,
	}
}

// account records the n-th step, through which take goes. t is nil if a host starts it.
func (r *run) account(n int, t *packed.Trigger, take func(visit func(packed.Visit))) (a Account) {
	first := len(r.records)
	switch {
	case t == nil:
	case t.Call != nil:
		a.Answers = r.origin(t)
		a.Opening = arrival(t, a.Answers)
	default:
		a.Opening = t.Event.Means
		if when := t.Event.When; when != nil {
			v := r.viewAt(n - 1).OfTrigger(t)
			note := model.Note{Span: decider(v, when).Text.Span(), Role: model.Decided, Text: t.Label.String() + " could happen, because " + reason(v, when)}
			r.records = append(r.records, record{step: n, procedure: t.Event.Do, ran: true, note: note, condition: grounds(v, when)})
		}
	}
	take(func(v packed.Visit) {
		if v.Refused {
			rec := &r.records[len(r.records)-1]
			rec.ran, rec.note, rec.decided = false, refusal(v), nil
			return
		}
		if r.records = append(r.records, recordOf(n, v)); v.Ran && (v.Step.Op == lang.MakeCall || v.Step.Op == lang.NewTag) {
			a.Calls = append(a.Calls, r.call(n, v)...)
		}
	})
	for _, rec := range r.records[first:min(len(r.records), first+maxNotes)] {
		if a.Notes = append(a.Notes, rec.note); rec.decided != nil {
			a.Notes = append(a.Notes, *rec.decided)
		}
	}
	return a
}

// Instruction tells a tester how to bring about an event or a late result. origin is the step that made the call, or 0.
func Instruction(t *packed.Trigger, origin int) string {
	switch {
	case t.Call != nil && origin > 0:
		return fmt.Sprintf("Deliver the result of %s that was held back in step %d", t.Call.Name, origin)
	case t.Call != nil:
		return "Deliver a held-back result of " + t.Call.Name
	case t.Event.Means != "":
		return "Make " + t.Label.String() + " happen: " + strings.TrimRight(t.Event.Means, ".")
	}
	return "Make " + t.Label.String() + " happen"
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

// call follows a call or a new_tag, and returns the former.
func (r *run) call(n int, v packed.Visit) []Made {
	call := v.Step.Call
	for i := range r.late {
		if c := &r.late[i]; c.call == call {
			c.stale, c.older = c.stale || v.Step.Op == lang.NewTag, c.older || v.Step.Op == lang.MakeCall
		}
	}
	if v.Step.Op == lang.NewTag {
		return nil
	}
	made := MadeBy(v)
	if v.Answer.Late {
		late := lateCall{call: call, outcome: v.Answer.Outcome, step: n}
		for _, arg := range made.Label.Args {
			late.args = append(late.args, arg.Value)
		}
		r.late = append(r.late, late)
	}
	return []Made{made}
}

// MadeBy returns the call that a step is about to make.
func MadeBy(v packed.Visit) Made {
	made := Made{model.Event{Name: v.Step.Call.Name}, v.Answer}
	for _, arg := range v.Step.Args {
		value, _ := v.Value(arg) // with a fault it shows as nil
		made.Label.Args = append(made.Label.Args, model.Positional("", value))
	}
	return made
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
	if step.Place != nil && v.Ran && step.Place.Type.Kind != lang.Array && !step.IsHostStep() {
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
