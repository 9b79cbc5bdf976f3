package runlog

// This file puts a verdict into words.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/internal/tools/audit"
	"github.com/latebrake-tools/modelcheck/model"
)

// The most that a finding shows: expected values of one field, and lines of the file.
const (
	mostExpected = 4
	mostReasons  = 8
)

// Distance ranks the steps that a call is not. One in which the world chose otherwise than
// the log says is further off than any in which only the program did.
func (m Mismatch) Distance(d *Details) (distance int) {
	const otherWorld = 1 << 10
	for _, i := range m {
		if distance++; i == insideClaim || d.claims[i].section < inCalls && d.claims[i].term != countTerm {
			distance += otherWorld
		}
	}
	return distance
}

// Explain adds to a finding what the steps would have shown, which all have the same mismatch, and why.
func (m Mismatch) Explain(f *audit.Finding, d *Details, steps []*Step) {
	callsDiffer := slices.ContainsFunc(m, func(i int) bool { return i >= 0 && (d.claims[i].term == namesTerm || d.claims[i].term == countTerm) })
	var shown []*claim
	for _, i := range m {
		if i == insideClaim {
			f.Notef("The results that are logged inside it are not those of the calls that it makes, answered at once.")
			continue
		}
		c := &d.claims[i]
		if callsDiffer && (c.call != wholeStep || c.term == countTerm && d.find(namesTerm, wholeStep) != nil && len(m) > 1) {
			continue // which only follows
		}
		difference := audit.Difference{Field: c.field(), Logged: plain(c.value)}
		for _, s := range steps {
			if value := plain(c.get(s, int(c.call))); !slices.Contains(difference.Expected, value) && len(difference.Expected) < mostExpected {
				difference.Expected = append(difference.Expected, value)
			}
		}
		f.Differences, shown = append(f.Differences, difference), append(shown, c)
		if c.implied {
			f.Notef(`The return has "effects" without %s, which says that it had its start value.`, c.name)
		}
	}
	for _, c := range shown {
		if c.gate != nil {
			ExplainGate(f, c.gate)
		}
	}
	steps[0].explain(f, shown)
}

// ExplainGate points a finding at a gate.
func ExplainGate(f *audit.Finding, gate *lang.Gate) {
	addReason(f, gate.Expr.Text.Span(), fmt.Sprintf("%s is %s", gate.Name, gate.Expr.Written()))
}

// explain points at each step that ended a list, and at those that bear on the claims.
func (s *Step) explain(f *audit.Finding, claims []*claim) {
	for _, v := range s.visits {
		step := v.step
		bears := slices.ContainsFunc(claims, func(c *claim) bool {
			if c.variable != nil {
				return step.Place != nil && step.Place.Root() == c.variable
			}
			return (c.section == inCalls || c.term == countTerm) && step.Call != nil && step.Op != lang.NewTag
		})
		switch at := step.Text.Span(); {
		case v.refused:
			addReason(f, at, fmt.Sprintf("the steps ended here, because %s was refused", step.Action))
		case step.Op == lang.Require && !v.ran:
			addReason(f, at, fmt.Sprintf("the steps ended here, because %s is false", step.When.Written()))
		case bears && v.ran:
			addReason(f, at, step.Action+" ran")
		case bears:
			addReason(f, at, fmt.Sprintf("%s was skipped, because %s is false", step.Action, step.When.Written()))
		}
	}
}

func addReason(f *audit.Finding, at model.Span, text string) {
	if r := (audit.Reason{Place: style.Place(at).String(), Text: text}); !slices.Contains(f.Because, r) && len(f.Because) < mostReasons {
		f.Because = append(f.Because, r)
	}
}

// misses are the steps that are nearest to a call.
type misses struct {
	wrong Mismatch
	steps []*Step
}

func (m *misses) add(s *Step, d *Details) {
	if wrong := s.Against(d); m.steps == nil || wrong.Distance(d) < m.wrong.Distance(d) {
		*m = misses{wrong, []*Step{s}}
	} else if slices.Equal(wrong, m.wrong) {
		m.steps = append(m.steps, s)
	}
}

