package race

import (
	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/policy"
)

// A Passage is the way that one step took through the policy.
type Passage struct {
	policy *policy.Policy
	// Handler is the first that the step started, or nil.
	Handler *policy.Handler
	Steps   []Visit
	Gates   []Reading
}

// A Visit is one policy step that was reached.
type Visit struct {
	Step  *policy.Step
	Fate  game.Fate
	facts policy.Facts
}

// A Reading is one gate that a frame read.
type Reading struct {
	Gate  policy.Output
	Open  bool
	Facts policy.Facts
}

// Follow takes the named action, which must be possible in s, on a copy of s,
// and returns its way through the policy.
func (m *Model) Follow(s *State, name string) *Passage {
	p := &Passage{policy: m.policy}
	if c, ok := m.choiceNamed(name); ok {
		if c.event == Deliver {
			p.Handler = m.policy.On(s.inFlight[c.slot(s)].event())
		} else if started := handled(m.policy, c); started != nil && !(c.event.IsFrame() && s.Gates.Open(policy.MotorGate)) {
			p.Handler = m.policy.On(started[0])
		}
		scratch := *s
		scratch.Effects = Effects{}
		m.apply(&action{*c, -1, p.Watcher()}, &scratch)
	}
	return p
}

// Watcher returns a watcher that adds what it is told to p.
func (p *Passage) Watcher() game.Watcher { return (*passageWatcher)(p) }

type passageWatcher Passage

func (p *passageWatcher) Step(step *policy.Step, facts policy.Facts, fate game.Fate) {
	p.Steps = append(p.Steps, Visit{step, fate, facts})
}

func (p *passageWatcher) Gate(gate policy.Output, facts policy.Facts, open bool) {
	p.Gates = append(p.Gates, Reading{gate, open, facts})
}

// Notes points at each gate that was read and each step that was reached.
func (p *Passage) Notes() []model.Note {
	var notes []model.Note
	for _, r := range p.Gates {
		if r.Gate != policy.WarningGate || r.Open {
			notes = append(notes, p.policy.Output(r.Gate).Explain(&r.Facts))
		}
	}
	for _, v := range p.Steps {
		notes = append(notes, v.Note())
	}
	return notes
}

// Note says what became of the step.
func (v Visit) Note() model.Note {
	step := v.Step
	note := model.Note{Span: step.Text.Span(), Role: model.Ran, Text: step.Action + " ran"}
	switch {
	case v.Fate == game.Skipped:
		note.Role, note.Text = model.Skipped, step.Action+" was skipped, because "+step.When.Reason(&v.facts)
	case v.Fate == game.Stopped && step.Op == policy.Require:
		note.Role, note.Text = model.Decided, "the handler ended here, because "+step.When.Reason(&v.facts)
	case v.Fate == game.Stopped:
		note.Role, note.Text = model.Decided, "the handler ended here, because the fee was refused"
	case step.Op == policy.Require:
		note.Text = "the handler went on, because " + step.When.Reason(&v.facts)
	}
	return note
}
