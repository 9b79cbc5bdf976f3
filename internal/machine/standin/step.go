package standin

import (
	"slices"
	"strconv"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/internal/subject/design"
	"github.com/latebrake-tools/modelcheck/model"
)

// A Step records what a design is told in one step, and the calls that it makes.
type Step struct {
	Inputs []design.Member
	Calls  []design.Call
	// Entries are for a [Ledger].
	Entries []Entry
	// End is the state before the watches, which the design learns of only in its next step.
	End packed.State

	half    *Half
	answers [][]design.Member
	// inform, if not nil, takes the inputs as soon as the world has stopped writing them.
	inform func([]design.Member)
}

// Begin returns an empty step. h is nil for a host that has no guest.
func (h *Half) Begin() *Step {
	s := &Step{half: h}
	s.inform = func(inputs []design.Member) { s.Inputs = inputs }
	return s
}

// Visit follows a step of the machine.
func (s *Step) Visit(v packed.Visit) {
	switch m := s.half.program.Machine; {
	case v.Refused || s.End != nil:
		return
	case slices.Contains(m.Watches, v.Procedure):
		s.Finish(v.State())
		return
	case s.inform != nil && slices.Contains(m.Handlers, v.Procedure):
		s.takeInputs(v.State())
	}
	if v.Ran && v.Step.Op == lang.NewTag {
		s.Entries = append(s.Entries, Entry{call: v.Step.Call, retags: true})
	} else if v.Ran && v.Step.Op == lang.MakeCall {
		s.call(v)
	}
}

func (s *Step) takeInputs(now packed.State) {
	if s.inform != nil {
		s.inform(s.half.members(s.half.inputs, now))
	}
	s.inform = nil
}

func (s *Step) call(v packed.Visit) {
	call, values := v.Step.Call, make([]model.Value, len(v.Step.Args))
	for i, arg := range v.Step.Args {
		values[i], _ = v.Value(arg) // a fault ends the step
	}
	args := named(call.Args, values)
	s.add(design.Call{Name: call.Name, Args: args}, v.Answer.Outcome, v.Answer.Late)
	s.Entries = append(s.Entries, Entry{call: call, late: v.Answer.Late, what: what(args, v.Answer.Outcome)})
	if last := len(s.answers) - 1; s.half.informs[call] {
		s.inform = func(inputs []design.Member) {
			s.answers[last] = append(s.answers[last], design.Member{Name: "inputs", Value: design.Object(inputs...)})
		}
	}
}

func (s *Step) add(call design.Call, outcome string, late bool, more ...design.Member) {
	answer := []design.Member{{Name: lang.OutcomeName, Value: design.Quote(outcome)}, {Name: "late", Value: strconv.FormatBool(late)}}
	s.Calls, s.answers = append(s.Calls, call), append(s.answers, append(answer, more...))
}

// Ask adds a call of a host's own, with the rest of its answer.
func (s *Step) Ask(name, outcome string, late bool, more ...design.Member) {
	s.add(design.Call{Name: name}, outcome, late, more...)
}

// Hold counts a result that a host holds back, and returns how many of the step came before it.
func (s *Step) Hold() (earlier int) {
	earlier = Ledger{}.After(s.Entries).Made
	s.Entries = append(s.Entries, Entry{late: true})
	return earlier
}

// Finish ends the step, unless a watch has.
func (s *Step) Finish(now packed.State) {
	if s.End == nil {
		s.takeInputs(now)
		s.End = now
	}
}

// Answers returns those to the calls, as JSON.
func (s *Step) Answers() string {
	items := make([]string, len(s.answers))
	for i, answer := range s.answers {
		items[i] = design.Object(answer...)
	}
	return design.Array(items...)
}