// ExplainStart gives the verdict on a session that has no [Session.Starts].
func (s *Session) ExplainStart(f *audit.Finding, begin *Details) {
	var nearest misses
	for _, state := range s.program.Initial() {
		nearest.add(s.start(state), begin)
	}
	f.Verdict, f.Reason = audit.Illegal, "no run begins in this state"
	nearest.wrong.Explain(f, begin, nearest.steps)
}

// Impossible says why the world never makes a call of the file's own, or returns "". allowed
// reports whether a trigger can happen in some state that the call was tried in.
func (s *Session) Impossible(d *Details, allowed func(*packed.Trigger) bool) string {
	h := d.happening
	switch {
	case h.call != nil && !h.call.Late:
		return fmt.Sprintf("it comes outside its call, and %s does not have late = true", h.call.Key())
	case h.call != nil:
		return ""
	case len(s.Triggers(d)) == 0:
		var types []string
		for _, arg := range h.event.Args {
			types = append(types, fmt.Sprintf("%s is one of %d values", arg.Name, arg.Type.Size()))
			if t := arg.Type.Plain(); t.Kind == lang.Range || t.Kind == lang.Interchangeable {
				types[len(types)-1] = fmt.Sprintf("%s is %d..%d", arg.Name, t.Lo, t.Hi)
			}
		}
		return "an argument is out of its range: " + strings.Join(types, ", ")
	case !slices.ContainsFunc(s.Triggers(d), allowed):
		return fmt.Sprintf("its condition does not hold: %s", h.event.When.Written())
	}
	return ""
}

// NoteNothingPending is for a result that no pending one can be.
func NoteNothingPending(f *audit.Finding, d *Details) {
	if !d.IsResult() {
		return
	}
	like := ""
	if d.attempt != "" {
		like = " with this attempt"
	}
	f.Notef("No earlier call of %s%s was answered late.", d.happening.call.Name, like)
}

// UnloggedNames lists the events and results that may have happened with no record, or is "".
func (s *Session) UnloggedNames() string {
	var names []string
	for _, h := range s.unlogged {
		names = append(names, h.name)
	}
	return strings.Join(names, ", ")
}

// Observes reports whether some return says what the program did.
func (s *Session) Observes() bool {
	for t := range s.stated {
		if t.section > inCalls && !s.isInput(t) || (t == namesTerm || t == countTerm) && s.hasCalls() {
			return true
		}
	}
	return false
}

func (s *Session) isInput(t *term) bool {
	return t.variable != nil && s.hasDesign && (t.variable.BySpec != nil || t.variable.Builtin)
}

func (s *Session) hasCalls() bool {
	found := false
	lang.InspectSteps(func(step *lang.Statement) { found = found || step.Call != nil && step.Op != lang.NewTag }, s.program.Machine.Procedures()...)
	return found
}

// NoteLimits notes what the session never held the program to.
func (s *Session) NoteLimits(f *audit.Finding) {
	var never []string
	if s.hasCalls() && !s.stated[namesTerm] {
		never = append(never, sectionNames[inCalls])
	}
	for _, in := range []section{inEffects, inState, inGates} {
		for _, t := range s.sections[in].all {
			ours := t.gate != nil || t.start != "" || in == inState && !s.isInput(t)
			if ours && !s.stated[t] {
				never = append(never, t.String())
			}
		}
	}
	if never != nil {
		f.Notef("Never stated, so never compared: %s.", strings.Join(never, ", "))
	}
	if s.reused != "" {
		f.Notef("Two late calls have the attempt %s, so a stale result with it can pass for the current one. Give each call its own.", s.reused)
	}
	if s.folded > 0 {
		f.Notef(`Of %s logged inside the call that led to it, only "args" were compared.`, style.Count(s.folded, "result"))
	}
}

// DescribeState returns a word for each variable of [state].
func (w *Words) DescribeState(state packed.State) (words []string) {
	for _, t := range w.sections[inState].all {
		words = append(words, t.name+" "+plain(w.valueOf(t.variable, state)))
	}
	return words
}

// Faulted gives the verdict on a log that no run explains, if the search has met a run-time
// error: the run that it cut short might have.
func (s *Session) Faulted(f *audit.Finding) bool {
	if s.Fault != nil {
		f.Verdict, f.Reason = audit.Error, "the file has a run-time error on a run that may be this log's: "+s.Fault.Error()
	}
	return s.Fault != nil
}
