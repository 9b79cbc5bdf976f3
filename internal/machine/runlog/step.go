package runlog

// This file notes what a step does, and holds a call's claims against that.

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/internal/machine/standin"
	"github.com/latebrake-tools/modelcheck/internal/subject/design"
)

// A Step has all that a log can say of one step.
type Step struct {
	words   *Words
	trigger *packed.Trigger // nil for an event of a host's
	calls   []madeCall
	visits  []visit
	// inputs is the state as the design first finds it, end as it leaves it, and settled that after the watches.
	inputs, end, settled packed.State
}

type madeCall struct {
	call    *lang.Call
	args    []string
	outcome string
	late    bool
	inputs  packed.State // as the design next finds them
}

type visit struct {
	step         *lang.Statement
	ran, refused bool
}

// Begin returns a step that has done nothing yet. t is nil for an event of a host's.
func (w *Words) Begin(t *packed.Trigger) *Step { return &Step{words: w, trigger: t} }

// Visit follows the step.
func (s *Step) Visit(v packed.Visit) {
	switch {
	case s.words.watches[v.Procedure]:
		if s.end == nil {
			s.End(v.State())
		}
	case v.Refused && v.Step.Call != nil:
		s.calls[len(s.calls)-1].outcome = design.Quote(v.Step.Call.Outcomes.Values[1])
	case v.Refused:
	default:
		if !s.words.spec[v.Procedure] && (s.inputs == nil || len(s.calls) > 0 && s.calls[len(s.calls)-1].inputs == nil) {
			s.inform(v.State())
		}
		if call := v.Step.Call; v.Ran && call != nil && v.Step.Op != lang.NewTag {
			made := madeCall{call: call, outcome: design.Quote(cmp.Or(v.Answer.Outcome, call.Outcomes.Values[0])), late: v.Answer.Late}
			for i, arg := range call.Args {
				value, _ := v.Value(v.Step.Args[i]) // a fault ends the step
				made.args = append(made.args, standin.JSON(arg.Type, value))
			}
			s.calls = append(s.calls, made)
		}
	}
	s.visits = append(s.visits, visit{v.Step, v.Ran, v.Refused})
}

// inform notes that the world has stopped writing.
func (s *Step) inform(now packed.State) {
	if s.inputs == nil {
		s.inputs = now
	}
	for i := range s.calls {
		if s.calls[i].inputs == nil {
			s.calls[i].inputs = now
		}
	}
}

// End notes the state before the watches.
func (s *Step) End(now packed.State) {
	s.inform(now)
	s.end = now
}

// Settle notes the state after the watches.
func (s *Step) Settle(now packed.State) {
	if s.settled = now; s.end == nil {
		s.End(now)
	}
}

func (s *Step) inputsAfter(call int) packed.State {
	switch {
	case call == wholeStep:
		return s.inputs
	case call < len(s.calls):
		return s.calls[call].inputs
	}
	return nil
}

// A Mismatch lists the places of a call's claims that are false of a step.
type Mismatch []int

// insideClaim stands in a [Mismatch] for the results that are logged inside the call.
const insideClaim = -1

// Against returns where the records of a call contradict the step.
func (s *Step) Against(d *Details) (wrong Mismatch) {
	for i := range d.claims {
		if c := &d.claims[i]; c.get != nil && c.get(s, int(c.call)) != c.value {
			wrong = append(wrong, i)
		}
	}
	rest := d.inside
	for _, c := range s.calls {
		if len(rest) > 0 && !c.late && c.call == rest[0].happening.call && rest[0].hasArgs(c.values()) {
			rest = rest[1:]
		}
	}
	if len(rest) > 0 {
		wrong = append(wrong, insideClaim)
	}
	return wrong
}

// values is [valuesOf] for the call's result.
func (c *madeCall) values() []string { return append(slices.Clip(c.args), c.outcome) }

// A Late is a pending result with the attempt that the log has given its call. A state of the
// machine has only the kinds of result that are pending. One with no attempt is kept only where a
// result has one that no answer gives, and it takes that attempt when it comes.
type Late struct {
	Call, Attempt, Values string
	Stale, Older          bool // as in [packed.Trigger]
}

func lateOf(t *packed.Trigger, attempt string) Late {
	return Late{t.Call.Name, attempt, strings.Join(valuesOf(t), " "), t.Stale, t.Older}
}

// Delivers reports whether the attempt of a call, if it has one, lets it be t.
func (s *Session) Delivers(pending []Late, t *packed.Trigger, d *Details) bool {
	if d.attempt == "" {
		return true
	}
	taken := slices.ContainsFunc(pending, func(l Late) bool { return l.Call == t.Call.Name && l.Attempt == d.attempt })
	if taken || s.isNamed(attempt{t.Call, d.attempt}) {
		return slices.Contains(pending, lateOf(t, d.attempt))
	}
	return slices.Contains(pending, lateOf(t, ""))
}

// Pending returns what is pending after a step of a call that began at the given time, less
// what no call from then on names. It leaves its argument alone.
func (s *Session) Pending(before []Late, step *Step, d *Details, time int64) (pending []Late) {
	if len(s.until) == 0 {
		return nil
	}
	for _, l := range before {
		if l.Attempt == "" || time <= s.until[attempt{s.callNamed(l.Call), l.Attempt}] {
			pending = append(pending, l)
		}
	}
	if d.attempt != "" {
		pending = append(pending, lateOf(step.trigger, d.attempt))
	}
	made := 0
	for _, v := range step.visits {
		call := v.step.Call
		if call == nil || !v.ran || v.refused {
			continue
		}
		retags := v.step.Op == lang.NewTag
		for i := range pending {
			if l := &pending[i]; l.Call == call.Name {
				l.Stale, l.Older = l.Stale || retags, l.Older || !retags && call.TracksLatest
			}
		}
		if retags {
			continue
		}
		name := ""
		if c := d.find(attemptTerm, made); c != nil {
			name = c.value
		}
		if _, comes := s.until[attempt{call, name}]; step.calls[made].late && (comes || name == "" && s.loose[call]) {
			pending = append(pending, Late{Call: call.Name, Attempt: name, Values: strings.Join(step.calls[made].values(), " ")})
		}
		made++
	}
	slices.SortFunc(pending, func(a, b Late) int {
		return cmp.Or(cmp.Compare(a.Call, b.Call), cmp.Compare(a.Attempt, b.Attempt), cmp.Compare(a.Values, b.Values), a.age()-b.age())
	})
	return slices.Compact(pending)
}

func (l *Late) age() (n int) {
	if l.Stale {
		n += 2
	}
	if l.Older {
		n++
	}
	return n
}

func (w *Words) callNamed(name string) *lang.Call {
	return w.requests[slices.IndexFunc(w.requests, func(r *request) bool { return r.Name == name })].Call
}

// Starts returns the initial states that agree with a session's begin.
func (s *Session) Starts(begin *Details) (all []packed.State) {
	for _, state := range s.program.Initial() {
		if s.start(state).Against(begin) == nil {
			all = append(all, state)
		}
	}
	return all
}

func (s *Session) start(state packed.State) *Step {
	step := s.Begin(nil)
	step.Settle(state)
	return step
}

// Retagged is [Session.Pending] for a step that has no record.
func (s *Session) Retagged(before []Late, step *Step) []Late {
	return s.Pending(before, step, &Details{}, math.MinInt64)
}
